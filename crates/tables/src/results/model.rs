//! A model's scores and explanations.

use faultrank_core::Columns;
use faultrank_explain::ClassExplanations;
use ndarray::{ArrayView1, ArrayView2};

use super::records::{Records, Value};
use crate::ids::Ids;

/// `id,score`, and `probability` if there are any.
pub fn scores<'a>(
    ids: &'a Ids,
    scores: ArrayView1<'_, f64>,
    probabilities: Option<ArrayView1<'_, f64>>,
) -> Records<'a> {
    let extra = probabilities.map(|_| "probability");
    let mut records = Records::new(["id", "score"].into_iter().chain(extra));
    for (row, &score) in scores.iter().enumerate() {
        let probability = probabilities.map(|all| all[row].into());
        records.push([ids.get(row).into(), score.into()].into_iter().chain(probability));
    }
    records
}

/// `id`, and a column for each class under its number.
pub fn class_scores<'a>(ids: &'a Ids, scores: ArrayView2<'_, f64>) -> Records<'a> {
    let classes = (0..scores.ncols()).map(|class| class.to_string());
    let mut records = Records::new(["id".to_owned()].into_iter().chain(classes));
    for (row, scores) in scores.rows().into_iter().enumerate() {
        let scores = scores.iter().map(|&score| Value::from(score));
        records.push([ids.get(row).into()].into_iter().chain(scores));
    }
    records
}

/// `id`, `class` if there are classes, `baseline` and each feature's contribution. A feature with one
/// of those names gets the prefix `feature.`, as the columns' names must differ.
pub fn explanations<'a>(ids: &'a [String], classes: &[ClassExplanations]) -> Records<'a> {
    let has_classes = classes.iter().any(|own| own.class.is_some());
    let own: &[&str] = if has_classes { &["id", "class", "baseline"] } else { &["id", "baseline"] };
    let first = classes.first().and_then(|class| class.explanations.first());
    let mut records =
        Records::new(header(own, first.map_or(&Columns::unnamed(0), |one| one.columns())));
    for (row, id) in ids.iter().enumerate() {
        for class in classes {
            let explanation = &class.explanations[row];
            let start = [
                Some(id.into()),
                class.class.map(Value::from),
                Some(explanation.baseline().into()),
            ];
            let amounts = explanation.amounts().iter().map(|&amount| Value::from(amount));
            records.push(start.into_iter().flatten().chain(amounts));
        }
    }
    records
}

fn header(own: &[&str], features: &Columns) -> Vec<String> {
    let mut header: Vec<String> = own.iter().map(|&name| name.into()).collect();
    for name in features.names() {
        let mut name = name.into_owned();
        let is_taken = own.contains(&name.as_str());
        while is_taken && features.index(&name).is_ok() {
            name.insert_str(0, "feature.");
        }
        header.push(name);
    }
    header
}
