//! How a user settles what the files leave open.

use crate::column::Column;
use crate::error::Error;
use crate::table::Table;

/// The name that says that no column holds ids.
const NO_IDS: &str = "none";

/// The roles of columns, for when they cannot be told for certain. By default all are inferred.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnOptions {
    /// The column of ids. Each table takes the first of these that it has. `index` also names the
    /// unnamed index of pandas, and `none` makes rows go by position.
    pub id_columns: Vec<String>,
    /// The column of labels or targets.
    pub label_column: Option<String>,
    /// The columns of a classifier's outputs, in the classes' order. `logit_*` stands for all
    /// columns of numbers that start so, and `cat..dog` for those from one to the other.
    pub class_columns: Vec<String>,
    /// Features that are categories though they hold numbers.
    pub categorical_columns: Vec<String>,
    /// Whether the first row of a text file is the columns' names.
    pub header: Option<bool>,
}

/// What the user said about one table's ids.
#[derive(Clone, Copy)]
pub(crate) enum NamedId<'t> {
    Column(Column<'t>),
    None,
}

impl ColumnOptions {
    /// What the user said about this table's ids; `None` if nothing that applies to it.
    pub(crate) fn id_in<'t>(&self, table: &'t Table) -> Result<Option<NamedId<'t>>, Error> {
        for name in &self.id_columns {
            let index = table.index().filter(|_| name.eq_ignore_ascii_case("index"));
            match table.named(name)?.or(index) {
                Some(column) => return Ok(Some(NamedId::Column(column))),
                None if name.eq_ignore_ascii_case(NO_IDS) => return Ok(Some(NamedId::None)),
                None => {}
            }
        }
        Ok(None)
    }

    /// Refuses an id column that none of the tables has, as it is probably misspelled.
    pub(crate) fn check_id_columns(&self, tables: &[Table]) -> Result<(), Error> {
        let Some(reported) = tables.iter().find(|table| table.has_header()).or(tables.first())
        else {
            return Ok(());
        };
        for name in &self.id_columns {
            let alone = Self { id_columns: vec![name.clone()], ..Self::default() };
            if tables.iter().all(|table| matches!(alone.id_in(table), Ok(None))) {
                return Err(reported.missing(name));
            }
        }
        Ok(())
    }
}
