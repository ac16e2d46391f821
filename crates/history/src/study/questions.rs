//! What to ask about an order.

use crate::Suite;

/// Which order to explain.
#[derive(Clone, Debug)]
pub enum Subject {
    /// The next build's.
    Next {
        /// Its live list of tests; every known test if `None`.
        suite: Option<Suite>,
        /// Its changed files.
        changed: Vec<String>,
    },
    /// The one that the build with this id would have had.
    Recorded(String),
}

/// What to ask about an order. The default asks about the next build's first and last tests.
#[derive(Clone, Debug)]
pub struct Questions {
    /// The order.
    pub subject: Subject,
    /// The test to explain; the first in the order if `None`.
    pub test: Option<String>,
    /// The test to compare it with; if `None`, the last in the order or, for that one, the first.
    pub versus: Option<String>,
    /// The position, from 0, to which the lower of the two should be lifted.
    pub lift_to: usize,
    /// The columns that may change to lift it; see [`crate::Order::what_would_lift`].
    pub may_change: Vec<String>,
    /// The earlier build to compare with; if `None`, the latest that suits each question.
    pub earlier: Option<String>,
    /// How many builds to look back over. At 0, nothing is asked across builds.
    pub span: usize,
}

impl Default for Questions {
    fn default() -> Self {
        Self {
            subject: Subject::Next { suite: None, changed: Vec::new() },
            test: None,
            versus: None,
            lift_to: 0,
            may_change: Vec::new(),
            earlier: None,
            span: 200,
        }
    }
}
