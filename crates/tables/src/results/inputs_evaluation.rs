//! The tables of an evaluation of ways to rank inputs.
//!
//! With several subjects, each table's first column names them.

use faultrank_inputs::{Comparison, Error, MethodResult, MethodSummary, SubjectResult, Summary};

use super::records::{Records, Value};

/// Each method's APFD, and the lead of the `reference` method over it. With several subjects, the
/// last rows are for `all`.
///
/// # Errors
/// If no method is called `reference`, or the subjects' methods differ.
pub fn methods(results: &[SubjectResult], reference: &str) -> Result<Records<'static>, Error> {
    let header =
        "method,apfd,low,high,best_cases,improvement_percent,p_value,d_pooled,d_paired,magnitude";
    let mut table = BySubject::new(results, header);
    for result in results {
        let comparisons = result.compare(reference)?;
        for method in &result.methods {
            table.push(&result.name, method_row(&method.summary, &comparisons));
        }
    }
    if table.names_subjects {
        let summary = Summary::of(results)?;
        let comparisons = summary.compare(reference)?;
        for method in &summary.methods {
            table.push("all", method_row(method, &comparisons));
        }
    }
    Ok(table.records)
}

/// The seconds that each method takes for each step.
pub fn times(results: &[SubjectResult]) -> Records<'static> {
    let mut table =
        BySubject::new(results, "method,features_seconds,training_seconds,ranking_seconds");
    for result in results {
        for MethodResult { summary, times, .. } in &result.methods {
            let name = summary.name.clone().into();
            table.push(
                &result.name,
                [name, times.features.into(), times.training.into(), times.ranking.into()],
            );
        }
    }
    table.records
}

/// VRank without each family of features.
pub fn ablation(results: &[SubjectResult]) -> Records<'static> {
    let mut table = BySubject::new(results, "without,apfd,change");
    for result in results {
        for own in &result.ablations {
            table.push(
                &result.name,
                [own.without.name().into(), own.mean_apfd.into(), own.change.into()],
            );
        }
    }
    table.records
}

/// The ten features with the most cover.
pub fn features(results: &[SubjectResult]) -> Records<'static> {
    let mut table = BySubject::new(results, "feature,family,cover");
    for result in results {
        for own in &result.top_features {
            table.push(
                &result.name,
                [own.name.clone().into(), own.family.name().into(), own.cover.into()],
            );
        }
    }
    table.records
}

struct BySubject {
    records: Records<'static>,
    names_subjects: bool,
}

impl BySubject {
    fn new(results: &[SubjectResult], header: &str) -> Self {
        let names_subjects = results.len() > 1;
        let header = names_subjects.then_some("subject").into_iter().chain(header.split(','));
        Self { records: Records::new(header), names_subjects }
    }

    fn push(&mut self, subject: &str, row: impl IntoIterator<Item = Value<'static>>) {
        let subject = self.names_subjects.then(|| subject.to_owned().into());
        self.records.push(subject.into_iter().chain(row));
    }
}

fn method_row(method: &MethodSummary, comparisons: &[Comparison]) -> [Value<'static>; 10] {
    let against = comparisons.iter().find(|comparison| comparison.method == method.name);
    [
        method.name.clone().into(),
        method.mean_apfd.into(),
        method.interval.map(|interval| interval.low).into(),
        method.interval.map(|interval| interval.high).into(),
        method.best_cases.into(),
        against.map(|against| against.improvement_percent).into(),
        against.and_then(|against| against.p_value).into(),
        against.and_then(|against| against.d_pooled).into(),
        against.and_then(|against| against.d_paired).into(),
        against.and_then(Comparison::magnitude).map(|word| word.to_string()).into(),
    ]
}
