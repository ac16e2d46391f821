//! Saved models.

use std::path::Path;

use faultrank_inputs::Prioritiser;
use faultrank_rankers::{Model, import};
use faultrank_tables::{Error, Place};

use crate::format::{Foreign, Format};
use crate::input::{Input, read_text, whole_text};

const MAX_MODEL_BYTES: u64 = 2 << 30;

/// Reads a model of up to 2 GiB: faultrank's JSON, LightGBM's text or XGBoost's JSON.
///
/// # Errors
/// If the file cannot be read, is none of those, is damaged, or uses what is not supported.
pub fn read_model(path: impl AsRef<Path>) -> Result<Model, Error> {
    let path = path.as_ref();
    let input = Input::open(path)?;
    if let Some(advice) = advice_on_model(input.magic()) {
        return Err(Place::file(path).invalid(advice));
    }
    let text = whole_text(path, input.into_text(path, MAX_MODEL_BYTES)?)?;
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

/// What a file that is given as a model is instead, and what to do.
fn advice_on_model(magic: &[u8]) -> Option<&'static str> {
    const SAVE_AS_TEXT: &str = "this is a pickle or a binary model; save it with \
        `booster.save_model(\"model.txt\")` in LightGBM, or `save_model(\"model.json\")` in XGBoost";
    const NETWORK: &str = "this is an archive or a network's weights, such as PyTorch saves, and \
        no model of trees; save the network's outputs, and rank those with `inputs rank`";
    match Format::of(magic) {
        Format::Text if magic.starts_with(b"{L") || magic.starts_with(b"binf") => {
            Some(SAVE_AS_TEXT)
        }
        Format::Text => None,
        Format::Foreign(Foreign::Pickle) => Some(SAVE_AS_TEXT),
        Format::Foreign(Foreign::CatBoost) => Some(Foreign::CatBoost.advice()),
        Format::Zip | Format::Safetensors | Format::Foreign(Foreign::PyTorch | Foreign::Hdf5) => {
            Some(NETWORK)
        }
        _ => Some("this is data, and no model; give the model first, and then the features"),
    }
}
