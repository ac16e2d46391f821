//! What a plan's labels are worth, and how often intervals cover.

use anyhow::Result;
use faultrank_bench::{Table, verdict, wanted};
use faultrank_core::{Silent, seeded};
use faultrank_inputs::{Candidates, Error, Estimate, Goal, Labels, Plan, Request, estimate};
use faultrank_stats::{Interval, mean};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::subject::{Subject, names};

/// The seeds for a study that fits nothing.
pub(crate) fn many_seeds() -> u64 {
    chosen_seeds().unwrap_or(1000)
}

/// The seeds for a study that fits the default many times.
pub(crate) fn seeds_with_fits() -> u64 {
    chosen_seeds().unwrap_or(200)
}

fn chosen_seeds() -> Option<u64> {
    std::env::var("FAULTRANK_SEEDS").ok()?.parse().ok()
}

pub(crate) fn for_seeds<T: Send>(
    seeds: u64,
    run: impl Fn(u64) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    (0..seeds).into_par_iter().map(run).collect()
}

/// A plan of one batch, and its labels.
pub(crate) fn one_batch(
    subject: &Subject,
    candidates: &Candidates<'_, '_>,
    request: Request,
) -> Result<(Plan, Labels)> {
    let mut plan = Plan::default();
    let batch = plan.draw(candidates, &Labels::none(subject.rows()), request)?;
    let rows: Vec<usize> = batch.inputs.iter().map(|input| input.row).collect();
    Ok((plan, subject.labels_of(&rows)))
}

pub(crate) fn random_labels(subject: &Subject, count: usize, seed: u64) -> Labels {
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
    for name in names() {
        let subject = Subject::read(name)?;
        let candidates = Candidates::new(&subject.inputs, &subject.by_default()?)?;
        let single = for_seeds(4 * many_seeds(), |seed| {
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
    let estimates = for_seeds(many_seeds(), |seed| {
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
    Ok(coverage(subject, &given) * given.len() as f64 / many_seeds() as f64)
}

pub(crate) fn run_coverage() -> Result<()> {
    let is_wanted = |goal: Option<Goal>, size| {
        wanted(&format!("coverage/{}/{size}", if goal.is_some() { "plan" } else { "random" }))
    };
    if ![50, 200, 1000]
        .iter()
        .any(|&size| is_wanted(None, size) || is_wanted(Some(Goal::Both), size))
    {
        return Ok(());
    }
    let mut table =
        Table::new(&["Subject", "Error rate", "`accuracy`", "`both`", "Random, no plan"]);
    let mut lowest = 1.0_f64;
    for name in names() {
        let whole = Subject::read(name)?;
        for subject in [&whole, &thinned(&whole)?] {
            let candidates = Candidates::new(&subject.inputs, &subject.by_default()?)?;
            let mut row = vec![name.into(), format!("{:.0}%", 100.0 * (1.0 - accuracy(subject)))];
            for goal in [Some(Goal::Accuracy), Some(Goal::Both), None] {
                let mut cells = Vec::new();
                for size in [50, 200, 1000] {
                    if !is_wanted(goal, size) {
                        cells.push("-".into());
                        continue;
                    }
                    let coverage = coverage_of(subject, &candidates, goal, size)?;
                    lowest = lowest.min(coverage);
                    cells.push(format!("{:.1}", 100.0 * coverage));
                }
                row.push(cells.join(" / "));
            }
            table.row(row);
        }
    }
    table.print(&format!(
        "Percent of {} intervals that cover, at 50 / 200 / 1,000 labels",
        many_seeds()
    ));
    println!("\n{}", verdict(&format!("the lowest is {lowest:.3}, at least 0.93"), lowest >= 0.93));
    Ok(())
}
