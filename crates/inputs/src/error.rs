use crate::Family;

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

    #[error("row {row} has no label; an evaluation needs one for every row")]
    Unlabelled { row: usize },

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

    #[error("there is no method `{name}`; choose from {}", crate::Method::names().join(", "))]
    UnknownMethod { name: String },

    #[error("`{name}` is not among the methods that were evaluated")]
    NotCompared { name: String },

    #[error("a ranker from outside faultrank cannot be saved with the prioritiser")]
    ForeignRanker,

    #[error("the prioritiser is damaged: its parts do not fit together")]
    Damaged,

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
