//! A fitted method, and ranking with it.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use faultrank_core::{Examples, Features, Learner, Progress, Ranker, Ranking, Scale, seeded};
use faultrank_rankers::{Format, Link, Model};
use faultrank_uncertainty::Metric;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::labels::Known;
use crate::schema::{Reader, Schema};
use crate::staged::{self, Evidence};
use crate::{Error, Family, Inputs, Labels, Method};

const FORMAT: Format = Format { name: "faultrank-prioritiser", version: 1 };

/// A fitted [`Method`]. It scores any inputs that have the features it was fitted on.
#[derive(Clone)]
pub struct Prioritiser {
    recipe: Recipe,
    /// There is one exactly when the basis is learned.
    ranker: Option<Arc<dyn Ranker>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Recipe {
    method: String,
    note: Option<Note>,
    basis: Basis,
}

/// What scores come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Basis {
    /// By name.
    Metric(String),
    Random {
        seed: u64,
    },
    Learned(Box<Learned>),
}

/// How a ranker's features are made: the families' columns, then any learned ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Learned {
    schema: Schema,
    families: Vec<Family>,
    evidence: Option<Evidence>,
}

#[derive(Serialize, Deserialize)]
struct Saved<R, M> {
    recipe: R,
    model: Option<M>,
}

/// Something about a fit that its user should be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// The default had too few mistakes or correct inputs to learn from, and ranks by margin.
    TooFewLabels {
        /// The number of labelled inputs.
        labelled: usize,
        /// The number of those that are misclassified.
        mistakes: usize,
    },
    /// The labelled inputs are all of one group, so the default could not cross-validate, and
    /// ranks by margin.
    OneGroup,
    /// The ranker found nothing to learn, and gives every input the same score.
    NoSplit,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MARGIN: &str = "ranked by the margin metric, which is not a probability";
        match *self {
            Self::TooFewLabels { labelled: 0, .. } => write!(f, "no labels, so {MARGIN}"),
            Self::TooFewLabels { labelled, mistakes } => write!(
                f,
                "{mistakes} of {labelled} labelled inputs are misclassified, so {MARGIN}; learning needs {} mistakes and as many correct inputs",
                staged::FEWEST_OF_A_KIND
            ),
            Self::OneGroup => write!(f, "the labelled inputs are all of one group, so {MARGIN}"),
            Self::NoSplit => f.write_str("the ranker made no split, so all inputs tie; label more, or use the default method"),
        }
    }
}

/// The result of [`rank`].
#[derive(Clone, Debug)]
pub struct Ranked {
    /// What was learned, to save or explain.
    pub prioritiser: Prioritiser,
    /// The unlabelled inputs, likeliest mistake first.
    pub order: Vec<RankedInput>,
}

/// One input's entry in an order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankedInput {
    /// Its row among the inputs.
    pub row: usize,
    /// See [`Prioritiser::score`].
    pub score: f64,
    /// The class that the classifier gave it.
    pub predicted: usize,
}

