//! Answers as text for a terminal.

use std::fmt::{self, Display, Formatter};

use faultrank_explain::{Figure, Similarities};

use super::answers::{Answer, Evidence};
use super::findings::Study;
use super::trend::{Trend, spaced};

/// The most series, and the most builds, in a trend's text.
const SERIES: usize = 10;
const BUILDS: usize = 40;

impl Display for Study {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let answers: Vec<String> = self.answers().iter().map(Answer::to_string).collect();
        f.write_str(&answers.join("\n\n"))
    }
}

impl Display for Answer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.question, self.summary)?;
        match &self.evidence {
            Evidence::None => Ok(()),
            Evidence::Importances(importances) => write!(f, "\n{importances}"),
            Evidence::Explanation(explanation) => write!(f, "\n{explanation}"),
            Evidence::Comparison(comparison, [first, second]) => {
                write!(f, "\nFirst: {first}. Second: {second}.\n{comparison}")
            }
            Evidence::Changes(changes) => changes.iter().try_for_each(|own| write!(f, "\n  {own}")),
            Evidence::Similarities(similarities, positions) => matrix(f, similarities, positions),
            Evidence::Shares(trend)
            | Evidence::Contributions(trend)
            | Evidence::Positions(trend) => sparklines(f, trend),
        }
    }
}

fn matrix(f: &mut Formatter<'_>, similarities: &Similarities, positions: &[usize]) -> fmt::Result {
    write!(f, "\n{:7}", "")?;
    positions[..positions.len() - 1]
        .iter()
        .try_for_each(|position| write!(f, "{:>6}", position + 1))?;
    for (row, position) in positions.iter().enumerate().skip(1) {
        write!(f, "\n{:>7}", position + 1)?;
        (0..row).try_for_each(|column| match similarities.get(row, column) {
            Some(cosine) => write!(f, "{cosine:>6.2}"),
            None => write!(f, "{:>6}", "-"),
        })?;
    }
    Ok(())
}

/// A line for each series on a shared scale, with its first and last values.
fn sparklines(f: &mut Formatter<'_>, trend: &Trend) -> fmt::Result {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let shown = &trend.series[..trend.series.len().min(SERIES)];
    let all = || shown.iter().flat_map(|series| series.values.iter().flatten().copied());
    let (low, high) = (all().fold(0.0, f64::min), all().fold(f64::MIN_POSITIVE, f64::max));
    let bar = |value: f64| BARS[(((value - low) / (high - low) * 8.0) as usize).min(7)];
    for series in shown {
        let values = spaced(series.values.len(), BUILDS).map(|at| series.values[at]);
        let line: String = values.map(|value| value.map_or(' ', bar)).collect();
        let known = || series.values.iter().flatten().copied();
        let [first, last] =
            [known().next(), known().next_back()].map(|end| Figure(end.unwrap_or(f64::NAN)));
        write!(f, "\n  {line}  {first:>9} → {last:<9}  {}", series.name)?;
    }
    Ok(())
}
