//! The paper's evaluation: repeated splits, every method on each, and what each feature contributes.

mod results;
mod split;

use std::collections::HashSet;

use faultrank_core::Progress;
use faultrank_rankers::Model;
use faultrank_stats::ideal_apfd;

pub use self::results::{
    Ablation, Comparison, MethodResult, MethodSummary, StepTimes, SubjectResult, Summary,
    TopFeature,
};
use self::split::{Run, Split};
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::method::{Method, Variant};
use crate::prioritiser::ranked::{Ranked, rank};
use crate::reasons::Explained;
use crate::sorting::sorted_by;

/// Compares methods on fully labelled inputs, as the paper does.
///
/// Each repeat hides the labels of a random part of the inputs, keeping groups whole. Every method
/// learns from the other part, and is judged by the APFD of its order. To add your own ranker, push
/// a [`Method::custom`] onto `methods`. For several subjects, run each and make a [`Summary`].
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The methods to compare. Default [`Method::compared`].
    pub methods: Vec<Method>,
    /// The number of splits, from 1 to 10,000. Default 10.
    pub repeats: usize,
    /// The share of inputs whose labels the methods see. Default 0.7.
    pub labelled_share: f64,
    /// Whether to run the ablation and find the top features, the paper's RQ4. Default true.
    pub contributions: bool,
    /// Seeds the splits and the methods. Default 0.
    pub seed: u64,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            methods: Method::compared(),
            repeats: 10,
            labelled_share: 0.7,
            contributions: true,
            seed: 0,
        }
    }
}

/// A method with the families that it may use, and its run on each split.
struct Trial {
    method: Method,
    families: Vec<Family>,
    runs: Vec<Outcome>,
}

/// What is kept of a [`Run`].
struct Outcome {
    apfd: f64,
    curve: Vec<f64>,
    times: StepTimes,
    /// The mean cover of each column that has a split.
    covers: Vec<(String, f64)>,
}

/// The variant whose trees give the paper's top features.
const FOR_COVER: Method = Method::VRank(Variant::XgBoost);

impl Evaluation {
    /// Evaluates one subject, which tables will call `name`.
    ///
    /// # Errors
    /// If a row has no label, a setting is out of range, no split has mistakes on both sides, a
    /// method fails, or `progress` cancels.
    pub fn run(
        &self,
        name: &str,
        inputs: &Inputs<'_>,
        labels: &Labels,
        progress: &dyn Progress,
    ) -> Result<SubjectResult, Error> {
        let mistakes = labels.mistakes(inputs)?;
        if let Some(row) = mistakes.iter().position(Option::is_none) {
            return Err(Error::Unlabelled { row, id: inputs.id(row).into() });
        }
        let splits = self.splits(inputs, labels)?;
        let mut trials = self.trials(&inputs.families());
        // One run at a time, each on all threads, so that the times mean something.
        let total = splits.len() * trials.len();
        let mut done = 0;
        for trial in &mut trials {
            for split in &splits {
                progress.report("evaluating methods", done, total)?;
                trial.runs.push(split.run(inputs, &trial.method, &trial.families)?.into());
                done += 1;
            }
        }
        progress.report("evaluating methods", total, total)?;

        let ranked_per_labelled = average(&splits, |split| {
            split.ranked.rows.len() as f64 / split.labelled.rows.len() as f64
        });
        let ideals: Vec<f64> = splits
            .iter()
            .map(|split| ideal_apfd(&split.ranked.is_mistake))
            .collect::<Result<_, _>>()?;
        Ok(SubjectResult {
            name: name.into(),
            rows: inputs.rows(),
            mistakes: mistakes.iter().filter(|&&is_mistake| is_mistake == Some(true)).count(),
            splits: splits.len(),
            skipped_splits: self.repeats - splits.len(),
            ideal_apfd: average(&ideals, |&ideal| ideal),
            methods: method_results(&trials[..self.distinct_methods().len()], ranked_per_labelled)?,
            ablations: if self.contributions { ablations(&trials) } else { Vec::new() },
            top_features: if self.contributions { top_features(&trials) } else { Vec::new() },
            ranked_per_labelled,
        })
    }

