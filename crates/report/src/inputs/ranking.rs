//! The report on one ranking.

use faultrank_inputs::{Error, Inputs, Labels, Note, Ranked, RankedInput};

use super::top::{TopInput, add_top};
use crate::chart::{Bar, BarChart, Line, LineChart, Ticks};
use crate::format::{count, fixed, percent};
use crate::page::{Headline, Page};

/// A page on what to check first: the `top` inputs with their reasons, the classes that they were
/// given, and, if they have probabilities, how many mistakes to expect for the effort.
///
/// # Errors
/// If the labels are for other inputs.
pub fn ranking(
    inputs: &Inputs<'_>,
    labels: &Labels,
    ranked: &Ranked,
    top: &[TopInput],
) -> Result<Page, Error> {
    let Ranked { prioritiser, order, notes, .. } = ranked;
    let first_tenth = &order[..order.len().div_ceil(10)];
    let is_calibrated = !order.is_empty() && ranked.expected_mistakes().is_some();

    let mut headlines = vec![Headline::new(count(order.len()), "inputs ranked")];
    let is_random = !notes.iter().any(|note| matches!(note, Note::NotRandom(_)));
    headlines.extend(labelled_headline(&labels.mistakes(inputs)?, is_random && is_calibrated));
    if is_calibrated {
        let label = format!("expected in the first {}", count(first_tenth.len()));
        headlines.push(Headline::new(
            fixed(expected(order), 0),
            "mistakes expected among the ranked inputs",
        ));
        headlines.push(Headline::new(fixed(expected(first_tenth), 0), label));
    }
    let mut page = Page::new("Inputs to check first");
    let classes = count(inputs.classes().len());
    page.subtitle(format!("Method: {} · {classes} classes", prioritiser.method()))
        .headlines(headlines);
    for note in notes {
        page.note(format!("Note: {note}."));
    }
    if order.is_empty() {
        page.paragraph("Every input has a label, so none is left to rank.");
        return Ok(page);
    }
    if is_calibrated {
        let caption =
            "A forecast from the probabilities. For an interval, use faultrank inputs estimate.";
        page.section("What checking should find").figure(&forecast(order), caption);
    }
    page.section("The top of the order")
        .paragraph("The likeliest mistake is first. Beside each prediction is the classifier's own confidence.");
    add_top(&mut page, top);
    let caption =
        format!("The commonest predictions among the first {}.", count(first_tenth.len()));
    page.section("Where the doubt lies").figure(&predicted_classes(inputs, first_tenth), caption);
    Ok(page)
}

/// A share would be read as the model's error rate, so labels that do not show that get a count.
fn labelled_headline(mistakes: &[Option<bool>], shows_error_rate: bool) -> Option<Headline> {
    let labelled = mistakes.iter().flatten().count();
    let found = mistakes.iter().flatten().filter(|&&is_mistake| is_mistake).count();
    let value =
        if shows_error_rate { percent(found as f64 / labelled as f64, 1) } else { count(found) };
    (labelled > 0).then(|| {
        Headline::new(
            value,
            format!("of the {} labelled inputs are misclassified", count(labelled)),
        )
    })
}

fn expected(order: &[RankedInput]) -> f64 {
    order.iter().filter_map(|input| input.probability).sum()
}

fn forecast(order: &[RankedInput]) -> LineChart {
    let mut points = vec![(0.0, 0.0)];
    let mut total = 0.0;
    for (checked, input) in (1_u32..).zip(order) {
        total += input.probability.unwrap_or_default();
        points.push((f64::from(checked), total));
    }
    LineChart::new("Inputs checked", "Mistakes expected")
        .ticks(Ticks::Whole, Ticks::Number)
        .line(Line::new("this order", points))
        .line(Line::new("random order", [(0.0, 0.0), (order.len() as f64, total)]).reference())
}

fn predicted_classes(inputs: &Inputs<'_>, order: &[RankedInput]) -> BarChart {
    let mut counts: Vec<(usize, u32)> =
        (0..inputs.classes().len()).map(|class| (class, 0)).collect();
    for input in order {
        counts[input.predicted].1 += 1;
    }
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.truncate(10);
    let bars = counts
        .into_iter()
        .map(|(class, count)| Bar::new(inputs.class_in_words(class), count.into()));
    BarChart::new("Inputs", bars).ticks(Ticks::Whole)
}
