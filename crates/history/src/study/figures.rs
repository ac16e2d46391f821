//! A study as rows of figures.

use serde::{Serialize, Serializer};

use super::answers::{Answer, Evidence};
use super::findings::Study;

/// An answer in words, or one of the figures behind it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudyRow {
    /// The answer's [topic](Answer::topic).
    pub topic: &'static str,
    /// The feature or test that the figure is about.
    pub name: Option<String>,
    /// The build, for a figure that is followed across builds.
    pub build: Option<String>,
    /// The feature's value.
    pub value: Option<f64>,
    /// The value that it is compared with.
    pub other_value: Option<f64>,
    /// The importance, contribution or similarity.
    pub amount: Option<f64>,
    /// The question and its answer, on a topic's first row.
    pub text: Option<String>,
}

impl Study {
    /// For each answer, a row with its words and then a row for each of its figures.
    pub fn rows(&self) -> Vec<StudyRow> {
        self.answers().iter().flat_map(rows_of).collect()
    }
}

impl Serialize for Study {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rows().serialize(serializer)
    }
}

fn rows_of(answer: &Answer<'_>) -> Vec<StudyRow> {
    let topic = answer.topic;
    let text = Some(format!("{} {}", answer.question, answer.summary));
    let mut rows = vec![StudyRow { topic, text, ..StudyRow::default() }];
    let mut add = |name: &str, build: Option<&String>, [value, other_value, amount]: [_; 3]| {
        let (name, build) = (Some(name.to_owned()), build.cloned());
        rows.push(StudyRow { topic, name, build, value, other_value, amount, text: None });
    };
    match answer.evidence {
        Evidence::None => {}
        Evidence::Importances(importances) => {
            for (name, amount) in importances.highest(usize::MAX) {
                add(&name, None, [None, None, Some(amount)]);
            }
        }
        Evidence::Explanation(explanation) => {
            add("baseline", None, [None, None, Some(explanation.baseline())]);
            for part in explanation.largest(usize::MAX) {
                add(&part.name, None, [part.value, None, Some(part.amount)]);
            }
        }
        Evidence::Comparison(comparison, _) => {
            add("baseline", None, [None, None, Some(comparison.baseline_shift())]);
            for part in comparison.largest(usize::MAX) {
                let (value, other) = part.values.unzip();
                add(&part.name, None, [value, other, Some(part.amount)]);
            }
        }
        Evidence::Changes(changes) => {
            for change in changes {
                add(&change.name, None, [Some(change.from), Some(change.to), None]);
            }
        }
        Evidence::Similarities(similarities, positions) => {
            for a in 0..positions.len() {
                for b in a + 1..positions.len() {
                    let [first, second] = [a, b].map(|at| Some(positions[at] as f64 + 1.0));
                    add("ranks", None, [first, second, similarities.get(a, b)]);
                }
            }
        }
        Evidence::Shares(trend) | Evidence::Contributions(trend) | Evidence::Positions(trend) => {
            for series in &trend.series {
                let points = trend.builds.iter().zip(&series.values);
                for (build, &amount) in points.filter(|(_, amount)| amount.is_some()) {
                    add(&series.name, Some(build), [None, None, amount]);
                }
            }
        }
    }
    rows
}
