//! Which entries make up which builds.

use faultrank_history::sort_builds;
use indexmap::IndexMap;
use rusqlite::Connection;

use super::fault::Fault;

/// The builds, oldest first, and their entries.
#[derive(Clone, Debug, Default)]
pub(super) struct Catalogue {
    pub(super) ids: Vec<String>,
    /// Each build's entries in the order of recording, as number and variant.
    pub(super) entries: Vec<Vec<(i64, String)>>,
}

impl Catalogue {
    pub(super) fn read(connection: &Connection, format: usize) -> Result<Self, Fault> {
        let mut builds = IndexMap::<String, Vec<(i64, String)>>::new();
        let query = match format {
            0 => return Ok(Self::default()),
            1 => "SELECT build, id, '' FROM entries ORDER BY build",
            _ => {
                let mut query = connection.prepare("SELECT id FROM builds ORDER BY position")?;
                for id in query.query_map([], |row| row.get(0))? {
                    builds.insert(id?, Vec::new());
                }
                "SELECT build, id, variant FROM entries ORDER BY build"
            }
        };
        let mut query = connection.prepare(query)?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            builds.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
        }
        let mut builds = Vec::from_iter(builds);
        builds.iter_mut().for_each(|(_, entries)| entries.sort());
        if format == 1 {
            // It kept no order of its own.
            builds.sort_by_key(|(_, entries)| entries[0].0);
            sort_builds(&mut builds, |(id, _)| id);
        }
        let (ids, entries) = builds.into_iter().unzip();
        Ok(Self { ids, entries })
    }

    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.ids.iter().rposition(|own| own == id)
    }

    /// The number of the entry that was recorded last, or 0.
    pub(super) fn last_entry(&self) -> i64 {
        self.entries.iter().flatten().map(|&(number, _)| number).max().unwrap_or(0)
    }

    /// The catalogue as it was when this entry was the last.
    pub(super) fn until(&self, last_entry: i64) -> Self {
        let mut earlier = Self::default();
        for (id, entries) in self.ids.iter().zip(&self.entries) {
            let count = entries.partition_point(|&(number, _)| number <= last_entry);
            if count > 0 {
                earlier.ids.push(id.clone());
                earlier.entries.push(entries[..count].to_vec());
            }
        }
        earlier
    }

    /// The catalogue as one leg of a matrix sees it; see `History::of_variant`.
    pub(super) fn of_variant(&self, variant: &str) -> Self {
        let mut view = self.clone();
        let lacks_it =
            |entries: &&mut Vec<(i64, String)>| entries.iter().all(|(_, name)| name != variant);
        for entries in view.entries.iter_mut().skip_while(lacks_it) {
            entries.retain(|(_, name)| name.is_empty() || name == variant);
        }
        view
    }

    /// For each number of builds from 0, a hash of their entries in order (FNV-1a).
    pub(super) fn fingerprints(&self) -> Vec<i64> {
        let mix = |hash: i64, byte| (hash ^ i64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let mut hashes = vec![0xcbf2_9ce4_8422_2325_u64 as i64];
        for entries in &self.entries {
            // No entry has the number 0, so it can end a build.
            let numbers = entries.iter().map(|&(number, _)| number).chain([0]);
            hashes.push(numbers.flat_map(i64::to_le_bytes).fold(hashes[hashes.len() - 1], mix));
        }
        hashes
    }
}

/// The order of the `known` builds with the `incoming` ones among them. The known keep their order.
///
/// If the ids of both are in order as numbers or dates, they decide. Otherwise a new build goes
/// before the next one that both have, or else last.
pub(super) fn interleave(known: &[String], incoming: &[String]) -> Vec<String> {
    let places: IndexMap<&String, usize> = known.iter().zip(0..).collect();
    let mut all = known.to_vec();
    all.extend(incoming.iter().filter(|id| !places.contains_key(id)).cloned());
    // Whether `part` is a subsequence of `all`.
    let keeps = |all: &[String], part: &[String]| {
        let mut all = all.iter();
        part.iter().all(|id| all.any(|own| own == id))
    };
    if sort_builds(&mut all, |id| id) && keeps(&all, known) && keeps(&all, incoming) {
        return all;
    }
    // Each build is sorted by the known one that it goes before, and then by its incoming order.
    let mut next_shared = known.len();
    let mut keyed = Vec::new();
    for (turn, id) in incoming.iter().enumerate().rev() {
        match places.get(id) {
            Some(&place) => next_shared = next_shared.min(place),
            None => keyed.push((next_shared, turn, id)),
        }
    }
    keyed.extend(known.iter().enumerate().map(|(place, id)| (place, usize::MAX, id)));
    keyed.sort();
    keyed.into_iter().map(|(.., id)| id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imported_builds_find_their_place() {
        let merged = |known: &str, incoming: &str| {
            let ids = |text: &str| Vec::from_iter(text.split(' ').map(String::from));
            interleave(&ids(known), &ids(incoming)).join(" ")
        };
        assert_eq!(merged("10 12", "8 9 11"), "8 9 10 11 12");
        assert_eq!(merged("12 10", "11"), "12 10 11");
        assert_eq!(merged("c d x", "a b c e d y"), "a b c e d x y");
    }
}
