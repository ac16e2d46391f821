//! Fitting a recipe's learner to earlier failing builds.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use faultrank_core::{Columns, Examples, Features, Groups, Progress, Ranker};
use faultrank_stats::Gain;
use ndarray::{Array2, aview1, s};

use crate::average::mean;
use crate::memory::Example;
use crate::{Error, Feature, Fit, Recipe, Target};

/// A failing build as a learner sees it.
struct TrainingBuild {
    /// The user's own columns are all here, withheld or not, since that can change.
    columns: Vec<(String, Vec<f64>)>,
    targets: Vec<f64>,
}

impl TrainingBuild {
    fn new(Example { features, suite, outcome, .. }: &Example, target: Target) -> Self {
        let mut columns = Vec::new();
        for &feature in Feature::ALL {
            let values = outcome.select(&features.column(feature as usize));
            columns.push((feature.name().to_owned(), values));
        }
        if let Some(given) = &suite.columns {
            for (column, name) in given.columns().names().enumerate() {
                columns.push((Feature::own_name(&name), outcome.select(&given.column(column))));
            }
        }
        let mut targets: Vec<f64> = outcome.failed.iter().map(|&failed| failed.into()).collect();
        if target == Target::Relevance {
            for (level, &test) in (1..).zip(outcome.ideal_order().iter().rev()) {
                targets[test] = level.into();
            }
        }
        Self { columns, targets }
    }
}

type Fitted = (Arc<dyn Ranker>, Fit);

/// A recipe with the builds that it has seen. It fits only when a model is asked for.
pub(crate) struct Trainer {
    recipe: Recipe,
    builds_in_use: VecDeque<TrainingBuild>,
    /// Builds that wait for the next refit.
    pending: Vec<TrainingBuild>,
    /// How many failing builds it has been given.
    seen: usize,
    columns: Columns,
    fitted: Option<Fitted>,
}

impl Trainer {
    pub(crate) fn new(recipe: Recipe) -> Result<Self, Error> {
        let (share, growth) = (recipe.validation_share, recipe.refit_growth);
        let check = faultrank_core::Error::check_setting;
        check("validation_share", share, "from 0 to below 1", (0.0..1.0).contains(&share))?;
        check("refit_growth", growth, "0 or more", growth >= 0.0 && growth.is_finite())?;
        Ok(Self {
            recipe,
            builds_in_use: VecDeque::new(),
            pending: Vec::new(),
            seen: 0,
            columns: Columns::unnamed(0),
            fitted: None,
        })
    }

    pub(crate) fn per_cost(&self) -> bool {
        self.recipe.per_cost
    }

    /// Takes in a failing build. `usable` names the columns that may be used after it.
    pub(crate) fn add(&mut self, example: &Example, usable: &Columns) -> Result<(), Error> {
        self.pending.push(TrainingBuild::new(example, self.recipe.target));
        self.seen += 1;
        let at_last_refit = self.seen - self.pending.len();
        if self.pending.len() as f64 >= self.recipe.refit_growth * at_last_refit as f64 {
            self.builds_in_use.extend(self.pending.drain(..));
            self.drop_oldest_builds();
            self.refit_on(usable)?;
        }
        Ok(())
    }

    /// Drops builds while the later ones still have the recipe's `max_rows`.
    fn drop_oldest_builds(&mut self) {
        let mut rows: usize = self.builds_in_use.iter().map(|build| build.targets.len()).sum();
        while rows - self.builds_in_use[0].targets.len() >= self.recipe.max_rows.max(1) {
            rows -= self.builds_in_use.pop_front().map_or(0, |build| build.targets.len());
        }
    }

    /// Has the next model fitted afresh, on the recipe's share of these columns.
    fn refit_on(&mut self, usable: &Columns) -> Result<(), Error> {
        self.columns = self.recipe.columns(usable)?;
        self.fitted = None;
        Ok(())
    }

    /// The model for a build with these columns, or `None` while there is nothing to learn from.
    pub(crate) fn model(
        &mut self,
        given: &Columns,
        progress: &dyn Progress,
    ) -> Result<Option<Fitted>, Error> {
        if self.columns.is_named() && self.columns.locate_in(given).is_err() {
            // A column has been withheld since the last fit.
            self.refit_on(given)?;
        }
        if self.fitted.is_none() && !self.columns.is_empty() {
            self.fitted = self.fit(progress)?;
        }
        Ok(self.fitted.clone())
    }

    fn fit(&self, progress: &dyn Progress) -> Result<Option<Fitted>, Error> {
        let builds = self.builds_in_use.len();
        let share = 1.0 - self.recipe.validation_share;
        let training_builds = ((builds as f64 * share + 1e-9) as usize).max(1);
        let (features, targets, groups) = self.stack(0..training_builds)?;
        let mut examples = Examples::new(&features, &targets)?.with_groups(&groups)?;
        if examples.check_varied().is_err() {
            return Ok(None);
        }
        let (held, held_targets, held_groups) = self.stack(training_builds..builds)?;
        if training_builds < builds {
            let validation = Examples::new(&held, &held_targets)?.with_groups(&held_groups)?;
            examples = examples.with_validation(validation)?;
        }
        let ranker: Arc<dyn Ranker> = self.recipe.learner.fit(&examples, progress)?.into();

        let mut ndcgs = Vec::new();
        for rows in held_groups.members() {
            let scores = ranker.checked_score(&held.select_rows(&rows))?;
            let relevance: Vec<f64> = rows.iter().map(|&row| held_targets[row]).collect();
            ndcgs.push(faultrank_stats::ndcg(&relevance, &scores, 10, Gain::Linear)?);
        }
        let validation_builds = builds - training_builds;
        let validation_ndcg = mean(ndcgs);
        Ok(Some((ranker, Fit { training_builds, validation_builds, validation_ndcg })))
    }

    /// Some of the builds in use as one table.
    fn stack(&self, builds: Range<usize>) -> Result<(Features<'static>, Vec<f64>, Groups), Error> {
        let builds = || self.builds_in_use.range(builds.clone());
        let targets: Vec<f64> = builds().flat_map(|build| &build.targets).copied().collect();
        let mut values = Array2::from_elem((targets.len(), self.columns.len()), f64::NAN);
        let places: HashMap<_, usize> = self.columns.names().zip(0..).collect();
        let mut ids = Vec::with_capacity(targets.len());
        for (id, build) in builds().enumerate() {
            let rows = ids.len()..ids.len() + build.targets.len();
            ids.resize(rows.end, id);
            for (name, column) in &build.columns {
                if let Some(&place) = places.get(name.as_str()) {
                    values.slice_mut(s![rows.clone(), place]).assign(&aview1(column));
                }
            }
        }
        Ok((Features::new(values, self.columns.clone())?, targets, Groups::from_ids(ids)))
    }
}
