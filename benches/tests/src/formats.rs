//! Real reports and published tables, against independent counts and tidy copies.

use anyhow::Result;
use faultrank::Silent;
use faultrank::history::{Backtest, Builds, Counts, Method};
use faultrank::io::history::read_reports;
use faultrank_bench::{data, verdict};

const NATIVE: [(&str, &str); 3] = [
    ("angel.dataset.csv.gz", "angel.csv"),
    ("deeplearning4j.features-engineered.csv", "deeplearning4j.csv"),
    ("paintcontrol.csv.gz", "paintcontrol.csv"),
];

pub(crate) fn run() -> Result<()> {
    println!("\n### Formats\n");
    let expected = faultrank::io::read_table(data("junit/expected.csv")?)?;
    let mut wrong = Vec::new();
    for (row, file) in expected.column("file")?.texts().enumerate() {
        let count = |column| anyhow::Ok(expected.column(column)?.integer(row)? as usize);
        let (tests, failed) = (count("testcases")?, count("failed")? + count("errored")?);
        let skipped = count("skipped")? + count("disabled_by_status")?;
        let counts = Counts {
            tests,
            passed: tests - failed - skipped,
            failed,
            skipped,
            flaky: count("flaky")?,
        };
        let reports = read_reports(&[data("junit")?.join(file)])?;
        let distinct: std::collections::HashSet<_> =
            reports.runs[0].iter().map(|run| &run.test).collect();
        if reports.counts() != counts || tests - distinct.len() != count("duplicate_ids")? {
            wrong.push(file);
        }
    }
    let target =
        format!("{} JUnit reports have their expected counts (wrong: {wrong:?})", expected.rows());
    println!("{}", verdict(&target, wrong.is_empty()));

    // A baseline sees every verdict and duration, and none of a table's own columns.
    let methods: Vec<Method> = vec!["smoothed_rate_per_cost".parse()?];
    let backtest = Backtest { methods, warm_up: 0.0, seed: 0 };
    for (native, tidy) in NATIVE {
        let (published, tidy) =
            (super::history(format!("native/{native}"))?, super::history(format!("tidy/{tidy}"))?);
        let (found, expected) = (backtest.run(&published, &Silent)?, backtest.run(&tidy, &Silent)?);
        let agrees = published.ids().len() == tidy.ids().len()
            && found.cards[0].all == expected.cards[0].all;
        let columns = published.builds()[0].columns().map_or(0, |own| own.columns().len());
        let target = format!(
            "{native} replays as its tidy copy ({columns} own columns, {} withheld)",
            found.withheld.len()
        );
        println!("{}", verdict(&target, agrees));
    }
    Ok(())
}
