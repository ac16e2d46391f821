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
    Refused,
    /// Each is a categorical feature.
    Categories(&'a ColumnOptions),
    /// The chosen columns are these, in order, and some of them have categories to be matched.
    Of(&'a Columns),
}

/// A table's chosen columns.
pub(crate) struct Values {
    pub(crate) ids: Ids,
    pub(crate) matrix: Matrix<'static>,
    /// The table's columns that are in the matrix, in its order.
    pub(crate) positions: Vec<usize>,
    /// Both by column of the matrix.
    pub(crate) categories: Vec<(usize, Categories)>,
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
        let mut positions = choice.values.clone();
        let mut categorical = categorical_columns(head, &positions, texts)?;
        let numeric: Vec<usize> =
            positions.iter().copied().filter(|at| !categorical.contains_key(at)).collect();
        let mut others: Vec<usize> = others.iter().chain(categorical.keys()).copied().collect();
        others.extend(choice.id.map(|id| id.position));
        let may_reconsider =
            matches!(texts, Texts::Categories(_)) && choice.id.is_some_and(|id| id.is_presumed);
        others.extend(head.index().filter(|_| may_reconsider).map(Column::position));
        others.sort_unstable();
        others.dedup();
        let (numbers, table) = read_values(source, head, &numeric, &others)?;

        let mut id = choice.id.map(|id| table.at(id.position));
        let mut ids = ids_in(id, &table);
        if let Some(presumed) = id.filter(|_| choice.id.is_some_and(|id| id.is_presumed))
            && let Some(row) = ids.first_repeat()
        {
            if !(may_reconsider && is_category_after_all(presumed, head, &positions)) {
                return Err(presumed.unexpected(
                    row,
                    "an id that no other row has; if this column holds no ids, name the one that \
                     does with --id-column, or say `--id-column none`",
                ));
            }
            categorical.insert(presumed.position(), None);
            positions.insert(
                positions.partition_point(|&at| at < presumed.position()),
                presumed.position(),
            );
            id = head.index().map(|index| table.at(index.position()));
            ids = ids_in(id, &table);
        }
        let mut values = Self {
            ids,
            matrix: numbers,
            positions,
            categories: Vec::new(),
            findings: Vec::new(),
            table,
        };
        if !categorical.is_empty() {
            values.add_codes(head, &categorical)?;
        }
        Ok(values)
    }

    /// Puts the categorical columns in their places among the numeric ones.
    fn add_codes(&mut self, head: &Table, categorical: &Categorical<'_>) -> Result<(), Error> {
        let columns = first_columns(head, &self.positions);
        let chosen: Vec<_> =
            columns.filter_map(|(at, first)| Some((first, at, *categorical.get(&at)?))).collect();
        let encoded = chosen.into_par_iter().map(|(column, position, wanted)| match wanted {
            Some(wanted) => Ok((column, categorical::encode_as(self.table.at(position), wanted)?)),
            None => Ok((column, categorical::encode(self.table.at(position)))),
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

fn ids_in(column: Option<Column<'_>>, table: &Table) -> Ids {
    column.map_or_else(|| Ids::numbered(table.origin().clone(), table.rows()), Ids::of_column)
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
    Ok(match texts {
        Texts::Refused => Categorical::new(),
        Texts::Categories(options) => {
            let named =
                options.categorical_columns.iter().map(|name| Ok(head.column(name)?.position()));
            let named: Vec<usize> = named.collect::<Result<_, Error>>()?;
            let is_chosen =
                |at: &usize| named.contains(at) || categorical::is_categorical(head.at(*at));
            let is_plain = |at: &usize| matrix::list_width(head.at(*at)).is_none();
            positions
                .iter()
                .copied()
                .filter(is_chosen)
                .filter(is_plain)
                .map(|at| (at, None))
                .collect()
        }
        Texts::Of(wanted) => {
            let columns = first_columns(head, positions)
                .filter(|&(at, _)| matrix::list_width(head.at(at)).is_none());
            columns.filter_map(|(at, first)| Some((at, Some(wanted.categories(first)?)))).collect()
        }
    })
}

/// Whether text that was presumed to be ids, since its first cells all differ, is a category of many
/// values. A few repeats are more likely faulty ids, and no other column may claim to be the ids.
fn is_category_after_all(column: Column<'_>, head: &Table, features: &[usize]) -> bool {
    let could_be_ids = |&position: &usize| {
        let other = head.at(position);
        names::says_input(other.name()) && other.kind() != Kind::Fractional && other.is_distinct()
    };
    let distinct = column.texts().collect::<HashSet<_>>().len();
    categorical::is_categorical(head.at(column.position()))
        && 10 * distinct <= 9 * column.rows()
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
