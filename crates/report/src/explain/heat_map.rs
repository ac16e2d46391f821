//! The heat map of how alike explanations are.

use faultrank_explain::Similarities;

use crate::chart::{Anchor, Canvas, Chart, Colour, Shape, text_width};
use crate::format::{UNDEFINED, fixed};

/// The most explanations in one picture.
const MAX_SIDE: usize = 40;
/// The least side of a cell that has room for a line of text.
const LINE_HEIGHT: f64 = 14.0;
/// The least side of a cell that has room for its number.
const NUMBER_WIDTH: f64 = 40.0;
/// The height of the key below the cells.
const KEY_HEIGHT: f64 = 46.0;

/// The similarity of each pair of explanations, as a square of colours.
#[derive(Clone, Debug)]
pub struct HeatMap {
    names: Vec<String>,
    cosines: Vec<Vec<Option<f64>>>,
}

/// All positions below `count`, or as many as fit a picture from the first to the last.
pub(super) fn evenly_spaced(count: usize) -> Vec<usize> {
    let shown = count.min(MAX_SIDE);
    (0..shown).map(|step| step * (count - 1) / (shown - 1).max(1)).collect()
}

impl HeatMap {
    /// A map with a name for each explanation; one that lacks a name gets its number, from 1. Of
    /// more than 40, it shows 40 that are evenly spaced.
    pub fn new(
        similarities: &Similarities,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let names: Vec<String> =
            names.into_iter().take(similarities.len()).map(Into::into).collect();
        let shown = evenly_spaced(similarities.len());
        let name = |&at: &usize| names.get(at).cloned().unwrap_or_else(|| (at + 1).to_string());
        let row =
            |&first: &usize| shown.iter().map(|&second| similarities.get(first, second)).collect();
        Self { names: shown.iter().map(name).collect(), cosines: shown.iter().map(row).collect() }
    }

    fn draw_cell(
        &self,
        canvas: &mut Canvas,
        (row, column): (usize, usize),
        (x, y): (f64, f64),
        side: f64,
    ) {
        let cosine = self.cosines[row][column];
        let text = cosine.map_or(UNDEFINED.into(), |cosine| fixed(cosine, 2));
        let gap = if side < LINE_HEIGHT { 0.0 } else { 1.0 };
        swatch(canvas, (x, y), (x + side - gap, y + side - gap), cosine.unwrap_or(0.0))
            .tip(format!("{} and {}: {text}", self.names[row], self.names[column]));
        if side >= NUMBER_WIDTH || cosine.is_none() {
            let ink =
                if cosine.is_some_and(|c| c.abs() > 0.75) { Colour::Surface } else { Colour::Text };
            canvas
                .text((x + side / 2.0, y + side / 2.0), text, Anchor::Middle, ink)
                .size(side.min(12.0));
        }
    }
}

impl Chart for HeatMap {
    fn draw(&self, width: f64) -> Canvas {
        let count = self.names.len().max(1) as f64;
        let room =
            self.names.iter().map(|name| text_width(name)).fold(0.0, f64::max).min(width * 0.28);
        let left = room + 10.0;
        let side = ((width - left).min(600.0) / count).min(52.0).floor().max(1.0);
        // The columns repeat the rows, so their names can be shorter.
        let top = room.min(90.0) + 10.0;
        let bottom = top + side * count;
        let mut canvas =
            Canvas::new((left + side * count).max(left + 200.0).min(width), bottom + KEY_HEIGHT);
        for (row, name) in self.names.iter().enumerate() {
            let offset = side * row as f64;
            if row % (LINE_HEIGHT / side).ceil() as usize == 0 {
                let middle = offset + side / 2.0;
                canvas.label((left - 7.0, top + middle), name, Anchor::End, room);
                canvas
                    .label((left + middle, top - 7.0), name, Anchor::Start, top - 10.0)
                    .turned(-90.0);
            }
            for column in 0..self.names.len() {
                self.draw_cell(
                    &mut canvas,
                    (row, column),
                    (left + side * column as f64, top + offset),
                    side,
                );
            }
        }
        draw_key(&mut canvas, (left, bottom + 12.0));
        canvas
    }
}

fn swatch(canvas: &mut Canvas, from: (f64, f64), to: (f64, f64), cosine: f64) -> &mut Shape {
    canvas
        .rectangle(from, to, if cosine < 0.0 { Colour::Down } else { Colour::Up })
        .opacity(cosine.abs())
}

fn draw_key(canvas: &mut Canvas, (left, top): (f64, f64)) {
    const STEP: f64 = 9.0;
    for step in 0..=20 {
        let x = left + STEP * f64::from(step);
        swatch(canvas, (x, top), (x + STEP, top + 10.0), f64::from(step - 10) / 10.0);
    }
    let labels =
        [(0.0, "−1", Anchor::Start), (10.5, "0", Anchor::Middle), (21.0, "1", Anchor::End)];
    for (steps, text, anchor) in labels {
        canvas.text((left + STEP * steps, top + 22.0), text, anchor, Colour::Muted);
    }
}
