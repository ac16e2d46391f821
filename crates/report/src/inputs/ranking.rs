//! The report on one ranking.

use faultrank_core::Scale;
use faultrank_explain::Importances;
use faultrank_inputs::{Error, Inputs, Labels, Method, Ranked, RankedInput};

use super::{TopInput, top_table};
use crate::chart::{Bar, BarChart, Line, LineChart, Ticks};
use crate::format::{count, fixed, percent};
use crate::{Headline, Page, explain};

/// A page on what to check first: the `top` inputs with their reasons, the classes that they were
/// given, and, if scores are calibrated, how many mistakes to expect for the effort.
///
/// # Errors
/// If the labels are for other inputs.
pub fn ranking(
    inputs: &Inputs<'_>,
    labels: &Labels,
    ranked: &Ranked,
    top: &[TopInput],
) -> Result<Page, Error> {
    let Ranked { prioritiser, order, .. } = ranked;
    let known: Vec<bool> = labels.mistakes(inputs)?.into_iter().flatten().collect();
    let is_calibrated = prioritiser.scale() == Scale::Probability
        && prioritiser.method() == Method::default().to_string();
    let first_tenth = &order[..order.len().div_ceil(10)];

    let mut headlines = vec![Headline::new(count(order.len()), "inputs ranked")];
    if !known.is_empty() {
        let share =
            known.iter().filter(|&&is_mistake| is_mistake).count() as f64 / known.len() as f64;
        let label = format!("of the {} labelled inputs are misclassified", count(known.len()));
        headlines.push(Headline::new(percent(share, 1), label));
    }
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
    if let Some(note) = prioritiser.note() {
        page.note(format!("Note: {note}."));
    }
    if order.is_empty() {
        page.paragraph("Every input has a label, so none is left to rank.");
        return Ok(page);
    }
    if is_calibrated {
        let caption = "A forecast from the scores. It holds as far as the labelled inputs are like the others.";
        page.section("What checking should find").figure(&forecast(order), caption);
    }
    let meaning = if is_calibrated {
        "The score is the chance that the prediction is wrong."
    } else {
        "A higher score means that the prediction is likelier to be wrong."
    };
    page.section("The top of the order")
        .paragraph(format!("{meaning} Beside each prediction is the classifier's own confidence."))
        .table(top_table(top));
    add_reasons(&mut page, top);
    let caption =
        format!("The commonest predictions among the first {}.", count(first_tenth.len()));
    page.section("Where the doubt lies").figure(&predicted_classes(inputs, first_tenth), caption);
    Ok(page)
}

fn expected(order: &[RankedInput]) -> f64 {
    order.iter().map(|input| input.score).sum()
}

fn forecast(order: &[RankedInput]) -> LineChart {
    let totals = order.iter().zip(1u32..).scan(0.0, |total, (input, checked)| {
        *total += input.score;
        Some((f64::from(checked), *total))
    });
    let end = (order.len() as f64, expected(order));
    LineChart::new("Inputs checked", "Mistakes expected")
        .ticks(Ticks::Whole, Ticks::Number)
        .line(Line::new("this order", [(0.0, 0.0)].into_iter().chain(totals)))
        .line(Line::new("random order", [(0.0, 0.0), end]).reference())
}

fn add_reasons(page: &mut Page, top: &[TopInput]) {
    let explanations: Vec<_> = top.iter().filter_map(|input| input.explanation.clone()).collect();
    let (Some(first), Ok(importances)) = (
        top.iter().find(|input| input.explanation.is_some()),
        Importances::mean_contribution(&explanations),
    ) else {
        return;
    };
    let caption = format!("The features that move these {} scores most.", explanations.len());
    page.section("Why they come first").figure(&explain::importance_bars(&importances, 8), caption);
    explain::add_explanation(page.subsection(format!("Input {}", first.id)), &explanations[0]);
}

fn predicted_classes(inputs: &Inputs<'_>, order: &[RankedInput]) -> BarChart {
    let mut counts: Vec<(usize, u32)> =
        (0..inputs.classes().len()).map(|class| (class, 0)).collect();
    order.iter().for_each(|input| counts[input.predicted].1 += 1);
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let name = |class| {
        if inputs.classes().is_named() {
            inputs.class_name(class)
        } else {
            format!("class {class}")
        }
    };
    let bars =
        counts.into_iter().take(10).map(|(class, count)| Bar::new(name(class), count.into()));
    BarChart::new("Inputs", bars).ticks(Ticks::Whole)
}
