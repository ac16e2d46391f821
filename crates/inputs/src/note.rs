use std::fmt;

use serde::{Deserialize, Serialize};

use crate::difference::Difference;

/// A probability needs this many mistakes among the labelled inputs, and this many correct ones.
pub(crate) const FEWEST_OF_A_KIND: usize = 10;

/// Something about a result that its user should be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// The default had too few mistakes or correct inputs to learn from, and ranks by margin.
    TooFewLabels {
        /// The number of labelled inputs.
        labelled: usize,
        /// The number of those that are misclassified.
        mistakes: usize,
    },
    /// The labelled inputs are all of one group, so the default could not cross-validate, and
    /// ranks by margin.
    OneGroup,
    /// The default ranks by what the features add to the margin, but the labels are too few, or of
    /// too few groups, to give a probability.
    Uncalibrated {
        /// The number of labelled inputs.
        labelled: usize,
    },
    /// The labelled inputs are not a random sample, so there is no probability.
    NotRandom(Difference),
    /// The inputs differ from those that the prioritiser was fitted on, so there is no probability.
    Drifted(Difference),
    /// The prioritiser's file, of version 1, does not describe the inputs that it was fitted on.
    DriftUnknown,
    /// The ranker found nothing to learn, and gives every input the same score.
    NoSplit,
    /// Nothing in the last batch has a label yet, so it is given again.
    SameBatch,
    /// Nothing in the last batch has a label, and it had other settings, so it was drawn afresh.
    BatchReplaced,
    /// So many inputs from earlier batches have no label yet, and lead this one.
    LeftOver(usize),
    /// So many inputs were passed over in two batches, and are not offered again.
    Skipped(usize),
    /// No input is left to choose.
    Finished,
    /// So many inputs of the plan's batches have no label.
    Unanswered(usize),
    /// There is no plan, so the labelled inputs are taken for a simple random sample.
    TakenAsRandom,
    /// The labels cannot vouch for any inputs at the risk that was asked for.
    NothingAccepted,
    /// An evaluation left out so many splits.
    SplitsLeftOut(usize),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MARGIN: &str = "ranked by the margin metric, which is not a probability";
        const ONLY_ORDER: &str = "The score only orders the inputs, and is not a probability";
        match *self {
            Self::TooFewLabels { labelled: 0, .. } => write!(f, "no labels, so {MARGIN}"),
            Self::TooFewLabels { labelled, mistakes } => write!(
                f,
                "{mistakes} of {labelled} labelled inputs are misclassified, so {MARGIN}; learning needs {FEWEST_OF_A_KIND} mistakes and as many correct inputs"
            ),
            Self::OneGroup => write!(f, "the labelled inputs are all of one group, so {MARGIN}"),
            Self::Uncalibrated { labelled: 0 } => {
                write!(f, "no labels, so ranked by the outputs and the embeddings alone. {ONLY_ORDER}")
            }
            Self::Uncalibrated { labelled } => write!(
                f,
                "the {labelled} labels are used, but a probability needs {FEWEST_OF_A_KIND} mistakes and as many correct inputs, from several groups. {ONLY_ORDER}"
            ),
            Self::NotRandom(difference) => write!(
                f,
                "the labelled inputs are not a random sample: {difference}. {ONLY_ORDER}; to measure the model as you label, use `faultrank inputs next`"
            ),
            Self::Drifted(difference) => write!(
                f,
                "these inputs have drifted from those that the ranker was fitted on: {difference}. {ONLY_ORDER}; label a random sample of them and fit again"
            ),
            Self::DriftUnknown => f.write_str(
                "this saved ranker cannot tell whether the inputs are like its own, so no probability is given; fit and save it again",
            ),
            Self::NoSplit => f.write_str(
                "the ranker made no split, so all inputs tie; label more, or use the default method",
            ),
            Self::SameBatch => f.write_str("none of the last batch has a label yet, so here it is again"),
            Self::BatchReplaced => f.write_str(
                "none of the last batch has a label, and it had another size, goal or seed, so this one replaces it",
            ),
            Self::LeftOver(count) => write!(f, "{count} inputs of earlier batches have no label yet, and come first"),
            Self::Skipped(count) => write!(
                f,
                "{count} inputs were passed over twice, and are not offered again; their labels still count if you add them"
            ),
            Self::Finished => f.write_str("no input is left to label"),
            Self::Unanswered(count) => write!(
                f,
                "{count} inputs of the plan have no label. They are taken to be like the others; if they were left for being hard, the accuracy is lower than this"
            ),
            Self::TakenAsRandom => f.write_str("there is no plan, so the labelled inputs are taken for a random sample"),
            Self::NothingAccepted => f.write_str(
                "the labels cannot vouch for any inputs at this risk; label more, or allow a higher one",
            ),
            Self::SplitsLeftOut(count) => {
                write!(f, "{count} splits were left out, as one side had no mistakes or nothing else")
            }
        }
    }
}
