//! One feature's contribution against its value.

use std::collections::BTreeMap;

use faultrank_explain::{Error, Explanation};

use super::values::{Point, points};
use crate::chart::{AXIS_HEIGHT, Anchor, Axis, Canvas, Chart, Colour, Ticks, text_width};
use crate::format::{count, number, signed};

/// The most rows drawn. More would only enlarge the file.
pub(super) const MAX_ROWS: usize = 600;
/// The most categories that get a line of their own.
const MAX_CATEGORIES: usize = 12;
const RADIUS: f64 = 2.3;
/// The width of the strip that holds a numeric feature's missing values.
const MISSING_STRIP: f64 = 72.0;

/// A dot for each row, placed by one feature's value and by its contribution. The spread at one
/// value comes from other features that interact with it.
///
/// A categorical feature gets a line for each of the 12 categories that contribute most in all.
#[derive(Clone, Debug)]
pub struct Dependence {
    feature: String,
    scale: String,
    points: Vec<Point>,
}

/// The rows on one line of a categorical feature's picture.
struct Group {
    name: String,
    amounts: Vec<f64>,
    colour: Colour,
}

impl Group {
    fn mean(&self) -> f64 {
        self.amounts.iter().sum::<f64>() / self.amounts.len() as f64
    }

    fn total_size(&self) -> f64 {
        self.amounts.iter().map(|amount| amount.abs()).sum()
    }
}

impl Dependence {
    /// The picture for the feature with this name. Of more than 600 explanations, it shows 600 that
    /// are evenly spaced.
    ///
    /// # Errors
    /// If there are no explanations, or no such feature.
    pub fn new(explanations: &[Explanation], feature: &str) -> Result<Self, Error> {
        let first =
            explanations.first().ok_or(faultrank_core::Error::Empty { what: "explanations" })?;
        first.columns().index(feature)?;
        let points = points(explanations, feature, MAX_ROWS);
        Ok(Self { feature: feature.into(), scale: first.scale().to_string(), points })
    }

    fn draw_numbers(&self, width: f64) -> Canvas {
        let top = 32.0;
        let bottom = top + (width * 0.26).clamp(170.0, 220.0);
        let mut canvas = Canvas::new(width, bottom + AXIS_HEIGHT);
        let amounts = self.points.iter().map(|point| point.amount).chain([0.0]);
        let y = Axis::new(amounts, (bottom, top), Ticks::Number);
        let (left, right) = (y.widest_label() + 12.0, width - 20.0);
        y.draw_beside(&mut canvas, (left, right));
        let title = format!("contribution ({})", self.scale);
        canvas.text((0.0, top - 20.0), title, Anchor::Start, Colour::Muted);

        let numbers = self.points.iter().map(|point| point.number);
        let has_missing = numbers.clone().any(f64::is_nan);
        let is_whole = numbers.clone().all(|number| number.is_nan() || number.fract() == 0.0);
        let end = if has_missing { right - MISSING_STRIP } else { right };
        let x =
            Axis::new(numbers, (left, end), if is_whole { Ticks::Whole } else { Ticks::Number });
        x.draw_below(&mut canvas, (top, bottom), "");
        canvas.label(
            (left.midpoint(end), bottom + 33.0),
            &self.feature,
            Anchor::Middle,
            end - left,
        );
        canvas.line([(left, y.at(0.0)), (right, y.at(0.0))], Colour::Muted);
        let strip = right - 16.0;
        if has_missing {
            canvas.text((strip, bottom + 13.0), "missing", Anchor::Middle, Colour::Muted);
        }
        for (row, point) in self.points.iter().enumerate() {
            let (across, colour) = match point.number.is_nan() {
                true => (strip + 12.0 * jitter(row), Colour::Muted),
                false => (x.at(point.number), Colour::Series(0)),
            };
            canvas.dot((across, y.at(point.amount)), RADIUS, colour).opacity(0.6);
        }
        canvas
    }

    /// The categories by mean contribution, then all the others together, then the missing values.
    fn groups(&self) -> Vec<Group> {
        let mut by_name = BTreeMap::<Option<&str>, Vec<f64>>::new();
        for point in &self.points {
            by_name.entry(point.category.as_deref()).or_default().push(point.amount);
        }
        let missing = by_name.remove(&None);
        let named = by_name.into_iter().filter_map(|(name, amounts)| {
            Some(Group { name: name?.into(), amounts, colour: Colour::Series(2) })
        });
        let mut groups: Vec<Group> = named.collect();
        groups.sort_by(|a, b| b.total_size().total_cmp(&a.total_size()));
        // One left over might as well have its name.
        let shown = if groups.len() > MAX_CATEGORIES + 1 { MAX_CATEGORIES } else { groups.len() };
        let others = groups.split_off(shown);
        groups.sort_by(|a, b| b.mean().total_cmp(&a.mean()));
        if !others.is_empty() {
            let name = format!("{} others", count(others.len()));
            let amounts = others.into_iter().flat_map(|group| group.amounts).collect();
            groups.push(Group { name, amounts, colour: Colour::Muted });
        }
        let name = "missing or unseen".into();
        groups.extend(missing.map(|amounts| Group { name, amounts, colour: Colour::Muted }));
        groups
    }

    fn draw_categories(&self, width: f64) -> Canvas {
        const ROW_HEIGHT: f64 = 24.0;
        let groups = self.groups();
        let widest = groups.iter().map(|group| text_width(&group.name)).fold(0.0, f64::max);
        let names = widest.min(width * 0.35) + 4.0;
        let bottom = ROW_HEIGHT * groups.len() as f64 + 4.0;
        let mut canvas = Canvas::new(width, bottom + AXIS_HEIGHT);
        let amounts = self.points.iter().map(|point| point.amount).chain([0.0]);
        let axis = Axis::new(amounts, (names + 16.0, width - 16.0), Ticks::Number);
        axis.draw_below(&mut canvas, (0.0, bottom), &format!("contribution ({})", self.scale));
        canvas.line([(axis.at(0.0), 0.0), (axis.at(0.0), bottom)], Colour::Muted);
        for (line, group) in groups.iter().enumerate() {
            let y = ROW_HEIGHT * (line as f64 + 0.5) + 2.0;
            canvas.label((names, y), &group.name, Anchor::End, names - 2.0);
            for (row, &amount) in group.amounts.iter().enumerate() {
                canvas
                    .dot((axis.at(amount), y + 6.0 * jitter(row)), RADIUS, group.colour)
                    .opacity(0.6);
            }
            let mean = axis.at(group.mean());
            let tip = format!("{}: {} on average", group.name, signed(number(group.mean())));
            canvas.line([(mean, y - 9.0), (mean, y + 9.0)], Colour::Text).thickness(2.0).tip(tip);
        }
        canvas
    }
}

/// An offset from −1 to 1. Multiples of the golden ratio spread evenly, however many there are.
fn jitter(row: usize) -> f64 {
    2.0 * (0.5 + row as f64 * std::f64::consts::GOLDEN_RATIO).fract() - 1.0
}

impl Chart for Dependence {
    fn draw(&self, width: f64) -> Canvas {
        match self.points.iter().any(|point| point.category.is_some()) {
            true => self.draw_categories(width),
            false => self.draw_numbers(width),
        }
    }
}
