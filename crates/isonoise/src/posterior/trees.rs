//! The sum over all trees of depth at most 2.
//!
//! Given the root's split, its two sides are independent. So with P predicates the sum over P³
//! trees takes P² steps: one pass finds each root's probability, and a second hands that
//! probability down to the tests. They are the inside and the outside pass of a sum over trees.

use std::array::from_fn;
use std::cmp::Ordering;

use ndarray::{ArrayView1, aview1};

use super::Prior;
use super::leaves::{ByNoise, Evidence, Leaves};
use super::predicates::{Predicate, Set};

/// Time grows with the square of this. Beyond it, the least promising predicates are left out.
const MAX_PREDICATES: usize = 192;

/// A root less probable than this is not worth the second pass.
const NEGLIGIBLE: f64 = 1e-7;

/// Each test's probability of being mislabelled. `noise` weighs the noise rates.
pub(super) fn chances_wrong(
    predicates: Vec<Predicate>,
    evidence: &[Evidence],
    leaves: Leaves,
    noise: &ByNoise,
    prior: &Prior,
) -> Vec<f64> {
    let sum = TreeSum::new(predicates, evidence, leaves, prior);
    // Scratch space for `splits`.
    let mut keys = vec![0; sum.predicates.len()];
    let everyone = Set::MAX >> (Set::BITS as usize - evidence.len());

    // The inside pass: each root's prior weight, and the likelihoods of its two sides.
    let mut roots = Vec::with_capacity(sum.predicates.len());
    for predicate in &sum.predicates {
        let sides = [predicate.members, predicate.members ^ everyone];
        roots.push(Root {
            sides,
            weight: noise.map(|rate| rate * predicate.weight * prior.root_splits),
            likelihoods: sides.map(|side| sum.subtree(side, &mut keys)),
        });
    }
    let unsplit = &sum.leaves.likelihood[sum.key(everyone)];
    let total = dot(noise, unsplit) + roots.iter().map(Root::joint_probability).sum::<f64>();

    // The outside pass: each side gets the posterior weight of all the rest of its trees.
    let mut chances = vec![0.0; evidence.len()];
    sum.add_leaf(everyone, &noise.map(|rate| rate / total), &mut chances);
    for root in roots.iter().filter(|root| root.joint_probability() > NEGLIGIBLE * total) {
        let [left, right] = &root.likelihoods;
        for (side, sibling) in root.sides.into_iter().zip([right, left]) {
            let outside = times(&root.weight, sibling).map(|weight| weight / total);
            sum.add_subtree(side, &outside, &mut keys, &mut chances);
        }
    }
    chances.into_iter().map(|chance| chance.clamp(0.0, 1.0)).collect()
}

/// All the trees whose root splits on one predicate.
struct Root {
    sides: [Set; 2],
    /// The prior weight of that split and of each noise rate.
    weight: ByNoise,
    /// The likelihood of each side, summed over its subtrees.
    likelihoods: [ByNoise; 2],
}

impl Root {
    /// The probability of this root together with all the labels, up to a constant.
    fn joint_probability(&self) -> f64 {
        let [left, right] = &self.likelihoods;
        dot(&times(&self.weight, left), right)
    }
}

/// What both passes share.
struct TreeSum<'a> {
    predicates: Vec<Predicate>,
    evidence: &'a [Evidence],
    leaves: Leaves,
    /// The probability that a child of the root is a leaf.
    child_is_leaf: f64,
    /// For each test and predicate: the test's key if it is a member, else 0.
    member_keys: Vec<Vec<u32>>,
    /// For each test and predicate: 1 if it is a member, else 0.
    membership: Vec<Vec<f64>>,
}

impl<'a> TreeSum<'a> {
    fn new(
        mut predicates: Vec<Predicate>,
        evidence: &'a [Evidence],
        leaves: Leaves,
        prior: &Prior,
    ) -> Self {
        if predicates.len() > MAX_PREDICATES {
            predicates = most_promising(predicates, &leaves);
        }
        let is_member =
            |test: usize| predicates.iter().map(move |p| (p.members >> test) as u32 & 1);
        let tests = || 0..evidence.len();
        Self {
            member_keys: tests()
                .map(|t| is_member(t).map(|m| m * leaves.keys[t]).collect())
                .collect(),
            membership: tests().map(|test| is_member(test).map(f64::from).collect()).collect(),
            child_is_leaf: 1.0 / (1.0 + prior.child_splits),
            predicates,
            evidence,
            leaves,
        }
    }

