//! Saved models.

use std::io::Read;
use std::path::Path;

use faultrank_inputs::Prioritiser;
use faultrank_rankers::Model;
use faultrank_rankers::import::{self, Imported};
use faultrank_tables::models::Applied;
use faultrank_tables::{ColumnOptions, Error, Place, names};

use crate::format::{Foreign, Format};
use crate::input::{Input, read_text};
use crate::open::open;

const MAX_MODEL_BYTES: u64 = 2 << 30;

/// Reads a model that has one score, with the default options.
///
/// # Errors
/// As [`read_model_bytes`] and [`import::read`], or if the model is multiclass.
pub fn read_model(path: impl AsRef<Path>) -> Result<Model, Error> {
    let model = import::read(&read_model_bytes(&path)?, &import::Options::default(), &());
    model.and_then(Imported::into_model).map_err(|cause| Place::file(path.as_ref()).content(cause))
}

/// Reads a model, and its columns of a table or an array.
///
/// # Errors
/// As [`read_model_bytes`], [`open`] and [`Applied::new`].
pub fn read_applied(
    model: &Path,
    import_options: &import::Options,
    features: &Path,
    options: &ColumnOptions,
) -> Result<Applied<'static>, Error> {
    let bytes = read_model_bytes(model)?;
    Applied::new(model, &bytes, import_options, open(features, names::FEATURES)?, options)
}

/// The content of a model's file of up to 2 GiB, for [`import::read`]. It may be gzipped.
///
/// # Errors
/// If the file cannot be read, or is plainly no model of faultrank, LightGBM or XGBoost.
pub fn read_model_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    let path = path.as_ref();
    let input = Input::open(path)?;
    if let Some(advice) = advice_on_model(input.magic()) {
        return Err(Place::file(path).invalid(advice));
    }
    // Only UTF-16 is decoded, so UBJSON passes through as it is.
    let mut bytes = Vec::new();
    let read = input.into_text(path, MAX_MODEL_BYTES)?.read_to_end(&mut bytes);
    read.map_err(|cause| Error::read(path, cause))?;
    Ok(bytes)
}

/// Reads a prioritiser of up to 2 GiB.
///
/// # Errors
/// If the file cannot be read, is something else, is from a later release, or is damaged.
pub fn read_prioritiser(path: impl AsRef<Path>) -> Result<Prioritiser, Error> {
    let text = read_text(&path, MAX_MODEL_BYTES)?;
    Prioritiser::from_json(&text).map_err(|cause| Place::file(path.as_ref()).content(cause))
}

/// What a file that is given as a model is instead, and what to do.
fn advice_on_model(magic: &[u8]) -> Option<&'static str> {
    const NETWORK: &str = "this is an archive or a network's weights, such as PyTorch saves, and \
        no model of trees; save the network's outputs, and rank those with `inputs rank`";
    match Format::of(magic) {
        // The importer has advice on pickles.
        Format::Text | Format::Foreign(Foreign::Pickle) => None,
        Format::Foreign(Foreign::CatBoost) => Some(Foreign::CatBoost.advice()),
        Format::Zip | Format::Safetensors | Format::Foreign(Foreign::PyTorch | Foreign::Hdf5) => {
            Some(NETWORK)
        }
        _ => Some("this is data, and no model; give the model first, and then the features"),
    }
}
