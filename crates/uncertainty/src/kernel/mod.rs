//! Checking and scoring in one reading of the values: threaded over rows, and vectorised for the
//! processor found at run time.
//!
//! Every metric follows from a row's two highest values and three sums over the rest: Σx, Σx² and
//! Σx ln x. [`sweep`] reads a tile of rows into a [`tally`] of those, and [`scores`] has the formulas.

mod dispatch;
mod math;
mod mean;
mod scores;
mod sweep;
mod tally;

use fearless_simd::{Level, prelude::*};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use self::dispatch::vectorised;
pub(crate) use self::math::exp_in_place;
use self::math::{Real, Vector, store_front};
pub(crate) use self::mean::{WeightedRows, sum_rows};
pub(crate) use self::scores::Column;
use self::scores::{Totals, eight_of};
use self::sweep::{Sweeper, rows_in_tile};
use self::tally::{LogitSums, LogitTopTwo, ProbabilitySums, Tally};
use crate::Error;
use crate::check::{check_classes, diagnose, sum_tolerance};
use crate::outputs::{Kind, Values, with_array};

/// About how many values one thread takes at a time. Fewer are not worth waking another for.
const VALUES_IN_TASK: usize = 1 << 15;

/// All that is computed for each row. A part that nobody asked for is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    predicted: Vec<usize>,
    columns: [Vec<f64>; 6],
}

impl Summary {
    pub(crate) fn whole(values: &Values<'_>, kind: Kind) -> Result<Self, Error> {
        Self::with_columns(&Column::ALL, values, kind)
    }

    /// The predicted classes, and only the `wanted` columns.
    pub(crate) fn with_columns(
        wanted: &[Column],
        values: &Values<'_>,
        kind: Kind,
    ) -> Result<Self, Error> {
        Self::at_level(Level::new(), wanted, values, kind)
    }

    fn at_level(
        level: Level,
        wanted: &[Column],
        values: &Values<'_>,
        kind: Kind,
    ) -> Result<Self, Error> {
        let (rows, classes) = values.dim();
        check_classes(classes)?;
        let columns =
            Column::ALL.map(|column| vec![0.0; if wanted.contains(&column) { rows } else { 0 }]);
        let mut summary = Self { predicted: vec![0; rows], columns };
        with_array!(values, array => summary.fill(level, array.view(), kind))?;
        Ok(summary)
    }

    /// One column, from probabilities. With few classes, writing all would take most of the time.
    pub(crate) fn only(column: Column, values: &Values<'_>) -> Result<Vec<f64>, Error> {
        let (rows, classes) = values.dim();
        check_classes(classes)?;
        let mut summary = Self::default();
        summary.columns[column as usize] = vec![0.0; rows];
        with_array!(values, array => summary.fill(Level::new(), array.view(), Kind::Probabilities))?;
        Ok(std::mem::take(&mut summary.columns[column as usize]))
    }

    pub(crate) fn predicted(&self) -> &[usize] {
        &self.predicted
    }

    pub(crate) fn column(&self, column: Column) -> &[f64] {
        &self.columns[column as usize]
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| all[row]).collect()
        }
        let columns = self.columns.each_ref().map(|column| pick(column, rows));
        Self { predicted: pick(&self.predicted, rows), columns }
    }

    fn fill<T: Real>(
        &mut self,
        level: Level,
        values: ArrayView2<'_, T>,
        kind: Kind,
    ) -> Result<(), Error> {
        let step = VALUES_IN_TASK.div_ceil(values.ncols()).next_multiple_of(rows_in_tile(&values));
        let mut predicted = self.predicted.chunks_mut(step);
        let mut columns = self.columns.each_mut().map(|column| column.chunks_mut(step));
        let tasks = values.axis_chunks_iter(Axis(0), step).map(|values| Task {
            values,
            kind,
            predicted: predicted.next().unwrap_or_default(),
            columns: columns.each_mut().map(|column| column.next().unwrap_or_default()),
        });
        let tasks: Vec<_> = tasks.collect();
        let run = |(index, mut task): (usize, Task<'_, T>)| {
            vectorised!(level, simd => task.run(simd)).err().map(|row| index * step + row)
        };
        let refused = match tasks.len() {
            ..=1 => tasks.into_iter().enumerate().find_map(run),
            _ => tasks.into_par_iter().enumerate().find_map_first(run),
        };
        refused.map_or(Ok(()), |row| Err(diagnose(kind, row, values.row(row))))
    }
}

