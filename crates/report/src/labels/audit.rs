//! The pages for a classifier's labels: the suspects, and a review of them.

use std::collections::{BTreeMap, HashSet};

use faultrank_inputs::Labels;
use faultrank_inputs::audit::{Answer, Audit, Review, Suspect};

use crate::chart::{Bar, BarChart, Line, LineChart};
use crate::format::{count, fixed, percent, shortened};
use crate::{Cell, Headline, Page, Table};

const MAX_LISTED: usize = 50;
const MAX_PAIRS: usize = 12;
const NEIGHBOURS: usize = 5;

/// The likeliest wrong labels beside their nearest neighbours, and the classes that get mixed up.
///
/// `id` gives a row's name.
pub fn audit_page(name: &str, audit: &Audit, id: &dyn Fn(usize) -> String) -> Page {
    let flagged = audit.flagged().count();
    let mut page = Page::new("Labels worth a second look");
    page.subtitle(name).headlines([
        Headline::new(count(audit.suspects().len()), "labels"),
        Headline::new(count(flagged), "worth a look"),
        Headline::new(count(audit.classes().len()), "classes"),
    ]);
    page.paragraph(
        "A flag is no verdict, and their number is no count of wrong labels: a weak classifier \
         raises flags on clean labels too. A review (faultrank labels review) gives a count.",
    );
    add_notes(&mut page, audit);

    let pairs =
        audit.mix_ups().into_iter().map(|pair| ((pair.given, pair.suggested), pair.flagged));
    let caption = "Each label, then the class that its flagged rows look like.";
    add_pairs(&mut page, audit, pairs.collect(), "Flagged rows", caption);
    let first: Vec<&Suspect> = audit.suspects().iter().take(MAX_LISTED).collect();
    add_suspects(page.section("Suspects"), audit, &first, audit.labels(), id);
    page
}

/// What a review corrected, how many labels were wrong, and the suspects that are left.
///
/// `id` gives a row's name.
pub fn review_page(name: &str, review: &Review, id: &dyn Fn(usize) -> String) -> Page {
    let (audit, summary) = (review.audit(), review.summary());
    let mut headlines = vec![
        Headline::new(count(summary.labelled), "labels"),
        Headline::new(count(summary.asked), "asked about"),
        Headline::new(count(summary.corrected), "corrected"),
    ];
    if let Some(wrong) = summary.wrong {
        let range = format!("{} to {}", fixed(wrong.low, 0), fixed(wrong.high, 0));
        headlines.push(Headline::new(range, "were wrong in all (95% interval)"));
    }
    let mut page = Page::new("Review of labels");
    page.subtitle(name).headlines(headlines);
    if summary.wrong.is_none() {
        page.note("No rows were drawn at random, so how many other labels are wrong is unknown.");
    }
    add_notes(&mut page, audit);

    let answers = review.log().answers();
    add_progress(&mut page, answers);
    let mut pairs: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for answer in review.log().corrections() {
        if let Some(class) = answer.label() {
            *pairs.entry((answer.given, class)).or_default() += 1;
        }
    }
    let caption = "Each wrong label, then the class that it was corrected to.";
    add_pairs(&mut page, audit, pairs.into_iter().collect(), "Corrections", caption);
    add_corrections(&mut page, review, id);

    let asked: HashSet<usize> = answers.iter().map(|answer| answer.row).collect();
    let unasked = audit.suspects().iter().filter(|suspect| !asked.contains(&suspect.row));
    let left: Vec<&Suspect> = unasked.take(MAX_LISTED).collect();
    if !left.is_empty() {
        add_suspects(page.section("Not asked about"), audit, &left, &review.corrected(), id);
    }
    page
}

fn add_notes(page: &mut Page, audit: &Audit) {
    for note in audit.notes() {
        page.note(format!("Note: {note}."));
    }
}

