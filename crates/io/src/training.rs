//! The files of examples to train on.

use std::path::Path;

use faultrank_tables::{ColumnOptions, Error, Outcome, Table, TrainingData, names};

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
    let target_names = [&["target", "targets"], names::LABEL].concat();
    let targets = outcome(targets, &target_names, features, head.as_ref())?;
    let groups =
        groups.map(|groups| outcome(groups, names::arrays::GROUPS, features, head.as_ref()));
    TrainingData::new(data, targets, groups.transpose()?, options)
}

/// Whether `source` means a file or a column of the `features`, which have a `head` if they are a table.
fn outcome(
    source: &Path,
    aliases: &[&str],
    features: &Path,
    head: Option<&Table>,
) -> Result<Outcome<'static>, Error> {
    if let Some(head) = head {
        if source == features && !holds_arrays(features) {
            return Ok(Outcome::UsualColumn);
        }
        // `target` and `build` are common names for both a column and a folder.
        let is_file = source == "-" || (split_member(source).0.exists() && !source.is_dir());
        let name = source.to_string_lossy();
        let looks_like_path = name.contains(['.', '/', '\\']);
        if !is_file && (head.column(&name).is_ok() || !looks_like_path) {
            return Ok(Outcome::Column(name.into()));
        }
    }
    open(source, aliases).map(Outcome::Apart)
}

fn holds_arrays(path: &Path) -> bool {
    matches!(extension(path).as_str(), "npz" | "safetensors")
}
