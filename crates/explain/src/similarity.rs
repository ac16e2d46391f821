//! How alike explanations are.

use ndarray::{Array1, Array2};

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

/// The [similarity](Explanation::similarity) of each pair among some explanations.
#[derive(Clone, Debug, PartialEq)]
pub struct Similarities {
    cosines: Array2<f64>,
    is_defined: Vec<bool>,
}

impl Similarities {
    /// Compares the explanations, which keep their order. Give them as ranked to see whether
    /// neighbours in a ranking have like reasons.
    ///
    /// # Errors
    /// If their columns differ.
    pub fn of<'a>(explanations: impl IntoIterator<Item = &'a Explanation>) -> Result<Self, Error> {
        let all: Vec<&Explanation> = explanations.into_iter().collect();
        let mut directions = Array2::zeros((all.len(), all.first().map_or(0, |e| e.amounts.len())));
        let mut is_defined = vec![false; all.len()];
        for (at, explanation) in all.iter().enumerate() {
            if let Some(direction) = explanation.direction(all[0])? {
                directions.row_mut(at).assign(&direction);
                is_defined[at] = true;
            }
        }
        let mut cosines = directions.dot(&directions.t());
        cosines.mapv_inplace(|cosine| cosine.clamp(-1.0, 1.0));
        cosines.diag_mut().fill(1.0);
        Ok(Self { cosines, is_defined })
    }

    /// The number of explanations.
    pub fn len(&self) -> usize {
        self.is_defined.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.is_defined.is_empty()
    }

    /// The similarity of two of them. `None` if either has only zeros, or is not there.
    pub fn get(&self, first: usize, second: usize) -> Option<f64> {
        let cosine = *self.cosines.get((first, second))?;
        (self.is_defined[first] && self.is_defined[second]).then_some(cosine)
    }
}
