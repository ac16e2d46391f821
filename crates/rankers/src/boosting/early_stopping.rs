//! Watches the loss on the validation rows.

use faultrank_core::{Error, Examples, Features};

use super::loss::{Loss, starting_scores};
use super::settings::Objective;
use crate::Tree;

pub(super) struct EarlyStopping<'a> {
    loss: Box<dyn Loss + 'a>,
    features: Features<'a>,
    scores: Vec<f64>,
    patience: usize,
    rounds: usize,
    best_rounds: usize,
    best_loss: f64,
}

impl<'a> EarlyStopping<'a> {
    pub(super) fn new(
        objective: Objective,
        examples: &'a Examples<'_>,
        base: f64,
        patience: usize,
    ) -> Result<Self, Error> {
        let unsupported = |reason| Error::Unsupported { learner: "early stopping", reason };
        let validation = examples
            .validation()
            .ok_or_else(|| unsupported("needs validation rows; add them with `with_validation`"))?;
        if validation.initial_scores().is_some() != examples.initial_scores().is_some() {
            return Err(unsupported(
                "needs initial scores for both training and validation rows, or neither",
            ));
        }
        Ok(Self {
            loss: objective.loss(validation)?,
            features: validation.features().align(examples.features().columns())?,
            scores: starting_scores(validation, base),
            patience,
            rounds: 0,
            best_rounds: 0,
            best_loss: f64::INFINITY,
        })
    }

    /// Takes in the next tree, and says whether patience has run out.
    pub(super) fn is_overdue_after(&mut self, tree: &Tree) -> Result<bool, Error> {
        let values = self.features.values();
        for (row, score) in self.scores.iter_mut().enumerate() {
            *score += tree.leaf(|column| values.get(row, column)).1;
        }
        self.rounds += 1;
        let loss = self.loss.value(&self.scores)?;
        if loss < self.best_loss {
            self.best_rounds = self.rounds;
            self.best_loss = loss;
        }
        Ok(self.rounds - self.best_rounds >= self.patience)
    }

    pub(super) fn best_rounds(&self) -> usize {
        self.best_rounds
    }
}
