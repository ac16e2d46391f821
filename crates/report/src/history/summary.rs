//! Short summaries in GitHub's Markdown, for a CI job's page.

use faultrank_core::text::is_control;
use faultrank_history::{Counts, Error, Order, Plan, Run, Unit, Verdict};

use crate::format::{UNDEFINED, count, number};

/// The most rows in a table.
const LISTED: usize = 10;

/// How much will run, the first ten tests with their reasons, and any likely failure left out.
///
/// # Errors
/// If the ranker fails.
///
/// # Panics
/// If the plan is another order's.
pub fn order_summary(order: &Order, plan: &Plan) -> Result<String, Error> {
    let total = plan.run.len() + plan.left_out.len() + plan.elsewhere;
    let mut text = format!("### Test order\n\nRuns {} of {}", count(plan.run.len()), count(total));
    if let Some(duration) = plan.expected_duration {
        text += &format!(", in about {} s", number(duration));
    }
    let saved: Option<f64> = plan.left_out.iter().map(|unit| unit.expected_duration).sum();
    if let Some(saved) = saved.filter(|_| !plan.left_out.is_empty()) {
        text += &format!(", and leaves out about {} s", number(saved));
    }
    text += ".\n\n| Rank | Test | Seconds | Reason |\n| ---: | --- | ---: | --- |\n";
    for ((rank, unit), reason) in (1..).zip(&plan.run).zip(plan.reasons(order)?).take(LISTED) {
        let (name, seconds) = (literal(&unit.name), seconds(unit.expected_duration));
        text += &format!("| {rank} | {name} | {seconds} | {} |\n", literal(&reason));
    }
    if !plan.passed_over.is_empty() {
        text += "\nThe budget has no room for these likely failures:\n\n";
        for Unit { name, .. } in plan.passed_over.iter().take(LISTED).map(|&at| &plan.left_out[at])
        {
            text += &format!("- {}\n", literal(name));
        }
    }
    Ok(text + "\n")
}

/// How a build's tests ended, and the first ten that failed or were flaky.
pub fn results_summary<'a>(runs: impl IntoIterator<Item = &'a Run>) -> String {
    let mut runs: Vec<&Run> = runs.into_iter().collect();
    let mut text = format!("### Test results\n\n{}.\n\n", Counts::of(runs.iter().copied()));
    runs.retain(|run| run.verdict >= Verdict::Flaky);
    runs.sort_by_key(|run| std::cmp::Reverse(run.verdict));
    if runs.is_empty() {
        return text;
    }
    text += "| Test | Verdict | Seconds |\n| --- | --- | ---: |\n";
    for Run { test, verdict, duration } in runs.iter().take(LISTED) {
        text += &format!("| {} | {} | {} |\n", literal(test), verdict.as_str(), seconds(*duration));
    }
    if runs.len() > LISTED {
        text += &format!("\n{} more follow.\n", count(runs.len() - LISTED));
    }
    text + "\n"
}

fn seconds(duration: Option<f64>) -> String {
    duration.map_or(UNDEFINED.into(), number)
}

/// Text that stays text in a table's cell: no markup, link, mention or line break.
fn literal(text: &str) -> String {
    if !text.contains(|c: char| is_control(c) || "`|<\\".contains(c)) {
        return format!("`{text}`");
    }
    let mut escaped = String::from("<code>");
    for c in text.chars() {
        match c {
            _ if is_control(c) => escaped.push(' '),
            _ if c.is_ascii_punctuation() => escaped += &format!("&#{};", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped + "</code>"
}
