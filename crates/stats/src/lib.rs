//! APFD and its relatives, NDCG, significance tests and effect sizes, as plain functions on slices.
//!
//! A ranking metric takes either an order (`&[usize]`, first to check first) or a score for each
//! row (`&[f64]` or `&[f32]`, highest first). Tied scores count as the mean over all their orders,
//! so row order never matters.
//!
//! ```
//! use faultrank_stats::{Error, Undefined, apfd, defined};
//!
//! let faults = [true, false, false, false];
//! assert_eq!(apfd(&faults, &[0, 2, 1, 3])?, 0.875);
//! assert_eq!(apfd(&faults, &[0.3, 0.3, 0.3, 0.3])?, 0.5);
//!
//! // No result is ever NaN. One that does not exist says why, and `defined` makes it `None`.
//! let nothing_to_find = apfd(&[false, false], &[0, 1]);
//! assert_eq!(nothing_to_find, Err(Undefined::NoFaults.into()));
//! assert_eq!(defined(nothing_to_find)?, None);
//! # Ok::<(), Error>(())
//! ```
//!
//! | To | Call |
//! | --- | --- |
//! | Judge a whole ranking | [`apfd`], [`ideal_apfd`], [`normalized_apfd`], [`roc_auc`], [`average_precision`], [`aurc`], [`detection_curve`] |
//! | Judge its start | [`recall_at`], [`precision_at`], [`napfd`] |
//! | Count what checks cost | [`apfdc`], [`time_to_first_failure`] |
//! | Judge graded relevance | [`ndcg`] |
//! | Summarise | [`mean`], [`mean_defined`], [`mean_interval`], [`corrected_mean_interval`], [`bootstrap`], [`quantiles`], [`five_numbers`] |
//! | Estimate from a random sample | [`proportion_interval`], [`count_interval`], [`binomial_tail`], [`hypergeometric_tail`] |
//! | Estimate from a planned sample | [`strata`], [`stratified_total`], [`effective_sample`], [`acceptable_prefix`] |
//! | Compare paired results | [`paired_t_test`], [`corrected_t_test`], [`wilcoxon`], [`cohen_d_paired`] |
//! | Compare independent results | [`mann_whitney`], [`a12`], [`cohen_d_pooled`], [`hedges_g`] |
//! | Compare many methods | [`friedman`], [`holm`] |
//!
//! Scores may be infinite. Costs, relevance and samples must lie within ±1e100, so that no sum of
//! squares overflows.

mod acceptance;
mod apfd;
mod bootstrap;
mod detection;
mod effect;
mod error;
mod mid_ranks;
mod ndcg;
mod p_value;
mod proportion;
mod rank_tests;
mod ranking;
mod rounded;
mod stratified;
mod summary;
mod t_test;
mod weighted;

pub use acceptance::acceptable_prefix;
pub use apfd::{apfd, apfdc, ideal_apfd, napfd, normalized_apfd, time_to_first_failure};
pub use bootstrap::{Bootstrap, bootstrap};
pub use detection::{aurc, average_precision, detection_curve, precision_at, recall_at, roc_auc};
pub use effect::{Magnitude, a12, cohen_d_paired, cohen_d_pooled, hedges_g};
pub use error::{Error, Undefined, defined};
pub use ndcg::{Gain, discount, ndcg};
pub use p_value::{PValues, holm};
pub use proportion::{binomial_tail, count_interval, hypergeometric_tail, proportion_interval};
pub use rank_tests::{Friedman, RankTest, friedman, mann_whitney, wilcoxon};
pub use ranking::OrderOrScore;
pub use stratified::{Stratum, strata, stratified_total};
pub use summary::{
    DefinedMean, FiveNumbers, Interval, five_numbers, mean, mean_defined, quantiles,
};
pub use t_test::{TTest, corrected_mean_interval, corrected_t_test, mean_interval, paired_t_test};
pub use weighted::{EffectiveSample, Observation, effective_sample};
