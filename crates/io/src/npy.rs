//! NumPy's `.npy` files and `.npz` archives.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use faultrank_core::{Matrix, MatrixView, pages};
use ndarray::{Array2, ArrayView2, ShapeBuilder};
use npyz::{DType, Endianness, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};
use rayon::prelude::*;

use crate::error::listed;
use crate::source::{Source, check_expansion};
use crate::{Error, write_whole};

const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER: u64 = 4096;
/// The values that are decoded at a time.
const CHUNK: usize = 1 << 15;

/// A file that turned out to hold either an array or text.
pub(crate) enum Opened {
    Array(Array),
    Text(Source),
}

impl Opened {
    /// `what` is the array to take from an archive of several, unless the path ends in `:name`.
    pub(crate) fn new(path: &Path, what: &str) -> Result<Self, Error> {
        let member = path.to_str().filter(|_| !path.exists()).and_then(|p| p.rsplit_once(".npz:"));
        let array = if let Some((stem, name)) = member {
            from_archive(format!("{stem}.npz").as_ref(), name, false)
        } else {
            let source = Source::open(path)?;
            if source.starts_with(MAGIC) {
                let file = source.length.map(|length| (path, length));
                Array::read(source.into_stream(), file)
            } else if source.starts_with(b"PK") && path.extension().is_some_and(|end| end == "npz")
            {
                from_archive(path, what, true)
            } else {
                return Ok(Self::Text(source));
            }
        };
        array.map(Self::Array).map_err(|cause| Error::read(path, cause))
    }
}

fn from_archive(path: &Path, name: &str, or_only: bool) -> io::Result<Array> {
    let file = File::open(path)?;
    let packed = file.metadata()?.len();
    let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
    let stem = |member: &str| member.trim_end_matches(".npy").to_owned();
    let names: Vec<String> = (0..archive.len())
        .map(|at| Ok(stem(&archive.by_index_raw(at)?.name()?)))
        .collect::<io::Result<_>>()?;
    let found = names.iter().position(|own| own == name);
    let found = found.or_else(|| names.iter().position(|own| own.eq_ignore_ascii_case(name)));
    let Some(index) = found.or((or_only && names.len() == 1).then_some(0)) else {
        return Err(invalid(format!(
            "it has no array `{name}`; choose one of {} as {}:NAME",
            listed(&names),
            path.display()
        )));
    };
    let member = archive.by_index(index)?;
    let size = member.size();
    check_expansion(packed, size)?;
    let mut member = member.take(size);
    let array = Array::read(&mut member, None)?;
    // The checksum is only tested on reading past the end.
    match member.into_inner().read(&mut [0])? {
        0 => Ok(array),
        _ => Err(invalid("an array in it is longer than its header says; save it again")),
    }
}

/// A whole array.
pub(crate) struct Array {
    shape: Vec<usize>,
    is_fortran: bool,
    values: Values,
}

enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    Integer(Vec<i64>),
    Text(Vec<String>),
}

impl Array {
    /// `file` is the path and length of `stream`, if it can be opened again to read in parallel.
    fn read(mut stream: impl Read, file: Option<(&Path, u64)>) -> io::Result<Self> {
        let (header, offset) = read_header(&mut stream).map_err(cut_off)?;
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
            (TypeChar::Uint, 8) => body.decode(u64::from_le_bytes).map(unsigned),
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
        Ok(Self { shape, is_fortran, values: values.map_err(cut_off)? })
    }

    /// The text of each value of an array with one for each item, or why it is not such an array.
    pub(crate) fn into_texts(self) -> Result<Vec<String>, String> {
        if self.shape.is_empty() || self.shape[1..].iter().any(|&length| length != 1) {
            return Err(format!(
                "its shape is {:?}; expected one value for each item (for one-hot rows, save \
                 their `argmax(1)`)",
                self.shape
            ));
        }
        Ok(match self.values {
            Values::F32(values) => {
                values.iter().map(|&value| f64::from(value).to_string()).collect()
            }
            Values::F64(values) => values.iter().map(f64::to_string).collect(),
            Values::Integer(values) => values.iter().map(i64::to_string).collect(),
            Values::Text(texts) => texts,
        })
    }

