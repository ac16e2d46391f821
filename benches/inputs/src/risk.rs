//! What `--risk 0.05` accepts from 1,000 labels, and how often that is wrong.

use anyhow::Result;
use faultrank_bench::{Table, verdict};
use faultrank_core::Silent;
use faultrank_inputs::{
    Accepted, Candidates, Error, Goal, Labels, Plan, Request, accept, accept_in_order,
};

use crate::estimates::{for_seeds, many_seeds, one_batch, random_labels, seeds_with_fits};
use crate::subject::{Subject, names};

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

/// Tries the bound alone, in the default's order without labels. Nothing is fitted, so there can be
/// many seeds.
pub(crate) fn run_fixed() -> Result<()> {
    run("the order without labels", many_seeds(), &|subject, order, labels, plan, _| {
        accept_in_order(&subject.inputs, labels, plan, order, RISK)
    })?;
    Ok(())
}

/// As the command does it, in an order that is learned from the same labels.
pub(crate) fn run_learned() -> Result<()> {
    let least_share =
        run("the learned order", seeds_with_fits(), &|subject, _, labels, plan, seed| {
            accept(&subject.inputs, labels, plan, RISK, seed, &Silent)
        })?;
    println!("{}", verdict("two thirds of hindsight in every row", least_share >= 2.0 / 3.0));
    Ok(())
}

type Acceptor =
    dyn Fn(&Subject, &[usize], &Labels, Option<&Plan>, u64) -> Result<Accepted, Error> + Sync;

/// Prints the table, and gives its lowest share of hindsight.
fn run(title: &str, seeds: u64, acceptor: &Acceptor) -> Result<f64> {
    let mut table = Table::new(&[
        "Subject",
        "Labels",
        "Seeds over the risk",
        "Accepted",
        "Of hindsight by margin",
        "Mistakes found, of the top margin's",
    ]);
    let mut most_exceeded = 0.0_f64;
    let mut least_share = f64::MAX;
    for name in names() {
        let subject = Subject::read(name)?;
        let by_margin = subject.by_margin()?;
        let in_top_margin = subject.mistakes_among(by_margin[..1000].iter().copied());
        let order = subject.by_default()?;
        let candidates = Candidates::new(&subject.inputs, &order)?;
        for goal in [None, Some(Goal::Accuracy), Some(Goal::Both)] {
            let runs = for_seeds(seeds, |seed| {
                let (plan, labels) = match goal {
                    Some(goal) => {
                        one_batch(&subject, &candidates, Request { size: 1000, goal, seed })?
                    }
                    None => (Plan::default(), random_labels(&subject, 1000, seed)),
                };
                let rows = match acceptor(&subject, &order, &labels, goal.map(|_| &plan), seed) {
                    Err(Error::NotRandom { .. }) => Vec::new(),
                    accepted => accepted?.rows,
                };
                let count = rows.len() as f64;
                let is_exceeded = subject.mistakes_among(rows) as f64 > RISK * count;
                let best = hindsight(&subject, &by_margin, &labels);
                let found = subject.mistakes() - subject.mistakes_among(labels.unlabelled());
                Ok([f64::from(is_exceeded), count, best as f64, found as f64])
            })?;
            let [exceeded, accepted, best, found] = [0, 1, 2, 3]
                .map(|at| runs.iter().map(|run| run[at]).sum::<f64>() / runs.len() as f64);
            most_exceeded = most_exceeded.max(exceeded);
            least_share = least_share.min(accepted / best);
            table.row([
                name.into(),
                goal.map_or("random".into(), |goal| format!("`{goal}`")),
                format!("{:.1}%", 100.0 * exceeded),
                format!("{accepted:.0}"),
                format!("{:.0}%", 100.0 * accepted / best),
                format!("{:.0}%", 100.0 * found / in_top_margin as f64),
            ]);
        }
    }
    table.print(&format!("`--risk 0.05` from 1,000 labels, in {title}, over {seeds} seeds"));
    println!("\n{}", verdict("exceeded in at most 5% of seeds", most_exceeded <= 0.05));
    Ok(least_share)
}
