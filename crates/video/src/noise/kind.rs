//! The kinds of noise, and their names.

use std::fmt;
use std::str::FromStr;

use super::statistics::Moments;
use crate::Error;

/// A kind of noise. It parses from its [name](Self::name) or the paper's [code](Self::code).
///
/// The ranges are for a [`strength`](crate::Noise::strength) of 1. Pixels that move in from outside the
/// frame repeat its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoiseKind {
    /// Adds up to ±50 levels to each channel.
    ChannelShift,
    /// z = (value − mean) / deviation, with each channel's mean and deviation over the data set.
    /// It is stored as 127.5 + 42.5 z, so that ±3 deviations fill a byte.
    Normalization,
    /// Moves the picture by up to ±20% of its height.
    HeightShift,
    /// Moves the picture by up to ±20% of its width.
    WidthShift,
    /// Slides rows sideways about the middle one, the outermost by up to ±20% of the width.
    Shear,
    /// Mirrors left and right.
    HorizontalFlip,
    /// Whitens each pixel among its 5 × 5 neighbours: z is the centre of (C + I)^−½ (patch − mean),
    /// where C is the covariance of the data set's patches. It is stored as 127.5 + 42.5 z.
    Zca,
}

impl NoiseKind {
    /// All seven, in the paper's order.
    pub const ALL: [Self; 7] = [
        Self::ChannelShift,
        Self::Normalization,
        Self::HeightShift,
        Self::WidthShift,
        Self::Shear,
        Self::HorizontalFlip,
        Self::Zca,
    ];

    /// The name on the command line, such as `channel-shift`.
    pub fn name(self) -> &'static str {
        self.name_and_code().0
    }

    /// The paper's abbreviation, such as `CSR`.
    pub fn code(self) -> &'static str {
        self.name_and_code().1
    }

    fn name_and_code(self) -> (&'static str, &'static str) {
        match self {
            Self::ChannelShift => ("channel-shift", "CSR"),
            Self::Normalization => ("normalization", "FSN"),
            Self::HeightShift => ("height-shift", "HS"),
            Self::WidthShift => ("width-shift", "WS"),
            Self::Shear => ("shear", "SR"),
            Self::HorizontalFlip => ("horizontal-flip", "HF"),
            Self::Zca => ("zca", "ZCA"),
        }
    }

    /// Empty sums of what this kind must learn from the data, if anything.
    pub(super) fn moments(self) -> Option<Moments> {
        match self {
            Self::Normalization => Some(Moments::of_channels()),
            Self::Zca => Some(Moments::of_patches()),
            _ => None,
        }
    }
}

impl fmt::Display for NoiseKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for NoiseKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let word = text.to_lowercase().replace(['_', ' '], "-").replace("isation", "ization");
        let is_meant = |kind: &Self| word == kind.name() || word.eq_ignore_ascii_case(kind.code());
        Self::ALL.into_iter().find(is_meant).ok_or_else(|| Error::Parse {
            found: text.into(),
            expected: "a noise: choose channel-shift, normalization, height-shift, width-shift, \
                       shear, horizontal-flip or zca",
        })
    }
}
