//! A sample of the labelled inputs that every input is compared with, in one feature family.
//!
//! Its size is capped, so time grows only in step with the rows, and a saved prioritiser stays small.

use faultrank_core::numeric::{exp, mean_and_spread};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Family;
use crate::labels::Known;
use crate::schema::Reader;

pub(super) const MOST_LANDMARKS: usize = 1024;
const NEIGHBOURS: usize = 10;
/// The names of what [`Landmarks::neighbourhood`] measures.
pub(super) const NEIGHBOURHOOD: [&str; 3] =
    ["neighbours_disagree", "neighbours_wrong", "nearer_other_class"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Landmarks {
    pub(super) family: Family,
    scaling: Scaling,
    points: Array2<f32>,
    labels: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Label {
    class: usize,
    is_mistake: bool,
    group: Option<String>,
}

/// Centres points, and puts two of them a squared distance of 1 apart on average.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Scaling {
    /// Whether only a row's direction counts, as is usual for embeddings.
    by_direction: bool,
    centre: Array1<f64>,
    factor: Array1<f64>,
}

impl Scaling {
    /// `None` if no column varies.
    fn fit(mut rows: Array2<f64>, is_embedding: bool) -> Option<Self> {
        let mut moments = column_moments(&rows);
        let shares_a_unit = is_embedding && have_like_spreads(&moments);
        // In a few dimensions, as after a projection, length is too much to give up.
        let by_direction = shares_a_unit && rows.ncols() >= 16;
        if by_direction {
            normalise(&mut rows);
            moments = column_moments(&rows);
        }
        let spreads = moments.iter().flatten().map(|moment| moment.1);
        let (varying, variance) =
            (spreads.clone().count(), spreads.map(|spread| spread * spread).sum::<f64>());
        let factor = |(_, spread): (f64, f64)| {
            if shares_a_unit {
                (2.0 * variance).sqrt()
            } else {
                spread * (2.0 * varying as f64).sqrt()
            }
            .recip()
        };
        (varying > 0).then(|| Self {
            by_direction,
            centre: moments.iter().map(|moment| moment.map_or(0.0, |moment| moment.0)).collect(),
            factor: moments.iter().map(|moment| moment.map_or(0.0, factor)).collect(),
        })
    }

    /// A missing value goes to the centre, and a wild one is held where squares stay finite.
    fn apply(&self, mut rows: Array2<f64>) -> Array2<f32> {
        if self.by_direction {
            normalise(&mut rows);
        }
        rows -= &self.centre;
        rows *= &self.factor;
        rows.mapv(|value| if value.is_nan() { 0.0 } else { value.clamp(-10.0, 10.0) as f32 })
    }
}

/// Each column's mean and spread, if it varies.
fn column_moments(rows: &Array2<f64>) -> Vec<Option<(f64, f64)>> {
    rows.axis_iter(Axis(1))
        .into_par_iter()
        .map(|column| mean_and_spread(&column.to_vec()))
        .collect()
}

/// False where a few columns would drown the rest, as in a table of raw measurements.
fn have_like_spreads(moments: &[Option<(f64, f64)>]) -> bool {
    let mut spreads: Vec<f64> = moments.iter().flatten().map(|moment| moment.1).collect();
    spreads.sort_unstable_by(f64::total_cmp);
    spreads.last().is_some_and(|widest| *widest <= 10.0 * spreads[(spreads.len() - 1) / 2])
}

fn normalise(rows: &mut Array2<f64>) {
    for mut row in rows.rows_mut() {
        row.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
        row *= row.dot(&row).sqrt().max(f64::MIN_POSITIVE).recip();
    }
}

impl Landmarks {
    /// Takes the labelled rows at these positions. `None` if they do not differ in this family.
    pub(super) fn new(
        reader: &Reader<'_, '_>,
        family: Family,
        known: &Known,
        sample: &[usize],
    ) -> Option<Self> {
        let values = reader.concatenate(&[family], &super::folds::pick(&known.rows, sample));
        let scaling = Scaling::fit(values.clone(), family == Family::Embedding)?;
        let label = |&at: &usize| Label {
            class: known.classes[at],
            is_mistake: known.is_mistake[at],
            group: reader.inputs.group(known.rows[at]).map(Into::into),
        };
        Some(Self {
            family,
            points: scaling.apply(values),
            scaling,
            labels: sample.iter().map(label).collect(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether a loaded value has the shapes that its methods rely on.
    pub(super) fn fits(&self, width: usize) -> bool {
        self.points.dim() == (self.len(), width)
            && self.scaling.centre.len() == width
            && self.scaling.factor.len() == width
    }

    /// A Gaussian kernel between each row and each landmark: 1 for the same point, and towards 0
    /// with distance.
    pub(super) fn similarities(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Array2<f32> {
        const SHARPNESS: f32 = 1.5;
        let points = self.scaling.apply(reader.concatenate(&[self.family], rows));
        let squared_lengths =
            |points: ArrayView2<'_, f32>| points.map_axis(Axis(1), |point| point.dot(&point));
        let landmark_lengths = squared_lengths(self.points.view()).to_vec();
        let mut products = Array2::zeros((rows.len(), self.len()));
        ndarray::linalg::general_mat_mul(2.0, &points, &self.points.t(), 0.0, &mut products);
        let level = fearless_simd::Level::new();
        for (mut products, length) in
            products.rows_mut().into_iter().zip(squared_lengths(points.view()))
        {
            let products = products.as_slice_mut().unwrap_or_default();
            fearless_simd::dispatch!(level, _ => {
                for (product, other_length) in products.iter_mut().zip(&landmark_lengths) {
                    *product = exp(SHARPNESS * (*product - length - other_length).min(0.0));
                }
            });
        }
        products
    }

    /// What a row's nearest landmarks say against its prediction: the share of another class, the
    /// share misclassified, and how much nearer the nearest of another class is than the nearest of
    /// the predicted one. The row's own landmark and its group's are left out.
    pub(super) fn neighbourhood(
        &self,
        similarities: ArrayView1<'_, f32>,
        predicted: usize,
        group: Option<&str>,
        own: Option<usize>,
    ) -> [f64; 3] {
        let mut nearest: Vec<(f32, &Label)> = Vec::with_capacity(NEIGHBOURS + 1);
        let (mut closest, mut farthest_kept) = ([0.0_f32; 2], -1.0);
        for (index, (&similarity, label)) in similarities.iter().zip(&self.labels).enumerate() {
            let closest = &mut closest[usize::from(label.class == predicted)];
            if similarity <= closest.min(farthest_kept)
                || Some(index) == own
                || (group.is_some() && group == label.group.as_deref())
            {
                continue;
            }
            *closest = closest.max(similarity);
            if similarity > farthest_kept {
                nearest.insert(
                    nearest.partition_point(|near| near.0 >= similarity),
                    (similarity, label),
                );
                nearest.truncate(NEIGHBOURS);
                farthest_kept = nearest.get(NEIGHBOURS - 1).map_or(-1.0, |near| near.0);
            }
        }
        let share = |counts: fn(&Label, usize) -> bool| {
            nearest.iter().filter(|near| counts(near.1, predicted)).count() as f64
                / nearest.len().max(1) as f64
        };
        [
            share(|label, predicted| label.class != predicted),
            share(|label, _| label.is_mistake),
            f64::from(closest[0] - closest[1]),
        ]
    }
}
