//! A feature family as points of bounded width, for finding inputs that are alike.
//!
//! A wide family is narrowed by a count sketch (Charikar, Chen and Farach-Colton, 2002): each column
//! is added to one coordinate with a fixed random sign, which keeps distances to within about 10%.

use faultrank_core::seeded;
use ndarray::Array2;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::aligned::AlignedInputs;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::matrices;
use crate::sampling::sample;
use crate::schema::Schema;
use crate::staged::scaling::{Geometry, Scaling};

/// The most coordinates that a point has.
const WIDEST: usize = 256;

/// Points are centred, and two of them are a squared distance of 1 apart on average.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Space {
    family: Family,
    scaling: Scaling,
}

impl Space {
    /// `None` if the inputs lack the family, or it does not vary.
    pub(crate) fn fit(aligned: &AlignedInputs<'_, '_>, family: Family) -> Option<Self> {
        if aligned.schema.width(family) == 0 {
            return None;
        }
        let coordinates = aligned.coordinates(family, &Self::training_rows(aligned.inputs));
        // An embedding keeps its length, which under a shift tells how unfamiliar an input is.
        let geometry = match family {
            Family::Embedding | Family::Prediction => Geometry::Vectors,
            _ => Geometry::Measurements,
        };
        Some(Self { family, scaling: Scaling::fit(coordinates, geometry)? })
    }

    /// The rows that [`fit`](Self::fit) reads.
    pub(crate) fn training_rows(inputs: &Inputs<'_>) -> Vec<usize> {
        sample(inputs.rows(), 1024)
    }

    /// The number of coordinates.
    pub(crate) fn width(&self, schema: &Schema) -> usize {
        schema.dimensions(self.family).min(WIDEST)
    }

    /// Whether a loaded space is of the schema's embeddings.
    pub(crate) fn is_of_embeddings(&self, schema: &Schema) -> bool {
        let dimensions = schema.dimensions(Family::Embedding);
        self.family == Family::Embedding && dimensions > 0 && self.scaling.has_width(dimensions)
    }

    /// A point for each of these rows.
    pub(crate) fn points(&self, aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> Array2<f32> {
        matrices::from_chunks(rows.len(), self.width(aligned.schema), &|positions| {
            count_sketch(self.scaling.apply(aligned.coordinates(self.family, &rows[positions])))
        })
    }
}

fn count_sketch(points: Array2<f32>) -> Array2<f32> {
    if points.ncols() <= WIDEST {
        return points;
    }
    // Saved prioritisers depend on these signs.
    let bits = seeded(0, 0).random_iter::<u32>().take(points.ncols());
    let signs: Vec<f32> = bits.map(|bits| if bits >> 31 == 0 { 1.0 } else { -1.0 }).collect();
    let mut sketches = Array2::zeros((points.nrows(), WIDEST));
    for row in 0..points.nrows() {
        let sketch = matrices::row_mut(&mut sketches, row);
        let blocks = matrices::row(&points, row).chunks(WIDEST);
        for (block, signs) in blocks.zip(signs.chunks(WIDEST)) {
            for ((sum, value), sign) in sketch.iter_mut().zip(block).zip(signs) {
                *sum += sign * value;
            }
        }
    }
    sketches
}

/// Gives each point a length of 1, so that Euclidean neighbours are cosine neighbours.
pub(crate) fn directions(mut points: Array2<f32>) -> Array2<f32> {
    for row in 0..points.nrows() {
        matrices::normalise(matrices::row_mut(&mut points, row));
    }
    points
}
