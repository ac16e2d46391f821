//! The report on a model's accuracy.

use faultrank_inputs::{Accepted, ClassEstimate, Estimate, Inputs};
use faultrank_stats::Interval;

use crate::chart::{Bar, BarChart, Ticks};
use crate::format::{count, fixed, percent};
use crate::page::{Headline, Page};

const CLASSES_SHOWN: usize = 30;

/// A page with the accuracy, the mistakes left, any `accepted` inputs, and the weakest classes.
pub fn estimate(inputs: &Inputs<'_>, estimate: &Estimate, accepted: Option<&Accepted>) -> Page {
    let Estimate { accuracy, mistakes_left: left, labelled, mistakes_found, .. } = estimate;
    let mut headlines = vec![
        Headline::new(
            percent(accuracy.estimate, 1),
            format!("accuracy, from {} to {}", percent(accuracy.low, 1), percent(accuracy.high, 1)),
        ),
        Headline::new(
            count(*mistakes_found),
            format!("mistakes found in {} labels", count(*labelled)),
        ),
        Headline::new(
            fixed(left.estimate, 0),
            format!(
                "mistakes left, from {} to {}",
                fixed(left.low.floor(), 0),
                fixed(left.high.ceil(), 0)
            ),
        ),
    ];
    if let Some(Accepted { rows, risk, .. }) = accepted {
        let label = format!("inputs can be accepted, with at most {} wrong", percent(*risk, 1));
        headlines.push(Headline::new(count(rows.len()), label));
    }
    let mut page = Page::new("How accurate is the model?");
    page.subtitle(format!("{} inputs · all ranges have 95% confidence", count(inputs.rows())))
        .headlines(headlines);
    for note in estimate.notes.iter().chain(accepted.into_iter().flat_map(|own| &own.notes)) {
        page.note(format!("Note: {note}."));
    }
    if estimate.classes.is_empty() {
        page.paragraph("No class has enough labels for a figure of its own.");
    }
    if let Some(chart) = by_class(inputs, estimate, "Accuracy", |own| own.accuracy) {
        let caption = "The share of each true class that is classified correctly, weakest first. Classes with too few labels are left out.";
        page.section("Accuracy by class").figure(&chart, caption);
    }
    if let Some(chart) = by_class(inputs, estimate, "Precision", |own| own.precision) {
        page.section("Precision by class")
            .figure(&chart, "The share of each prediction that is right, weakest first.");
    }
    page
}

fn by_class(
    inputs: &Inputs<'_>,
    estimate: &Estimate,
    title: &str,
    measure: fn(&ClassEstimate) -> Option<Interval>,
) -> Option<BarChart> {
    let mut classes: Vec<_> =
        estimate.classes.iter().filter_map(|own| Some((own.class, measure(own)?))).collect();
    classes.sort_by(|a, b| a.1.estimate.total_cmp(&b.1.estimate));
    classes.truncate(CLASSES_SHOWN);
    let bars = classes.iter().map(|&(class, own)| {
        Bar::new(inputs.class_in_words(class), own.estimate).interval(own.low, own.high)
    });
    (!classes.is_empty()).then(|| BarChart::new(title, bars).ticks(Ticks::Percent).with_dots_only())
}
