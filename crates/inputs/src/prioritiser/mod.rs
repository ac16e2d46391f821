//! A fitted method, and ranking with it.

pub(crate) mod fitted;
pub(crate) mod fitting;
pub(crate) mod ranked;
mod recipe;
mod saved;
