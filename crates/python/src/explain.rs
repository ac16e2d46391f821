//! Explanations of any ranker's scores.

use faultrank::explain::{ClassExplanations, Explainer, MethodKind, Order, Request};
use faultrank::ndarray::{Array2, Array3};
use faultrank::report::explain::page_of_classes;
use faultrank::tables::{ColumnOptions, Ids, ModelRows, Sheet, names, results};
use faultrank::{Features, Progress};
use numpy::{IntoPyArray, PyArray2, PyArray3};
use pyo3::prelude::*;

use crate::data::{self, Columns, Given, View};
use crate::failure::{Result, setting};
use crate::learner::PythonRanker;
use crate::rankers::Model;
use crate::records::{Table, texts};
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Explanations>()?;
    module.add_function(wrap_pyfunction!(explain, module)?)
}

/// An explanation for each row and class.
#[pyclass(frozen, module = "faultrank._native")]
struct Explanations {
    ids: Ids,
    classes: Vec<ClassExplanations>,
}

/// What is to be explained, and against what.
struct Job<'a> {
    rows: View<'a>,
    background: Option<View<'a>>,
    method: MethodKind,
    options: ColumnOptions,
}

/// `ranker` is a [`Model`], or a function from a matrix to scores.
#[pyfunction]
fn explain<'py>(
    ranker: &Bound<'py, PyAny>,
    features: &Bound<'py, PyAny>,
    background: &Bound<'py, PyAny>,
    method: &str,
    columns: Option<Columns>,
) -> Result<Explanations> {
    let rows = Given::new("features", features)?;
    let background = Given::optional("background", background)?;
    let job = Job {
        rows: rows.view(),
        background: background.as_ref().map(Given::view),
        method: setting(method)?,
        options: data::options(columns),
    };
    match ranker.cast::<Model>() {
        Ok(model) => {
            let model = model.get();
            // Only TreeSHAP takes a fixed time for each row.
            let is_tree_shap = job.method != MethodKind::BreakDown && job.background.is_none();
            work::sized(ranker.py(), is_tree_shap && job.rows.is_small(), |progress| {
                job.of_model(model, progress)
            })
        }
        Err(_) => {
            let score = ranker.clone().unbind();
            work::long(ranker.py(), |progress| job.of_function(score, progress))
        }
    }
}

impl<'a> Job<'a> {
    fn rows_for(&self, view: View<'a>, wanted: &faultrank::Columns) -> Result<ModelRows<'a>> {
        Ok(ModelRows::new(view.into_data(names::FEATURES)?, wanted, &self.options)?)
    }

    fn background_for(&self, wanted: &faultrank::Columns) -> Result<Option<Features<'a>>> {
        self.background.clone().map(|view| Ok(self.rows_for(view, wanted)?.features)).transpose()
    }

    fn of_model(&self, Model(model): &Model, progress: &dyn Progress) -> Result<Explanations> {
        let rows = self.rows_for(self.rows.clone(), model.columns())?;
        let request = Request {
            method: self.method,
            background: self.background_for(model.columns())?,
            rows: None,
            class: None,
        };
        Ok(Explanations {
            classes: request.explain(model, &rows.features, progress)?,
            ids: rows.ids,
        })
    }

    fn of_function(&self, score: Py<PyAny>, progress: &dyn Progress) -> Result<Explanations> {
        let data = self.rows.clone().into_data(names::FEATURES)?;
        let (ids, rows) = Sheet::new(data, "features", &self.options)?.into_features()?;
        let ranker = PythonRanker { score, columns: rows.columns().clone() };
        let background = self.background_for(rows.columns())?;
        let background = background.as_ref().map_or(rows.view(), Features::view);
        let explainer = Explainer::new(&ranker, &background)?.with_progress(progress);
        let explanations = match self.method {
            MethodKind::BreakDown => explainer.break_down(&rows, Order::Magnitude)?,
            _ => explainer.shap(&rows)?,
        };
        Ok(Explanations { ids, classes: vec![explanations.into()] })
    }
}

impl Explanations {
    fn names(&self) -> Vec<String> {
        (0..self.ids.rows()).map(|row| self.ids.get(row).into()).collect()
    }

    fn columns(&self) -> &faultrank::Columns {
        self.classes[0].explanations[0].columns()
    }
}

#[pymethods]
impl Explanations {
    #[getter]
    fn feature_names(&self) -> Vec<String> {
        texts(self.columns().names())
    }

    /// The contributions, by row, feature and class.
    fn amounts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray3<f64>> {
        let shape = (self.ids.rows(), self.columns().len(), self.classes.len());
        let amount = |(row, column, class): (usize, usize, usize)| {
            self.classes[class].explanations[row].amounts()[column]
        };
        Array3::from_shape_fn(shape, amount).into_pyarray(py)
    }

    /// The baselines, by row and class.
    fn baselines<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        let baseline =
            |(row, class): (usize, usize)| self.classes[class].explanations[row].baseline();
        Array2::from_shape_fn((self.ids.rows(), self.classes.len()), baseline).into_pyarray(py)
    }

    /// The features' values, by row and feature. A category is its code.
    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        let value = |(row, column): (usize, usize)| {
            self.classes[0].explanations[row].contribution(column).value.unwrap_or(f64::NAN)
        };
        Array2::from_shape_fn((self.ids.rows(), self.columns().len()), value).into_pyarray(py)
    }

    fn table(&self) -> Table {
        Table::new(&results::model::explanations(&self.names(), &self.classes))
    }

    fn report(&self) -> Result<String> {
        Ok(page_of_classes("Why these scores", &self.names(), &self.classes)?.to_html())
    }
}
