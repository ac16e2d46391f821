//! The choices that an audit leaves to its caller.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::error::Error;

/// How [`find`](super::find) works.
///
/// The three numbers were chosen on the sets of `benches/audit`, whose part `tuning` tries others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// What the score is.
    pub method: Scorer,
    /// Whether the classifier has seen these labels.
    pub outputs: Outputs,
    /// Seeds the folds and the samples of rows.
    pub seed: u64,
    /// How many wrong labels a class must have before its own mix-ups count as much as the
    /// assumption that wrong labels fall like all labels.
    pub prior_count: f64,
    /// The weight of the classifier's own log-odds against a label. Probes learn from the labels,
    /// systematic errors included, so the classifier keeps a say however well they fit.
    pub classifier_weight: f64,
    /// The most that probabilities are sharpened by, as a power, to decide how many rows to flag.
    /// Higher flags more.
    pub sharpening: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Scorer::default(),
            outputs: Outputs::default(),
            seed: 0,
            prior_count: 60.0,
            classifier_weight: 0.3,
            sharpening: 4.0,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), faultrank_core::Error> {
        let check = |name, value, expected, low: f64, high: f64| {
            faultrank_core::Error::check_setting(
                name,
                value,
                expected,
                (low..=high).contains(&value),
            )
        };
        check("prior_count", self.prior_count, "from 1 to 1,000,000", 1.0, 1e6)?;
        check("classifier_weight", self.classifier_weight, "from 0 to 100", 0.0, 100.0)?;
        check("sharpening", self.sharpening, "from 1 to 100", 1.0, 100.0)
    }
}

/// Whether the classifier was trained on the labels that are being audited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outputs {
    /// Tell from the data.
    #[default]
    Unknown,
    /// No row's output comes from a model that saw its label, as in cross-validation.
    OutOfSample,
    /// The classifier saw these labels, so the default method leaves its outputs out.
    InSample,
}

/// A way to score labels. All but the default are cleanlab's, from [`baselines`](super::baselines),
/// and flag what confident learning does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scorer {
    /// A model of how true classes turn into given labels, fitted to all the sources.
    #[default]
    NoiseModel,
    /// 1 − cleanlab's `self_confidence`.
    SelfConfidence,
    /// 1 − cleanlab's `normalized_margin`.
    NormalizedMargin,
    /// 1 − cleanlab's `confidence_weighted_entropy`.
    ConfidenceWeightedEntropy,
    /// 1 − `self_confidence`, plus 1 for the flagged rows, which therefore come first.
    ConfidentLearning,
}

impl Scorer {
    /// Every method, the default first.
    pub const ALL: [Self; 5] = [
        Self::NoiseModel,
        Self::SelfConfidence,
        Self::NormalizedMargin,
        Self::ConfidenceWeightedEntropy,
        Self::ConfidentLearning,
    ];

    /// The name that [`parse`](str::parse) reads.
    pub const fn name(self) -> &'static str {
        match self {
            Self::NoiseModel => "noise_model",
            Self::SelfConfidence => "self_confidence",
            Self::NormalizedMargin => "normalized_margin",
            Self::ConfidenceWeightedEntropy => "confidence_weighted_entropy",
            Self::ConfidentLearning => "confident_learning",
        }
    }
}

impl FromStr for Scorer {
    type Err = Error;

    /// Reads a name, or `default`, in any case and with `-` or `_`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = name.to_lowercase().replace('-', "_");
        if plain == "default" {
            return Ok(Self::default());
        }
        let method = Self::ALL.into_iter().find(|method| method.name() == plain);
        method.ok_or_else(|| Error::UnknownMethod {
            name: name.to_owned(),
            choices: Self::ALL.map(Self::name).join(", "),
        })
    }
}

impl fmt::Display for Scorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
