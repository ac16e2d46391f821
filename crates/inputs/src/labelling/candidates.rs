//! Chooses the new inputs of a batch from a ranking.
//!
//! The likeliest mistakes are taken from the top. The rest of the ranking is cut into strata of equal
//! [weight](super::allocation), and one input is drawn from each.

use faultrank_core::SeededRng;
use faultrank_stats::strata;
use rand::Rng;
use rand::seq::SliceRandom;

use super::allocation::Allocation;
use super::copies::originals;
use super::plan::Why;
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::schema::Schema;
use crate::sorting::sorted_by;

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
struct Drawable {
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
        let is_ranked = check_order(order, inputs.rows())?;
        let rows = order.iter().copied().chain((0..inputs.rows()).filter(|&row| !is_ranked[row]));
        let mut ranking: Vec<(usize, usize)> = rows.map(|row| (row, row)).collect();
        let head = &order[..order.len().min(HEAD)];
        let schema = Schema::of(inputs, &inputs.families());
        for (entry, original) in
            ranking.iter_mut().zip(originals(&AlignedInputs::new(&schema, inputs)?, head))
        {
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
        allocation: Allocation,
        rng: &mut SeededRng,
    ) -> Result<Vec<Choice>, Error> {
        let ranking: Vec<_> =
            self.ranking.iter().copied().filter(|&(row, _)| available[row]).collect();
        let count = count.min(ranking.len());
        let top_count = allocation.taken_from_top(count);
        let members = self.members(&ranking, allocation);
        let (top, rest) = take_from_top(&members, top_count);
        let mut drawn = self.draw(&rest, members.len(), count - top_count, rng)?;
        drawn.shuffle(rng);

        let mut top = top.into_iter();
        let mut drawn = drawn.into_iter();
        let mut choices = Vec::with_capacity(count);
        for place in 0..count {
            // The top's share of the places so far, rounded up, goes up by one at each of its own.
            let from_top_within = |places: usize| (places * top_count).div_ceil(count);
            let is_from_top = from_top_within(place + 1) > from_top_within(place);
            choices.extend(if is_from_top { top.next() } else { drawn.next() });
        }
        Ok(choices)
    }

    fn members(&self, ranking: &[(usize, usize)], allocation: Allocation) -> Vec<Drawable> {
        let mut first_rank = vec![None; self.inputs.rows()];
        let mut members = Vec::with_capacity(ranking.len());
        for (own_rank, &(row, original)) in ranking.iter().enumerate() {
            let rank = *first_rank[original].get_or_insert(own_rank);
            let weight = allocation.weight(rank as f64 / ranking.len() as f64);
            let weight = if rank == own_rank { weight } else { COPY_WEIGHT * weight };
            members.push(Drawable { row, rank, weight });
        }
        members
    }

    /// One draw from each of `count` strata of the `members`, whose ranks are below `ranked`.
    fn draw(
        &self,
        members: &[Drawable],
        ranked: usize,
        count: usize,
        rng: &mut SeededRng,
    ) -> Result<Vec<Choice>, Error> {
        let predicted = self.inputs.probabilities().predicted();
        let mut members = sorted_by(members, &|member| member.rank as f64);
        let bands = strata(&weights(&members), members.len().min(BANDS))?;
        for (number, band) in bands.into_iter().enumerate() {
            // Every other band runs backwards, so that a stratum across two keeps to one class.
            let direction = if number % 2 == 0 { 1.0 } else { -1.0 };
            let band = &mut members[band];
            band.copy_from_slice(&sorted_by(band, &|member| {
                direction * predicted[member.row] as f64
            }));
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

/// Checks that an order names distinct rows below `rows`, and tells for each row whether it does.
pub(super) fn check_order(order: &[usize], rows: usize) -> Result<Vec<bool>, Error> {
    let mut is_ranked = vec![false; rows];
    for &row in order {
        let is_new = is_ranked.get(row) == Some(&false);
        faultrank_core::Error::check_setting(
            "order",
            row as f64,
            "a list of distinct rows",
            is_new,
        )?;
        is_ranked[row] = true;
    }
    Ok(is_ranked)
}

/// The first `count` originals, made up with copies if they are too few, and the other members.
fn take_from_top(members: &[Drawable], count: usize) -> (Vec<Choice>, Vec<Drawable>) {
    let is_original = |at: &usize| members[*at].rank == *at;
    let originals = (0..members.len()).filter(is_original);
    let copies = (0..members.len()).filter(|at| !is_original(at));
    let mut is_taken = vec![false; members.len()];
    let mut top = Vec::with_capacity(count);
    for at in originals.chain(copies).take(count) {
        is_taken[at] = true;
        let position = at as f64 / members.len() as f64;
        top.push(Choice { row: members[at].row, why: Why::LikelyMistake, one_in: 1, position });
    }
    let rest = members.iter().zip(is_taken).filter(|&(_, is_taken)| !is_taken);
    (top, rest.map(|(&member, _)| member).collect())
}

fn weights(members: &[Drawable]) -> Vec<f64> {
    members.iter().map(|member| member.weight).collect()
}
