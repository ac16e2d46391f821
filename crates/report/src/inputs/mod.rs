//! Reports on a classifier's inputs: one [`ranking`] of them, or an [`evaluation`] of methods.

mod evaluation;
mod ranking;

pub use evaluation::evaluation;
use faultrank_core::Scale;
use faultrank_explain::Explanation;
use faultrank_inputs::{Inputs, RankedInput};
pub use ranking::ranking;

use crate::format::{count, fixed, number, percent};
use crate::{Cell, Table, explain};

/// One of the first inputs of an order, with what a page shows of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TopInput {
    /// Its id.
    pub id: String,
    /// Its score.
    pub score: f64,
    /// What the score means.
    pub scale: Scale,
    /// The class that the classifier gave it.
    pub predicted: String,
    /// The classifier's probability for that class.
    pub confidence: f64,
    /// Its true class, if that was known and held back.
    pub actual: Option<String>,
    /// Why it has its score.
    pub explanation: Option<Explanation>,
    /// A PNG or JPEG file, such as a strip of a clip's frames.
    pub picture: Option<Vec<u8>>,
}

impl TopInput {
    /// An entry of an order of `inputs`, as yet without a true class, explanation or picture.
    ///
    /// # Panics
    /// If the entry is not one of theirs.
    pub fn new(
        id: impl Into<String>,
        entry: &RankedInput,
        scale: Scale,
        inputs: &Inputs<'_>,
    ) -> Self {
        Self {
            id: id.into(),
            score: entry.score,
            scale,
            predicted: inputs.class_name(entry.predicted),
            confidence: inputs.probabilities().confidence()[entry.row],
            actual: None,
            explanation: None,
            picture: None,
        }
    }
}

fn top_table(top: &[TopInput]) -> Table {
    let has_actual = top.iter().any(|input| input.actual.is_some());
    let has_reasons = top.iter().any(|input| input.explanation.is_some());
    let header = ["#", "Input", "Score", "Predicted"].into_iter();
    let mut table = Table::new(
        header
            .chain(has_actual.then_some("True class"))
            .chain(has_reasons.then_some("Main reasons")),
    );
    for (position, input) in (1..).zip(top) {
        let name = match &input.picture {
            Some(picture) => Cell::images(&input.id, [picture]),
            None => Cell::name(&input.id),
        };
        let score = match input.scale {
            Scale::Probability => Cell::meter(fixed(input.score, 3), input.score),
            _ => Cell::number(number(input.score)),
        };
        let predicted = format!("{} ({})", input.predicted, percent(input.confidence, 0));
        let actual = has_actual.then(|| match &input.actual {
            Some(class) if *class == input.predicted => "as predicted".into(),
            class => class.as_deref().unwrap_or_default().into(),
        });
        let reasons = has_reasons.then(|| {
            input.explanation.as_ref().map_or_else(|| "".into(), |why| explain::reasons(why, 2))
        });
        table.row(
            [Cell::number(count(position)), name, score, predicted.into()]
                .into_iter()
                .chain(actual)
                .chain(reasons),
        );
    }
    table
}
