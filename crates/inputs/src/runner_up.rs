//! The class that an input most likely has if its prediction is wrong.

/// The likeliest class other than the predicted one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunnerUp {
    pub(crate) class: usize,
    /// The logarithm of its share of the other classes' probability.
    log_share: f64,
    /// The log-odds that the prediction is wrong, by the same logits.
    log_odds_against: f64,
}

impl RunnerUp {
    pub(crate) fn of(logits: &[f64], predicted: usize) -> Self {
        let class = best_other_class(logits, predicted);
        let log_odds_against = log_odds_against(logits, predicted);
        let log_share = logits[class] - logits[predicted] - log_odds_against;
        Self { class, log_share, log_odds_against }
    }

    /// Whether it is likelier than the prediction. `log_odds` of a mistake from a later stage, if
    /// there are any, replace those of the logits.
    pub(crate) fn beats_prediction(self, log_odds: Option<f64>) -> bool {
        /// Rounding must not decide a tie against the prediction.
        const TIE: f64 = 1e-9;
        log_odds.unwrap_or(self.log_odds_against) + self.log_share > TIE
    }
}

/// The class with the highest score but for the `excluded` one; the first on a tie.
pub(crate) fn best_other_class<T: PartialOrd>(scores: &[T], excluded: usize) -> usize {
    let mut best = usize::from(excluded == 0).min(scores.len() - 1);
    for (class, score) in scores.iter().enumerate() {
        if *score > scores[best] && class != excluded {
            best = class;
        }
    }
    best
}

/// The log-odds that the class is not the predicted one.
pub(crate) fn log_odds_against(logits: &[f64], predicted: usize) -> f64 {
    let highest = logits[best_other_class(logits, predicted)];
    let mut total = 0.0;
    for (class, logit) in logits.iter().enumerate() {
        if class != predicted {
            total += (logit - highest).exp();
        }
    }
    highest + total.ln() - logits[predicted]
}
