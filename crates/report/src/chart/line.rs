//! Line charts.

use super::{AXIS_HEIGHT, Anchor, Axis, Canvas, Chart, Colour, Ticks, text_width};

/// The pixels before a name in the legend, which hold a piece of its line.
const KEY_WIDTH: f64 = 26.0;

/// One series of a [`LineChart`].
#[derive(Clone, Debug)]
pub struct Line {
    name: String,
    points: Vec<(f64, f64)>,
    is_dashed: bool,
    is_joined: bool,
    hwith_dots_only: bool,
}

impl Line {
    /// A line through (x, y) points, in the next colour of the palette. One with an empty name is
    /// left out of the legend.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self {
            name: name.into(),
            points,
            is_dashed: false,
            is_joined: true,
            hwith_dots_only: false,
        }
    }

    /// Makes it thin, grey and dashed: a baseline to compare with.
    #[must_use]
    pub fn reference(self) -> Self {
        Self { is_dashed: true, ..self }
    }

    /// Marks each point with a dot.
    #[must_use]
    pub fn with_dots(self) -> Self {
        Self { hwith_dots_only: true, ..self }
    }

    /// Draws only the dots, to mark events on another line.
    #[must_use]
    pub(crate) fn only_dots(self) -> Self {
        Self { hwith_dots_only: true, is_joined: false, ..self }
    }

    fn draw(&self, canvas: &mut Canvas, points: &[(f64, f64)], colour: Colour) {
        if !self.is_joined {
            return;
        }
        let line = canvas.line(points.iter().copied(), colour).tip(&self.name);
        if self.is_dashed {
            line.dashed().thickness(1.3);
        } else {
            line.thickness(2.2);
        }
    }
}

/// Lines on shared axes, with a legend. The first is drawn on top.
#[derive(Clone, Debug)]
pub struct LineChart {
    x_title: String,
    y_title: String,
    x_ticks: Ticks,
    y_ticks: Ticks,
    /// Values that the y axis covers, besides those of the lines.
    covered: Vec<f64>,
    lines: Vec<Line>,
}

impl LineChart {
    /// A chart with these titles on its axes.
    pub fn new(x_title: impl Into<String>, y_title: impl Into<String>) -> Self {
        Self {
            x_title: x_title.into(),
            y_title: y_title.into(),
            x_ticks: Ticks::Number,
            y_ticks: Ticks::Number,
            covered: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// Adds a line.
    #[must_use]
    pub fn line(mut self, line: Line) -> Self {
        self.lines.push(line);
        self
    }

    /// Adds lines, in order.
    #[must_use]
    pub fn lines(mut self, lines: impl IntoIterator<Item = Line>) -> Self {
        self.lines.extend(lines);
        self
    }

    /// Sets how each axis is labelled.
    #[must_use]
    pub(crate) fn ticks(self, x: Ticks, y: Ticks) -> Self {
        Self { x_ticks: x, y_ticks: y, ..self }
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
        let mut canvas = Canvas::new(width, bottom + AXIS_HEIGHT);
        for ((x, y), line, colour) in legend {
            line.draw(&mut canvas, &[(x, y), (x + 20.0, y)], colour);
            if line.hwith_dots_only {
                canvas.dot((x + 10.0, y), 3.5, colour);
            }
            canvas.label((x + KEY_WIDTH, y), &line.name, Anchor::Start, width - x - KEY_WIDTH);
        }

        let points = || self.lines.iter().flat_map(|line| &line.points);
        let ys = points().map(|&(_, y)| y).chain(self.covered.iter().copied());
        let y = Axis::new(ys, (bottom, top), self.y_ticks);
        let left = y.widest_label() + 12.0;
        let across = |right: f64| Axis::new(points().map(|&(x, _)| x), (left, right), self.x_ticks);
        // The last label is centred on the right edge of the plot, so half of it needs room there.
        let sides = (left, width - (across(width).widest_label() / 2.0 + 4.0).max(20.0));
        let x = across(sides.1);
        canvas.text((0.0, top - 20.0), &self.y_title, Anchor::Start, Colour::Muted);
        y.draw_beside(&mut canvas, sides);
        x.draw_below(&mut canvas, (top, bottom), &self.x_title);

        for (line, colour) in self.coloured().into_iter().rev() {
            let pixels = line.points.iter().map(|point| (x.at(point.0), y.at(point.1)));
            line.draw(&mut canvas, &thinned(pixels), colour);
        }
        for (line, colour) in self.coloured() {
            // A line of one point would otherwise be invisible.
            if !line.hwith_dots_only && line.points.len() != 1 {
                continue;
            }
            for point in &line.points {
                let (across, up) = (self.x_ticks.label(point.0), self.y_ticks.label(point.1));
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
