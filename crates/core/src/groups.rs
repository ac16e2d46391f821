//! Which rows belong together.

use std::collections::HashMap;
use std::hash::Hash;

/// Which rows belong together: the tests of one build, or the clips of one recording.
///
/// Groups are numbered from 0 in order of first appearance. A group's rows need not be adjacent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    of_row: Vec<usize>,
    count: usize,
}

impl Groups {
    /// Groups from an id for each row.
    pub fn from_ids<Id: Hash + Eq>(ids: impl IntoIterator<Item = Id>) -> Self {
        let mut numbers = HashMap::new();
        let number = |id| {
            let next = numbers.len();
            *numbers.entry(id).or_insert(next)
        };
        let of_row = ids.into_iter().map(number).collect();
        Self { of_row, count: numbers.len() }
    }

    /// Each row's group number.
    pub fn of_rows(&self) -> &[usize] {
        &self.of_row
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Each group's rows, ascending.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count];
        for (row, &group) in self.of_row.iter().enumerate() {
            members[group].push(row);
        }
        members
    }

    /// The groups of the given rows, numbered afresh.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self::from_ids(rows.iter().map(|&row| self.of_row[row]))
    }
}
