//! The page of a backtest.

use faultrank_history::{Quality, Replayed, Scorecard};

use crate::chart::{BoxPlot, Colour, Line, LineChart, Ticks};
use crate::format::{count, fixed, number, percent};
use crate::{Cell, Headline, Page, Table};

/// The most methods in a chart of curves, apart from the random and the optimal order.
const CURVES: usize = 4;

/// A page that compares methods, over all failures and over new ones alone. The first scorecard is
/// the one that it features, and `history` names the data.
pub fn backtest_page(replayed: &Replayed, history: &str) -> Page {
    let cards = &replayed.cards;
    let mut page = Page::new("Backtest");
    page.subtitle(format!("{history}, replayed so that each order sees earlier builds only"));
    let Some((first, quality)) = cards.first().and_then(|card| Some((card, card.all.as_ref()?)))
    else {
        page.note(
            "No scored build has a failure and a second test, so there is nothing to compare.",
        );
        return page;
    };
    page.headlines([
        Headline::new(fixed(quality.apfdc, 3), format!("mean APFDc of {}", first.method)),
        Headline::new(
            percent(quality.share_to_first_failure, 0),
            "of a build's time to its first failure",
        ),
        Headline::new(
            percent(quality.caught[25], 0),
            "of failures in the first quarter of the time",
        ),
        Headline::new(count(quality.builds), "failing builds scored"),
    ]);
    compare(page.section("All failures"), cards, |card| card.all.as_ref());

    let mut spread = BoxPlot::new("APFDc");
    for card in cards {
        let colour = if card.method == first.method { Colour::Series(0) } else { Colour::Muted };
        spread = spread.sample(&card.method, card.by_build.iter().map(|&(_, apfdc)| apfdc), colour);
    }
    page.figure(&spread, "APFDc build by build. Further right is better.");

    page.section("Newly failing tests alone");
    match &first.new {
        None => {
            page.paragraph("Every scored failure repeats the test's previous run.");
        }
        Some(new) => {
            page.paragraph(format!(
                "{} builds have a failure in a test whose previous run did not fail. Nobody knows of \
                 these yet, and history says much less about them.",
                count(new.builds)
            ));
            compare(&mut page, cards, |card| card.new.as_ref());
        }
    }
    add_subsets(&mut page, replayed);
    page
}

/// What each confidence caught, against what it cost.
fn add_subsets(page: &mut Page, replayed: &Replayed) {
    let mut table =
        Table::new(["Confidence", "Builds caught", "Share caught", "Share of the time"]);
    let mut points = Vec::new();
    for score in &replayed.subsets {
        let Some((time, caught)) = score.time_share.zip(score.caught_share()) else { return };
        let builds = format!("{} of {}", count(score.caught), count(score.builds));
        let cells = [score.confidence.to_string(), builds, percent(caught, 0)].map(Cell::number);
        let row = cells.into_iter().chain([Cell::meter(percent(time, 0), time)]);
        table.row(row).highlight_if(Some(score.confidence) == replayed.confidence);
        points.push((score.confidence, (time, caught)));
    }
    let Some(&(confidence, asked)) =
        points.iter().find(|(confidence, _)| Some(*confidence) == replayed.confidence)
    else {
        return;
    };
    let chart = LineChart::new("Share of the suite's time", "Builds caught")
        .ticks(Ticks::Percent, Ticks::Percent)
        .covering(0.0, 1.0)
        .line(Line::new("each confidence", points.iter().map(|&(_, point)| point)).with_dots())
        .line(Line::new(format!("--confidence {confidence}"), [asked]).only_dots())
        .line(Line::new("picked at random", [(0.0, 0.0), (1.0, 1.0)]).reference());
    page.section("Running only a subset")
        .paragraph(
            "A build is caught if its subset has one of its new failures. The time includes the \
             builds that run every test, for want of history or to give each its turn.",
        )
        .table(table)
        .figure(&chart, "Each dot is one confidence. Higher and further left is better.");
}

/// A table and curves of the methods, over the failures that `pick` chooses.
fn compare(page: &mut Page, cards: &[Scorecard], pick: fn(&Scorecard) -> Option<&Quality>) {
    let mut rows: Vec<(&str, &Quality)> =
        cards.iter().filter_map(|card| Some((card.method.as_str(), pick(card)?))).collect();
    rows.sort_by(|a, b| b.1.apfdc.total_cmp(&a.1.apfdc));
    let is_featured = |method: &str| method == cards[0].method;
    let mut table = Table::new(["Method", "APFDc", "APFD", "Time to first failure"]);
    for &(method, quality) in &rows {
        let apfdc = Cell::meter(fixed(quality.apfdc, 3), quality.apfdc);
        let [apfd, time] =
            [fixed(quality.apfd, 3), number(quality.time_to_first_failure)].map(Cell::number);
        table.row([Cell::name(method), apfdc, apfd, time]).highlight_if(is_featured(method));
    }

    rows.sort_by_key(|&(method, _)| !is_featured(method));
    let (references, methods): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|(method, _)| ["random", "optimal"].contains(method));
    let chart = LineChart::new("Share of the build's time", "Failures caught")
        .ticks(Ticks::Percent, Ticks::Percent)
        .lines(methods.into_iter().take(CURVES).map(curve))
        .lines(references.into_iter().map(curve).map(Line::reference));
    page.table(table).figure(
        &chart,
        "Higher is better. The upper dashed line is the optimal order, and the lower a random one.",
    );
}

/// The share of failures caught after each percent of the time.
fn curve((method, quality): (&str, &Quality)) -> Line {
    let times = (0..).map(|percent| f64::from(percent) / 100.0);
    Line::new(method, times.zip(quality.caught.iter().copied()))
}
