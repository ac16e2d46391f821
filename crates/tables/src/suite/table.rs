//! A suite as a table.

use faultrank_core::Columns;
use faultrank_isonoise::{Label, MAX_INPUTS, MAX_TESTS, Suite};

use super::cells::{self, required};
use crate::column::Column;
use crate::error::{Error, quoted};
use crate::ids::Ids;
use crate::names::suite::{COUNTER, ID, LABEL, OUTPUT};
use crate::options::{ColumnOptions, NamedId};
use crate::reading::Reading;
use crate::results::records::{Records, Value};
use crate::table::Table;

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
#[derive(Clone, Debug)]
pub struct SuiteTable {
    table: Table,
    label: usize,
    /// Whether it has nothing but the inputs, the output and the label.
    is_plain: bool,
    notes: Vec<String>,
    ids: Ids,
    suite: Suite,
}

impl SuiteTable {
    /// Gives a table's columns their roles.
    ///
    /// # Errors
    /// If a column is missing, a row is ragged, a cell is not a number or a label, an id repeats,
    /// the trusted test is missing or labelled as passing, or the suite is over a limit.
    pub fn new(
        table: Table,
        options: &SuiteOptions,
        columns: &ColumnOptions,
    ) -> Result<Self, Error> {
        let output = required(&table, OUTPUT)?;
        let label = match &columns.label_column {
            Some(name) => table.column(name)?,
            None => (table.find_role(LABEL, "with --label-column")?)
                .ok_or_else(|| table.missing(LABEL[0]))?,
        };
        let chosen = options.inputs.iter().map(|name| table.column(name));
        let mut inputs: Vec<Column<'_>> = chosen.collect::<Result<_, _>>()?;
        let id = id_column(&table, columns)?.filter(|id| !inputs.contains(id));
        let mut notes = Vec::new();
        if inputs.is_empty() {
            let is_input = |&column: &Column<'_>| {
                ![Some(output), Some(label), id].contains(&Some(column)) && !counts_rows(column)
            };
            (notes, inputs) = table.columns().filter(is_input).partition(|&c| holds_words(c));
        }
        check_size(&table, inputs.len())?;

        let numbered = || Ids::numbered(table.origin().clone(), table.rows());
        let ids = id.map_or_else(numbered, Ids::of_column);
        ids.check_distinct()?;
        let trusted = options.trusted.as_deref().map_or(Ok(0), |id| trusted_row(&ids, id))?;

        let rows: Vec<usize> = (0..table.rows()).collect();
        let labelled =
            |&row: &usize| Ok((cells::test(&inputs, output, row)?, cells::label(label, row)?));
        let tests = rows.iter().map(labelled).collect::<Result<Vec<_>, Error>>()?;
        let refusal = |cause| cells::refusal(&table, &rows, cause);
        let mut suite = Suite::new(tests, trusted).map_err(refusal)?;
        let has_column_for_each_input = suite.inputs().len() == inputs.len();
        if has_column_for_each_input {
            let names = inputs.iter().map(|column| column.name());
            let columns = Columns::named(names).map_err(|cause| refusal(cause.into()))?;
            suite = suite.named(columns).map_err(refusal)?;
        }
        let is_plain = has_column_for_each_input && table.every_column().len() == inputs.len() + 2;
        let notes = notes.iter().map(|column| column.name().to_owned()).collect();
        Ok(Self { label: label.position(), is_plain, notes, ids, suite, table })
    }

    /// What was read.
    pub fn reading(&self) -> Reading {
        let mut reading = Reading::default();
        reading.read(&self.ids, "tests", self.suite.inputs().len(), "inputs");
        reading.left_out(&self.notes);
        reading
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

    /// The whole table.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The column of the labels.
    pub fn labels(&self) -> Column<'_> {
        self.table.at(self.label)
    }

    /// A label as the table's other rows spell it, such as `FAILED` or `ok`.
    pub fn spelling(&self, label: Label) -> String {
        let like = self.suite.labels().iter().position(|&own| own == label);
        like.map_or_else(|| label.to_string(), |row| self.labels().text(row).to_owned())
    }

    /// Whether [`suite_records`] would write everything that the table holds.
    pub fn is_plain(&self) -> bool {
        self.is_plain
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

fn id_column<'t>(table: &'t Table, options: &ColumnOptions) -> Result<Option<Column<'t>>, Error> {
    options.check_id_columns(std::slice::from_ref(table))?;
    match options.id_in(table)? {
        Some(NamedId::Column(column)) => return Ok(Some(column)),
        Some(NamedId::None) => return Ok(None),
        None => {}
    }
    // Questions and answers speak of a `row`, so they must mean what the file means by it.
    let row = table.find(&["row"])?.filter(|&column| counts_rows(column));
    Ok(table.find(ID)?.or(row).or(table.index()))
}

/// Whether a column just numbers the rows. Its name is not enough: a program may take an `index`.
fn counts_rows(column: Column<'_>) -> bool {
    let counts_from = |first| column.texts().zip(first..).all(|(text, n)| text.parse() == Ok(n));
    COUNTER.iter().any(|name| name.eq_ignore_ascii_case(column.name()))
        && (counts_from(0_usize) || counts_from(1))
}

/// Whether every cell is a word or blank, as in a column of notes. A single number, or something
/// like one, makes it an input, whose other cells are then errors.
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
            return Err(table.origin().whole().content(cause));
        }
    }
    Ok(())
}

fn trusted_row(ids: &Ids, id: &str) -> Result<usize, Error> {
    ids.find(id).map_err(|_| {
        let message = format!("there is no test {} to trust; {}", quoted(id), id_range(ids));
        ids.origin().whole().invalid(message)
    })
}

/// What a suite's ids look like, for a message about one that is not among them.
pub(super) fn id_range(ids: &Ids) -> String {
    let (first, last) = (ids.get(0), ids.get(ids.rows() - 1));
    format!("the suite's rows go from {} to {}", quoted(&first), quoted(&last))
}
