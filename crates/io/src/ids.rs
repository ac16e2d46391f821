//! What identifies the rows of a file, and joins between files.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::quoted;
use crate::{Error, Place};

/// The id of each row of a file: its cell in the id column, or else its number from 0.
#[derive(Clone, Debug)]
pub struct Ids {
    path: PathBuf,
    rows: usize,
    names: Option<Vec<String>>,
    /// Each row's line; empty if the file is not text.
    lines: Vec<usize>,
}

impl Ids {
    pub(crate) fn new(
        path: &Path,
        rows: usize,
        names: Option<Vec<String>>,
        lines: Vec<usize>,
    ) -> Self {
        Self { path: path.into(), rows, names, lines }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The cells of the id column, if the file has one.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// A row's id.
    ///
    /// # Panics
    /// If there is an id column and no such row.
    pub fn get(&self, row: usize) -> Cow<'_, str> {
        self.names().map_or_else(|| row.to_string().into(), |names| names[row].as_str().into())
    }

    /// The first row with this id.
    ///
    /// # Errors
    /// If there is none.
    pub fn find(&self, id: &str) -> Result<usize, Error> {
        let missing =
            || Place::file(&self.path).invalid(format!("no row has the id {}", quoted(id)));
        (0..self.rows).find(|&row| self.get(row) == id).ok_or_else(missing)
    }

    /// The file, and the row's line if it has one.
    pub fn place(&self, row: usize) -> Place {
        Place { line: self.lines.get(row).copied(), ..Place::file(&self.path) }
    }

    /// For each of these rows, the matching row of `other`: by id if both files have ids, and then
    /// `other` may hold more; by position otherwise.
    ///
    /// # Errors
    /// If an id repeats or is not in `other`, or the counts differ when matching by position.
    pub fn locate_in(&self, other: &Self) -> Result<Vec<usize>, Error> {
        let (Some(names), Some(others)) = (self.names(), other.names()) else {
            if self.rows != other.rows {
                return Err(Place::file(&other.path).invalid(format!(
                    "it has {} rows but {} has {}; without ids in both, rows go by position",
                    other.rows,
                    self.path.display(),
                    self.rows
                )));
            }
            return Ok((0..self.rows).collect());
        };
        if names == others {
            return Ok((0..self.rows).collect());
        }
        self.check_distinct()?;
        other.check_distinct()?;
        let rows: HashMap<&String, usize> = others.iter().zip(0..).collect();
        let locate =
            |row: usize| rows.get(&names[row]).copied().ok_or_else(|| self.absent_from(row, other));
        (0..self.rows).map(locate).collect()
    }

    /// Takes the ids of a file with the same rows in the same order, if these have none.
    pub(crate) fn adopt(&mut self, other: &Self) -> Result<(), Error> {
        if self.names.is_none() && other.names.is_some() {
            other.check_distinct()?;
            self.clone_from(other);
        }
        Ok(())
    }

    pub(crate) fn absent_from(&self, row: usize, other: &Self) -> Error {
        let hint = match other.names() {
            Some([first, ..]) => format!("whose first id is {}", quoted(first)),
            Some([]) => "which has no rows".to_owned(),
            None => format!("whose {} rows have no ids but their numbers from 0", other.rows),
        };
        let (id, file) = (quoted(&self.get(row)), other.path.display());
        self.place(row).invalid(format!("the id {id} is not in {file}, {hint}"))
    }

    pub(crate) fn check_distinct(&self) -> Result<(), Error> {
        self.first_repeat().map_or(Ok(()), |row| {
            Err(self.place(row).unexpected(self.get(row), "an id that no earlier row has"))
        })
    }

    pub(crate) fn first_repeat(&self) -> Option<usize> {
        let names = self.names()?;
        let mut seen = HashSet::with_capacity(names.len());
        names.iter().position(|name| !seen.insert(name))
    }
}
