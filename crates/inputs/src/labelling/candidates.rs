//! Chooses the new inputs of a batch from a ranking.
//!
//! The likeliest mistakes are taken outright. The rest of the ranking is cut into strata, small at
//! the top and large at the bottom, and one input is drawn from each. That is close to Neyman's
//! allocation, where an input's chance follows √(p(1 − p)), but needs only ranks and no calibrated p.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, which measures them again.

use faultrank_core::SeededRng;
use faultrank_stats::strata;
use rand::Rng;
use rand::seq::SliceRandom;

use super::copies::originals;
use super::plan::{Goal, Why};
use crate::error::Error;
use crate::inputs::Inputs;
use crate::schema::Schema;

/// The share of a batch for both goals that is taken outright.
const OUTRIGHT_SHARE: f64 = 0.45;
/// How far down the ranking near-copies are looked for.
const HEAD: usize = 4096;
/// A near-copy tells less than a new input, so it is drawn this much less often.
const COPY_WEIGHT: f64 = 0.25;
/// Within each of so many bands of the ranking, inputs are sorted by predicted class. Strata are
/// then alike in class as well as in rank, and every class gets its share of the sample.
const BANDS: usize = 10;

/// A ranking to [`draw`](crate::Plan::draw) batches from, with its near-copies found.
#[derive(Clone, Debug)]
pub struct Candidates<'c, 'a> {
    pub(super) inputs: &'c Inputs<'a>,
    /// Each row with the row that it is a near-copy of, or else itself. Likeliest mistake first.
    ranking: Vec<(usize, usize)>,
}

/// An input for a batch.
pub(super) struct Choice {
    pub(super) row: usize,
    pub(super) why: Why,
    pub(super) one_in: usize,
    pub(super) position: f64,
}

/// An input that the random share may draw.
#[derive(Clone, Copy)]
struct Member {
    row: usize,
    /// The rank of its original, so that copies lie together.
    rank: usize,
    weight: f64,
}

impl<'c, 'a> Candidates<'c, 'a> {
    /// Takes the rows in an `order` from any ranker, likeliest mistake first. Rows that it leaves
    /// out, such as the labelled ones, come last.
    ///
    /// # Errors
    /// If it names a row twice, or one that there is not.
    pub fn new(inputs: &'c Inputs<'a>, order: &[usize]) -> Result<Self, Error> {
        let mut is_ranked = vec![false; inputs.rows()];
        for &row in order {
            let is_new = is_ranked.get_mut(row).is_some_and(|seen| !std::mem::replace(seen, true));
            faultrank_core::Error::check_setting(
                "order",
                row as f64,
                "a list of distinct rows",
                is_new,
            )?;
        }
        let rows = order.iter().copied().chain((0..inputs.rows()).filter(|&row| !is_ranked[row]));
        let mut ranking: Vec<(usize, usize)> = rows.map(|row| (row, row)).collect();
        let head = &order[..order.len().min(HEAD)];
        let schema = Schema::of(inputs, &inputs.families());
        for (entry, original) in ranking.iter_mut().zip(originals(&schema.read(inputs)?, head)) {
            entry.1 = head[original];
        }
        Ok(Self { inputs, ranking })
    }

    /// Up to `count` of the rows that are `available`, in the order to label them. The two kinds
    /// alternate, and the random ones are shuffled, so that any first part serves both goals.
    pub(super) fn choose(
        &self,
        available: &[bool],
        count: usize,
        goal: Goal,
        rng: &mut SeededRng,
    ) -> Result<Vec<Choice>, Error> {
        let ranking: Vec<_> =
            self.ranking.iter().copied().filter(|&(row, _)| available[row]).collect();
        let count = count.min(ranking.len());
        let outright_count = match goal {
            Goal::Both => (OUTRIGHT_SHARE * count as f64) as usize,
            Goal::Mistakes => count,
            Goal::Accuracy => 0,
        };
        let members = self.members(&ranking, goal);
        let (outright, rest) = take_outright(&members, outright_count);
        let mut drawn = self.draw(rest, members.len(), count - outright_count, rng)?;
        drawn.shuffle(rng);

        let mut outright = outright.into_iter();
        let mut drawn = drawn.into_iter();
        let mut choices = Vec::with_capacity(count);
        for place in 0..count {
            let is_outright = (place * outright_count).div_ceil(count)
                < ((place + 1) * outright_count).div_ceil(count);
            choices.extend(if is_outright { outright.next() } else { drawn.next() });
        }
        Ok(choices)
    }

