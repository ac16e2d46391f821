//! Charts with a named row for each item: bars and box plots. Rows suit long names and phones.

use super::{AXIS_HEIGHT, Anchor, Axis, Canvas, Chart, Colour, Ticks, text_width};

/// The names down the side, the values opposite, and the axis between them.
struct Frame {
    canvas: Canvas,
    axis: Axis,
    /// The middle of each row's marks.
    middles: Vec<f64>,
}

impl Frame {
    /// `rows` holds each row's name and its value in words. `values` are what the axis must cover.
    fn new(
        width: f64,
        rows: &[(&str, String)],
        values: impl IntoIterator<Item = f64>,
        (title, ticks): (&str, Ticks),
    ) -> Self {
        let name_width = rows.iter().map(|(name, _)| text_width(name)).fold(0.0, f64::max);
        let label_width = rows.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max);
        // On a phone, long names go above their marks.
        let is_stacked = width < 500.0 && name_width > width * 0.36;
        let (left, row_height) =
            if is_stacked { (18.0, 38.0) } else { (name_width.min(width * 0.42) + 16.0, 26.0) };
        let bottom = row_height * rows.len() as f64 + 4.0;
        let mut canvas = Canvas::new(width, bottom + AXIS_HEIGHT);
        let axis = Axis::new(values, (left, width - label_width.max(10.0) - 14.0), ticks);
        axis.draw_below(&mut canvas, (0.0, bottom), title);
        let middles: Vec<f64> =
            (1..=rows.len()).map(|row| row_height * row as f64 - 11.0).collect();
        for ((name, label), &y) in rows.iter().zip(&middles) {
            if is_stacked {
                canvas.label((left + 3.0, y - 17.0), name, Anchor::Start, width - left - 3.0);
            } else {
                canvas.label((left - 10.0, y), name, Anchor::End, left - 16.0);
            }
            canvas.text((width - 1.0, y), label, Anchor::End, Colour::Text);
        }
        Self { canvas, axis, middles }
    }

    /// A line from `low` to `high` with a cap at each end.
    fn whisker(&mut self, y: f64, (low, high): (f64, f64), colour: Colour) {
        let (left, right) = (self.axis.at(low), self.axis.at(high));
        let outline = [
            (left, y - 4.0),
            (left, y + 4.0),
            (left, y),
            (right, y),
            (right, y - 4.0),
            (right, y + 4.0),
        ];
        self.canvas.line(outline, colour).thickness(1.3);
    }
}

/// One row of a [`BarChart`].
#[derive(Clone, Debug)]
pub(crate) struct Bar {
    name: String,
    value: f64,
    interval: Option<(f64, f64)>,
    colour: Colour,
}

impl Bar {
    /// A bar in the palette's first colour.
    pub(crate) fn new(name: impl Into<String>, value: f64) -> Self {
        Self { name: name.into(), value, interval: None, colour: Colour::Series(0) }
    }

    /// Adds an interval around the value.
    #[must_use]
    pub(crate) fn interval(self, low: f64, high: f64) -> Self {
        Self { interval: (low + high).is_finite().then_some((low, high)), ..self }
    }

    /// Sets its colour.
    #[must_use]
    pub(crate) fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

/// Horizontal bars from zero, each with its value and any interval.
#[derive(Clone, Debug)]
pub struct BarChart {
    title: String,
    ticks: Ticks,
    has_bars: bool,
    bars: Vec<Bar>,
}

impl BarChart {
    /// Bars from top to bottom, above an axis with this title.
    pub(crate) fn new(title: impl Into<String>, bars: impl IntoIterator<Item = Bar>) -> Self {
        Self {
            title: title.into(),
            ticks: Ticks::Number,
            has_bars: true,
            bars: bars.into_iter().collect(),
        }
    }

    /// Sets how values are written.
    #[must_use]
    pub(crate) fn ticks(self, ticks: Ticks) -> Self {
        Self { ticks, ..self }
    }

