//! Tells a retry from another test of the same name.

use std::collections::HashMap;
use std::hash::Hash;

use faultrank_history::Verdict::{self, Failed, Flaky, Passed};

use super::case::Case;

/// How a runner shows that it ran a test again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Retries {
    /// Every attempt but the last has failed. Other repeats are a test with several inputs.
    AfterFailures,
    /// Every repeat is one, as pytest writes a failed attempt as if it had passed.
    EveryRepeat,
    /// It does not, so a repeated name is another test.
    Never,
}

/// Folds the attempts at each test into its last. Cases are the same test if their names and their
/// keys are.
pub(super) fn fold_retries<K: Hash + Eq>(
    mut cases: Vec<Case>,
    key: impl Fn(usize) -> K,
    retries: Retries,
) -> Vec<Case> {
    let mut is_folded = vec![false; cases.len()];
    for attempts in repeats(&cases, key) {
        let verdicts: Vec<Verdict> = attempts.iter().map(|&at| cases[at].run.verdict).collect();
        if let Some(verdict) = verdict_after(&verdicts, retries) {
            let (&last, earlier) = attempts.split_last().expect("there are repeats");
            earlier.iter().for_each(|&at| is_folded[at] = true);
            cases[last].run.verdict = verdict;
        }
    }
    let mut is_folded = is_folded.into_iter();
    cases.retain(|_| is_folded.next() == Some(false));
    cases
}

/// The places of each test that has more than one, in order of its first.
pub(super) fn repeats<K: Hash + Eq>(cases: &[Case], key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut first_places = HashMap::with_capacity(cases.len());
    let mut repeats = std::collections::BTreeMap::new();
    for (place, case) in cases.iter().enumerate() {
        let first = *first_places.entry((&case.run.test, &case.scope, key(place))).or_insert(place);
        if first != place {
            repeats.entry(first).or_insert_with(|| vec![first]).push(place);
        }
    }
    repeats.into_values().collect()
}

/// The verdict of these attempts together, or `None` if they are no retries.
fn verdict_after(attempts: &[Verdict], retries: Retries) -> Option<Verdict> {
    let (&last, earlier) = attempts.split_last()?;
    let are_retries = match retries {
        Retries::AfterFailures => earlier.iter().all(|&verdict| verdict == Failed),
        Retries::EveryRepeat => true,
        Retries::Never => false,
    };
    match last {
        Passed | Flaky if are_retries => Some(Flaky),
        Failed if are_retries => Some(Failed),
        _ => None,
    }
}
