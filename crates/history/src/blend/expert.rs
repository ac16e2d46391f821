//! The five experts.

use super::terms::{IS_NEW, LOG_COST, LOG_FAILURE_RATE, LOG_RECENCY, YOUTH};

/// One way to weigh a test's terms. No one of them is best on every project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expert {
    /// A model that starts from the weights that suit most projects, and leaves them slowly.
    CautiousLearner,
    /// A model that starts from zero, and so soon finds out if this project is unlike most.
    OpenLearner,
    /// A rule: the higher a test's recent failure rate, the likelier it is to fail.
    DecayedFailureRate,
    /// A rule: the test that failed last goes first.
    MostRecentFailure,
    /// A rule: the shortest test goes first.
    ShortestFirst,
}

impl Expert {
    /// In the order in which their records are saved. The learners come first.
    pub(super) const ALL: [Self; 5] = [
        Self::CautiousLearner,
        Self::OpenLearner,
        Self::DecayedFailureRate,
        Self::MostRecentFailure,
        Self::ShortestFirst,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::CautiousLearner => "cautious_learner",
            Self::OpenLearner => "open_learner",
            Self::DecayedFailureRate => "decayed_failure_rate",
            Self::MostRecentFailure => "most_recent_failure",
            Self::ShortestFirst => "shortest_first",
        }
    }

    /// Its share of the blend before there is any record.
    pub(super) fn initial_share(self) -> f64 {
        match self {
            Self::CautiousLearner => 0.5,
            Self::OpenLearner => 0.2,
            Self::DecayedFailureRate => 0.15,
            Self::MostRecentFailure => 0.1,
            Self::ShortestFirst => 0.05,
        }
    }

    /// Whether its score stands for the logarithm of a probability of failure, and not just for an
    /// order.
    pub(super) fn scores_log_probability(self) -> bool {
        matches!(self, Self::CautiousLearner | Self::OpenLearner | Self::DecayedFailureRate)
    }

    /// A rule's weight for each of `term_count` terms. A learner has none of these.
    ///
    /// A new test has no failures to go by, so the two rules about failures weigh it about as they
    /// weigh a test that has just failed.
    pub(super) fn fixed_weights(self, term_count: usize) -> Vec<f64> {
        let nonzero: &[(usize, f64)] = match self {
            Self::CautiousLearner | Self::OpenLearner => &[],
            Self::DecayedFailureRate => &[(LOG_FAILURE_RATE, 1.0), (IS_NEW, 1.0), (YOUTH, 2.0)],
            Self::MostRecentFailure => &[(LOG_RECENCY, 3.0), (IS_NEW, 15.0)],
            Self::ShortestFirst => &[(LOG_COST, -1.0)],
        };
        let mut weights = vec![0.0; term_count];
        for &(term, weight) in nonzero {
            weights[term] = weight;
        }
        weights
    }
}
