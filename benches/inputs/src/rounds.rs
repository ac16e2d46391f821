//! Ranking without labels, and again after each round of labelling the top.

use anyhow::Result;
use faultrank_bench::{Table, verdict};
use faultrank_core::Silent;
use faultrank_inputs::{Method, rank};
use faultrank_stats::{apfd, roc_auc};

use crate::subject::{Subject, names};

const ROUNDS: usize = 6;
const BATCH: usize = 200;

struct Loop {
    found: usize,
    /// The AUC on the unlabelled inputs less the margin's, before the first round and after each.
    leads: Vec<f64>,
    gave_probabilities: bool,
    /// After the last round, how many more of the rest `suggested` gets right than `predicted` does.
    better_suggestions: i64,
}

fn label_the_top(subject: &Subject) -> Result<Loop> {
    let margins = subject.margins();
    let mut labelled = Vec::new();
    let mut result =
        Loop { found: 0, leads: Vec::new(), gave_probabilities: false, better_suggestions: 0 };
    for round in 0..=ROUNDS {
        let ranked =
            rank(&subject.inputs, &subject.labels_of(&labelled), &Method::Staged, 0, &Silent)?;
        let rows: Vec<usize> = ranked.order.iter().map(|input| input.row).collect();
        let faults: Vec<bool> = rows.iter().map(|&row| subject.is_mistake[row]).collect();
        let own: Vec<f64> = ranked.order.iter().map(|input| input.score).collect();
        let margins: Vec<f64> = rows.iter().map(|&row| margins[row]).collect();
        result.leads.push(roc_auc(&faults, &own)? - roc_auc(&faults, &margins)?);
        result.gave_probabilities |= ranked.expected_mistakes().is_some();
        if round < ROUNDS {
            labelled.extend(&rows[..BATCH]);
            continue;
        }
        for input in &ranked.order {
            let truth = subject.labels.classes()[input.row];
            result.better_suggestions += i64::from(truth == Some(input.suggested));
            result.better_suggestions -= i64::from(truth == Some(input.predicted));
        }
    }
    result.found = subject.mistakes_among(labelled);
    Ok(result)
}

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&[
        "Subject",
        "APFD over the margin, no labels",
        "Mistakes in 1,200",
        "By margin",
        "AUC over the margin, by round",
        "Predictions mended by `suggested`",
    ]);
    let [mut is_safe, mut keeps_lead, mut withholds, mut starts_well] = [true; 4];
    for name in names() {
        let subject = Subject::read(name)?;
        let by_margin = subject.by_margin()?;
        let start = apfd(&subject.is_mistake, &subject.by_default()?)?
            - apfd(&subject.is_mistake, &by_margin)?;
        let result = label_the_top(&subject)?;
        let is_shifted = name == "fashion-shifted";
        is_safe &= result.leads.iter().all(|&lead| lead >= -0.005);
        keeps_lead &= !is_shifted || result.found >= 1140;
        withholds &= !result.gave_probabilities;
        starts_well &= start >= if is_shifted { 0.02 } else { -0.005 };
        let leads: Vec<String> = result.leads.iter().map(|lead| format!("{lead:+.3}")).collect();
        table.row([
            name.into(),
            format!("{start:+.4}"),
            result.found.to_string(),
            subject.mistakes_among(by_margin[..ROUNDS * BATCH].iter().copied()).to_string(),
            leads.join(" "),
            result.better_suggestions.to_string(),
        ]);
    }
    table.print("Six rounds of labelling the top 200");
    println!("\n{}", verdict("never more than 0.005 below the margin's AUC", is_safe));
    println!("{}", verdict("1,140 of 1,200 under shift", keeps_lead));
    println!("{}", verdict("no probability from such labels", withholds));
    println!(
        "{}",
        verdict("no labels: 0.02 above the margin under shift, nowhere 0.005 below", starts_well)
    );
    Ok(())
}