    /// The array as rows and columns, or why it is not.
    pub(crate) fn into_matrix(self) -> Result<Matrix<'static>, String> {
        // Pooled embeddings often come as (n, 2048, 1, 1).
        let lengths: Vec<usize> = self.shape.iter().skip(1).copied().filter(|&n| n != 1).collect();
        let shape = match (self.shape.first(), lengths.as_slice()) {
            (Some(&rows), []) => (rows, 1).set_f(self.is_fortran),
            (Some(&rows), &[columns]) => (rows, columns).set_f(self.is_fortran),
            _ => {
                return Err(format!("its shape is {:?}; expected a row for each item", self.shape));
            }
        };
        let matrix = match self.values {
            Values::F32(values) => Array2::from_shape_vec(shape, values).map(Matrix::from),
            Values::F64(values) => Array2::from_shape_vec(shape, values).map(Matrix::from),
            Values::Integer(values) => {
                let values = values.into_iter().map(|value| value as f64).collect();
                Array2::from_shape_vec(shape, values).map(Matrix::from)
            }
            Values::Text(_) => return Err("it holds text; expected numbers".into()),
        };
        matrix.map_err(|error| error.to_string())
    }
}

/// Values too large for `i64` are hashes or the like, so all are kept as exact text.
fn unsigned(values: Vec<u64>) -> Values {
    let signed: Result<_, _> = values.iter().map(|&value| i64::try_from(value)).collect();
    signed
        .map_or_else(|_| Values::Text(values.iter().map(u64::to_string).collect()), Values::Integer)
}

/// The header and its length. npyz allocates, recurses and multiplies as a header tells it to, so
/// it only gets to see one that is known to be modest.
fn read_header(stream: &mut impl Read) -> io::Result<(NpyHeader, u64)> {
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

/// The values that follow a header.
struct Body<'a, R> {
    stream: R,
    /// The file and offset to find them at, if its length shows that they are all there.
    file: Option<(&'a Path, u64)>,
    count: usize,
    is_big_endian: bool,
}

impl<R: Read> Body<'_, R> {
    fn integers<const N: usize, T: Into<i64>>(
        self,
        from_le: impl Fn([u8; N]) -> T + Sync,
    ) -> io::Result<Values> {
        self.decode(|bytes| from_le(bytes).into()).map(Values::Integer)
    }

    fn decode<const N: usize, T: Copy + Default + Send>(
        mut self,
        from_le: impl Fn([u8; N]) -> T + Sync,
    ) -> io::Result<Vec<T>> {
        let is_big_endian = self.is_big_endian;
        let fill = |stream: &mut dyn Read, values: &mut [T]| {
            let mut buffer = vec![[0; N]; values.len().min(CHUNK)];
            values.chunks_mut(CHUNK).try_for_each(|values| {
                stream.read_exact(buffer[..values.len()].as_flattened_mut())?;
                if is_big_endian {
                    buffer.iter_mut().for_each(|bytes| bytes.reverse());
                }
                values.iter_mut().zip(&buffer).for_each(|(value, &bytes)| *value = from_le(bytes));
                io::Result::Ok(())
            })
        };
        let mut values = Vec::new();
        let Some((path, offset)) = self.file else {
            // Memory grows only as data really arrives.
            while values.len() < self.count {
                let (start, more) = (values.len(), CHUNK.min(self.count - values.len()));
                values.try_reserve(more)?;
                pages::prefer_huge(values.as_ptr(), values.capacity());
                values.resize(start + more, T::default());
                fill(&mut self.stream, &mut values[start..])?;
            }
            return Ok(values);
        };
        // Zeroed pages come for free, but asking for too many would abort.
        values.try_reserve_exact(self.count)?;
        drop(values);
        let mut values = pages::zeroed(T::default(), self.count);
        values.par_chunks_mut(32 * CHUNK).enumerate().try_for_each(|(part, values)| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(offset + (part * 32 * CHUNK * N) as u64))?;
            fill(&mut file, values)
        })?;
        Ok(values)
    }
}

fn invalid(message: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}

fn unsupported(what: &str) -> io::Error {
    invalid(format!(
        "it holds {what}; save plain numbers or text, with `astype(float)` or `astype(str)`"
    ))
}

fn cut_off(cause: io::Error) -> io::Error {
    match cause.kind() {
        ErrorKind::UnexpectedEof => invalid("it is shorter than its header says; copy it again"),
        _ => cause,
    }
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
