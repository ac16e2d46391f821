//! NumPy's `.npy` files.

use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;

use faultrank_core::{Matrix, MatrixView};
use faultrank_tables::Error;
use ndarray::ArrayView2;
use npyz::{DType, Endianness, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};

use super::values::{Array, Body, Values, cut_off};
use crate::input::invalid;
use crate::write::write_whole;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER: u64 = 4096;

/// `file` is the path and length of `stream`, if it can be opened again to read in parallel.
pub(crate) fn read(stream: &mut dyn Read, file: Option<(&Path, u64)>) -> io::Result<Array> {
    let (header, offset) = read_header(stream).map_err(cut_off)?;
    let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    let is_fortran = header.order() == Order::Fortran;
    let DType::Plain(kind) = header.dtype() else { return Err(unsupported("records")) };
    let (count, size) = (shape.iter().product::<usize>(), kind.num_bytes().unwrap_or(0));
    let claimed = count as u128 * size as u128;
    if file.is_some_and(|(_, length)| u128::from(length) < u128::from(offset) + claimed) {
        return Err(cut_off(ErrorKind::UnexpectedEof.into()));
    }
    let file = file.map(|(path, _)| (path, offset));
    let is_big_endian = kind.endianness() == Endianness::Big;
    let body = Body { stream, file, count, is_big_endian };
    let values = match (kind.type_char(), size) {
        (TypeChar::Float, 2) => {
            body.decode(|b| half::f16::from_le_bytes(b).to_f32_const()).map(Values::F32)
        }
        (TypeChar::Float, 4) => body.decode(f32::from_le_bytes).map(Values::F32),
        (TypeChar::Float, 8) => body.decode(f64::from_le_bytes).map(Values::F64),
        (TypeChar::Int, 1) => body.integers(i8::from_le_bytes),
        (TypeChar::Int, 2) => body.integers(i16::from_le_bytes),
        (TypeChar::Int, 4) => body.integers(i32::from_le_bytes),
        (TypeChar::Int, 8) => body.integers(i64::from_le_bytes),
        (TypeChar::Uint | TypeChar::Bool, 1) => body.integers(u8::from_le_bytes),
        (TypeChar::Uint, 2) => body.integers(u16::from_le_bytes),
        (TypeChar::Uint, 4) => body.integers(u32::from_le_bytes),
        (TypeChar::Uint, 8) => body.decode(u64::from_le_bytes).map(Values::Unsigned),
        (TypeChar::UnicodeStr | TypeChar::ByteStr, 1..=0x1_0000) => {
            let texts = NpyFile::with_header(header, BufReader::new(body.stream)).data();
            texts
                .map_err(invalid)?
                .try_fold(Vec::new(), |mut texts, text| {
                    texts.push(text?);
                    Ok(texts)
                })
                .map(Values::Text)
        }
        (TypeChar::Object, _) => Err(unsupported("pickled Python objects")),
        _ => Err(unsupported(&format!("values of type `{kind}`"))),
    };
    Ok(Array { shape, is_fortran, values: values.map_err(cut_off)? })
}

/// The header and its length. npyz allocates, recurses and multiplies as a header tells it to, so
/// it only gets to see one that is known to be modest.
pub(super) fn read_header(stream: &mut dyn Read) -> io::Result<(NpyHeader, u64)> {
    let mut bytes = vec![0; 12];
    stream.read_exact(&mut bytes)?;
    let length = match bytes[6] {
        1 => 10 + u64::from(u16::from_le_bytes([bytes[8], bytes[9]])),
        _ => 12 + u64::from(u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]])),
    };
    if !bytes.starts_with(MAGIC) || !(12..=MAX_HEADER).contains(&length) {
        return Err(invalid("it does not start as a plain NumPy array does; save it again"));
    }
    bytes.resize(length as usize, 0);
    stream.read_exact(&mut bytes[12..])?;
    let text = String::from_utf8_lossy(&bytes[12..]);
    if text.matches(['(', '[', '{']).count() > 3 {
        return Err(unsupported("records"));
    }
    let numbers = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let numbers = numbers.filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let size = |word: &str| word.parse().map_or(f64::INFINITY, |length: f64| length.max(1.0));
    if numbers.map(size).product::<f64>() > 2f64.powi(36).min(isize::MAX as f64 / 8.0) {
        return Err(invalid("its header claims more than the limit of 2^36 values"));
    }
    Ok((NpyHeader::from_reader(bytes.as_slice())?, length))
}

fn unsupported(what: &str) -> io::Error {
    invalid(format!(
        "it holds {what}; save plain numbers or text, with `astype(float)` or `astype(str)`"
    ))
}

/// Writes a matrix as an `.npy` file in its own precision, whole or not at all.
///
/// # Errors
/// If the file cannot be written.
pub fn write_npy<'a>(path: impl AsRef<Path>, matrix: impl Into<Matrix<'a>>) -> Result<(), Error> {
    fn write<T: npyz::AutoSerialize + Copy>(
        out: &mut dyn io::Write,
        values: ArrayView2<'_, T>,
    ) -> io::Result<()> {
        let shape = [values.nrows() as u64, values.ncols() as u64];
        let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
        let mut writer = options.writer(io::BufWriter::new(out)).begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()
    }
    write_whole(path, |out| match matrix.into().view() {
        MatrixView::F32(values) => write(out, values),
        MatrixView::F64(values) => write(out, values),
    })
}
