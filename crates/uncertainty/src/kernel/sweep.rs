//! Taking a pass over a tile of rows, in the direction that suits its layout.
//!
//! With many classes, those of a row are dealt in turn to one *stripe* per lane, and the stripes
//! are merged at the end. Both directions do so, and therefore round alike.

use fearless_simd::prelude::*;
use ndarray::{ArrayView1, ArrayView2, Axis};

use super::math::{Real, Vector, load_padded, splat};
use super::tally::{Pass, Tally};

/// From this many classes on, reading along a row repays the merging of its stripes.
const MANY_CLASSES: usize = 48;

/// A page. The processor's own prefetching stops at the end of each, and a row is often no longer.
const READ_AHEAD_BYTES: usize = 4096;

fn reads_along_rows<T>(values: &ArrayView2<'_, T>) -> bool {
    values.ncols() >= MANY_CLASSES && values.strides()[1] == 1
}

/// The number of rows in a tile: few where a second pass should find them in the cache, and many
/// where each column's piece should be long enough to prefetch.
pub(super) fn rows_in_tile<T>(values: &ArrayView2<'_, T>) -> usize {
    match values.strides()[0] {
        _ if reads_along_rows(values) => 16,
        1 if values.ncols() >= MANY_CLASSES => 1024,
        _ => 128,
    }
}

/// Buffers that last from tile to tile.
pub(super) struct Sweeper<T: Real, S: Simd> {
    simd: S,
    stripes: Vec<Tally<T, S>>,
    /// The tallies as they were before the pass, from which each stripe starts.
    starts: Vec<Tally<T, S>>,
    /// A copy of a column that is not contiguous.
    gathered: Vec<T>,
}

impl<T: Real, S: Simd> Sweeper<T, S> {
    const LANES: usize = Vector::<T, S>::LEN;

    pub(super) fn new(simd: S) -> Self {
        Self { simd, stripes: Vec::new(), starts: Vec::new(), gathered: Vec::new() }
    }

    /// Counts the tile into `tallies`, which have a lane for each row and sums of 0.
    ///
    /// It is not inlined, since several small functions compile faster than one large one.
    #[inline(never)]
    pub(super) fn sweep<P: Pass>(&mut self, tile: ArrayView2<'_, T>, tallies: &mut [Tally<T, S>]) {
        if reads_along_rows(&tile) {
            for (rows, tally) in tile.axis_chunks_iter(Axis(0), Self::LANES).zip(tallies) {
                self.simd.vectorize(
                    #[inline(always)]
                    || self.along_rows::<P>(rows, tally),
                );
            }
        } else {
            self.simd.vectorize(
                #[inline(always)]
                || self.down_columns::<P>(tile, tallies),
            );
        }
    }

    /// A lane per stripe, a row at a time; then turned to a lane per row for merging.
    #[inline(always)]
    fn along_rows<P: Pass>(&mut self, rows: ArrayView2<'_, T>, tally: &mut Tally<T, S>) {
        let simd = self.simd;
        self.stripes.resize(Self::LANES, *tally);
        let first_classes = Vector::<T, S>::from_fn(simd, |lane| T::narrow(lane as f64));
        for (lane, row) in rows.outer_iter().enumerate() {
            let mut stripes = Tally::empty::<P>(simd);
            stripes.second = Vector::<T, S>::splat(simd, tally.second[lane]);
            let mut classes = first_classes;
            let mut chunks = row.to_slice().unwrap_or_default().chunks_exact(Self::LANES);
            let last = load_padded(simd, chunks.remainder(), P::NOTHING);
            for chunk in &mut chunks {
                prefetch(simd, chunk.as_ptr().wrapping_byte_add(READ_AHEAD_BYTES));
                P::push(simd, &mut stripes, Vector::<T, S>::from_slice(simd, chunk), classes);
                classes += splat::<T, S>(simd, Self::LANES as f64);
            }
            P::push(simd, &mut stripes, last, classes);
            stripes.transpose_into(&mut self.stripes, lane);
        }
        for stripe in &self.stripes {
            P::merge(simd, tally, stripe);
        }
    }

    /// A lane per row, a column at a time.
    #[inline(always)]
    fn down_columns<P: Pass>(&mut self, tile: ArrayView2<'_, T>, tallies: &mut [Tally<T, S>]) {
        let simd = self.simd;
        let stripes = if tile.ncols() >= MANY_CLASSES { Self::LANES } else { 1 };
        if stripes > 1 {
            tallies.clone_into(&mut self.starts);
        }
        for stripe in 0..stripes {
            self.stripes.clone_from(&self.starts);
            let counting = if stripes > 1 { &mut self.stripes[..] } else { &mut *tallies };
            for class in (stripe..tile.ncols()).step_by(stripes) {
                let column = contiguous(tile.column(class), &mut self.gathered);
                let mut ahead = read_next(&tile, class, stripes);
                let class = splat::<T, S>(simd, class as f64);
                for (tally, chunk) in counting.iter_mut().zip(column.chunks(Self::LANES)) {
                    prefetch(simd, ahead);
                    ahead = ahead.wrapping_add(Self::LANES);
                    P::push(simd, tally, load_padded(simd, chunk, P::NOTHING), class);
                }
            }
            for (tally, stripe) in tallies.iter_mut().zip(&self.stripes) {
                P::merge(simd, tally, stripe);
            }
        }
    }
}

/// The column itself if it is a slice, or else a copy.
fn contiguous<'a, T: Real>(column: ArrayView1<'a, T>, copy: &'a mut Vec<T>) -> &'a [T] {
    column.to_slice().unwrap_or_else(|| {
        copy.resize(column.len(), T::default());
        ndarray::aview_mut1(copy).assign(&column);
        copy
    })
}

/// Where to read ahead during one column: the stripe's next column if columns are contiguous, and
/// otherwise this column's share of the next tile.
fn read_next<T>(tile: &ArrayView2<'_, T>, class: usize, stripes: usize) -> *const T {
    let (rows, down, across) = (tile.nrows() as isize, tile.strides()[0], tile.strides()[1]);
    let (count, step) = match down {
        1 => ((class + stripes) as isize, across),
        _ => (down.wrapping_add(class as isize), rows),
    };
    tile.as_ptr().wrapping_offset(count.wrapping_mul(step))
}

/// Hints that this memory will soon be read. Any address will do.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<T, S: Simd>(simd: S, address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        hint(sse2, address.cast());
    }
}
