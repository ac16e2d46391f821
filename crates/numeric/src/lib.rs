//! Numerical routines that faultrank's crates share.
//!
//! This crate is an implementation detail. The `faultrank` facade does not re-export it, and any
//! release may change it.

mod algebra;
mod elementary;
mod moments;
mod newton;

pub use algebra::{add_gram, solve, solve_vector};
pub use elementary::{exp, log_loss, sigmoid};
pub use moments::mean_and_spread;
pub use newton::{Derivatives, Newton};
