//! Seeded random numbers.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The generator behind all of faultrank's randomness. Its output is the same on every platform.
pub type SeededRng = Xoshiro256PlusPlus;

/// A generator for one `stream` of a `seed`.
///
/// Give each parallel task its own stream, such as a tree's number, and results will not depend on
/// the number of threads.
pub fn seeded(seed: u64, stream: u64) -> SeededRng {
    // Scrambled first, so that (1, 0) and (0, 1) differ.
    let scrambled = SplitMix64::seed_from_u64(seed).next_u64();
    SeededRng::seed_from_u64(scrambled.wrapping_add(stream))
}
