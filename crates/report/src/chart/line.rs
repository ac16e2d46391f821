//! Line charts.

use super::{Anchor, Axis, Canvas, Chart, Colour, Ticks, text_width};

/// The pixels before a name in the legend, which hold a piece of its line.
const KEY_WIDTH: f64 = 26.0;

/// One series of a [`LineChart`].
#[derive(Clone, Debug)]
pub struct Line {
    name: String,
    points: Vec<(f64, f64)>,
    is_dashed: bool,
    is_joined: bool,
    has_dots: bool,
}

impl Line {
    /// A line through (x, y) points, in the next colour of the palette. One with an empty name is
    /// left out of the legend.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { name: name.into(), points, is_dashed: false, is_joined: true, has_dots: false }
    }

    /// Makes it thin, grey and dashed: a baseline to compare with.
    #[must_use]
    pub fn reference(self) -> Self {
        Self { is_dashed: true, ..self }
    }

    /// Marks each point with a dot.
    #[must_use]
    pub fn with_dots(self) -> Self {
        Self { has_dots: true, ..self }
    }

    /// Draws only the dots, to mark events on another line.
    #[must_use]
    pub(crate) fn only_dots(self) -> Self {
        Self { has_dots: true, is_joined: false, ..self }
    }

    fn draw(&self, canvas: &mut Canvas, points: &[(f64, f64)], colour: Colour) {
        if self.is_joined {
            let line = canvas.line(points.iter().copied(), colour).tip(&self.name);
            if self.is_dashed {
                line.dashed().thickness(1.3)
            } else {
                line.thickness(2.2)
            };
        }
    }
}

/// Lines on shared axes, with a legend. The first is drawn on top.
#[derive(Clone, Debug)]
pub struct LineChart {
    titles: (String, String),
    ticks: (Ticks, Ticks),
    covered: Vec<f64>,
    lines: Vec<Line>,
}

impl LineChart {
    /// A chart with these titles on its axes.
    pub fn new(x_title: impl Into<String>, y_title: impl Into<String>) -> Self {
        let titles = (x_title.into(), y_title.into());
        Self { titles, ticks: Default::default(), covered: Vec::new(), lines: Vec::new() }
    }

    /// Adds a line.
    #[must_use]
    pub fn line(mut self, line: Line) -> Self {
        self.lines.push(line);
        self
    }

    /// Sets how each axis is labelled.
    #[must_use]
    pub(crate) fn ticks(self, x: Ticks, y: Ticks) -> Self {
        Self { ticks: (x, y), ..self }
    }

    /// Makes the y axis cover at least this range.
    #[must_use]
    pub fn covering(self, low: f64, high: f64) -> Self {
        Self { covered: vec![low, high], ..self }
    }

    /// Each line with its colour. A reference is grey, and takes none from the palette.
    fn coloured(&self) -> Vec<(&Line, Colour)> {
        let mut coloured = Vec::new();
        let mut series = 0;
        for line in &self.lines {
            if line.is_dashed {
                coloured.push((line, Colour::Muted));
            } else {
                coloured.push((line, Colour::Series(series)));
                series += 1;
            }
        }
        coloured
    }

    /// Where each named line's key goes, flowing over as many rows as it takes.
    fn legend(&self, width: f64) -> Vec<((f64, f64), &Line, Colour)> {
        let (mut x, mut y) = (0.0, 9.0);
        let mut keys = Vec::new();
        for (line, colour) in self.coloured().into_iter().filter(|(line, _)| !line.name.is_empty())
        {
            let room = KEY_WIDTH + text_width(&line.name);
            if x > 0.0 && x + room > width {
                (x, y) = (0.0, y + 20.0);
            }
            keys.push(((x, y), line, colour));
            x += room + 14.0;
        }
        keys
    }
}

impl Chart for LineChart {
    fn draw(&self, width: f64) -> Canvas {
        let legend = self.legend(width);
        let top = legend.last().map_or(0.0, |((_, y), ..)| y + 16.0) + 32.0;
        let bottom = top + (width * 0.36).clamp(210.0, 290.0);
        let mut canvas = Canvas::new(width, bottom + 42.0);
        for ((x, y), line, colour) in legend {
            line.draw(&mut canvas, &[(x, y), (x + 20.0, y)], colour);
            if line.has_dots {
                canvas.dot((x + 10.0, y), 3.5, colour);
            }
            canvas.label((x + KEY_WIDTH, y), &line.name, Anchor::Start, width - x - KEY_WIDTH);
        }

        let points = || self.lines.iter().flat_map(|line| &line.points);
        let ys = points().map(|&(_, y)| y).chain(self.covered.iter().copied());
        let y = Axis::new(ys, (bottom, top), self.ticks.1);
        let left = y.widest_label() + 12.0;
        let across = |right: f64| Axis::new(points().map(|&(x, _)| x), (left, right), self.ticks.0);
        // The last label is centred on the right edge of the plot, so half of it needs room there.
        let sides = (left, width - (across(width).widest_label() / 2.0 + 4.0).max(20.0));
        let x = across(sides.1);
        canvas.text((0.0, top - 20.0), &self.titles.1, Anchor::Start, Colour::Muted);
        y.draw_beside(&mut canvas, sides);
        x.draw_below(&mut canvas, (top, bottom), &self.titles.0);

        for (line, colour) in self.coloured().into_iter().rev() {
            let pixels = line.points.iter().map(|point| (x.at(point.0), y.at(point.1)));
            line.draw(&mut canvas, &thinned(pixels), colour);
        }
        for (line, colour) in self.coloured() {
            for point in line.points.iter().filter(|_| line.has_dots || line.points.len() == 1) {
                let (across, up) = (self.ticks.0.label(point.0), self.ticks.1.label(point.1));
                let tip = format!("{} ({across}, {up})", line.name);
                canvas.dot((x.at(point.0), y.at(point.1)), 3.5, colour).tip(tip);
            }
        }
        canvas
    }
}

/// Drops points within a pixel of the last one kept, so that a long curve stays a small file.
fn thinned(points: impl DoubleEndedIterator<Item = (f64, f64)> + Clone) -> Vec<(f64, f64)> {
    let mut kept: Vec<(f64, f64)> = Vec::new();
    for (x, y) in points.clone() {
        if kept.last().is_none_or(|last| (x - last.0).abs().max((y - last.1).abs()) >= 1.0) {
            kept.push((x, y));
        }
    }
    kept.extend(points.rev().take(1));
    kept
}