    fn key(&self, set: Set) -> usize {
        key(set, &self.leaves)
    }

    /// Each way to split `set`: its weight and the keys of its members and of the rest.
    fn splits<'k>(
        &'k self,
        set: Set,
        keys: &'k mut [u32],
    ) -> impl Iterator<Item = (f64, usize, usize)> + 'k {
        keys.fill(0);
        for test in members(set) {
            keys.iter_mut().zip(&self.member_keys[test]).for_each(|(key, own)| *key += own);
        }
        let whole = self.key(set);
        let splits = self.predicates.iter().zip(&*keys);
        splits.map(move |(predicate, &key)| (predicate.weight, key as usize, whole - key as usize))
    }

    /// The likelihood of a child of the root, over every way that it may split or not.
    fn subtree(&self, set: Set, keys: &mut [u32]) -> ByNoise {
        let likelihood = &self.leaves.likelihood;
        let split = self.splits(set, keys).fold(ByNoise::default(), |sum, (weight, a, b)| {
            let (a, b) = (&likelihood[a], &likelihood[b]);
            from_fn(|rate| sum[rate] + weight * a[rate] * b[rate])
        });
        let leaf = &likelihood[self.key(set)];
        from_fn(|rate| self.child_is_leaf * leaf[rate] + (1.0 - self.child_is_leaf) * split[rate])
    }

    /// The unconfirmed tests of a set, each with 0 if it is said to pass and 1 if to fail.
    fn unconfirmed(&self, set: Set) -> impl Iterator<Item = (usize, usize)> {
        members(set).map(|test| (test, self.evidence[test] as usize)).filter(|&(_, kind)| kind < 2)
    }

    /// Adds the trees in which `set` is a leaf. `outside` is the weight of the rest of them.
    fn add_leaf(&self, set: Set, outside: &ByNoise, chances: &mut [f64]) {
        let wrong = self.leaves.wrong[self.key(set)].map(|wrong| dot(&wrong, outside));
        self.unconfirmed(set).for_each(|(test, said)| chances[test] += wrong[said]);
    }

    /// Adds the trees in which `set` is a child of the root.
    fn add_subtree(&self, set: Set, outside: &ByNoise, keys: &mut [u32], chances: &mut [f64]) {
        self.add_leaf(set, &outside.map(|weight| weight * self.child_is_leaf), chances);

        let outside = outside.map(|weight| weight * (1.0 - self.child_is_leaf));
        let wrong_in = |leaf: usize, sibling: usize| {
            let rest = times(&outside, &self.leaves.likelihood[sibling]);
            self.leaves.wrong[leaf].each_ref().map(|wrong| dot(wrong, &rest))
        };
        // What a test gets if it is a member of no predicate, and what each membership adds.
        let (mut base, mut extra) = ([0.0; 2], [[0.0; MAX_PREDICATES]; 2]);
        for (at, (weight, inside, rest)) in self.splits(set, keys).enumerate() {
            let (as_member, otherwise) = (wrong_in(inside, rest), wrong_in(rest, inside));
            for said in 0..2 {
                base[said] += weight * otherwise[said];
                extra[said][at] = weight * (as_member[said] - otherwise[said]);
            }
        }
        let extra: [ArrayView1<'_, f64>; 2] = from_fn(|said| aview1(&extra[said][..keys.len()]));
        for (test, said) in self.unconfirmed(set) {
            chances[test] += base[said] + extra[said].dot(&aview1(&self.membership[test]));
        }
    }
}

/// Half are those most probable as a tree's only split. The rest, for splits that pay off only
/// below another, are those with the most prior weight.
fn most_promising(predicates: Vec<Predicate>, leaves: &Leaves) -> Vec<Predicate> {
    let (likelihood, whole) = (&leaves.likelihood, leaves.likelihood.len() - 1);
    let score = |predicate: Predicate| {
        let key = key(predicate.members, leaves);
        (predicate.weight * dot(&likelihood[key], &likelihood[whole - key]), predicate)
    };
    let mut scored: Vec<_> = predicates.into_iter().map(score).collect();
    let by_score = |a: &Scored, b: &Scored| b.0.total_cmp(&a.0).then(a.1.members.cmp(&b.1.members));
    let by_weight = |a: &Scored, b: &Scored| b.1.weight.total_cmp(&a.1.weight).then(by_score(a, b));
    sort_first(&mut scored, MAX_PREDICATES / 2, by_score);
    sort_first(&mut scored[MAX_PREDICATES / 2..], MAX_PREDICATES / 2, by_weight);
    scored.into_iter().take(MAX_PREDICATES).map(|(_, predicate)| predicate).collect()
}

