//! Features of video clips, and noisy copies of them.

use std::path::PathBuf;

use faultrank::MatrixView;
use faultrank::video::{Clips, Extractor, Noise, Sampling, Settings};
use numpy::ToPyArray;
use pyo3::prelude::*;

use crate::failure::{Result, setting};
use crate::records::texts;
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(clip_ids, module)?)?;
    module.add_function(wrap_pyfunction!(clip_features, module)?)?;
    module.add_function(wrap_pyfunction!(add_noise, module)?)
}

#[pyfunction]
fn clip_ids(folder: PathBuf) -> Result<Vec<String>> {
    Ok(texts(Clips::in_folder(folder)?.ids()))
}

/// `video._Settings`.
#[derive(FromPyObject)]
struct GivenSettings {
    backbone: Option<String>,
    engine: String,
    frames: usize,
    size: usize,
    cache: Option<PathBuf>,
    use_cache: bool,
    allow_damaged: bool,
}

/// The temporal features, the embeddings and the notes.
#[pyfunction]
fn clip_features<'py>(
    py: Python<'py>,
    folder: PathBuf,
    ids: Vec<String>,
    settings: GivenSettings,
) -> Result<(Bound<'py, PyAny>, Bound<'py, PyAny>, Vec<String>)> {
    let settings = Settings {
        backbone: settings.backbone.as_deref().map(setting).transpose()?,
        engine: setting(&settings.engine)?,
        sampling: Sampling::new(settings.frames, settings.size, settings.size)?,
        cache: settings.cache.or_else(Extractor::user_cache).filter(|_| settings.use_cache),
        allow_damaged: settings.allow_damaged,
    };
    let features = work::long(py, |progress| Ok(settings.features(&folder, &ids, progress)?))?;
    let array = |values| match values {
        MatrixView::F32(values) => values.to_pyarray(py).into_any(),
        MatrixView::F64(values) => values.to_pyarray(py).into_any(),
    };
    Ok((
        array(features.temporal.values()),
        array(features.embeddings.values()),
        texts(features.notes()),
    ))
}

/// The number of clips that were written.
#[pyfunction]
fn add_noise(
    py: Python<'_>,
    folder: PathBuf,
    out: PathBuf,
    kind: &str,
    strength: f64,
    seed: u64,
) -> Result<usize> {
    let noise = Noise { kind: setting(kind)?, strength, seed };
    work::long(py, |progress| {
        let done = noise.rewrite(&Clips::in_folder(folder)?, out, progress)?;
        done.check()?;
        Ok(done.written)
    })
}
