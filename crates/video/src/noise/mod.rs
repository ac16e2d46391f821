//! The seven noises of VRank's section 4.3.

mod apply;
mod kind;
mod rewrite;
mod statistics;

pub use apply::{FittedNoise, Noise};
pub use kind::NoiseKind;
pub use rewrite::Rewritten;
