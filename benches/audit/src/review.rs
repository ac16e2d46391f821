//! Reviews that are answered with the true labels.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use faultrank_bench::{Table, verdict};
use faultrank_core::Silent;
use faultrank_inputs::audit::{Audit, Limits, Review, ReviewSummary, Settings};
use faultrank_stats::mean;

use crate::sets::Set;

pub(crate) fn run() -> Result<()> {
    let mut budgeted = Table::new(&["Set", "Wrong", "Found in the fixed order", "With learning"]);
    let mut unlimited =
        Table::new(&["Set", "Rows", "Asked", "Corrected", "Wrong", "Estimate", "95% interval"]);
    let (mut fixed_shares, mut learned_shares) = (Vec::new(), Vec::new());
    for set in Set::all()? {
        let audit = set.audit(&set.labels, &Settings::default())?;
        let wrong = set.wrong_count();
        let fixed = audit.suspects()[..wrong].iter().filter(|first| set.wrong[first.row]).count();
        let limits = Limits { budget: Some(wrong), ..Limits::default() };
        let learned = review(&set, &audit, limits)?.corrected;
        budgeted.row([&set.name as &dyn ToString, &wrong, &fixed, &learned].map(|x| x.to_string()));
        fixed_shares.push(fixed as f64 / wrong as f64);
        learned_shares.push(learned as f64 / wrong as f64);

        let summary = review(&set, &audit, Limits::default())?;
        let estimate = summary.wrong.context("a review without a budget gives an estimate")?;
        let counts = [summary.labelled, summary.asked, summary.corrected, wrong];
        let cells =
            [estimate.estimate.to_string(), format!("{} to {}", estimate.low, estimate.high)];
        unlimited.row([set.name].into_iter().chain(counts.map(|n| n.to_string())).chain(cells));
    }
    let (fixed, learned) = (mean(&fixed_shares)?, mean(&learned_shares)?);
    budgeted.row(["Mean share", "", &format!("{fixed:.3}"), &format!("{learned:.3}")]);
    budgeted.print("With as many questions as there are wrong labels");
    println!("\n{}", verdict("Learning finds more on average", learned > fixed));
    unlimited.print("Until the review ends by itself");
    Ok(())
}

fn review(set: &Set, audit: &Audit, limits: Limits) -> Result<ReviewSummary> {
    let answers: BTreeMap<_, _> = set.truth.iter().copied().enumerate().collect();
    let mut review = Review::new(audit.clone()).with_limits(limits)?;
    review.consult(&answers, &Silent)?;
    Ok(review.summary())
}