fn add_pairs(
    page: &mut Page,
    audit: &Audit,
    mut pairs: Vec<((usize, usize), usize)>,
    title: &str,
    caption: &str,
) {
    if pairs.is_empty() {
        return;
    }
    pairs.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    let name = |class| shortened(&audit.class_name(class), 20);
    let bar = |&((given, other), rows): &((usize, usize), usize)| {
        Bar::new(format!("{} → {}", name(given), name(other)), rows as f64)
    };
    let chart = BarChart::new(title, pairs.iter().take(MAX_PAIRS).map(bar));
    page.section("Classes that get mixed up").figure(&chart, caption);
}

fn add_progress(page: &mut Page, answers: &[Answer]) {
    const MAX_POINTS: usize = 300;
    let mut points = vec![(0.0, 0.0)];
    let mut corrected = 0.0;
    for (asked, answer) in (1..).zip(answers.iter().filter(|answer| !answer.is_random)) {
        corrected += f64::from(answer.was_wrong() == Some(true));
        points.push((f64::from(asked), corrected));
    }
    let [_, .., last] = points[..] else { return };
    let thinned = points.iter().copied().step_by(points.len().div_ceil(MAX_POINTS)).chain([last]);
    let chart = LineChart::new("Suspects asked about", "Labels corrected")
        .line(Line::new("corrected", thinned));
    page.section("Progress").figure(&chart, "Where the line flattens, more questions find little.");
}

fn add_corrections(page: &mut Page, review: &Review, id: &dyn Fn(usize) -> String) {
    let (audit, corrected) = (review.audit(), review.log().corrections().count());
    if corrected == 0 {
        return;
    }
    let mut table = Table::new(["Row", "Was labelled", "Is now"]);
    for answer in review.log().corrections().take(MAX_LISTED) {
        let now = answer.label().map_or("no class".to_owned(), |class| audit.class_name(class));
        table.row([Cell::name(id(answer.row)), audit.class_name(answer.given).into(), now.into()]);
    }
    let about = format!("In the order asked, up to {MAX_LISTED}.");
    page.section("Corrections").paragraph(about).table(table);
}

/// `labels` are those to show on the neighbours.
fn add_suspects(
    page: &mut Page,
    audit: &Audit,
    suspects: &[&Suspect],
    labels: &Labels,
    id: &dyn Fn(usize) -> String,
) {
    let rows: Vec<usize> = suspects.iter().map(|suspect| suspect.row).collect();
    let neighbours = audit.neighbours(&rows, NEIGHBOURS).expect("suspects are labelled");
    let has_neighbours = neighbours.iter().any(|rows| !rows.is_empty());
    let header = ["Row", "Labelled", "Looks like", "Score"].into_iter();
    let extra = ["Neighbours that agree", "Nearest neighbours and their labels"];
    let mut table = Table::new(header.chain(extra.into_iter().filter(|_| has_neighbours)));

    let are_all_flagged = suspects.iter().all(|suspect| suspect.flagged);
    for (suspect, neighbours) in suspects.iter().zip(neighbours) {
        let mut cells = vec![
            Cell::name(id(suspect.row)),
            audit.class_name(suspect.given).into(),
            audit.class_name(suspect.suggested).into(),
            Cell::number(fixed(suspect.score, 2)),
        ];
        if has_neighbours {
            let class = |row: usize| labels.classes()[row];
            let agreeing = neighbours.iter().filter(|&&row| class(row) == Some(suspect.given));
            let share = agreeing.count() as f64 / neighbours.len() as f64;
            let line = |&row: &usize| {
                let label = class(row).map_or("no class".to_owned(), |k| audit.class_name(k));
                format!("{}: {label}", id(row))
            };
            cells.push(Cell::meter(percent(share, 0), share));
            cells.push(Cell::lines(neighbours.iter().map(line)));
        }
        table.row(cells).highlight_if(suspect.flagged && !are_all_flagged);
    }
    let flags =
        if are_all_flagged { "All are flagged." } else { "Any that are flagged stand out." };
    let hint =
        if has_neighbours { "" } else { " With embeddings, each has its neighbours beside it." };
    let about = format!("Likeliest to be wrong first, up to {MAX_LISTED}. {flags}{hint}");
    page.paragraph(about).table(table);
}
