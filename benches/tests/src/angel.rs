//! The paper's experiment: build 34 of the Angel project.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use faultrank::Silent;
use faultrank::explain::Similarities;
use faultrank::history::{Basis, Method, Questions, Recipe, Study, Subject, Verdict};
use faultrank_bench::{Table, data, duration, fastest, peer, verdict};

const FILE: &str = "native/angel.dataset.csv.gz";
const BUILD: &str = "572642875";

const TOP_FIVE: [&str; 5] =
    ["OwnersExperience", "Age", "AllCommitersExperience", "LastExeTime", "RecentAvgExeTime"];

/// The paper's Table I: two positions, from 1, and their similarity.
const TABLE_I: [(usize, usize, f64); 5] =
    [(1, 2, 0.9563), (1, 3, 0.9948), (2, 3, 0.9509), (1, 4, 0.8330), (1, 35, -0.7225)];

/// From the file to the similarities of every pair of tests, by position.
fn experiment() -> Result<(Study, Similarities)> {
    let questions =
        Questions { subject: Subject::Recorded(BUILD.into()), span: 0, ..Questions::default() };
    let study =
        Study::new(&super::history(FILE)?, &Method::Learned(Recipe::paper()), &questions, &Silent)?;
    let order = &study.snapshot.order;
    let similarities = Similarities::of(&order.explain(order.ranking().order())?)?;
    Ok((study, similarities))
}

pub(crate) fn fidelity() -> Result<()> {
    let (study, similarities) = experiment()?;
    let (order, results) = (&study.snapshot.order, &study.snapshot.results);
    let rows = order.ranking().order();
    let Basis::Model(fit) = order.basis() else { bail!("no model was fitted") };
    let failed = |row: usize| results[row].verdict == Verdict::Failed;
    let failures: Vec<usize> =
        (1..).zip(rows).filter(|&(_, &row)| failed(row)).map(|(at, _)| at).collect();

    let mut ideal = rows.to_vec();
    ideal.sort_by_key(|&row| (!failed(row), results[row].duration.map(f64::to_bits)));
    let positions = order.ranking().positions();
    let mut shifts: Vec<usize> =
        ideal.iter().zip(0..).map(|(&row, at)| positions[row].abs_diff(at)).collect();
    shifts.sort_unstable();

    let top = study.importances.highest(5);
    let top: Vec<&str> = top
        .iter()
        .map(|(name, _)| name.trim_start_matches("TES_PRO_").trim_start_matches("REC_"))
        .collect();
    let shared = top.iter().filter(|name| TOP_FIVE.contains(name)).count();

    let mut table = Table::new(&["Build 34", "Paper", "faultrank"]);
    let split = format!("{} and {}", fit.training_builds, fit.validation_builds);
    table.row(["Training and validation builds", "26 and 7", &split]);
    table.row(["Positions of the failures", "[1, 2, 3]", &format!("{failures:?}")]);
    table.row(["Median shift", "1", &shifts[shifts.len() / 2].to_string()]);
    table.row([
        "Validation NDCG",
        "0.9896",
        &format!("{:.4}", fit.validation_ndcg.context("no NDCG")?),
    ]);
    table.row(["Top five features", &TOP_FIVE.join(", "), &top.join(", ")]);
    let mut ours = Vec::new();
    for (first, second, paper) in TABLE_I {
        let own = similarities.get(first - 1, second - 1).context("an explanation is all zeros")?;
        table.row([
            format!("Similarity {first}-{second}"),
            format!("{paper:.4}"),
            format!("{own:.4}"),
        ]);
        ours.push(own);
    }
    table.print("The paper's experiment");
    let has_pattern =
        ours[..3].iter().all(|&own| own > 0.9 && own > ours[3]) && ours[3] > 0.0 && ours[4] < -0.5;
    println!("\n{}", verdict("The three failures first", failures == [1, 2, 3]));
    println!("{}", verdict(&format!("At least four of the top five ({shared})"), shared >= 4));
    println!("{}", verdict("Failures alike, the fourth less so, the last opposite", has_pattern));
    Ok(())
}

pub(crate) fn speed() -> Result<()> {
    let file = data("ci")?.join(FILE);
    let python: HashMap<String, f64> = peer(super::PEER, [file.as_os_str(), BUILD.as_ref()])?;
    let (seconds, result) = fastest(5, experiment);
    result?;
    let mut table = Table::new(&["pandas, LightGBM and dalex", "faultrank", "Ratio"]);
    let theirs = python["order"] + python["explain"];
    table.row([duration(theirs), duration(seconds), format!("{:.0}x", theirs / seconds)]);
    table.print("The paper's experiment, from the file to Break Down of all 35 tests");
    println!("\nPython takes {} to reach the order alone.", duration(python["order"]));
    Ok(())
}
