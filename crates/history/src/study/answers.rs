//! A study in words, for every renderer to share.

use faultrank_explain::{Change, Comparison, Explanation, Figure, Importances, Similarities};

use super::across::Across;
use super::change::{Standing, TestIn};
use super::findings::{Pair, Study};
use super::trend::Trend;
use crate::Basis;

/// One question of a [`Study`], answered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// A fixed name for the kind of question, such as `importance`.
    pub topic: &'static str,
    /// The question.
    pub question: String,
    /// The answer, in a sentence or two.
    pub summary: String,
    /// The figures behind it.
    pub evidence: Evidence<'a>,
}

/// The figures behind an [`Answer`].
#[derive(Clone, Debug)]
pub enum Evidence<'a> {
    /// The summary says it all.
    None,
    /// An importance for each feature.
    Importances(&'a Importances),
    /// One score, taken apart.
    Explanation(&'a Explanation),
    /// The gap between two scores, taken apart, with what the first and the second belong to.
    Comparison(&'a Comparison, [String; 2]),
    /// New values for some features.
    Changes(&'a [Change]),
    /// How alike the explanations are at these positions, which count from 0.
    Similarities(&'a Similarities, &'a [usize]),
    /// Features' shares of the importance, over builds.
    Shares(&'a Trend),
    /// Features' contributions, over builds.
    Contributions(&'a Trend),
    /// Tests' relative positions, over builds.
    Positions(&'a Trend),
}

fn answer<'a>(
    topic: &'static str,
    question: impl Into<String>,
    summary: impl Into<String>,
    evidence: Evidence<'a>,
) -> Answer<'a> {
    Answer { topic, question: question.into(), summary: summary.into(), evidence }
}

impl Standing {
    fn label(&self) -> String {
        if self.verdict.is_some() { format!("build {}", self.build) } else { "next build".into() }
    }
}

impl Study {
    /// Each question with its answer. The topics are `importance`, `position`, `above`, `likelier`,
    /// `lift` and `similarity` within the build, and `drift`, `verdict`, `move`, `contributions` and
    /// `ideal_positions` across builds.
    pub fn answers(&self) -> Vec<Answer<'_>> {
        let standing = Standing::new(TestIn { snapshot: &self.snapshot, row: self.row });
        let ended =
            standing.verdict.map(|verdict| format!(" Its verdict was “{}”.", verdict.as_str()));
        let mut answers = vec![
            answer(
                "importance",
                "Which features shape this order most?",
                self.basis(),
                Evidence::Importances(&self.importances),
            ),
            answer(
                "position",
                format!("Why is “{}” at position {}?", self.test(), standing.position + 1),
                format!(
                    "It scores {}, where the mean over the {} tests is {}.{}",
                    Figure(self.explanation.score()),
                    standing.tests,
                    Figure(self.explanation.baseline()),
                    ended.unwrap_or_default(),
                ),
                Evidence::Explanation(&self.explanation),
            ),
        ];
        if let Some(pair) = &self.pair {
            answers.extend([self.above(pair), self.likelier(pair), self.lift(pair)]);
            answers.push(answer(
                "similarity",
                "Are tests near each other there for like reasons?",
                "The cosine of two explanations is 1 for the same reasons, and −1 for opposite ones.",
                Evidence::Similarities(&self.similarities, &self.compared),
            ));
        }
        answers.extend(self.across.iter().flat_map(|across| self.across_builds(across)));
        answers
    }

    /// The name of the test in question.
    pub fn test(&self) -> &str {
        self.snapshot.order.test(self.row)
    }

    fn basis(&self) -> String {
        match self.snapshot.order.basis() {
            Basis::Rule => format!("The order follows the rule “{}”.", self.method),
            Basis::Experts(shares) => {
                let share = |&(name, share): &(_, f64)| format!("{name} {:.0}%", 100.0 * share);
                let shares: Vec<String> = shares.iter().map(share).collect();
                format!("The order blends experts by their record: {}.", shares.join(", "))
            }
            Basis::Model(fit) => {
                let validated = fit.validation_ndcg.map(|ndcg| {
                    format!(" Its NDCG at 10 on {} later ones is {ndcg:.4}.", fit.validation_builds)
                });
                let (builds, validated) = (fit.training_builds, validated.unwrap_or_default());
                format!("The model was fitted to {builds} failing builds.{validated}")
            }
        }
    }

    fn above<'a>(&self, pair: &'a Pair) -> Answer<'a> {
        let [above, below] = [pair.above, pair.below].map(|row| self.snapshot.order.test(row));
        let summary = match (pair.comparison.gap(), pair.similarity) {
            (0.0, _) => {
                "Their scores tie, so the shorter goes first, or else the first listed.".into()
            }
            (gap, None) => format!("It scores {} more.", Figure(gap)),
            (gap, Some(similarity)) => format!(
                "It scores {} more, and their explanations have a similarity of {similarity:.2}.",
                Figure(gap)
            ),
        };
        let question = format!("Why is “{above}” above “{below}”?");
        answer(
            "above",
            question,
            summary,
            Evidence::Comparison(&pair.comparison, [above.into(), below.into()]),
        )
    }

    fn likelier<'a>(&self, pair: &'a Pair) -> Answer<'a> {
        let name = |row| self.snapshot.order.test(row);
        let Some(found) = &pair.likelier else {
            let summary = "Neither: this method sees the same risk in both.";
            return answer(
                "likelier",
                "Which of the two is likelier to fail?",
                summary,
                Evidence::None,
            );
        };
        answer(
            "likelier",
            format!(
                "Why is “{}” likelier to fail than “{}”?",
                name(found.likelier),
                name(found.other)
            ),
            "With these of the other's values, its risk would be nearer to the other's than to its own.",
            Evidence::Changes(&found.contrast.changes),
        )
    }

    fn lift<'a>(&self, pair: &'a Pair) -> Answer<'a> {
        let test = self.snapshot.order.test(pair.below);
        let question = format!("What would lift “{test}” to position {}?", pair.lift_to + 1);
        let Some(lift) = &pair.lift else {
            let summary = "None found among the values that this suite has.";
            return answer("lift", question, summary, Evidence::None);
        };
        let (from, to) = (lift.positions.0 + 1, lift.positions.1 + 1);
        let summary = format!("With these values it moves from position {from} to {to}.");
        answer("lift", question, summary, Evidence::Changes(&lift.changes))
    }

    fn across_builds<'a>(&self, across: &'a Across) -> [Answer<'a>; 5] {
        let over = |trend: &Trend, what: &str| match (trend.builds.first(), trend.builds.last()) {
            (Some(first), Some(last)) if !trend.series.is_empty() => {
                format!("{what}, from build {first} to {last}.")
            }
            _ => "There is nothing to show for these builds.".to_owned(),
        };
        [
            answer(
                "drift",
                "How has the features' importance drifted?",
                over(&across.drift, "Each feature's share of the importance"),
                Evidence::Shares(&across.drift),
            ),
            self.verdict(across),
            self.movement(across),
            answer(
                "contributions",
                format!("How have the contributions to “{}” changed?", self.test()),
                over(&across.contributions, "What each feature added to its score"),
                Evidence::Contributions(&across.contributions),
            ),
            answer(
                "ideal_positions",
                "Where did the most frequent tests belong in each failing build?",
                over(
                    &across.ideal_positions,
                    "Relative position by hindsight, failures first and then the shortest",
                ),
                Evidence::Positions(&across.ideal_positions),
            ),
        ]
    }

    fn verdict<'a>(&self, across: &'a Across) -> Answer<'a> {
        let test = self.test();
        let Some(change) = &across.verdict_change else {
            let question = format!("Why did “{test}” fail in one build and not in another?");
            return answer(
                "verdict",
                question,
                "Its verdict did not differ in these builds.",
                Evidence::None,
            );
        };
        let (failed, passed) = (&change.failed.build, &change.passed.build);
        let mut summary = String::from(if change.was_foreseen {
            "The features made it look riskier before the failing build, as below."
        } else {
            "It looked hardly riskier before the failing build, so the cause is not in the features."
        });
        if let Some(first) = change.changed.chunks(8).next() {
            let more = change.changed.len() - first.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            summary += &format!(" The later build changed {}{more}.", first.join(", "));
        }
        let question = format!("Why did “{test}” fail in build {failed} and not in {passed}?");
        answer(
            "verdict",
            question,
            summary,
            Evidence::Comparison(
                &change.comparison,
                [change.failed.label(), change.passed.label()],
            ),
        )
    }

    fn movement<'a>(&self, across: &'a Across) -> Answer<'a> {
        let test = self.test();
        let Some(moved) = &across.movement else {
            let summary = "No earlier build listed it.";
            return answer("move", format!("Why did “{test}” move?"), summary, Evidence::None);
        };
        let [from, to] =
            [&moved.from, &moved.to].map(|at| format!("{} of {}", at.position + 1, at.tests));
        let causes = [
            (moved.overtook, "overtaken"),
            (moved.overtaken_by, "that overtook it"),
            (moved.joined, "that joined ahead of it"),
            (moved.left, "that left from ahead of it"),
        ];
        let causes = causes.iter().filter(|cause| cause.0 > 0);
        let causes: String =
            causes.map(|(count, what)| format!(" Tests {what}: {count}.")).collect();
        let summary = format!(
            "It was {from}, and is {to}.{causes} Any change of baseline is the model's own."
        );
        let question = format!("How has “{test}” moved since build {}, and why?", moved.from.build);
        answer(
            "move",
            question,
            summary,
            Evidence::Comparison(&moved.comparison, [moved.to.label(), moved.from.label()]),
        )
    }
}
