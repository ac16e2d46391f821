//! An audit's result.

use std::fmt;

use faultrank_core::{Columns, Ranking};
use ndarray::Array2;
use serde::Serialize;

use super::error::Error;
use super::settings::Scorer;
use super::sources::Labelled;
use crate::labels::Labels;
use crate::matrices;
use crate::neighbours::{Neighbour, nearest};
use crate::sorting::sorted_by;

/// What a method makes of one label, before the rows are ordered.
#[derive(Clone, Copy)]
pub(super) struct Judgement {
    pub(super) score: f64,
    /// The likeliest class besides the label.
    pub(super) alternative: usize,
    /// Whether the sources prefer another class to the label.
    pub(super) is_outvoted: bool,
}

/// The positions by descending score.
pub(super) fn ranking_of(judgements: &[Judgement]) -> Result<Ranking, faultrank_core::Error> {
    Ranking::new(judgements.iter().map(|judgement| judgement.score).collect())
}

/// One labelled row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// Its row, from 0.
    pub row: usize,
    /// Higher is likelier to be wrong. It orders the rows, and is no probability.
    pub score: f64,
    /// Its label.
    pub given: usize,
    /// The likeliest other class, if the row is flagged or the sources prefer another; otherwise
    /// its label.
    pub suggested: usize,
    /// Whether it is worth a look.
    pub flagged: bool,
}

/// The flagged rows of one label that have the same suggested class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MixUp {
    /// Their label.
    pub given: usize,
    /// The class that they look like.
    pub suggested: usize,
    /// How many they are.
    pub flagged: usize,
    /// How many rows have that label in all.
    pub labelled: usize,
}

/// Something that the reader of an audit should know.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// The classifier seems to have been trained on these labels, so only the features were used.
    OutputsLeftOut {
        /// The share of labels that it predicts.
        agreement: f64,
    },
    /// The classifier may have been trained on these labels, and was used all the same.
    OutputsMayBeInSample {
        /// The share of labels that it predicts.
        agreement: f64,
    },
    /// There were too few labelled rows or groups to learn from the features.
    FeaturesUnused,
    /// The sources prefer another class to many labels, which may be their fault.
    MuchDisagreement {
        /// The share of such labels.
        share: f64,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OutputsLeftOut { agreement } => write!(
                f,
                "the classifier seems to have been trained on these labels (it repeats {:.1}% of \
                 them), which hides their errors, so only the embeddings and features are used; if \
                 its outputs are out-of-sample, add --out-of-sample",
                100.0 * agreement
            ),
            Self::OutputsMayBeInSample { agreement } => write!(
                f,
                "the classifier repeats {:.1}% of the labels, as if it was trained on them, which \
                 hides their errors; out-of-sample outputs are needed, as from cross-validation, \
                 or else embeddings from a model that never saw the labels",
                100.0 * agreement
            ),
            Self::FeaturesUnused => f.write_str(
                "the embeddings and features are not used: too few rows or groups are labelled",
            ),
            Self::MuchDisagreement { share } => write!(
                f,
                "another class looks likelier than the label in {:.0}% of rows; a weak classifier \
                 does that to clean labels too, and only a review can tell which is at fault",
                100.0 * share
            ),
        }
    }
}

/// Every labelled row, likeliest to be wrong first.
///
/// It gives no count of wrong labels, because a weak classifier on clean labels looks just like a
/// good one on noisy labels. A [`Review`](super::Review) gives one.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    pub(super) method: Scorer,
    pub(super) classes: Columns,
    pub(super) suspects: Vec<Suspect>,
    pub(super) notes: Vec<Note>,
    #[serde(skip)]
    pub(super) labels: Labels,
    #[serde(skip)]
    pub(super) labelled: Labelled,
    /// Each suspect's position among the labelled rows.
    #[serde(skip)]
    pub(super) positions: Vec<usize>,
    /// The reverse: each position's index among the suspects.
    #[serde(skip)]
    pub(super) ranks: Vec<usize>,
    /// By position: the embeddings, or else other features, scaled for distances.
    #[serde(skip)]
    pub(super) points: Option<Array2<f32>>,
    #[serde(skip)]
    pub(super) seed: u64,
}

impl Audit {
    /// The method that scored the labels.
    pub fn method(&self) -> Scorer {
        self.method
    }

    /// Every labelled row, by descending score and then by row.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }

    /// The rows that are worth a look, in the same order.
    pub fn flagged(&self) -> impl Iterator<Item = &Suspect> {
        self.suspects.iter().filter(|suspect| suspect.flagged)
    }

    /// What the reader should know.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The labels that were audited.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The classes' names, or their count.
    pub fn classes(&self) -> &Columns {
        &self.classes
    }

    /// A class's name, or its number if the classes have no names.
    ///
    /// # Panics
    /// If the classes are named and there is no such class.
    pub fn class_name(&self, class: usize) -> String {
        crate::inputs::name_or_number(&self.classes, class)
    }

    /// The pairs of classes among the flagged rows, commonest first.
    pub fn mix_ups(&self) -> Vec<MixUp> {
        let totals = self.labelled.counts();
        let mut mix_ups: Vec<MixUp> = Vec::new();
        for &Suspect { given, suggested, .. } in self.flagged() {
            match mix_ups
                .binary_search_by_key(&(given, suggested), |own| (own.given, own.suggested))
            {
                Ok(place) => mix_ups[place].flagged += 1,
                Err(place) => {
                    let first = MixUp { given, suggested, flagged: 1, labelled: totals[given] };
                    mix_ups.insert(place, first);
                }
            }
        }
        sorted_by(&mix_ups, &|mix_up| -(mix_up.flagged as f64))
    }

    /// For each of `rows`, its `count` nearest labelled rows outside its own group, nearest first.
    /// They are found in the embeddings, or else in other features; without either, there are none.
    ///
    /// # Errors
    /// If one of `rows` has no label.
    pub fn neighbours(&self, rows: &[usize], count: usize) -> Result<Vec<Vec<usize>>, Error> {
        let positions: Vec<usize> =
            rows.iter().map(|&row| self.position(row)).collect::<Result<_, _>>()?;
        let Some(points) = &self.points else { return Ok(vec![Vec::new(); rows.len()]) };
        let is_unrelated = |query: usize, other: usize| {
            self.labelled.group(positions[query]) != self.labelled.group(other)
        };
        let queries = matrices::select_rows(points, &positions);
        let found = nearest(queries.view(), points.view(), count, &is_unrelated);
        let rows_of = |neighbours: Vec<Neighbour>| {
            neighbours.iter().map(|neighbour| self.labelled.rows[neighbour.index]).collect()
        };
        Ok(found.into_iter().map(rows_of).collect())
    }

    pub(super) fn position(&self, row: usize) -> Result<usize, Error> {
        self.labelled.rows.binary_search(&row).map_err(|_| Error::Unlabelled { row })
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (flagged, labelled) = (self.flagged().count(), self.suspects.len());
        write!(
            f,
            "{flagged} of {labelled} labels are worth a look; only a review can tell how many are wrong"
        )
    }
}
