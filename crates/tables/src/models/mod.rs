//! Models and tables: training on one, and scoring or explaining one.

mod applied;
mod explained;
mod note;
mod preview;
mod rows;
mod trained;

pub use applied::Applied;
pub use explained::Explained;
pub use note::Note;
pub use rows::ModelRows;
pub use trained::Trained;
