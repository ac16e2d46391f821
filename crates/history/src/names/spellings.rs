//! Matches a runner's spelling of a test to its reports'.

use std::collections::HashMap;
use std::sync::Arc;

use super::parts::dotted;

/// Finds names whose separators differ from those of the known ones, or that lack their class.
pub(crate) struct Spellings {
    /// A spelling's owner, or `None` if several names share it.
    full: HashMap<String, Option<usize>>,
    /// The same for names without their class.
    bare: HashMap<String, Option<usize>>,
}

impl Spellings {
    /// The place of `name` among `known`, spelled the same or else alike.
    pub(crate) fn row(known: &[Arc<str>], name: &str) -> Option<usize> {
        let exact = known.iter().position(|own| **own == *name);
        exact.or_else(|| Self::new(known.iter().enumerate()).find(name))
    }

    /// Each name's place among `known`: spelled the same or else, among those left over, alike.
    pub(crate) fn rows<'a>(
        known: impl IntoIterator<Item = &'a Arc<str>>,
        names: &[Arc<str>],
    ) -> Vec<Option<usize>> {
        let mut left: HashMap<&Arc<str>, usize> = known.into_iter().zip(0..).collect();
        let mut rows: Vec<Option<usize>> = names.iter().map(|name| left.remove(name)).collect();
        if rows.contains(&None) {
            let spellings = Self::new(left.into_iter().map(|(name, row)| (row, name)));
            for (row, name) in rows.iter_mut().zip(names) {
                *row = row.or_else(|| spellings.find(name));
            }
        }
        rows
    }

    fn new<'a>(known: impl Iterator<Item = (usize, &'a Arc<str>)>) -> Self {
        let (mut full, mut bare) = (HashMap::new(), HashMap::new());
        for (index, name) in known {
            claim(&mut full, normalised(name), index);
            match name.split_once("::") {
                Some((_, function)) => claim(&mut bare, normalised(function), index),
                // A report gives one name where the class and the function are called the same.
                None => claim(&mut full, normalised(&format!("{name}::{name}")), index),
            }
        }
        Self { full, bare }
    }

    fn find(&self, name: &str) -> Option<usize> {
        let spelling = normalised(name);
        *self.full.get(&spelling).or_else(|| self.bare.get(&spelling))?
    }
}

/// Gives a spelling to a name, or to nobody if another name has it too.
fn claim(owners: &mut HashMap<String, Option<usize>>, spelling: String, index: usize) {
    owners.entry(spelling).and_modify(|owner| *owner = None).or_insert(Some(index));
}

/// A name with a dot for each separator. Its parameters, from `[` on, are left alone.
fn normalised(name: &str) -> String {
    let (path, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    dotted(path.strip_suffix("()").unwrap_or(path)) + parameters
}
