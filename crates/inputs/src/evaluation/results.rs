//! What an evaluation finds.

use std::fmt;

use faultrank_stats::{
    Interval, Magnitude, cohen_d_paired, cohen_d_pooled, corrected_mean_interval, corrected_t_test,
    defined, mean,
};
use serde::Serialize;

use crate::error::Error;
use crate::family::Family;
use crate::note::Note;

/// The evaluation of one classifier on one set of inputs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SubjectResult {
    /// What tables call the subject.
    pub name: String,
    /// The number of inputs.
    pub rows: usize,
    /// The number that are misclassified.
    pub mistakes: usize,
    /// The splits that were measured.
    pub splits: usize,
    /// The splits left out because a side had no mistake, or nothing else.
    pub skipped_splits: usize,
    /// The mean APFD of a perfect order.
    pub ideal_apfd: f64,
    /// A result for each method, in the order given.
    pub methods: Vec<MethodResult>,
    /// VRank without each feature family in turn. Empty unless contributions were asked for.
    pub ablations: Vec<Ablation>,
    /// The ten features with the most cover in VRank<sup>X</sup>. Empty unless contributions were
    /// asked for.
    pub top_features: Vec<TopFeature>,
    #[serde(skip)]
    pub(super) ranked_per_labelled: f64,
}

/// One method on one subject.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MethodResult {
    /// Its APFD, with a case for each split.
    pub summary: MethodSummary,
    /// The mean share of mistakes found after checking 0%, 1%, … 100% of the order.
    pub curve: Vec<f64>,
    /// Its mean times.
    pub times: StepTimes,
}

/// One method's APFD over some cases: the splits of one subject, or several subjects.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MethodSummary {
    /// The method's name.
    pub name: String,
    /// Its APFD in each case.
    pub apfds: Vec<f64>,
    /// Their mean.
    pub mean_apfd: f64,
    /// The mean's 95% interval, widened over splits because they overlap. `None` for one case.
    pub interval: Option<Interval>,
    /// The cases in which no other method beat it.
    pub best_cases: usize,
}

/// Seconds for each step, as in the paper's Table 5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StepTimes {
    /// Making the labelled rows' features.
    pub features: f64,
    /// Training the ranker.
    pub training: f64,
    /// Making the other rows' features and scoring them.
    pub ranking: f64,
}

/// VRank with one feature family left out, as in the paper's Table 11.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ablation {
    /// The family.
    pub without: Family,
    /// The mean APFD without it.
    pub mean_apfd: f64,
    /// That minus the mean APFD with every family.
    pub change: f64,
}

/// A row of the paper's Table 10.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TopFeature {
    /// The column, such as `uncertainty.entropy`.
    pub name: String,
    /// Its family.
    pub family: Family,
    /// The mean number of rows that a split on it divides, averaged over the data's splits.
    pub cover: f64,
}

/// How one method, the reference, fares against another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The other method.
    pub method: String,
    /// By how many percent the reference's mean APFD is higher.
    pub improvement_percent: f64,
    /// Two-sided: the corrected resampled t-test over splits, and the paper's paired t-test over
    /// subjects. `None` for one case, or if the differences do not vary.
    pub p_value: Option<f64>,
    /// Cohen's d with the pooled standard deviation.
    pub d_pooled: Option<f64>,
    /// Cohen's d with the standard deviation of the differences.
    pub d_paired: Option<f64>,
}

impl Comparison {
    /// The paper's word for the size of the pooled d.
    pub fn magnitude(&self) -> Option<Magnitude> {
        self.d_pooled.map(Magnitude::of)
    }
}

impl SubjectResult {
    /// What the user should be told, if anything.
    pub fn note(&self) -> Option<Note> {
        (self.skipped_splits > 0).then_some(Note::SplitsLeftOut(self.skipped_splits))
    }

    /// Compares the method with this name against each of the others.
    ///
    /// # Errors
    /// If no method has that name.
    pub fn compare(&self, reference: &str) -> Result<Vec<Comparison>, Error> {
        let methods: Vec<_> = self.methods.iter().map(|method| &method.summary).collect();
        compare(&methods, reference, self.ranked_per_labelled)
    }

    fn method_names(&self) -> Vec<&str> {
        self.methods.iter().map(|method| method.summary.name.as_str()).collect()
    }
}

