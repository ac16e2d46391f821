//! A classifier's checked outputs, with every metric of them.

use std::sync::OnceLock;

use ndarray::{Array2, AsArray, Axis, CowArray, Ix2};

use crate::check::check_probability;
use crate::kernel::{Column, Summary};
use crate::outputs::{Kind, Values, with_array};
use crate::{Error, Float, Metric};

/// A classifier's checked outputs: a row per input and a column per class.
///
/// The values are moved or borrowed as they are, `f32` or `f64` in any layout. Making one reads
/// them once, to check them and compute every [`Metric`]; asking for a score is then free.
#[derive(Clone, Debug)]
pub struct Probabilities<'a> {
    pub(crate) values: Values<'a>,
    pub(crate) kind: Kind,
    summary: Summary,
    /// Every column, if `summary` lacks one that was then asked for.
    completed: OnceLock<Summary>,
}

impl<'a> Probabilities<'a> {
    /// From probabilities, such as a softmax layer's.
    ///
    /// Rows are renormalised, so values stored as `f16` or rounded to a few decimals are fine. The
    /// sum may miss 1 by 0.005 per class up to 0.05, or by 0.0005 per class up to 0.2.
    ///
    /// # Errors
    /// For the first row with a NaN, a negative value or another sum; or under two columns.
    pub fn new<T: Float>(probabilities: impl Into<CowArray<'a, T, Ix2>>) -> Result<Self, Error> {
        Self::checked(Values::new(probabilities), Kind::Probabilities)
    }

    /// From logits or log-probabilities, by softmax. A logit of −∞ rules its class out.
    ///
    /// # Errors
    /// For the first row with a NaN, a +∞ or only −∞; or under two columns.
    pub fn from_logits<T: Float>(logits: impl Into<CowArray<'a, T, Ix2>>) -> Result<Self, Error> {
        Self::checked(Values::new(logits), Kind::Logits)
    }

    /// From a binary classifier's one output per input: a slice or a one-dimensional array of the
    /// probability p of class 1. The rows are (1 − p, p).
    ///
    /// # Errors
    /// For the first value that is not from 0 to 1.
    pub fn from_sigmoid<'b, T: Float>(outputs: impl AsArray<'b, T>) -> Result<Self, Error> {
        let pairs = outputs.into().into_iter().enumerate().map(|(row, &p)| {
            check_probability((row, 0), p.into(), "from_binary_logits").map(|p| [1.0 - p, p])
        });
        Self::new(Array2::from(pairs.collect::<Result<Vec<_>, _>>()?))
    }

    /// From a binary classifier's one logit z per input, before its sigmoid. The rows are the
    /// softmax of (0, z).
    ///
    /// # Errors
    /// For the first NaN.
    pub fn from_binary_logits<'b, T: Float>(logits: impl AsArray<'b, T>) -> Result<Self, Error> {
        let pairs = logits.into().into_iter().map(|&logit| match logit.into() {
            logit @ 0.0.. => [-logit, 0.0],
            logit @ ..0.0 => [0.0, logit],
            nan => [nan, nan],
        });
        Self::from_logits(Array2::from(pairs.collect::<Vec<_>>()))
    }

    fn checked(values: Values<'a>, kind: Kind) -> Result<Self, Error> {
        Ok(Self::from_parts(Summary::whole(&values, kind)?, values, kind))
    }

    /// As [`new`](Self::new), but it computes only what the metrics of an ensemble use. The other
    /// metrics wait until one is asked for.
    pub(crate) fn ensemble_member(values: Values<'a>) -> Result<Self, Error> {
        let kind = Kind::Probabilities;
        let summary = Summary::with_columns(&[Column::Confidence, Column::Entropy], &values, kind)?;
        Ok(Self::from_parts(summary, values, kind))
    }

    fn from_parts(summary: Summary, values: Values<'a>, kind: Kind) -> Self {
        Self { values, kind, summary, completed: OnceLock::new() }
    }

    /// A summary that has every column.
    fn whole_summary(&self) -> &Summary {
        if Column::ALL.iter().all(|&column| self.summary.column(column).len() == self.rows()) {
            return &self.summary;
        }
        let complete = || Summary::whole(&self.values, self.kind).expect("the values were checked");
        self.completed.get_or_init(complete)
    }

    /// The number of inputs.
    pub fn rows(&self) -> usize {
        self.values.dim().0
    }

    /// The number of classes, which is at least 2.
    pub fn classes(&self) -> usize {
        self.values.dim().1
    }

    /// Each row's likeliest class; the first, on a tie.
    pub fn predicted(&self) -> &[usize] {
        self.summary.predicted()
    }

    /// Each row's highest probability, p₁. **Lower** is less sure.
    pub fn confidence(&self) -> &[f64] {
        self.summary.column(Column::Confidence)
    }

    /// A metric's textbook value for each row. To rank, use [`priority`](Self::priority).
    pub fn scores(&self, metric: Metric) -> &[f64] {
        match self.summary.column(metric.column()) {
            [] => self.whole_summary().column(metric.column()),
            scores => scores,
        }
    }

    /// A finite number for each row that orders them as `metric` does: higher means "check sooner".
    ///
    /// It is the metric's value, or for PCS the margin, 1 − PCS. These are sums of the *other*
    /// probabilities, so rows whose highest rounds to 1 stay apart. Where logits lie so far apart
    /// that the value is under 1e-300, it is the value's logarithm, which is lower still.
    pub fn priority(&self, metric: Metric) -> Vec<f64> {
        let metric = if metric.rises_with_uncertainty() { metric } else { Metric::Margin };
        let mut priority = self.scores(metric).to_vec();
        if self.kind == Kind::Logits {
            for (row, value) in priority.iter_mut().enumerate().filter(|entry| *entry.1 < 1e-300) {
                *value = self.saturated_log_score(metric, row);
            }
        }
        priority
    }

    /// ln(score) for a row of logits in which all probabilities but one are next to nothing.
    fn saturated_log_score(&self, metric: Metric, row: usize) -> f64 {
        let mut others: Vec<f64> =
            with_array!(&self.values, array => array.row(row).iter().map(widen).collect());
        let top = others.swap_remove(self.predicted()[row]);
        let second = others.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        // To first order each score is Σ weight · p over the other classes.
        let weight = |logit: f64| match metric {
            Metric::DeepGini => 2.0,
            Metric::Entropy => 1.0 + (top - logit).min(1e100),
            _ => 1.0,
        };
        let terms = others.iter().map(|&logit| weight(logit) * (logit - second).exp());
        let sum = terms.sum::<f64>() + f64::from(metric == Metric::Margin);
        // With every other class ruled out this is NaN, which `max` drops.
        (second - top + sum.ln()).max(f64::MIN)
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select_rows(&self, rows: &[usize]) -> Probabilities<'static> {
        let values = with_array!(&self.values, array => Values::new(array.select(Axis(0), rows)));
        Probabilities::from_parts(self.whole_summary().select(rows), values, self.kind)
    }

    /// The same outputs, no longer borrowed. Copies them only if they were.
    pub fn into_owned(self) -> Probabilities<'static> {
        let values = with_array!(self.values, array => Values::new(array.into_owned()));
        Probabilities::from_parts(self.summary, values, self.kind)
    }
}

pub(crate) fn widen<T: Float>(value: &T) -> f64 {
    (*value).into()
}
