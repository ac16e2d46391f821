//! The report on the kinds of input that fail.

use faultrank_inputs::{Inputs, Labels, Slice, SliceKind, Slices};

use super::gallery::{Gallery, SLICES_SHOWN};
use crate::cards::Card;
use crate::chart::{Bar, BarChart, Ticks};
use crate::format::{count, percent};
use crate::page::{Headline, Page};

/// A page with each slice's error rate and a few of its mistakes.
///
/// # Panics
/// If the slices are of other inputs or labels.
pub fn slices(inputs: &Inputs<'_>, labels: &Labels, slices: &Slices, gallery: &Gallery) -> Page {
    let mut page = Page::new("Where does the model fail?");
    page.subtitle(format!("{} inputs", count(inputs.rows()))).headlines([
        Headline::new(percent(slices.error_rate, 1), "of all the inputs are misclassified"),
        Headline::new(count(slices.examined), "kinds of input were examined"),
        Headline::new(count(slices.found.len()), "findings"),
    ]);
    for note in &slices.notes {
        page.note(format!("Note: {note}."));
    }
    if slices.found.is_empty() {
        page.paragraph("No kind of input clearly fails more often than the rest. More labels can show smaller differences.");
        return page;
    }
    let shown = &slices.found[..slices.found.len().min(SLICES_SHOWN)];
    let bars = shown.iter().map(|Slice { description, error_rate: rate, .. }| {
        Bar::new(description, rate.estimate).interval(rate.low, rate.high)
    });
    let caption = "The most certain come first. The ranges are corrected for the number examined, and hold together with 95% confidence.";
    page.section("Error rates")
        .figure(&BarChart::new("Misclassified", bars).ticks(Ticks::Percent), caption);
    page.section("The slices")
        .cards(shown.iter().map(|slice| card(inputs, labels, slice, gallery)).collect());
    page
}

fn card(inputs: &Inputs<'_>, labels: &Labels, slice: &Slice, gallery: &Gallery) -> Card {
    let example = |&row: &usize| {
        let truly =
            labels.classes()[row].map(|class| inputs.class_in_words(class)).unwrap_or_default();
        let predicted = inputs.class_in_words(inputs.probabilities().predicted()[row]);
        gallery.get(inputs, row).tile(format!("{truly}, taken for {predicted}"), 240)
    };
    let (size, labelled) = (count(slice.size), count(slice.labelled));
    let which =
        if slice.kind == SliceKind::Confusion { "inputs with this prediction" } else { "inputs" };
    let [rate, low, high] =
        [slice.error_rate.estimate, slice.error_rate.low, slice.error_rate.high]
            .map(|share| percent(share, 0));
    Card {
        heading: slice.description.clone(),
        figure: format!("{rate} ({low} to {high})"),
        item: None,
        remarks: vec![format!("of {size} {which}, judged by {labelled} labels")],
        related_title: "Some of its mistakes".into(),
        related: slice.examples.iter().map(example).collect(),
    }
}
