//! What a plan's labels are worth, how often intervals cover, and what can be accepted unseen.

use anyhow::Result;
use faultrank_bench::{Table, verdict};
use faultrank_core::{Silent, seeded};
use faultrank_inputs::{
    Candidates, Error, Estimate, Goal, Labels, Plan, Request, accept, estimate,
};
use faultrank_stats::{Interval, mean};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::subject::{NAMES, Subject};

const SEEDS: u64 = 1000;

/// The seeds for a study that fits the default many times. `FAULTRANK_SEEDS` sets another number.
fn seeds_with_fits() -> u64 {
    std::env::var("FAULTRANK_SEEDS").ok().and_then(|seeds| seeds.parse().ok()).unwrap_or(200)
}

fn for_seeds<T: Send>(seeds: u64, run: impl Fn(u64) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
    (0..seeds).into_par_iter().map(run).collect()
}

/// A plan of one batch, and its labels.
fn one_batch(
    subject: &Subject,
    candidates: &Candidates<'_, '_>,
    request: Request,
) -> Result<(Plan, Labels)> {
    let mut plan = Plan::default();
    let batch = plan.draw(candidates, &Labels::none(subject.rows()), request)?;
    let rows: Vec<usize> = batch.inputs.iter().map(|input| input.row).collect();
    Ok((plan, subject.labels_of(&rows)))
}

fn random_labels(subject: &Subject, count: usize, seed: u64) -> Labels {
    subject.labels_of(
        &rand::seq::index::sample(&mut seeded(seed, 9), subject.rows(), count).into_vec(),
    )
}

fn accuracy(subject: &Subject) -> f64 {
    1.0 - subject.mistakes() as f64 / subject.rows() as f64
}

fn covers(interval: Interval, truth: f64) -> bool {
    interval.low - 1e-9 <= truth && truth <= interval.high + 1e-9
}

fn coverage(subject: &Subject, estimates: &[Estimate]) -> f64 {
    let covered = estimates.iter().filter(|own| covers(own.accuracy, accuracy(subject)));
    covered.count() as f64 / estimates.len() as f64
}

/// The squared error of a simple random sample of this size, over that of the estimates.
fn worth(subject: &Subject, estimates: &[Estimate], labels: usize) -> Result<f64> {
    let (truth, rows, labels) = (accuracy(subject), subject.rows() as f64, labels as f64);
    let errors: Vec<f64> =
        estimates.iter().map(|own| (own.accuracy.estimate - truth).powi(2)).collect();
    Ok(truth * (1.0 - truth) / labels * (rows - labels) / (rows - 1.0) / mean(&errors)?)
}

fn geometric_mean(values: &[f64]) -> Result<f64> {
    Ok(mean(&values.iter().map(|value| value.ln()).collect::<Vec<_>>())?.exp())
}

/// Batches of this size with the default goal, each ranked with the labels so far.
fn four_batches(subject: &Subject, first: &Candidates<'_, '_>, seed: u64) -> Result<Estimate> {
    let request = Request { size: 50, goal: Goal::Both, seed };
    let (mut plan, mut labels) = one_batch(subject, first, request)?;
    for _ in 1..4 {
        let batch = plan.next(&subject.inputs, &labels, request, &Silent)?;
        let is_new = |row| batch.inputs.iter().any(|input| input.row == row);
        labels = subject.labels.only(|row| labels.classes()[row].is_some() || is_new(row));
    }
    Ok(estimate(&subject.inputs, &labels, Some(&plan))?)
}

pub(crate) fn run_worth() -> Result<()> {
    let mut table = Table::new(&[
        "Subject",
        "`accuracy`: worth of a label",
        "`both`: worth of a label",
        "`both`: mistakes, of the top margin's",
        "`both`: coverage",
    ]);
    let [mut accuracy_worths, mut worths, mut shares] = [const { Vec::new() }; 3];
    for name in NAMES {
        let subject = Subject::read(name)?;
        let candidates = Candidates::new(&subject.inputs, &subject.by_default()?)?;
        let single = for_seeds(4 * SEEDS, |seed| {
            let (plan, labels) = one_batch(
                &subject,
                &candidates,
                Request { size: 200, goal: Goal::Accuracy, seed },
            )?;
            Ok(estimate(&subject.inputs, &labels, Some(&plan))?)
        })?;
        let both = for_seeds(seeds_with_fits(), |seed| four_batches(&subject, &candidates, seed))?;
        let found = mean(&both.iter().map(|own| own.mistakes_found as f64).collect::<Vec<_>>())?;
        let share =
            found / subject.mistakes_among(subject.by_margin()?.into_iter().take(200)) as f64;
        let [accuracy_worth, both_worth] =
            [worth(&subject, &single, 200)?, worth(&subject, &both, 200)?];
        table.row([
            name.into(),
            format!("{accuracy_worth:.2}"),
            format!("{both_worth:.2}"),
            format!("{:.0}%", 100.0 * share),
            format!("{:.1}%", 100.0 * coverage(&subject, &both)),
        ]);
        accuracy_worths.push(accuracy_worth);
        worths.push(both_worth);
        shares.push(share);
    }
    table.print("200 labels: one batch for `accuracy`, and four of 50 for `both`");
    let (accuracy, both, share) =
        (geometric_mean(&accuracy_worths)?, geometric_mean(&worths)?, mean(&shares)?);
    println!(
        "\n{}",
        verdict(&format!("`accuracy` is worth {accuracy:.2}, at least 1.75"), accuracy >= 1.75)
    );
    println!("{}", verdict(&format!("`both` is worth {both:.2}, at least 0.9"), both >= 0.9));
    println!(
        "{}",
        verdict(&format!("`both` finds {share:.3} of the mistakes, at least 0.7"), share >= 0.7)
    );
    Ok(())
}

