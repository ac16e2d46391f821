//! The labelled inputs as a sample of all: how many inputs each one stands for.
//!
//! Each batch of a plan gives an unbiased count of the mistakes: those among the inputs that it
//! could not draw, which are known, plus Horvitz and Thompson's estimate for the rest. The batches
//! are averaged with shares that depend on their strata alone, never on their outcomes.

use faultrank_stats::{Observation, Stratum};

use super::plan::{LocatedBatch, Plan, Why};
use crate::aligned::AlignedInputs;
use crate::difference::Difference;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::note::Note;
use crate::profile::selection_bias;
use crate::schema::Schema;
use crate::sorting;

/// With fewer random labels than this, an interval would rest on assumptions alone.
const FEWEST_DRAWN: usize = 10;

pub(crate) struct Sample {
    /// The labelled inputs that have a weight, by ascending row.
    pub(crate) members: Vec<Member>,
    pub(crate) design: SamplingDesign,
    pub(crate) notes: Vec<Note>,
}

/// A labelled input. Its observation's weight is the number of all the inputs that it stands for.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) row: usize,
    pub(crate) class: usize,
    pub(crate) observation: Observation,
    /// The number of unlabelled inputs that it stands for; 0 if it was certain to get a label.
    pub(crate) unlabelled_weight: f64,
}

/// How the labelled inputs were chosen.
pub(crate) enum SamplingDesign {
    /// Every input has a label.
    Census,
    /// At random, by input or by group.
    Random,
    /// By a plan.
    Stratified {
        strata: Vec<Stratum>,
        /// The mistakes outside the strata, averaged over the batches.
        certain_mistakes: f64,
    },
}

impl Sample {
    pub(crate) fn new(
        inputs: &Inputs<'_>,
        labels: &Labels,
        plan: Option<&Plan>,
    ) -> Result<Self, Error> {
        let mistakes = labels.mistakes(inputs)?;
        let batches = plan.map(|plan| plan.locate(inputs)).transpose()?;
        if !mistakes.is_empty() && mistakes.iter().all(Option::is_some) {
            let members = equal_members(inputs, labels, &mistakes);
            return Ok(Self { members, design: SamplingDesign::Census, notes: Vec::new() });
        }
        match batches {
            Some(batches) => Self::planned(&batches, labels, &mistakes),
            None => Self::random(inputs, equal_members(inputs, labels, &mistakes)),
        }
    }

    fn random(inputs: &Inputs<'_>, members: Vec<Member>) -> Result<Self, Error> {
        check_enough(members.len())?;
        let rows: Vec<usize> = members.iter().map(|member| member.row).collect();
        let group = inputs.group(rows[0]);
        let is_in_group = |row: usize| group.is_some() && inputs.group(row) == group;
        if rows.iter().copied().all(is_in_group) && !(0..inputs.rows()).all(is_in_group) {
            return Err(Error::NotRandom { difference: Difference::OneGroup });
        }
        let schema = Schema::of(inputs, &inputs.families());
        if let Some(difference) = selection_bias(&AlignedInputs::new(&schema, inputs)?, &rows) {
            return Err(Error::NotRandom { difference });
        }
        Ok(Self { members, design: SamplingDesign::Random, notes: vec![Note::TakenAsRandom] })
    }

