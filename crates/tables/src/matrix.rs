//! Gathers some columns of a table into one matrix.

use std::sync::Arc;

use arrow_array::Array;
use faultrank_core::{Matrix, MatrixView, pages};
use ndarray::{Array2, Axis, ShapeBuilder};
use rayon::prelude::*;

use crate::arrow::values::{self, Float};
use crate::column::{Cells, Column, Field};
use crate::error::Error;
use crate::number;
use crate::origin::Origin;
use crate::table::Table;

/// The rows of text that one thread parses at a time.
const BLOCK: usize = 1 << 10;

/// The values in the columns at `positions`, where a list gives a column for each of its items.
///
/// It is in single precision if they all are. The columns leave the table, unless they are to be
/// `kept`. Each is freed once it is copied, so that the two are never both whole in memory.
pub(crate) fn gather(
    table: &mut Table,
    positions: &[usize],
    kept: &[usize],
) -> Result<Matrix<'static>, Error> {
    let is_single = |&position: &usize| {
        table.at(position).typed().is_some_and(|typed| values::is_single_precision(&typed.kind))
    };
    match positions.iter().all(is_single) {
        true => gather_as::<f32>(table, positions, kept).map(Matrix::from),
        false => gather_as::<f64>(table, positions, kept).map(Matrix::from),
    }
}

/// A copy of some rows, which can stand where a borrowed matrix would.
pub(crate) fn select_rows<'a>(values: MatrixView<'_>, rows: &[usize]) -> Matrix<'a> {
    match values {
        MatrixView::F32(values) => values.select(Axis(0), rows).into(),
        MatrixView::F64(values) => values.select(Axis(0), rows).into(),
    }
}

/// An owned matrix under a shorter lifetime, which ndarray's types do not take on by themselves.
pub(crate) fn shorten<'a>(values: Matrix<'static>) -> Matrix<'a> {
    match values {
        Matrix::F32(values) => values.into_owned().into(),
        Matrix::F64(values) => values.into_owned().into(),
    }
}

/// How many numbers are in each cell of a list column, going by the first that is filled.
pub(crate) fn list_width(column: Column<'_>) -> Option<usize> {
    let Some(typed) = column.typed() else {
        let first = column.texts().find(|text| !number::is_missing(text))?;
        return number::list(first).map(Iterator::count);
    };
    values::item_type(&typed.kind).filter(|item| values::is_numeric(item))?;
    Some(typed.chunks.first().map_or(0, |lists| values::list_items(lists, 0).1.len()))
}

fn gather_as<T: Float>(
    table: &mut Table,
    positions: &[usize],
    kept: &[usize],
) -> Result<Array2<T>, Error> {
    let (rows, origin) = (table.rows(), table.origin().clone());
    let widths: Vec<_> = positions.iter().map(|&at| list_width(table.at(at))).collect();
    for (&position, &width) in positions.iter().zip(&widths) {
        if let Some(width) = width {
            check_lengths(table.at(position), width)?;
        }
    }
    let total = widths.iter().map(|width| width.unwrap_or(1)).sum::<usize>();
    let mut values = pages::zeroed(T::default(), rows * total);

    // The matrix is stored column after column, so each task gets a slice of its own to fill.
    let mut tasks = Vec::new();
    let mut rest = values.as_mut_slice();
    for (&position, &width) in positions.iter().zip(&widths) {
        let (own, later) = rest.split_at_mut(rows * width.unwrap_or(1));
        let is_kept = kept.contains(&position);
        let field = if is_kept { table.at(position).field.clone() } else { table.take(position) };
        tasks.push(Task { field, position, rows, width, out: own });
        rest = later;
    }
    // A lone list already lies row after row, and is left so.
    let is_one_list = matches!(widths[..], [Some(_)]);
    let run = |task: Task<'_, T>| task.run(&origin, is_one_list).err();
    if let Some(error) = tasks.into_par_iter().find_map_first(run) {
        return Err(error);
    }
    let shape = (rows, total).set_f(!is_one_list);
    Array2::from_shape_vec(shape, values).map_err(|cause| origin.whole().content(cause))
}

