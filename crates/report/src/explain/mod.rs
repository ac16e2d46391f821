//! Pictures of explanations, and the parts of a page that hold them.
//!
//! [`Waterfall`], [`importance_bars`], [`Beeswarm`], [`Dependence`] and [`HeatMap`] are
//! [`Chart`](crate::chart::Chart)s, so each gives an SVG file of its own. The `add_…` functions put
//! them on a [`Page`] with a caption, below a heading of yours, and [`page`] makes a whole report.

mod beeswarm;
mod dependence;
mod heat_map;
mod values;
mod waterfall;

pub use beeswarm::Beeswarm;
pub use dependence::Dependence;
use faultrank_explain::{
    Change, ClassExplanations, Comparison, Error, Explanation, Importances, Similarities,
};
pub use heat_map::HeatMap;
pub use waterfall::Waterfall;

use self::values::value_text;
use crate::chart::{Bar, BarChart};
use crate::format::{count, number, signed};
use crate::{Cell, Headline, Page, Table};

const FEATURES_IN_WATERFALL: usize = 8;
const FEATURES_IN_BARS: usize = 15;
const FEATURES_IN_BEESWARM: usize = 10;
const DEPENDENCE_PLOTS: usize = 4;
const ROWS_LISTED: usize = 10;
const ROWS_WITH_WATERFALL: usize = 3;
const CLASSES_SHOWN: usize = 10;

/// Bars for up to `count` of the most important features, leaving out those at exactly 0.
pub fn importance_bars(importances: &Importances, count: usize) -> BarChart {
    let highest = importances.highest(usize::MAX).into_iter().filter(|&(_, value)| value != 0.0);
    let bars = highest.take(count).map(|(name, value)| Bar::new(name, value));
    BarChart::new(importances.measure().to_string(), bars)
}

/// A table cell with a row's `count` largest contributions, such as `+0.82 age = 3`.
fn reasons(explanation: &Explanation, count: usize) -> Cell {
    Cell::lines(explanation.largest(count).into_iter().map(|part| {
        let value = part
            .value
            .map_or(String::new(), |value| format!(" = {}", value_text(value, part.category)));
        format!("{} {}{value}", signed(number(part.amount)), part.name)
    }))
}

/// Adds the waterfall of one row.
pub fn add_explanation(page: &mut Page, explanation: &Explanation) {
    let caption = format!(
        "From the baseline to this score: red features raise it and blue ones lower it. By {}.",
        explanation.method()
    );
    page.figure(&Waterfall::new(explanation, FEATURES_IN_WATERFALL), caption);
}

/// Adds the waterfall of the gap between two rows, which have these names.
pub fn add_comparison(page: &mut Page, comparison: &Comparison, names: [&str; 2]) {
    let [first, second] = names;
    let caption = format!(
        "From the score of {second} to that of {first}. Each feature shows its value in the one, \
         and then in the other."
    );
    page.figure(&Waterfall::of_gap(comparison, names, FEATURES_IN_WATERFALL), caption);
}

/// Adds the bars of the most important features.
pub fn add_importances(page: &mut Page, importances: &Importances) {
    let total = importances.values().len();
    match importances.values().iter().filter(|&&value| value != 0.0).count().min(FEATURES_IN_BARS) {
        0 => page.paragraph("No feature makes any difference."),
        shown => {
            let caption = format!("Showing {shown} of {}, the most important first.", count(total));
            page.figure(&importance_bars(importances, FEATURES_IN_BARS), caption)
        }
    };
}

/// Adds the beeswarm of the most important features.
///
/// # Errors
/// As [`Beeswarm::new`].
pub fn add_beeswarm(page: &mut Page, explanations: &[Explanation]) -> Result<(), Error> {
    let caption = format!(
        "Each dot is a row. It lies to the right if the feature raises that row's score, and its \
         colour is the feature's value.{}",
        sampled(explanations.len(), beeswarm::MAX_ROWS)
    );
    page.figure(&Beeswarm::new(explanations, FEATURES_IN_BEESWARM)?, caption);
    Ok(())
}

/// Adds one feature's contribution against its value.
///
/// # Errors
/// As [`Dependence::new`].
pub fn add_dependence(
    page: &mut Page,
    explanations: &[Explanation],
    feature: &str,
) -> Result<(), Error> {
    let caption = format!(
        "What {feature} adds to each row's score. Rows with the same value differ where it \
         interacts with other features.{}",
        sampled(explanations.len(), dependence::MAX_ROWS)
    );
    page.figure(&Dependence::new(explanations, feature)?, caption);
    Ok(())
}

/// A sentence that says how many rows a picture shows, unless it shows all.
fn sampled(rows: usize, limit: usize) -> String {
    match rows > limit {
        true => format!(" Showing {} of {} rows, evenly spaced.", count(limit), count(rows)),
        false => String::new(),
    }
}

/// Adds the beeswarm, and then up to `features` of the most important ones against their values.
fn add_effects(
    page: &mut Page,
    explanations: &[Explanation],
    features: usize,
) -> Result<(), Error> {
    let importances = Importances::mean_contribution(explanations)?;
    let mut highest = importances.highest(features);
    highest.retain(|&(_, mean)| mean != 0.0);
    if explanations.len() == 1 || highest.is_empty() {
        return Ok(());
    }
    add_beeswarm(page.subsection("Every row's contributions"), explanations)?;
    for (name, _) in highest {
        add_dependence(page.subsection(format!("By the value of {name}")), explanations, &name)?;
    }
    Ok(())
}

