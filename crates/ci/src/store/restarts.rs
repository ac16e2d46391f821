//! Tells a late shard or a re-run from a counter of builds that has started again.
//!
//! Once it has, its builds are called `1#2`, `2#2` and so on.

use super::catalogue::Catalogue;

/// No re-run is taken to come later than this many builds.
const MAX_RERUN_AGE: usize = 20;

/// An id without the number of its counter's round, and that number.
fn split(id: &str) -> (&str, usize) {
    let round =
        id.rsplit_once('#').and_then(|(counter, round)| Some((counter, round.parse().ok()?)));
    round.filter(|&(counter, _)| is_counter(counter)).unwrap_or((id, 1))
}

/// Other ids, such as a commit's, mean the same build whenever they come.
fn is_counter(id: &str) -> bool {
    id.parse::<u32>().is_ok()
}

impl Catalogue {
    /// The position of the latest build that was recorded under this id.
    pub(super) fn latest_called(&self, id: &str) -> Option<usize> {
        self.ids.iter().rposition(|stored| stored == id || split(stored).0 == id)
    }

    /// The round of the counter, if that has started again since the build at `position`.
    pub(super) fn round_since(&self, position: usize) -> Option<usize> {
        let (counter, round) = split(&self.ids[position]);
        let (newest, newest_round) = split(self.ids.last()?);
        let number = |id: &str| id.parse::<u32>().ok();
        (newest_round > round && number(counter) > number(newest)).then_some(newest_round)
    }

    /// The id of a new build, if a recording under the id of the one at `position` cannot belong to
    /// that. `overlaps` says whether it has tests that the old build has too.
    pub(super) fn id_after_restart(&self, position: usize, overlaps: bool) -> Option<String> {
        let (id, round) = split(&self.ids[position]);
        let age = self.ids.len() - 1 - position;
        // A counter that starts again comes back to its first number.
        let is_first = matches!(id, "0" | "1") && age >= 2;
        let is_late = is_counter(id) && age > MAX_RERUN_AGE;
        let round = match self.round_since(position) {
            Some(round) if overlaps || is_late => round,
            _ if overlaps && (is_late || is_first) => round.saturating_add(1),
            _ => return None,
        };
        Some(format!("{id}#{round}"))
    }
}
