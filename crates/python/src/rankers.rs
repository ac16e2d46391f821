//! Training, loading and scoring models.

use std::path::PathBuf;

use faultrank::rankers::import::{self, Imported};
use faultrank::rankers::{RankerKind, TrainSettings};
use faultrank::tables::{ModelRows, Outcome, TrainingData, names};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

use crate::data::{self, Columns, Given};
use crate::failure::{Result, bad_setting, setting};
use crate::records::texts;
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Model>()?;
    module.add_function(wrap_pyfunction!(read_model_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(write_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(train, module)?)
}

#[pyfunction]
fn read_model_bytes(path: PathBuf) -> Result<Vec<u8>> {
    Ok(faultrank::io::read_model_bytes(path)?)
}

/// Writes a file whole or not at all.
#[pyfunction]
fn write_bytes(path: PathBuf, content: &[u8]) -> Result<()> {
    Ok(faultrank::io::write_whole(path, |out| out.write_all(content))?)
}

/// `rankers._ImportOptions`.
#[derive(FromPyObject)]
struct ImportOptions {
    rounds: String,
    missing: Option<f64>,
    category_positions: bool,
    category_columns: Option<Vec<String>>,
}

/// A model of ours, LightGBM's or XGBoost's.
#[pyclass(frozen, module = "faultrank._native")]
pub(crate) struct Model(pub(crate) Imported);

#[pymethods]
impl Model {
    #[new]
    fn new(content: &[u8], options: ImportOptions) -> Result<Self> {
        let ImportOptions { rounds, missing, category_positions, category_columns } = options;
        let options = import::Options {
            rounds: setting(&rounds)?,
            missing,
            category_positions,
            category_columns,
        };
        Ok(Self(import::read(content, &options, &())?))
    }

    /// A column of scores or probabilities for each class, and the notes on the rows.
    fn score<'py>(
        &self,
        features: &Bound<'py, PyAny>,
        as_probabilities: bool,
        columns: Option<Columns>,
    ) -> Result<(Bound<'py, PyArray2<f64>>, Vec<String>)> {
        let given = Given::new("features", features)?;
        let options = data::options(columns);
        let view = given.view();
        let (scores, notes) = work::brief(features.py(), || {
            let rows =
                ModelRows::new(view.into_data(names::FEATURES)?, self.0.columns(), &options)?;
            let scores = self.0.scores(&rows.features)?;
            let values =
                if as_probabilities { self.0.probabilities(scores.view()) } else { Some(scores) };
            let values =
                values.ok_or_else(|| bad_setting("this model's scores only order rows"))?;
            Ok((values, texts(&rows.notes)))
        })?;
        Ok((scores.into_pyarray(features.py()), notes))
    }

    #[getter]
    fn feature_names(&self) -> Vec<String> {
        texts(self.0.columns().names())
    }

    #[getter]
    fn is_multiclass(&self) -> bool {
        self.0.is_multiclass()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        texts(self.0.notes())
    }

    /// The total gain of each feature's splits.
    fn gains(&self) -> Vec<f64> {
        let mut gains = vec![0.0; self.0.columns().len()];
        for model in self.0.models() {
            for (total, importance) in gains.iter_mut().zip(model.importances()) {
                *total += importance.gain;
            }
        }
        gains
    }

    fn to_json(&self) -> Result<String> {
        Ok(self.0.clone().into_model()?.to_json())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// `rankers._Settings`.
#[derive(FromPyObject)]
struct Settings {
    ranker: String,
    trees: Option<usize>,
    max_depth: Option<usize>,
    min_rows_in_leaf: Option<usize>,
    max_leaves: Option<usize>,
    learning_rate: Option<f64>,
    linear_gain: bool,
    seed: u64,
}

/// The name of a column beside the features, or data of its own.
enum Beside<T> {
    Column(String),
    Apart(T),
}

impl<'py> Beside<Given<'py>> {
    /// Python wraps a column's name in a tuple, to tell it from a path.
    fn new(name: &str, object: &Bound<'py, PyAny>) -> Result<Self> {
        match object.extract::<(String,)>() {
            Ok((column,)) => Ok(Self::Column(column)),
            Err(_) => Given::new(name, object).map(Self::Apart),
        }
    }

    fn view(&self) -> Beside<data::View<'_>> {
        match self {
            Self::Column(name) => Beside::Column(name.clone()),
            Self::Apart(given) => Beside::Apart(given.view()),
        }
    }
}

impl<'a> Beside<data::View<'a>> {
    fn into_outcome(self, name: &str) -> Result<Outcome<'a>> {
        match self {
            Self::Column(column) => Ok(Outcome::Column(column)),
            Self::Apart(view) => view.into_data(&[name]).map(Outcome::Apart),
        }
    }
}

/// The model, what was read, and the notes.
#[pyfunction]
fn train<'py>(
    features: &Bound<'py, PyAny>,
    targets: &Bound<'py, PyAny>,
    groups: Option<&Bound<'py, PyAny>>,
    settings: Settings,
    columns: Option<Columns>,
) -> Result<(Model, String, Vec<String>)> {
    let Settings {
        ranker,
        trees,
        max_depth,
        min_rows_in_leaf,
        max_leaves,
        learning_rate,
        linear_gain,
        seed,
    } = settings;
    let settings = TrainSettings {
        trees,
        max_depth,
        min_rows_in_leaf,
        max_leaves,
        learning_rate,
        linear_gain,
        seed,
    };
    let trainer = setting::<RankerKind>(&ranker)?.with(&settings).map_err(bad_setting)?;
    let py = features.py();
    let options = data::options(columns);

    let features = Given::new("features", features)?;
    let targets = Beside::new("target", targets)?;
    let groups = groups.map(|groups| Beside::new("groups", groups)).transpose()?;
    let (features, targets, groups) =
        (features.view(), targets.view(), groups.as_ref().map(Beside::view));
    work::long(py, |progress| {
        let groups = groups.map(|groups| groups.into_outcome("groups")).transpose()?;
        let data = TrainingData::new(
            features.into_data(names::FEATURES)?,
            targets.into_outcome("target")?,
            groups,
            &options,
        )?;
        let trained = data.train(&trainer, progress)?;
        Ok((Model(trained.model.into()), data.reading.to_string(), texts(&trained.notes)))
    })
}
