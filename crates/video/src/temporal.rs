//! VRank's temporal features. Every sum is an exact integer, so no SIMD level changes a bit.

use fearless_simd::{Level, dispatch};

use crate::Frames;

/// Bytes per step: few enough to stay in the first-level cache, and for `i32` sums to hold.
const BLOCK: usize = 8192;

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
    let sums: Vec<Sums> =
        earlier.zip(frames.iter()).map(|(a, b)| dispatch!(level, _ => Sums::of(a, b))).collect();

    let pairs = &sums[1..];
    let means: Vec<f64> = sums.iter().map(|sums| sums.values as f64 / size as f64).collect();
    let mut features = Vec::with_capacity(5 * sums.len());
    features.extend(pairs.iter().map(|pair| (pair.squared_gaps as f64).sqrt()));
    features.extend(pairs.iter().map(|pair| pair.gaps as f64));
    features.extend(pairs.iter().map(|pair| pair.squared_gaps as f64));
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

/// Sums over a frame, and over its gaps from the frame before.
#[derive(Default)]
struct Sums {
    values: u64,
    squares: u64,
    gaps: u64,
    squared_gaps: u64,
}

impl Sums {
    /// A loop for each sum, since the compiler then finds `psadbw` and `pmaddwd`.
    #[inline(always)]
    fn of(earlier: &[u8], frame: &[u8]) -> Self {
        let square = |value: i16| i32::from(value) * i32::from(value);
        let mut sums = Self::default();
        for (earlier, frame) in earlier.chunks(BLOCK).zip(frame.chunks(BLOCK)) {
            let pairs = || earlier.iter().zip(frame);
            sums.values += total(frame.iter().map(|&value| value.into()));
            sums.squares += total(frame.iter().map(|&value| square(value.into())));
            sums.gaps += total(pairs().map(|(&a, &b)| (i32::from(a) - i32::from(b)).abs()));
            sums.squared_gaps += total(pairs().map(|(&a, &b)| square(i16::from(a) - i16::from(b))));
        }
        sums
    }
}

#[inline(always)]
fn total(terms: impl Iterator<Item = i32>) -> u64 {
    let mut total = 0_i32;
    for term in terms {
        total = total.wrapping_add(term);
    }
    total as u64
}

fn pearson(a: &Sums, b: &Sums, size: usize) -> f64 {
    let centred = |products: u64, x: &Sums, y: &Sums| {
        (size as i128 * i128::from(products) - i128::from(x.values) * i128::from(y.values)) as f64
    };
    let products = (a.squares + b.squares - b.squared_gaps) / 2;
    let spread = (centred(a.squares, a, a) * centred(b.squares, b, b)).sqrt();
    if spread > 0.0 { centred(products, a, b) / spread } else { f64::from(b.gaps == 0) }
}

fn variance_mean_median(mut values: Vec<f64>) -> [f64; 3] {
    let count = values.len();
    let mean = values.iter().sum::<f64>() / count as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count as f64;
    values.sort_by(f64::total_cmp);
    [variance, mean, values[(count - 1) / 2].midpoint(values[count / 2])]
}
