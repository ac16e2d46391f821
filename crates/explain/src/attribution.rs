//! What a method hands back to be packed into an explanation.

/// What a method finds out about one row.
#[derive(Default)]
pub(crate) struct Attribution {
    pub(crate) amounts: Vec<f64>,
    pub(crate) standard_errors: Option<Vec<f64>>,
    pub(crate) sequence: Option<Vec<usize>>,
}