    /// The first `count` inputs of one order by the first method, to show beside the figures. The
    /// last three of every ten groups are ranked, and the method sees the labels of the others.
    /// It is empty if the method cannot learn from those.
    ///
    /// # Errors
    /// If there is no method, it fails, or `progress` cancels.
    pub fn sample_order(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        count: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Explained>, Error> {
        labels.check_against(inputs)?;
        let method =
            self.methods.first().ok_or(faultrank_core::Error::Empty { what: "methods" })?;
        let groups = inputs.groups_of(&inputs.all_rows());
        let seen = labels.only(|row| groups.of_rows()[row] % 10 < 7);
        let ranked: Ranked = match rank(inputs, &seen, method, self.seed, progress) {
            Err(Error::NothingToLearn { .. }) => return Ok(Vec::new()),
            ranked => ranked?,
        };
        ranked.explain(inputs, &seen, count, progress)
    }

    /// The methods, without any whose name repeats an earlier one's.
    fn distinct_methods(&self) -> Vec<&Method> {
        let mut seen = HashSet::new();
        self.methods.iter().filter(|method| seen.insert(method.to_string())).collect()
    }

    fn splits(&self, inputs: &Inputs<'_>, labels: &Labels) -> Result<Vec<Split>, Error> {
        let share = self.labelled_share;
        faultrank_core::Error::check_setting(
            "labelled_share",
            share,
            "above 0 and below 1",
            share > 0.0 && share < 1.0,
        )?;
        faultrank_core::Error::check_setting(
            "repeats",
            self.repeats as f64,
            "from 1 to 10,000",
            (1..=10_000).contains(&self.repeats),
        )?;
        let drawn =
            (0..self.repeats).map(|repeat| Split::draw(inputs, labels, share, self.seed, repeat));
        let mut splits: Vec<Split> = drawn.collect::<Result<_, _>>()?;
        splits.retain(Split::is_usable);
        if splits.is_empty() { Err(Error::NoUsableSplit) } else { Ok(splits) }
    }

    /// The methods to compare, then whatever else the contributions need.
    fn trials(&self, families: &[Family]) -> Vec<Trial> {
        let trial = |method: &Method, without| Trial::new(method, families, without);
        let mut trials: Vec<Trial> =
            self.distinct_methods().into_iter().map(|method| trial(method, None)).collect();
        if self.contributions {
            for needed in [Method::VRANK, FOR_COVER] {
                if !trials.iter().any(|trial| trial.is(&needed)) {
                    trials.push(trial(&needed, None));
                }
            }
            trials.extend(families.iter().map(|&family| trial(&Method::VRANK, Some(family))));
        }
        trials
    }
}

impl Trial {
    fn new(method: &Method, families: &[Family], without: Option<Family>) -> Self {
        let families = families.iter().copied().filter(|&family| Some(family) != without).collect();
        Self { method: method.clone(), families, runs: Vec::new() }
    }

    /// Whether it is of this variant of the paper's method.
    fn is(&self, method: &Method) -> bool {
        matches!((&self.method, method), (Method::VRank(own), Method::VRank(other)) if own == other)
    }

    fn mean_apfd(&self) -> f64 {
        average(&self.runs, |run| run.apfd)
    }
}

impl From<Run> for Outcome {
    fn from(Run { prioritiser, apfd, curve, times }: Run) -> Self {
        let mut covers = Vec::new();
        if let Some(model) = prioritiser.ranker().and_then(Model::of) {
            for (name, importance) in model.columns().names().zip(model.importances()) {
                if importance.splits > 0 {
                    covers.push((name.into(), importance.mean_cover()));
                }
            }
        }
        Self { apfd, curve, times, covers }
    }
}

fn average<T>(items: &[T], value: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(value).sum::<f64>() / items.len() as f64
}

fn method_results(trials: &[Trial], overlap: f64) -> Result<Vec<MethodResult>, Error> {
    let mut apfds_by_method = Vec::new();
    for Trial { method, runs, .. } in trials {
        apfds_by_method.push((method.to_string(), runs.iter().map(|run| run.apfd).collect()));
    }
    let summaries = results::summarise(&apfds_by_method, overlap)?;
    let mut method_results = Vec::new();
    for (summary, Trial { runs, .. }) in summaries.into_iter().zip(trials) {
        let points = 0..runs[0].curve.len();
        let curve = points.map(|point| average(runs, |run| run.curve[point])).collect();
        let times = StepTimes {
            features: average(runs, |run| run.times.features),
            training: average(runs, |run| run.times.training),
            ranking: average(runs, |run| run.times.ranking),
        };
        method_results.push(MethodResult { summary, curve, times });
    }
    Ok(method_results)
}

/// The first trial of the paper's method has every family. Each trial that lacks one is set against it.
fn ablations(trials: &[Trial]) -> Vec<Ablation> {
    let Some(whole) = trials.iter().find(|trial| trial.is(&Method::VRANK)) else {
        return Vec::new();
    };
    let mut ablations = Vec::new();
    for trial in trials {
        if let Some(&without) = whole.families.iter().find(|own| !trial.families.contains(own)) {
            let mean_apfd = trial.mean_apfd();
            ablations.push(Ablation { without, mean_apfd, change: mean_apfd - whole.mean_apfd() });
        }
    }
    ablations
}

/// The ten columns with the highest mean cover. Ties go by name.
fn top_features(trials: &[Trial]) -> Vec<TopFeature> {
    let Some(trial) = trials.iter().find(|trial| trial.is(&FOR_COVER)) else { return Vec::new() };
    let mut features: Vec<TopFeature> = Vec::new();
    for (name, cover) in trial.runs.iter().flat_map(|run| &run.covers) {
        let Some(family) = Family::of_column(name) else { continue };
        let cover = cover / trial.runs.len() as f64;
        match features.binary_search_by(|feature| feature.name.cmp(name)) {
            Ok(place) => features[place].cover += cover,
            Err(place) => features.insert(place, TopFeature { name: name.clone(), family, cover }),
        }
    }
    let mut features = sorted_by(&features, &|feature| -feature.cover);
    features.truncate(10);
    features
}
