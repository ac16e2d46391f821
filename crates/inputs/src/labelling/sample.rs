//! The labelled inputs as a sample of all: how many inputs each one stands for.
//!
//! Each batch of a plan gives an unbiased count of the mistakes: those among the inputs that it
//! could not draw, which are known, plus Horvitz and Thompson's estimate for the rest. The batches
//! are averaged with shares that depend on their strata alone, never on their outcomes.

use faultrank_stats::{Observation, Stratum};

use super::plan::{Located, Plan, Why};
use crate::difference::Difference;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::note::Note;
use crate::profile::selection_bias;
use crate::schema::Schema;

/// With fewer random labels than this, an interval would rest on assumptions alone.
const FEWEST_DRAWN: usize = 10;

pub(crate) struct Sample {
    /// The labelled inputs that have a weight, by ascending row.
    pub(crate) members: Vec<Member>,
    pub(crate) design: Design,
    pub(crate) notes: Vec<Note>,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) row: usize,
    pub(crate) class: usize,
    pub(crate) observation: Observation,
    /// The part of its weight that comes from a random draw, and so stands for unlabelled inputs.
    pub(crate) drawn_weight: f64,
}

/// How the labelled inputs were chosen.
pub(crate) enum Design {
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
            return Ok(Self { members, design: Design::Census, notes: Vec::new() });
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
        let is_within_group = |row: usize| group.is_some() && inputs.group(row) == group;
        if rows.iter().copied().all(is_within_group) && !(0..inputs.rows()).all(is_within_group) {
            return Err(Error::NotRandom { difference: Difference::OneGroup });
        }
        let schema = Schema::of(inputs, &inputs.families());
        if let Some(difference) = selection_bias(&schema.read(inputs)?, &rows) {
            return Err(Error::NotRandom { difference });
        }
        Ok(Self { members, design: Design::Random, notes: vec![Note::TakenAsRandom] })
    }

    fn planned(
        batches: &[Located<'_>],
        labels: &Labels,
        mistakes: &[Option<bool>],
    ) -> Result<Self, Error> {
        let draws = batches.iter().flat_map(Located::draws);
        check_enough(draws.filter(|&(row, _)| mistakes[row].is_some()).count())?;
        let precisions: Vec<f64> = batches.iter().map(|batch| precision(batch, mistakes)).collect();
        let total_precision: f64 = precisions.iter().sum();

        let mut strata = Vec::new();
        let mut drawn_weights = vec![0.0; mistakes.len()];
        // The inputs that some batches could not draw, with the share of those batches.
        let mut certain: Vec<(usize, f64, f64)> = Vec::new();
        for (index, batch) in batches.iter().enumerate() {
            let share = precisions[index] / total_precision;
            let later_share =
                (precisions[index + 1..].iter().sum::<f64>() / total_precision).min(1.0);
            let from_here = (share + later_share).min(1.0);
            certain.extend(batch.labelled_before.iter().map(|&row| (row, from_here, 0.5)));
            let answered = answered_share(batch, mistakes);
            for &(row, entry) in &batch.entries {
                match entry.why {
                    Why::LeftOver => {}
                    Why::LikelyMistake => certain.push((row, from_here, entry.position)),
                    Why::RandomSample => {
                        certain.push((row, later_share, entry.position));
                        if share > 0.0 {
                            let (size, position) = (entry.one_in, entry.position);
                            strata.push(Stratum {
                                size,
                                position,
                                is_fault: mistakes[row],
                                weight: share,
                            });
                            drawn_weights[row] = share * size as f64 / answered;
                        }
                    }
                }
            }
        }

        let mut members = Vec::new();
        let mut certain_mistakes = 0.0;
        let mut unanswered = 0;
        for (row, share, position) in certain {
            let (Some(is_fault), Some(class)) = (mistakes[row], labels.classes()[row]) else {
                unanswered += 1;
                strata.extend((share > 0.0).then_some(Stratum {
                    size: 1,
                    position,
                    is_fault: None,
                    weight: share,
                }));
                continue;
            };
            certain_mistakes += share * f64::from(is_fault);
            let observation =
                Observation { is_fault, weight: share + drawn_weights[row], cluster: row };
            if observation.weight > 0.0 {
                members.push(Member { row, class, observation, drawn_weight: drawn_weights[row] });
            }
        }
        members.sort_by_key(|member| member.row);
        // A batch that has only just been given out is not unanswered.
        let is_waiting =
            |batch: &&Located<'_>| batch.entries.iter().all(|&(row, _)| mistakes[row].is_none());
        let waiting = batches.last().filter(is_waiting).map_or(0, |batch| batch.entries.len());
        let notes = (unanswered > waiting).then(|| Note::Unanswered(unanswered - waiting));
        Ok(Self {
            members,
            design: Design::Stratified { strata, certain_mistakes },
            notes: Vec::from_iter(notes),
        })
    }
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
        members.push(Member { row, class, observation, drawn_weight: weight });
    }
    members
}

/// The share of a batch's draws that have a label; 0 if it has no draws.
fn answered_share(batch: &Located<'_>, mistakes: &[Option<bool>]) -> f64 {
    let answered = batch.draws().filter(|&(row, _)| mistakes[row].is_some()).count();
    answered as f64 / batch.draws().count().max(1) as f64
}

/// One over the variance that a batch's estimate would have if all strata were equally risky.
fn precision(batch: &Located<'_>, mistakes: &[Option<bool>]) -> f64 {
    let answered = answered_share(batch, mistakes);
    let sizes = batch.draws().map(|(_, entry)| entry.one_in as f64);
    // A batch that labels every remaining input has no variance, and takes nearly all the weight.
    answered / (sizes.map(|size| size * (size - answered)).sum::<f64>() + 1e-6)
}
