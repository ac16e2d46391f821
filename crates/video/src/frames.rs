//! A clip's frames in memory, and how they are sampled.

use faultrank_core::Error as CoreError;
use jpeg_encoder::{ColorType, Encoder};
use ndarray::{Array4, ArrayView3, ArrayView4, ArrayViewMut3, Axis};
use rgb::FromSlice;

use crate::Error;

/// How many frames to take from a clip, and the size to stretch them to.
///
/// Of `n` frames, sample `i` of `k` is frame ⌊(2i + 1)·n / 2k⌋, so a short clip repeats frames.
/// The default is the paper's: 16 frames of 112 × 112.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    frames: usize,
    width: usize,
    height: usize,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { frames: 16, width: 112, height: 112 }
    }
}

impl Sampling {
    pub(crate) const STRIP: Self = Self { frames: 8, width: 96, height: 96 };

    /// `frames` frames of `width` × `height` pixels.
    ///
    /// # Errors
    /// Unless there are 1 to 65,536 frames, with sides of 1 to 8,192, that fit in 1 GiB.
    pub fn new(frames: usize, width: usize, height: usize) -> Result<Self, Error> {
        for (name, side) in [("width", width), ("height", height)] {
            CoreError::check_setting(name, side as f64, "1 to 8192", (1..=8192).contains(&side))?;
        }
        let most = ((1 << 30) / (3 * width * height)).min(1 << 16);
        let expected = "1 to 65536, and few enough to fit in 1 GiB";
        CoreError::check_setting("frames", frames as f64, expected, (1..=most).contains(&frames))?;
        Ok(Self { frames, width, height })
    }

    /// The number of frames.
    pub fn frames(self) -> usize {
        self.frames
    }

    /// A frame's width in pixels.
    pub fn width(self) -> usize {
        self.width
    }

    /// A frame's height in pixels.
    pub fn height(self) -> usize {
        self.height
    }

    pub(crate) fn frame_bytes(self) -> usize {
        3 * self.width * self.height
    }

    /// Which frames to take from a clip of `length` frames, in ascending order.
    pub(crate) fn picks(self, length: usize) -> impl Iterator<Item = usize> {
        let frames = self.frames as u64;
        (0..frames).map(move |sample| ((2 * sample + 1) * length as u64 / (2 * frames)) as usize)
    }
}

/// One or more 8-bit RGB frames of one size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frames {
    pixels: Vec<u8>,
    shape: Sampling,
}

impl Frames {
    /// Frames from packed bytes: frame after frame, row after row, then red, green and blue.
    ///
    /// # Errors
    /// If the bytes do not fill whole frames, or as [`Sampling::new`].
    pub fn from_rgb(pixels: Vec<u8>, width: usize, height: usize) -> Result<Self, Error> {
        let frame_bytes = Sampling::new(1, width, height)?.frame_bytes();
        let frames = pixels.len().div_ceil(frame_bytes);
        CoreError::check_length("bytes of RGB", frames * frame_bytes, pixels.len())?;
        Ok(Self { pixels, shape: Sampling::new(frames, width, height)? })
    }

    /// A copy of an array, in any layout, whose axes are frame, row, column and RGB channel.
    ///
    /// # Errors
    /// If there are not three channels, or as [`Sampling::new`].
    pub fn from_array(array: ArrayView4<'_, u8>) -> Result<Self, Error> {
        let (_, height, width, channels) = array.dim();
        CoreError::check_length("channels in the last axis", 3, channels)?;
        Self::from_rgb(array.iter().copied().collect(), width, height)
    }

    /// The number of frames and their size.
    pub fn shape(&self) -> Sampling {
        self.shape
    }

    /// The bytes, as [`from_rgb`](Self::from_rgb) takes them.
    pub fn as_rgb(&self) -> &[u8] {
        &self.pixels
    }

    /// The pixels by frame, row, column and channel.
    pub fn view(&self) -> ArrayView4<'_, u8> {
        let Sampling { frames, width, height } = self.shape;
        ArrayView4::from_shape((frames, height, width, 3), &self.pixels)
            .expect("constructors check the length")
    }

    /// Each frame's bytes.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.pixels.chunks_exact(self.shape.frame_bytes())
    }

    /// Evenly spaced frames, stretched with an antialiased bilinear filter.
    ///
    /// # Errors
    /// If there is no memory for the filter.
    pub fn sample(&self, sampling: Sampling) -> Result<Self, Error> {
        let (from, to) = (self.shape, sampling);
        let (format, filter) = (resize::Pixel::RGB8, resize::Type::Triangle);
        let mut resizer = resize::new(from.width, from.height, to.width, to.height, format, filter)
            .map_err(Error::custom)?;
        let mut pixels = vec![0; to.frames * to.frame_bytes()];
        for (pick, sample) in to.picks(from.frames).zip(pixels.chunks_mut(to.frame_bytes())) {
            let frame = &self.pixels[pick * from.frame_bytes()..][..from.frame_bytes()];
            if (from.width, from.height) == (to.width, to.height) {
                sample.copy_from_slice(frame);
            } else {
                resizer.resize(frame.as_rgb(), sample.as_rgb_mut()).map_err(Error::custom)?;
            }
        }
        Ok(Self { pixels, shape: to })
    }

    /// A JPEG file of eight evenly spaced frames side by side, each 96 pixels square.
    ///
    /// # Errors
    /// As [`sample`](Self::sample).
    pub fn strip(&self) -> Result<Vec<u8>, Error> {
        let Sampling { frames, width, height } = Sampling::STRIP;
        let sampled = self.sample(Sampling::STRIP)?;
        let rows: Vec<u8> = sampled.view().permuted_axes([1, 0, 2, 3]).iter().copied().collect();
        let mut jpeg = Vec::new();
        Encoder::new(&mut jpeg, 80)
            .encode(&rows, (frames * width) as u16, height as u16, ColorType::Rgb)
            .map_err(Error::custom)?;
        Ok(jpeg)
    }

    /// Frames of the same shape, each written by `draw` from the frame in its place.
    pub(crate) fn redraw(&self, draw: impl Fn(ArrayView3<'_, u8>, ArrayViewMut3<'_, u8>)) -> Self {
        let mut drawn = Array4::zeros(self.view().raw_dim());
        for (from, to) in self.view().axis_iter(Axis(0)).zip(drawn.axis_iter_mut(Axis(0))) {
            draw(from, to);
        }
        Self { pixels: drawn.into_raw_vec_and_offset().0, shape: self.shape }
    }
}
