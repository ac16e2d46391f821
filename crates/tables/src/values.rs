//! Reads the chosen columns of a table into one matrix, with categories as codes.

use std::collections::{BTreeMap, HashSet};

use faultrank_core::{Categories, Columns, Matrix, MatrixView, pages};
use ndarray::Array2;
use rayon::prelude::*;

use crate::categorical::{self, Encoded, Finding};
use crate::column::{Column, Kind};
use crate::data::Source;
use crate::error::Error;
use crate::ids::Ids;
use crate::options::ColumnOptions;
use crate::roles::choice::Choice;
use crate::table::Table;
use crate::{matrix, names};

/// What to make of columns that are not numbers.
#[derive(Clone, Copy)]
pub(crate) enum Texts<'a> {
    /// They are an error.
    Refused,
    /// Each is a categorical feature.
    Categories(&'a ColumnOptions),
    /// The chosen columns are a model's, in order. Text is matched to the model's categories.
    OfModel(&'a Columns),
}

/// A table's chosen columns.
pub(crate) struct Values {
    pub(crate) ids: Ids,
    pub(crate) matrix: Matrix<'static>,
    /// The table's columns that are in the matrix, in its order.
    pub(crate) positions: Vec<usize>,
    /// The categories of each categorical column of the matrix.
    pub(crate) categories: Vec<(usize, Categories)>,
    /// What matching a model's categories found, by column of the matrix.
    pub(crate) findings: Vec<(usize, Finding)>,
    /// The table, with the further columns that were asked for.
    pub(crate) table: Table,
}

/// The table's categorical columns by position, each with the categories to match, if any.
type Categorical<'a> = BTreeMap<usize, Option<&'a Categories>>;

impl Values {
    /// Reads the `choice`, and the columns at `others` too.
    pub(crate) fn read(
        source: Box<dyn Source>,
        head: &Table,
        choice: &Choice,
        others: &[usize],
        texts: Texts<'_>,
    ) -> Result<Self, Error> {
        let mut categorical = categorical_columns(head, &choice.values, texts)?;
        let mut numeric = choice.values.clone();
        numeric.retain(|position| !categorical.contains_key(position));
        let presumed_id = choice.id.filter(|id| id.is_presumed).map(|id| id.position);
        // Such an id may turn out to be a category, and then the index takes its place.
        let id_may_be_feature = presumed_id.is_some() && matches!(texts, Texts::Categories(_));
        let spare_id = head.index().filter(|_| id_may_be_feature).map(Column::position);

        let mut as_text: Vec<usize> = others.iter().chain(categorical.keys()).copied().collect();
        as_text.extend(choice.id.map(|id| id.position));
        as_text.extend(spare_id);
        as_text.sort_unstable();
        as_text.dedup();
        let (matrix, table) = read_values(source, head, &numeric, &as_text)?;

        let mut positions = choice.values.clone();
        let mut ids = ids_in(choice.id.map(|id| id.position), &table);
        if let Some(position) = presumed_id
            && let Some(row) = ids.first_repeat()
        {
            let column = table.at(position);
            if !(id_may_be_feature && is_category_after_all(column, head, &positions)) {
                return Err(column.unexpected(
                    row,
                    "an id that no other row has; if this column holds no ids, name the one that \
                     does with --id-column, or say `--id-column none`",
                ));
            }
            categorical.insert(position, None);
            let place = positions.partition_point(|&other| other < position);
            positions.insert(place, position);
            ids = ids_in(spare_id, &table);
        }
        let mut values =
            Self { ids, matrix, positions, categories: Vec::new(), findings: Vec::new(), table };
        if !categorical.is_empty() {
            values.add_codes(head, &categorical)?;
        }
        Ok(values)
    }

    /// Puts the categorical columns in their places among the numeric ones.
    fn add_codes(&mut self, head: &Table, categorical: &Categorical<'_>) -> Result<(), Error> {
        let mut places: Vec<(usize, usize)> = first_columns(head, &self.positions).collect();
        places.retain(|(position, _)| categorical.contains_key(position));
        let encoded = places.into_par_iter().map(|(position, column)| {
            let cells = self.table.at(position);
            match categorical[&position] {
                Some(wanted) => Ok((column, categorical::encode_as(cells, wanted)?)),
                None => Ok((column, categorical::encode(cells))),
            }
        });
        // In two steps, so that the error is the first column's on any number of threads.
        let encoded: Vec<Result<_, Error>> = encoded.collect();
        let encoded: Vec<(usize, Encoded)> = encoded.into_iter().collect::<Result<_, _>>()?;
        self.matrix = interleaved(self.matrix.view(), &encoded).into();
        for (column, Encoded { categories, finding, .. }) in encoded {
            self.categories.push((column, categories));
            self.findings.extend(finding.map(|finding| (column, finding)));
        }
        Ok(())
    }
}

fn ids_in(position: Option<usize>, table: &Table) -> Ids {
    match position {
        Some(position) => Ids::of_column(table.at(position)),
        None => Ids::numbered(table.origin().clone(), table.rows()),
    }
}

/// Each position, with the column of the matrix at which it starts. A list takes several.
fn first_columns(head: &Table, positions: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    positions.iter().scan(0, |next, &position| {
        let first = *next;
        *next += matrix::list_width(head.at(position)).unwrap_or(1);
        Some((position, first))
    })
}

fn categorical_columns<'a>(
    head: &Table,
    positions: &[usize],
    texts: Texts<'a>,
) -> Result<Categorical<'a>, Error> {
    let is_list = |position| matrix::list_width(head.at(position)).is_some();
    let mut found = Categorical::new();
    match texts {
        Texts::Refused => {}
        Texts::Categories(options) => {
            let mut declared = HashSet::new();
            for name in &options.categorical_columns {
                declared.insert(head.column(name)?.position());
            }
            for &position in positions {
                let is_categorical =
                    declared.contains(&position) || categorical::is_categorical(head.at(position));
                if is_categorical && !is_list(position) {
                    found.insert(position, None);
                }
            }
        }
        Texts::OfModel(wanted) => {
            for (position, column) in first_columns(head, positions) {
                if let Some(categories) = wanted.categories(column)
                    && !is_list(position)
                {
                    found.insert(position, Some(categories));
                }
            }
        }
    }
    Ok(found)
}

