//! Time per suite, per question and per tree.

use anyhow::Result;
use faultrank_bench::{Table, data, duration, fastest, peer, verdict};
use faultrank_core::{Examples, Features, Ranker, Silent, seeded};
use faultrank_isonoise::{
    Counts, Exchange, Isonoise, Label, MAX_INPUTS, MAX_TESTS, Posterior, Suite, Test, Trial,
};
use faultrank_rankers::exact::ExactTree;
use ndarray::{Array2, s};
use rand::Rng;
use rayon::prelude::*;
use serde::Deserialize;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");

/// Every so many suites are timed, since the peer takes a good part of a second for each.
const STRIDE: usize = 23;

#[derive(Deserialize)]
struct Checked {
    seconds: f64,
    found: usize,
    questions: usize,
}

/// Both sides check the same suites, two at a time.
pub(crate) fn isonoise(trials: &[Trial]) -> Result<()> {
    let some: Vec<&Trial> = trials.iter().step_by(STRIDE).collect();
    let check = || some.par_iter().map(|trial| trial.run(&Isonoise::default())).sum();
    let (seconds, counts): (f64, Result<Counts, _>) = fastest(5, check);
    let counts = counts?;
    let ours = Checked { seconds, found: counts.found(), questions: counts.questions };
    let file = data(crate::SUITES)?.display().to_string();
    let theirs: Checked = peer(PEER, ["isonoise", &file, &STRIDE.to_string()])?;

    let mut table = Table::new(&["ISONOISE", "Time per suite", "Found", "Questions"]);
    for (name, run) in [("faultrank", &ours), ("scikit-learn", &theirs)] {
        let found = format!("{} of {}", run.found, counts.wrong());
        table.row([
            name.into(),
            duration(run.seconds / some.len() as f64),
            found,
            run.questions.to_string(),
        ]);
    }
    table.print(&format!("ISONOISE on {} suites", some.len()));
    let ratio = theirs.seconds / ours.seconds;
    println!("\n{ratio:.0}x; {}", verdict("at least 200x", ratio >= 200.0));
    Ok(())
}

pub(crate) fn next_question(trials: &[Trial]) -> Result<()> {
    let mut table = Table::new(&["Suites", "Questions timed", "Median", "Slowest", "Target"]);
    let mut add = |name: String, trials: &[&Trial], budget: usize, target: Option<f64>| {
        let times = trials.iter().map(|trial| question_times(trial, budget));
        let mut times = times.collect::<Result<Vec<_>>>()?.concat();
        times.sort_by(f64::total_cmp);
        let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
        let met = target.map_or("-".into(), |limit| verdict(&duration(limit), slowest <= limit));
        table.row([name, times.len().to_string(), duration(median), duration(slowest), met]);
        anyhow::Ok(())
    };
    let full: Vec<&Trial> = trials.iter().filter(|t| t.truth().len() == 21).step_by(3).collect();
    add("21 tests, Codeflaws".into(), &full, 20, Some(5e-3))?;
    let sizes = [(21, 6, Some(5e-3)), (21, 100, None), (128, 3, None), (1000, 3, Some(1.0))];
    for (tests, inputs, target) in
        sizes.into_iter().chain([(1000, 100, Some(1.0)), (20_000, 3, None)])
    {
        let budget = if tests * inputs > 5000 { 1 } else { 120 };
        add(
            format!("{tests} tests of {inputs} inputs"),
            &[&generated(tests, inputs)?],
            budget,
            target,
        )?;
    }
    table.print("The default's first question, on starting or resuming");
    Ok(())
}

fn question_times(trial: &Trial, budget: usize) -> Result<Vec<f64>> {
    let posterior = Posterior::default();
    let (mut exchange, mut times) = (Exchange::new(trial.suite().clone(), &posterior), Vec::new());
    while times.len() < budget {
        let afresh = || Exchange::new(exchange.transcript().clone(), &posterior).next_question();
        let (seconds, question) = fastest(2, afresh);
        times.push(seconds);
        let Some(question) = question? else { break };
        exchange.answer(question.row, trial.truth()[question.row])?;
    }
    Ok(times)
}

