//! The exact methods for a [`Model`](faultrank_rankers::Model).

mod break_down;
mod by_column;
mod interventional;
pub(crate) mod one_row;
mod path_dependent;
mod quadrature;
mod tour;
mod vector;

pub(crate) use break_down::break_down;
pub(crate) use by_column::ByColumn;
pub(crate) use interventional::Interventional;
pub(crate) use path_dependent::{PathDependent, mean_score};
