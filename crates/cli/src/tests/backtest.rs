//! `faultrank tests backtest`.

use std::io;
use std::path::Path;

use anyhow::Result;
use faultrank::history::{
    Backtest, Builds, Error, Method, Quality, Replayed, Scorecard, replay_orders,
};
use faultrank::io::{CsvWriter, write_text, write_whole};
use faultrank::report::history::backtest_page;
use faultrank::tables::{Records, Value};

use super::options::{Columns, METHODS, Source, Tuning, note_withheld};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct BacktestMethods {
    #[command(flatten)]
    source: Source,
    #[arg(long, value_delimiter = ',', help = format!("One or more of {METHODS} [default: all]"))]
    method: Vec<Method>,
    /// The share of the builds, the earliest ones, that is learned from but not scored
    #[arg(long, default_value_t = 0.7, value_name = "SHARE")]
    warm_up: f64,
    /// Fit a learned method again once the failing builds have grown by this share; at 0, for every
    /// build, as in the paper
    #[arg(long, default_value_t = 0.1, value_name = "SHARE")]
    refit_growth: f64,
    /// Write the first method's order for every build, as build,rank,test
    #[arg(long, value_name = "FILE")]
    orders: Option<OutputPath>,
    /// Write the share of failures caught against the share of time spent, for each method
    #[arg(long, value_name = "FILE")]
    curves: Option<OutputPath>,
    /// Also write a page with the figures and their charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    columns: Columns,
}

impl BacktestMethods {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let builds = self.columns.open(self.source.path(), context)?;
        let methods = if self.method.is_empty() { Method::all() } else { self.method };
        let tuned = |method| self.tuning.apply(method).with_refit_growth(self.refit_growth);
        let mut methods: Vec<Method> = methods.into_iter().map(tuned).collect();
        methods.dedup_by(|a, b| a.name() == b.name());
        let backtest = Backtest { methods, warm_up: self.warm_up, seed: context.seed };
        let Replayed { cards, withheld, .. } = backtest.run(&*builds, &context.progress())?;
        note_withheld(&withheld, context);
        if cards[0].all.is_none() {
            context.note("no scored build has a failure and a second test; try --warm-up 0");
        }
        if let Some(path) = &self.orders {
            write_orders(path, &*builds, backtest.methods[0].clone(), context)?;
        }
        if let Some(path) = &self.curves {
            faultrank::io::save(path, &curves(&cards))?;
        }
        if let Some(path) = &self.report {
            let title = self.source.path().file_name().unwrap_or_default().to_string_lossy();
            write_text(path, &backtest_page(&cards, &title).to_html())?;
        }
        context.print(&records(&cards))
    }
}

fn write_orders(path: &Path, builds: &dyn Builds, method: Method, context: &Context) -> Result<()> {
    Ok(write_whole(path, |out| {
        let mut writer = CsvWriter::new(out, ["build", "rank", "test"])?;
        let replayed = replay_orders(builds, method, &context.progress(), |build, order| {
            let row =
                |(rank, test): (usize, &str)| writer.row([build.into(), rank.into(), test.into()]);
            (1..).zip(order.tests()).try_for_each(row).map_err(|cause| Error::Source(cause.into()))
        });
        replayed.map_err(io::Error::other)
    })?)
}

fn records(cards: &[Scorecard]) -> Records<'_> {
    const FIGURES: [&str; 5] = ["builds", "apfd", "apfdc", "time_to_first_failure", "caught_at_25"];
    let figures = |quality: &Option<Quality>| match quality {
        Some(own) => {
            let means = [own.apfd, own.apfdc, own.time_to_first_failure, own.caught[25]];
            [own.builds.into()].into_iter().chain(means.map(Value::from)).collect()
        }
        None => [vec![0.into()], vec![Value::Missing; 4]].concat(),
    };
    let of_new = FIGURES.map(|name| format!("new_{name}"));
    let mut records =
        Records::new(["method"].into_iter().chain(FIGURES).map(String::from).chain(of_new));
    for card in cards {
        records
            .push([vec![(&card.method).into()], figures(&card.all), figures(&card.new)].concat());
    }
    records
}

fn curves(cards: &[Scorecard]) -> Records<'_> {
    let mut records = Records::new(["method", "percent_of_time", "caught", "new_caught"]);
    for card in cards {
        for percent in 0..=100_usize {
            let [all, new] =
                [&card.all, &card.new].map(|own| own.as_ref().map(|own| own.caught[percent]));
            records.push([(&card.method).into(), percent.into(), all.into(), new.into()]);
        }
    }
    records
}
