//! The paper's questions about one build.

use faultrank_explain::{
    Allowed, Comparison, Contrast, Counterfactual, Explainer, Explanation, Importances, Measure,
};
use faultrank_rankers::Model;

use super::trend::spaced;
use crate::blend::Blend;
use crate::{Error, Feature, Order};

/// The most tests that are explained, and that serve as background, for the importances of a ranker
/// whose structure is not known.
const SAMPLE: usize = 100;

/// Why one of two tests is the likelier to fail.
#[derive(Clone, Debug)]
pub struct Likelier {
    /// The row of the test that is likelier to fail.
    pub likelier: usize,
    /// The row of the other.
    pub other: usize,
    /// The fewest of the other's values that would put the likelier test nearer to the other's risk
    /// than to its own.
    pub contrast: Contrast,
}

impl Order {
    /// Which features shape this order most: the number of splits for a model of trees, as in the
    /// paper, and otherwise the mean size of a feature's contributions.
    ///
    /// For a baseline or a ranker of your own, that mean is over 100 evenly spaced positions.
    ///
    /// # Errors
    /// If the suite is empty, or the ranker fails.
    pub fn importances(&self) -> Result<Importances, Error> {
        let ranker = self.ranker();
        if let Some(model) = Model::of(ranker).filter(|model| model.terms().is_empty()) {
            return Ok(Importances::of_model(model, Measure::Splits)?);
        }
        let order = self.ranking().order();
        let explanations = if Blend::of(ranker).is_some() {
            self.explain(order)?
        } else {
            let rows: Vec<usize> = spaced(order.len(), SAMPLE).map(|at| order[at]).collect();
            let sample = self.features().select_rows(&rows);
            Explainer::new(ranker, &sample)?.break_down(&sample, Default::default())?
        };
        Ok(Importances::mean_contribution(&explanations)?)
    }

    /// Why each of these rows has its score: Break Down, with the whole suite as background.
    ///
    /// # Errors
    /// If the suite is empty, or the ranker fails.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn explain(&self, rows: &[usize]) -> Result<Vec<Explanation>, Error> {
        let ranker = self.ranker();
        if let Some(blend) = Blend::of(ranker) {
            return blend.break_down(self.features(), rows);
        }
        let explainer = Explainer::new(ranker, self.features())?;
        Ok(explainer.break_down(&self.features().select_rows(rows), Default::default())?)
    }

    /// Why row `first` is above row `second`. The gap is negative if it is below.
    ///
    /// # Errors
    /// If there is no such row, or the ranker fails.
    pub fn why_above(&self, first: usize, second: usize) -> Result<Comparison, Error> {
        Ok(faultrank_explain::why_above(self.ranker(), self.features(), first, second)?)
    }

    /// Which of two rows is the likelier to fail, and why. `None` if they are equally likely.
    ///
    /// This leaves out the part of the score that favours short tests, if the method has one.
    ///
    /// # Errors
    /// If the ranker fails.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn why_likelier(&self, first: usize, second: usize) -> Result<Option<Likelier>, Error> {
        let risks = self.risk().checked_score(&self.features().select_rows(&[first, second]))?;
        let middle = risks[0].midpoint(risks[1]);
        if middle <= risks[0].min(risks[1]) {
            return Ok(None);
        }
        let (likelier, other) = if risks[0] > risks[1] { (first, second) } else { (second, first) };
        let contrast =
            faultrank_explain::contrast(self.risk(), self.features(), likelier, other, middle)?;
        Ok(Some(Likelier { likelier, other, contrast }))
    }

    /// The smallest change that lifts a row to position `target` or above, if one is found.
    ///
    /// Values stay within those of the suite. If `may_change` is empty, every column may change but
    /// the test's age and number of runs.
    ///
    /// # Errors
    /// If the row is already there, a column is unknown, or the ranker fails.
    pub fn what_would_lift(
        &self,
        row: usize,
        target: usize,
        may_change: &[String],
    ) -> Result<Option<Counterfactual>, Error> {
        let mut allowed: Vec<Allowed> = may_change.iter().map(Allowed::observed).collect();
        if allowed.is_empty() {
            let is_fixed = |name: &str| {
                matches!(
                    Feature::named(name),
                    Some(Feature::Age | Feature::Runs | Feature::Listings)
                )
            };
            let names = self.features().columns().names().filter(|name| !is_fixed(name));
            allowed.extend(names.map(Allowed::observed));
        }
        // In this order, the search settles ties as the order did.
        let ranked = self.features().select_rows(self.ranking().order());
        let position = self.ranking().positions().get(row).copied().unwrap_or(row);
        Ok(faultrank_explain::counterfactual(self.ranker(), &ranked, position, target, &allowed)?)
    }
}
