//! A suite as a table.

use std::path::Path;

use faultrank_core::Columns;
use faultrank_isonoise::{MAX_INPUTS, MAX_TESTS, Suite};

use super::cells::{self, OUTPUT, required};
use crate::error::quoted;
use crate::{Column, Error, Ids, Place, Records, Table, Value};

const LABEL: [&str; 4] = ["label", "given_label", "verdict", "status"];

/// How to read a suite.
#[derive(Clone, Debug, Default)]
pub struct SuiteOptions {
    /// The id of the test that is trusted to fail; by default the first.
    pub trusted: Option<String>,
    /// The names of the input columns; by default all but the id, output, label and notes.
    pub inputs: Vec<String>,
}

/// A table of numeric inputs, `output` and `label`, with the suite that it holds.
///
/// A test's id is its row number from 0, unless there is a column called `id`, `test`, `test_id`
/// or `name`, a column `row` that numbers the rows, or the unnamed index that pandas writes. A
/// column called `inputs` may hold several, with spaces between them.
#[derive(Debug)]
pub struct SuiteFile {
    table: Table,
    /// The names of the columns that hold one number of a test each, with its place in the test.
    numeric: Vec<(String, usize)>,
    label: String,
    notes: Vec<String>,
    ids: Ids,
    suite: Suite,
}

impl SuiteFile {
    /// Reads a suite.
    ///
    /// # Errors
    /// If a column is missing, a row is ragged, a cell is not a number or a label, an id repeats,
    /// the trusted test is missing or labelled as passing, or the suite is over a limit.
    pub fn read(path: impl AsRef<Path>, options: &SuiteOptions) -> Result<Self, Error> {
        let table = Table::read(path)?;
        let (output, label) = (required(&table, &OUTPUT)?, required(&table, &LABEL)?);
        let chosen = options.inputs.iter().map(|name| table.column(name));
        let mut inputs: Vec<Column<'_>> = chosen.collect::<Result<_, _>>()?;
        let id = id_column(&table)?.filter(|id| !inputs.contains(id));
        let mut notes = Vec::new();
        if inputs.is_empty() {
            let is_input = |&column: &Column<'_>| {
                ![Some(output), Some(label), id].contains(&Some(column)) && !counts_rows(column)
            };
            (notes, inputs) = table.columns().filter(is_input).partition(|&c| holds_words(c));
        }
        check_size(&table, inputs.len())?;

        let rows: Vec<usize> = (0..table.rows()).collect();
        let lines = rows.iter().filter_map(|&row| table.place(row).line).collect();
        let names = id.map(|id| id.texts().map(str::to_owned).collect());
        let ids = Ids::new(table.path(), rows.len(), names, lines);
        ids.check_distinct()?;
        let trusted = options.trusted.as_deref().map_or(Ok(0), |id| trusted_row(&ids, id))?;

