//! A feature family as points of bounded width, for finding inputs that are alike.
//!
//! A wide family is folded by a count sketch (Charikar, Chen and Farach-Colton, 2002): each column
//! is added to one coordinate with a fixed random sign, which keeps distances to within about 10%.

use faultrank_core::seeded;
use ndarray::Array2;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::family::Family;
use crate::sampling::sample;
use crate::schema::{Reader, Schema};
use crate::staged::kernel_ridge::in_chunks;
use crate::staged::scaling::Scaling;

const WIDEST: usize = 256;

/// Points are centred, and two of them are a squared distance of 1 apart on average.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Space {
    family: Family,
    scaling: Scaling,
}

impl Space {
    /// `None` if the inputs lack the family, or it does not vary.
    pub(crate) fn fit(reader: &Reader<'_, '_>, family: Family) -> Option<Self> {
        if reader.schema.width(family) == 0 {
            return None;
        }
        let values = reader.coordinates(family, &sample(reader.inputs.rows(), 1024));
        let scaling = match family {
            Family::Embedding | Family::Prediction => Scaling::keeping_length(values)?,
            _ => Scaling::fit(values, false)?,
        };
        Some(Self { family, scaling })
    }

    /// The number of coordinates.
    pub(crate) fn width(&self, schema: &Schema) -> usize {
        schema.dimensions(self.family).min(WIDEST)
    }

    /// Whether a loaded space is of the schema's embeddings.
    pub(crate) fn fits_embeddings(&self, schema: &Schema) -> bool {
        let dimensions = schema.dimensions(Family::Embedding);
        self.family == Family::Embedding && dimensions > 0 && self.scaling.fits(dimensions)
    }

    /// A point for each of these rows.
    pub(crate) fn points(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Array2<f32> {
        if rows.is_empty() {
            return Array2::zeros((0, self.width(reader.schema)));
        }
        in_chunks(rows, |rows| folded(self.scaling.apply(reader.coordinates(self.family, rows))))
    }
}

fn folded(points: Array2<f32>) -> Array2<f32> {
    if points.ncols() <= WIDEST {
        return points;
    }
    // Saved prioritisers depend on these signs.
    let bits = seeded(0, 0).random_iter::<u32>().take(points.ncols());
    let signs: Vec<f32> = bits.map(|bits| if bits >> 31 == 0 { 1.0 } else { -1.0 }).collect();
    let points = points.as_standard_layout();
    let mut sketch = Array2::zeros((points.nrows(), WIDEST));
    for (mut sketch, point) in sketch.rows_mut().into_iter().zip(points.rows()) {
        let sketch = sketch.as_slice_mut().unwrap_or_default();
        let blocks = point.to_slice().unwrap_or_default().chunks(WIDEST);
        for (block, signs) in blocks.zip(signs.chunks(WIDEST)) {
            for ((sum, value), sign) in sketch.iter_mut().zip(block).zip(signs) {
                *sum += sign * value;
            }
        }
    }
    sketch
}

/// Gives each point a length of 1, so that Euclidean neighbours are cosine neighbours.
pub(crate) fn directions(mut points: Array2<f32>) -> Array2<f32> {
    for mut point in points.rows_mut() {
        point *= point.dot(&point).sqrt().max(f32::MIN_POSITIVE).recip();
    }
    points
}
