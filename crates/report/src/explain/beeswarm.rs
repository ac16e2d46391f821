//! The beeswarm: every row's contribution, feature by feature.

use std::collections::BTreeMap;

use faultrank_explain::{Error, Explanation, Importances};

use super::values::{Point, points};
use crate::chart::{AXIS_HEIGHT, Anchor, Axis, Canvas, Chart, Colour, Ticks, text_width};

/// The most rows drawn. More would only enlarge the file.
pub(super) const MAX_ROWS: usize = 400;
const RADIUS: f64 = 2.3;
/// Half of the height that a feature's dots may take.
const HALF_SWARM: f64 = 12.0;
/// From blue through purple to red, for the quarters of a feature's values.
const QUARTILES: [Colour; 4] = [Colour::Down, Colour::Series(3), Colour::Series(4), Colour::Up];
/// The height of the key below the axis.
const KEY_HEIGHT: f64 = 26.0;

/// A line of dots for each feature. A dot is a row, placed by the feature's contribution to its
/// score and coloured by the feature's value.
#[derive(Clone, Debug)]
pub struct Beeswarm {
    scale: String,
    swarms: Vec<Swarm>,
}

#[derive(Clone, Debug)]
struct Swarm {
    feature: String,
    /// Each row's contribution and shade.
    dots: Vec<(f64, Shade)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shade {
    /// The share of the feature's values that are lower, from 0 to 1.
    Rank(f64),
    Category,
    Missing,
}

impl Shade {
    fn colour(self) -> Colour {
        match self {
            Self::Rank(share) => QUARTILES[((4.0 * share) as usize).min(3)],
            Self::Category => Colour::Series(2),
            Self::Missing => Colour::Muted,
        }
    }
}

impl Beeswarm {
    /// The `count` features with the largest mean contributions, leaving out those at exactly 0. Of
    /// more than 400 explanations, it shows 400 that are evenly spaced.
    ///
    /// # Errors
    /// If there are no explanations, or their columns or scales differ.
    pub fn new(explanations: &[Explanation], count: usize) -> Result<Self, Error> {
        let importances = Importances::mean_contribution(explanations)?;
        let used = importances.highest(count).into_iter().filter(|&(_, mean)| mean != 0.0);
        let swarms =
            used.map(|(name, _)| Swarm::new(&name, &points(explanations, &name, MAX_ROWS)));
        Ok(Self { scale: explanations[0].scale().to_string(), swarms: swarms.collect() })
    }

    fn has(&self, shade: Shade) -> bool {
        self.swarms.iter().flat_map(|swarm| &swarm.dots).any(|dot| dot.1 == shade)
    }

    fn draw_key(&self, canvas: &mut Canvas, mut x: f64, y: f64) {
        canvas.text((x, y), "low", Anchor::Start, Colour::Muted);
        x += text_width("low") + 6.0;
        for colour in QUARTILES {
            canvas.dot((x, y), 3.5, colour);
            x += 9.0;
        }
        canvas.text((x, y), "high", Anchor::Start, Colour::Muted);
        x += text_width("high") + 16.0;
        for (shade, name) in [(Shade::Category, "category"), (Shade::Missing, "missing")] {
            if self.has(shade) {
                canvas.dot((x, y), 3.5, shade.colour());
                canvas.text((x + 8.0, y), name, Anchor::Start, Colour::Muted);
                x += text_width(name) + 22.0;
            }
        }
    }
}

impl Swarm {
    /// Shades go by rank, so that one outlier does not wash out all the others.
    fn new(feature: &str, points: &[Point]) -> Self {
        let mut sorted: Vec<f64> = points.iter().map(|point| point.number).collect();
        sorted.retain(|number| !number.is_nan());
        sorted.sort_by(f64::total_cmp);
        let dots = points.iter().map(|point| match point.category {
            Some(_) => (point.amount, Shade::Category),
            None if point.number.is_nan() => (point.amount, Shade::Missing),
            None => (point.amount, Shade::Rank(rank(&sorted, point.number))),
        });
        Self { feature: feature.into(), dots: dots.collect() }
    }

    /// Dots that would overlap pile up on both sides of the line, so its width shows their density.
    fn draw(&self, canvas: &mut Canvas, axis: &Axis, y: f64) {
        let mut piles = BTreeMap::<i64, Vec<(f64, Shade)>>::new();
        for &(amount, shade) in &self.dots {
            let x = axis.at(amount);
            piles.entry((x / (2.0 * RADIUS)) as i64).or_default().push((x, shade));
        }
        let tallest = piles.values().map(Vec::len).max().unwrap_or(0);
        let step = (HALF_SWARM / (tallest / 2).max(1) as f64).min(1.5 * RADIUS);
        for pile in piles.values() {
            for (place, &(x, shade)) in pile.iter().enumerate() {
                let side = if place % 2 == 0 { -1.0 } else { 1.0 };
                let offset = side * step * place.div_ceil(2) as f64;
                canvas.dot((x, y + offset), RADIUS, shade.colour());
            }
        }
    }
}

/// Among the values that differ from this one, the share that are lower.
fn rank(sorted: &[f64], value: f64) -> f64 {
    let lower = sorted.partition_point(|&other| other < value);
    let higher = sorted.len() - sorted.partition_point(|&other| other <= value);
    if lower + higher == 0 { 0.5 } else { lower as f64 / (lower + higher) as f64 }
}

impl Chart for Beeswarm {
    fn draw(&self, width: f64) -> Canvas {
        let widest = self.swarms.iter().map(|swarm| text_width(&swarm.feature)).fold(0.0, f64::max);
        let names = widest.min(width * 0.3) + 4.0;
        let row_height = 2.0 * HALF_SWARM + 10.0;
        let bottom = row_height * self.swarms.len() as f64 + 4.0;
        let mut canvas = Canvas::new(width, bottom + AXIS_HEIGHT + KEY_HEIGHT);

        let amounts = self.swarms.iter().flat_map(|swarm| &swarm.dots).map(|dot| dot.0);
        let axis = Axis::new(amounts.chain([0.0]), (names + 16.0, width - 16.0), Ticks::Number);
        axis.draw_below(&mut canvas, (0.0, bottom), &format!("contribution ({})", self.scale));
        canvas.line([(axis.at(0.0), 0.0), (axis.at(0.0), bottom)], Colour::Muted);
        for (line, swarm) in self.swarms.iter().enumerate() {
            let y = row_height * (line as f64 + 0.5) + 2.0;
            canvas.label((names, y), &swarm.feature, Anchor::End, names - 2.0);
            swarm.draw(&mut canvas, &axis, y);
        }
        self.draw_key(&mut canvas, 2.0, bottom + AXIS_HEIGHT + KEY_HEIGHT / 2.0);
        canvas
    }
}
