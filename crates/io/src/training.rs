//! The files of examples to train on.

use std::path::Path;

use faultrank_tables::{ColumnOptions, Error, Outcome, TrainingData, names};

use crate::format::extension;
use crate::open::{open, split_member};

/// Reads features, and joins their targets and groups to them.
///
/// `targets` and `groups` are each an array, a table `[id,]value`, or, if there is no such file,
/// the name of a column beside the features.
///
/// # Errors
/// As [`open`] and [`TrainingData::new`].
pub fn read_training(
    features: &Path,
    targets: &Path,
    groups: Option<&Path>,
    options: &ColumnOptions,
) -> Result<TrainingData<'static>, Error> {
    let data = open(features, &["features", "x"])?;
    let head = data.head();
    let outcome = |source: &Path, aliases: &[&str]| {
        // `target` and `build` are common names for both a column and a folder.
        let is_file = source == "-" || split_member(source).0.exists() && !source.is_dir();
        let name = source.to_string_lossy();
        match &head {
            Some(_) if source == features && !holds_arrays(features) => Ok(Outcome::UsualColumn),
            Some(head)
                if !is_file && (head.column(&name).is_ok() || !name.contains(['.', '/', '\\'])) =>
            {
                Ok(Outcome::Column(name.into()))
            }
            _ => open(source, aliases).map(Outcome::Apart),
        }
    };
    let targets = outcome(targets, &[&["target", "targets"], names::LABEL].concat())?;
    let groups = groups.map(|groups| outcome(groups, names::arrays::GROUPS)).transpose()?;
    TrainingData::new(data, targets, groups, options)
}

fn holds_arrays(path: &Path) -> bool {
    matches!(extension(path).as_str(), "npz" | "safetensors")
}
