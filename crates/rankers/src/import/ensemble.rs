//! A model as its tool saved it: what the LightGBM and XGBoost readers both produce.

use faultrank_core::Columns;
use serde::Serialize;

use super::categories::{SavedCategories, rewrite};
use super::error::ImportError;
use super::note::Note;
use super::options::{Options, Rounds};
use crate::{Link, Model, Tree};

pub(super) struct Ensemble {
    /// Without categories.
    pub(super) columns: Columns,
    pub(super) link: ClassLink,
    /// Where each class's score starts. A model without classes has one.
    pub(super) bases: Vec<f64>,
    /// Their categorical splits hold positions.
    pub(super) trees: Vec<Tree>,
    /// Each tree's class.
    pub(super) classes: Vec<usize>,
    /// The number of trees after each round.
    pub(super) round_ends: Vec<usize>,
    /// The best round of an early stop, from 1.
    pub(super) best_round: Option<usize>,
    /// Whether probabilities come from the mean over the rounds, and not from the sum.
    pub(super) is_averaged: bool,
    /// The columns that have saved categories, ascending.
    pub(super) categories: Vec<(usize, SavedCategories)>,
    pub(super) notes: Vec<Note>,
}

/// How a row's scores become probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ClassLink {
    /// Each score on its own.
    Each(Link),
    /// pₖ ∝ exp(slope × scoreₖ).
    Softmax { slope: f64 },
}

impl Ensemble {
    /// Drops the trees of the rounds that are not wanted.
    pub(super) fn keep(&mut self, rounds: Rounds) -> Result<(), ImportError> {
        let (saved, trees) = (self.round_ends.len(), self.trees.len());
        let kept = match rounds {
            Rounds::Best => self.best_round.map_or(saved, |best| best.min(saved)),
            Rounds::All => saved,
            Rounds::First(count) if (1..=saved).contains(&count) => count,
            Rounds::First(_) => {
                let reason = format!("must be from 1 to {saved} for this model");
                return Err(ImportError::Option { option: "--rounds", reason });
            }
        };
        let used = self.round_ends[..kept].last().copied().unwrap_or(trees);
        self.trees.truncate(used);
        match rounds {
            Rounds::Best if used == trees => {}
            Rounds::Best => self.notes.push(Note::StoppedEarly { used, trees }),
            _ => self.notes.push(Note::ChosenRounds { used, trees }),
        }
        if self.is_averaged
            && let ClassLink::Softmax { slope } | ClassLink::Each(Link::Sigmoid { slope }) =
                &mut self.link
        {
            *slope /= kept.max(1) as f64;
        }
        Ok(())
    }

    /// A model for each class.
    pub(super) fn into_models(mut self, options: &Options) -> Result<Vec<Model>, ImportError> {
        self.categories.retain(|(_, list)| !list.are_positions());
        rewrite(&mut self.trees, &self.categories, options.missing)?;
        let named =
            self.categories.iter().filter_map(|(column, list)| Some((*column, list.for_column()?)));
        let columns = self.columns.with_categories(named).map_err(ImportError::damaged)?;
        let link = match self.link {
            ClassLink::Each(link) => link,
            ClassLink::Softmax { .. } => Link::None,
        };
        let mut by_class = vec![Vec::new(); self.bases.len()];
        for (tree, class) in self.trees.into_iter().zip(self.classes) {
            by_class[class].push(tree);
        }
        let models = self.bases.into_iter().zip(by_class);
        models
            .map(|(base, trees)| Ok(Model::new(columns.clone(), link, base, Vec::new(), trees)?))
            .collect()
    }
}