        let labelled =
            |&row: &usize| Ok((cells::test(&inputs, output, row)?, cells::label(label, row)?));
        let tests = rows.iter().map(labelled).collect::<Result<Vec<_>, Error>>()?;
        let refusal = |cause| cells::refusal(&table, &rows, cause);
        let mut suite = Suite::new(tests, trusted).map_err(refusal)?;
        let width = suite.inputs().len();
        let mut numeric = vec![(output.name().to_owned(), width)];
        if width == inputs.len() {
            let names = inputs.iter().map(|column| column.name().to_owned());
            let columns = Columns::named(names.clone()).map_err(|cause| refusal(cause.into()))?;
            suite = suite.named(columns).map_err(refusal)?;
            numeric.extend(names.zip(0..));
        }
        let label = label.name().to_owned();
        let notes = notes.iter().map(|column| column.name().to_owned()).collect();
        Ok(Self { table, numeric, label, notes, ids, suite })
    }

    /// The columns that were not taken as inputs, because they hold nothing but words or blanks.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The suite.
    pub fn suite(&self) -> &Suite {
        &self.suite
    }

    /// Each test's id.
    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    /// A test's id as a cell of a result: text if the file has ids, and otherwise a number.
    ///
    /// # Panics
    /// If the file has ids and no such row.
    pub fn id(&self, row: usize) -> Value<'_> {
        self.ids.names().map_or(row.into(), |names| names[row].as_str().into())
    }

    /// The file's table with the labels of `suite`, which is this one after corrections. Every
    /// other column is kept.
    ///
    /// # Errors
    /// If `suite` has other tests.
    pub fn relabelled(&self, suite: &Suite) -> Result<Records<'_>, Error> {
        if suite.tests() != self.suite.tests() {
            return Err(Place::file(self.table.path()).invalid("the labels are for other tests"));
        }
        let columns = || self.table.every_column();
        let mut records = Records::new(columns().map(Column::name));
        let place_in_test = |column: Column<'_>| {
            self.numeric.iter().find(|(name, _)| name == column.name()).map(|&(_, at)| at)
        };
        let places: Vec<Option<usize>> = columns().map(place_in_test).collect();
        for (row, (test, label)) in suite.examples().into_iter().enumerate() {
            records.push(columns().zip(&places).map(|(column, &place)| match place {
                Some(at) => cells::value(test.values()[at]),
                None if column.name() == self.label => label.to_string().into(),
                None => column.text(row).into(),
            }));
        }
        Ok(records)
    }

    /// Whether [`suite_records`] would write everything that the file holds.
    pub fn is_plain(&self) -> bool {
        self.table.every_column().count() == self.numeric.len() + 1
    }
}

/// A suite as a table of its inputs, `output` and `label`.
pub fn suite_records(suite: &Suite) -> Records<'static> {
    let mut records = Records::new(suite.inputs().names().chain(["output".into(), "label".into()]));
    for (test, label) in suite.examples() {
        let numbers = test.values().iter().map(|&number| cells::value(number));
        records.push(numbers.chain([label.to_string().into()]));
    }
    records
}

fn id_column(table: &Table) -> Result<Option<Column<'_>>, Error> {
    // Questions and answers speak of a `row`, so they must mean what the file means by it.
    let row = table.find(&["row"])?.filter(|&column| counts_rows(column));
    Ok(table.find(&["id", "test_id", "test", "name"])?.or(row).or(table.index()))
}

/// Whether a column just numbers the rows. Its name is not enough: a program may take an `index`.
fn counts_rows(column: Column<'_>) -> bool {
    let names = ["row", "index", "order", "#"];
    let counts_from = |first| column.texts().zip(first..).all(|(text, n)| text.parse() == Ok(n));
    names.iter().any(|name| name.eq_ignore_ascii_case(column.name()))
        && (counts_from(0_usize) || counts_from(1))
}

/// One number, or something like one, makes it an input whose other cells are errors.
fn holds_words(column: Column<'_>) -> bool {
    column.texts().enumerate().all(|(row, text)| {
        text.chars().next().is_none_or(char::is_alphabetic) && column.number(row).is_err()
    })
}

fn check_size(table: &Table, inputs: usize) -> Result<(), Error> {
    for (what, limit, found) in [("tests", MAX_TESTS, table.rows()), ("inputs", MAX_INPUTS, inputs)]
    {
        if !(1..=limit).contains(&found) {
            let cause = faultrank_isonoise::Error::Size { what, limit, found };
            return Err(Place::file(table.path()).content(cause));
        }
    }
    Ok(())
}

fn trusted_row(ids: &Ids, id: &str) -> Result<usize, Error> {
    (0..ids.rows()).find(|&row| ids.get(row) == id).ok_or_else(|| {
        let message = format!("there is no test {} to trust; {}", quoted(id), id_range(ids));
        Place::file(ids.path()).invalid(message)
    })
}

/// What a suite's ids look like, for a message about one that is not among them.
pub(super) fn id_range(ids: &Ids) -> String {
    let (first, last) = (ids.get(0), ids.get(ids.rows() - 1));
    format!("the suite's rows go from {} to {}", quoted(&first), quoted(&last))
}
