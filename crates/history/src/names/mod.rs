//! What a test's name tells: its class and file, its other spellings, and its words.

mod containers;
mod locator;
mod parts;
mod spellings;
mod words;

pub(crate) use containers::members;
pub use locator::Locator;
pub use parts::{Granularity, Name, is_source_path};
pub(crate) use spellings::Spellings;
pub(crate) use words::{Word, distinctive_words, for_each_word};
