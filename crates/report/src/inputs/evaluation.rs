//! The report that compares methods.

use faultrank_inputs::{
    Comparison, Error, Method, MethodResult, MethodSummary, SubjectResult, Summary,
};

use super::top::{TopInput, add_top};
use crate::chart::{Bar, BarChart, Colour, Line, LineChart, Ticks};
use crate::format::{UNDEFINED, count, fixed, number, percent, signed};
use crate::{Cell, Headline, Page, Table};

/// A page that compares the `reference` method with the others: fault-detection curves, APFD with
/// tests, times, the ablation and the top features, for each subject and over all of them.
///
/// `top` may hold, for each subject, the first inputs of an order by the reference.
///
/// # Errors
/// If there are no subjects, their methods differ, or none is called `reference`.
pub fn evaluation(
    subjects: &[SubjectResult],
    reference: &str,
    top: &[Vec<TopInput>],
) -> Result<Page, Error> {
    let summary = Summary::of(subjects)?;
    let overall = summary.compare(reference)?;
    let mut page = Page::new("Which order finds the mistakes first?");
    if subjects.len() > 1 {
        let methods: Vec<_> = summary.methods.iter().collect();
        page.subtitle(format!("{} methods on {} subjects", methods.len(), subjects.len()))
            .headlines(apfd_headlines(&methods, reference))
            .section("Over all subjects")
            .paragraph(format!("{APFD} Each subject is one case, and p is from the paired t-test."))
            .table(comparison_table(&methods, reference, &overall))
            .table(by_subject(subjects, &summary));
    }
    for (at, subject) in subjects.iter().enumerate() {
        let mut part = SubjectSection {
            page: &mut page,
            subject,
            reference,
            is_whole_page: subjects.len() == 1,
        };
        part.introduce();
        part.add_curves();
        part.add_comparison()?;
        part.add_contributions();
        part.add_top(top.get(at).map_or(&[], Vec::as_slice));
        part.add_times();
    }
    Ok(page)
}

const APFD: &str = "APFD is the area under the curve of mistakes found: a random order has 0.5, and higher is better.";

/// The part of a page that is about one subject.
struct SubjectSection<'a> {
    page: &'a mut Page,
    subject: &'a SubjectResult,
    reference: &'a str,
    is_whole_page: bool,
}

impl<'a> SubjectSection<'a> {
    fn heading(&mut self, text: &str) -> &mut Page {
        if self.is_whole_page { self.page.section(text) } else { self.page.subsection(text) }
    }

