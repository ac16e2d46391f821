//! Reads columns as categories: their own when training, and a model's when scoring.

use std::collections::HashMap;

use arrow_schema::DataType;
use faultrank_core::Categories;

use crate::column::{Column, Kind};
use crate::error::{Error, quoted};
use crate::number;

/// A column's categories, and each row's code.
pub(crate) struct Encoded {
    pub(crate) categories: Categories,
    pub(crate) codes: Vec<f64>,
    /// What matching to a model's categories found.
    pub(crate) finding: Option<Finding>,
}

pub(crate) enum Finding {
    /// So many rows hold a category that the model lacks, such as this one.
    Unseen { rows: usize, example: String },
    /// The column holds positions among the model's categories.
    Positions,
}

/// Whether a column is a categorical feature, judged by its first rows: text, or any dictionary.
/// Dates and the like also read as text, but are no categories.
pub(crate) fn is_categorical(column: Column<'_>) -> bool {
    match column.typed().map(|typed| &typed.kind) {
        Some(kind) => is_string(kind) || matches!(kind, DataType::Dictionary(..)),
        None => column.kind() == Kind::Text,
    }
}

fn is_string(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => is_string(values),
        _ => matches!(kind, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View),
    }
}

/// The categories that occur in a column. `NA` and its like are missing values, in every format.
pub(crate) fn encode(column: Column<'_>) -> Encoded {
    let cells = column.texts().map(|text| Some(text).filter(|text| !number::is_missing(text)));
    let (categories, codes) = Categories::encode(cells);
    let is_numeric = column.typed().is_some_and(|typed| !is_string(&typed.kind));
    let as_numbers = is_numeric.then(|| Categories::numbers(categories.names()).ok()).flatten();
    Encoded { categories: as_numbers.unwrap_or(categories), codes, finding: None }
}

/// A column's values as codes of the `wanted` categories. An unseen one becomes a missing value.
pub(crate) fn encode_as(column: Column<'_>, wanted: &Categories) -> Result<Encoded, Error> {
    let nulls = nulls(column);
    let cells = column.texts().enumerate().map(|(row, text)| match &nulls {
        Some(nulls) if nulls[row] => None,
        _ => Some(text),
    });
    let (given, mut codes) = Categories::encode(cells);
    let first_row = |code: usize| codes.iter().position(|&own| own == code as f64).unwrap_or(0);
    let matches = match_names(column, &given, wanted)
        .map_err(|(code, message)| column.place(first_row(code)).invalid(message))?;

    let is_unseen =
        |code: usize| matches[code].is_none() && !number::is_missing(&given.names()[code]);
    let mut finding = None;
    let matches = match positions(column, &given, wanted) {
        Some(positions) if wanted.are_words() => {
            finding = Some(Finding::Positions);
            positions
        }
        // Where categories are numbers, a lone unseen one that could be a position is no sign of that.
        Some(positions)
            if positions.iter().flatten().count() > 1 && matches.iter().all(Option::is_none) =>
        {
            return Err(column.place(0).invalid(format!(
                "no value of this column is one of the model's categories, such as {}; give those, \
                 or say --category-positions if it holds their positions",
                quoted(&wanted.names()[0])
            )));
        }
        _ => {
            let mut unseen = codes
                .iter()
                .filter_map(|&code| given.position(code))
                .filter(|&code| is_unseen(code));
            if let Some(first) = unseen.next() {
                let example = given.names()[first].clone();
                finding = Some(Finding::Unseen { rows: 1 + unseen.count(), example });
            }
            matches.clone()
        }
    };
    for code in &mut codes {
        *code = given.position(*code).and_then(|own| matches[own]).map_or(f64::NAN, |at| at as f64);
    }
    Ok(Encoded { categories: wanted.clone(), codes, finding })
}

/// Whether each cell is null, in a format that tells that from empty text.
fn nulls(column: Column<'_>) -> Option<Vec<bool>> {
    let mut nulls = Vec::with_capacity(column.rows());
    for chunk in &column.typed()?.chunks {
        match chunk.logical_nulls() {
            Some(validity) => nulls.extend(validity.iter().map(|is_valid| !is_valid)),
            None => nulls.resize(nulls.len() + chunk.len(), false),
        }
    }
    Some(nulls)
}

/// The wanted code of each given name. An error has the code of a name that has two readings.
fn match_names(
    column: Column<'_>,
    given: &Categories,
    wanted: &Categories,
) -> Result<Vec<Option<usize>>, (usize, String)> {
    let mut by_cell = HashMap::<&str, Vec<usize>>::new();
    for (code, name) in wanted.names().iter().enumerate() {
        by_cell.entry(as_cell(column, name)).or_default().push(code);
    }
    // Text that a program has saved as numbers is matched as numbers, but `1.10` is never `1.1`.
    let mut filled = given.names().iter().filter(|name| !number::is_missing(name));
    let as_numbers = !wanted.is_text() || filled.all(|name| Categories::is_plain_number(name));

    let mut matches = Vec::with_capacity(given.names().len());
    for (code, name) in given.names().iter().enumerate() {
        matches.push(match by_cell.get(name.as_str()).map(Vec::as_slice) {
            Some(_) if name.is_empty() && column.typed().is_none() => {
                let message = "the model has empty text as a category, which this file cannot tell \
                               from a missing value; save the table as Parquet";
                return Err((code, message.into()));
            }
            Some(&[first, second, ..]) => {
                let [first, second] = [first, second].map(|at| quoted(&wanted.names()[at]));
                let message = format!(
                    "the model has both {first} and {second} as categories, and spaces around a cell \
                     are not read; strip them before training"
                );
                return Err((code, message));
            }
            Some(only) => only.first().copied(),
            None => match number::number(name, column.mark()) {
                Ok(number) if as_numbers && !number.is_nan() => {
                    wanted.code_of_number(number).map_err(|error| (code, error.to_string()))?
                }
                _ => None,
            },
        });
    }
    Ok(matches)
}

/// A category's name as a cell with that name is read: trimmed and, in a text file, without the
/// apostrophe that keeps a formula from running.
fn as_cell<'n>(column: Column<'_>, name: &'n str) -> &'n str {
    let name = name.trim();
    let is_formula = |text: &&str| text.trim_start_matches('\'').starts_with(['=', '@', '+', '-']);
    let unguarded = name.strip_prefix('\'').filter(is_formula);
    unguarded.filter(|_| column.typed().is_none()).unwrap_or(name)
}

/// The position that each given name is, if all are positions among `wanted`, or −1 for none.
fn positions(
    column: Column<'_>,
    given: &Categories,
    wanted: &Categories,
) -> Option<Vec<Option<usize>>> {
    if column.typed().is_some_and(|typed| is_string(&typed.kind)) {
        return None;
    }
    let positions = given.names().iter().map(|name| match Categories::number(name) {
        _ if number::is_missing(name) => Some(None),
        Some(-1.0) => Some(None),
        number => wanted.position(number?).map(Some),
    });
    let positions: Vec<_> = positions.collect::<Option<_>>()?;
    positions.iter().any(Option::is_some).then_some(positions)
}
