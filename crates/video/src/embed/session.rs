/// A loaded model, as an engine holds it. Its errors are reasons for [`Error::Model`](crate::Error::Model).
pub(super) trait Session: Send + Sync {
    /// The sizes that its one input fixes, if it says.
    fn input_shape(&self) -> Option<Vec<Option<usize>>>;

    /// The first size of its first output, and all of that output's values.
    fn run(&self, shape: [usize; 4], input: &[f32]) -> Result<(usize, Vec<f32>), String>;
}
