//! Disagreement among several outputs for the same inputs: an ensemble's members, or the passes of
//! Monte Carlo dropout.
//!
//! With the members' probabilities pₘ, their mean p̄ and the entropy H (Gal, *Uncertainty in Deep
//! Learning*, 2016, section 3.3.1):
//!
//! - variation ratio = 1 − (votes for the commonest class) / members;
//! - predictive entropy = H(p̄);
//! - mutual information = H(p̄) − the mean of H(pₘ).

use ndarray::{Array2, ArrayView3, AsArray, Axis, Ix3};
use rayon::prelude::*;

use crate::kernel::{WeightedRows, sum_rows};
use crate::outputs::{Kind, Values};
use crate::{Error, Float, Metric, Probabilities, as_rows, entropy};

/// For each row, the share of members that do not predict the most often predicted class. Higher
/// is less sure.
///
/// ```
/// use faultrank_uncertainty::{Probabilities, variation_ratio};
///
/// // Four passes over one input with two classes.
/// let passes = ndarray::array![[[0.9, 0.1]], [[0.8, 0.2]], [[0.4, 0.6]], [[0.7, 0.3]]];
/// let members: Vec<_> = passes.outer_iter().map(Probabilities::new).collect::<Result<_, _>>()?;
/// assert_eq!(variation_ratio(&members)?, [0.25]);
/// # Ok::<(), faultrank_uncertainty::Error>(())
/// ```
///
/// # Errors
/// If there are no members, or their shapes differ.
pub fn variation_ratio(members: &[Probabilities<'_>]) -> Result<Vec<f64>, Error> {
    let first = check_members(members)?;
    let mut votes = vec![0_usize; first.classes()];
    let mut ratios = Vec::with_capacity(first.rows());
    for row in 0..first.rows() {
        let mut most = 0;
        for member in members {
            let class = member.predicted()[row];
            votes[class] += 1;
            most = most.max(votes[class]);
        }
        for member in members {
            votes[member.predicted()[row]] = 0;
        }
        ratios.push((members.len() - most) as f64 / members.len() as f64);
    }
    Ok(ratios)
}

/// The members' mean probabilities, by row and class: the ensemble's own outputs.
///
/// # Errors
/// If there are no members, or their shapes differ.
pub fn mean_probabilities(members: &[Probabilities<'_>]) -> Result<Array2<f64>, Error> {
    let first = check_members(members)?;
    let mean = mean_of_rows(members, 0, first.rows() * first.classes());
    Ok(Array2::from_shape_vec(first.values.dim(), mean).expect("a value for each row and class"))
}

/// For each row, the entropy in nats of the members' mean probabilities. Higher is less sure.
///
/// # Errors
/// If there are no members, or their shapes differ.
pub fn predictive_entropy(members: &[Probabilities<'_>]) -> Result<Vec<f64>, Error> {
    let first = check_members(members)?;
    let (classes, step) = (first.classes(), first.rows_in_block());
    let mut scores = vec![0.0; first.rows()];
    scores.par_chunks_mut(step).enumerate().try_for_each(|(index, scores)| {
        let mean = mean_of_rows(members, index * step, scores.len() * classes);
        scores.copy_from_slice(&entropy(as_rows(&mean, classes)?)?);
        Ok(())
    })?;
    Ok(scores)
}

/// For each row, [`predictive_entropy`] minus the mean of the members' own entropies, in nats: the
/// part of the uncertainty that is disagreement (also called BALD). Higher is less sure, and it is
/// never negative. As a difference, it is only as precise as the two entropies are.
///
/// # Errors
/// If there are no members, or their shapes differ.
pub fn mutual_information(members: &[Probabilities<'_>]) -> Result<Vec<f64>, Error> {
    let mut scores = predictive_entropy(members)?;
    for member in members {
        add_scaled(&mut scores, member.scores(Metric::Entropy), -1.0 / members.len() as f64);
    }
    scores.iter_mut().for_each(|score| *score = score.max(0.0));
    Ok(scores)
}

/// [`variation_ratio`], [`predictive_entropy`] or [`mutual_information`], straight from
/// an array of probabilities by pass, row and class.
///
/// It checks and scores a block of rows at a time, which is quicker than holding every pass as
/// [`Probabilities`] and takes next to no memory.
///
/// ```
/// use faultrank_uncertainty::{of_passes, variation_ratio};
///
/// let passes = ndarray::array![[[0.9, 0.1]], [[0.8, 0.2]], [[0.4, 0.6]], [[0.7, 0.3]]];
/// assert_eq!(of_passes(&passes, variation_ratio)?, [0.25]);
/// # Ok::<(), faultrank_uncertainty::Error>(())
/// ```
///
/// # Errors
/// As [`Probabilities::new`], or if there are no passes.
pub fn of_passes<'a, T: Float>(
    passes: impl AsArray<'a, T, Ix3>,
    score: impl Fn(&[Probabilities<'_>]) -> Result<Vec<f64>, Error> + Sync,
) -> Result<Vec<f64>, Error> {
    const VALUES_IN_BLOCK: usize = 1 << 12;
    let passes = passes.into();
    let score_block = |passes: ArrayView3<'_, T>| {
        let members = passes.outer_iter().map(Values::new).map(Probabilities::ensemble_member);
        score(&members.collect::<Result<Vec<_>, _>>()?)
    };
    let rows = VALUES_IN_BLOCK.div_ceil(passes.len_of(Axis(2)).max(1)).next_multiple_of(16);
    let blocks: Vec<_> = passes.axis_chunks_iter(Axis(1), rows).collect();
    match blocks.into_par_iter().map(score_block).collect::<Result<Vec<_>, _>>() {
        Ok(scores) if !scores.is_empty() => Ok(scores.concat()),
        // An error should count rows from the array's first, not from a block's.
        _ => score_block(passes),
    }
}

/// The members' mean probabilities: `count` values, in whole rows from row `first` on.
fn mean_of_rows(members: &[Probabilities<'_>], first: usize, count: usize) -> Vec<f64> {
    mean_in_place::<f32>(members, first, count)
        .or_else(|| mean_in_place::<f64>(members, first, count))
        .unwrap_or_else(|| mean_of_copies(members, first, count))
}

/// [`mean_of_rows`] with no copy, if every member is a row-major matrix of probabilities in `T`.
fn mean_in_place<T: Float>(
    members: &[Probabilities<'_>],
    first: usize,
    count: usize,
) -> Option<Vec<f64>> {
    let classes = members.first()?.classes();
    let mut matrices = Vec::with_capacity(members.len());
    for member in members {
        let all = T::as_slice(&member.values).filter(|_| member.kind == Kind::Probabilities)?;
        let values = &all[first * classes..][..count];
        let tops = member.predicted()[first..].iter().zip(&member.confidence()[first..]);
        let weight = |(row, (&top, confidence)): (&[T], (&usize, &f64))| {
            confidence / (row[top].into() * members.len() as f64)
        };
        let weights = values.chunks_exact(classes).zip(tops).map(weight).collect();
        matrices.push(WeightedRows { values, weights });
    }
    let mut mean = vec![0.0; count];
    sum_rows(&matrices, classes, &mut mean);
    Some(mean)
}

/// [`mean_of_rows`] for logits, and for any layout.
fn mean_of_copies(members: &[Probabilities<'_>], first: usize, count: usize) -> Vec<f64> {
    let mut mean = vec![0.0; count];
    let mut weights = vec![0.0; count];
    for member in members {
        member.write_weights(first, &mut weights);
        let rows =
            mean.chunks_exact_mut(member.classes()).zip(weights.chunks_exact(member.classes()));
        let tops = member.predicted()[first..].iter().zip(&member.confidence()[first..]);
        for ((mean, weights), (&top, confidence)) in rows.zip(tops) {
            // The top probability is known, which spares summing the row to normalise it.
            add_scaled(mean, weights, confidence / (weights[top] * members.len() as f64));
        }
    }
    mean
}

fn add_scaled(sums: &mut [f64], terms: &[f64], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

/// The first member, if the others have its shape.
fn check_members<'m, 'a>(members: &'m [Probabilities<'a>]) -> Result<&'m Probabilities<'a>, Error> {
    let first = members.first().ok_or(Error::NoMembers)?;
    let expected = first.values.dim();
    let mut shapes = members.iter().map(|member| member.values.dim()).enumerate();
    match shapes.find(|&(_, found)| found != expected) {
        Some((member, found)) => Err(Error::MemberShape { member, expected, found }),
        None => Ok(first),
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;

    fn passes(classes: usize) -> Array3<f32> {
        let weight = |(pass, row, class)| ((7 * pass + 3 * row + class * class) % 11) as f32 + 0.5;
        let weights = Array3::from_shape_fn((3, 9, classes), weight);
        &weights / &weights.sum_axis(Axis(2)).insert_axis(Axis(2))
    }

    #[test]
    fn the_mean_in_place_is_the_mean_of_copies() {
        for classes in [2, 3, 8, 10, 19] {
            let passes = passes(classes);
            let members: Vec<_> =
                passes.outer_iter().map(|pass| Probabilities::new(pass).unwrap()).collect();
            let plain = mean_of_copies(&members, 2, 6 * classes);
            assert_eq!(mean_in_place::<f32>(&members, 2, 6 * classes), Some(plain));
        }
    }

    #[test]
    fn a_member_gives_the_metrics_that_it_put_off() {
        let passes = passes(5);
        let margins =
            |members: &[Probabilities<'_>]| Ok(members[1].scores(Metric::Margin).to_vec());
        assert_eq!(of_passes(&passes, margins), crate::margin(passes.index_axis(Axis(0), 1)));
    }
}
