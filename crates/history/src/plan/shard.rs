//! Splits units among machines so that all finish together.
//!
//! The longest unit goes to the emptiest shard (Graham, *Bounds on Multiprocessing Timing
//! Anomalies*, 1969). Then the fullest shard trades units with the others while that helps.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::sort::{sort_by, sorted_indices};

const MAX_SHARDS: usize = 10_000;

/// Trading stops once the fullest shard is this near to an even share, or after this many trades.
const EVEN_ENOUGH: f64 = 1.002;
const MAX_TRADES: usize = 2000;

/// One of several machines that share a suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Shard `number`, from 1, of `count`.
    ///
    /// # Errors
    /// If there is no such shard, or there are over 10,000.
    pub fn new(number: usize, count: usize) -> Result<Self, Error> {
        if (1..=count).contains(&number) && count <= MAX_SHARDS {
            Ok(Self { number, count })
        } else {
            Err(Error::Shard { text: format!("{number}/{count}") })
        }
    }

    pub(super) fn count(self) -> usize {
        self.count
    }

    /// Whether this shard takes each unit, given their durations in the order to run them.
    pub(super) fn takes(self, durations: &[f64]) -> Vec<bool> {
        let mut takes = vec![false; durations.len()];
        partition(durations, self.count)[self.number - 1].iter().for_each(|&at| takes[at] = true);
        takes
    }
}

impl FromStr for Shard {
    type Err = Error;

    /// Reads `2/4`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Self::new(number.trim().parse().ok()?, count.trim().parse().ok()?).ok()
        };
        parse().ok_or_else(|| Error::Shard { text: text.to_owned() })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Each shard's units. Equal units are dealt out in turn, which spreads the likely failures.
fn partition(durations: &[f64], count: usize) -> Vec<Vec<usize>> {
    let longest_first =
        sorted_indices(durations.len(), &|a, b| durations[b].total_cmp(&durations[a]));
    let mut shards = vec![Vec::new(); count];
    let mut loads = vec![0.0_f64; count];
    for unit in longest_first {
        let fill = |shard: usize| (loads[shard], shards[shard].len());
        let emptier = |best, shard| if fill(shard) < fill(best) { shard } else { best };
        let emptiest = (0..count).fold(0, emptier);
        shards[emptiest].push(unit);
        loads[emptiest] += durations[unit];
    }
    let even = loads.iter().sum::<f64>() / count as f64;
    for _ in 0..MAX_TRADES {
        let by_load = sorted_indices(count, &|a, b| loads[a].total_cmp(&loads[b]));
        let (emptiest, fullest) = (by_load[0], by_load[count - 1]);
        if loads[fullest] <= EVEN_ENOUGH * even && EVEN_ENOUGH * loads[emptiest] >= even {
            break;
        }
        // Pairs of a shard that gives and one that takes: first to relieve the fullest, and then to
        // fill the emptiest.
        let relieving = by_load.iter().map(|&other| (fullest, other));
        let filling = by_load.iter().rev().map(|&other| (other, emptiest));
        let mut pairs = relieving.chain(filling).filter(|(from, to)| from != to);
        if !pairs.any(|(from, to)| trade(durations, &mut shards, &mut loads, from, to)) {
            break;
        }
    }
    shards
}

/// Moves a unit from a fuller shard, or swaps two, whichever leaves their loads nearest. Returns
/// whether any trade helped.
fn trade(
    durations: &[f64],
    shards: &mut [Vec<usize>],
    loads: &mut [f64],
    from: usize,
    to: usize,
) -> bool {
    let gap = loads[from] - loads[to];
    sort_by(&mut shards[to], |&a, &b| durations[a].total_cmp(&durations[b]));
    let mut best = None;
    let mut least_gap = gap * (1.0 - 1e-6);
    for (given, &unit) in shards[from].iter().enumerate() {
        // The ideal unit to take back is shorter by half the gap.
        let ideal = durations[unit] - gap / 2.0;
        let above = shards[to].partition_point(|&other| durations[other] < ideal);
        let nearest = (above.saturating_sub(1)..shards[to].len()).take(2);
        for taken in nearest.map(Some).chain([None]) {
            let moved = durations[unit] - taken.map_or(0.0, |at| durations[shards[to][at]]);
            if (gap - 2.0 * moved).abs() < least_gap {
                least_gap = (gap - 2.0 * moved).abs();
                best = Some((given, taken, moved));
            }
        }
    }
    let Some((given, taken, moved)) = best else { return false };
    let unit = shards[from].swap_remove(given);
    if let Some(taken) = taken {
        let back = shards[to].swap_remove(taken);
        shards[from].push(back);
    }
    shards[to].push(unit);
    loads[from] -= moved;
    loads[to] += moved;
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trades_mend_what_longest_first_leaves_uneven() {
        // Longest first gives 7 and 5.
        let durations = [3.0, 3.0, 2.0, 2.0, 2.0];
        let load = |shard: &Vec<usize>| shard.iter().map(|&unit| durations[unit]).sum::<f64>();
        assert_eq!(Vec::from_iter(partition(&durations, 2).iter().map(load)), [6.0, 6.0]);
    }
}
