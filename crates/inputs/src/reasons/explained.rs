//! Shapley values against the ranked inputs, summed by topic and put into words.

use std::fmt;

use faultrank_core::{Progress, Ranker};
use faultrank_explain::{Explainer, Explanation, Sampling};
use faultrank_rankers::Model;
use serde::Serialize;

use super::facts::{Facts, Neighbours};
use super::reason::{LabelledNeighbour, Reason};
use super::topic::Topic;
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labels::{KnownLabels, Labels};
use crate::matrices::pick;
use crate::method::Method;
use crate::neighbours::nearest;
use crate::prioritiser::ranked::{Ranked, RankedInput};
use crate::sampling::thinned;
use crate::schema::Schema;
use crate::sorting::sorted_by;
use crate::space::Space;
use crate::staged::landmarks::NEIGHBOURS;

/// A topic with less than this share of what raises a score is not worth a sentence.
const SMALLEST_SHARE: f64 = 0.1;
const MOST_REASONS: usize = 3;
/// Neighbours are looked for among at most so many of the labelled inputs.
const MOST_LABELLED: usize = 20_000;

/// One of the first inputs of an order, with why it is there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explained {
    /// Its entry in the order.
    pub input: RankedInput,
    /// Up to three, the weightiest first.
    pub reasons: Vec<Reason>,
    /// Up to ten of the nearest labelled inputs by embedding, nearest first.
    pub neighbours: Vec<LabelledNeighbour>,
    /// What each of the ranker's columns adds to its score, if the method learns a ranker.
    #[serde(skip)]
    pub explanation: Option<Explanation>,
}

