/// Why a classifier's outputs were refused. Rows, classes and members count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error(
        "row {row}, column {column} is {value:?}, which is not a probability; \
         if these are logits, pass them as logits (`{constructor}`)"
    )]
    NotProbability { row: usize, column: usize, value: f64, constructor: &'static str },

    #[error(
        "row {row} sums to {sum:.4}, not 1; give a probability for every class, \
         or if these are logits, pass them as logits (`from_logits`)"
    )]
    Sum { row: usize, sum: f64 },

    #[error("row {row}, column {column} is {value}; give a finite number, or leave the row out")]
    NotFinite { row: usize, column: usize, value: f64 },

    #[error("every logit of row {row} is -inf; at least one class must be possible")]
    NoClassPossible { row: usize },

    #[error(
        "there is one column, but each class needs its own; if this is a binary classifier's \
         sigmoid output, pass it as such (`from_sigmoid`, or `from_binary_logits` for its logit)"
    )]
    OneColumn,

    #[error("there are {found} columns; give one per class, from 2 to {most}")]
    ClassCount { found: usize, most: usize },

    #[error("{values} values do not fill whole rows of {classes} classes")]
    PartialRow { values: usize, classes: usize },

    #[error("the ensemble has no members")]
    NoMembers,

    #[error(
        "member {member} has {found:?} rows and classes, but member 0 has {expected:?}; \
         run every member on the same inputs"
    )]
    MemberShape { member: usize, expected: (usize, usize), found: (usize, usize) },

    #[error("there is no metric `{name}`; choose from {}", known.join(", "))]
    UnknownMetric { name: String, known: Vec<&'static str> },
}

impl Error {
    /// Always false: nothing here can be cancelled. Every error of faultrank has this method.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

faultrank_core::into_core_error!(Error);
