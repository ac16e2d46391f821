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
    let by_name = match_names(column, &given, wanted).map_err(|(code, message)| {
        let first_row = codes.iter().position(|&other| other == code as f64).unwrap_or(0);
        column.place(first_row).invalid(message)
    })?;

    // The wanted code of each given one.
    let (translation, finding) = match positions(column, &given, wanted) {
        Some(by_position) if wanted.are_words() => (by_position, Some(Finding::Positions)),
        // Where the categories are numbers, one unknown number is just an unseen category. Several
        // that are all valid positions, with no match at all, are likelier to be `.cat.codes`.
        Some(by_position)
            if by_position.iter().flatten().count() > 1 && by_name.iter().all(Option::is_none) =>
        {
            return Err(column.place(0).invalid(format!(
                "no value of this column is one of the model's categories, such as {}; give those, \
                 or say --category-positions if it holds their positions",
                quoted(&wanted.names()[0])
            )));
        }
        _ => {
            let finding = find_unseen(&given, &codes, &by_name);
            (by_name, finding)
        }
    };
    for code in &mut codes {
        let translated = given.position(*code).and_then(|given| translation[given]);
        *code = translated.map_or(f64::NAN, |wanted| wanted as f64);
    }
    Ok(Encoded { categories: wanted.clone(), codes, finding })
}

/// The rows whose category has no `translation`, other than missing values.
fn find_unseen(
    given: &Categories,
    codes: &[f64],
    translation: &[Option<usize>],
) -> Option<Finding> {
    let mut unseen = codes
        .iter()
        .filter_map(|&code| given.position(code))
        .filter(|&code| translation[code].is_none() && !number::is_missing(&given.names()[code]));
    let example = given.names()[unseen.next()?].clone();
    Some(Finding::Unseen { rows: 1 + unseen.count(), example })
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
    let is_text_file = column.typed().is_none();
    match name.strip_prefix('\'') {
        Some(rest)
            if is_text_file && rest.trim_start_matches('\'').starts_with(['=', '@', '+', '-']) =>
        {
            rest
        }
        _ => name,
    }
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
    let mut positions = Vec::with_capacity(given.names().len());
    for name in given.names() {
        // pandas gives a missing value the code −1.
        if number::is_missing(name) || Categories::number(name) == Some(-1.0) {
            positions.push(None);
        } else {
            positions.push(Some(wanted.position(Categories::number(name)?)?));
        }
    }
    positions.iter().any(Option::is_some).then_some(positions)
}
