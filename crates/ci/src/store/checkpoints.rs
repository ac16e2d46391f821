//! Saved memories, from which an order replays only the last build.
//!
//! They are a cache. Each has the fingerprint of the entries that it was made from, and one that is
//! stale, damaged or of another version is passed over.

use std::collections::{BTreeSet, HashSet};

use faultrank_core::Progress;
use faultrank_history::Memory;
use rusqlite::params;

use super::catalogue::Catalogue;
use super::database::Database;
use super::entry::{compress, decompress};
use super::fault::Fault;
use super::schema::FORMAT;

/// A variant that none of this many builds has keeps no checkpoints of its own.
const VARIANT_LIFE: usize = 100;

/// Builds are learned from in batches of about this many runs, which keeps two threads busy.
const RUNS_IN_BATCH: usize = 50_000;

impl Database {
    /// The saved memory of the most builds of a view, up to `most`.
    pub(super) fn nearest_checkpoint(
        &self,
        view: &Catalogue,
        most: usize,
    ) -> Result<Memory, Fault> {
        if self.format < FORMAT {
            return Ok(Memory::default());
        }
        let saved = self.saved_fingerprints()?;
        let fingerprints = view.fingerprints().into_iter().take(most.saturating_add(1));
        for fingerprint in fingerprints.rev().filter(|fingerprint| saved.contains(fingerprint)) {
            let query = "SELECT data FROM checkpoints WHERE fingerprint = ?";
            let packed: Vec<u8> =
                self.connection.query_row(query, [fingerprint], |row| row.get(0))?;
            if let Ok(bytes) = decompress(&packed)
                && let Ok(memory) = Memory::from_bytes(&bytes)
            {
                return Ok(memory);
            }
        }
        Ok(Memory::default())
    }

    fn saved_fingerprints(&self) -> Result<HashSet<i64>, Fault> {
        let mut query = self.connection.prepare("SELECT fingerprint FROM checkpoints")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Saves the memory as of the last build but one, since the last may still gain shards: that of the
    /// whole history, and that of each variant with an entry after `last_entry`.
    pub(super) fn update_checkpoints(
        &self,
        last_entry: i64,
        progress: &dyn Progress,
    ) -> Result<(), Fault> {
        let recent = || self.catalogue.entries.iter().rev().take(VARIANT_LIFE).flatten();
        let variants: BTreeSet<&String> = recent().map(|(_, variant)| variant).collect();
        let mut views = vec![(self.catalogue.clone(), true)];
        for variant in variants.into_iter().filter(|variant| !variant.is_empty()) {
            let is_touched = recent().any(|(number, name)| *number > last_entry && name == variant);
            views.push((self.catalogue.of_variant(variant), is_touched));
        }

        let newest = self.catalogue.ids.len().saturating_sub(1);
        let mut unwanted = self.saved_fingerprints()?;
        for (view, is_touched) in &views {
            let fingerprints = view.fingerprints();
            if *is_touched && !self.saved_fingerprints()?.contains(&fingerprints[newest]) {
                self.save_checkpoints(view, newest, progress)?;
            }
            // A variant that has not caught up yet still needs its latest.
            let saved = self.saved_fingerprints()?;
            let latest = (0..=newest).rfind(|&count| saved.contains(&fingerprints[count]));
            for count in (0..=newest).filter(|&count| is_wanted(count, newest)).chain(latest) {
                unwanted.remove(&fingerprints[count]);
            }
        }
        for fingerprint in BTreeSet::from_iter(unwanted) {
            self.connection
                .execute("DELETE FROM checkpoints WHERE fingerprint = ?", [fingerprint])?;
        }
        Ok(())
    }

    fn save_checkpoints(
        &self,
        view: &Catalogue,
        newest: usize,
        progress: &dyn Progress,
    ) -> Result<(), Fault> {
        let fingerprints = view.fingerprints();
        let mut memory = self.nearest_checkpoint(view, newest)?;
        let mut batch = Vec::new();
        let mut runs_in_batch = 0;
        for (count, fingerprint) in (0..=newest).zip(fingerprints).skip(memory.builds() + 1) {
            let build = self.load(view, count - 1)?;
            runs_in_batch += build.runs().len();
            batch.push(build);
            // The newest checkpoint is always wanted, so no build is left in the batch.
            if is_wanted(count, newest) || runs_in_batch >= RUNS_IN_BATCH {
                memory.observe_all(&batch)?;
                batch.clear();
                runs_in_batch = 0;
            }
            if is_wanted(count, newest) {
                let row = params![fingerprint, count as i64, compress(&memory.to_bytes())?];
                self.connection.execute("REPLACE INTO checkpoints VALUES (?, ?, ?)", row)?;
            }
            progress.report("learning from builds", count, newest)?;
        }
        Ok(())
    }
}

/// Older checkpoints thin out by powers of two, so a late shard, or a question about an old build,
/// costs a replay in proportion to that build's age.
fn is_wanted(count: usize, newest: usize) -> bool {
    let step = 1 << count.trailing_zeros().min(30);
    newest - count < 2 * step
}
