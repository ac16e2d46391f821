//! Finds near-copies at the top of a ranking, such as the frames of one video.

use std::collections::HashMap;

use ndarray::{ArrayView2, Axis, s};

use crate::aligned::AlignedInputs;
use crate::family::Family;
use crate::neighbours::nearest;
use crate::sampling::sample;
use crate::sorting;
use crate::space::Space;

/// In fewer dimensions than this, unrelated inputs are often close.
const FEWEST_DIMENSIONS: usize = 8;
/// A near-copy's squared distance is below this share of what is usual between neighbours in a
/// small sample, which seldom holds two copies of one input.
const NEAR: f32 = 0.2;
const SMALL_SAMPLE: usize = 256;

/// For each of these rows, the position among them of the first that it is a copy of, or its own.
pub(super) fn originals(aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> Vec<usize> {
    let is_wide = |family: &Family| aligned.schema.dimensions(*family) >= FEWEST_DIMENSIONS;
    let mut families = [Family::Embedding, Family::Prediction].into_iter().filter(is_wide);
    match families.find_map(|family| Space::fit(aligned, family)) {
        Some(space) => {
            let few_points = space.points(aligned, &sample(aligned.inputs.rows(), SMALL_SAMPLE));
            let usual = usual_distance(few_points.view());
            near_copies(space.points(aligned, rows).view(), NEAR * usual)
        }
        None => exact_copies(aligned, rows),
    }
}

/// The median squared distance to the nearest other point.
fn usual_distance(points: ArrayView2<'_, f32>) -> f32 {
    let found = nearest(points, points, 1, &|query, other| query != other);
    let distances: Vec<f64> =
        found.iter().flatten().map(|near| f64::from(near.squared_distance)).collect();
    sorting::sorted(&distances).get(distances.len() / 2).map_or(0.0, |&median| median as f32)
}

/// Leader clustering: a point within the `limit` of an earlier original is its copy.
fn near_copies(points: ArrayView2<'_, f32>, limit: f32) -> Vec<usize> {
    const BLOCK: usize = 1024;
    let mut originals: Vec<usize> = Vec::with_capacity(points.nrows());
    for block in points.axis_chunks_iter(Axis(0), BLOCK) {
        let first = originals.len();
        let so_far = points.slice(s![..first + block.nrows(), ..]);
        for found in nearest(block, so_far, 1, &|query, other| other < first + query) {
            let own = originals.len();
            // The nearest earlier point may be a copy itself. Chains of copies must not drift.
            let original = found.first().map(|near| originals[near.index]).filter(|&original| {
                let pairs = points.row(own).into_iter().zip(points.row(original));
                pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f32>() < limit
            });
            originals.push(original.unwrap_or(own));
        }
    }
    originals
}

/// Rows whose outputs and features are the same to six figures.
fn exact_copies(aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> Vec<usize> {
    let mut families = aligned.schema.supplied();
    families.push(Family::Prediction);
    let mut first_with = HashMap::<Vec<u32>, usize>::new();
    let mut originals = Vec::with_capacity(rows.len());
    for (own, values) in aligned.concatenate(&families, rows).rows().into_iter().enumerate() {
        let key = values.iter().map(|&value| (value as f32).to_bits()).collect();
        originals.push(*first_with.entry(key).or_insert(own));
    }
    // Outputs that are rounded, or come from a few trees, tie without being copies.
    if 2 * first_with.len() < rows.len() { (0..rows.len()).collect() } else { originals }
}
