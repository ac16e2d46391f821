//! The LambdaRank objective (Burges, 2010), with LightGBM's truncation and normalisation.
//!
//! Take two rows of a group, of which i is the more relevant. With ρ = 1 / (1 + exp(sᵢ − sⱼ)), the
//! chance that their scores order them wrongly, and Δ the change in NDCG from swapping them,
//!
//! ```text
//! λ = ρ Δ / (0.01 + |sᵢ − sⱼ|)
//! ```
//!
//! is taken from the gradient of i and added to that of j, and λ (1 − ρ) is added to both Hessians.
//! A group's derivatives are then scaled by log₂(1 + Σλ) / Σλ.

use faultrank_core::{Error, Examples, Groups};
use faultrank_numeric::exp;
use faultrank_stats::{Gain, defined, discount, mean_defined, ndcg};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

use super::loss::Loss;
use super::sums::Derivatives;

const LANES: usize = 16;

pub(super) struct LambdaRank<'a> {
    targets: &'a [f64],
    weights: Option<&'a [f64]>,
    gain: Gain,
    truncation: usize,
    ndcg_at: usize,
    /// The rows of each group, in last round's order, which is quick to sort again.
    groups: Vec<Vec<Member>>,
    /// By place, and padded for a last vector.
    discounts: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Member {
    row: u32,
    /// As a share of the group's best discounted cumulative gain.
    gain: f32,
    score: f64,
    derivatives: Derivatives,
}

impl<'a> LambdaRank<'a> {
    pub(super) fn new(
        examples: &'a Examples<'_>,
        gain: Gain,
        truncation: usize,
        ndcg_at: usize,
    ) -> Result<Self, Error> {
        let targets = examples.targets();
        Error::check_values("relevance", targets, "0 or more", |target| target >= 0.0)?;
        let groups =
            examples.groups().map_or_else(|| vec![(0..targets.len()).collect()], Groups::members);
        // A group whose rows are all alike has no pair to learn from, and no order to judge.
        let varied =
            groups.iter().filter(|rows| rows.iter().any(|&row| targets[row] != targets[rows[0]]));
        let groups: Vec<_> = varied.map(|rows| members(rows, targets, gain, truncation)).collect();
        let longest = groups.iter().map(Vec::len).max();
        let longest =
            longest.ok_or(Error::Empty { what: "groups whose rows differ in relevance" })?;
        let discounts = (0..longest + LANES).map(|place| discount(place) as f32).collect();
        Ok(Self {
            targets,
            weights: examples.weights(),
            gain,
            truncation,
            ndcg_at,
            groups,
            discounts,
        })
    }
}

fn members(rows: &[usize], targets: &[f64], gain: Gain, truncation: usize) -> Vec<Member> {
    let highest = rows.iter().map(|&row| targets[row]).fold(0.0, f64::max);
    let gains: Vec<f64> = rows.iter().map(|&row| gain.scaled(targets[row], highest)).collect();
    let mut best_order = gains.clone();
    best_order.sort_unstable_by(|a, b| b.total_cmp(a));
    let best: f64 =
        best_order.iter().zip(0..truncation).map(|(gain, place)| gain * discount(place)).sum();
    let member = |(&row, gain): (&usize, f64)| Member {
        row: row as u32,
        gain: (gain / best) as f32,
        score: 0.0,
        derivatives: Derivatives::default(),
    };
    rows.iter().zip(gains).map(member).collect()
}

impl Loss for LambdaRank<'_> {
    fn best_constant(&self) -> f64 {
        0.0
    }

    fn differentiate(&mut self, scores: &[f64], derivatives: &mut [Derivatives]) {
        let level = Level::new();
        self.groups.par_iter_mut().for_each_init(RankedGroup::default, |group, members| {
            for member in members.iter_mut() {
                member.score = scores[member.row as usize];
            }
            members.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
            dispatch!(level, simd => group.differentiate(simd, members, &self.discounts, self.truncation));
        });
        for member in self.groups.iter().flatten() {
            let weight = self.weights.map_or(1.0, |weights| weights[member.row as usize] as f32);
            let Derivatives { gradient, hessian } = member.derivatives;
            derivatives[member.row as usize] =
                Derivatives { gradient: gradient * weight, hessian: hessian * weight };
        }
    }

    fn value(&self, scores: &[f64]) -> Result<f64, Error> {
        let of_group = |members: &Vec<Member>| {
            let pick = |values: &[f64]| {
                members.iter().map(|member| values[member.row as usize]).collect::<Vec<_>>()
            };
            defined(ndcg(&pick(self.targets), &pick(scores), self.ndcg_at, self.gain))
        };
        let by_group: Result<Vec<_>, _> = self.groups.par_iter().map(of_group).collect();
        Ok(-mean_defined(by_group.map_err(Error::custom)?).mean.unwrap_or(0.0))
    }
}

