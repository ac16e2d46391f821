//! The page of one order.

use faultrank_history::{Error, Order, Plan, Unit};

use crate::explain::{add_explanation, add_importances};
use crate::format::{UNDEFINED, count, number};
use crate::{Cell, Headline, Page, Table};

/// The tests that are listed with a reason, and those of them that get a waterfall.
const LISTED: usize = 200;
const DRAWN: usize = 3;

/// A page with the first 200 tests to run and their reasons, what shapes the order, and every test
/// that is left out.
///
/// # Errors
/// If the order is empty, or its ranker fails.
///
/// # Panics
/// If the plan is another order's.
pub fn order_page(order: &Order, plan: &Plan, method: &str) -> Result<Page, Error> {
    let mut page = Page::new("Test order");
    page.subtitle(format!("By the method {method}")).headlines([
        Headline::new(count(plan.run.len()), "tests to run"),
        Headline::new(plan.expected_duration.map_or(UNDEFINED.into(), number), "expected duration"),
        Headline::new(count(order.new_tests()), "have never run"),
        Headline::new(count(plan.left_out.len()), "left out"),
    ]);

    let top = plan.run.iter().zip(1..).skip(plan.pinned).take(DRAWN);
    let rows: Vec<usize> = top.clone().map(|(unit, _)| unit.rows[0]).collect();
    page.section("Why the first tests are first");
    for ((unit, rank), explanation) in top.zip(order.explain(&rows)?) {
        let heading = format!("Rank {rank}: {}", order.test(unit.rows[0]));
        add_explanation(page.subsection(heading), &explanation);
    }
    add_importances(page.section("What shapes the order"), &order.importances()?);

    let mut table = Table::new(["Rank", "Test", "Score", "Duration", "Reason"]);
    for ((rank, unit), reason) in (1..).zip(&plan.run).zip(plan.reasons(order)?).take(LISTED) {
        let Unit { name, score, expected_duration: duration, .. } = unit;
        table.row([
            Cell::number(count(rank)),
            Cell::name(&**name),
            Cell::number(number(*score)),
            Cell::number(duration.map_or(UNDEFINED.into(), number)),
            reason.into(),
        ]);
    }
    page.section("The order").table(table);
    if plan.run.len() > LISTED {
        page.paragraph(format!("{} more follow.", count(plan.run.len() - LISTED)));
    }
    if !plan.left_out.is_empty() {
        let names: Vec<&str> = plan.left_out.iter().map(|unit| &*unit.name).collect();
        let heading = if plan.subset.is_some() { "Left out" } else { "Left out by the budget" };
        page.section(heading).code(names.join("\n"));
    }
    Ok(page)
}
