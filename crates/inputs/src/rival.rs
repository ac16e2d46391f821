//! The class that an input most likely has if its prediction is wrong.

use ndarray::ArrayView1;

use crate::staged::pooling::odds_against;

/// The likeliest class other than the predicted one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rival {
    pub(crate) class: usize,
    /// The logarithm of its share of the other classes' probability.
    log_share: f64,
    /// The log-odds that the prediction is wrong, by the same logits.
    odds_against: f64,
}

impl Rival {
    pub(crate) fn of(logits: ArrayView1<'_, f64>, predicted: usize) -> Self {
        let others = (0..logits.len()).filter(|&class| class != predicted);
        let class = others.min_by(|&a, &b| logits[b].total_cmp(&logits[a])).unwrap_or(predicted);
        let odds_against = odds_against(logits, predicted);
        Self { class, log_share: logits[class] - logits[predicted] - odds_against, odds_against }
    }

    /// Whether it is likelier than the prediction, given better `log_odds` of a mistake if any.
    pub(crate) fn beats_prediction(self, log_odds: Option<f64>) -> bool {
        log_odds.unwrap_or(self.odds_against) + self.log_share > 1e-9
    }
}
