//! The public behaviour of the shared types.

mod categories;
mod vocabulary;
