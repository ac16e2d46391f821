//! The record of how every batch was drawn.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::str::FromStr;

use faultrank_core::saved::Format;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::fnv::Fnv1a;
use crate::inputs::Inputs;
use crate::labels::Labels;

const FORMAT: Format = Format { name: "faultrank-plan", version: 1, oldest: 1 };

/// How each batch of inputs to label was chosen. It gives each label its right weight in an
/// [`estimate`](crate::estimate). Start with [`Plan::default`], and call [`next`](Self::next).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The number of inputs.
    pub(super) inputs: usize,
    /// A checksum of their ids and predictions, in any order.
    pub(super) fingerprint: String,
    pub(super) batches: Vec<BatchRecord>,
}

/// One batch. Its random share was drawn from all the inputs but those that it or an earlier batch
/// lists for another reason, or had found labelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct BatchRecord {
    pub(super) request: Request,
    /// The inputs that had a label by then, and that no earlier batch names.
    pub(super) labelled_before: Vec<String>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) why: Why,
    /// The size of the stratum that it was drawn from, or 1 if it was certain to be listed.
    pub(super) one_in: usize,
    /// Where that lies in the ranking, from 0 at the top to 1.
    pub(super) position: f64,
}

/// What batch to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// The number of inputs, from 1.
    pub size: usize,
    /// What the labels are for.
    pub goal: Goal,
    /// Seeds the ranker and the random share.
    pub seed: u64,
}

/// What a batch's labels are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Goal {
    /// Nearly half are the likeliest mistakes, and the rest measure the model.
    #[default]
    Both,
    /// All are the likeliest mistakes. They say nothing of the accuracy.
    Mistakes,
    /// All are drawn at random, with the chances that measure the accuracy best.
    Accuracy,
}

/// Why an input is in a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Why {
    /// It is at the top of the ranking, and no near-copy of another there.
    LikelyMistake,
    /// It was drawn at random, to measure the model.
    RandomSample,
    /// An earlier batch had it, and it has no label yet.
    LeftOver,
}

/// A [`BatchRecord`] with rows in place of ids.
pub(super) struct LocatedBatch<'p> {
    pub(super) labelled_before: Vec<usize>,
    pub(super) entries: Vec<(usize, &'p Entry)>,
}

impl Plan {
    /// The number of batches so far.
    pub fn batches(&self) -> usize {
        self.batches.len()
    }

    /// The plan as JSON, which every later release will load. It holds ids, and no labels.
    pub fn to_json(&self) -> String {
        FORMAT.save(self)
    }

    /// Loads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the text is not a plan, is from a later release, or is cut short or damaged.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Ok(FORMAT.load(text)?)
    }

    /// Finds the batches' inputs, and checks that these are the inputs that the plan was made for.
    pub(super) fn locate(&self, inputs: &Inputs<'_>) -> Result<Vec<LocatedBatch<'_>>, Error> {
        if self.batches.is_empty() {
            return Ok(Vec::new());
        }
        if self.inputs != inputs.rows() || self.fingerprint != fingerprint(inputs) {
            return Err(Error::ForeignPlan);
        }
        let by_id: HashMap<&str, usize> =
            inputs.ids().iter().map(String::as_str).zip(0..).collect();
        let row_of = |id: &String| {
            let row =
                if by_id.is_empty() { id.parse().ok() } else { by_id.get(id.as_str()).copied() };
            row.filter(|&row| row < self.inputs).ok_or(Error::DamagedPlan)
        };
        let mut located = Vec::new();
        for BatchRecord { labelled_before, entries, .. } in &self.batches {
            let rows: Vec<usize> =
                entries.iter().map(|entry| row_of(&entry.id)).collect::<Result<_, _>>()?;
            located.push(LocatedBatch {
                labelled_before: labelled_before.iter().map(row_of).collect::<Result<_, _>>()?,
                entries: rows.into_iter().zip(entries).collect(),
            });
        }
        if adds_up(&located, self.inputs) { Ok(located) } else { Err(Error::DamagedPlan) }
    }
}

/// Whether no input is named twice, but as left over, and each batch's strata cover the others.
fn adds_up(batches: &[LocatedBatch<'_>], inputs: usize) -> bool {
    let mut is_named = vec![false; inputs];
    let mut unnamed = inputs;
    for batch in batches {
        let new = batch.entries.iter().filter(|(_, entry)| entry.why != Why::LeftOver);
        for row in batch.labelled_before.iter().copied().chain(new.map(|&(row, _)| row)) {
            if std::mem::replace(&mut is_named[row], true) {
                return false;
            }
            unnamed -= 1;
        }
        for &(row, entry) in &batch.entries {
            let is_in_range =
                (1..=inputs).contains(&entry.one_in) && (0.0..=1.0).contains(&entry.position);
            if !is_named[row] || !is_in_range {
                return false;
            }
        }
        let undrawn: usize = batch.draws().map(|(_, entry)| entry.one_in - 1).sum();
        if batch.draws().next().is_some() && undrawn != unnamed {
            return false;
        }
    }
    true
}

impl<'p> LocatedBatch<'p> {
    /// Whether none of its inputs has a label.
    pub(super) fn is_untouched(&self, labels: &Labels) -> bool {
        self.entries.iter().all(|&(row, _)| labels.classes()[row].is_none())
    }

    /// The random share.
    pub(super) fn draws(&self) -> impl Iterator<Item = (usize, &'p Entry)> {
        self.entries.iter().copied().filter(|(_, entry)| entry.why == Why::RandomSample)
    }
}

/// The sum of an FNV-1a hash of each input's id and predicted class. Saved plans depend on it.
pub(super) fn fingerprint(inputs: &Inputs<'_>) -> String {
    let classes: Vec<String> =
        (0..inputs.classes().len()).map(|class| inputs.class_name(class)).collect();
    let mut sum = 0_u64;
    let mut id = String::new();
    for (row, &class) in inputs.probabilities().predicted().iter().enumerate() {
        id.clear();
        match inputs.ids().get(row) {
            Some(own) => id.push_str(own),
            None => write!(id, "{row}").expect("a string takes any text"),
        }
        let hash =
            Fnv1a::new().add(id.as_bytes()).add(&[0]).add(classes[class].as_bytes()).finish();
        // Without this mixing, two inputs that swap predictions could cancel out.
        sum = sum.wrapping_add((hash ^ (hash >> 29)).wrapping_mul(hash | 1));
    }
    format!("{sum:016x}")
}

impl Goal {
    /// Every goal.
    pub const ALL: [Self; 3] = [Self::Both, Self::Mistakes, Self::Accuracy];
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Both => "both",
            Self::Mistakes => "mistakes",
            Self::Accuracy => "accuracy",
        })
    }
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let goal = Self::ALL.into_iter().find(|goal| goal.to_string().eq_ignore_ascii_case(name));
        goal.ok_or_else(|| Error::UnknownGoal { name: name.into() })
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::LikelyMistake => "likely mistake",
            Self::RandomSample => "random sample",
            Self::LeftOver => "left over",
        })
    }
}
