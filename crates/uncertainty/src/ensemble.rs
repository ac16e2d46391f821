//! Disagreement among several outputs for the same inputs: an ensemble's members, or the passes of
//! Monte Carlo dropout.

use ndarray::{Array2, ArrayView3, AsArray, Axis, Ix3};
use rayon::prelude::*;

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
    let ratios = (0..first.rows()).map(|row| {
        let classes = members.iter().map(|member| member.predicted()[row]);
        classes.clone().for_each(|class| votes[class] += 1);
        let most = classes.map(|class| std::mem::take(&mut votes[class])).fold(0, usize::max);
        (members.len() - most) as f64 / members.len() as f64
    });
    Ok(ratios.collect())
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
    let of = |passes: ArrayView3<'_, T>| {
        score(&passes.outer_iter().map(Probabilities::new).collect::<Result<Vec<_>, _>>()?)
    };
    let rows = VALUES_IN_BLOCK.div_ceil(passes.len_of(Axis(2)).max(1)).next_multiple_of(16);
    let blocks: Vec<_> = passes.axis_chunks_iter(Axis(1), rows).collect();
    match blocks.into_par_iter().map(of).collect::<Result<Vec<_>, _>>() {
        Ok(scores) if !scores.is_empty() => Ok(scores.concat()),
        // An error should count rows from the array's first, not from a block's.
        _ => of(passes),
    }
}

/// The members' mean probabilities: `count` values, in whole rows from row `first` on.
fn mean_of_rows(members: &[Probabilities<'_>], first: usize, count: usize) -> Vec<f64> {
    let (mut mean, mut weights) = (vec![0.0; count], vec![0.0; count]);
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
