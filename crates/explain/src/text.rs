//! Results as text for a terminal.

use std::fmt::{self, Display, Formatter, Write};

use faultrank_core::text::{Align, TextColumn, harmless, table_lines};

use crate::{
    Change, Comparison, Contrast, Counterfactual, Explanation, Figure, Importances, Similarities,
};

/// The features in a table, unless the format's precision gives their number.
const SHOWN: usize = 10;
/// The length of the longest bar, in characters.
const BAR: f64 = 20.0;

/// A line of a table: a name, the feature's values, and an amount with its bar.
struct Line {
    name: String,
    values: String,
    figure: String,
    bar: f64,
}

impl Line {
    fn total(name: &str, amount: f64) -> Self {
        Self {
            figure: Figure(amount).to_string(),
            bar: 0.0,
            ..Self::step(name, String::new(), amount)
        }
    }

    fn step(name: &str, values: String, amount: f64) -> Self {
        Self { name: name.to_owned(), values, figure: format!("{:+}", Figure(amount)), bar: amount }
    }

    fn rest((count, sum): (usize, f64)) -> Option<Self> {
        let name = format!("{count} other{}", if count == 1 { "" } else { "s" });
        (count > 0).then(|| Self::step(&name, String::new(), sum))
    }
}

/// Writes each line below what is already there, indented.
fn table(f: &mut Formatter<'_>, lines: &[Line]) -> fmt::Result {
    let longest = lines.iter().map(|line| line.bar.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let columns = [
        TextColumn::new(Align::Left, lines.iter().map(|line| &line.name)),
        TextColumn::new(Align::Right, lines.iter().map(|line| &line.values)),
        TextColumn::new(Align::Right, lines.iter().map(|line| &line.figure)),
        TextColumn::new(Align::Left, lines.iter().map(|line| bar(line.bar / longest))),
    ];
    table_lines(&columns).try_for_each(|line| write!(f, "\n  {line}"))
}

/// A bar for a share from −1 to 1 of the longest: solid if it is positive, and shaded if not.
fn bar(share: f64) -> String {
    let block = if share < 0.0 { "░" } else { "█" };
    block.repeat((share.abs() * BAR).round() as usize)
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shown = f.precision().unwrap_or(SHOWN);
        write!(f, "Score {} ({}), by {}", Figure(self.score), self.scale, self.method)?;
        let mut lines = vec![Line::total("baseline", self.baseline)];
        for part in self.largest(shown) {
            let value = part.value_text().unwrap_or_default();
            let mut line = Line::step(&part.name, value, part.amount);
            if let Some(error) = part.standard_error.filter(|&error| error > 0.0) {
                write!(line.figure, " ± {}", Figure(error))?;
            }
            lines.push(line);
        }
        lines.extend(Line::rest(self.rest(shown)));
        lines.push(Line::total("score", self.score));
        table(f, &lines)
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (shown, (first, second)) = (f.precision().unwrap_or(SHOWN), self.scores());
        write!(f, "Score {} against {} ({})", Figure(first), Figure(second), self.scale())?;
        let pair = |[first, second]: [String; 2]| format!("{first} against {second}");
        let mut lines = Vec::new();
        for part in self.largest(shown) {
            lines.push(Line::step(
                &part.name,
                part.value_texts().map_or(String::new(), pair),
                part.amount,
            ));
        }
        lines.extend(Line::rest(self.rest(shown)));
        if self.baseline_shift() != 0.0 {
            lines.push(Line::step("baseline", String::new(), self.baseline_shift()));
        }
        lines.push(Line::total("gap", self.gap()));
        table(f, &lines)
    }
}

impl Display for Importances {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Importance by {}", self.measure())?;
        let mut lines = Vec::new();
        for (name, value) in self.highest(f.precision().unwrap_or(SHOWN)) {
            lines.push(Line { bar: value, ..Line::total(&name, value) });
        }
        table(f, &lines)
    }
}

impl Display for Similarities {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("Cosine similarity of each pair")?;
        for first in 0..self.len() {
            f.write_char('\n')?;
            for second in 0..self.len() {
                match self.get(first, second) {
                    Some(cosine) => write!(f, "{cosine:>7.2}"),
                    None => write!(f, "{:>7}", "–"),
                }?;
            }
        }
        Ok(())
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [from, to] = self.value_texts();
        f.write_str(&harmless(&format!("{}: {from} → {to}", self.name)))
    }
}

fn list(f: &mut Formatter<'_>, changes: &[Change]) -> fmt::Result {
    changes.iter().try_for_each(|change| write!(f, "\n  {change}"))
}

impl Display for Contrast {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [before, after, threshold] = [self.before, self.after, self.threshold].map(Figure);
        write!(
            f,
            "The score falls from {before} to {after} ({}), below {threshold}, with",
            self.scale
        )?;
        list(f, &self.changes)
    }
}

impl Display for Counterfactual {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (from, to) = (self.positions.0 + 1, self.positions.1 + 1);
        let (before, after, scale) = (Figure(self.scores.0), Figure(self.scores.1), self.scale);
        write!(
            f,
            "Position {from} becomes {to}, and the score {before} becomes {after} ({scale}), with"
        )?;
        list(f, &self.changes)
    }
}
