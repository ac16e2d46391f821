//! Real reports and published tables, against independent counts and tidy copies.

use anyhow::Result;
use faultrank::Silent;
use faultrank::ci::read_reports;
use faultrank::history::{Backtest, Builds, Counts, Method};
use faultrank_bench::{data, verdict};

const NATIVE: [(&str, &str); 3] = [
    ("angel.dataset.csv.gz", "angel.csv"),
    ("deeplearning4j.features-engineered.csv", "deeplearning4j.csv"),
    ("paintcontrol.csv.gz", "paintcontrol.csv"),
];

/// Each with its passed, failed and skipped tests.
const DOTNET: [(&str, [usize; 3]); 4] = [
    ("dotnet-trx.trx", [5, 5, 1]),
    ("dotnet-xunitv3.trx", [1, 3, 0]),
    ("dotnet-nunit.xml", [3, 5, 1]),
    ("xunit-pickles.xml", [3, 1, 0]),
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
        let distinct: std::collections::HashSet<_> = reports.runs().map(|run| &run.test).collect();
        if reports.counts() != counts || tests - distinct.len() != count("duplicate_ids")? {
            wrong.push(file);
        }
    }
    let target =
        format!("{} JUnit reports have their expected counts (wrong: {wrong:?})", expected.rows());
    println!("{}", verdict(&target, wrong.is_empty()));

    for (file, expected) in DOTNET {
        let Counts { passed, failed, skipped, .. } =
            read_reports(&[data("dotnet")?.join(file)])?.counts();
        println!(
            "{}",
            verdict(
                &format!("{file} has its expected counts"),
                [passed, failed, skipped] == expected
            )
        );
    }

    // A baseline sees every verdict and duration, and none of a table's own columns.
    let methods: Vec<Method> = vec!["smoothed_rate_per_cost".parse()?];
    let backtest = Backtest { methods, warm_up: 0.0, ..Backtest::default() };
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
