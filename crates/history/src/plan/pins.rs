//! Units that the user wants first.

use std::sync::Arc;

use super::unit::Unit;
use crate::Error;
use crate::names::Spellings;

/// The places among `units` that each pin names, in turn and without repeats.
pub(super) fn find_pinned(units: &[Unit], pins: &[String]) -> Result<Vec<usize>, Error> {
    if pins.is_empty() {
        return Ok(Vec::new());
    }
    let (mut names, mut owners) = (Vec::<Arc<str>>::new(), Vec::new());
    for (place, unit) in units.iter().enumerate() {
        let group_name = Some(&unit.name).filter(|name| !unit.listed.contains(name));
        names.extend(unit.listed.iter().chain(group_name).cloned());
        owners.resize(names.len(), place);
    }
    let mut pinned = indexmap::IndexSet::new();
    for pin in pins {
        let found = match Spellings::row(&names, pin) {
            Some(exact) => vec![exact],
            None => (0..names.len()).filter(|&at| fits(pin, &names[at])).collect(),
        };
        if found.is_empty() {
            return Err(Error::UnknownTest { name: pin.clone(), place: "in this build".into() });
        }
        pinned.extend(found.into_iter().map(|at| owners[at]));
    }
    Ok(pinned.into_iter().collect())
}

/// Whether a name fits a pattern with at least one `*`. Other characters are plain text, since test
/// names are full of brackets and question marks.
fn fits(pattern: &str, name: &str) -> bool {
    let attempt = || {
        let (start, rest) = pattern.split_once('*')?;
        let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = name.strip_prefix(start)?.strip_suffix(end)?;
        middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1))
    };
    attempt().is_some()
}
