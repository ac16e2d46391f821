//! Chooses among the arrays or the sheets in one file.

use std::io;
use std::path::Path;

use faultrank_tables::{listed, names};

use crate::input::invalid;

/// Which part of a file is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    /// The name after the colon in `run.npz:y_test`.
    pub(crate) named: Option<&'a str>,
    /// The names that such a part usually has.
    pub(crate) aliases: &'a [&'a str],
}

impl Member<'_> {
    /// The position of the named part; or else of the only one, or the one with a usual name.
    pub(crate) fn choose(self, parts: &[String], what: &str, path: &Path) -> io::Result<usize> {
        let wanted = self.named.as_ref().map_or(self.aliases, std::slice::from_ref);
        let position = |name: &&str| {
            let exact = parts.iter().position(|part| part == name);
            exact.or_else(|| parts.iter().position(|part| names::are_alike(part, name)))
        };
        let mut found =
            wanted.iter().enumerate().filter_map(|(rank, name)| Some((rank, position(name)?)));
        match (found.next(), found.next()) {
            (Some((0, part)), _) | (Some((_, part)), None) => Ok(part),
            (None, _) if parts.len() == 1 && self.named.is_none() => Ok(0),
            _ => Err(invalid(format!(
                "it has no {what} `{}`; choose one of {} as {}:NAME",
                wanted.first().unwrap_or(&"data"),
                listed(parts),
                path.display()
            ))),
        }
    }
}
