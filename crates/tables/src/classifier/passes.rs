//! The outputs of an ensemble's members, or of several passes of Monte Carlo dropout.

use faultrank_core::Columns;
use faultrank_inputs::Inputs;
use faultrank_uncertainty::Probabilities;
use ndarray::Axis;

use crate::error::Error;
use crate::ids::{Ids, Join};

/// One pass, as it was read.
pub(super) struct Pass<'a> {
    pub(super) ids: Ids,
    pub(super) classes: Columns,
    pub(super) probabilities: Probabilities<'a>,
}

/// The passes as one set of inputs, with the rows and the classes in the order of the `first`.
pub(super) fn ensemble<'a>(
    first: Pass<'a>,
    others: Vec<Pass<'a>>,
) -> Result<(Inputs<'a>, Join), Error> {
    let mut join = Join::ByPosition;
    let mut passes = vec![first.probabilities.into_owned()];
    for Pass { ids, classes, probabilities } in others {
        let whole = ids.origin().whole();
        let (rows, own_join) = first.ids.locate_in(&ids)?;
        join = own_join;
        let columns =
            faultrank_core::Error::check_length("classes", first.classes.len(), classes.len())
                .and_then(|()| first.classes.locate_in(&classes))
                .map_err(|cause| ids.origin().whole().content(cause))?;
        let mut aligned = probabilities.select_rows(&rows);
        if !columns.is_sorted() {
            let logits = aligned.to_log_array().select(Axis(1), &columns);
            aligned = Probabilities::from_logits(logits).map_err(|cause| whole.content(cause))?;
        }
        passes.push(aligned);
    }
    let inputs =
        Inputs::from_passes(&passes).map_err(|cause| first.ids.origin().whole().content(cause))?;
    Ok((inputs, join))
}
