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
struct Rows {
    /// The user's own columns are all here, withheld or not, since that can change.
    columns: Vec<(String, Vec<f64>)>,
    targets: Vec<f64>,
}

type Fitted = (Arc<dyn Ranker>, Fit);

/// A recipe with the builds that it has seen. It fits only when a model is asked for.
pub(crate) struct Trainer {
    recipe: Recipe,
    settled: VecDeque<Rows>,
    /// Builds that wait for the next refit.
    pending: Vec<Rows>,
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
        let (settled, pending) = Default::default();
        Ok(Self { recipe, settled, pending, seen: 0, columns: Columns::unnamed(0), fitted: None })
    }

    pub(crate) fn per_cost(&self) -> bool {
        self.recipe.per_cost
    }

    /// Takes in a failing build. `usable` names the columns that may be used after it.
    pub(crate) fn add(&mut self, example: &Example, usable: &Columns) -> Result<(), Error> {
        let Example { features, suite, outcome, .. } = example;
        let history = Feature::ALL.iter().map(|&f| (f.name().into(), features.column(f as usize)));
        let own = suite.columns.iter().flat_map(|own| {
            let names = own.columns().names().map(|name| Feature::own_name(&name));
            names.zip((0..).map(|column| own.column(column)))
        });
        let columns = history.chain(own).map(|(name, all)| (name, outcome.select(&all))).collect();
        let mut targets: Vec<f64> = outcome.failed.iter().map(|&failed| failed.into()).collect();
        if self.recipe.target == Target::Relevance {
            for (level, &test) in (1..).zip(outcome.ideal_order().iter().rev()) {
                targets[test] = level.into();
            }
        }
        self.pending.push(Rows { columns, targets });
        self.seen += 1;

        let before = self.seen - self.pending.len();
        if self.pending.len() as f64 >= self.recipe.refit_growth * before as f64 {
            self.settled.extend(self.pending.drain(..));
            let mut rows: usize = self.settled.iter().map(|build| build.targets.len()).sum();
            while rows - self.settled[0].targets.len() >= self.recipe.max_rows.max(1) {
                rows -= self.settled.pop_front().map_or(0, |build| build.targets.len());
            }
            (self.columns, self.fitted) = (self.recipe.columns(usable)?, None);
        }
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
            (self.columns, self.fitted) = (self.recipe.columns(given)?, None);
        }
        if self.fitted.is_none() && !self.columns.is_empty() {
            self.fitted = self.fit(progress)?;
        }
        Ok(self.fitted.clone())
    }

    fn fit(&self, progress: &dyn Progress) -> Result<Option<Fitted>, Error> {
        let builds = self.settled.len();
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
        let (validation_builds, validation_ndcg) = (builds - training_builds, mean(ndcgs));
        Ok(Some((ranker, Fit { training_builds, validation_builds, validation_ndcg })))
    }

    /// Some of the settled builds as one table.
    fn stack(&self, builds: Range<usize>) -> Result<(Features<'static>, Vec<f64>, Groups), Error> {
        let builds = || self.settled.range(builds.clone());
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