/// Whole checks at ten times the size, and the wait between questions at the limit.
pub(crate) fn growth() -> Result<()> {
    let mut table =
        Table::new(&["Tests", "Check", "Wrong labels found", "Questions", "ISONOISE's ranking"]);
    for tests in [200, 2000, MAX_TESTS] {
        let trial = generated(tests, 3)?;
        let (seconds, counts) = fastest(1, || trial.run(&Posterior::default()));
        let counts = counts?;
        let paper = match tests <= Isonoise::MAX_TESTS {
            true => duration(fastest(1, || Isonoise::default().disagreements(trial.suite())).0),
            false => "over its limit".into(),
        };
        let found = format!("{} of {}", counts.found(), counts.wrong());
        table.row([
            tests.to_string(),
            duration(seconds),
            found,
            counts.questions.to_string(),
            paper,
        ]);
    }
    table.print("A whole check of tests with three inputs");

    let mut table = Table::new(&["Suite", "First question", "Slowest of the next 100", "Target"]);
    for inputs in [3, MAX_INPUTS] {
        let trial = generated(MAX_TESTS, inputs)?;
        let mut exchange = Exchange::new(trial.suite().clone(), Posterior::default());
        let mut times = Vec::new();
        while times.len() <= 100 {
            let (seconds, question) = fastest(1, || exchange.next_question());
            times.push(seconds);
            let Some(question) = question? else { break };
            exchange.answer(question.row, trial.truth()[question.row])?;
        }
        let slowest = times[1..].iter().copied().fold(0.0, f64::max);
        let suite = format!("{MAX_TESTS} tests of {inputs} inputs");
        table.row([suite, duration(times[0]), duration(slowest), verdict("0.1 s", slowest <= 0.1)]);
    }
    table.print("The default's questions at the limit");
    Ok(())
}

/// Random tests with a bug in one corner, and a tenth of their labels wrong.
fn generated(tests: usize, inputs: usize) -> Result<Trial> {
    let rng = &mut seeded(0, 0);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for row in 0..tests {
        let values: Vec<i64> = (0..inputs).map(|_| rng.random_range(-1000..1000)).collect();
        let label = Label::failing_if(row == 0 || (values[0] > 100 && values[1] < values[2]));
        let given = if row > 0 && rng.random_bool(0.1) { !label } else { label };
        rows.push((Test::new(values.iter().copied(), values[0] * values[1]), given));
        truth.push(label);
    }
    Ok(Trial::new("generated", 0.1, Suite::new(rows, 0)?, truth)?)
}

#[derive(Deserialize)]
struct Fitted {
    seconds: f64,
    accuracy: f64,
}

pub(crate) fn exact_tree() -> Result<()> {
    let mut table =
        Table::new(&["Rows x columns", "faultrank", "scikit-learn", "Ratio", "Held-out accuracy"]);
    let path = std::env::temp_dir().join(format!("faultrank-tree-{}.npy", std::process::id()));
    for (rows, columns) in [(300, 10), (50_000, 20), (2000, 500)] {
        // The first column is the target, and the second half of the rows is held out.
        let rng = &mut seeded(0, 0);
        let mut all = Array2::from_shape_simple_fn((2 * rows, columns + 1), || rng.random::<f32>());
        for mut row in all.outer_iter_mut() {
            row[0] = f32::from(row[1] * row[2] + 0.3 * row[3] + 0.3 * row[0] > 0.5);
        }
        faultrank_io::write_npy(&path, all.view())?;
        let theirs: Fitted = peer(PEER, ["tree".as_ref(), path.as_os_str()])?;
        std::fs::remove_file(&path)?;

        let targets: Vec<f64> = all.column(0).iter().map(|&target| target.into()).collect();
        let features = Features::unnamed(all.slice(s![..rows, 1..]))?;
        let examples = Examples::new(&features, &targets[..rows])?;
        let (seconds, model) = fastest(3, || ExactTree::default().train(&examples, &Silent));
        let scores = model?.score(&Features::unnamed(all.slice(s![rows.., 1..]))?)?;
        let right =
            scores.iter().zip(&targets[rows..]).filter(|(score, y)| score.round() == **y).count();
        table.row([
            format!("{rows} x {columns}"),
            duration(seconds),
            duration(theirs.seconds),
            format!("{:.1}x", theirs.seconds / seconds),
            format!("{:.3} against {:.3}", right as f64 / rows as f64, theirs.accuracy),
        ]);
    }
    table.print("Fitting one exact tree");
    Ok(())
}