/// The same methods over several subjects, as in the paper's Tables 3, 7 and 9.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Each method, with a case for each subject's mean.
    pub methods: Vec<MethodSummary>,
}

impl Summary {
    /// Summarises subjects.
    ///
    /// # Errors
    /// If there are none, or their methods differ.
    pub fn of(subjects: &[SubjectResult]) -> Result<Self, Error> {
        let names = subjects.first().ok_or(Error::MismatchedResults)?.method_names();
        if subjects.iter().any(|subject| subject.method_names() != names) {
            return Err(Error::MismatchedResults);
        }
        let mut by_method = Vec::new();
        for (index, name) in names.into_iter().enumerate() {
            let apfds = subjects.iter().map(|subject| subject.methods[index].summary.mean_apfd);
            by_method.push((name.to_owned(), apfds.collect()));
        }
        Ok(Self { methods: summarise(&by_method, 0.0)? })
    }

    /// Compares the method with this name against each of the others, as in the paper's Table 4.
    ///
    /// # Errors
    /// If no method has that name.
    pub fn compare(&self, reference: &str) -> Result<Vec<Comparison>, Error> {
        compare(&self.methods.iter().collect::<Vec<_>>(), reference, 0.0)
    }
}

/// `overlap` is ranked rows per labelled row for splits of one subject, and 0 for independent cases.
pub(super) fn summarise(
    by_method: &[(String, Vec<f64>)],
    overlap: f64,
) -> Result<Vec<MethodSummary>, Error> {
    let mut summaries = Vec::new();
    for (name, apfds) in by_method {
        let is_best = |&case: &usize| by_method.iter().all(|(_, other)| other[case] <= apfds[case]);
        let interval = match apfds.len() {
            0 | 1 => None,
            _ => defined(corrected_mean_interval(apfds, overlap, 0.95))?,
        };
        summaries.push(MethodSummary {
            name: name.clone(),
            apfds: apfds.clone(),
            mean_apfd: mean(apfds)?,
            interval,
            best_cases: (0..apfds.len()).filter(is_best).count(),
        });
    }
    Ok(summaries)
}

fn compare(
    methods: &[&MethodSummary],
    reference: &str,
    overlap: f64,
) -> Result<Vec<Comparison>, Error> {
    let position = methods.iter().position(|method| method.name == reference);
    let position = position.ok_or_else(|| Error::NotCompared { name: reference.into() })?;
    let mut comparisons = Vec::new();
    for (index, other) in methods.iter().enumerate() {
        if index != position {
            comparisons.push(compare_pair(methods[position], other, overlap)?);
        }
    }
    Ok(comparisons)
}

fn compare_pair(
    reference: &MethodSummary,
    other: &MethodSummary,
    overlap: f64,
) -> Result<Comparison, Error> {
    let (ours, theirs) = (&reference.apfds, &other.apfds);
    let if_defined = |figure| if ours.len() > 1 { defined(figure) } else { Ok(None) };
    Ok(Comparison {
        method: other.name.clone(),
        improvement_percent: 100.0 * (reference.mean_apfd / other.mean_apfd - 1.0),
        p_value: if_defined(corrected_t_test(ours, theirs, overlap).map(|test| test.p.two_sided))?,
        d_pooled: if_defined(cohen_d_pooled(ours, theirs))?,
        d_paired: if_defined(cohen_d_paired(ours, theirs))?,
    })
}

impl fmt::Display for MethodSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<18} APFD {:.3}", self.name, self.mean_apfd)?;
        self.interval.map_or(Ok(()), |own| write!(f, " ({:.3} to {:.3})", own.low, own.high))
    }
}

impl fmt::Display for SubjectResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, mistakes, rows, splits, .. } = self;
        write!(f, "{name}: {mistakes} of {rows} inputs are misclassified; {splits} splits")?;
        self.methods.iter().try_for_each(|method| write!(f, "\n  {}", method.summary))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("over all subjects")?;
        self.methods.iter().try_for_each(|method| write!(f, "\n  {method}"))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+.1}% against {}", self.improvement_percent, self.method)?;
        self.p_value.map_or(Ok(()), |p| write!(f, ", p = {p:.1e}"))
    }
}