/// One column to copy.
struct Task<'a, T> {
    field: Field,
    position: usize,
    rows: usize,
    /// The length of each list, if the column holds lists.
    width: Option<usize>,
    out: &'a mut [T],
}

impl<T: Float> Task<'_, T> {
    /// A matrix that is `by_rows` takes a list as it lies. Otherwise each item has its own column.
    fn run(self, origin: &Origin, by_rows: bool) -> Result<(), Error> {
        let Some(width) = self.width.filter(|_| !by_rows) else { return self.copy(origin) };
        let (rows, out) = (self.rows, self.out);
        let mut lists = vec![T::default(); out.len()];
        Task { out: &mut lists, ..self }.copy(origin)?;
        for (index, value) in lists.into_iter().enumerate() {
            let (row, item) = (index / width, index % width);
            out[item * rows + row] = value;
        }
        Ok(())
    }

    fn copy(self, origin: &Origin) -> Result<(), Error> {
        let Self { field, position, rows, width, out } = self;
        if out.is_empty() {
            return Ok(());
        }
        if let Cells::Typed(typed) = &field.cells
            && (width.is_some() || values::is_numeric(&typed.kind))
        {
            let chunks = typed.chunks.clone();
            // The chunks now hold the last references, so each is freed once it is copied.
            drop(field);
            copy_arrays(chunks, width, out);
            return Ok(());
        }
        let column = Column { field: &field, origin, position, rows };
        let blocks = out.par_chunks_mut(BLOCK * width.unwrap_or(1)).enumerate();
        let parse = |(block, out)| parse_cells(column, block * BLOCK, width, out).err();
        blocks.find_map_first(parse).map_or(Ok(()), Err)
    }
}

fn copy_arrays<T: Float>(chunks: Vec<Arc<dyn Array>>, width: Option<usize>, mut out: &mut [T]) {
    let mut copies = Vec::new();
    for chunk in chunks {
        let numbers = match width {
            Some(width) => {
                let (items, first) = values::list_items(&chunk, 0);
                items.slice(first.start, chunk.len() * width)
            }
            None => chunk,
        };
        let (own, later) = out.split_at_mut(numbers.len());
        copies.push((numbers, own));
        out = later;
    }
    copies.into_par_iter().for_each(|(numbers, own)| values::write_numbers(&numbers, own));
}

fn parse_cells<T: Float>(
    column: Column<'_>,
    first_row: usize,
    width: Option<usize>,
    out: &mut [T],
) -> Result<(), Error> {
    let Some(width) = width else {
        for (value, row) in out.iter_mut().zip(first_row..) {
            *value = T::from_f64(column.any_number(row)?);
        }
        return Ok(());
    };
    for (values, row) in out.chunks_mut(width).zip(first_row..) {
        let refusal =
            || column.unexpected(row, format!("a list of {width} numbers, as the first is"));
        let mut items = number::list(column.text(row)).ok_or_else(refusal)?;
        for value in values {
            *value = T::from_f64(items.next().flatten().ok_or_else(refusal)?);
        }
        if items.next().is_some() {
            return Err(refusal());
        }
    }
    Ok(())
}

/// Checks, before any memory is set aside, that every list can have `width` numbers.
fn check_lengths(column: Column<'_>, width: usize) -> Result<(), Error> {
    let uneven = match column.typed() {
        Some(typed) => {
            let mut lengths = typed.chunks.iter().flat_map(|lists| {
                let length =
                    |row| lists.is_valid(row).then(|| values::list_items(lists, row).1.len());
                (0..lists.len()).map(length)
            });
            lengths.position(|length| length != Some(width))
        }
        // Each number takes a digit and a separator at least.
        None => column.texts().position(|text| text.len() < 2 * width),
    };
    uneven.map_or(Ok(()), |row| {
        let message = format!("expected a list of {width} numbers, as the first is");
        Err(column.place(row).invalid(message))
    })
}
