//! What a user can say about a history table.

/// Which columns of a history table mean what. By default they are found by their usual names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableOptions {
    /// The build's id. Usually `build`, `BuildId` or `Cycle`.
    pub build: Option<String>,
    /// The test's name. Usually `test` or `Name`.
    pub test: Option<String>,
    /// How it ended: a word, or a number.
    pub verdict: Option<String>,
    /// Which way such numbers go, if the column is not called `verdict`, `failed` or `passed`.
    pub zero_means: Option<ZeroMeans>,
    /// How long it took. A table need not have it.
    pub duration: Option<String>,
    /// How many of the durations' unit make a second; 1 if `None`, or 1000 for `duration_ms`.
    pub units_per_second: Option<f64>,
    /// The feature columns. Naming them vouches that they are known before a test runs. If `None`,
    /// only a table in TCP-CI's layout has any, and they are screened for leaks.
    pub features: Option<Vec<String>>,
    /// Columns to leave alone.
    pub ignore: Vec<String>,
}

/// What 0, or `false`, means in a column of verdicts. Any other number means the opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZeroMeans {
    /// The column counts failures, or is an exit code.
    Pass,
    /// The column says whether the test passed.
    Fail,
}
