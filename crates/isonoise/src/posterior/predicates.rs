//! The questions that a failure condition can ask of a test.

use rayon::slice::ParallelSliceMut;

use super::Prior;
use crate::{Number, Test};

/// A set of a neighbourhood's tests: bit i stands for its test i.
pub(super) type Set = u128;

/// One way to divide the tests in two, and its prior probability.
#[derive(Clone, Copy, Debug)]
pub(super) struct Predicate {
    pub(super) members: Set,
    pub(super) weight: f64,
}

/// Inputs further apart than this are not related to each other, so that work grows in step with
/// their number.
const REACH: usize = 7;

/// Every distinct way in which some family divides the tests. The weights add up to 1.
pub(super) fn all(tests: &[&Test], trusted: &Test, prior: &Prior) -> Vec<Predicate> {
    let mut pool = Pool { tests, prior, predicates: Vec::new() };
    pool.add_thresholds(trusted);
    pool.add_special_values(trusted);
    pool.add_relations(trusted.inputs().len());
    pool.merged()
}

struct Pool<'a> {
    tests: &'a [&'a Test],
    prior: &'a Prior,
    predicates: Vec<Predicate>,
}

impl Pool<'_> {
    fn add_thresholds(&mut self, trusted: &Test) {
        let (tests, prior, width) = (self.tests, self.prior, trusted.inputs().len());
        let scaled = |test: &&Test| test.values().iter().map(|x| squashed(x.to_f64())).collect();
        let scaled: Vec<Vec<f64>> = tests.iter().map(scaled).collect();
        let apart = |test: &Test, at: usize| {
            squashed(test.values()[at].to_f64() - trusted.values()[at].to_f64()).abs()
        };
        let (inputs, output) = (|| 0..width, [width]);

        let exact = |at: usize, test: usize| (scaled[test][at], Some(tests[test].values()[at]));
        self.add_cuts(prior.input_threshold, inputs(), exact);
        self.add_cuts(prior.output_threshold, output, exact);
        let size = |at: usize, test: usize| (scaled[test][at].abs(), None);
        self.add_cuts(prior.input_size, inputs(), size);
        self.add_cuts(prior.output_size, output, size);

        let with_output = || inputs().map(|at| (width, at));
        let ratio = |(a, b): (usize, usize), test| (exact(a, test).0 - exact(b, test).0, None);
        self.add_cuts(prior.input_ratio, pairs(width), ratio);
        self.add_cuts(prior.output_ratio, with_output(), ratio);
        let size_ratio = |(a, b): (usize, usize), test| (size(a, test).0 - size(b, test).0, None);
        self.add_cuts(prior.input_size_ratio, pairs(width), size_ratio);
        self.add_cuts(prior.output_size_ratio, with_output(), size_ratio);
        let product = |(a, b): (usize, usize), test| (exact(a, test).0 + exact(b, test).0, None);
        self.add_cuts(prior.input_product, pairs(width), product);
        self.add_cuts(prior.output_product, with_output(), product);

        let distance = |(), test: usize| (inputs().map(|at| apart(tests[test], at)).sum(), None);
        self.add_cuts(prior.input_distance, [()], distance);
        self.add_cuts(prior.output_distance, output, |at, test| (apart(tests[test], at), None));
    }

    fn add_special_values(&mut self, trusted: &Test) {
        let (prior, zero, one) = (self.prior, Number::from(0), Number::from(1));
        let columns = || 0..trusted.inputs().len();
        let against_zero = |column| self.compare(|test| (test.values()[column], zero));
        let signs: Vec<[Set; 3]> = columns().map(against_zero).collect();
        let output_signs = against_zero(signs.len());
        let any = signs.iter().fold([0; 3], |any, s| std::array::from_fn(|at| any[at] | s[at]));
        self.add(prior.input_sign, signs.iter().flat_map(|&[below, _, up_to]| [below, up_to]));
        self.add(prior.any_input_sign, any);
        self.add(prior.output_sign, output_signs);

        let tests = self.tests;
        let equal = |column: usize, value| such_that(tests, |test| test.values()[column] == value);
        let alike = |(a, b): (usize, usize)| such_that(tests, |t| t.inputs()[a] == t.inputs()[b]);
        let constants = columns().flat_map(|column| [equal(column, zero), equal(column, one)]);
        self.add(prior.input_equality, constants.chain(pairs(signs.len()).map(alike)));
        self.add(prior.trusted_input, columns().map(|at| equal(at, trusted.inputs()[at])));
        self.add(prior.trusted_output, [equal(signs.len(), trusted.output())]);
        let outputs = tests.iter().map(|test| equal(signs.len(), test.output()));
        self.add(prior.repeated_output, outputs.filter(|set| set.count_ones() > 1));
    }

    fn add_relations(&mut self, width: usize) {
        let (tests, prior) = (self.tests, self.prior);
        let against_output = |at: usize| self.compare(|test| (test.output(), test.inputs()[at]));
        let against_output: Vec<Set> = (0..width).flat_map(against_output).collect();
        self.add(prior.output_against_input, against_output);

        let between = |(a, b): (usize, usize)| {
            let [below, _, up_to] = self.compare(|test| (test.inputs()[a], test.inputs()[b]));
            let divides = |a: usize, b: usize| {
                such_that(tests, |test| remainder(test.inputs()[b], test.inputs()[a]) == Some(0))
            };
            [below, up_to, divides(a, b), divides(b, a)]
        };
        let between: Vec<Set> = pairs(width).flat_map(between).collect();
        self.add(prior.input_against_input, between);

        let leaves = |at: usize, (modulus, rest): (i32, i128)| {
            such_that(tests, |test| remainder(test.inputs()[at], modulus.into()) == Some(rest))
        };
        let classes = [(2, 0), (2, 1), (3, 0), (4, 0), (5, 0), (10, 0)];
        self.add(prior.remainder, (0..width).flat_map(|at| classes.map(|class| leaves(at, class))));

        let overflows = |factors: &[usize]| {
            let product = |test: &Test| -> f64 {
                factors.iter().map(|&at| test.inputs()[at].to_f64()).product()
            };
            such_that(tests, |test| product(test).abs() > f64::from(i32::MAX))
        };
        let single = (0..width).flat_map(|at| [overflows(&[at]), overflows(&[at, at])]);
        self.add(prior.overflow, single.chain(pairs(width).map(|(a, b)| overflows(&[a, b]))));
    }

    /// The tests whose first value is below, equal to, and at most their second.
    fn compare(&self, values: impl Fn(&Test) -> (Number, Number)) -> [Set; 3] {
        let order = |test: &Test| Ord::cmp(&values(test).0, &values(test).1);
        let below = such_that(self.tests, |test| order(test).is_lt());
        let equal = such_that(self.tests, |test| order(test).is_eq());
        [below, equal, below | equal]
    }

    /// Adds every threshold on each of some measures; a wide gap is likelier to hold the true one.
    /// `place(measure, test)` gives a test's position, and an exact number to settle ties.
    fn add_cuts<M: Copy>(
        &mut self,
        weight: f64,
        measures: impl IntoIterator<Item = M>,
        place: impl Fn(M, usize) -> (f64, Option<Number>),
    ) {
        let (mut family, mut sorted) = (Vec::new(), Vec::new());
        for measure in measures {
            sorted.clear();
            sorted.extend((0..self.tests.len()).map(|test| (place(measure, test), test)));
            sorted
                .sort_unstable_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
            let mut members = 0;
            for [(low, test), (high, _)] in sorted.array_windows() {
                members |= 1 << test;
                if low != high {
                    // Rounding can hide the gap between large integers.
                    let weight = (high.0 - low.0).max(1e-12).sqrt();
                    family.push(Predicate { members, weight });
                }
            }
        }
        self.add_weighted(weight, family);
    }

    fn add(&mut self, weight: f64, sets: impl IntoIterator<Item = Set>) {
        let family = sets.into_iter().map(|members| Predicate { members, weight: 1.0 });
        self.add_weighted(weight, family.collect());
    }

    /// Shares a family's weight among those of its members that divide the tests.
    fn add_weighted(&mut self, weight: f64, mut family: Vec<Predicate>) {
        let everyone = Set::MAX >> (Set::BITS as usize - self.tests.len());
        family.retain(|predicate| predicate.members != 0 && predicate.members != everyone);
        let scale = weight / family.iter().map(|predicate| predicate.weight).sum::<f64>();
        // A set and its complement are the same split. Keep the one without the first test.
        self.predicates.extend(family.iter().map(|&Predicate { members, weight }| Predicate {
            members: if members & 1 == 0 { members } else { members ^ everyone },
            weight: weight * scale,
        }));
    }

    /// Joins the predicates that divide the tests alike, and favours those that divide them evenly.
    fn merged(mut self) -> Vec<Predicate> {
        self.predicates.par_sort_by_key(|predicate| predicate.members);
        let merge = |same: &[Predicate]| {
            let (members, inside) = (same[0].members, same[0].members.count_ones() as usize);
            let balance = (inside * (self.tests.len() - inside)) as f64;
            let weight: f64 = same.iter().map(|predicate| predicate.weight).sum();
            Predicate { members, weight: weight * balance }
        };
        let mut merged: Vec<_> =
            self.predicates.chunk_by(|a, b| a.members == b.members).map(merge).collect();
        let total: f64 = merged.iter().map(|predicate| predicate.weight).sum();
        merged.iter_mut().for_each(|predicate| predicate.weight /= total);
        merged
    }
}

/// Like a logarithm, so that a ratio becomes a difference, but signed and always finite.
fn squashed(value: f64) -> f64 {
    value.clamp(-1e300, 1e300).asinh()
}

fn such_that(tests: &[&Test], holds: impl Fn(&Test) -> bool) -> Set {
    tests.iter().rev().fold(0, |set, test| set << 1 | Set::from(holds(test)))
}

fn pairs(width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..width).flat_map(|b| (b.saturating_sub(REACH)..b).map(move |a| (a, b)))
}

fn remainder(value: Number, modulus: Number) -> Option<i128> {
    value.to_whole()?.checked_rem_euclid(modulus.to_whole()?)
}
