//! The results about a classifier's inputs: a ranking, a batch, an estimate and slices.

use faultrank_inputs::{Accepted, Batch, Estimate, Explained, Ranked, Slices};
use faultrank_stats::Interval;

use super::records::{Records, Value};
use crate::classifier::ClassifierData;

/// `rank,id,score,predicted,suggested,probability` for the first `count` inputs of an order. With
/// `reasons`, a last column has those of the first few.
pub fn ranking<'a>(
    data: &'a ClassifierData<'_>,
    ranked: &Ranked,
    count: usize,
    reasons: Option<&[Explained]>,
) -> Records<'a> {
    let header = ["rank", "id", "score", "predicted", "suggested", "probability"];
    let mut records = Records::new(header.into_iter().chain(reasons.map(|_| "reasons")));
    for (at, input) in ranked.order.iter().take(count).enumerate() {
        let row = [
            (at + 1).into(),
            data.ids.get(input.row).into(),
            input.score.into(),
            class(data, input.predicted),
            class(data, input.suggested),
            input.probability.into(),
        ];
        let why = reasons.map(|reasons| reasons.get(at).map(ToString::to_string).into());
        records.push(row.into_iter().chain(why));
    }
    records
}

/// `rank,id,predicted,why`.
pub fn batch<'a>(data: &'a ClassifierData<'_>, batch: &Batch) -> Records<'a> {
    let mut records = Records::new(["rank", "id", "predicted", "why"]);
    for (rank, input) in (1_usize..).zip(&batch.inputs) {
        let id = data.ids.get(input.row).into();
        records.push([rank.into(), id, class(data, input.predicted), input.why.to_string().into()]);
    }
    records
}

/// `measure,estimate,low,high`, for `accuracy`, `mistakes_left`, the number `accepted` if any were
/// asked for, and then `accuracy:CLASS` and `precision:CLASS`.
pub fn estimate(
    data: &ClassifierData<'_>,
    estimate: &Estimate,
    accepted: Option<&Accepted>,
) -> Records<'static> {
    let mut records = Records::new(["measure", "estimate", "low", "high"]);
    let share = |measure: String, own: Interval| {
        [measure.into(), own.estimate.into(), own.low.into(), own.high.into()]
    };
    let count = |measure: &'static str, own: [f64; 3]| {
        [measure.into()].into_iter().chain(own.map(|count| Value::Integer(count as i64)))
    };
    records.push(share("accuracy".into(), estimate.accuracy));
    let left = estimate.mistakes_left;
    records
        .push(count("mistakes_left", [left.estimate.round(), left.low.floor(), left.high.ceil()]));
    if let Some(accepted) = accepted {
        records.push(count("accepted", [accepted.rows.len() as f64; 3]));
    }
    let accuracies = estimate.classes.iter().map(|own| ("accuracy", own.class, own.accuracy));
    let precisions = estimate.classes.iter().map(|own| ("precision", own.class, own.precision));
    for (measure, class, interval) in accuracies.chain(precisions) {
        if let Some(interval) = interval {
            records.push(share(format!("{measure}:{}", data.inputs.class_name(class)), interval));
        }
    }
    records
}

/// The `id` of each accepted input.
pub fn accepted<'a>(data: &'a ClassifierData<'_>, accepted: &Accepted) -> Records<'a> {
    let mut records = Records::new(["id"]);
    for &row in &accepted.rows {
        records.push([data.ids.get(row).into()]);
    }
    records
}

/// `kind,slice,size,labelled,error_rate,low,high,examples`.
pub fn slices(data: &ClassifierData<'_>, slices: &Slices) -> Records<'static> {
    let mut records = Records::new([
        "kind",
        "slice",
        "size",
        "labelled",
        "error_rate",
        "low",
        "high",
        "examples",
    ]);
    for slice in &slices.found {
        let examples: Vec<_> = slice.examples.iter().map(|&row| data.ids.get(row)).collect();
        records.push([
            slice.kind.to_string().into(),
            slice.description.clone().into(),
            slice.size.into(),
            slice.labelled.into(),
            slice.error_rate.estimate.into(),
            slice.error_rate.low.into(),
            slice.error_rate.high.into(),
            examples.join(" ").into(),
        ]);
    }
    records
}

/// A class's name, or its number if the classes have none.
fn class<'a>(data: &'a ClassifierData<'_>, class: usize) -> Value<'a> {
    let classes = data.inputs.classes();
    if classes.is_named() { classes.name(class).into() } else { class.into() }
}
