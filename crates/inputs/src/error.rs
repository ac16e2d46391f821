use crate::difference::Difference;
use crate::family::Family;

/// Why inputs could not be ranked or evaluated. Rows count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("row {row} has label {label}, but the classes are 0 to {}{}", classes.saturating_sub(1),
        if *counted_from_one { "; the labels seem to count from 1, so subtract 1" } else { "; use -1 for no label" })]
    LabelOutOfRange { row: usize, label: i128, classes: usize, counted_from_one: bool },

    #[error("row {row} has label `{label}`, which is neither a class's name nor its number from 0")]
    UnknownLabel { row: usize, label: String },

    #[error(
        "`{id}` has no label, and an evaluation needs them all; to rank the unlabelled inputs, use `faultrank inputs rank`"
    )]
    Unlabelled { row: usize, id: String },

    #[error(
        "{mistakes} of the {labelled} labelled inputs are misclassified, and `{method}` needs both kinds; label more, or use the default method"
    )]
    NothingToLearn { method: String, labelled: usize, mistakes: usize },

    #[error("the prioritiser was fitted with {family} features; give them for these inputs too")]
    MissingFamily { family: Family },

    #[error("the {family} columns differ from those that the prioritiser was fitted on: {cause}")]
    Columns { family: Family, cause: faultrank_core::Error },

    #[error(
        "no split has both mistakes and correct inputs on each side; evaluate on more inputs or groups"
    )]
    NoUsableSplit,

    #[error("the results to summarise must be of the same methods, and there must be one at least")]
    MismatchedResults,

    #[error("there is no method `{name}`; choose from {}", known.join(", "))]
    UnknownMethod { name: String, known: Vec<String> },

    #[error("there is no goal `{name}`; choose from both, mistakes, accuracy")]
    UnknownGoal { name: String },

    #[error("`{name}` is not among the methods that were evaluated")]
    NotCompared { name: String },

    #[error("a ranker from outside faultrank cannot be saved with the prioritiser")]
    ForeignRanker,

    #[error("the prioritiser is damaged: its parts do not fit together")]
    Damaged,

    #[error(
        "every input has a label, so none is left to rank; leave some out, keep what is learned \
         with --save-model, or compare methods with `faultrank inputs evaluate`"
    )]
    AllLabelled,

    #[error("`{method}` needs {what}")]
    Needs { method: String, what: &'static str },

    #[error("two inputs have the id `{id}`; give each its own")]
    RepeatedId { id: String },

    #[error("row {row} of the embeddings has a missing value; fill it in, or leave the input out")]
    MissingValue { row: usize },

    #[error(
        "the labelled inputs are not a random sample: {difference}. Give the --plan that chose \
         them, or draw a sample with `faultrank inputs next`"
    )]
    NotRandom { difference: Difference },

    #[error(
        "{labelled} inputs that were drawn at random have a label, and an estimate needs {needed}; \
         label a batch from `faultrank inputs next`, with --goal both or accuracy"
    )]
    TooFewDrawn { labelled: usize, needed: usize },

    #[error(
        "the plan was made for other inputs, or for another model's predictions of them; \
         give the outputs that it was made from, or start a new --plan"
    )]
    ForeignPlan,

    #[error("the plan is damaged: its batches do not add up to the inputs")]
    DamagedPlan,

    #[error(transparent)]
    Outputs(#[from] faultrank_uncertainty::Error),

    #[error(transparent)]
    Explain(#[from] faultrank_explain::Error),

    #[error(transparent)]
    Load(#[from] faultrank_rankers::LoadError),

    #[error(transparent)]
    Stats(#[from] faultrank_stats::Error),

    #[error(transparent)]
    Core(#[from] faultrank_core::Error),
}

impl From<faultrank_core::Cancelled> for Error {
    fn from(cancelled: faultrank_core::Cancelled) -> Self {
        Self::Core(cancelled.into())
    }
}

impl Error {
    /// Whether the caller's [`Progress`](faultrank_core::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Core(cause) => cause.is_cancelled(),
            Self::Explain(faultrank_explain::Error::Core(cause)) => cause.is_cancelled(),
            _ => false,
        }
    }
}

faultrank_core::into_core_error!(Error);
