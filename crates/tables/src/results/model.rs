//! A model's scores and explanations.

use std::borrow::Cow;

use faultrank_core::Columns;
use faultrank_explain::Explanation;

use super::records::{Records, Value};
use crate::ids::Ids;

/// `id,score`, and `probability` if there is a way to get it from a score.
pub fn scores<'a>(
    ids: &'a Ids,
    scores: &[f64],
    probability: Option<&dyn Fn(f64) -> Option<f64>>,
) -> Records<'a> {
    let extra = probability.map(|_| "probability");
    let mut records = Records::new(["id", "score"].into_iter().chain(extra));
    for (row, &score) in scores.iter().enumerate() {
        let probability = probability.map(|of_score| of_score(score).into());
        records.push([ids.get(row).into(), score.into()].into_iter().chain(probability));
    }
    records
}

/// `id`, `baseline` and each feature's contribution. A feature with either name gets the prefix
/// `feature.`, as the columns' names must differ.
pub fn explanations<'a>(
    ids: impl IntoIterator<Item = Cow<'a, str>>,
    features: &Columns,
    explanations: &[Explanation],
) -> Records<'a> {
    const OWN: [&str; 2] = ["id", "baseline"];
    let distinct = |name: Cow<'_, str>| {
        let mut name = name.into_owned();
        let is_taken = OWN.contains(&name.as_str());
        while is_taken && features.index(&name).is_ok() {
            name.insert_str(0, "feature.");
        }
        name
    };
    let mut records =
        Records::new(OWN.map(String::from).into_iter().chain(features.names().map(distinct)));
    for (id, explanation) in ids.into_iter().zip(explanations) {
        let amounts = explanation.amounts().iter().map(|&amount| Value::from(amount));
        records.push([id.into(), explanation.baseline().into()].into_iter().chain(amounts));
    }
    records
}
