//! Values laid out by column, so that rows lie side by side in SIMD lanes.

use std::ops::Range;

use faultrank_core::MatrixView;
use faultrank_rankers::Model;
use ndarray::ArrayView2;

use crate::attribution::Attribution;
use crate::explained::mean;

/// The rows that are processed side by side.
pub(super) const LANES: usize = 32;

/// A number for each of [`LANES`] rows.
pub(super) type Lanes = [f64; LANES];

/// A matrix stored column by column, each padded with zeros to whole [`Lanes`].
pub(crate) struct ByColumn {
    lanes: Vec<Lanes>,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl ByColumn {
    pub(super) fn zeros(rows: usize, columns: usize) -> Self {
        Self { lanes: vec![[0.0; LANES]; rows.div_ceil(LANES) * columns], rows, columns }
    }

    pub(crate) fn of(values: ArrayView2<'_, f64>) -> Self {
        Self::of_rows(MatrixView::F64(values), 0..values.nrows())
    }

    pub(crate) fn of_rows(values: MatrixView<'_>, rows: Range<usize>) -> Self {
        let mut copy = Self::zeros(rows.len(), values.dim().1);
        for (block, first) in rows.clone().step_by(LANES).enumerate() {
            for column in 0..copy.columns {
                for (value, row) in copy.blocks_mut(column)[block].iter_mut().zip(first..rows.end) {
                    *value = values.get(row, column);
                }
            }
        }
        copy
    }

    #[inline(always)]
    pub(super) fn block_count(&self) -> usize {
        self.rows.div_ceil(LANES)
    }

    #[inline(always)]
    pub(super) fn blocks(&self, column: usize) -> &[Lanes] {
        &self.lanes[column * self.block_count()..][..self.block_count()]
    }

    #[inline(always)]
    pub(super) fn blocks_mut(&mut self, column: usize) -> &mut [Lanes] {
        let count = self.block_count();
        &mut self.lanes[column * count..][..count]
    }

    #[inline(always)]
    pub(super) fn column(&self, column: usize) -> &[f64] {
        &self.blocks(column).as_flattened()[..self.rows]
    }

    #[inline(always)]
    pub(super) fn column_mut(&mut self, column: usize) -> &mut [f64] {
        let rows = self.rows;
        &mut self.blocks_mut(column).as_flattened_mut()[..rows]
    }

    pub(crate) fn row(&self, row: usize) -> Vec<f64> {
        (0..self.columns).map(|column| self.column(column)[row]).collect()
    }

    pub(super) fn into_attributions(self) -> Vec<Attribution> {
        (0..self.rows)
            .map(|row| Attribution { amounts: self.row(row), ..Attribution::default() })
            .collect()
    }
}

/// The contributions of a model's linear terms. They interact with nothing, so every method gives
/// the same: what the term adds to the row, less what it adds to the background on average.
pub(super) fn linear_part(
    model: &Model,
    rows: &ByColumn,
    background: Option<&ByColumn>,
) -> ByColumn {
    let mut amounts = ByColumn::zeros(rows.rows, rows.columns);
    for term in model.terms() {
        let usual = background.map_or(0.0, |background| {
            // Measured from one of the values, so that a constant column gives exactly that.
            let values = background.column(term.column);
            let first = term.contribution(values[0]);
            first + mean(values.iter().map(|&value| term.contribution(value) - first))
        });
        for (amount, &value) in
            amounts.column_mut(term.column).iter_mut().zip(rows.column(term.column))
        {
            *amount += term.contribution(value) - usual;
        }
    }
    amounts
}
