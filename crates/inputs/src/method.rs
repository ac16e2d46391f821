use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use faultrank_core::Learner;
use faultrank_rankers::{Boosting, Forest, Logistic};
use faultrank_uncertainty::Metric;

use crate::baselines::Baseline;
use crate::disagreement::Disagreement;
use crate::error::Error;

/// A way to rank inputs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Method {
    /// The default: a cross-validated staged ranker. From a random sample of labels its score is a
    /// calibrated probability of misclassification. From any other labels, or none, it only orders
    /// the inputs, and says so in a [`Note`](crate::Note).
    #[default]
    Staged,
    /// The paper's method: one ranker on all the feature families, concatenated.
    VRank(Variant),
    /// An uncertainty metric, which needs no labels.
    Metric(Metric),
    /// A published method that compares embeddings.
    Baseline(Baseline),
    /// How much the passes disagree, for [`Inputs::from_passes`](crate::Inputs::from_passes).
    Disagreement(Disagreement),
    /// A seeded shuffle.
    Random,
    /// The paper's pipeline around your own learner. See [`Method::custom`].
    Custom {
        /// What tables call it.
        name: String,
        /// Its targets are 1 for a mistake and 0 otherwise, and its
        /// [`classes`](faultrank_core::Examples::classes) are the true ones.
        learner: Arc<dyn Learner>,
    },
}

/// The ranker inside [`Method::VRank`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// VRank itself: boosting with LightGBM's defaults.
    LightGbm,
    /// VRank<sup>X</sup>: boosting with XGBoost's defaults.
    XgBoost,
    /// VRank<sup>R</sup>: a random forest.
    Forest,
    /// VRank<sup>L</sup>: logistic regression.
    Logistic,
}

impl Variant {
    pub(crate) fn learner(self, seed: u64) -> Arc<dyn Learner> {
        match self {
            Self::LightGbm => Arc::new(Boosting::lightgbm()),
            Self::XgBoost => Arc::new(Boosting::xgboost()),
            Self::Forest => Arc::new(Forest { seed, ..Forest::default() }),
            Self::Logistic => Arc::new(Logistic::default()),
        }
    }
}

/// The metrics that the paper compares with. The other two repeat their orders.
pub(crate) const DISTINCT_METRICS: [Metric; 4] =
    [Metric::DeepGini, Metric::VanillaSoftmax, Metric::Pcs, Metric::Entropy];

impl Method {
    /// The paper's method.
    pub const VRANK: Self = Self::VRank(Variant::LightGbm);

    /// The paper's pipeline around your own learner.
    pub fn custom(name: impl Into<String>, learner: impl Learner + 'static) -> Self {
        Self::Custom { name: name.into(), learner: Arc::new(learner) }
    }

    /// The default, then every method of the paper's tables.
    pub fn compared() -> Vec<Self> {
        let variants = [Variant::LightGbm, Variant::XgBoost, Variant::Forest, Variant::Logistic];
        let learned = [Self::Staged].into_iter().chain(variants.map(Self::VRank));
        learned.chain(DISTINCT_METRICS.map(Self::Metric)).chain([Self::Random]).collect()
    }

    /// The names that [`str::parse`] accepts.
    pub fn names() -> Vec<String> {
        Self::all().iter().map(Self::to_string).collect()
    }

    fn all() -> Vec<Self> {
        let mut all = Self::compared();
        all.extend([Metric::Margin, Metric::LeastConfidence].map(Self::Metric));
        all.extend(Baseline::ALL.map(Self::Baseline));
        all.extend(Disagreement::ALL.map(Self::Disagreement));
        all
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Staged => "default",
            Self::VRank(Variant::LightGbm) => "vrank",
            Self::VRank(Variant::XgBoost) => "vrank_x",
            Self::VRank(Variant::Forest) => "vrank_r",
            Self::VRank(Variant::Logistic) => "vrank_l",
            Self::Metric(metric) => metric.name(),
            Self::Baseline(baseline) => baseline.name(),
            Self::Disagreement(measure) => measure.name(),
            Self::Random => "random",
            Self::Custom { name, .. } => name,
        })
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = name.to_lowercase().replace('-', "_").replace("staged", "default");
        let method = Self::all().into_iter().find(|method| method.to_string() == wanted);
        method
            .or_else(|| name.parse().ok().map(Self::Metric))
            .ok_or_else(|| Error::UnknownMethod { name: name.into(), known: Self::names() })
    }
}