/// Whether text that was presumed to be ids, since its first cells all differ, is a category of many
/// values. A few repeats are more likely faulty ids, and no other column may claim to be the ids.
fn is_category_after_all(column: Column<'_>, head: &Table, features: &[usize]) -> bool {
    let could_be_ids = |&position: &usize| {
        let other = head.at(position);
        names::says_input(other.name()) && other.kind() != Kind::Fractional && other.is_distinct()
    };
    let distinct = column.texts().collect::<HashSet<_>>().len();
    let many_repeat = 10 * distinct <= 9 * column.rows();
    categorical::is_categorical(head.at(column.position()))
        && many_repeat
        && !features.iter().any(could_be_ids)
}

/// The `numbers`, with each of the `encoded` columns put in at its place. Those places ascend.
fn interleaved(numbers: MatrixView<'_>, encoded: &[(usize, Encoded)]) -> Array2<f64> {
    const ROWS_PER_TASK: usize = 1 << 10;
    let (rows, width) = (numbers.dim().0, numbers.dim().1 + encoded.len());
    let numeric: Vec<usize> =
        (0..width).filter(|at| encoded.binary_search_by_key(at, |own| own.0).is_err()).collect();
    let mut values = pages::zeroed(0.0, rows * width);
    values.par_chunks_mut(width).with_min_len(ROWS_PER_TASK).enumerate().for_each(
        |(row, values)| {
            for (from, &to) in numeric.iter().enumerate() {
                values[to] = numbers.get(row, from);
            }
            for (to, column) in encoded {
                values[*to] = column.codes[row];
            }
        },
    );
    Array2::from_shape_vec((rows, width), values).expect("there is a value for each row and column")
}

/// The columns at `positions` as a matrix, and a table with the `others`. A source can parse plain
/// columns straight into the matrix, but not lists.
fn read_values(
    source: Box<dyn Source>,
    head: &Table,
    positions: &[usize],
    others: &[usize],
) -> Result<(Matrix<'static>, Table), Error> {
    let is_list = |&position: &usize| matrix::list_width(head.at(position)).is_some();
    if positions.iter().any(is_list) {
        let mut table = source.read(&[positions, others].concat())?;
        return Ok((matrix::gather(&mut table, positions, others)?, table));
    }
    source.read_matrix(positions, others)
}