/// Adds the heat map of some explanations, which have these names.
pub fn add_similarities(
    page: &mut Page,
    similarities: &Similarities,
    names: impl IntoIterator<Item = impl Into<String>>,
) {
    let caption = "The cosine similarity of each pair of explanations: red for like reasons, blue \
                   for opposite ones. A dash marks an explanation that is all zeros.";
    page.figure(&HeatMap::new(similarities, names), caption);
}

/// A report on explained rows, each with its id: what matters overall, why the highest scores are
/// high, and how alike the reasons are.
///
/// # Errors
/// If there are no explanations, there is not one id for each, or their columns or scales differ.
pub fn page(
    title: impl Into<String>,
    ids: &[impl AsRef<str>],
    explanations: &[Explanation],
) -> Result<Page, Error> {
    let ranked = ranked(ids, explanations)?;
    let importances = Importances::mean_contribution(explanations)?;
    let (top_id, top) = ranked[0];
    let (last_id, last) = ranked[ranked.len() - 1];
    let used = importances.values().iter().filter(|&&value| value > 0.0).count();

    let mut page = Page::new(title);
    page.subtitle(format!("By {}", top.method())).headlines([
        Headline::new(count(ranked.len()), "rows explained"),
        Headline::new(
            format!("{} of {}", count(used), count(top.columns().len())),
            "features contribute",
        ),
        Headline::new(number(top.baseline()), format!("baseline ({})", top.scale())),
    ]);
    add_importances(page.section("What matters overall"), &importances);
    add_effects(&mut page, explanations, DEPENDENCE_PLOTS)?;
    page.section("The highest scores").table(highest(&ranked));
    for (position, (id, explanation)) in (1..).zip(ranked.iter().take(ROWS_WITH_WATERFALL)) {
        add_explanation(page.subsection(format!("Rank {position}: {id}")), explanation);
    }
    if ranked.len() > 1 {
        let gap = Comparison::between(top, last)?;
        add_comparison(page.section("Why the first is above the last"), &gap, [top_id, last_id]);
        let spread = heat_map::evenly_spaced(ranked.len());
        let similarities = Similarities::of(spread.iter().map(|&at| ranked[at].1))?;
        let names = spread.iter().map(|&at| format!("{}. {}", at + 1, ranked[at].0));
        add_similarities(page.section("How alike the reasons are"), &similarities, names);
    }
    Ok(page)
}

/// A report on a model's classes. For just one, it is the whole of [`page`]; for several, it has what
/// matters overall and the highest scores of each of the first ten.
///
/// # Errors
/// As [`page`].
pub fn page_of_classes(
    title: &str,
    ids: &[impl AsRef<str>],
    classes: &[ClassExplanations],
) -> Result<Page, Error> {
    match classes {
        [] => return Err(faultrank_core::Error::Empty { what: "explanations" }.into()),
        [ClassExplanations { class: None, explanations, .. }] => {
            return page(title, ids, explanations);
        }
        [ClassExplanations { class: Some(class), explanations, .. }] => {
            return page(format!("{title}: class {class}"), ids, explanations);
        }
        _ => {}
    }
    let mut page = Page::new(title);
    page.headlines([
        Headline::new(count(ids.len()), "rows explained"),
        Headline::new(count(classes.len()), "classes, each with its own score"),
    ]);
    if classes.len() > CLASSES_SHOWN {
        page.note(format!(
            "Showing the first {CLASSES_SHOWN} classes. --class gives a page on any one."
        ));
    }
    for (place, ClassExplanations { class, explanations, .. }) in
        classes.iter().take(CLASSES_SHOWN).enumerate()
    {
        let importances = Importances::mean_contribution(explanations)?;
        page.subtitle(format!("By {}", explanations[0].method()));
        add_importances(page.section(format!("Class {}", class.unwrap_or(place))), &importances);
        add_effects(&mut page, explanations, 1)?;
        page.subsection("The highest scores").table(highest(&ranked(ids, explanations)?));
    }
    Ok(page)
}

/// Each explanation with its id, the highest score first.
fn ranked<'a>(
    ids: &'a [impl AsRef<str>],
    explanations: &'a [Explanation],
) -> Result<Vec<(&'a str, &'a Explanation)>, Error> {
    faultrank_core::Error::check_length("ids", explanations.len(), ids.len())?;
    let ranking =
        faultrank_core::Ranking::new(explanations.iter().map(Explanation::score).collect())?;
    Ok(ranking.order().iter().map(|&row| (ids[row].as_ref(), &explanations[row])).collect())
}

fn highest(ranked: &[(&str, &Explanation)]) -> Table {
    let mut table = Table::new(["Rank", "Id", "Score", "Main reasons"]);
    for (position, &(id, explanation)) in (1..).zip(ranked.iter().take(ROWS_LISTED)) {
        let score = Cell::number(number(explanation.score()));
        table.row([Cell::number(count(position)), Cell::name(id), score, reasons(explanation, 3)]);
    }
    table
}

pub(crate) fn changes(header: [&str; 3], changes: &[Change]) -> Table {
    let mut table = Table::new(header);
    for change in changes {
        let [from, to] = change.value_texts().map(Cell::number);
        table.row([Cell::name(&change.name), from, to]);
    }
    table
}
