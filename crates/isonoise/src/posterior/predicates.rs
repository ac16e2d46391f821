//! The questions that a failure condition can ask of a test.

use std::ops::Range;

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

/// Two inputs are compared only if their columns are at most this far apart, so that work grows in
/// step with their number.
const MAX_PAIR_DISTANCE: usize = 7;

/// Every distinct way in which some family divides the tests. The weights add up to 1.
pub(super) fn all(tests: &[&Test], trusted: &Test, prior: &Prior) -> Vec<Predicate> {
    let mut pool = Pool { tests, prior, predicates: Vec::new() };
    pool.add_thresholds(trusted);
    pool.add_special_values(trusted);
    pool.add_relations(trusted.inputs().len());
    pool.merged()
}

/// The predicates so far, with repeats.
struct Pool<'a> {
    tests: &'a [&'a Test],
    prior: &'a Prior,
    predicates: Vec<Predicate>,
}

impl Pool<'_> {
    fn add_thresholds(&mut self, trusted: &Test) {
        let Self { tests, prior, .. } = *self;
        // Columns are positions in `Test::values`, where the output follows the inputs.
        let output = trusted.inputs().len();
        let inputs = || 0..output;
        let input_pairs = || pairs(output);
        let output_pairs = || inputs().map(|input| (output, input));
        let logs_of = |test: &&Test| test.values().iter().map(|x| signed_log(x.to_f64())).collect();
        let logs: Vec<Vec<f64>> = tests.iter().map(logs_of).collect();

        let value =
            |column: usize, test: usize| (logs[test][column], Some(tests[test].values()[column]));
        self.add_cuts(prior.input_threshold, inputs(), value);
        self.add_cuts(prior.output_threshold, [output], value);

        let size = |column: usize, test: usize| (logs[test][column].abs(), None);
        self.add_cuts(prior.input_size, inputs(), size);
        self.add_cuts(prior.output_size, [output], size);

        // Between logarithms, a ratio is a difference and a product is a sum.
        let ratio = |(a, b): (usize, usize), test: usize| (logs[test][a] - logs[test][b], None);
        self.add_cuts(prior.input_ratio, input_pairs(), ratio);
        self.add_cuts(prior.output_ratio, output_pairs(), ratio);

        let size_ratio =
            |(a, b): (usize, usize), test: usize| (logs[test][a].abs() - logs[test][b].abs(), None);
        self.add_cuts(prior.input_size_ratio, input_pairs(), size_ratio);
        self.add_cuts(prior.output_size_ratio, output_pairs(), size_ratio);

        let product = |(a, b): (usize, usize), test: usize| (logs[test][a] + logs[test][b], None);
        self.add_cuts(prior.input_product, input_pairs(), product);
        self.add_cuts(prior.output_product, output_pairs(), product);

        let of_inputs = |(), test: usize| (distance(tests[test], trusted, inputs()), None);
        self.add_cuts(prior.input_distance, [()], of_inputs);
        let of_output =
            |(), test: usize| (distance(tests[test], trusted, output..output + 1), None);
        self.add_cuts(prior.output_distance, [()], of_output);
    }

    fn add_special_values(&mut self, trusted: &Test) {
        let Self { tests, prior, .. } = *self;
        let (zero, one) = (Number::from(0), Number::from(1));
        let output = trusted.inputs().len();
        let inputs = || 0..output;

        let mut input_signs = Vec::new();
        let (mut any_negative, mut any_zero) = (0, 0);
        for input in inputs() {
            let [negative, is_zero, not_positive] =
                self.compare(|test| (test.inputs()[input], zero));
            input_signs.extend([negative, not_positive]);
            any_negative |= negative;
            any_zero |= is_zero;
        }
        self.add(prior.input_sign, input_signs);
        self.add(prior.any_input_sign, [any_negative, any_zero, any_negative | any_zero]);
        self.add(prior.output_sign, self.compare(|test| (test.output(), zero)));

        let equal_to =
            |column: usize, value| tests_where(tests, |test| test.values()[column] == value);
        let mut equalities = Vec::new();
        for input in inputs() {
            equalities.extend([equal_to(input, zero), equal_to(input, one)]);
        }
        for (a, b) in pairs(output) {
            equalities.push(tests_where(tests, |test| test.inputs()[a] == test.inputs()[b]));
        }
        self.add(prior.input_equality, equalities);
        self.add(
            prior.trusted_input,
            inputs().map(|input| equal_to(input, trusted.inputs()[input])),
        );
        self.add(prior.trusted_output, [equal_to(output, trusted.output())]);
        let same_output = tests.iter().map(|test| equal_to(output, test.output()));
        self.add(prior.repeated_output, same_output.filter(|set| set.count_ones() > 1));
    }

    fn add_relations(&mut self, width: usize) {
        let (tests, prior) = (self.tests, self.prior);
        let against_output = |at: usize| self.compare(|test| (test.output(), test.inputs()[at]));
        let against_output: Vec<Set> = (0..width).flat_map(against_output).collect();
        self.add(prior.output_against_input, against_output);

        let between = |(a, b): (usize, usize)| {
            let [below, _, up_to] = self.compare(|test| (test.inputs()[a], test.inputs()[b]));
            let divides = |a: usize, b: usize| {
                tests_where(tests, |test| remainder(test.inputs()[b], test.inputs()[a]) == Some(0))
            };
            [below, up_to, divides(a, b), divides(b, a)]
        };
        let between: Vec<Set> = pairs(width).flat_map(between).collect();
        self.add(prior.input_against_input, between);

        let with_remainder = |at: usize, (modulus, rest): (i32, i128)| {
            tests_where(tests, |test| remainder(test.inputs()[at], modulus.into()) == Some(rest))
        };
        // Each is a modulus and a remainder.
        let classes = [(2, 0), (2, 1), (3, 0), (4, 0), (5, 0), (10, 0)];
        self.add(
            prior.remainder,
            (0..width).flat_map(|at| classes.map(|class| with_remainder(at, class))),
        );

        let overflows = |factors: &[usize]| {
            let product = |test: &Test| -> f64 {
                factors.iter().map(|&at| test.inputs()[at].to_f64()).product()
            };
            tests_where(tests, |test| product(test).abs() > f64::from(i32::MAX))
        };
        let single = (0..width).flat_map(|at| [overflows(&[at]), overflows(&[at, at])]);
        self.add(prior.overflow, single.chain(pairs(width).map(|(a, b)| overflows(&[a, b]))));
    }

    /// The tests whose first value is below, equal to, and at most their second.
    fn compare(&self, values: impl Fn(&Test) -> (Number, Number)) -> [Set; 3] {
        let order = |test: &Test| Ord::cmp(&values(test).0, &values(test).1);
        let below = tests_where(self.tests, |test| order(test).is_lt());
        let equal = tests_where(self.tests, |test| order(test).is_eq());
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

/// asinh: like a logarithm, so that a ratio becomes a difference, but signed and always finite.
fn signed_log(value: f64) -> f64 {
    value.clamp(-1e300, 1e300).asinh()
}

fn tests_where(tests: &[&Test], holds: impl Fn(&Test) -> bool) -> Set {
    tests.iter().rev().fold(0, |set, test| set << 1 | Set::from(holds(test)))
}

/// Σ |asinh(a − b)| over some columns.
fn distance(a: &Test, b: &Test, columns: Range<usize>) -> f64 {
    let difference = |column: usize| a.values()[column].to_f64() - b.values()[column].to_f64();
    columns.map(|column| signed_log(difference(column)).abs()).sum()
}

/// The pairs of inputs that are compared.
fn pairs(width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..width).flat_map(|b| (b.saturating_sub(MAX_PAIR_DISTANCE)..b).map(move |a| (a, b)))
}

fn remainder(value: Number, modulus: Number) -> Option<i128> {
    value.to_whole()?.checked_rem_euclid(modulus.to_whole()?)
}
