//! `faultrank labels rank`.

use anyhow::Result;
use faultrank::Ranking;
use faultrank::io::{Records, Value};

use super::options::{Method, Settings, SuiteArgs};
use crate::Context;

#[derive(clap::Args)]
pub(crate) struct Rank {
    #[command(flatten)]
    suite: SuiteArgs,
    /// What the score is
    #[arg(long, default_value = "posterior", ignore_case = true)]
    method: Method,
    #[command(flatten)]
    settings: Settings,
}

impl Rank {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let file = self.suite.read(context)?;
        let (ranking, cell): (Ranking, fn(f64) -> Value<'static>) = match self.method {
            Method::Posterior => (self.settings.posterior().rank(file.suite())?, Value::from),
            Method::Isonoise => {
                let counts =
                    self.settings.isonoise(context.seed, None).disagreements(file.suite())?;
                let scores = counts.into_iter().map(|count| count as f64).collect();
                (Ranking::new(scores)?, |count| Value::Integer(count as i64))
            }
        };
        let mut records = Records::new(["rank", "row", "score", "given"]);
        for ((row, score), rank) in ranking.iter().zip(1_usize..) {
            let given = file.suite().labels()[row].to_string();
            records.push([rank.into(), file.id(row), cell(score), given.into()]);
        }
        context.print(&records)
    }
}
