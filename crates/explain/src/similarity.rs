//! How alike explanations are.

use ndarray::{Array1, Array2};
use serde::{Serialize, Serializer};

use crate::{Error, Explanation};

impl Explanation {
    /// The cosine of the angle between two explanations' contributions: a · b / (‖a‖ ‖b‖).
    ///
    /// It is 1 for the same reasons in the same proportions and −1 for opposite ones, and the same
    /// for [`scaled`](Self::scaled) contributions. It is `None` if all of either's are 0.
    ///
    /// # Errors
    /// If their columns differ.
    pub fn similarity(&self, other: &Self) -> Result<Option<f64>, Error> {
        Ok(Similarities::of([self, other])?.get(0, 1))
    }

    /// The contributions as a vector of length 1, in the order of another explanation's columns.
    fn direction(&self, like: &Self) -> Result<Option<Array1<f64>>, Error> {
        let places = like.places_in(self)?;
        // Scaled first, so that squares neither overflow nor vanish.
        Ok(self.scaled().map(|shares| {
            let shares: Array1<f64> = places.iter().map(|&at| shares[at]).collect();
            &shares / shares.dot(&shares).sqrt()
        }))
    }
}

/// The [similarity](Explanation::similarity) of each pair among some explanations. Each is worked
/// out when asked for, so memory grows with the explanations and not with the pairs.
#[derive(Clone, Debug, PartialEq)]
pub struct Similarities {
    directions: Vec<Option<Array1<f64>>>,
}

impl Similarities {
    /// Compares the explanations, which keep their order. Give them as ranked to see whether
    /// neighbours in a ranking have like reasons.
    ///
    /// # Errors
    /// If their columns differ.
    pub fn of<'a>(explanations: impl IntoIterator<Item = &'a Explanation>) -> Result<Self, Error> {
        let mut first = None;
        let direction = |own: &'a Explanation| own.direction(first.get_or_insert(own));
        Ok(Self { directions: explanations.into_iter().map(direction).collect::<Result<_, _>>()? })
    }

    /// The number of explanations.
    pub fn len(&self) -> usize {
        self.directions.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.directions.is_empty()
    }

    /// The similarity of two of them. `None` if either has only zeros, or is not there.
    pub fn get(&self, first: usize, second: usize) -> Option<f64> {
        let (a, b) =
            (self.directions.get(first)?.as_ref()?, self.directions.get(second)?.as_ref()?);
        Some(if first == second { 1.0 } else { a.dot(b).clamp(-1.0, 1.0) })
    }

    /// Every pair's similarity, as a symmetric matrix.
    pub fn to_matrix(&self) -> Array2<Option<f64>> {
        Array2::from_shape_fn((self.len(), self.len()), |(first, second)| self.get(first, second))
    }
}

/// As a list of rows, with `null` where a similarity is undefined.
impl Serialize for Similarities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.to_matrix().rows().into_iter().map(|row| row.to_vec()))
    }
}