/// The subject without so many of its mistakes that 1% of the inputs are wrong.
fn thinned(subject: &Subject) -> Result<Subject> {
    let (mut mistakes, mut rows): (Vec<usize>, Vec<usize>) =
        (0..subject.rows()).partition(|&row| subject.is_mistake[row]);
    mistakes.shuffle(&mut seeded(0, 0));
    mistakes.truncate(rows.len() / 99);
    rows.extend(mistakes);
    rows.sort_unstable();
    subject.select_rows(&rows)
}

/// The coverage with a plan for this goal, or with random labels and no plan.
fn coverage_of(
    subject: &Subject,
    candidates: &Candidates<'_, '_>,
    goal: Option<Goal>,
    size: usize,
) -> Result<f64> {
    let estimates = for_seeds(SEEDS, |seed| {
        let Some(goal) = goal else {
            return match estimate(&subject.inputs, &random_labels(subject, size, seed), None) {
                Err(Error::NotRandom { .. }) => Ok(None),
                result => Ok(Some(result?)),
            };
        };
        let (plan, labels) = one_batch(subject, candidates, Request { size, goal, seed })?;
        Ok(Some(estimate(&subject.inputs, &labels, Some(&plan))?))
    })?;
    // A random sample that is refused counts as a miss.
    let given: Vec<Estimate> = estimates.into_iter().flatten().collect();
    Ok(coverage(subject, &given) * given.len() as f64 / SEEDS as f64)
}

pub(crate) fn run_coverage() -> Result<()> {
    let mut table =
        Table::new(&["Subject", "Error rate", "`accuracy`", "`both`", "Random, no plan"]);
    let mut lowest = 1.0_f64;
    for name in NAMES {
        let whole = Subject::read(name)?;
        for subject in [&whole, &thinned(&whole)?] {
            let candidates = Candidates::new(&subject.inputs, &subject.by_default()?)?;
            let mut row = vec![name.into(), format!("{:.0}%", 100.0 * (1.0 - accuracy(subject)))];
            for goal in [Some(Goal::Accuracy), Some(Goal::Both), None] {
                let mut cells = Vec::new();
                for size in [50, 200, 1000] {
                    let coverage = coverage_of(subject, &candidates, goal, size)?;
                    lowest = lowest.min(coverage);
                    cells.push(format!("{:.1}", 100.0 * coverage));
                }
                row.push(cells.join(" / "));
            }
            table.row(row);
        }
    }
    table.print("Percent of 1,000 intervals that cover, at 50 / 200 / 1,000 labels");
    println!("\n{}", verdict(&format!("the lowest is {lowest:.3}, at least 0.93"), lowest >= 0.93));
    Ok(())
}

const RISK: f64 = 0.05;

/// The most unlabelled inputs from the safe end of the margin that are within the risk.
fn hindsight(subject: &Subject, by_margin: &[usize], labels: &Labels) -> usize {
    let unlabelled = by_margin.iter().rev().filter(|&&row| labels.classes()[row].is_none());
    let (mut mistakes, mut most) = (0, 0);
    for (count, &row) in (1..).zip(unlabelled) {
        mistakes += usize::from(subject.is_mistake[row]);
        if mistakes as f64 <= RISK * count as f64 {
            most = count;
        }
    }
    most
}

pub(crate) fn run_risk() -> Result<()> {
    let mut table = Table::new(&[
        "Subject",
        "Labels",
        "Seeds over the risk",
        "Accepted",
        "Of hindsight by margin",
    ]);
    let (mut most_exceeded, mut shares) = (0.0_f64, Vec::new());
    for name in NAMES {
        let subject = Subject::read(name)?;
        let by_margin = subject.by_margin()?;
        let candidates = Candidates::new(&subject.inputs, &subject.by_default()?)?;
        for goal in [None, Some(Goal::Accuracy), Some(Goal::Both)] {
            let runs = for_seeds(seeds_with_fits(), |seed| {
                let (plan, labels) = match goal {
                    Some(goal) => {
                        one_batch(&subject, &candidates, Request { size: 1000, goal, seed })?
                    }
                    None => (Plan::default(), random_labels(&subject, 1000, seed)),
                };
                let rows = match accept(
                    &subject.inputs,
                    &labels,
                    goal.map(|_| &plan),
                    RISK,
                    seed,
                    &Silent,
                ) {
                    Err(Error::NotRandom { .. }) => Vec::new(),
                    accepted => accepted?.rows,
                };
                let count = rows.len() as f64;
                let is_exceeded = subject.mistakes_among(rows) as f64 > RISK * count;
                Ok([f64::from(is_exceeded), count, hindsight(&subject, &by_margin, &labels) as f64])
            })?;
            let [exceeded, accepted, best] =
                [0, 1, 2].map(|at| runs.iter().map(|run| run[at]).sum::<f64>() / runs.len() as f64);
            most_exceeded = most_exceeded.max(exceeded);
            shares.push(accepted / best);
            table.row([
                name.into(),
                goal.map_or("random".into(), |goal| format!("`{goal}`")),
                format!("{:.1}%", 100.0 * exceeded),
                format!("{accepted:.0}"),
                format!("{:.0}%", 100.0 * accepted / best),
            ]);
        }
    }
    table.print("`--risk 0.05` from 1,000 labels");
    let least = shares.iter().copied().fold(f64::MAX, f64::min);
    println!("\n{}", verdict("exceeded in at most 5% of seeds", most_exceeded <= 0.05));
    println!("{}", verdict("two thirds of hindsight on average", mean(&shares)? >= 2.0 / 3.0));
    println!("{}", verdict("two thirds of hindsight in every row", least >= 2.0 / 3.0));
    Ok(())
}
