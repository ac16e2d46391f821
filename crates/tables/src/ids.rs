//! What identifies the rows of a table, and how two tables' rows are matched.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::column::Column;
use crate::error::{Error, Place, quoted};
use crate::number::{self, Mark};
use crate::origin::Origin;

/// How the rows of two tables were matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Join {
    /// By the ids in a column. The name is empty for an index, or if there is no header.
    On(String),
    /// The first to the first, and so on.
    ByPosition,
}

/// The id of each row of a table: its cell in the id column, or else its number from 0.
///
/// Ids are text, so `7` and `07` differ. But `7.0`, as pandas and spreadsheets write it, matches `7`.
#[derive(Clone, Debug)]
pub struct Ids {
    origin: Origin,
    rows: usize,
    names: Option<Arc<Vec<String>>>,
    column: String,
    mark: Mark,
}

impl Ids {
    /// Rows that are known only by their numbers.
    pub fn numbered(origin: Origin, rows: usize) -> Self {
        Self { origin, rows, names: None, column: String::new(), mark: Mark::Point }
    }

    /// The ids in a column.
    pub fn of_column(column: Column<'_>) -> Self {
        Self {
            origin: column.origin.clone(),
            rows: column.rows(),
            names: Some(Arc::new(column.texts().map(String::from).collect())),
            column: column.name().into(),
            mark: column.mark(),
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        self.origin.path()
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The cells of the id column, if the table has one.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref().map(Vec::as_slice)
    }

    /// The name of the id column, if the table has one. That of an index is empty.
    pub fn column(&self) -> Option<&str> {
        self.names.as_ref().map(|_| self.column.as_str())
    }

    /// A row's id.
    ///
    /// # Panics
    /// If there is an id column and no such row.
    pub fn get(&self, row: usize) -> Cow<'_, str> {
        self.names().map_or_else(|| row.to_string().into(), |names| names[row].as_str().into())
    }

