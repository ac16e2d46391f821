//! The arguments of a fit.

use faultrank_core::Progress;

use crate::family::Family;
use crate::inputs::Inputs;
use crate::labels::KnownLabels;

/// What any method is fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Training<'t, 'a> {
    pub(crate) inputs: &'t Inputs<'a>,
    pub(crate) known: &'t KnownLabels,
    /// The families that the method may use.
    pub(crate) families: &'t [Family],
    pub(crate) seed: u64,
    pub(crate) progress: &'t dyn Progress,
}
