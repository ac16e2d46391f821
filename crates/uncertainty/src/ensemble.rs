//! Disagreement among several outputs for the same inputs: an ensemble's members, or the passes of
//! Monte Carlo dropout.

use rayon::prelude::*;

use crate::{Error, Probabilities, as_rows, entropy};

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

/// For each row, the entropy in nats of the members' mean probabilities. Higher is less sure.
///
/// # Errors
/// If there are no members, or their shapes differ.
pub fn predictive_entropy(members: &[Probabilities<'_>]) -> Result<Vec<f64>, Error> {
    entropy_of_mean(members, false)
}

/// For each row, [`predictive_entropy`] minus the mean of the members' own entropies, in nats: the
/// part of the uncertainty that is disagreement (also called BALD). Higher is less sure, and it is
/// never negative.
///
/// # Errors
/// If there are no members, or their shapes differ.
pub fn mutual_information(members: &[Probabilities<'_>]) -> Result<Vec<f64>, Error> {
    entropy_of_mean(members, true)
}

fn entropy_of_mean(members: &[Probabilities<'_>], less_own: bool) -> Result<Vec<f64>, Error> {
    let first = check_members(members)?;
    let (classes, step, share) =
        (first.classes(), first.rows_in_block(), 1.0 / members.len() as f64);
    let add = |sums: &mut [f64], terms: &[f64], weight: f64| {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
    };
    let mut scores = vec![0.0; first.rows()];
    scores.par_chunks_mut(step).enumerate().try_for_each(|(index, scores)| {
        let mut mean = vec![0.0; scores.len() * classes];
        let mut own = mean.clone();
        for member in members {
            member.write_normalized(index * step, &mut own);
            add(&mut mean, &own, share);
            if less_own {
                // Not the member's stored entropy: from `f32`, its error would swamp a small result.
                add(scores, &entropy(as_rows(&own, classes)?)?, -share);
            }
        }
        add(scores, &entropy(as_rows(&mean, classes)?)?, 1.0);
        scores.iter_mut().for_each(|score| *score = score.max(0.0));
        Ok(())
    })?;
    Ok(scores)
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
