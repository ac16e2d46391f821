//! Puts a feature family on a scale where distances mean the same for any data.
//!
//! Points are centred, and two of them end up a squared distance of 1 apart on average. The columns of
//! an embedding share one factor, since they share a unit. Other columns are standardised one by one.

use faultrank_numeric::mean_and_spread;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::{matrices, parallel, sorting};

/// With fewer columns than this, as after a projection, a point's length is too much to give up.
const FEWEST_COLUMNS_FOR_DIRECTION: usize = 16;
/// Scaled values are held within this, where their squares stay finite.
const WIDEST_VALUE: f64 = 10.0;

/// What a family's columns are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Geometry {
    /// Measurements, each in a unit of its own.
    Measurements,
    /// An embedding.
    Vectors,
    /// An embedding of which only the direction counts, as with cosine similarity.
    Directions,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaling {
    /// Whether each row is first given a length of 1.
    by_direction: bool,
    centre: Array1<f64>,
    /// 0 for a column that does not vary.
    factor: Array1<f64>,
}

/// A column's mean and standard deviation, if it varies.
type Moments = Option<(f64, f64)>;

impl Scaling {
    /// `None` if no column varies.
    pub(crate) fn fit(mut rows: Array2<f64>, geometry: Geometry) -> Option<Self> {
        let mut moments = column_moments(&rows);
        let shares_a_unit = geometry != Geometry::Measurements && have_like_spreads(&moments);
        let by_direction = geometry == Geometry::Directions
            && shares_a_unit
            && rows.ncols() >= FEWEST_COLUMNS_FOR_DIRECTION;
        if by_direction {
            for row in 0..rows.nrows() {
                to_direction(matrices::row_mut(&mut rows, row));
            }
            moments = column_moments(&rows);
        }
        let spreads = spreads(&moments);
        if spreads.is_empty() {
            return None;
        }
        // The mean squared distance between two points is twice the sum of the variances.
        let total_variance: f64 = spreads.iter().map(|spread| spread * spread).sum();
        let mut centre = Array1::zeros(moments.len());
        let mut factor = Array1::zeros(moments.len());
        for (column, moments) in moments.into_iter().enumerate() {
            let Some((mean, spread)) = moments else { continue };
            let unit = if shares_a_unit {
                (2.0 * total_variance).sqrt()
            } else {
                spread * (2.0 * spreads.len() as f64).sqrt()
            };
            centre[column] = mean;
            factor[column] = unit.recip();
        }
        Some(Self { by_direction, centre, factor })
    }

    /// A missing value goes to the centre.
    pub(crate) fn apply(&self, mut rows: Array2<f64>) -> Array2<f32> {
        let centres = self.centre.as_slice().unwrap_or_default();
        let factors = self.factor.as_slice().unwrap_or_default();
        let mut scaled = Vec::with_capacity(rows.len());
        for row in 0..rows.nrows() {
            let values = matrices::row_mut(&mut rows, row);
            if self.by_direction {
                to_direction(values);
            }
            scaled.extend(values.iter().zip(centres).zip(factors).map(
                |((value, centre), factor)| {
                    let value = (value - centre) * factor;
                    if value.is_nan() {
                        0.0
                    } else {
                        value.clamp(-WIDEST_VALUE, WIDEST_VALUE) as f32
                    }
                },
            ));
        }
        matrices::from_values(rows.nrows(), rows.ncols(), scaled)
    }

    /// Whether a loaded scaling is for this many columns.
    pub(crate) fn has_width(&self, width: usize) -> bool {
        self.centre.len() == width && self.factor.len() == width
    }
}

fn column_moments(rows: &Array2<f64>) -> Vec<Moments> {
    const COLUMNS_PER_TASK: usize = 64;
    parallel::flat_map_chunks(rows.ncols(), COLUMNS_PER_TASK, &|columns| {
        columns.map(|column| mean_and_spread(&matrices::column(rows, column))).collect()
    })
}

/// The standard deviations of the columns that vary.
fn spreads(moments: &[Moments]) -> Vec<f64> {
    moments.iter().flatten().map(|&(_, spread)| spread).collect()
}

/// False where a few columns would drown the rest, as in a table of raw measurements.
fn have_like_spreads(moments: &[Moments]) -> bool {
    const MOST_TIMES_THE_MEDIAN: f64 = 10.0;
    let spreads = sorting::sorted(&spreads(moments));
    let Some(&widest) = spreads.last() else { return false };
    widest <= MOST_TIMES_THE_MEDIAN * spreads[(spreads.len() - 1) / 2]
}

/// Gives a row a length of 1, with 0 for a missing value.
pub(crate) fn to_direction(row: &mut [f64]) {
    for value in row.iter_mut() {
        *value = if value.is_nan() { 0.0 } else { *value };
    }
    matrices::normalise(row);
}