    /// A row's id as it is compared.
    pub(crate) fn key(&self, row: usize) -> Cow<'_, str> {
        self.names().map_or_else(|| self.get(row), |names| key(&names[row], self.mark))
    }

    /// The first row with this id.
    ///
    /// # Errors
    /// If there is none.
    pub fn find(&self, id: &str) -> Result<usize, Error> {
        let wanted = key(id, Mark::Point);
        let missing = || self.origin.whole().invalid(format!("no row has the id {}", quoted(id)));
        (0..self.rows).find(|&row| self.key(row) == wanted).ok_or_else(missing)
    }

    /// The file, and the row's line or number.
    pub fn place(&self, row: usize) -> Place {
        self.origin.place(row)
    }

    /// For each of these rows, the matching row of `other`: by id if both tables have ids, and then
    /// `other` may hold more; by position otherwise.
    ///
    /// # Errors
    /// If an id repeats or is not in `other`, or the counts differ when matching by position.
    pub fn locate_in(&self, other: &Self) -> Result<(Vec<usize>, Join), Error> {
        let in_order = || Vec::from_iter(0..self.rows);
        if self.names.is_none() || other.names.is_none() {
            self.check_same_count(other)?;
            return Ok((in_order(), Join::ByPosition));
        }
        let join = Join::On(other.column.clone());
        if self.names == other.names {
            return Ok((in_order(), join));
        }
        self.check_distinct()?;
        other.check_distinct()?;
        let rows = other.lookup().rows_of(self);
        match rows.iter().position(Option::is_none) {
            None => Ok((rows.into_iter().flatten().collect(), join)),
            Some(_) if self.rows == other.rows && self.only_one_has_ids(other, &rows) => {
                Ok((in_order(), Join::ByPosition))
            }
            Some(row) => Err(self.absent_from(row, other)),
        }
    }

    /// Whether one side has nothing but the default index of pandas, which no id of the other is in.
    fn only_one_has_ids(&self, other: &Self, matches: &[Option<usize>]) -> bool {
        (self.only_number_the_rows() || other.only_number_the_rows())
            && matches.iter().all(Option::is_none)
    }

    /// Whether there are no ids, or just an index that counts from 0.
    pub(crate) fn only_number_the_rows(&self) -> bool {
        self.names.is_none() || (self.column.is_empty() && self.counts_from() == Some(0))
    }

    /// The first id, if each of the others is one more than the last.
    pub(crate) fn counts_from(&self) -> Option<i64> {
        if self.rows == 0 {
            return None;
        }
        let first = self.whole_number(0)?;
        let counts = |row: usize| self.whole_number(row) == first.checked_add(row as i64);
        (1..self.rows).all(counts).then_some(first)
    }

    pub(crate) fn whole_number(&self, row: usize) -> Option<i64> {
        self.names().map_or(Some(row as i64), |_| self.key(row).parse().ok())
    }

    pub(crate) fn check_same_count(&self, other: &Self) -> Result<(), Error> {
        if self.rows == other.rows {
            return Ok(());
        }
        Err(other.origin.whole().invalid(format!(
            "it has {} rows but {} has {}; without ids in both, rows go by position",
            other.rows,
            self.path().display(),
            self.rows
        )))
    }

    /// Takes the ids of a table with the same rows in the same order, if these have none.
    pub(crate) fn adopt(&mut self, other: &Self) -> Result<(), Error> {
        if other.names.is_some() && self.only_number_the_rows() {
            other.check_distinct()?;
            self.clone_from(other);
        }
        Ok(())
    }

    pub(crate) fn without_first_row(&self) -> Self {
        Self {
            origin: self.origin.without_first_row(),
            rows: self.rows - 1,
            names: self.names().map(|names| names[1..].to_vec().into()),
            ..self.clone()
        }
    }

    pub(crate) fn lookup(&self) -> Lookup<'_> {
        let rows = self.names().map(|_| (0..self.rows).map(|row| (self.key(row), row)).collect());
        Lookup { rows, count: self.rows }
    }

    /// The error for a row whose id is not among those of `other`.
    pub(crate) fn absent_from(&self, row: usize, other: &Self) -> Error {
        let hint = match other.names() {
            Some([first, ..]) => format!("whose first id is {}", quoted(first)),
            Some([]) => "which has no rows".to_owned(),
            None => format!("whose {} rows have no ids but their numbers from 0", other.rows),
        };
        let (id, file) = (quoted(&self.get(row)), other.path().display());
        self.place(row).invalid(format!(
            "the id {id} is not in {file}, {hint}; if the ids are in another column, name it with \
             --id-column"
        ))
    }

    pub(crate) fn check_distinct(&self) -> Result<(), Error> {
        self.first_repeat().map_or(Ok(()), |row| {
            let expected = "an id that no earlier row has; if the ids are in another column, name \
                            it with --id-column";
            Err(self.place(row).unexpected(self.get(row), expected))
        })
    }

    /// The first row whose id an earlier row has.
    pub(crate) fn first_repeat(&self) -> Option<usize> {
        let mut seen = HashSet::with_capacity(self.names()?.len());
        (0..self.rows).find(|&row| !seen.insert(self.key(row)))
    }
}

/// Finds rows by their ids.
pub(crate) struct Lookup<'a> {
    /// `None` if rows are known by their numbers.
    rows: Option<HashMap<Cow<'a, str>, usize>>,
    count: usize,
}

impl Lookup<'_> {
    pub(crate) fn row(&self, key: &str) -> Option<usize> {
        match &self.rows {
            Some(rows) => rows.get(key).or_else(|| rows.get(&*uploaded_name(key)?)).copied(),
            None => key.parse().ok().filter(|&row| row < self.count),
        }
    }

    /// The row with each of these ids.
    pub(crate) fn rows_of(&self, ids: &Ids) -> Vec<Option<usize>> {
        (0..ids.rows).map(|row| self.row(&ids.key(row))).collect()
    }
}

/// `7` for `7.0`, `7,00` or `7.0e+00`. Any other id is its own key.
fn key(id: &str, mark: Mark) -> Cow<'_, str> {
    let is_decorated = id.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && id.ends_with(|c: char| c.is_ascii_digit())
        && id.contains(['.', ',']);
    let whole = is_decorated.then(|| number::integer(id, mark).ok()).flatten();
    whole.map_or(id.into(), |whole| whole.to_string().into())
}

/// A file's own name, from the address that Label Studio serves it under.
fn uploaded_name(address: &str) -> Option<Cow<'_, str>> {
    let name = match address.strip_prefix("/data/local-files/?d=") {
        Some(path) => path,
        None => {
            let (_project, file) = address.strip_prefix("/data/upload/")?.split_once('/')?;
            let (prefix, name) = file.split_once('-')?;
            // It puts eight random characters before the name of an upload.
            (prefix.len() == 8).then_some(name)?
        }
    };
    Some(if name.contains("%20") { name.replace("%20", " ").into() } else { name.into() })
}
