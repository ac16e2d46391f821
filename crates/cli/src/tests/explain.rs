//! `faultrank tests explain`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use faultrank::history::{Answer, Evidence, Method, Questions, Study, Subject};
use faultrank::io::history::read_suite;
use faultrank::io::write_text;
use faultrank::report::history::study_page;
use faultrank::tables::{Records, Value};

use super::options::{Changes, Columns, METHODS, Source, Tuning};
use crate::context::Format;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    source: Source,
    /// Explain the order that this recorded build would have had [default: the next build's]
    #[arg(long, value_name = "ID", conflicts_with_all = ["tests", "changed", "git_range"])]
    build: Option<String>,
    /// The next build's tests, as for `tests order` [default: every test in the history]
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// The test to explain [default: the first in the order]
    #[arg(long)]
    test: Option<String>,
    /// The test to compare it with [default: the last in the order]
    #[arg(long, value_name = "TEST")]
    versus: Option<String>,
    /// Ask what would lift the lower of the two to this position
    #[arg(long, default_value = "1", value_name = "POSITION")]
    lift_to: NonZeroUsize,
    /// The features that may change to lift it [default: all but age and runs]
    #[arg(long, value_delimiter = ',', value_name = "FEATURE")]
    may_change: Vec<String>,
    /// The earlier build to compare with [default: the latest that suits each question]
    #[arg(long, value_name = "ID")]
    earlier: Option<String>,
    /// How many builds to look back over; 0 asks nothing across builds
    #[arg(long, default_value_t = Questions::default().span, value_name = "BUILDS")]
    span: usize,
    /// Also write a page with every answer and its chart
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[arg(long, default_value = "default", help = METHODS)]
    method: Method,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    columns: Columns,
}

impl Explain {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let method = self.tuning.apply_strictly(self.method)?;
        let builds = self.columns.open(self.source.path(), context)?;
        let subject = match self.build {
            Some(id) => Subject::Recorded(id),
            None => Subject::Next {
                suite: self.tests.map(read_suite).transpose()?,
                changed: self.changes.read()?,
            },
        };
        let questions = Questions {
            subject,
            test: self.test,
            versus: self.versus,
            lift_to: self.lift_to.get() - 1,
            may_change: self.may_change,
            earlier: self.earlier,
            span: self.span,
        };
        let study = Study::new(&*builds, &method, &questions, &context.progress())?;
        if let Some(path) = &self.report {
            write_text(path, &study_page(&study).to_html())?;
        }
        let answers = study.answers();
        if context.format() == Format::Table {
            return context
                .print_text(Vec::from_iter(answers.iter().map(Answer::to_string)).join("\n\n"));
        }
        let mut records =
            Records::new(["topic", "name", "build", "value", "other_value", "amount", "text"]);
        answers.iter().for_each(|answer| add_rows(answer, &mut records));
        context.print(&records)
    }
}

/// Adds a row with the answer in words, and a row for each of its figures.
fn add_rows<'a>(answer: &Answer<'a>, records: &mut Records<'a>) {
    let blanks = std::iter::repeat_n(Value::Missing, 5);
    let text = format!("{} {}", answer.question, answer.summary);
    records.push([answer.topic.into()].into_iter().chain(blanks).chain([text.into()]));
    let mut add = |name: Value<'a>, build: Option<&'a String>, numbers: [Option<f64>; 3]| {
        let numbers = numbers.map(Value::from);
        let labels = [answer.topic.into(), name, build.into()];
        records.push(labels.into_iter().chain(numbers).chain([Value::Missing]));
    };
    match answer.evidence {
        Evidence::None => {}
        Evidence::Importances(importances) => {
            for (name, amount) in importances.highest(usize::MAX) {
                add(name.into(), None, [None, None, Some(amount)]);
            }
        }
        Evidence::Explanation(explanation) => {
            add("baseline".into(), None, [None, None, Some(explanation.baseline())]);
            for part in explanation.largest(usize::MAX) {
                add(part.name.into(), None, [part.value, None, Some(part.amount)]);
            }
        }
        Evidence::Comparison(comparison, _) => {
            add("baseline".into(), None, [None, None, Some(comparison.baseline_shift())]);
            for part in comparison.largest(usize::MAX) {
                let (value, other) = part.values.unzip();
                add(part.name.into(), None, [value, other, Some(part.amount)]);
            }
        }
        Evidence::Changes(changes) => {
            for change in changes {
                add((&change.name).into(), None, [Some(change.from), Some(change.to), None]);
            }
        }
        Evidence::Similarities(similarities, positions) => {
            for (a, b) in
                (0..positions.len()).flat_map(|a| (a + 1..positions.len()).map(move |b| (a, b)))
            {
                let [first, second] = [a, b].map(|at| Some(positions[at] as f64 + 1.0));
                add("ranks".into(), None, [first, second, similarities.get(a, b)]);
            }
        }
        Evidence::Shares(trend) | Evidence::Contributions(trend) | Evidence::Positions(trend) => {
            for series in &trend.series {
                for (build, &amount) in
                    trend.builds.iter().zip(&series.values).filter(|(_, own)| own.is_some())
                {
                    add((&series.name).into(), Some(build), [None, None, amount]);
                }
            }
        }
    }
}
