//! The whole matrix of probabilities, or of their logarithms, in double precision.

use ndarray::{Array2, ArrayViewMut2, s};
use rayon::prelude::*;

use crate::Probabilities;
use crate::kernel::exp_in_place;
use crate::outputs::{Kind, with_array};
use crate::probabilities::widen;

impl Probabilities<'_> {
    /// The probabilities as a row-major matrix whose rows sum to 1.
    pub fn to_array(&self) -> Array2<f64> {
        self.matrix(|first, block| self.write_normalized(first, block))
    }

    /// The natural logarithms of the probabilities, as a row-major matrix.
    ///
    /// From logits they are exact even where the probability rounds to 0 or 1. A class that is
    /// ruled out, by a probability of 0 or a logit of −∞, has −∞.
    pub fn to_log_array(&self) -> Array2<f64> {
        self.matrix(|first, block| self.write_logs(first, block))
    }

    /// How many rows to work on at a time, so that they stay in the cache.
    pub(crate) fn rows_in_block(&self) -> usize {
        (1_usize << 14).div_ceil(self.classes())
    }

    fn matrix(&self, write: impl Fn(usize, &mut [f64]) + Sync) -> Array2<f64> {
        let mut matrix = Array2::zeros(self.values.dim());
        let values = matrix.as_slice_mut().expect("a new array is row-major");
        let blocks = values.par_chunks_mut(self.rows_in_block() * self.classes());
        blocks.enumerate().for_each(|(index, block)| write(index * self.rows_in_block(), block));
        matrix
    }

    /// Fills `block` with whole rows, from row `first` on, in proportion to their probabilities.
    pub(crate) fn write_weights(&self, first: usize, block: &mut [f64]) {
        self.write_values(first, block);
        if self.kind == Kind::Logits {
            exp_in_place(block);
        }
    }

    fn write_normalized(&self, first: usize, block: &mut [f64]) {
        self.write_weights(first, block);
        for row in block.chunks_exact_mut(self.classes()) {
            let sum = ndarray::aview1(row).sum();
            row.iter_mut().for_each(|p| *p /= sum);
        }
    }

    fn write_logs(&self, first: usize, block: &mut [f64]) {
        let mut probabilities = vec![0.0; block.len()];
        self.write_normalized(first, &mut probabilities);
        match self.kind {
            Kind::Probabilities => {
                block.iter_mut().zip(&probabilities).for_each(|(log, p)| *log = p.ln())
            }
            Kind::Logits => self.write_values(first, block),
        }
        let rows = block.chunks_exact_mut(self.classes());
        let rows = rows.zip(probabilities.chunks_exact_mut(self.classes()));
        for ((logs, probabilities), &top) in rows.zip(&self.predicted()[first..]) {
            // ln p₁ = −ln(1 + rest / p₁), which still holds the rest when p₁ rounds to 1.
            let highest = std::mem::take(&mut probabilities[top]);
            let log_highest = 0.0 - (ndarray::aview1(probabilities).sum() / highest).ln_1p();
            match self.kind {
                Kind::Probabilities => logs[top] = log_highest,
                Kind::Logits => logs.iter_mut().for_each(|log| *log += log_highest),
            }
        }
    }

    /// Copies whole rows from row `first` on. Probabilities just under 0 become 0, and logits are
    /// shifted so that each row's highest is 0.
    fn write_values(&self, first: usize, block: &mut [f64]) {
        let shape = (block.len() / self.classes(), self.classes());
        let mut rows = ArrayViewMut2::from_shape(shape, &mut *block).expect("whole rows");
        let floor = if self.kind == Kind::Logits { f64::NEG_INFINITY } else { 0.0 };
        let raised = |value: f64| if value > floor { value } else { floor };
        with_array!(&self.values, array => {
            let source = array.slice(s![first..first + shape.0, ..]);
            rows.zip_mut_with(&source, |copy, value| *copy = raised(widen(value)));
        });
        if self.kind == Kind::Logits {
            for (row, &top) in block.chunks_exact_mut(shape.1).zip(&self.predicted()[first..]) {
                let highest = row[top];
                row.iter_mut().for_each(|logit| *logit -= highest);
            }
        }
    }
}
