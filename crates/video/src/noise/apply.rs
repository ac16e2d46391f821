//! Fits a noise to a data set, and adds it to frames.

use std::sync::{Mutex, PoisonError};

use faultrank_core::{Error as CoreError, Progress, seeded};
use ndarray::{ArrayView3, ArrayViewMut3, s};
use rand::Rng;

use super::kind::NoiseKind;
use super::statistics::Filter;
use crate::{Clips, Error, Frames, Sampling};

/// At a strength of 1: the furthest that a picture moves, as a share of its size, and the most levels
/// that are added to a channel.
const MAX_SHIFT: f64 = 0.2;
const MAX_CHANNEL_SHIFT: f64 = 50.0;

/// The settings of a noise. Fit them to a data set to get a [`FittedNoise`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// What it does.
    pub kind: NoiseKind,
    /// Multiplies the range of the shifts and of shear, from 0 to 5.
    pub strength: f64,
    /// With a clip's id, this decides the amounts drawn for that clip.
    pub seed: u64,
}

impl Noise {
    /// This kind, with a strength of 1 and a seed of 0.
    pub fn new(kind: NoiseKind) -> Self {
        Self { kind, strength: 1.0, seed: 0 }
    }

    /// Fits the noise to the sampled frames of clips. Only normalisation and ZCA read them.
    ///
    /// # Errors
    /// If the strength is out of range, there is no clip to learn from, or as [`Clips::map`].
    pub fn fit(
        &self,
        clips: &Clips,
        sampling: Sampling,
        progress: &dyn Progress,
    ) -> Result<FittedNoise, Error> {
        self.fit_with(|learn| {
            let work = |_: &str, frames: &Frames| {
                learn(frames);
                Ok(())
            };
            clips.map(sampling, progress, work).map(drop)
        })
    }

    /// Fits the noise to clips that are already in memory.
    ///
    /// # Errors
    /// If the strength is out of range, or there is no clip to learn from.
    pub fn fit_frames(&self, clips: &[Frames]) -> Result<FittedNoise, Error> {
        self.fit_with(|learn| {
            clips.iter().for_each(learn);
            Ok(())
        })
    }

    /// If this kind needs statistics of the data, it calls `for_each_clip`, which must hand every
    /// clip to its argument, in any order.
    pub(super) fn fit_with(
        &self,
        for_each_clip: impl FnOnce(&(dyn Fn(&Frames) + Sync)) -> Result<(), Error>,
    ) -> Result<FittedNoise, Error> {
        let is_valid = (0.0..=5.0).contains(&self.strength);
        CoreError::check_setting("strength", self.strength, "from 0 to 5", is_valid)?;
        let Some(empty) = self.kind.moments() else {
            return Ok(FittedNoise { noise: *self, filter: None });
        };
        let total = Mutex::new(empty.clone());
        for_each_clip(&|frames| {
            let part = empty.clone().observe(frames);
            total.lock().unwrap_or_else(PoisonError::into_inner).merge(&part);
        })?;
        let total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(FittedNoise { noise: *self, filter: Some(total.whitening()?) })
    }
}

/// A noise that is ready to apply.
#[derive(Clone, Debug)]
pub struct FittedNoise {
    noise: Noise,
    filter: Option<Filter>,
}

impl FittedNoise {
    /// Adds the noise to frames of the clip with this id.
    ///
    /// The amounts are drawn uniformly from the seed and the id alone. So every frame of a clip
    /// gets the same change, in one call or many, whichever other clips there are.
    pub fn apply(&self, id: &str, frames: &Frames) -> Frames {
        if let Some(filter) = &self.filter {
            return frames.redraw(|from, to| filter.apply(from, to));
        }
        let Noise { kind, strength, seed } = self.noise;
        let stream = blake3::hash(format!("{kind} {id}").as_bytes());
        let mut rng = seeded(seed, u64::from_le_bytes(stream.as_bytes().as_chunks().0[0]));
        let amounts: [f64; 3] = std::array::from_fn(|_| strength * rng.random_range(-1.0..=1.0));
        let (width, height) = (frames.shape().width() as f64, frames.shape().height() as f64);
        let across = MAX_SHIFT * amounts[0] * width;
        let down = MAX_SHIFT * amounts[0] * height;
        frames.redraw(|from, mut to| match kind {
            NoiseKind::HeightShift => slide(from, to, |row| (row - down.round(), 0.0)),
            NoiseKind::WidthShift => slide(from, to, |row| (row, across.round())),
            NoiseKind::Shear => {
                slide(from, to, |row| (row, across * (2.0 * row + 1.0 - height) / height));
            }
            NoiseKind::HorizontalFlip => to.assign(&from.slice(s![.., ..;-1, ..])),
            NoiseKind::ChannelShift => shift_channels(from, to, amounts),
            NoiseKind::Normalization | NoiseKind::Zca => unreachable!("these have a filter"),
        })
    }
}

fn shift_channels(from: ArrayView3<u8>, mut to: ArrayViewMut3<u8>, amounts: [f64; 3]) {
    for (channel, amount) in amounts.into_iter().enumerate() {
        let shift = (MAX_CHANNEL_SHIFT * amount).round() as i16;
        let plane = s![.., .., channel];
        to.slice_mut(plane).zip_mut_with(&from.slice(plane), |to, &from| {
            *to = (i16::from(from) + shift).clamp(0, 255) as u8;
        });
    }
}

/// Fills each row from the row that `source` names, moved right by the distance that it gives.
/// A fraction of a pixel is interpolated linearly, and the edges repeat.
fn slide(from: ArrayView3<u8>, mut to: ArrayViewMut3<u8>, source: impl Fn(f64) -> (f64, f64)) {
    let (height, width, _) = from.dim();
    let inside = |place: isize, size: usize| place.clamp(0, size as isize - 1) as usize;
    for (row, mut to) in to.outer_iter_mut().enumerate() {
        let (source_row, distance) = source(row as f64);
        let from = from.slice(s![inside(source_row as isize, height), .., ..]);
        let (whole, blend) = (distance.floor() as isize, (distance - distance.floor()) as f32);
        for ((column, channel), to) in to.indexed_iter_mut() {
            let at = |back| f32::from(from[(inside(column as isize - back, width), channel)]);
            *to = ((1.0 - blend) * at(whole) + blend * at(whole + 1) + 0.5) as u8;
        }
    }
}
