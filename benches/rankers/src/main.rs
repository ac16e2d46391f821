//! Fitting and scoring, beside LightGBM, XGBoost, scikit-learn, YDF, lleaves and, with its feature, hessboost.
//!
//! Arguments choose cases by any part of `learner/shape`.

mod contestant;
mod data;
#[cfg(feature = "hessboost")]
mod hessboost;

use std::path::Path;

use anyhow::{Result, ensure};
use faultrank_bench::{THREADS, Table, duration, peer, wanted};
use faultrank_core::Ranker;

use crate::contestant::{Outcome, time_scoring};
use crate::data::Part;

/// Each of our learners, its peer, and the shapes of `shapes.py` that they meet on.
const CASES: &[(&str, &str, &[&str])] = &[
    (
        "lightgbm",
        "LightGBM",
        &[
            "fashion-shifted",
            "9324x2234",
            "300x20",
            "5000x5000",
            "10000x100",
            "20000x100",
            "50000x150",
            "1000000x50",
            "50000x100-f64-by-column",
            "50000x100-some-missing",
            "50000x200-mostly-missing",
            "50000x200-mostly-constant",
            "200000x20-categories-10",
            "200000x20-categories-5000",
            "200000x20-categories-5000-skewed",
            "20000x12-categories-10-and-5000",
            "100000x14-categories-10-mostly",
            "100000x24-categories-mostly",
        ],
    ),
    (
        "lambdamart",
        "LightGBM ranker",
        &["angel-1", "angel-2", "angel-3", "angel-4", "angel-5", "100000x100-groups"],
    ),
    ("xgboost", "XGBoost", &["fashion-shifted", "100000x50"]),
    ("forest", "scikit-learn forest", &["fashion-shifted", "100000x50"]),
    ("logistic", "scikit-learn logistic", &["fashion-shifted", "100000x50"]),
];

/// The shapes that YDF and lleaves score too.
const FOR_SCORING_ENGINES: [&str; 3] = ["fashion-shifted", "10000x100", "50000x100-some-missing"];

struct Tables {
    fitting: Table,
    scoring: Table,
    imported: Table,
    engines: Table,
}

fn main() -> Result<()> {
    if let [_, flag, tool, folder] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == contestant::TURN
    {
        return Ok(serde_json::to_writer(
            std::io::stdout(),
            &contestant::take_turn(tool, folder.as_ref())?,
        )?);
    }
    faultrank_bench::start()?;
    let mut tables = Tables {
        fitting: Table::new(&[
            "Ranker",
            "Data",
            "Fit",
            "Peer",
            "Its fit",
            "Speed-up",
            "Quality, ours / peer",
            "MB, ours / peer",
            "2 threads over 1",
        ]),
        scoring: Table::new(&["Ranker", "Data", "A row", "Peer", "Its time", "Speed-up"]),
        imported: Table::new(&["Data", "A row, in a batch", "LightGBM", "Speed-up", "A row alone"]),
        engines: Table::new(&["Data", "A row", "Peer", "Its time", "Speed-up", "Its quality"]),
    };
    for &(learner, peer_name, shapes) in CASES {
        for shape in shapes.iter().filter(|shape| wanted(&format!("{learner}/{shape}"))) {
            eprintln!("{learner}/{shape}");
            run(learner, peer_name, shape, &mut tables)?;
        }
    }
    tables.fitting.print("Fitting; quality is held-out AUC, or NDCG@10 for LambdaMART");
    tables.scoring.print("Scoring a batch, each tool with its own model");
    tables.imported.print("Scoring LightGBM's model");
    tables
        .engines
        .print("Scoring LightGBM's model, beside lleaves with that model and YDF with its own");
    Ok(())
}

fn run(learner: &str, peer_name: &str, shape: &str, tables: &mut Tables) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    peer::<serde::de::IgnoredAny>(
        concat!(env!("CARGO_MANIFEST_DIR"), "/shapes.py"),
        [Path::new(shape), folder],
    )?;
    let test = Part::read(folder, "test")?;
    let ours = contestant::rust(learner, folder, THREADS)?;
    let alone = contestant::rust(learner, folder, 1)?;
    ensure!(ours.scores == alone.scores, "the number of threads changed the scores");

    let mut peers = vec![(peer_name, contestant::python(peer_name, folder)?)];
    if peer_name.starts_with("LightGBM") {
        score_imported(shape, folder, &test, &peers[0].1, tables)?;
    }
    if learner == "lightgbm" {
        peers.push(("LightGBM quantised", contestant::python("LightGBM quantised", folder)?));
    }
    if cfg!(feature = "hessboost")
        && learner == "lightgbm"
        && !test.features.columns().has_categories()
    {
        peers.push(("hessboost", contestant::rust("hessboost", folder, THREADS)?));
    }
    let per_row = |outcome: &Outcome| duration(outcome.score_seconds / test.targets.len() as f64);
    for (name, theirs) in peers {
        tables.fitting.row([
            learner,
            shape,
            &duration(ours.fit_seconds),
            name,
            &duration(theirs.fit_seconds),
            &times(theirs.fit_seconds / ours.fit_seconds),
            &format!("{:.4} / {:.4}", test.quality(&ours.scores)?, test.quality(&theirs.scores)?),
            &format!("{} / {}", ours.peak_kilobytes / 1024, theirs.peak_kilobytes / 1024),
            &times(alone.fit_seconds / ours.fit_seconds),
        ]);
        let speed_up = times(theirs.score_seconds / ours.score_seconds);
        tables.scoring.row([learner, shape, &per_row(&ours), name, &per_row(&theirs), &speed_up]);
    }
    Ok(())
}

fn score_imported(
    shape: &str,
    folder: &Path,
    test: &Part,
    theirs: &Outcome,
    tables: &mut Tables,
) -> Result<()> {
    let model = faultrank_rankers::import::lightgbm(&std::fs::read_to_string(
        folder.join("lightgbm.txt"),
    )?)?;
    let (seconds, scores) = time_scoring(|| model.score(&test.checked_features()?));
    ensure!(scores?.iter().zip(&theirs.scores).all(|(a, b)| (a - b).abs() < 1e-9), "scores differ");

    let rows: Vec<_> =
        (0..test.targets.len().min(2000)).map(|row| test.features.row(row)).collect();
    let (alone, _) =
        time_scoring(|| rows.iter().map(|row| model.score_row(row)).sum::<Result<f64, _>>());
    let per_row = |seconds: f64| duration(seconds / test.targets.len() as f64);
    let speed_up = times(theirs.score_seconds / seconds);
    tables.imported.row([
        shape,
        &per_row(seconds),
        &per_row(theirs.score_seconds),
        &speed_up,
        &duration(alone / rows.len() as f64),
    ]);
    if FOR_SCORING_ENGINES.contains(&shape) {
        for (name, theirs) in contestant::scoring_engines(folder)? {
            // Ours is timed again, straight after each, since the host's speed drifts.
            let (seconds, _) = time_scoring(|| model.score(&test.checked_features()?));
            tables.engines.row([
                shape,
                &per_row(seconds),
                name,
                &per_row(theirs.seconds),
                &times(theirs.seconds / seconds),
                &format!("{:.4}", test.quality(&theirs.scores)?),
            ]);
        }
    }
    Ok(())
}

fn times(ratio: f64) -> String {
    format!("{ratio:.1}×")
}
