//! The first inputs of an order.

use faultrank_inputs::{Explained, Inputs, Labels};

use super::gallery::{Appearance, Gallery, NEIGHBOURS_SHOWN};
use crate::cards::{Card, RELATED_TEXT_LENGTH, TEXT_LENGTH};
use crate::format::{count, percent};
use crate::page::Page;
use crate::table::{Cell, Table};

/// One of the first inputs of an order, with what a page shows of it. Classes are in words.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TopInput {
    /// What it looks like.
    pub appearance: Appearance,
    /// The calibrated chance that its prediction is wrong, if there is one.
    pub probability: Option<f64>,
    /// The class that the classifier gave it.
    pub predicted: String,
    /// The classifier's probability for that class.
    pub confidence: f64,
    /// Its likeliest true class, if that is another.
    pub suggested: Option<String>,
    /// Its true class, if that was known and held back.
    pub actual: Option<String>,
    /// Why it comes so early.
    pub reasons: Vec<String>,
    /// Its nearest labelled inputs, with their true classes.
    pub neighbours: Vec<(Appearance, String)>,
}

impl TopInput {
    /// Describes the `explained` inputs. Any of the `labels` that they have count as held back.
    ///
    /// # Panics
    /// If they were explained for other inputs or labels.
    pub fn list(
        explained: &[Explained],
        inputs: &Inputs<'_>,
        labels: &Labels,
        gallery: &Gallery,
    ) -> Vec<Self> {
        let class = |class| inputs.class_in_words(class);
        let mut top = Vec::with_capacity(explained.len());
        for Explained { input, reasons, neighbours, .. } in explained {
            let neighbours = neighbours.iter().take(NEIGHBOURS_SHOWN);
            top.push(Self {
                appearance: gallery.get(inputs, input.row),
                probability: input.probability,
                predicted: class(input.predicted),
                confidence: inputs.probabilities().confidence()[input.row],
                suggested: (input.suggested != input.predicted).then(|| class(input.suggested)),
                actual: labels.classes()[input.row].map(class),
                reasons: reasons.iter().map(ToString::to_string).collect(),
                neighbours: neighbours
                    .map(|near| (gallery.get(inputs, near.row), class(near.class)))
                    .collect(),
            });
        }
        top
    }

    fn prediction(&self) -> String {
        format!("{} ({})", self.predicted, percent(self.confidence, 0))
    }

    fn card(&self, position: usize) -> Card {
        let mut heading = format!("{position}. Predicted {}", self.prediction());
        if let Some(class) = &self.suggested {
            heading += &format!(", likelier {class}");
        }
        if let Some(class) = &self.actual {
            heading += &format!("; truly {class}");
        }
        Card {
            heading,
            figure: self
                .probability
                .map(|probability| format!("{} likely wrong", chance(probability)))
                .unwrap_or_default(),
            item: Some(self.appearance.tile(String::new(), TEXT_LENGTH)),
            remarks: self.reasons.clone(),
            related_title: "Nearest labelled inputs".into(),
            related: self
                .neighbours
                .iter()
                .map(|(neighbour, class)| neighbour.tile(class.clone(), RELATED_TEXT_LENGTH))
                .collect(),
        }
    }
}

/// A percentage that never rounds to certainty.
fn chance(probability: f64) -> String {
    match probability {
        0.995.. => "over 99%".into(),
        ..0.005 => "under 1%".into(),
        _ => percent(probability, 0),
    }
}

/// Cards if there is something to see of the inputs, and otherwise a table.
pub(super) fn add_top(page: &mut Page, top: &[TopInput]) {
    if top.iter().any(|input| input.appearance.is_visible()) {
        page.cards((1..).zip(top).map(|(position, input)| input.card(position)).collect());
    } else {
        page.table(table(top));
    }
}

fn table(top: &[TopInput]) -> Table {
    let has = |value: fn(&TopInput) -> bool| top.iter().any(value);
    let columns = [
        ("#", true),
        ("Input", true),
        ("Chance wrong", has(|input| input.probability.is_some())),
        ("Predicted", true),
        ("Likelier", has(|input| input.suggested.is_some())),
        ("True class", has(|input| input.actual.is_some())),
        ("Why", has(|input| !input.reasons.is_empty())),
        ("Nearest labelled", has(|input| !input.neighbours.is_empty())),
    ];
    let mut table =
        Table::new(columns.iter().filter(|(_, is_shown)| *is_shown).map(|(name, _)| *name));
    for (position, input) in (1..).zip(top) {
        let probability = input.probability.unwrap_or_default();
        let nearest = input
            .neighbours
            .iter()
            .take(3)
            .map(|(neighbour, class)| format!("{}: {class}", neighbour.id));
        let cells = [
            Cell::number(count(position)),
            Cell::name(&input.appearance.id),
            Cell::meter(chance(probability), probability),
            input.prediction().into(),
            input.suggested.clone().unwrap_or_default().into(),
            input.actual.clone().unwrap_or_default().into(),
            Cell::lines(&input.reasons),
            Cell::lines(nearest),
        ];
        table.row(
            cells
                .into_iter()
                .zip(columns)
                .filter(|(_, (_, is_shown))| *is_shown)
                .map(|(cell, _)| cell),
        );
    }
    table
}
