//! The page for one suite.

use faultrank_core::Ranking;
use faultrank_isonoise::{FailureCondition, Suite, Transcript};

use crate::format::{count, percent};
use crate::{Cell, Headline, Page, Table};

/// The most tests to list, besides those that were asked about.
const MAX_LISTED: usize = 50;

/// What a check asked and corrected, the failure condition, and the labels that are still in doubt.
///
/// `doubts` is from [`Posterior::rank_after`](faultrank_isonoise::Posterior::rank_after), and `id`
/// gives a row's name.
///
/// # Panics
/// If `doubts` ranks more tests than the suite has.
pub fn check_page(
    name: &str,
    transcript: &Transcript,
    doubts: &Ranking,
    id: &dyn Fn(usize) -> String,
) -> Page {
    let suite = transcript.corrected();
    let still_wrong: f64 = doubts.scores().iter().sum();
    let mut page = Page::new("Check of test labels");
    page.subtitle(name).headlines([
        Headline::new(count(suite.tests().len()), "tests"),
        Headline::new(count(transcript.answers().len()), "asked about"),
        Headline::new(count(transcript.corrections().count()), "corrected"),
        Headline::new(format!("{still_wrong:.1}"), "wrong labels expected to remain"),
    ]);

    if !transcript.answers().is_empty() {
        let mut asked = table_of_tests(&suite, ["Given", "Answer"]);
        for answer in transcript.answers() {
            let given = transcript.given().labels()[answer.row];
            let reply = answer.label.map_or("unsure".to_owned(), |label| label.to_string());
            asked.row(
                test_cells(&suite, answer.row, id).chain([given.to_string().into(), reply.into()]),
            );
            asked.highlight_if(answer.label == Some(!given));
        }
        page.section("Questions")
            .paragraph("In the order asked. Corrections stand out.")
            .table(asked);
    }

    page.section("Failure condition")
        .paragraph("The rules of a decision tree that was trained on the corrected labels.")
        .code(FailureCondition::learn(&suite).to_string());

    let confirmed = transcript.confirmed();
    let mut rest = table_of_tests(&suite, ["Label", "Chance wrong"]);
    for (row, chance) in doubts.iter().filter(|&(row, _)| !confirmed[row]).take(MAX_LISTED) {
        let label = suite.labels()[row].to_string();
        rest.row(
            test_cells(&suite, row, id)
                .chain([label.into(), Cell::meter(percent(chance, 1), chance)]),
        );
    }
    if confirmed.contains(&false) {
        let about = format!("Likeliest to be wrong first, up to {MAX_LISTED}.");
        page.section("Unconfirmed labels").paragraph(about).table(rest);
    }
    page
}

/// A table with the columns of [`test_cells`], and two more.
fn table_of_tests(suite: &Suite, last_columns: [&str; 2]) -> Table {
    let mut header = vec!["Row".to_owned()];
    header.extend(suite.inputs().names().map(String::from));
    header.push("Output".to_owned());
    header.extend(last_columns.map(String::from));
    Table::new(header)
}

/// A test's id, inputs and output.
fn test_cells(
    suite: &Suite,
    row: usize,
    id: &dyn Fn(usize) -> String,
) -> impl Iterator<Item = Cell> {
    let values = suite.tests()[row].values().iter().map(|value| Cell::number(value.to_string()));
    [Cell::name(id(row))].into_iter().chain(values)
}
