use std::fmt;

use faultrank_stats::Interval;
use serde::Serialize;

/// What a review has found so far.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReviewSummary {
    /// The labelled rows.
    pub labelled: usize,
    /// How many were asked about.
    pub asked: usize,
    /// How many of those were drawn at random.
    pub random: usize,
    /// How many were wrong.
    pub corrected: usize,
    /// How many labels were wrong in all, the corrected ones included, with a 95% interval. `None`
    /// until some rows have been drawn at random, since suspects say nothing of the rest.
    pub wrong: Option<Interval>,
}

impl fmt::Display for ReviewSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { labelled, asked, random, corrected, .. } = *self;
        write!(f, "{asked} asked, {corrected} corrected; ")?;
        match self.wrong {
            Some(Interval { low, high, .. }) if low == high => {
                write!(f, "{low} of the {labelled} labels were wrong")
            }
            Some(Interval { low, high, .. }) if asked == labelled => {
                write!(f, "{low} to {high} of the {labelled} labels were wrong")
            }
            Some(Interval { estimate, low, high }) => write!(
                f,
                "about {estimate} of the {labelled} labels were wrong (95% interval {low} to \
                 {high}, from {random} drawn at random)"
            ),
            None => f.write_str("how many more are wrong is unknown without a random --sample"),
        }
    }
}
