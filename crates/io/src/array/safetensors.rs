//! safetensors files.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::member::Member;
use super::values::{Array, Body, Values, cut_off};
use crate::input::{Input, invalid};

const MAX_HEADER: u64 = 16 << 20;

/// Reads one tensor, and nothing of the others.
pub(crate) fn read(input: Input, member: Member<'_>, path: &Path) -> io::Result<Array> {
    let length = input.length;
    let mut stream = input.into_stream();
    let (metadata, data_start) = read_header(&mut stream).map_err(cut_off)?;
    let names = metadata.offset_keys();
    let name = &names[member.choose(&names, "tensor", path)?];
    let tensor = metadata.info(name).expect("the name is one of its own");
    let (start, end) = (tensor.data_offsets.0 as u64, tensor.data_offsets.1 as u64);
    match length {
        Some(length) if length - data_start < end => {
            return Err(cut_off(ErrorKind::UnexpectedEof.into()));
        }
        Some(_) => {}
        None => drop(io::copy(&mut stream.by_ref().take(start), &mut io::sink())?),
    }
    let file = length.map(|_| (path, data_start + start));
    let count = tensor.shape.iter().product();
    let body = Body { stream: &mut stream, file, count, is_big_endian: false };
    let values = match tensor.dtype {
        Dtype::F16 => body.decode(|b| half::f16::from_le_bytes(b).to_f32_const()).map(Values::F32),
        Dtype::BF16 => body.decode(|b| half::bf16::from_le_bytes(b).to_f32()).map(Values::F32),
        Dtype::F32 => body.decode(f32::from_le_bytes).map(Values::F32),
        Dtype::F64 => body.decode(f64::from_le_bytes).map(Values::F64),
        Dtype::I8 => body.integers(i8::from_le_bytes),
        Dtype::I16 => body.integers(i16::from_le_bytes),
        Dtype::I32 => body.integers(i32::from_le_bytes),
        Dtype::I64 => body.integers(i64::from_le_bytes),
        Dtype::BOOL | Dtype::U8 => body.integers(u8::from_le_bytes),
        Dtype::U16 => body.integers(u16::from_le_bytes),
        Dtype::U32 => body.integers(u32::from_le_bytes),
        Dtype::U64 => body.decode(u64::from_le_bytes).map(Values::Unsigned),
        other => Err(invalid(format!("it holds values of type {other:?}; save them as float32"))),
    };
    Ok(Array { shape: tensor.shape.clone(), is_fortran: false, values: values.map_err(cut_off)? })
}

/// The header, which the library checks for consistency, and the offset of the data.
fn read_header(stream: &mut dyn Read) -> io::Result<(Metadata, u64)> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER {
        return Err(invalid("its header is over the limit of 16 MiB"));
    }
    let mut header = Vec::new();
    if (stream.take(length).read_to_end(&mut header)? as u64) < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    let damaged = |cause| invalid(format!("its safetensors header is damaged ({cause})"));
    Ok((serde_json::from_slice(&header).map_err(damaged)?, 8 + length))
}