    fn planned(
        batches: &[LocatedBatch<'_>],
        labels: &Labels,
        mistakes: &[Option<bool>],
    ) -> Result<Self, Error> {
        let draws = batches.iter().flat_map(LocatedBatch::draws);
        check_enough(draws.filter(|&(row, _)| mistakes[row].is_some()).count())?;
        let (listings, mut strata) = weigh_batches(batches, mistakes);

        let mut members = Vec::new();
        let mut certain_mistakes = 0.0;
        let mut unanswered = 0;
        for listing in listings {
            let Listing { row, position, certain_share, drawn_weight, unlabelled_weight } = listing;
            let (Some(is_fault), Some(class)) = (mistakes[row], labels.classes()[row]) else {
                unanswered += 1;
                if certain_share > 0.0 {
                    // Its outcome is unknown, so it is a stratum of one for the curve to fill in.
                    strata.push(Stratum {
                        size: 1,
                        position,
                        is_fault: None,
                        weight: certain_share,
                    });
                }
                continue;
            };
            certain_mistakes += certain_share * f64::from(is_fault);
            let weight = certain_share + drawn_weight;
            if weight > 0.0 {
                let observation = Observation { is_fault, weight, cluster: row };
                members.push(Member { row, class, observation, unlabelled_weight });
            }
        }
        let members = sorting::sorted_by(&members, &|member| member.row as f64);
        // A batch that has only just been given out is not unanswered.
        let waiting = match batches.last() {
            Some(last) if last.is_untouched(labels) => last.entries.len(),
            _ => 0,
        };
        let note = (unanswered > waiting).then(|| Note::Unanswered(unanswered - waiting));
        let design = SamplingDesign::Stratified { strata, certain_mistakes };
        Ok(Self { members, design, notes: Vec::from_iter(note) })
    }
}

/// An input that a plan names, and what it counts for in the average of the batches.
struct Listing {
    row: usize,
    /// Where it lay in the ranking, from 0 at the top to 1.
    position: f64,
    /// The share of the batches that could not draw it, and so count it once.
    certain_share: f64,
    /// If a batch drew it: the inputs that it stands for there, times that batch's share.
    drawn_weight: f64,
    /// The same without the input itself.
    unlabelled_weight: f64,
}

impl Listing {
    fn certain(row: usize, position: f64, certain_share: f64) -> Self {
        Self { row, position, certain_share, drawn_weight: 0.0, unlabelled_weight: 0.0 }
    }
}

/// Every input that the batches name, and the strata that they drew from.
fn weigh_batches(
    batches: &[LocatedBatch<'_>],
    mistakes: &[Option<bool>],
) -> (Vec<Listing>, Vec<Stratum>) {
    /// The position of a label from outside the plan, which was never ranked.
    const MIDDLE: f64 = 0.5;
    let precisions: Vec<f64> = batches.iter().map(|batch| precision(batch, mistakes)).collect();
    let total_precision: f64 = precisions.iter().sum();
    let mut listings = Vec::new();
    let mut strata = Vec::new();
    for (index, batch) in batches.iter().enumerate() {
        let share = precisions[index] / total_precision;
        let later_share = (precisions[index + 1..].iter().sum::<f64>() / total_precision).min(1.0);
        let share_from_here = (share + later_share).min(1.0);
        for &row in &batch.labelled_before {
            listings.push(Listing::certain(row, MIDDLE, share_from_here));
        }
        let answered = answered_share(batch, mistakes);
        for &(row, entry) in &batch.entries {
            let (size, position) = (entry.one_in, entry.position);
            match entry.why {
                Why::LeftOver => {}
                Why::LikelyMistake => {
                    listings.push(Listing::certain(row, position, share_from_here))
                }
                Why::RandomSample => {
                    let mut listing = Listing::certain(row, position, later_share);
                    if share > 0.0 {
                        strata.push(Stratum {
                            size,
                            position,
                            is_fault: mistakes[row],
                            weight: share,
                        });
                        listing.drawn_weight = share * size as f64 / answered;
                        listing.unlabelled_weight = share * (size as f64 / answered - 1.0);
                    }
                    listings.push(listing);
                }
            }
        }
    }
    (listings, strata)
}

fn check_enough(labelled: usize) -> Result<(), Error> {
    if labelled < FEWEST_DRAWN {
        Err(Error::TooFewDrawn { labelled, needed: FEWEST_DRAWN })
    } else {
        Ok(())
    }
}

/// The labelled inputs, all with the same weight.
fn equal_members(inputs: &Inputs<'_>, labels: &Labels, mistakes: &[Option<bool>]) -> Vec<Member> {
    let rows: Vec<usize> = (0..inputs.rows()).filter(|&row| mistakes[row].is_some()).collect();
    let groups = inputs.groups_of(&rows);
    let weight = inputs.rows() as f64 / rows.len() as f64;
    let classes = labels.classes().iter().flatten();
    let mut members = Vec::with_capacity(rows.len());
    for ((&row, &cluster), &class) in rows.iter().zip(groups.of_rows()).zip(classes) {
        let observation = Observation { is_fault: mistakes[row] == Some(true), weight, cluster };
        members.push(Member { row, class, observation, unlabelled_weight: weight - 1.0 });
    }
    members
}

/// The share of a batch's draws that have a label; 0 if it has no draws.
fn answered_share(batch: &LocatedBatch<'_>, mistakes: &[Option<bool>]) -> f64 {
    let answered = batch.draws().filter(|&(row, _)| mistakes[row].is_some()).count();
    answered as f64 / batch.draws().count().max(1) as f64
}

/// One over the variance that a batch's estimate would have if all strata were equally risky.
fn precision(batch: &LocatedBatch<'_>, mistakes: &[Option<bool>]) -> f64 {
    let answered = answered_share(batch, mistakes);
    let sizes = batch.draws().map(|(_, entry)| entry.one_in as f64);
    // A batch that labels every remaining input has no variance, and takes nearly all the weight.
    answered / (sizes.map(|size| size * (size - answered)).sum::<f64>() + 1e-6)
}
