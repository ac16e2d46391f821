//! The paper's questions about one build.

use faultrank_core::{Features, Ranker};
use faultrank_explain::{
    Allowed, Comparison, Contrast, Counterfactual, Explainer, Explanation, Importances, Measure,
    Method,
};
use faultrank_rankers::Model;

use super::trend::spaced;
use crate::average::highest;
use crate::blend::Blend;
use crate::sort::sorted_indices;
use crate::{Error, Feature, Order};

/// The most tests that are explained, and that serve as background, for the importances of a ranker
/// whose structure is not known.
const SAMPLE: usize = 100;

/// The most of a user's columns that a search for changes to the default method's score tries. Its
/// time grows with their number times the length of a row.
const SEARCHED_COLUMNS: usize = 40;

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
            return blend.explain(self.features(), rows, Method::BreakDown(Default::default()));
        }
        let explainer = Explainer::new(ranker, self.features())?;
        Ok(explainer.break_down(&self.features().select_rows(rows), Default::default())?)
    }

    /// Why row `first` is above row `second`. The gap is negative if it is below.
    ///
    /// # Errors
    /// If there is no such row, or the ranker fails.
    pub fn why_above(&self, first: usize, second: usize) -> Result<Comparison, Error> {
        why_above(self.ranker(), self.features(), first, second)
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
        let pair = self.features().select_rows(&[likelier, other]);
        let search =
            |pair: &Features<'_>| faultrank_explain::contrast(self.risk(), pair, 0, 1, middle);
        let contrast = match without_minor_differences(self.risk(), &pair)? {
            // The columns that are left may not be enough to cross the middle.
            Some(narrowed) => search(&narrowed).or_else(|_| search(&pair))?,
            None => search(&pair)?,
        };
        Ok(Some(Likelier { likelier, other, contrast }))
    }

    /// The smallest change that lifts a row to position `target` or above, if one is found.
    ///
    /// Values stay within those of the suite. If `may_change` is empty, every column may change but
    /// the test's age and number of runs. Of your own columns, the default method then tries the
    /// 40 that can add most to the score.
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
            allowed = self
                .columns_that_may_lift(row)
                .into_iter()
                .map(|column| Allowed::observed(self.features().columns().name(column)))
                .collect();
        }
        // In this order, the search settles ties as the order did.
        let ranked = self.features().select_rows(self.ranking().order());
        let position = self.ranking().positions().get(row).copied().unwrap_or(row);
        Ok(faultrank_explain::counterfactual(self.ranker(), &ranked, position, target, &allowed)?)
    }

    /// The columns that [`what_would_lift`](Self::what_would_lift) tries unless it is told which.
    fn columns_that_may_lift(&self, row: usize) -> Vec<usize> {
        let features = self.features();
        let mut is_tried = vec![true; features.columns().len()];
        if let Some(blend) = Blend::of(self.ranker()).filter(|_| row < features.rows()) {
            let best_gain = |column: usize| {
                let contribution = blend.contribution(column);
                let amounts: Vec<f64> =
                    features.column(column).into_iter().map(contribution).collect();
                highest(&amounts) - amounts[row]
            };
            for column in minor_columns(features, &best_gain) {
                is_tried[column] = false;
            }
        }
        for fixed in [Feature::Age, Feature::Runs, Feature::Listings] {
            is_tried[fixed as usize] = false;
        }
        (0..is_tried.len()).filter(|&column| is_tried[column]).collect()
    }
}

/// Why a ranker scores row `first` above row `second`. The default method needs no sampling.
pub(super) fn why_above(
    ranker: &dyn Ranker,
    features: &Features<'_>,
    first: usize,
    second: usize,
) -> Result<Comparison, Error> {
    match Blend::of(ranker) {
        Some(blend) if first.max(second) < features.rows() => {
            let both =
                blend.explain(&features.select_rows(&[first, second]), &[0, 1], Method::Shap)?;
            Ok(Comparison::between(&both[0], &both[1])?)
        }
        _ => Ok(faultrank_explain::why_above(ranker, features, first, second)?),
    }
}

/// Two rows, of which the second is given the first's values in the user's columns that least lower
/// the default method's score. `None` for another ranker, or if there are few columns anyway.
fn without_minor_differences(
    ranker: &dyn Ranker,
    pair: &Features<'_>,
) -> Result<Option<Features<'static>>, Error> {
    let Some(blend) = Blend::of(ranker) else { return Ok(None) };
    let mut values = pair.values().to_f64();
    let minor = minor_columns(pair, &|column| {
        let contribution = blend.contribution(column);
        contribution(values[(0, column)]) - contribution(values[(1, column)])
    });
    if minor.is_empty() {
        return Ok(None);
    }
    for column in minor {
        values[(1, column)] = values[(0, column)];
    }
    Ok(Some(Features::new(values, pair.columns().clone())?))
}

/// The user's columns, but for the [`SEARCHED_COLUMNS`] with the highest `gain`. In a sum, the
/// fewest changes that reach a goal are those with the highest gains.
fn minor_columns(features: &Features<'_>, gain: &dyn Fn(usize) -> f64) -> Vec<usize> {
    let first = Feature::ALL.len();
    let gains: Vec<f64> = (first..features.columns().len()).map(gain).collect();
    let highest_first = sorted_indices(gains.len(), &|a, b| gains[b].total_cmp(&gains[a]));
    highest_first.into_iter().skip(SEARCHED_COLUMNS).map(|index| first + index).collect()
}