    /// Draws dots in place of bars, so that the axis need not start at zero. Use it for close values.
    #[must_use]
    pub(crate) fn with_dots_only(self) -> Self {
        Self { has_bars: false, ..self }
    }
}

impl Chart for BarChart {
    fn draw(&self, width: f64) -> Canvas {
        let rows: Vec<_> =
            self.bars.iter().map(|bar| (&*bar.name, self.ticks.label(bar.value))).collect();
        let ends =
            self.bars.iter().filter_map(|bar| bar.interval).flat_map(|(low, high)| [low, high]);
        let values =
            self.bars.iter().map(|bar| bar.value).chain(ends).chain(self.has_bars.then_some(0.0));
        let mut frame = Frame::new(width, &rows, values, (&self.title, self.ticks));
        let middles = std::mem::take(&mut frame.middles);
        for (bar, y) in self.bars.iter().zip(middles).filter(|(bar, _)| bar.value.is_finite()) {
            let (zero, x) = (frame.axis.at(0.0), frame.axis.at(bar.value));
            if self.has_bars {
                frame.canvas.rectangle((zero, y - 8.0), (x, y + 8.0), bar.colour).rounded();
            } else {
                frame.canvas.dot((x, y), 4.5, bar.colour);
            }
            if let Some(interval) = bar.interval {
                frame.whisker(y, interval, if self.has_bars { Colour::Text } else { bar.colour });
            }
        }
        frame.canvas
    }
}

/// Tukey's box plots: quartiles, whiskers to the last values within 1.5 boxes' lengths, and dots
/// beyond. The number beside each is its median, and a ring marks its mean.
#[derive(Clone, Debug)]
pub(crate) struct BoxPlot {
    title: String,
    ticks: Ticks,
    /// Each sample's name, sorted values and colour.
    samples: Vec<(String, Vec<f64>, Colour)>,
}

impl BoxPlot {
    /// A plot with this title on its axis.
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ticks: Ticks::Number, samples: Vec::new() }
    }

    /// Adds a box below the others.
    #[must_use]
    pub(crate) fn sample(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
        colour: Colour,
    ) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        self.samples.push((name.into(), values, colour));
        self
    }

    /// Sets how values are written.
    #[must_use]
    pub(crate) fn ticks(self, ticks: Ticks) -> Self {
        Self { ticks, ..self }
    }
}

impl Chart for BoxPlot {
    fn draw(&self, width: f64) -> Canvas {
        let median = |sorted: &[f64]| self.ticks.label(quantile(sorted, 0.5));
        let rows: Vec<_> =
            self.samples.iter().map(|(name, sorted, _)| (&**name, median(sorted))).collect();
        let values = self.samples.iter().flat_map(|(_, sorted, _)| sorted).copied();
        let mut frame = Frame::new(width, &rows, values, (&self.title, self.ticks));
        for ((_, sorted, colour), y) in self.samples.iter().zip(std::mem::take(&mut frame.middles))
        {
            if quantile(sorted, 0.5).is_finite() {
                draw_box(&mut frame, y, sorted, *colour);
            }
        }
        frame.canvas
    }
}

fn draw_box(frame: &mut Frame, y: f64, sorted: &[f64], colour: Colour) {
    let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| quantile(sorted, share));
    let reach = 1.5 * (upper - lower);
    let (within, beyond): (Vec<f64>, Vec<f64>) =
        sorted.iter().partition(|value| (lower - reach..=upper + reach).contains(value));
    if let (Some(&low), Some(&high)) = (within.first(), within.last()) {
        frame.whisker(y, (low, high), colour);
    }
    let Frame { canvas, axis, .. } = frame;
    let corners = ((axis.at(lower), y - 8.0), (axis.at(upper), y + 8.0));
    canvas.rectangle(corners.0, corners.1, Colour::Surface);
    canvas.rectangle(corners.0, corners.1, colour).opacity(0.4).rounded();
    canvas.line([(axis.at(median), y - 9.0), (axis.at(median), y + 9.0)], colour).thickness(3.0);
    let mut outliers: Vec<f64> = beyond.into_iter().map(|value| axis.at(value).round()).collect();
    outliers.dedup();
    for x in outliers {
        canvas.dot((x, y), 2.0, colour).opacity(0.6);
    }
    let mean = (axis.at(sorted.iter().sum::<f64>() / sorted.len() as f64), y);
    canvas.dot(mean, 3.8, Colour::Text);
    canvas.dot(mean, 2.5, Colour::Surface).tip("mean");
}

/// NaN for no values, or for values too large to do sums with.
fn quantile(values: &[f64], share: f64) -> f64 {
    faultrank_stats::quantiles(values, [share]).map_or(f64::NAN, |[found]| found)
}