impl Ranked {
    /// The first `count` inputs with their reasons, for any method and any ranker. Give the inputs
    /// and the labels that were ranked.
    ///
    /// # Errors
    /// If they are others, the ranker fails, or `progress` cancels.
    pub fn explain(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        count: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Explained>, Error> {
        let known = &KnownLabels::new(inputs, labels)?;
        faultrank_core::Error::check_length(
            "unlabelled inputs",
            self.order.len(),
            inputs.rows() - known.rows.len(),
        )?;
        let first = &self.order[..count.min(self.order.len())];
        let rows: Vec<usize> = first.iter().map(|input| input.row).collect();
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let mut explanations = match self.prioritiser.ranker() {
            Some(ranker) => self.shapley_values(ranker, inputs, &rows, progress)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        let mut explained = Vec::with_capacity(rows.len());
        for (&input, neighbours) in first.iter().zip(labelled_neighbours(inputs, known, &rows)?) {
            let facts = Facts { inputs, known, input, neighbours: &neighbours };
            let explanation = explanations.next();
            let amounts = explanation.as_ref().map_or_else(|| self.only_topic(), by_topic);
            let reasons = reasons(&facts, amounts);
            let neighbours = neighbours.by(Family::Embedding).unwrap_or_default().to_vec();
            explained.push(Explained { input, reasons, neighbours, explanation });
        }
        Ok(explained)
    }

    fn shapley_values(
        &self,
        ranker: &dyn Ranker,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<Vec<Explanation>, Error> {
        let is_exact = Model::of(ranker).is_some();
        let ranked: Vec<usize> = self.order.iter().map(|input| input.row).collect();
        // Sampled values cost two scores for each column, order and background row.
        let background_rows = thinned(&ranked, if is_exact { 256 } else { 16 });
        let background = self.prioritiser.features(inputs, &background_rows)?;
        let explainer = Explainer::new(ranker, &background)?.with_progress(progress);
        let features = self.prioritiser.features(inputs, rows)?;
        Ok(if is_exact {
            explainer.shap(&features)?
        } else {
            explainer.sampled_shap(&features, Sampling { orders: 32, seed: 0 })?
        })
    }

    /// What a method without a ranker goes by.
    fn only_topic(&self) -> Vec<(Topic, f64)> {
        let topic = match self.prioritiser.method().parse() {
            Ok(Method::Random) => return Vec::new(),
            Ok(Method::Disagreement(_)) => Topic::Passes,
            Ok(Method::Baseline(_)) => Topic::NeighbourClasses(Family::Embedding),
            _ => Topic::Doubt,
        };
        vec![(topic, 1.0)]
    }
}

fn by_topic(explanation: &Explanation) -> Vec<(Topic, f64)> {
    let mut amounts: Vec<(Topic, f64)> = Vec::new();
    for contribution in explanation.contributions() {
        let topic = Topic::of(&contribution.name);
        match amounts.binary_search_by(|(own, _)| own.cmp(&topic)) {
            Ok(place) => amounts[place].1 += contribution.amount,
            Err(place) => amounts.insert(place, (topic, contribution.amount)),
        }
    }
    amounts
}

fn reasons(facts: &Facts<'_, '_>, mut amounts: Vec<(Topic, f64)>) -> Vec<Reason> {
    amounts.retain(|&(_, amount)| amount > 0.0);
    let total: f64 = amounts.iter().map(|(_, amount)| amount).sum();
    let mut reasons: Vec<Reason> = Vec::new();
    for (topic, amount) in amounts {
        // These scores start from the outputs, so without another class to name, that is what is left.
        let builds_on_outputs = matches!(topic, Topic::OtherClass(None) | Topic::Cluster);
        let text = facts
            .sentence(&topic)
            .or_else(|| facts.sentence(&Topic::Doubt).filter(|_| builds_on_outputs));
        let Some(text) = text else { continue };
        match reasons.iter_mut().find(|reason| reason.text == text) {
            Some(same) => same.share += amount / total,
            None => reasons.push(Reason { text, share: amount / total }),
        }
    }
    let mut reasons = sorted_by(&reasons, &|reason| -reason.share);
    let weighty = reasons.iter().filter(|reason| reason.share >= SMALLEST_SHARE).count();
    reasons.truncate(weighty.clamp(1, MOST_REASONS));
    reasons
}

/// For each of these rows, its nearest labelled inputs by each family that a probe may use.
fn labelled_neighbours(
    inputs: &Inputs<'_>,
    known: &KnownLabels,
    rows: &[usize],
) -> Result<Vec<Neighbours>, Error> {
    let mut all = vec![Neighbours::default(); rows.len()];
    if known.rows.is_empty() {
        return Ok(all);
    }
    let positions = thinned(&Vec::from_iter(0..known.rows.len()), MOST_LABELLED);
    let labelled = pick(&known.rows, &positions);
    let schema = Schema::of(inputs, &inputs.families());
    let needed_rows = [rows, &labelled, &Space::training_rows(inputs)].concat();
    let aligned = AlignedInputs::for_rows(&schema, inputs, &needed_rows)?;
    let mut families = schema.supplied();
    if !families.contains(&Family::Embedding) {
        families.push(Family::Prediction);
    }
    for family in families {
        let Some(space) = Space::fit(&aligned, family) else { continue };
        let queries = space.points(&aligned, rows);
        let references = space.points(&aligned, &labelled);
        let found = nearest(queries.view(), references.view(), NEIGHBOURS, &|_, _| true);
        for (neighbours, found) in all.iter_mut().zip(found) {
            let labelled =
                found.iter().map(|near| labelled_neighbour(known, positions[near.index]));
            neighbours.add(family, labelled.collect());
        }
    }
    Ok(all)
}

fn labelled_neighbour(known: &KnownLabels, position: usize) -> LabelledNeighbour {
    LabelledNeighbour {
        row: known.rows[position],
        class: known.classes[position],
        is_mistake: known.is_mistake[position],
    }
}

/// The reasons, between semicolons.
impl fmt::Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<&str> = self.reasons.iter().map(|reason| reason.text.as_str()).collect();
        f.write_str(&texts.join("; "))
    }
}
