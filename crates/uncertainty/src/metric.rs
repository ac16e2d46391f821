//! The six metrics of a single classifier, by name and as functions.

use std::fmt;
use std::str::FromStr;

use ndarray::{CowArray, Ix2};

use crate::kernel::{Column, Summary};
use crate::outputs::Values;
use crate::{Error, Float};

/// A measure of how unsure a classifier is of one input. p₁ and p₂ are the row's two highest
/// probabilities.
///
/// The six give four distinct orders. [`Probabilities::priority`](crate::Probabilities::priority)
/// turns each the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Metric {
    /// The prediction-confidence score, p₁ − p₂. **Lower** is less sure.
    Pcs,
    /// 1 − Σ p². Higher is less sure.
    DeepGini,
    /// 1 − p₁, under its name in software testing. Higher is less sure.
    VanillaSoftmax,
    /// 1 − p₁, under its name in active learning. Higher is less sure.
    LeastConfidence,
    /// 1 − (p₁ − p₂). Higher is less sure.
    Margin,
    /// −Σ p ln p, in nats, where 0 ln 0 is 0. Higher is less sure.
    Entropy,
}

impl Metric {
    /// This metric for each row, as the function of its name gives it.
    ///
    /// # Errors
    /// As [`Probabilities::new`](crate::Probabilities::new).
    pub fn of<'a, T: Float>(
        self,
        probabilities: impl Into<CowArray<'a, T, Ix2>>,
    ) -> Result<Vec<f64>, Error> {
        Summary::only(self.column(), &Values::new(probabilities))
    }

    /// Every metric.
    pub const ALL: [Self; 6] = [
        Self::Pcs,
        Self::DeepGini,
        Self::VanillaSoftmax,
        Self::LeastConfidence,
        Self::Margin,
        Self::Entropy,
    ];

    /// The name of the function that computes it, such as `deep_gini`. Parsing takes it in any
    /// case, with any separator or none.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Pcs => "pcs",
            Self::DeepGini => "deep_gini",
            Self::VanillaSoftmax => "vanilla_softmax",
            Self::LeastConfidence => "least_confidence",
            Self::Margin => "margin",
            Self::Entropy => "entropy",
        }
    }

    /// Whether a higher value means that the classifier is less sure, as for all but PCS.
    pub const fn rises_with_uncertainty(self) -> bool {
        !matches!(self, Self::Pcs)
    }

    pub(crate) const fn column(self) -> Column {
        match self {
            Self::Pcs => Column::Pcs,
            Self::DeepGini => Column::Gini,
            Self::VanillaSoftmax | Self::LeastConfidence => Column::LeastConfidence,
            Self::Margin => Column::Margin,
            Self::Entropy => Column::Entropy,
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let letters = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
        let wanted = letters(name);
        let found = Self::ALL.into_iter().find(|metric| letters(metric.name()) == wanted);
        found.ok_or_else(|| Error::UnknownMetric {
            name: name.into(),
            known: Self::ALL.map(Self::name).to_vec(),
        })
    }
}

macro_rules! metric_functions {
    ($($(#[$doc:meta])+ $name:ident = $metric:ident;)+) => {$(
        $(#[$doc])+
        ///
        /// Rows are renormalised. For logits, or for several metrics at once, use
        /// [`Probabilities`](crate::Probabilities).
        ///
        /// # Errors
        /// As [`Probabilities::new`](crate::Probabilities::new).
        pub fn $name<'a, T: Float>(
            probabilities: impl Into<CowArray<'a, T, Ix2>>,
        ) -> Result<Vec<f64>, Error> {
            Metric::$metric.of(probabilities)
        }
    )+};
}

metric_functions! {
    /// DeepGini for each row: 1 − Σ p². Higher is less sure.
    deep_gini = DeepGini;
    /// Vanilla softmax for each row: 1 − max p. Higher is less sure.
    vanilla_softmax = VanillaSoftmax;
    /// Least confidence for each row: 1 − max p. Higher is less sure.
    least_confidence = LeastConfidence;
    /// The prediction-confidence score for each row: the highest probability minus the second.
    /// **Lower** is less sure; rank by [`margin`], which also tells saturated rows apart.
    pcs = Pcs;
    /// Margin for each row: 1 − (the highest probability − the second). Higher is less sure.
    margin = Margin;
    /// Entropy for each row, in nats: −Σ p ln p, where 0 ln 0 is 0. Higher is less sure.
    entropy = Entropy;
}