    fn summaries(&self) -> Vec<&'a MethodSummary> {
        self.subject.methods.iter().map(|method| &method.summary).collect()
    }

    fn introduce(&mut self) {
        let SubjectResult { name, rows, mistakes, splits, skipped_splits, .. } = self.subject;
        let wrong = percent(*mistakes as f64 / *rows as f64, 1);
        let facts = format!("{} inputs, {wrong} misclassified · {splits} splits", count(*rows));
        if self.is_whole_page {
            let mut headlines = apfd_headlines(&self.summaries(), self.reference);
            headlines
                .push(Headline::new(fixed(self.subject.ideal_apfd, 3), "APFD of a perfect order"));
            let ours =
                self.subject.methods.iter().find(|method| method.summary.name == self.reference);
            let found = ours.and_then(|method| method.curve.get(10));
            headlines.extend(found.map(|&found| {
                Headline::new(percent(found, 0), "of the mistakes are in the first 10%")
            }));
            self.page.subtitle(format!("{name} · {facts}")).headlines(headlines);
        } else {
            self.page.section(name).paragraph(facts);
        }
        if *skipped_splits > 0 {
            self.page.note(format!("{skipped_splits} more splits were left out: one side had no mistakes, or nothing else."));
        }
    }

    /// The reference, the paper's method and the best metric, or others in their places. Ten lines
    /// would hide each other.
    fn methods_with_curves(&self) -> Vec<&'a MethodResult> {
        const CURVES: usize = 3;
        let methods = &self.subject.methods;
        let named = |name: &str| methods.iter().find(|method| method.summary.name == name);
        let metrics = methods.iter().filter(|method| is_metric(&method.summary));
        let best_metric =
            metrics.max_by(|a, b| a.summary.mean_apfd.total_cmp(&b.summary.mean_apfd));
        let preferred = [named(self.reference), named(&Method::VRANK.to_string()), best_metric];
        let others = methods
            .iter()
            .filter(|method| !matches!(method.summary.name.parse(), Ok(Method::Random)));
        let mut shown: Vec<&MethodResult> = Vec::new();
        for method in preferred.into_iter().flatten().chain(others) {
            if shown.len() < CURVES && !shown.iter().any(|other| std::ptr::eq(*other, method)) {
                shown.push(method);
            }
        }
        shown
    }

    fn add_curves(&mut self) {
        let error_rate = self.subject.mistakes as f64 / self.subject.rows as f64;
        let chart = LineChart::new("Inputs checked", "Mistakes found")
            .ticks(Ticks::Percent, Ticks::Percent)
            .lines(self.methods_with_curves().into_iter().map(curve))
            .line(Line::new("", [(0.0, 0.0), (error_rate, 1.0), (1.0, 1.0)]).reference())
            .line(Line::new("perfect and random", [(0.0, 0.0), (1.0, 1.0)]).reference());
        self.heading("Fault detection").figure(&chart, format!("The mean over the splits. {APFD}"));
    }

    fn add_comparison(&mut self) -> Result<(), Error> {
        let (methods, reference) = (self.summaries(), self.reference);
        let comparisons = self.subject.compare(reference)?;
        let dot = |method: &&MethodSummary| {
            let colour = if method.name == reference { Colour::Series(0) } else { Colour::Muted };
            let bar = Bar::new(&method.name, method.mean_apfd).colour(colour);
            match method.interval {
                Some(interval) => bar.interval(interval.low, interval.high),
                None => bar,
            }
        };
        let chart = BarChart::new("Mean APFD", methods.iter().map(dot)).with_dots_only();
        self.heading("Comparison")
            .figure(&chart, "With 95% intervals, widened because the splits overlap.")
            .table(comparison_table(&methods, reference, &comparisons))
            .paragraph("Each lead has a p-value from the corrected resampled t-test, and Cohen's pooled d.");
        Ok(())
    }

    fn add_contributions(&mut self) {
        let SubjectResult { ablations, top_features, .. } = self.subject;
        if !ablations.is_empty() {
            let mut table = Table::new(["vrank without", "APFD", "Change"]);
            for ablation in ablations {
                let figures = [fixed(ablation.mean_apfd, 4), signed(fixed(ablation.change, 4))];
                table.row(
                    [ablation.without.name().into()].into_iter().chain(figures.map(Cell::number)),
                );
            }
            self.heading("Ablation")
                .paragraph("The paper's method with one family of features left out. The bigger the drop, the more it needs that family.")
                .table(table);
        }
        if !top_features.is_empty() {
            let bars = top_features.iter().map(|feature| {
                Bar::new(&feature.name, feature.cover)
                    .colour(Colour::Series(feature.family as usize))
            });
            let caption =
                "The features whose splits in vrank_x cover the most rows, coloured by family.";
            self.heading("Top features").figure(&BarChart::new("Mean cover", bars), caption);
        }
    }

    fn add_top(&mut self, top: &[TopInput]) {
        if !top.is_empty() {
            let wrong = top.iter().filter(|input| {
                input.actual.as_ref().is_some_and(|class| *class != input.predicted)
            });
            let text = format!(
                "The first {} in one order by the method “{}”, which had not seen their labels. {} are misclassified.",
                top.len(),
                self.reference,
                wrong.count()
            );
            add_top(self.heading("Top-ranked inputs").paragraph(text), top);
        }
    }

    fn add_times(&mut self) {
        let mut table = Table::new(["Method", "Features", "Training", "Ranking"]);
        for MethodResult { summary, times, .. } in &self.subject.methods {
            let steps = [times.features, times.training, times.ranking]
                .map(|seconds| Cell::number(fixed(1000.0 * seconds, 1)));
            table.row([summary.name.as_str().into()].into_iter().chain(steps));
        }
        self.heading("Time").paragraph("Milliseconds for each step of one split.").table(table);
    }
}

