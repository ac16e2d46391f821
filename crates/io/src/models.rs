//! Saved models, and the examples to train one on.

use std::path::Path;

use faultrank_core::{Examples, Features, Groups};
use faultrank_inputs::Prioritiser;
use faultrank_rankers::Model;
use faultrank_rankers::import;

use crate::listing::{self, GROUP, LABEL, Listing};
use crate::sheet::Selection;
use crate::source::Source;
use crate::{Error, Ids, Place, Sheet, Table, read_text};

const MAX_MODEL_BYTES: u64 = 2 << 30;

/// Reads a model of up to 2 GiB: faultrank's JSON, LightGBM's text or XGBoost's JSON.
///
/// # Errors
/// If the file cannot be read, is none of those, is damaged, or uses what is not supported.
pub fn read_model(path: impl AsRef<Path>) -> Result<Model, Error> {
    let path = path.as_ref();
    let text = read_text(path, MAX_MODEL_BYTES).map_err(|error| match error {
        Error::Invalid { .. } if is_binary_model(path) => Place::file(path).invalid(
            "this is a pickle or a binary model; save it with `booster.save_model(\"model.txt\")` \
             in LightGBM, or `save_model(\"model.json\")` in XGBoost",
        ),
        other => other,
    })?;
    import::any(&text).map_err(|cause| Place::file(path).content(cause))
}

/// Reads a prioritiser of up to 2 GiB.
///
/// # Errors
/// If the file cannot be read, is something else, is from a later release, or is damaged.
pub fn read_prioritiser(path: impl AsRef<Path>) -> Result<Prioritiser, Error> {
    let text = read_text(&path, MAX_MODEL_BYTES)?;
    Prioritiser::from_json(&text).map_err(|cause| Place::file(path.as_ref()).content(cause))
}

fn is_binary_model(path: &Path) -> bool {
    let starts = |source: Source| {
        [&b"\x80"[..], b"{L", b"binf"].iter().any(|magic| source.starts_with(magic))
    };
    path.is_file() && Source::open(path).is_ok_and(starts)
}

/// Features with a target for each row, and perhaps a group.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainingData {
    /// What identifies each row.
    pub ids: Ids,
    /// The features. A column with the name of the targets' or the groups' is not among them.
    pub features: Features<'static>,
    /// The targets.
    pub targets: Vec<f64>,
    /// The groups.
    pub groups: Option<Groups>,
}

impl TrainingData {
    /// Reads a [`Sheet`] of features and joins the rest to it.
    ///
    /// `targets` and `groups` are each an array, a table `[id,]value`, or, if there is no such file,
    /// the name of a column beside the features. A row whose group is blank is alone in its own.
    ///
    /// # Errors
    /// If a file cannot be read, a row has no target or group, or a target is not a finite number.
    pub fn read(features: &Path, targets: &Path, groups: Option<&Path>) -> Result<Self, Error> {
        let targets = beside(features, targets, "target", LABEL)?;
        let groups = groups.map(|groups| beside(features, groups, "groups", GROUP)).transpose()?;
        let outcomes: Vec<&str> =
            [&targets].into_iter().chain(&groups).filter_map(Listing::name).collect();
        let sheet = Sheet::open(features, "features", Selection::AllBut(&outcomes))?;
        let (ids, features) = sheet.into_features()?;
        let groups = groups.map(|groups| groups.texts_of(&ids)).transpose()?;
        let groups = groups.as_deref().map(listing::groups);
        Ok(Self { targets: targets.numbers_of(&ids)?, groups, ids, features })
    }

    /// The rows as examples to fit.
    ///
    /// # Errors
    /// If the fields have been changed to disagree.
    pub fn examples(&self) -> Result<Examples<'_>, faultrank_core::Error> {
        let examples = Examples::new(&self.features, &self.targets)?;
        self.groups.iter().try_fold(examples, Examples::with_groups)
    }
}

/// The values in the file `source`, or in the column of `features` that it names.
fn beside(features: &Path, source: &Path, what: &str, names: &[&str]) -> Result<Listing, Error> {
    if source == features && features.extension().is_none_or(|end| end != "npz") {
        let table = Table::read(features)?;
        return Ok(Listing::of_column(
            &table,
            table.find(names)?.map_or_else(|| table.column(names[0]), Ok)?,
        ));
    }
    // `target` and `build` are common names for both a column and a folder.
    if (!source.exists() || source.is_dir())
        && let Some(name) = source.to_str().filter(|&name| name != "-")
        && let Ok(table) = Table::read(features)
    {
        match table.column(name) {
            Ok(column) => return Ok(Listing::of_column(&table, column)),
            Err(error) if !name.contains(['.', '/', '\\']) => return Err(error),
            Err(_) => {}
        }
    }
    Listing::read(source, what, names)
}