/// Some rows, and their part of the summary.
struct Task<'a, T> {
    values: ArrayView2<'a, T>,
    kind: Kind,
    predicted: &'a mut [usize],
    columns: [&'a mut [f64]; 6],
}

impl<T: Real> Task<'_, T> {
    /// Fails with the first invalid row.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) -> Result<(), usize> {
        let (values, lanes) = (self.values, Vector::<T, S>::LEN);
        let (step, tolerance) = (rows_in_tile(&values), sum_tolerance(values.ncols()));
        let (mut sweeper, mut tallies) = (Sweeper::new(simd), Vec::new());
        for (index, tile) in values.axis_chunks_iter(Axis(0), step).enumerate() {
            tallies.clear();
            let count = tile.nrows().div_ceil(lanes);
            match self.kind {
                Kind::Probabilities if self.columns[Column::Entropy as usize].is_empty() => {
                    tallies.resize(count, Tally::empty::<ProbabilitySums<false>>(simd));
                    sweeper.sweep::<ProbabilitySums<false>>(tile, &mut tallies);
                }
                Kind::Probabilities => {
                    tallies.resize(count, Tally::empty::<ProbabilitySums<true>>(simd));
                    sweeper.sweep::<ProbabilitySums<true>>(tile, &mut tallies);
                }
                Kind::Logits => {
                    tallies.resize(count, Tally::empty::<LogitTopTwo>(simd));
                    sweeper.sweep::<LogitTopTwo>(tile, &mut tallies);
                    sweeper.sweep::<LogitSums>(tile, &mut tallies);
                }
            }
            for row in (0..tile.nrows()).step_by(8) {
                let tally = eight_of(simd, &tallies[row / lanes], row % lanes);
                let totals = match self.kind {
                    Kind::Probabilities => Totals::of_probabilities(tally, tolerance),
                    Kind::Logits => Totals::of_logits(simd, tally),
                };
                self.write(simd, index * step + row, &totals)?;
            }
        }
        Ok(())
    }

    /// Writes up to eight rows' results, from row `first` on.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, first: usize, totals: &Totals<S>) -> Result<(), usize> {
        let refused = first + totals.is_valid.to_bitmask().trailing_ones() as usize;
        if refused < self.values.nrows().min(first + 8) {
            return Err(refused);
        }
        if let Some(places) = self.predicted.get_mut(first..) {
            for (place, &class) in places.iter_mut().zip(totals.tally.class.as_slice()) {
                *place = class as u32 as usize;
            }
        }
        for column in Column::ALL {
            if let Some(places @ [_, ..]) = self.columns[column as usize].get_mut(first..) {
                store_front(totals.score(simd, column), places);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ShapeBuilder};

    use super::*;

    /// The other tests run only on the best instructions that this processor has.
    fn older_levels() -> Vec<Level> {
        let baseline = Some(Level::baseline());
        #[cfg(target_arch = "x86_64")]
        let levels = [baseline, Level::new().as_avx2().map(Level::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [baseline];
        levels.into_iter().flatten().collect()
    }

    fn assert_levels_agree(values: &Values<'_>, kind: Kind, tolerance: f64) {
        let best = Summary::whole(values, kind).unwrap();
        for level in older_levels() {
            let older = Summary::at_level(level, &Column::ALL, values, kind).unwrap();
            assert_eq!(older.predicted, best.predicted, "{level:?}");
            for (older, best) in older.columns.concat().into_iter().zip(best.columns.concat()) {
                assert!((older - best).abs() <= tolerance * best, "{level:?}: {older} and {best}");
            }
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_scores_and_refusals() {
        for shape in [(37, 3).set_f(false), (37, 70).set_f(false), (37, 70).set_f(true)] {
            let logits = Array2::from_shape_fn(shape, |(row, class)| (row * class % 23) as f64);
            let mut probabilities = logits.exp();
            probabilities.rows_mut().into_iter().for_each(|mut row| row /= row.sum());
            for (mut values, kind) in [(logits, Kind::Logits), (probabilities, Kind::Probabilities)]
            {
                assert_levels_agree(&Values::new(&values), kind, 1e-14);
                assert_levels_agree(&Values::new(values.mapv(|x| x as f32)), kind, 1e-6);
                values[(35, 1)] = f64::NAN;
                for level in older_levels() {
                    let refusal =
                        Summary::at_level(level, &Column::ALL, &Values::new(&values), kind);
                    assert!(matches!(refusal, Err(Error::NotFinite { row: 35, column: 1, .. })));
                }
            }
        }
    }
}
