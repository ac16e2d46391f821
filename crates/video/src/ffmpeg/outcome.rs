/// What came of reading a clip.
pub(crate) enum Outcome<T> {
    Sound(T),
    /// It gave frames, and this complaint.
    Damaged(T, String),
    Unreadable(String),
}

impl<T> Outcome<T> {
    pub(super) fn new(value: Option<T>, complaint: Option<String>) -> Self {
        match (value, complaint) {
            (Some(value), None) => Self::Sound(value),
            (Some(value), Some(complaint)) => Self::Damaged(value, complaint),
            (None, complaint) => Self::Unreadable(complaint.unwrap_or("it has no frames".into())),
        }
    }
}
