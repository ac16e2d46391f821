//! A classifier's outputs, from a table or an array to checked probabilities.

use faultrank_core::{Columns, Matrix};
use faultrank_uncertainty::{Error as OutputError, Probabilities};

use crate::data::{Content, Data};
use crate::error::Error;
use crate::ids::Ids;
use crate::options::ColumnOptions;
use crate::roles::classes::{self, OutputKind};
use crate::sheet::{Sheet, Unsettled};
use crate::table::Table;
use crate::{header, names};

/// The outputs as they are in the data. `classes` are their names, if the user gave them.
pub(super) fn sheet<'a>(
    data: Data<'a>,
    kind: OutputKind,
    classes: &[String],
    options: &ColumnOptions,
) -> Result<Sheet<'a>, Error> {
    let unsettled = match data.content {
        Content::Array(origin, values) => Unsettled::of_array(origin, values, kind.name())?,
        Content::Table(mut source) => {
            header::apply(&mut *source, options.header);
            if let Some(has_header) = has_header(&source.head(), kind) {
                source.set_header(has_header);
            }
            let head = source.head();
            let patterns =
                data.column.map_or_else(|| options.class_columns.clone(), |name| vec![name]);
            let choice = classes::choose(&head, kind, &patterns, classes, options)?;
            Unsettled::read(source, &head, choice, &[], kind.name())?
        }
    };
    // A classifier gives no empty outputs, so blank rows at the end are a spreadsheet's. Expecting
    // just the other rows settles that, while blanks between rows stay in doubt.
    let expected = unsettled.certain_rows().filter(|_| !unsettled.has_inner_blanks());
    unsettled.settle(expected, None)
}

/// Settles a doubtful first row, if outputs of this kind allow only one reading of it.
fn has_header(head: &Table, kind: OutputKind) -> Option<bool> {
    const FEW_ROWS: usize = 8;
    let cells = header::doubtful_numbers(head)?;
    let numbers: Vec<f64> = cells.iter().filter_map(|cell| cell.parse().ok()).collect();
    let is_consecutive = names::count_from_zero(cells.iter().copied())
        || numbers.iter().copied().eq((1..=cells.len()).map(|number| number as f64));
    let is_one_hot = numbers.iter().all(|&x| x >= 0.0) && numbers.iter().sum::<f64>() == 1.0;
    match kind {
        OutputKind::Probabilities if !is_one_hot => Some(true),
        OutputKind::Probabilities if !is_consecutive => Some(false),
        // One column needs more rows to show that it never holds a bare 0.
        _ if cells.len() == 1 && head.rows() <= FEW_ROWS => None,
        _ => (is_consecutive && header::is_above_fractions(head)).then_some(true),
    }
}

/// Checks that the values are outputs of this kind.
pub(super) fn probabilities<'a>(
    values: Matrix<'a>,
    kind: OutputKind,
    ids: &Ids,
    columns: &Columns,
) -> Result<Probabilities<'a>, Error> {
    let checked = match (kind, columns.len(), values) {
        (OutputKind::Sigmoid, 1, values) => {
            Probabilities::from_sigmoid(values.view().to_f64().column(0))
        }
        (OutputKind::Logits, 1, values) => {
            Probabilities::from_binary_logits(values.view().to_f64().column(0))
        }
        (OutputKind::Sigmoid, count, _) => {
            return Err(ids.origin().whole().invalid(format!(
                "there are {count} columns; sigmoid outputs are just one, so choose it with \
                 --class-columns (a multi-label classifier is ranked one label at a time)"
            )));
        }
        (OutputKind::Logits, _, Matrix::F32(values)) => Probabilities::from_logits(values),
        (OutputKind::Logits, _, Matrix::F64(values)) => Probabilities::from_logits(values),
        (_, _, Matrix::F32(values)) => Probabilities::new(values),
        (_, _, Matrix::F64(values)) => Probabilities::new(values),
    };
    checked.map_err(|cause| refusal(cause, ids, columns))
}

/// The fault at its place in the table, with the options that mend it.
fn refusal(cause: OutputError, ids: &Ids, columns: &Columns) -> Error {
    let cell = |row, column| match columns.is_named() && column < columns.len() {
        true => ids.place(row).column(columns.name(column)),
        false => ids.place(row),
    };
    match cause {
        OutputError::NotProbability { row, column, value, .. } => cell(row, column).unexpected(
            value.to_string(),
            "a probability; if these are logits, give them as --logits, and if this column is no \
             class, name those that are with --class-columns",
        ),
        OutputError::Sum { row, sum } => ids.place(row).invalid(format!(
            "the row sums to {sum:.4}, not 1. If this is a multi-label classifier, rank one label \
             at a time with --sigmoid and --class-columns; otherwise name exactly the classes' \
             columns with --class-columns"
        )),
        OutputError::OneColumn => ids.origin().whole().invalid(
            "there is one column, but each class needs its own; give a binary classifier's \
             probability of class 1 as --sigmoid, or its logit as --logits",
        ),
        OutputError::NotFinite { row, column, value } => cell(row, column).unexpected(
            if value.is_nan() { String::new() } else { value.to_string() },
            "a finite number; leave the row out, or if this column is no class, name those that \
             are with --class-columns",
        ),
        OutputError::NoClassPossible { row } => ids.place(row).content(cause),
        _ => ids.origin().whole().content(cause),
    }
}
