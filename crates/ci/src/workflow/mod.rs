//! Each job from end to end, as one call that returns a result and its notes.

mod error;
mod note;
mod order;
mod record;
mod review;
mod source;

pub use error::Error;
pub use note::{Note, Origin};
pub use order::{OrderRequest, Ordered};
pub use record::{Merged, Recorded, import, record};
pub use review::Noted;
pub use source::Source;
