//! The pages for a classifier's labels: the suspects, and a review of them.

use std::collections::{BTreeMap, HashSet};

use faultrank_inputs::audit::{Answer, Audit, Review};

use super::suspects::Suspects;
use crate::chart::{Bar, BarChart, Line, LineChart};
use crate::format::{count, fixed, shortened};
use crate::inputs::Gallery;
use crate::{Cell, Headline, Page, Table};

const MAX_LISTED: usize = 50;
const MAX_PAIRS: usize = 12;

/// The page of [`AuditPage::of_audit`], with ids alone.
pub fn audit_page(name: &str, audit: &Audit, id: &dyn Fn(usize) -> String) -> Page {
    AuditPage::of_audit(audit, id).build(name)
}

/// The page of [`AuditPage::of_review`], with ids alone.
pub fn review_page(name: &str, review: &Review, id: &dyn Fn(usize) -> String) -> Page {
    AuditPage::of_review(review, id).build(name)
}

/// A page about an audit or its review, which can be given the rows' texts and pictures.
pub struct AuditPage<'a> {
    /// The rows that the page shows. They start with only an id: add what you have.
    pub gallery: Gallery,
    suspects: Suspects<'a>,
    review: Option<&'a Review>,
}

impl<'a> AuditPage<'a> {
    /// The likeliest wrong labels beside their nearest neighbours, and the classes that get mixed
    /// up. `id` gives a row's name.
    pub fn of_audit(audit: &'a Audit, id: &'a dyn Fn(usize) -> String) -> Self {
        let suspects = Suspects::new(audit, audit.suspects().iter().take(MAX_LISTED).collect(), id);
        Self { gallery: suspects.gallery(), suspects, review: None }
    }

    /// What a review corrected, how many labels were wrong, and the suspects that are left.
    pub fn of_review(review: &'a Review, id: &'a dyn Fn(usize) -> String) -> Self {
        let asked: HashSet<usize> =
            review.log().answers().iter().map(|answer| answer.row).collect();
        let unasked =
            review.audit().suspects().iter().filter(|suspect| !asked.contains(&suspect.row));
        let suspects = Suspects::new(review.audit(), unasked.take(MAX_LISTED).collect(), id);
        Self { gallery: suspects.gallery(), suspects, review: Some(review) }
    }

    /// The page, with `name` below its title.
    pub fn build(&self, name: &str) -> Page {
        let audit = self.suspects.audit;
        let (mut page, heading, labels) = match self.review {
            None => (audit_overview(name, audit), "Suspects", audit.labels().clone()),
            Some(review) => (
                review_overview(name, review, self.suspects.id),
                "Not asked about",
                review.corrected(),
            ),
        };
        self.suspects.add_section(&mut page, heading, &labels, &self.gallery);
        page
    }
}

fn audit_overview(name: &str, audit: &Audit) -> Page {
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
    page
}

fn review_overview(name: &str, review: &Review, id: &dyn Fn(usize) -> String) -> Page {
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
