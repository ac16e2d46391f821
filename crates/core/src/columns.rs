use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The columns of a matrix: distinct names, or just a count. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Header")]
pub struct Columns(Header);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Header {
    Named(Arc<[String]>),
    Unnamed(usize),
}

impl Columns {
    /// Columns that are matched by name.
    ///
    /// # Errors
    /// If a name repeats.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        Header::Named(names.into_iter().map(Into::into).collect()).try_into()
    }

    /// Columns that are matched by position, and shown as `x0`, `x1`, ….
    pub fn unnamed(count: usize) -> Self {
        Self(Header::Unnamed(count))
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        match &self.0 {
            Header::Named(names) => names.len(),
            Header::Unnamed(count) => *count,
        }
    }

    /// Whether there are no columns.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the columns have names of their own.
    pub fn is_named(&self) -> bool {
        matches!(self.0, Header::Named(_))
    }

    /// The name to show for a column.
    ///
    /// # Panics
    /// If the columns are named and there is no such column.
    pub fn name(&self, column: usize) -> Cow<'_, str> {
        match &self.0 {
            Header::Named(names) => Cow::Borrowed(&names[column]),
            Header::Unnamed(_) => Cow::Owned(format!("x{column}")),
        }
    }

    /// Every column's [`name`](Self::name), in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|column| self.name(column))
    }

    /// The position of the column with this name or, failing that, of the only one whose name
    /// differs just in case.
    ///
    /// # Errors
    /// If there is none.
    pub fn index(&self, name: &str) -> Result<usize, Error> {
        if let Some(column) = self.names().position(|own| own == name) {
            return Ok(column);
        }
        let lower = name.to_lowercase();
        let mut alike = (0..self.len()).filter(|&column| self.name(column).to_lowercase() == lower);
        match (alike.next(), alike.next()) {
            (Some(column), None) => Ok(column),
            _ => Err(Error::MissingColumn { name: name.to_owned() }),
        }
    }

    /// Where each of these columns is among `given`: by name if both sides have names, and then
    /// `given` may hold others too; by position otherwise.
    ///
    /// # Errors
    /// If a name is missing, or the counts differ when matching by position.
    pub fn locate_in(&self, given: &Self) -> Result<Vec<usize>, Error> {
        match (&self.0, &given.0) {
            (Header::Named(wanted), Header::Named(names)) if wanted != names => {
                let exact: HashMap<&String, usize> = names.iter().zip(0..).collect();
                let locate =
                    |name: &String| exact.get(name).map_or_else(|| given.index(name), |&at| Ok(at));
                wanted.iter().map(locate).collect()
            }
            _ if self.len() == given.len() => Ok((0..self.len()).collect()),
            _ => Err(Error::ColumnCount { expected: self.len(), found: given.len() }),
        }
    }
}

impl TryFrom<Header> for Columns {
    type Error = Error;

    fn try_from(header: Header) -> Result<Self, Error> {
        if let Header::Named(names) = &header {
            let mut seen = HashSet::with_capacity(names.len());
            if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
                return Err(Error::DuplicateColumn { name: name.clone() });
            }
        }
        Ok(Self(header))
    }
}
