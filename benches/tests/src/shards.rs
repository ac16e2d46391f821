//! How even shards are, on the expected durations of real suites.

use anyhow::Result;
use faultrank::Silent;
use faultrank::history::{Builds, Method, Prioritiser, Selection, Shard, Suite};
use faultrank_bench::{Table, verdict};

const HISTORIES: [&str; 8] = [
    "changes/ozone-unit.csv.gz",
    "changes/ozone-integration.csv.gz",
    "changes/ratis.csv.gz",
    "changes/seeded-click.csv.gz",
    "changes/seeded-markdown.csv.gz",
    "tidy/angel.csv",
    "tidy/bcel.csv",
    "tidy/spring-data-redis.csv",
];
const COUNTS: [usize; 5] = [2, 3, 4, 8, 16];

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&["History", "Tests", "2 shards", "3", "4", "8", "16"]);
    let mut worst = 0.0_f64;
    for name in HISTORIES {
        let history = super::history(name)?;
        let mut prioritiser =
            Prioritiser::after(&history, history.ids().len(), Method::default(), &Silent)?;
        let runs = history.builds().last().map_or(&[][..], |build| build.runs());
        let order =
            prioritiser.order(&Suite::new(runs.iter().map(|run| run.test.clone())), &Silent)?;
        let whole = order.plan(&Selection::default())?;
        let longest =
            whole.run.iter().filter_map(|unit| unit.expected_duration).fold(0.0, f64::max);
        let mut row = vec![name.to_owned(), whole.run.len().to_string()];
        for count in COUNTS {
            let share = whole.expected_duration.unwrap_or(0.0) / count as f64;
            if longest > share {
                row.push("one test is longer".into());
                continue;
            }
            let mut furthest = 0.0_f64;
            for number in 1..=count {
                let shard = Some(Shard::new(number, count)?);
                let plan = order.plan(&Selection { shard, ..Selection::default() })?;
                furthest =
                    furthest.max((plan.expected_duration.unwrap_or(0.0) / share - 1.0).abs());
            }
            worst = worst.max(furthest);
            row.push(format!("{:.2}%", 100.0 * furthest));
        }
        table.row(row);
    }
    table.print("The furthest that a shard is from an even share");
    println!("\n{}", verdict(&format!("Within 5% of even ({:.2}%)", 100.0 * worst), worst <= 0.05));
    Ok(())
}
