//! The page of a study.

use faultrank_history::{Answer, Evidence, Feature, Study, Trend};

use super::PositionChart;
use crate::chart::{Line, LineChart, Ticks};
use crate::explain::{add_comparison, add_explanation, add_importances, add_similarities, changes};
use crate::format::{count, number};
use crate::{Cell, Headline, Page, Table};

/// The most features in a chart over builds.
const LINES: usize = 6;

/// A page with each of a study's answers and its picture.
pub fn study_page(study: &Study) -> Page {
    let order = &study.snapshot.order;
    let position = order.ranking().positions()[study.row];
    let build =
        study.snapshot.build.as_ref().map_or("The next build".into(), |id| format!("Build {id}"));
    let mut page = Page::new(format!("Why {} runs where it does", study.test()));
    page.subtitle(format!("{build}, ordered by the method {}", study.method)).headlines([
        Headline::new(
            format!("{} of {}", count(position + 1), count(order.tests().len())),
            "position",
        ),
        Headline::new(number(study.explanation.score()), "score"),
        Headline::new(number(study.explanation.baseline()), "mean score of the suite"),
    ]);
    page.section("Within the build");
    for answer in study.answers() {
        if answer.topic == "drift" {
            page.section("Across builds");
        }
        add_answer(&mut page, study, answer);
    }

    let mut glossary = Table::new(["Feature", "Meaning"]);
    let used = study.importances.highest(usize::MAX).into_iter().filter(|&(_, value)| value > 0.0);
    let used: Vec<Feature> = used.filter_map(|(name, _)| Feature::named(&name)).collect();
    for feature in &used {
        glossary.row([Cell::name(feature.name()), feature.meaning().into()]);
    }
    if !used.is_empty() {
        page.section("The features").table(glossary);
    }
    page
}

fn add_answer(
    page: &mut Page,
    study: &Study,
    Answer { question, summary, evidence, .. }: Answer<'_>,
) {
    page.subsection(question).paragraph(summary);
    match evidence {
        Evidence::None => {}
        Evidence::Importances(importances) => add_importances(page, importances),
        Evidence::Explanation(explanation) => add_explanation(page, explanation),
        Evidence::Comparison(comparison, [first, second]) => {
            add_comparison(page, comparison, [&first, &second])
        }
        Evidence::Changes(found) => {
            page.table(changes(["Feature", "Now", "Changed to"], found));
        }
        Evidence::Similarities(similarities, positions) => {
            let order = &study.snapshot.order;
            let name =
                |&at: &usize| format!("{}. {}", at + 1, order.test(order.ranking().order()[at]));
            add_similarities(page, similarities, positions.iter().map(name));
        }
        Evidence::Shares(trend) => {
            add_trend(page, trend, "Share of the importance", Ticks::Percent)
        }
        Evidence::Contributions(trend) => add_trend(page, trend, "Contribution", Ticks::Number),
        Evidence::Positions(trend) if trend.series.is_empty() => {}
        Evidence::Positions(trend) => {
            let caption = "Each test's position as a share of its build's tests. The band is the first quarter.";
            page.figure(&PositionChart(trend), caption);
        }
    }
}

fn add_trend(page: &mut Page, trend: &Trend, title: &str, ticks: Ticks) {
    if trend.series.is_empty() {
        return;
    }
    let lines = trend.series.iter().take(LINES).map(|series| {
        let values = series.values.iter().map(|value| value.unwrap_or(f64::NAN));
        Line::new(&series.name, trend.positions.iter().map(|&at| (at + 1) as f64).zip(values))
            .with_dots()
    });
    let chart = LineChart::new("Builds since the history began", title).ticks(Ticks::Whole, ticks);
    let caption = format!("The {} features that weigh most over these builds.", lines.len());
    page.figure(&chart.covering(0.0, 0.0).lines(lines), caption);
}
