//! Writes one column of labels as an `.npy` file.

use std::io::{self, Cursor};

use npyz::{DType, Endianness, NpyHeader, TypeChar, WriterBuilder};

use crate::input::invalid;

/// An `.npy` file that has been read before, with new values in some rows. Its type, its shape and
/// every other byte stay. `None` if it holds text, or a value does not fit its type.
pub(crate) fn patched(file: &[u8], changes: &[(usize, String)]) -> Option<Vec<u8>> {
    let mut cursor = Cursor::new(file);
    let DType::Plain(kind) = NpyHeader::from_reader(&mut cursor).ok()?.dtype() else { return None };
    let size = kind.num_bytes()?;
    let mut patched = file.to_vec();
    for (row, text) in changes {
        let mut bytes = little_endian(text, kind.type_char(), size)?;
        if kind.endianness() == Endianness::Big {
            bytes.reverse();
        }
        let start = cursor.position() as usize + row * size;
        patched.get_mut(start..start + size)?.copy_from_slice(&bytes);
    }
    Some(patched)
}

/// A label as a value of `size` bytes. No label is −1 among integers, and NaN among floats.
fn little_endian(label: &str, kind: TypeChar, size: usize) -> Option<Vec<u8>> {
    if kind == TypeChar::Float {
        let value: f64 = if label.is_empty() { f64::NAN } else { label.parse().ok()? };
        let half = half::f16::from_f64(value);
        let (bytes, stored) = match size {
            2 => (half.to_le_bytes().to_vec(), half.to_f64()),
            4 => ((value as f32).to_le_bytes().to_vec(), f64::from(value as f32)),
            _ => (value.to_le_bytes().to_vec(), value),
        };
        return (stored == value || value.is_nan()).then_some(bytes);
    }
    let range: std::ops::Range<i128> = match kind {
        TypeChar::Bool => 0..2,
        TypeChar::Uint => 0..1 << (8 * size),
        TypeChar::Int => -(1 << (8 * size - 1))..1 << (8 * size - 1),
        _ => return None,
    };
    let value: i128 = if label.is_empty() { -1 } else { label.parse().ok()? };
    range.contains(&value).then(|| value.to_le_bytes()[..size].to_vec())
}

/// Writes an array with one axis, of whole numbers if every one of `cells` is one, and else of text.
pub(crate) fn write(out: &mut dyn io::Write, cells: &[&str]) -> io::Result<()> {
    let shape = [cells.len() as u64];
    let whole = |cell: &&str| if cell.is_empty() { Ok(-1) } else { cell.parse::<i64>() };
    if let Ok(numbers) = cells.iter().map(whole).collect::<Result<Vec<_>, _>>() {
        let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
        let mut writer = options.writer(out).begin_nd()?;
        writer.extend(numbers)?;
        return writer.finish();
    }
    let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(1);
    let kind = format!("<U{width}").parse().map_err(invalid)?;
    let options = npyz::WriteOptions::<str>::new().dtype(DType::Plain(kind)).shape(&shape);
    let mut writer = options.writer(out).begin_nd()?;
    cells.iter().try_for_each(|cell| writer.push(cell))?;
    writer.finish()
}
