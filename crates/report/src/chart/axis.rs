//! Maps values to pixels, with round ticks.

use super::canvas::{Anchor, Canvas, Colour, text_width};
use crate::format;

const PIXELS_PER_TICK: f64 = 52.0;
/// The height that the labels and the title take below a plot.
pub(crate) const AXIS_HEIGHT: f64 = 42.0;

/// How the values along an axis are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ticks {
    /// As they are.
    #[default]
    Number,
    /// At whole numbers only.
    Whole,
    /// Shares of 1, as percentages.
    Percent,
}

impl Ticks {
    /// One value, as a label beside a mark.
    pub(super) fn label(self, value: f64) -> String {
        if self == Self::Percent { format::percent(value, 1) } else { format::number(value) }
    }
}

/// A linear scale that starts and ends on round values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    low: f64,
    step: f64,
    steps: f64,
    pixels: (f64, f64),
    ticks: Ticks,
}

impl Axis {
    /// A scale that covers the finite `values`, with the lowest at `pixels.0` and the highest at
    /// `pixels.1`.
    pub(crate) fn new(
        values: impl IntoIterator<Item = f64>,
        pixels: (f64, f64),
        ticks: Ticks,
    ) -> Self {
        let (low, high) = range_of(values);
        let wanted_steps = ((pixels.1 - pixels.0).abs() / PIXELS_PER_TICK).clamp(2.0, 8.0);
        let step = round_step((high - low) / wanted_steps);
        let step = if ticks == Ticks::Whole { step.max(1.0) } else { step };
        // The margins keep rounding errors from adding a step at either end.
        let first = (low / step + 1e-6).floor();
        let last = (high / step - 1e-6).ceil();
        Self { low: first * step, step, steps: (last - first).max(1.0), pixels, ticks }
    }

    /// The pixel of a value. One beyond the scale stays at its end.
    pub(crate) fn at(&self, value: f64) -> f64 {
        let share = ((value - self.low) / (self.step * self.steps)).clamp(0.0, 1.0);
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    /// Each tick's pixel and label.
    pub(crate) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = |step: f64| (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        (0..=self.steps as usize).map(move |tick| {
            let value = self.low + tick as f64 * self.step;
            let label = match self.ticks {
                _ if !(1e-6..1e9).contains(&self.step) => format::number(value),
                Ticks::Percent => format::percent(value, decimals(100.0 * self.step)),
                _ => format::fixed(value, decimals(self.step)),
            };
            (self.at(value), label)
        })
    }

    /// Draws it along the bottom of a plot: grid lines from `top` to `bottom`, and then labels and
    /// a title, which take [`AXIS_HEIGHT`] more.
    pub(crate) fn draw_below(&self, canvas: &mut Canvas, (top, bottom): (f64, f64), title: &str) {
        let widest = self.widest_label() + 8.0;
        // Only every so many ticks get a label, if all would not fit.
        let every = (widest * self.steps / (self.pixels.1 - self.pixels.0).abs()).ceil().max(1.0);
        for (tick, (x, label)) in self.ticks().enumerate() {
            canvas.line([(x, top), (x, bottom)], Colour::Grid);
            if tick % every as usize == 0 {
                // A label at either end moves inwards, where the canvas would clip it.
                let half = text_width(&label) / 2.0 + 1.0;
                let x = x.min(canvas.width() - half).max(half);
                canvas.text((x, bottom + 13.0), label, Anchor::Middle, Colour::Muted);
            }
        }
        let middle = self.pixels.0.midpoint(self.pixels.1);
        canvas.text((middle, bottom + 33.0), title, Anchor::Middle, Colour::Muted);
    }

    /// Draws it up the left of a plot: grid lines from `left` to `right`, and labels before them.
    pub(crate) fn draw_beside(&self, canvas: &mut Canvas, (left, right): (f64, f64)) {
        for (y, label) in self.ticks() {
            canvas.line([(left, y), (right, y)], Colour::Grid);
            canvas.text((left - 7.0, y), label, Anchor::End, Colour::Muted);
        }
    }

    /// The pixels that its longest label takes.
    pub(crate) fn widest_label(&self) -> f64 {
        self.ticks().map(|(_, label)| text_width(&label)).fold(0.0, f64::max)
    }
}

/// The lowest and highest finite values, moved apart if they are as good as equal.
fn range_of(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    // Clamped, so that the distance between any two is finite.
    let finite = values.into_iter().filter(|x| x.is_finite()).map(|x| x.clamp(-1e300, 1e300));
    let range = finite.map(|x| (x, x)).reduce(|(low, high), (x, _)| (low.min(x), high.max(x)));
    let (low, high) = range.unwrap_or((0.0, 1.0));
    let is_flat = high - low <= 1e-12 * low.abs().max(1e-280);
    if is_flat { (low, low + low.abs().max(1.0)) } else { (low, high) }
}

/// The first of 1, 2, 5 and 10 times a power of ten that is about `rough` or more.
fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let multiple = [1.0, 2.0, 5.0].into_iter().find(|multiple| multiple * power >= rough * 0.999);
    multiple.unwrap_or(10.0) * power
}