/// The share of mistakes found after each percent of the inputs.
fn curve(method: &MethodResult) -> Line {
    let checked = (0_u32..).map(|percent| f64::from(percent) / 100.0);
    Line::new(&method.summary.name, checked.zip(method.curve.iter().copied()))
}

fn is_metric(method: &MethodSummary) -> bool {
    matches!(method.name.parse(), Ok(Method::Metric(_)))
}

/// The reference's APFD beside that of its best rival.
fn apfd_headlines(methods: &[&MethodSummary], reference: &str) -> Vec<Headline> {
    let (ours, others): (Vec<&MethodSummary>, Vec<_>) =
        methods.iter().partition(|method| method.name == reference);
    let rival = others.into_iter().max_by(|a, b| a.mean_apfd.total_cmp(&b.mean_apfd));
    let mut headlines = Vec::new();
    if let Some(ours) = ours.first() {
        headlines.push(Headline::new(fixed(ours.mean_apfd, 3), format!("APFD of {}", ours.name)));
    }
    if let Some(rival) = rival {
        let label = format!("APFD of {}, the best other method", rival.name);
        headlines.push(Headline::new(fixed(rival.mean_apfd, 3), label));
    }
    headlines
}

fn comparison_table(
    methods: &[&MethodSummary],
    reference: &str,
    comparisons: &[Comparison],
) -> Table {
    let lead = format!("Lead of {reference}");
    let mut table =
        Table::new(["Method", "APFD", "95% interval", "Best in", &lead, "p", "d", "Effect"]);
    for method in methods {
        let interval =
            method.interval.map(|ends| format!("{}–{}", fixed(ends.low, 3), fixed(ends.high, 3)));
        let mut cells = vec![
            method.name.as_str().into(),
            Cell::number(fixed(method.mean_apfd, 4)),
            number_or_dash(interval),
            Cell::number(format!("{} of {}", method.best_cases, method.apfds.len())),
        ];
        let comparison = comparisons.iter().find(|comparison| comparison.method == method.name);
        cells.extend(comparison.map_or_else(|| [""; 4].map(Cell::from), comparison_cells));
        table.row(cells).highlight_if(method.name == reference);
    }
    table
}

/// The lead, its p-value, Cohen's d, and that in a word.
fn comparison_cells(comparison: &Comparison) -> [Cell; 4] {
    [
        Cell::number(signed(percent(comparison.improvement_percent / 100.0, 1))),
        number_or_dash(comparison.p_value.map(number)),
        number_or_dash(comparison.d_pooled.map(|d| fixed(d, 2))),
        comparison.magnitude().map(|word| word.to_string()).unwrap_or_default().into(),
    ]
}

fn number_or_dash(text: Option<String>) -> Cell {
    Cell::number(text.unwrap_or_else(|| UNDEFINED.into()))
}

fn by_subject(subjects: &[SubjectResult], summary: &Summary) -> Table {
    let names = subjects.iter().map(|subject| subject.name.as_str());
    let mut table = Table::new(["APFD by subject"].into_iter().chain(names));
    for method in &summary.methods {
        let apfds = method.apfds.iter().map(|&apfd| Cell::number(fixed(apfd, 3)));
        table.row([method.name.as_str().into()].into_iter().chain(apfds));
    }
    table
}
