//! The waterfall: how contributions lead from one score to another.

use faultrank_explain::{Comparison, Difference, Explanation};

use super::values::value_text;
use crate::chart::{AXIS_HEIGHT, Anchor, Axis, Canvas, Chart, Colour, Ticks, text_width};
use crate::format::{count, number, signed};

/// Half of a bar's height.
const HALF_BAR: f64 = 8.0;

/// Bars that lead from one score to another, a feature at a time and largest first.
#[derive(Clone, Debug)]
pub struct Waterfall {
    scale: String,
    /// The names and scores at the two ends.
    start: (String, f64),
    end: (String, f64),
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
struct Step {
    name: String,
    /// The feature's values, in words.
    values: String,
    amount: f64,
    standard_error: Option<f64>,
}

impl Step {
    fn unnamed(name: String, amount: f64) -> Self {
        Self { name, values: String::new(), amount, standard_error: None }
    }

    fn rest((others, sum): (usize, f64)) -> Option<Self> {
        let name = format!("{} other{}", count(others), if others == 1 { "" } else { "s" });
        (others > 0).then(|| Self::unnamed(name, sum))
    }
}

/// A feature's value in the second row and then in the first.
fn second_to_first(difference: &Difference<'_>) -> String {
    let Some((first, second)) = difference.values else { return String::new() };
    let [first_category, second_category] = difference.categories;
    format!("{} → {}", value_text(second, second_category), value_text(first, first_category))
}

/// One line of the picture: a bar between two scores, or a mark where they are the same one.
struct Row<'a> {
    name: &'a str,
    values: &'a str,
    figure: String,
    span: (f64, f64),
    is_total: bool,
}

impl Waterfall {
    /// From an explanation's baseline to its score. After `shown` features, one bar sums the rest.
    pub fn new(explanation: &Explanation, shown: usize) -> Self {
        let steps = explanation.largest(shown).into_iter().map(|part| Step {
            values: part.value.map_or(String::new(), |value| value_text(value, part.category)),
            name: part.name.into(),
            amount: part.amount,
            standard_error: part.standard_error,
        });
        Self {
            scale: explanation.scale().to_string(),
            start: ("baseline".into(), explanation.baseline()),
            end: ("score".into(), explanation.score()),
            steps: steps.chain(Step::rest(explanation.rest(shown))).collect(),
        }
    }

    /// From the second row's score to the first's. `names` are the first row's and the second's.
    pub fn of_gap(comparison: &Comparison, names: [&str; 2], shown: usize) -> Self {
        let steps = comparison.largest(shown).into_iter().map(|part| Step {
            values: second_to_first(&part),
            ..Step::unnamed(part.name.into(), part.amount)
        });
        let shift = Some(comparison.baseline_shift()).filter(|&shift| shift != 0.0);
        let shift = shift.map(|shift| Step::unnamed("change of baseline".into(), shift));
        let (first, second) = comparison.scores();
        Self {
            scale: comparison.scale().to_string(),
            start: (names[1].into(), second),
            end: (names[0].into(), first),
            steps: steps.chain(Step::rest(comparison.rest(shown))).chain(shift).collect(),
        }
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = vec![Row::total(&self.start)];
        let mut score = self.start.1;
        for step in &self.steps {
            let mut figure = signed(number(step.amount));
            if let Some(error) = step.standard_error.filter(|&error| error > 0.0) {
                figure += &format!(" ± {}", number(error));
            }
            let span = (score, score + step.amount);
            rows.push(Row {
                name: &step.name,
                values: &step.values,
                figure,
                span,
                is_total: false,
            });
            score += step.amount;
        }
        rows.push(Row::total(&self.end));
        rows
    }
}

impl Chart for Waterfall {
    fn draw(&self, width: f64) -> Canvas {
        let rows = self.rows();
        let widest = |text: fn(&Row<'_>) -> f64| rows.iter().map(text).fold(0.0, f64::max);
        let names = widest(|row| text_width(row.name)).min(width * 0.3) + 6.0;
        let values = widest(|row| text_width(row.values));
        // On a phone, the words go above their bars.
        let is_stacked = width < 500.0;
        let (left, right, row_height) = match is_stacked {
            true => (16.0, width - 16.0, 40.0),
            false => {
                (names + values + 28.0, width - widest(|row| text_width(&row.figure)) - 16.0, 26.0)
            }
        };
        let bottom = row_height * rows.len() as f64 + 4.0;
        let mut canvas = Canvas::new(width, bottom + AXIS_HEIGHT);
        let axis = Axis::new(rows.iter().map(|row| row.span.1), (left, right), Ticks::Number);
        axis.draw_below(&mut canvas, (0.0, bottom), &self.scale);
        for (number, row) in (1..).zip(&rows) {
            let y = row_height * number as f64 - 11.0;
            if number < rows.len() && !is_stacked {
                let x = axis.at(row.span.1);
                canvas.line([(x, y), (x, y + row_height)], Colour::Muted).opacity(0.45);
            }
            row.draw_mark(&mut canvas, &axis, y);
            if is_stacked {
                row.write(&mut canvas, y - 19.0, None, width);
            } else {
                row.write(&mut canvas, y, Some((names, left - 14.0)), width);
            }
        }
        canvas
    }
}

impl<'a> Row<'a> {
    fn total((name, score): &'a (String, f64)) -> Self {
        Self { name, values: "", figure: number(*score), span: (*score, *score), is_total: true }
    }

    fn draw_mark(&self, canvas: &mut Canvas, axis: &Axis, y: f64) {
        let (from, to) = (axis.at(self.span.0), axis.at(self.span.1));
        if self.is_total {
            canvas.line([(to, y - HALF_BAR), (to, y + HALF_BAR)], Colour::Text).thickness(3.0);
            return;
        }
        let (colour, direction) =
            if self.span.1 < self.span.0 { (Colour::Down, -1.0) } else { (Colour::Up, 1.0) };
        // However small its amount, a bar is a pixel wide.
        let to = if (to - from).abs() < 1.0 { from + direction } else { to };
        canvas.rectangle((from, y - HALF_BAR), (to, y + HALF_BAR), colour).rounded();
    }

    /// `columns` holds where the name and the values end, if they are not to run on in one line.
    fn write(&self, canvas: &mut Canvas, y: f64, columns: Option<(f64, f64)>, width: f64) {
        let figure = canvas.text((width - 1.0, y), &self.figure, Anchor::End, Colour::Text);
        if self.is_total {
            figure.bold();
        }
        let values_end = columns.map_or(width - text_width(&self.figure) - 12.0, |(_, end)| end);
        canvas.text((values_end, y), self.values, Anchor::End, Colour::Muted);
        let (x, anchor, room) = match columns {
            Some((end, _)) => (end, Anchor::End, end - 4.0),
            None => (1.0, Anchor::Start, values_end - text_width(self.values) - 16.0),
        };
        canvas.label((x, y), self.name, anchor, room);
    }
}