/// Learns from the labelled inputs, and ranks the rest.
///
/// # Errors
/// As [`Prioritiser::fit`].
pub fn rank(
    inputs: &Inputs<'_>,
    labels: &Labels,
    method: &Method,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Ranked, Error> {
    let prioritiser = Prioritiser::fit(inputs, labels, method, seed, progress)?;
    let order = prioritiser.rank_unlabelled(inputs, labels, progress)?;
    Ok(Ranked { prioritiser, order })
}

/// The arguments of a fit.
#[derive(Clone, Copy)]
pub(crate) struct Fitting<'f, 'a> {
    pub(crate) inputs: &'f Inputs<'a>,
    pub(crate) known: &'f Known,
    pub(crate) families: &'f [Family],
    pub(crate) seed: u64,
    pub(crate) progress: &'f dyn Progress,
}

impl Fitting<'_, '_> {
    /// The prioritiser, and how much of the time went on making features.
    pub(crate) fn fit(self, method: &Method) -> Result<(Prioritiser, Duration), Error> {
        let plain = |basis, note| {
            let recipe = Recipe { method: method.to_string(), note, basis };
            Ok((Prioritiser { recipe, ranker: None }, Duration::ZERO))
        };
        match method {
            Method::Metric(metric) => plain(Basis::Metric(metric.to_string()), None),
            Method::Random => plain(Basis::Random { seed: self.seed }, None),
            Method::VRank(variant) => self.concatenated(method, &*variant.learner(self.seed)),
            Method::Custom { learner, .. } => self.concatenated(method, &**learner),
            Method::Staged => match staged::obstacle(self.inputs, self.known) {
                Some(note) => plain(Basis::Metric(Metric::Margin.to_string()), Some(note)),
                None => self.staged(method),
            },
        }
    }

    fn concatenated(
        self,
        method: &Method,
        learner: &dyn Learner,
    ) -> Result<(Prioritiser, Duration), Error> {
        let (labelled, mistakes) = (self.known.rows.len(), self.known.mistakes());
        if mistakes == 0 || mistakes == labelled {
            return Err(Error::NothingToLearn { method: method.to_string(), labelled, mistakes });
        }
        let start = Instant::now();
        let schema = Schema::of(self.inputs, self.families);
        let features = schema.read(self.inputs)?.features(self.families, &self.known.rows)?;
        let on_features = start.elapsed();
        let ranker =
            learner.fit(&Examples::new(&features, &self.known.targets())?, self.progress)?;
        let learned = Learned { schema, families: self.families.to_vec(), evidence: None };
        Ok((Prioritiser::learned(method, learned, ranker.into()), on_features))
    }

    fn staged(self, method: &Method) -> Result<(Prioritiser, Duration), Error> {
        let schema = Schema::of(self.inputs, self.families);
        let staged::Fit { families, evidence, model, on_features } =
            staged::fit(&schema.read(self.inputs)?, self)?;
        let learned = Learned { schema, families, evidence: Some(evidence) };
        Ok((Prioritiser::learned(method, learned, Arc::new(model)), on_features))
    }
}

impl Learned {
    /// Whether loaded parts are as a fit leaves them. A repeated family or a bare count of columns
    /// would let a small file ask for any amount of memory.
    fn fits(&self, model: &Model) -> bool {
        HashSet::<&Family>::from_iter(&self.families).len() == self.families.len()
            && model.columns().is_named()
            && self.evidence.as_ref().is_none_or(|evidence| evidence.fits(&self.schema))
    }

    fn features(
        &self,
        reader: &Reader<'_, '_>,
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        match &self.evidence {
            Some(evidence) => evidence.features(reader, &self.families, rows),
            None => reader.features(&self.families, rows),
        }
    }
}

impl Prioritiser {
    /// Fits a method to the labelled inputs. The same inputs and `seed` give the same result on
    /// any number of threads.
    ///
    /// # Errors
    /// If the labels are for other inputs, a method other than the default has only mistakes or
    /// none to learn from, its learner fails, or `progress` cancels.
    pub fn fit(
        inputs: &Inputs<'_>,
        labels: &Labels,
        method: &Method,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (known, families) = (&Known::new(inputs, labels)?, &inputs.families());
        Ok(Fitting { inputs, known, families, seed, progress }.fit(method)?.0)
    }

    fn learned(method: &Method, learned: Learned, ranker: Arc<dyn Ranker>) -> Self {
        let note = Model::of(&*ranker).is_some_and(Model::is_constant).then_some(Note::NoSplit);
        let recipe =
            Recipe { method: method.to_string(), note, basis: Basis::Learned(Box::new(learned)) };
        Self { recipe, ranker: Some(ranker) }
    }

    /// The name of the method that was asked for.
    pub fn method(&self) -> &str {
        &self.recipe.method
    }

    /// What the user should be told about the fit, if anything.
    pub fn note(&self) -> Option<Note> {
        self.recipe.note
    }

    /// The ranker behind the scores, to explain on [`features`](Self::features). There is none
    /// for a plain metric or a shuffle.
    pub fn ranker(&self) -> Option<&dyn Ranker> {
        self.ranker.as_deref()
    }

    /// Whether scores are probabilities of misclassification.
    pub fn scale(&self) -> Scale {
        match self.ranker().map(Ranker::scale) {
            Some(Scale::LogOdds | Scale::Probability) => Scale::Probability,
            _ => Scale::Raw,
        }
    }

    /// What the ranker sees of these rows, in columns named by [`Family`]. For a plain metric or a
    /// shuffle, the six uncertainty scores.
    ///
    /// # Errors
    /// If there is no such row, or the inputs lack a class, family or column of the fit.
    pub fn features(
        &self,
        inputs: &Inputs<'_>,
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        check_rows(inputs, rows)?;
        match &self.recipe.basis {
            Basis::Learned(learned) => learned.features(&learned.schema.read(inputs)?, rows),
            _ => Schema::of(inputs, &[]).read(inputs)?.features(&[Family::Uncertainty], rows),
        }
    }

    /// Every input's score. Higher means likelier to be misclassified; see [`scale`](Self::scale).
    ///
    /// # Errors
    /// If the inputs lack a class, family or column of the fit, or `progress` cancels.
    pub fn score(&self, inputs: &Inputs<'_>, progress: &dyn Progress) -> Result<Vec<f64>, Error> {
        let rows: Vec<usize> = (0..inputs.rows()).collect();
        let raw = self.raw_scores(inputs, &rows, progress)?;
        Ok(raw.into_iter().map(|score| self.on_scale(score)).collect())
    }

    /// The inputs that have no label, likeliest mistake first. Tied inputs keep their order.
    ///
    /// # Errors
    /// As [`score`](Self::score), or if the labels are for other inputs.
    pub fn rank_unlabelled(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        progress: &dyn Progress,
    ) -> Result<Vec<RankedInput>, Error> {
        let mistakes = labels.mistakes(inputs)?;
        let rows: Vec<usize> = (0..inputs.rows()).filter(|&row| mistakes[row].is_none()).collect();
        // Log-odds still order rows whose probabilities round to the same number.
        let ranking = Ranking::new(self.raw_scores(inputs, &rows, progress)?)?;
        let predicted = inputs.probabilities().predicted();
        let entry = |(index, score): (usize, f64)| RankedInput {
            row: rows[index],
            score: self.on_scale(score),
            predicted: predicted[rows[index]],
        };
        Ok(ranking.iter().map(entry).collect())
    }

    fn on_scale(&self, raw: f64) -> f64 {
        let is_log_odds = self.ranker().is_some_and(|ranker| ranker.scale() == Scale::LogOdds);
        Link::LOG_ODDS.probability(raw).filter(|_| is_log_odds).unwrap_or(raw)
    }

    pub(crate) fn raw_scores(
        &self,
        inputs: &Inputs<'_>,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<Vec<f64>, Error> {
        /// Features are made for this many rows at a time, so memory does not grow with the rows.
        const BATCH: usize = 4096;
        let pick = |all: Vec<f64>| rows.iter().map(|&row| all[row]).collect();
        let (learned, ranker) = match &self.recipe.basis {
            Basis::Metric(name) => {
                return Ok(pick(
                    inputs.probabilities().priority(name.parse().map_err(|_| Error::Damaged)?),
                ));
            }
            Basis::Random { seed } => {
                return Ok(pick(seeded(*seed, 0).random_iter().take(inputs.rows()).collect()));
            }
            Basis::Learned(learned) => (learned, self.ranker().ok_or(Error::Damaged)?),
        };
        let reader = learned.schema.read(inputs)?;
        let mut scores = Vec::with_capacity(rows.len());
        for batch in rows.chunks(BATCH) {
            scores.extend(ranker.checked_score(&learned.features(&reader, batch)?)?);
            progress.report("scoring inputs", scores.len(), rows.len())?;
        }
        Ok(scores)
    }

    /// The prioritiser as JSON, which every later release will load with the same scores.
    ///
    /// The default's holds the features and group ids of up to 1,024 labelled inputs.
    ///
    /// # Errors
    /// If its ranker is not one of faultrank's.
    pub fn to_json(&self) -> Result<String, Error> {
        let model = self
            .ranker()
            .map(|ranker| Model::of(ranker).ok_or(Error::ForeignRanker))
            .transpose()?;
        Ok(FORMAT.save(&Saved { recipe: &self.recipe, model }))
    }

    /// Loads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the text is not a prioritiser, is from a later release, or is cut short or damaged.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let Saved::<Recipe, Model> { recipe, model } = FORMAT.load(text)?;
        let is_whole = match &recipe.basis {
            Basis::Learned(learned) => model.as_ref().is_some_and(|model| learned.fits(model)),
            _ => model.is_none(),
        };
        let ranker = model.map(|model| Arc::new(model) as Arc<dyn Ranker>);
        if is_whole { Ok(Self { recipe, ranker }) } else { Err(Error::Damaged) }
    }
}

fn check_rows(inputs: &Inputs<'_>, rows: &[usize]) -> Result<(), faultrank_core::Error> {
    let last = rows.iter().copied().max();
    let is_valid = last.is_none_or(|last| last < inputs.rows());
    faultrank_core::Error::check_setting(
        "rows",
        last.unwrap_or(0) as f64,
        "below the number of inputs",
        is_valid,
    )
}

impl fmt::Debug for Prioritiser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prioritiser")
            .field("method", &self.method())
            .field("note", &self.note())
            .finish_non_exhaustive()
    }
}
