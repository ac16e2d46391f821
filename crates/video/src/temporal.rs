//! VRank's temporal features. Every sum is an exact integer, so no SIMD level changes a bit.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32, i32x16, u8x64, u16x32};

use crate::Frames;

const LANES: usize = 64;
/// As many bytes as the lanes can sum: each `i16` gains up to 510 a step.
const BLOCK: usize = 64 * LANES;

/// The 5n − 1 temporal features of n frames, over all of their RGB values from 0 to 255.
///
/// In order, for each pair of neighbouring frames a and b: every Euclidean distance √Σ(a − b)²,
/// every Manhattan distance Σ|a − b|, every squared distance Σ(a − b)², and every Pearson
/// correlation. Then each frame's mean, and the population variance, mean and median of those means.
///
/// A flat frame has no correlation; it counts as 1 with an identical frame and 0 with any other.
pub fn temporal_features(frames: &Frames) -> Vec<f64> {
    let size = frames.shape().frame_bytes();
    let level = Level::new();
    // The first frame is paired with itself, for its own sums.
    let earlier = frames.iter().take(1).chain(frames.iter());
    let sums: Vec<Sums> = earlier
        .zip(frames.iter())
        .map(|(a, b)| dispatch!(level, simd => Sums::of(simd, a, b)))
        .collect();

    let pairs = &sums[1..];
    let means: Vec<f64> = sums.iter().map(|sums| sums.values as f64 / size as f64).collect();
    let mut features = Vec::with_capacity(5 * sums.len());
    features.extend(pairs.iter().map(|pair| (pair.squared_differences as f64).sqrt()));
    features.extend(pairs.iter().map(|pair| pair.differences as f64));
    features.extend(pairs.iter().map(|pair| pair.squared_differences as f64));
    features.extend(sums.iter().zip(pairs).map(|(a, b)| pearson(a, b, size)));
    features.extend(&means);
    features.extend(variance_mean_median(means));
    features
}

/// The names of [`temporal_features`], in order.
pub(crate) fn names(frames: usize) -> impl Iterator<Item = String> {
    let series = ["euclidean", "manhattan", "squared", "pearson"].map(|name| (name, frames - 1));
    let numbered = series.into_iter().chain([("frame_mean", frames)]);
    numbered
        .flat_map(|(name, count)| (0..count).map(move |frame| format!("{name}_{frame}")))
        .chain(["variance", "mean", "median"].map(|name| format!("{name}_of_frame_means")))
}

/// Sums over a frame, and over its differences from the frame before.
#[derive(Default)]
struct Sums {
    values: u64,
    squares: u64,
    differences: u64,
    squared_differences: u64,
}

impl Sums {
    #[inline(always)]
    fn of<S: Simd>(simd: S, earlier: &[u8], frame: &[u8]) -> Self {
        let mut sums = Self::default();
        for (earlier, frame) in earlier.chunks(BLOCK).zip(frame.chunks(BLOCK)) {
            let ((earlier, earlier_rest), (frame, rest)) = (earlier.as_chunks(), frame.as_chunks());
            sums.add(simd, earlier, frame);
            if !rest.is_empty() {
                sums.add(simd, &[zero_padded(earlier_rest)], &[zero_padded(rest)]);
            }
        }
        sums
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, earlier: &[[u8; LANES]], frame: &[[u8; LANES]]) {
        let (mut values, mut differences) = (Lanes::new(simd), Lanes::new(simd));
        for (a, b) in earlier.iter().zip(frame) {
            let (a, b) = (u8x64::from_slice(simd, a), u8x64::from_slice(simd, b));
            values.add(b);
            differences.add(a.max(b) - a.min(b));
        }
        self.values += values.sums.pairwise_widening_add().reduce_sum() as u64;
        self.squares += values.squares.reduce_sum() as u64;
        self.differences += differences.sums.pairwise_widening_add().reduce_sum() as u64;
        self.squared_differences += differences.squares.reduce_sum() as u64;
    }
}

/// Running sums of a block's bytes and of their squares.
struct Lanes<S: Simd> {
    sums: i16x32<S>,
    squares: i32x16<S>,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { sums: i16x32::splat(simd, 0), squares: i32x16::splat(simd, 0) }
    }

    /// Order does not matter to a sum, so masks widen the bytes and spare a shuffle.
    #[inline(always)]
    fn add(&mut self, bytes: u8x64<S>) {
        let pairs: u16x32<S> = bytes.bitcast();
        let (even, odd): (i16x32<S>, i16x32<S>) =
            ((pairs & 0xff).bitcast(), (pairs >> 8).bitcast());
        self.sums += even + odd;
        self.squares += even.pairwise_dot_product(even) + odd.pairwise_dot_product(odd);
    }
}

fn zero_padded(bytes: &[u8]) -> [u8; LANES] {
    std::array::from_fn(|place| bytes.get(place).copied().unwrap_or(0))
}

/// r = (nΣab − ΣaΣb) / √((nΣa² − (Σa)²)(nΣb² − (Σb)²)), for a frame `b` that follows `a`.
fn pearson(a: &Sums, b: &Sums, size: usize) -> f64 {
    let centred = |products: u64, x: &Sums, y: &Sums| {
        (size as i128 * i128::from(products) - i128::from(x.values) * i128::from(y.values)) as f64
    };
    // Σab follows from Σ(a − b)² = Σa² + Σb² − 2Σab.
    let products = (a.squares + b.squares - b.squared_differences) / 2;
    let spread = (centred(a.squares, a, a) * centred(b.squares, b, b)).sqrt();
    if spread > 0.0 { centred(products, a, b) / spread } else { f64::from(b.differences == 0) }
}

fn variance_mean_median(mut values: Vec<f64>) -> [f64; 3] {
    let count = values.len();
    let mean = values.iter().sum::<f64>() / count as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count as f64;
    values.sort_by(f64::total_cmp);
    [variance, mean, values[(count - 1) / 2].midpoint(values[count / 2])]
}
