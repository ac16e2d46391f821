//! What this crate's unit tests share.

use proptest::test_runner::{Config, RngSeed};

pub(crate) fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
