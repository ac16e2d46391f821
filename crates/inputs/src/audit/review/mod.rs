//! Asking about labels, one at a time.

mod dialogue;
mod learner;
mod log;
mod queue;
mod session;
mod spot_check;
mod summary;

pub use dialogue::{Ending, Question, Reply, Reviewer};
pub use log::{Answer, ReviewLog, Verdict};
pub use session::{Limits, Review};
pub use summary::ReviewSummary;
