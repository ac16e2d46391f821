//! The paper's Figures 1 and 2.

use faultrank_isonoise::{Counts, Evaluation, Level};

use crate::chart::{BoxPlot, Colour, Ticks};
use crate::format::{count, fixed, number, percent};
use crate::{Cell, Headline, Page, Table};

type Measure = fn(&Counts) -> Option<f64>;

/// A table and box plots of each method at each noise level: the share of wrong labels found,
/// overall and among failing and passing tests; the questions asked; and their hit rate.
pub fn evaluation_page(name: &str, evaluation: &Evaluation) -> Page {
    let mut methods: Vec<&str> = evaluation.levels.iter().map(|level| &*level.method).collect();
    methods.dedup();
    let mut page = Page::new("Finding mislabelled tests");
    page.subtitle(name).headlines(methods.iter().filter_map(|method| {
        let noisy = evaluation.noisy(method);
        let (found, questions) = (noisy.share_found()?, noisy.questions_per_suite()?);
        let label = format!("found by {method}, with {questions:.1} questions a noisy suite");
        Some(Headline::new(percent(found, 1), label))
    }));

    // Methods side by side, level after level.
    let mut levels: Vec<&Level> = evaluation.levels.iter().collect();
    levels.sort_by(|a, b| a.noise.total_cmp(&b.noise));
    let has_subjects = levels.iter().any(|level| level.subjects.len() > 1);
    page.section("Totals").table(totals(&levels)).paragraph(format!(
        "Every question is answered truthfully, and no method is told the noise level. Below, each \
         box summarises {}; its number is the median, and the ring is the mean.",
        if has_subjects { "the programs" } else { "the suites" }
    ));

    let plot = |title: &str, ticks, measure| box_plot(title, ticks, measure, &levels, &methods);
    let found = |measure: Measure| plot("Wrong labels found", Ticks::Percent, measure);
    page.section("Wrong labels found")
        .figure(&found(Counts::share_found), "All wrong labels. Higher is better.")
        .subsection("Failing tests labelled as passing")
        .figure(&found(Counts::share_found_failing), "Left unfound, these hide part of the bug.")
        .subsection("Passing tests labelled as failing")
        .figure(&found(Counts::share_found_passing), "Left unfound, these raise false alarms.");
    page.section("Effort")
        .figure(
            &plot("Questions per suite", Ticks::Number, Counts::questions_per_suite),
            "Fewer is better, for the same share found.",
        )
        .subsection("Hit rate")
        .figure(
            &plot("Questions that found a wrong label", Ticks::Percent, Counts::hit_rate),
            "Higher is better. Asking at random gives about the noise level.",
        );
    page
}

/// A box for each level at which `measure` is defined, in the colour of its method.
fn box_plot(
    title: &str,
    ticks: Ticks,
    measure: Measure,
    levels: &[&Level],
    methods: &[&str],
) -> BoxPlot {
    let mut plot = BoxPlot::new(title).ticks(ticks);
    for level in levels {
        // Without noise there is no wrong label to find, so a share would say nothing.
        let is_share_of_nothing = ticks == Ticks::Percent && level.noise == 0.0;
        if is_share_of_nothing || measure(&level.total()).is_none() {
            continue;
        }
        let colour = methods.iter().position(|&method| method == level.method).unwrap_or(0);
        let name = format!("{}, {} noise", level.method, noise(level));
        plot = plot.sample(name, level.points().iter().filter_map(measure), Colour::Series(colour));
    }
    plot
}

fn noise(level: &Level) -> String {
    number((level.noise * 1e4).round() / 100.0) + "%"
}

fn totals(levels: &[&Level]) -> Table {
    let header =
        ["Noise", "Method", "Suites", "Found", "Failing", "Passing", "Questions", "Hit rate"];
    let mut table = Table::new(header);
    for level in levels {
        let total = level.total();
        let share =
            |measure: Measure| Cell::number(percent(measure(&total).unwrap_or(f64::NAN), 1));
        table.row([
            Cell::number(noise(level)),
            level.method.as_str().into(),
            Cell::number(count(total.suites)),
            share(Counts::share_found),
            share(Counts::share_found_failing),
            share(Counts::share_found_passing),
            Cell::number(fixed(total.questions_per_suite().unwrap_or(f64::NAN), 2)),
            share(Counts::hit_rate),
        ]);
    }
    table
}
