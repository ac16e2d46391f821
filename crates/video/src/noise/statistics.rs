//! What normalisation and ZCA learn from a data set, and the linear filter that each becomes.
//!
//! ZCA whitening is z = (C + εI)^−½ (x − mean), where C is the covariance (Bell and Sejnowski, *The
//! "Independent Components" of Natural Scenes Are Edge Filters*, 1997). Normalisation is the same
//! with a diagonal C.
//!
//! ZCA over whole frames would need a matrix of 37,632² at 112 × 112, and another for each size of
//! frame. Pixel statistics barely depend on position, so whitening patches does the same work.

use faultrank_core::Error as CoreError;
use ndarray::{Array1, Array2, Array3, ArrayView3, ArrayViewMut3, s};

use crate::{Error, Frames};

const PATCH_SIDE: usize = 5;
/// A frame gives at most this many patches across, and as many down.
const PATCHES_ACROSS: usize = 12;
/// Added to each variance, in squared levels, so that mere rounding is not amplified.
const REGULARISER: f64 = 1.0;

/// A whitened value z is stored as 127.5 + 42.5 z, so that ±3 deviations fill a byte.
const MIDDLE_LEVEL: f64 = 127.5;
const LEVELS_PER_DEVIATION: f64 = 42.5;

/// Sums over square patches, each flattened by row, column and channel. They are integers, so the
/// order of the clips cannot change them.
#[derive(Clone)]
pub(super) struct Moments {
    side: usize,
    count: u64,
    sums: Array1<u64>,
    products: Array2<u64>,
}

impl Moments {
    /// Each channel by itself, over every pixel.
    pub(super) fn of_channels() -> Self {
        Self::empty(1)
    }

    /// All the values of a patch together, over a lattice of patches.
    pub(super) fn of_patches() -> Self {
        Self::empty(PATCH_SIDE)
    }

    fn empty(side: usize) -> Self {
        let size = 3 * side * side;
        Self { side, count: 0, sums: Array1::zeros(size), products: Array2::zeros((size, size)) }
    }

    pub(super) fn observe(mut self, frames: &Frames) -> Self {
        if self.side == 1 {
            self.observe_channels(frames.as_rgb().as_chunks().0);
        } else {
            frames.view().outer_iter().for_each(|frame| self.observe_patches(frame));
        }
        self
    }

    fn observe_channels(&mut self, pixels: &[[u8; 3]]) {
        self.count += pixels.len() as u64;
        for channel in 0..3 {
            let values = pixels.iter().map(|pixel| u64::from(pixel[channel]));
            self.sums[channel] += values.clone().sum::<u64>();
            self.products[(channel, channel)] += values.map(|value| value * value).sum::<u64>();
        }
    }

    fn observe_patches(&mut self, frame: ArrayView3<'_, u8>) {
        let (height, width, _) = frame.dim();
        let lattice = |size: usize| {
            // An odd step visits every position within a codec's blocks.
            let step = size.div_ceil(PATCHES_ACROSS) | 1;
            (step / 2..size).step_by(step).collect::<Vec<_>>()
        };
        let (rows, columns) = (lattice(height), lattice(width));
        let shape = (rows.len() * columns.len(), self.sums.len());
        let patches = Array2::from_shape_fn(shape, |(patch, place)| {
            let row = rows[patch / columns.len()] + place / 3 / PATCH_SIDE;
            let column = columns[patch % columns.len()] + place / 3 % PATCH_SIDE;
            f32::from(padded(&frame, PATCH_SIDE, row, column, place % 3))
        });
        // Exact in `f32`, since 144 × 255² is below 2²⁴.
        self.products += &patches.t().dot(&patches).mapv(|sum| sum as u64);
        self.sums += &patches.sum_axis(ndarray::Axis(0)).mapv(|sum| sum as u64);
        self.count += shape.0 as u64;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sums += &other.sums;
        self.products += &other.products;
    }

    /// The filter that gives a patch's centre zero mean and unit variance.
    pub(super) fn whitening(&self) -> Result<Filter, Error> {
        if self.count == 0 {
            return Err(CoreError::Empty { what: "frames to fit the noise to" }.into());
        }
        let means = self.sums.mapv(|sum| sum as f64 / self.count as f64);
        let covariance = Array2::from_shape_fn(self.products.dim(), |(a, b)| {
            let moment = self.products[(a, b)] as f64 / self.count as f64 - means[a] * means[b];
            match (a == b, self.side) {
                (true, _) => moment + REGULARISER,
                (false, 1) => 0.0,
                (false, _) => moment,
            }
        });
        // The first of the three channels of the middle pixel.
        let centre = means.len() / 2 - 1;
        let weights = LEVELS_PER_DEVIATION
            * &inverse_square_root(&covariance).slice(s![centre..centre + 3, ..]);
        let offsets = MIDDLE_LEVEL - weights.dot(&means);
        let narrow = |value: f64| value as f32;
        Ok(Filter { side: self.side, weights: weights.mapv(narrow), offsets: offsets.mapv(narrow) })
    }
}

/// matrix^−½, by the coupled Newton–Schulz iteration. Each step gains a factor of 2.25 on the smallest
/// eigenvalue, and the regulariser keeps that above a millionth of the trace.
fn inverse_square_root(matrix: &Array2<f64>) -> Array2<f64> {
    let trace = matrix.diag().sum();
    let identity = Array2::<f64>::eye(matrix.nrows());
    let (mut root, mut inverse) = (matrix / trace, identity.clone());
    for _ in 0..32 {
        let step = 1.5 * &identity - 0.5 * inverse.dot(&root);
        root = root.dot(&step);
        inverse = step.dot(&inverse);
    }
    inverse / trace.sqrt()
}

/// Makes each channel of a pixel a weighted sum of the patch around it.
#[derive(Clone, Debug)]
pub(super) struct Filter {
    side: usize,
    weights: Array2<f32>,
    offsets: Array1<f32>,
}

impl Filter {
    pub(super) fn apply(&self, from: ArrayView3<'_, u8>, mut to: ArrayViewMut3<'_, u8>) {
        let (height, width, _) = from.dim();
        let shape = (3, height + self.side - 1, width + self.side - 1);
        let planes = Array3::from_shape_fn(shape, |(channel, row, column)| {
            f32::from(padded(&from, self.side, row, column, channel))
        });
        let planes = planes.as_slice().expect("a new array is contiguous");
        let mut sums = vec![0.0; width];
        for (row, channel) in ndarray::indices((height, 3)) {
            sums.fill(self.offsets[channel] + 0.5);
            for (place, weight) in self.weights.row(channel).indexed_iter() {
                let (down, across) = (place / 3 / self.side, place / 3 % self.side);
                let values = &planes[(place % 3 * shape.1 + row + down) * shape.2 + across..];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
            let line = to.slice_mut(s![row, .., channel]);
            line.into_iter().zip(&sums).for_each(|(to, &sum)| *to = sum as u8);
        }
    }
}

/// A value of the frame once its edges are repeated by half of a patch on every side.
fn padded(frame: &ArrayView3<u8>, side: usize, row: usize, column: usize, channel: usize) -> u8 {
    let (height, width, _) = frame.dim();
    let inside = |place: usize, size: usize| place.saturating_sub(side / 2).min(size - 1);
    frame[(inside(row, height), inside(column, width), channel)]
}