/// A predicate's probability as a tree's only split, and the predicate.
type Scored = (f64, Predicate);

/// Puts the first `count` in order. Wide suites have far too many predicates to sort them all.
fn sort_first(scored: &mut [Scored], count: usize, order: impl Fn(&Scored, &Scored) -> Ordering) {
    scored.select_nth_unstable_by(count, &order).0.sort_unstable_by(&order);
}

fn key(set: Set, leaves: &Leaves) -> usize {
    members(set).map(|test| leaves.keys[test] as usize).sum()
}

/// The tests of a set, in ascending order.
fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[inline]
fn times(a: &ByNoise, b: &ByNoise) -> ByNoise {
    from_fn(|rate| a[rate] * b[rate])
}

#[inline]
fn dot(a: &ByNoise, b: &ByNoise) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use faultrank_core::seeded;
    use rand::Rng;

    use super::*;
    use crate::Label;

    const RATES: ByNoise = [0.05, 0.1, 0.3];

    /// Every tree, as its prior weight and its leaves.
    fn trees(set: Set, odds: &[f64], predicates: &[Predicate]) -> Vec<(f64, Vec<Set>)> {
        let [splits, deeper @ ..] = odds else { return vec![(1.0, vec![set])] };
        let mut all = vec![(1.0 / (1.0 + splits), vec![set])];
        for Predicate { members, weight } in predicates {
            for (a, left) in trees(set & members, deeper, predicates) {
                for (b, right) in trees(set & !members, deeper, predicates) {
                    all.push((
                        weight * splits / (1.0 + splits) * a * b,
                        [&left[..], &right].concat(),
                    ));
                }
            }
        }
        all
    }

    /// The probability of some true labels, as a set of failing tests, before any is seen.
    fn plain_prior(failing: Set, trees: &[(f64, Vec<Set>)], prior: &Prior) -> f64 {
        let of_leaf = |leaf: &Set| -> f64 {
            let [fail, pass] = [failing, !failing].map(|set| (leaf & set).count_ones() as i32);
            let rates = prior.failure_rates().into_iter();
            rates.map(|(rate, weight)| weight * rate.powi(fail) * (1.0 - rate).powi(pass)).sum()
        };
        trees
            .iter()
            .map(|(weight, leaves)| weight * leaves.iter().map(of_leaf).product::<f64>())
            .sum()
    }

    #[test]
    fn equals_the_sum_over_every_tree_and_every_set_of_mistakes() {
        let (prior, noise) = (Prior::default(), [0.2, 0.5, 0.3]);
        for seed in 0..10 {
            let rng = &mut seeded(seed, 0);
            let predicates = [0.1, 0.2, 0.3, 0.4]
                .map(|weight| Predicate { members: rng.random_range(1..63), weight });
            let (said_to_fail, certain): (Set, Set) =
                (rng.random_range(0..64), rng.random_range(0..8));
            let all = trees(63, &[prior.root_splits, prior.child_splits], &predicates);

            let (mut wrong, mut total) = ([0.0; 6], 0.0);
            for mistakes in (0..64).filter(|mistakes| mistakes & certain == 0) {
                let [made, spared] =
                    [mistakes, 63 ^ certain ^ mistakes].map(|s| s.count_ones() as i32);
                let chance = dot(&noise, &RATES.map(|e| e.powi(made) * (1.0 - e).powi(spared)));
                let joint = chance * plain_prior(said_to_fail ^ mistakes, &all, &prior);
                members(mistakes).for_each(|test| wrong[test] += joint);
                total += joint;
            }

            let evidence: [Evidence; 6] = from_fn(|test| {
                Evidence::new(
                    Label::failing_if(said_to_fail >> test & 1 == 1),
                    certain >> test & 1 == 1,
                )
            });
            let leaves = Leaves::new(&evidence, &RATES, &prior);
            let fast = chances_wrong(predicates.to_vec(), &evidence, leaves, &noise, &prior);
            for (fast, plain) in fast.iter().zip(wrong) {
                assert!((fast - plain / total).abs() < 1e-6, "seed {seed}");
            }
        }
    }
}
