//! Puts a feature family on a scale where distances mean the same for any data.

use faultrank_numeric::mean_and_spread;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Centres points, and puts two of them a squared distance of 1 apart on average.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaling {
    /// Whether only a row's direction counts, as is usual for embeddings.
    by_direction: bool,
    centre: Array1<f64>,
    factor: Array1<f64>,
}

/// A column's mean and standard deviation, if it varies.
type Moments = Option<(f64, f64)>;

impl Scaling {
    /// `None` if no column varies.
    pub(crate) fn fit(rows: Array2<f64>, is_embedding: bool) -> Option<Self> {
        Self::new(rows, is_embedding, true)
    }

    /// For embeddings whose length counts too: under a shift it tells how unfamiliar an input is.
    pub(crate) fn keeping_length(rows: Array2<f64>) -> Option<Self> {
        Self::new(rows, true, false)
    }

    fn new(mut rows: Array2<f64>, is_embedding: bool, may_drop_length: bool) -> Option<Self> {
        let mut moments = column_moments(&rows);
        let shares_a_unit = is_embedding && have_like_spreads(&moments);
        // In a few dimensions, as after a projection, length is too much to give up.
        let by_direction = may_drop_length && shares_a_unit && rows.ncols() >= 16;
        if by_direction {
            normalise(&mut rows);
            moments = column_moments(&rows);
        }
        let varying = moments.iter().flatten().count();
        if varying == 0 {
            return None;
        }
        let total_variance: f64 = moments.iter().flatten().map(|(_, spread)| spread * spread).sum();
        let mut centre = Array1::zeros(moments.len());
        let mut factor = Array1::zeros(moments.len());
        for (column, moments) in moments.into_iter().enumerate() {
            let Some((mean, spread)) = moments else { continue };
            let unit = if shares_a_unit {
                (2.0 * total_variance).sqrt()
            } else {
                spread * (2.0 * varying as f64).sqrt()
            };
            centre[column] = mean;
            factor[column] = unit.recip();
        }
        Some(Self { by_direction, centre, factor })
    }

    /// A missing value goes to the centre, and a wild one is held where squares stay finite.
    pub(crate) fn apply(&self, mut rows: Array2<f64>) -> Array2<f32> {
        if self.by_direction {
            normalise(&mut rows);
        }
        rows -= &self.centre;
        rows *= &self.factor;
        rows.mapv(|value| if value.is_nan() { 0.0 } else { value.clamp(-10.0, 10.0) as f32 })
    }

    /// Whether a loaded scaling is for this many columns.
    pub(crate) fn fits(&self, width: usize) -> bool {
        self.centre.len() == width && self.factor.len() == width
    }
}

fn column_moments(rows: &Array2<f64>) -> Vec<Moments> {
    let columns = rows.axis_iter(Axis(1)).into_par_iter();
    columns.map(|column| mean_and_spread(&column.to_vec())).collect()
}

/// False where a few columns would drown the rest, as in a table of raw measurements.
fn have_like_spreads(moments: &[Moments]) -> bool {
    let mut spreads: Vec<f64> = moments.iter().flatten().map(|&(_, spread)| spread).collect();
    spreads.sort_unstable_by(f64::total_cmp);
    spreads.last().is_some_and(|widest| *widest <= 10.0 * spreads[(spreads.len() - 1) / 2])
}

/// Gives each row a length of 1, with 0 for a missing value.
pub(crate) fn normalise(rows: &mut Array2<f64>) {
    for mut row in rows.rows_mut() {
        row.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
        row *= row.dot(&row).sqrt().max(f64::MIN_POSITIVE).recip();
    }
}
