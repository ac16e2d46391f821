//! The likelihood of any set of tests as one leaf, tabulated.
//!
//! A leaf's tests fail independently at one of five rates θ, and each unconfirmed label is inverted
//! at the noise rate ε. So the likelihood is Σ P(θ) Π P(a test's evidence | θ, ε).
//!
//! That depends only on how many tests of each kind of [`Evidence`] the set holds. Those four counts
//! are the digits of a *key*, in a mixed radix, so a set's key is the sum of its tests' keys.

use std::array::from_fn;

use super::Prior;
use crate::Label;

/// A number for each of the three noise rates.
pub(super) type ByNoise = [f64; 3];

/// The likelihood of each noise rate, given whether each label that was checked turned out wrong.
pub(super) fn noise_weights(was_wrong: impl Iterator<Item = bool>, rates: &ByNoise) -> ByNoise {
    let mut weights = [1.0; 3];
    for was_wrong in was_wrong {
        for (weight, rate) in weights.iter_mut().zip(rates) {
            *weight *= if was_wrong { *rate } else { 1.0 - rate };
        }
    }
    weights
}

/// What is known about a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    SaidToPass,
    SaidToFail,
    Passes,
    Fails,
}

impl Evidence {
    const ALL: [Self; 4] = [Self::SaidToPass, Self::SaidToFail, Self::Passes, Self::Fails];

    pub(super) fn new(label: Label, is_certain: bool) -> Self {
        match (label, is_certain) {
            (Label::Pass, false) => Self::SaidToPass,
            (Label::Fail, false) => Self::SaidToFail,
            (Label::Pass, true) => Self::Passes,
            (Label::Fail, true) => Self::Fails,
        }
    }

    /// The probabilities of seeing this with the label right, and with it wrong.
    fn chances(self, failure_rate: f64, noise: f64) -> (f64, f64) {
        let (fails, passes) = (failure_rate, 1.0 - failure_rate);
        match self {
            Self::SaidToPass => (passes * (1.0 - noise), fails * noise),
            Self::SaidToFail => (fails * (1.0 - noise), passes * noise),
            Self::Passes => (passes, 0.0),
            Self::Fails => (fails, 0.0),
        }
    }
}

pub(super) struct Leaves {
    /// Each test's key.
    pub(super) keys: Vec<u32>,
    /// By key: the probability of the leaf's labels.
    pub(super) likelihood: Vec<ByNoise>,
    /// By key: the probability of its labels and that one particular unconfirmed label is wrong,
    /// for a label of pass and for one of fail.
    pub(super) wrong: Vec<[ByNoise; 2]>,
}

impl Leaves {
    pub(super) fn new(evidence: &[Evidence], noise: &ByNoise, prior: &Prior) -> Self {
        let radices = Evidence::ALL.map(|kind| 1 + evidence.iter().filter(|&&e| e == kind).count());
        // What one test of a kind adds to a key.
        let place = |kind: usize| radices[..kind].iter().product::<usize>();
        let keys = evidence.iter().map(|&kind| place(kind as usize) as u32).collect();
        let size = place(radices.len());
        let mut likelihood = vec![ByNoise::default(); size];
        let mut wrong = vec![[ByNoise::default(); 2]; size];

        // By key: P(θ) times the probability of the leaf's evidence, for the θ at hand.
        let mut products = Vec::with_capacity(size);
        for (failure_rate, weight) in prior.failure_rates() {
            let chances =
                Evidence::ALL.map(|kind| noise.map(|rate| kind.chances(failure_rate, rate)));
            products.clear();
            products.push([weight; 3]);
            for (kind, chances) in chances.iter().enumerate() {
                let either_way = chances.map(|(right, wrong)| right + wrong);
                // Each key is an earlier one with one more test of this kind.
                for earlier in 0..place(kind + 1) - place(kind) {
                    let product: ByNoise = products[earlier];
                    products.push(from_fn(|rate| product[rate] * either_way[rate]));
                }
            }
            // Given θ, the probability that a label of pass, and one of fail, is wrong.
            let share_wrong =
                [0, 1].map(|said| chances[said].map(|(right, wrong)| wrong / (right + wrong)));
            for (key, product) in products.iter().enumerate() {
                for rate in 0..noise.len() {
                    likelihood[key][rate] += product[rate];
                    for said in 0..2 {
                        wrong[key][said][rate] += product[rate] * share_wrong[said][rate];
                    }
                }
            }
        }
        Self { keys, likelihood, wrong }
    }
}