    fn members(&self, ranking: &[(usize, usize)], goal: Goal) -> Vec<Member> {
        let mut first_rank = vec![None; self.inputs.rows()];
        let mut members = Vec::with_capacity(ranking.len());
        for (own_rank, &(row, original)) in ranking.iter().enumerate() {
            let rank = *first_rank[original].get_or_insert(own_rank);
            let weight = allocation(rank as f64 / ranking.len() as f64, goal);
            let weight = if rank == own_rank { weight } else { COPY_WEIGHT * weight };
            members.push(Member { row, rank, weight });
        }
        members
    }

    /// One draw from each of `count` strata of the `members`, whose ranks are below `ranked`.
    fn draw(
        &self,
        mut members: Vec<Member>,
        ranked: usize,
        count: usize,
        rng: &mut SeededRng,
    ) -> Result<Vec<Choice>, Error> {
        let predicted = self.inputs.probabilities().predicted();
        members.sort_by_key(|member| member.rank);
        let bands = strata(&weights(&members), members.len().min(BANDS))?;
        for (number, band) in bands.into_iter().enumerate() {
            // Every other band runs backwards, so that a stratum across two keeps to one class.
            let direction = if number % 2 == 0 { 1 } else { -1 };
            members[band].sort_by_key(|member| direction * predicted[member.row] as i64);
        }
        let mut drawn = Vec::with_capacity(count);
        for stratum in strata(&weights(&members), count)? {
            let stratum = &members[stratum];
            let mean_rank =
                stratum.iter().map(|member| member.rank as f64).sum::<f64>() / stratum.len() as f64;
            drawn.push(Choice {
                row: stratum[rng.random_range(0..stratum.len())].row,
                why: Why::RandomSample,
                one_in: stratum.len(),
                position: mean_rank / ranked as f64,
            });
        }
        Ok(drawn)
    }
}

/// The relative chance of an input at this `position` of the ranking, from 0 at the top to 1. The
/// floor bounds what one mistake at the bottom can add to an estimate.
fn allocation(position: f64, goal: Goal) -> f64 {
    const FLOOR: f64 = 0.1;
    match goal {
        Goal::Accuracy => FLOOR + (-2.7 * position).exp(),
        Goal::Both | Goal::Mistakes => {
            FLOOR + (-3.0 * position).exp() + 1.2 * (-15.0 * position).exp()
        }
    }
}

/// The first `count` originals, made up with copies if they are too few, and the other members.
fn take_outright(members: &[Member], count: usize) -> (Vec<Choice>, Vec<Member>) {
    let is_original = |at: &usize| members[*at].rank == *at;
    let originals = (0..members.len()).filter(is_original);
    let copies = (0..members.len()).filter(|at| !is_original(at));
    let mut is_taken = vec![false; members.len()];
    let mut outright = Vec::with_capacity(count);
    for at in originals.chain(copies).take(count) {
        is_taken[at] = true;
        let position = at as f64 / members.len() as f64;
        outright.push(Choice {
            row: members[at].row,
            why: Why::LikelyMistake,
            one_in: 1,
            position,
        });
    }
    let rest = members.iter().zip(is_taken).filter(|&(_, is_taken)| !is_taken);
    (outright, rest.map(|(&member, _)| member).collect())
}

fn weights(members: &[Member]) -> Vec<f64> {
    members.iter().map(|member| member.weight).collect()
}
