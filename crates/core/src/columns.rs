//! The names and categories of a matrix's columns, and how two sets of columns are matched.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Categories, Error};

/// The columns of a matrix: distinct names or just a count, and the [`Categories`] of those that are
/// categorical. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Columns {
    header: Header,
    categories: Arc<BTreeMap<usize, Categories>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Saved {
    Named(Arc<[String]>),
    Unnamed(usize),
    Categorical { header: Header, categories: Vec<(usize, Categories)> },
}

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
        Self { header: Header::Unnamed(count), categories: Arc::default() }
    }

    /// Makes the columns at these positions categorical, and the others numeric.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn with_categories(
        self,
        categories: impl IntoIterator<Item = (usize, Categories)>,
    ) -> Result<Self, Error> {
        let categories: BTreeMap<_, _> = categories.into_iter().collect();
        match categories.last_key_value() {
            Some((last, _)) if *last >= self.len() => {
                Err(Error::MissingColumn { name: format!("x{last}") })
            }
            _ => Ok(Self { categories: Arc::new(categories), ..self }),
        }
    }

    /// These columns, with the categories that `other` has at the same positions.
    ///
    /// # Errors
    /// If their numbers differ.
    pub fn with_categories_of(self, other: &Self) -> Result<Self, Error> {
        Error::check_length("columns", self.len(), other.len())?;
        Ok(Self { categories: Arc::clone(&other.categories), ..self })
    }

    /// A column's categories, or `None` if it is numeric.
    pub fn categories(&self, column: usize) -> Option<&Categories> {
        self.categories.get(&column)
    }

    /// The position and the categories of each categorical column, in order.
    pub fn categorical(&self) -> impl ExactSizeIterator<Item = (usize, &Categories)> {
        self.categories.iter().map(|(&column, categories)| (column, categories))
    }

    /// Whether any column is categorical.
    pub fn has_categories(&self) -> bool {
        !self.categories.is_empty()
    }

    /// Checks that every column is numeric, for a `learner` that would read codes as amounts.
    ///
    /// # Errors
    /// [`Error::Categorical`] otherwise.
    pub fn check_numeric(&self, learner: &'static str) -> Result<(), Error> {
        match self.categorical().next() {
            Some((column, _)) => {
                Err(Error::Categorical { learner, column: self.name(column).into() })
            }
            None => Ok(()),
        }
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        match &self.header {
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
        matches!(self.header, Header::Named(_))
    }

    /// The name to show for a column.
    ///
    /// # Panics
    /// If the columns are named and there is no such column.
    pub fn name(&self, column: usize) -> Cow<'_, str> {
        match &self.header {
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

    /// These columns, with the names of `given` if they have none. Their categories stay their own.
    ///
    /// # Errors
    /// As [`locate_in`](Self::locate_in).
    pub fn named_like(&self, given: &Self) -> Result<Self, Error> {
        self.locate_in(given)?;
        let header = if self.is_named() { &self.header } else { &given.header };
        Ok(Self { header: header.clone(), categories: Arc::clone(&self.categories) })
    }

    /// Where each of these columns is among `given`: by name if both sides have names, and then
    /// `given` may hold others too; by position otherwise.
    ///
    /// A categorical column's codes may differ between the two, so read its values through
    /// [`Features::align`](crate::Features::align).
    ///
    /// # Errors
    /// If a name is missing, or the counts differ when matching by position.
    pub fn locate_in(&self, given: &Self) -> Result<Vec<usize>, Error> {
        match (&self.header, &given.header) {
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
        Ok(Self { header, categories: Arc::default() })
    }
}

impl TryFrom<Saved> for Columns {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        match saved {
            Saved::Named(names) => Header::Named(names).try_into(),
            Saved::Unnamed(count) => Ok(Self::unnamed(count)),
            Saved::Categorical { header, categories } => {
                Self::try_from(header)?.with_categories(categories)
            }
        }
    }
}

impl From<Columns> for Saved {
    fn from(Columns { header, categories }: Columns) -> Self {
        let categories: Vec<_> = Arc::unwrap_or_clone(categories).into_iter().collect();
        match header {
            _ if !categories.is_empty() => Self::Categorical { header, categories },
            Header::Named(names) => Self::Named(names),
            Header::Unnamed(count) => Self::Unnamed(count),
        }
    }
}
