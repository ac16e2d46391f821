//! The fitted model that all of this crate's learners share.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use faultrank_core::{Columns, Error, Features, MatrixView, Ranker, Scale};
use serde::{Deserialize, Serialize};

use crate::scoring::{Scorer, Walker};
use crate::{ModelError, Term, Tree};

/// A fitted ranker: score = base + linear terms + one leaf of each tree.
///
/// Boosting and forests have only trees, the logistic ranker has only terms, and a staged ranker
/// has both. So there is one way to score, save and explain them all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Model {
    #[serde(flatten)]
    parts: Parts,
    #[serde(skip)]
    scorer: OnceLock<Arc<Scorer>>,
    #[serde(skip)]
    walker: OnceLock<Option<Arc<Walker>>>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    columns: Columns,
    link: Link,
    base: f64,
    terms: Vec<Term>,
    trees: Vec<Tree>,
}

/// How a score becomes a probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// It does not: the score only orders rows.
    None,
    /// The score is the probability.
    Identity,
    /// p = 1 / (1 + exp(−slope × score)).
    Sigmoid {
        /// 1 when the score is in log-odds.
        slope: f64,
    },
}

impl Link {
    /// The link of a score in log-odds.
    pub const LOG_ODDS: Self = Self::Sigmoid { slope: 1.0 };

    /// The probability for a score, or `None` if scores only order rows.
    pub fn probability(self, score: f64) -> Option<f64> {
        match self {
            Self::None => None,
            Self::Identity => Some(score),
            Self::Sigmoid { slope } => Some(faultrank_numeric::sigmoid(slope * score)),
        }
    }
}

/// How much a model's trees use one column: totals over the splits on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Importance {
    /// The number of splits.
    pub splits: usize,
    /// Their total reduction of the loss.
    pub gain: f64,
    /// Their total [cover](crate::NodeStats::cover).
    pub cover: f64,
}

impl Importance {
    /// The mean cover of a split, which XGBoost calls `cover`; 0 for an unused column.
    pub fn mean_cover(&self) -> f64 {
        self.cover / self.splits.max(1) as f64
    }
}

impl TryFrom<Parts> for Model {
    type Error = ModelError;

    fn try_from(parts: Parts) -> Result<Self, ModelError> {
        let columns = parts.columns.len();
        let in_splits = parts.trees.iter().flat_map(Tree::splits).map(|(split, _)| split.column);
        let used = parts.terms.iter().map(|term| term.column).chain(in_splits);
        if let Some(column) = used.max().filter(|&last| last >= columns) {
            return Err(ModelError::Column { column, columns });
        }
        if !parts.base.is_finite() {
            return Err(ModelError::NotFinite { what: "base score" });
        }
        if !parts.terms.iter().flat_map(|t| [t.centre, t.weight, t.if_missing]).all(f64::is_finite)
        {
            return Err(ModelError::NotFinite { what: "linear part" });
        }
        Ok(Self { parts, scorer: OnceLock::new(), walker: OnceLock::new() })
    }
}

impl Model {
    /// A model from its parts.
    ///
    /// # Errors
    /// If a term or split uses a column that is not there, or a number is not finite.
    pub fn new(
        columns: Columns,
        link: Link,
        base: f64,
        terms: Vec<Term>,
        trees: Vec<Tree>,
    ) -> Result<Self, ModelError> {
        Parts { columns, link, base, terms, trees }.try_into()
    }

    /// The model behind a ranker, if it is one of this crate's.
    pub fn of(ranker: &dyn Ranker) -> Option<&Self> {
        ranker.as_any()?.downcast_ref()
    }

    /// The columns it was fitted on.
    pub fn columns(&self) -> &Columns {
        &self.parts.columns
    }

    /// How its scores become probabilities.
    pub fn link(&self) -> Link {
        self.parts.link
    }

    /// The part of the score that all rows share.
    pub fn base(&self) -> f64 {
        self.parts.base
    }

    /// The linear terms.
    pub fn terms(&self) -> &[Term] {
        &self.parts.terms
    }

    /// The trees.
    pub fn trees(&self) -> &[Tree] {
        &self.parts.trees
    }

    /// Whether fitting found nothing to learn, so that every row gets the same score.
    pub fn is_constant(&self) -> bool {
        self.terms().is_empty() && self.trees().iter().all(|tree| tree.nodes().len() == 1)
    }

    /// Each column's importance in the trees.
    pub fn importances(&self) -> Vec<Importance> {
        let mut totals = vec![Importance::default(); self.columns().len()];
        for (split, stats) in self.trees().iter().flat_map(Tree::splits) {
            let total = &mut totals[split.column];
            total.splits += 1;
            total.gain += stats.gain;
            total.cover += stats.cover;
        }
        totals
    }

    /// Whether the `given` columns at `places` can be read as they are.
    fn shares_codes_with(&self, given: &Columns, places: &[usize]) -> bool {
        let own = self.columns();
        let agrees = |(column, &place)| own.categories(column) == given.categories(place);
        !(own.has_categories() || given.has_categories()) || places.iter().enumerate().all(agrees)
    }

    /// The score of one row, whose values are in the order of [`columns`](Self::columns), and with
    /// their codes for categories.
    ///
    /// # Errors
    /// If the number of values differs.
    pub fn score_row(&self, row: &[f64]) -> Result<f64, Error> {
        Error::check_length("values in the row", self.columns().len(), row.len())?;
        let linear = self.terms().iter().map(|term| term.contribution(row[term.column]));
        let score = linear.fold(self.base(), |score, part| score + part);
        Ok(match self.walker.get_or_init(|| Walker::new(self.trees()).map(Arc::new)) {
            Some(walker) => walker.add(row, score),
            None => self
                .trees()
                .iter()
                .fold(score, |score, tree| score + tree.leaf(|column| row[column]).1),
        })
    }
}

/// A summary, such as `100 trees and 2 linear terms on 12 features (log-odds)`.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (trees, terms) = (self.trees().len(), self.terms().len());
        match (trees, terms) {
            (_, 0) => write!(f, "{}", Count(trees, "tree")),
            (0, _) => write!(f, "{}", Count(terms, "linear term")),
            _ => write!(f, "{} and {}", Count(trees, "tree"), Count(terms, "linear term")),
        }?;
        write!(f, " on {} ({})", Count(self.columns().len(), "feature"), self.scale())
    }
}

/// A number and a noun, with an `s` unless the number is 1.
pub(crate) struct Count(pub(crate) usize, pub(crate) &'static str);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}

impl Ranker for Model {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        /// Fewer rows are quicker one at a time than as a mostly empty tile.
        const FEW_ROWS: usize = 12;
        let places = self.columns().locate_in(features.columns())?;
        if !self.shares_codes_with(features.columns(), &places) {
            return self.score(&features.align(self.columns())?);
        }
        let values = features.values();
        if features.rows() < FEW_ROWS {
            let row =
                |row| places.iter().map(|&column| values.get(row, column)).collect::<Vec<_>>();
            return (0..features.rows()).map(|index| self.score_row(&row(index))).collect();
        }
        let scorer = self.scorer.get_or_init(|| Arc::new(Scorer::new(self.trees())));
        Ok(match values {
            MatrixView::F32(values) => scorer.score(self.base(), self.terms(), values, &places),
            MatrixView::F64(values) => scorer.score(self.base(), self.terms(), values, &places),
        })
    }

    fn scale(&self) -> Scale {
        match self.link() {
            Link::Identity => Scale::Probability,
            link if link == Link::LOG_ODDS => Scale::LogOdds,
            _ => Scale::Raw,
        }
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
