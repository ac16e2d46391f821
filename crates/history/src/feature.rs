//! The features that come from a test's history: their names, meanings and values.

use crate::record::Record;

macro_rules! features {
    ($($variant:ident $name:literal $meaning:literal,)+) => {
        /// A feature computed from earlier builds. It is missing (NaN) while it has no meaning,
        /// such as the time since a failure that never happened.
        ///
        /// "Recent" is the last six runs. A transition is a run that fails after a pass, or passes
        /// after a failure. A decayed value moves by r ← r + w·(x − r) with each run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = $meaning] $variant,)+
        }

        impl Feature {
            /// All of them, in the order of [`Memory::features`](crate::Memory::features).
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name of its column.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// Every feature of the build at position `now`, as far as a test's own record tells.
            pub(crate) fn all_of(record: &Record, now: u32) -> [f64; Self::ALL.len()] {
                [$(Self::$variant.of(record, now)),+]
            }

            /// What it measures, in a sentence.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning,)+
                }
            }
        }
    };
}

features! {
    Age "age" "Builds since the test first appeared.",
    Runs "runs" "Builds in which it ran.",
    BuildsSinceRun "builds_since_run" "Builds since it last ran.",
    LastFailed "last_failed" "1 if its last run failed.",
    BuildsSinceFailure "builds_since_failure" "Builds since it last failed.",
    RecentFailureRate "recent_failure_rate" "The share of its last six runs that failed.",
    TotalFailureRate "total_failure_rate" "The share of all its runs that failed.",
    DecayedFailureRate "decayed_failure_rate" "Its failure rate, decayed with weight 0.3.",
    SlowFailureRate "slow_failure_rate" "Its failure rate, decayed with weight 0.05.",
    DecayedFailureShare "decayed_failure_share"
        "Its share of each failing build's failures, decayed with weight 0.3.",
    SlowFailureShare "slow_failure_share"
        "Its share of each failing build's failures, decayed with weight 0.05.",
    LastTransition "last_transition" "1 if its last run changed its verdict.",
    BuildsSinceTransition "builds_since_transition" "Builds since its verdict last changed.",
    RecentTransitionRate "recent_transition_rate"
        "The share of its last six runs that changed its verdict.",
    TotalTransitionRate "total_transition_rate"
        "The share of all its runs that changed its verdict.",
    SlowTransitionRate "slow_transition_rate"
        "The rate at which its verdict changes, decayed with weight 0.05.",
    Flakiness "flakiness" "The rate at which it passes only on a retry, decayed with weight 0.05.",
    LastDuration "last_duration" "The duration of its last run.",
    RecentMeanDuration "recent_mean_duration" "The mean duration of its last six runs.",
    RecentMaxDuration "recent_max_duration" "The longest of its last six runs.",
    MeanDuration "mean_duration" "The mean duration of all its runs.",
    MaxDuration "max_duration" "The longest of all its runs.",
    ExpectedDuration "expected_duration"
        "Its duration, decayed with weight 0.3; if unknown, the median over the suite.",
    NameSimilarity "name_similarity"
        "The greatest share of the words in a changed file's name that are in its own.",
    ChangedFileFailureRate "changed_file_failure_rate"
        "The greatest, over the changed files, of its failures when one changed / (changes + 1).",
    Listings "listings" "Builds that ran or skipped it; 0 for a new test.",
    TestChanged "test_changed" "1 if the file that defines it changed.",
    ClassSimilarity "class_similarity"
        "The greatest overlap between the words of its class's name and of a changed file's.",
    PathSimilarity "path_similarity"
        "How well the changed paths match its name, by BM25, as a share of the best match.",
    DiffSimilarity "diff_similarity"
        "How well the diff matches its name and source, by BM25, as a share of the best match.",
}

impl Feature {
    /// The feature whose column has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|feature| feature.name() == name)
    }

    /// The name under which a user's own column stands beside these.
    pub(crate) fn own_name(name: &str) -> String {
        Self::named(name).map_or_else(|| name.to_owned(), |_| format!("{name} (own)"))
    }

    /// It is inlined into [`all_of`](Self::all_of), where the `match` then disappears.
    #[inline(always)]
    fn of(self, record: &Record, now: u32) -> f64 {
        let Record { failures, transitions, durations, .. } = record;
        let since =
            |then: Option<u32>| then.map_or(f64::NAN, |then| now.saturating_sub(then).into());
        let if_run = |value: bool| if record.runs > 0 { value.into() } else { f64::NAN };
        match self {
            Self::Age => since(Some(record.first_listed)),
            Self::Runs => record.runs.into(),
            Self::BuildsSinceRun => since(record.last_run),
            Self::LastFailed => if_run(failures.in_last_run()),
            Self::BuildsSinceFailure => since(failures.last),
            Self::RecentFailureRate => record.recent_rate(failures),
            Self::TotalFailureRate => record.total_rate(failures),
            Self::DecayedFailureRate => failures.quick,
            Self::SlowFailureRate => failures.slow,
            Self::DecayedFailureShare => record.quick_share,
            Self::SlowFailureShare => record.slow_share,
            Self::LastTransition => if_run(transitions.in_last_run()),
            Self::BuildsSinceTransition => since(transitions.last),
            Self::RecentTransitionRate => record.recent_rate(transitions),
            Self::TotalTransitionRate => record.total_rate(transitions),
            Self::SlowTransitionRate => transitions.slow,
            Self::Flakiness => record.flakiness,
            Self::LastDuration => durations.last(),
            Self::RecentMeanDuration => durations.recent_mean(),
            Self::RecentMaxDuration => durations.recent_max(),
            Self::MeanDuration => durations.mean(),
            Self::MaxDuration => durations.max,
            Self::ExpectedDuration => durations.decayed,
            Self::Listings => record.listings.into(),
            Self::NameSimilarity
            | Self::ChangedFileFailureRate
            | Self::TestChanged
            | Self::ClassSimilarity
            | Self::PathSimilarity
            | Self::DiffSimilarity => f64::NAN,
        }
    }
}