/// One group by place, a field to an array and [`LANES`] places to an element.
#[derive(Default)]
struct RankedGroup(Vec<RankedRows>);

#[derive(Clone, Default)]
struct RankedRows {
    gain: [f32; LANES],
    score: [f32; LANES],
    /// e to the score, so that a pair needs no exponential of its own.
    exp_score: [f32; LANES],
    gradient: [f32; LANES],
    hessian: [f32; LANES],
}

impl RankedGroup {
    /// Sets the derivatives of members that are sorted by descending score.
    #[inline(always)]
    fn differentiate<S: Simd>(
        &mut self,
        simd: S,
        members: &mut [Member],
        discounts: &[f32],
        truncation: usize,
    ) {
        let (highest, lowest) = (members[0].score, members[members.len() - 1].score);
        // Scores are measured from a centre that keeps their exponentials within `f32`.
        self.load(members, highest.midpoint(lowest.max(highest - 80.0)));
        // Pairs far apart count for less, except at the start when all scores are equal.
        let gap_offset = if highest == lowest { 1.0 } else { 0.01 };
        let mut total_lambda = 0.0;
        for place in 0..truncation.min(members.len() - 1) {
            total_lambda +=
                2.0 * self.pair_with_later(simd, place, members.len(), discounts, gap_offset);
        }
        let norm = if total_lambda > 0.0 {
            (f64::from(total_lambda).ln_1p() / f64::from(total_lambda) * std::f64::consts::LOG2_E)
                as f32
        } else {
            1.0
        };
        for (members, places) in members.chunks_mut(LANES).zip(&self.0) {
            for (lane, member) in members.iter_mut().enumerate() {
                member.derivatives = Derivatives {
                    gradient: places.gradient[lane] * norm,
                    hessian: places.hessian[lane] * norm,
                };
            }
        }
    }

    #[inline(always)]
    fn load(&mut self, members: &[Member], centre: f64) {
        self.0.clear();
        for members in members.chunks(LANES) {
            let mut places = RankedRows::default();
            for (lane, member) in members.iter().enumerate() {
                places.gain[lane] = member.gain;
                places.score[lane] = (member.score - centre) as f32;
            }
            for (exp_score, &score) in places.exp_score.iter_mut().zip(&places.score) {
                *exp_score = exp(score);
            }
            self.0.push(places);
        }
    }

    /// Adds the pairs of one place with each later one, and returns the sum of their λ.
    #[inline(always)]
    fn pair_with_later<S: Simd>(
        &mut self,
        simd: S,
        place: usize,
        len: usize,
        discounts: &[f32],
        gap_offset: f32,
    ) -> f32 {
        let (own, lane) = (&self.0[place / LANES], place % LANES);
        let splat = |value: f32| f32x16::splat(simd, value);
        let gain = splat(own.gain[lane]);
        let score = splat(own.score[lane]);
        let exp_score = splat(own.exp_score[lane]);
        let (zero, discount) = (splat(0.0), splat(discounts[place]));
        let lanes = f32x16::from_fn(simd, |lane| lane as f32);
        let (mut own_gradient, mut own_hessian, mut total) = (zero, zero, zero);
        for (index, other) in self.0.iter_mut().enumerate().skip((place + 1) / LANES) {
            let first = (index * LANES) as isize;
            let is_later = lanes.simd_gt((place as isize - first) as f32)
                & lanes.simd_lt((len as isize - first) as f32);
            let load = |values: &[f32; LANES]| f32x16::load_array_ref(simd, values);
            let gain_gap = gain - load(&other.gain);
            let discount_gap =
                discount - f32x16::from_slice(simd, &discounts[index * LANES..][..LANES]);
            let ndcg_change = is_later.select(
                gain_gap * discount_gap / ((score - load(&other.score)).abs() + gap_offset),
                zero,
            );
            let per_total = splat(1.0) / (exp_score + load(&other.exp_score));
            let (wins, loses) = (exp_score * per_total, load(&other.exp_score) * per_total);
            // Positive if this place should stay above the other.
            let lambda = ndcg_change * gain_gap.simd_gt(0.0).select(loses, wins);
            let hessian = ndcg_change.abs() * wins * loses;
            (load(&other.gradient) + lambda).store_array(&mut other.gradient);
            (load(&other.hessian) + hessian).store_array(&mut other.hessian);
            own_gradient -= lambda;
            own_hessian += hessian;
            total += lambda.abs();
        }
        let own = &mut self.0[place / LANES];
        own.gradient[lane] += own_gradient.reduce_sum();
        own.hessian[lane] += own_hessian.reduce_sum();
        total.reduce_sum()
    }
}
