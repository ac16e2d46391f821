//! Figure 1 of "Towards Explainable Test Case Prioritisation with Learning-to-Rank Models".

use faultrank_history::Trend;

use crate::chart::{Anchor, Canvas, Chart, Colour};
use crate::format::{percent, shortened};

/// The pixels of a test's name, of its strip, and of the gap below that.
const NAME_HEIGHT: f64 = 20.0;
const STRIP_HEIGHT: f64 = 40.0;
const GAP: f64 = 10.0;

/// Tests' relative positions across builds, a strip for each test, with first place at its top.
#[derive(Clone, Copy, Debug)]
pub struct PositionChart<'a>(pub &'a Trend);

impl Chart for PositionChart<'_> {
    fn draw(&self, width: f64) -> Canvas {
        let Trend { builds, series, .. } = self.0;
        let bottom = series.len() as f64 * (NAME_HEIGHT + STRIP_HEIGHT + GAP);
        let mut canvas = Canvas::new(width, bottom + 20.0);
        let (left, right) = (38.0, width - 6.0);
        let x = |build: usize| left + (right - left) * (build as f64 + 0.5) / builds.len() as f64;
        for (number, test) in series.iter().enumerate() {
            let top = number as f64 * (NAME_HEIGHT + STRIP_HEIGHT + GAP) + NAME_HEIGHT;
            canvas.label((left, top - 10.0), &test.name, Anchor::Start, right - left);
            canvas
                .rectangle((left, top), (right, top + STRIP_HEIGHT / 4.0), Colour::Grid)
                .opacity(0.7);
            canvas.line([(left, top + STRIP_HEIGHT), (right, top + STRIP_HEIGHT)], Colour::Grid);
            for (label, y) in [("first", top + 5.0), ("last", top + STRIP_HEIGHT - 4.0)] {
                canvas.text((left - 6.0, y), label, Anchor::End, Colour::Muted).size(11.0);
            }
            let points: Vec<(usize, f64)> = test
                .values
                .iter()
                .enumerate()
                .filter_map(|(at, value)| Some((at, (*value)?)))
                .collect();
            let pixel = |&(at, value): &(usize, f64)| (x(at), top + STRIP_HEIGHT * value);
            // The line breaks where the test did not run.
            for run in points.chunk_by(|a, b| a.0 + 1 == b.0) {
                canvas.line(run.iter().map(pixel), Colour::Series(0)).thickness(1.5);
                let is_sparse = run.len() == 1 || builds.len() <= 40;
                for point in run.iter().filter(|_| is_sparse) {
                    let tip = format!("build {}: {}", builds[point.0], percent(point.1, 0));
                    canvas.dot(pixel(point), 2.2, Colour::Series(0)).tip(tip);
                }
            }
        }
        for (build, at, anchor) in
            [(builds.first(), left, Anchor::Start), (builds.last(), right, Anchor::End)]
        {
            if let Some(build) = build {
                canvas.text(
                    (at, bottom + 6.0),
                    format!("build {}", shortened(build, 14)),
                    anchor,
                    Colour::Muted,
                );
            }
        }
        canvas
    }
}
