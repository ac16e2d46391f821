//! The uncertainty metrics and the statistics, timed beside NumPy, SciPy and scikit-learn.
//!
//! Parts: `six-scores` (the headline), `shapes`, `ranking` and `statistics`.

mod race;
mod stats;
mod uncertainty;

use anyhow::Result;
use faultrank_bench::wanted;

fn main() -> Result<()> {
    faultrank_bench::start()?;
    let parts = [
        ("six-scores", uncertainty::headline as fn() -> Result<()>),
        ("shapes", uncertainty::shapes),
        ("ranking", stats::ranking),
        ("statistics", stats::statistics),
    ];
    parts.into_iter().filter(|(name, _)| wanted(name)).try_for_each(|(_, run)| run())
}
