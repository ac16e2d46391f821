//! Ranking a classifier's inputs, and the labelling loop.

use faultrank::Progress;
use faultrank::inputs::{self, Evaluation, Method, Plan, Request};
use faultrank::report::inputs::{self as pages, Gallery, TopInput};
use faultrank::tables::results::{inputs as tables, inputs_evaluation};
use faultrank::tables::{ClassifierData, names};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::classifier::Classifier;
use crate::data::{Given, View};
use crate::failure::{Result, setting};
use crate::learner::PythonLearner;
use crate::records::Table;
use crate::work;

/// The inputs that a report lists.
const SHOWN: usize = 20;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Prioritiser>()?;
    module.add_class::<Ranked>()?;
    module.add_class::<Estimated>()?;
    module.add_function(wrap_pyfunction!(rank_inputs, module)?)?;
    module.add_function(wrap_pyfunction!(next_batch, module)?)?;
    module.add_function(wrap_pyfunction!(count_batches, module)?)?;
    module.add_function(wrap_pyfunction!(estimate, module)?)?;
    module.add_function(wrap_pyfunction!(slices, module)?)?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)
}

/// What a job's time depends on.
#[derive(Clone, Copy, PartialEq)]
enum Cost {
    /// Only the size of its data.
    BySize,
    /// Also its repeats, or a learner of the user's.
    Unbounded,
}

/// Joins a `_classifier.Classifier`, and works on its data.
fn with_data<T: Send>(
    classifier: &Bound<'_, PyAny>,
    cost: Cost,
    job: impl for<'a> FnOnce(ClassifierData<'a>, &dyn Progress) -> Result<T> + Send,
) -> Result<T> {
    let given = Classifier::new(classifier)?;
    let view = given.view();
    let is_small = cost == Cost::BySize && view.is_small();
    work::sized(classifier.py(), is_small, |progress| {
        job(view.join()?.into_classifier_data()?, progress)
    })
}

/// A method's name, or a `_learner.Learner`.
fn method(object: &Bound<'_, PyAny>) -> Result<Method> {
    match object.extract::<String>() {
        Ok(name) => setting(&name),
        Err(_) => {
            let name: String = object.getattr("name")?.extract()?;
            Ok(Method::custom(name, PythonLearner(object.clone().unbind())))
        }
    }
}

/// What a ranking learned.
#[pyclass(frozen, module = "faultrank._native")]
struct Prioritiser(inputs::Prioritiser);

#[pymethods]
impl Prioritiser {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(inputs::Prioritiser::from_json(json)?))
    }

    #[staticmethod]
    fn read(path: std::path::PathBuf) -> Result<Self> {
        Ok(Self(faultrank::io::read_prioritiser(path)?))
    }

    #[getter]
    fn method(&self) -> &str {
        self.0.method()
    }

    fn to_json(&self) -> Result<String> {
        Ok(self.0.to_json()?)
    }
}

/// An order, kept so that its report can be made when it is wanted.
#[pyclass(frozen, module = "faultrank._native")]
struct Ranked(inputs::Ranked);

#[pymethods]
impl Ranked {
    fn prioritiser(&self) -> Prioritiser {
        Prioritiser(self.0.prioritiser.clone())
    }

    fn report(&self, classifier: &Bound<'_, PyAny>) -> Result<String> {
        with_data(classifier, Cost::Unbounded, |data, progress| {
            let data = data.with_ids()?;
            let (inputs, labels) = (&data.inputs, &data.labels);
            let explained = self.0.explain(inputs, labels, SHOWN, progress)?;
            let top =
                TopInput::list(&explained, inputs, labels, &Gallery::of_top(inputs, &explained));
            Ok(pages::ranking(inputs, labels, &self.0, &top)?.to_html())
        })
    }
}

#[pyfunction]
fn rank_inputs(
    classifier: &Bound<'_, PyAny>,
    method: &Bound<'_, PyAny>,
    saved: Option<&Prioritiser>,
    reasons: Option<usize>,
    seed: u64,
) -> Result<(Table, Ranked)> {
    let cost = if method.is_instance_of::<PyString>() { Cost::BySize } else { Cost::Unbounded };
    let method = self::method(method)?;
    with_data(classifier, cost, |data, progress| {
        let (inputs, labels) = (&data.inputs, &data.labels);
        let ranked = match saved {
            Some(saved) => saved.0.rank(inputs, labels, progress)?,
            None => inputs::rank(inputs, labels, &method, seed, progress)?,
        };
        let reasons =
            reasons.map(|count| ranked.explain(inputs, labels, count, progress)).transpose()?;
        let records = tables::ranking(&data, &ranked, usize::MAX, reasons.as_deref());
        Ok((
            Table::new(&records).with_summary(&data.reading).with_notes(&ranked.notes),
            Ranked(ranked),
        ))
    })
}

fn plan(json: Option<&str>) -> Result<Option<Plan>> {
    Ok(json.map(Plan::from_json).transpose()?)
}

/// The batch, and the plan with it.
#[pyfunction]
fn next_batch(
    classifier: &Bound<'_, PyAny>,
    plan: Option<&str>,
    size: usize,
    goal: &str,
    seed: u64,
) -> Result<(Table, String)> {
    let mut plan = self::plan(plan)?.unwrap_or_default();
    let request = Request { size, goal: setting(goal)?, seed };
    with_data(classifier, Cost::BySize, |data, progress| {
        let data = data.with_ids()?;
        let batch = plan.next(&data.inputs, &data.labels, request, progress)?;
        let table = Table::new(&tables::batch(&data, &batch))
            .with_summary(&data.reading)
            .with_summary(&batch);
        Ok((table.with_notes(&batch.notes), plan.to_json()))
    })
}

#[pyfunction]
fn count_batches(plan: &str) -> Result<usize> {
    Ok(Plan::from_json(plan)?.batches())
}

/// An estimate, kept so that its report can be made when it is wanted.
#[pyclass(frozen, module = "faultrank._native")]
struct Estimated {
    estimate: inputs::Estimate,
    accepted: Option<inputs::Accepted>,
}

#[pymethods]
impl Estimated {
    fn report(&self, classifier: &Bound<'_, PyAny>) -> Result<String> {
        with_data(classifier, Cost::BySize, |data, _| {
            Ok(pages::estimate(&data.inputs, &self.estimate, self.accepted.as_ref()).to_html())
        })
    }
}

/// The table of measures, and that of the accepted inputs if there is a `risk`.
#[pyfunction]
fn estimate(
    classifier: &Bound<'_, PyAny>,
    plan: Option<&str>,
    risk: Option<f64>,
    seed: u64,
) -> Result<(Table, Option<Table>, Estimated)> {
    let plan = self::plan(plan)?;
    with_data(classifier, Cost::BySize, |data, progress| {
        let data = data.with_ids()?;
        let (inputs, labels, plan) = (&data.inputs, &data.labels, plan.as_ref());
        let estimate = inputs::estimate(inputs, labels, plan)?;
        let accepted = risk
            .map(|risk| inputs::accept(inputs, labels, plan, risk, seed, progress))
            .transpose()?;
        let measures = Table::new(&tables::estimate(&data, &estimate, accepted.as_ref()))
            .with_summary(&data.reading)
            .with_summary(&estimate)
            .with_notes(&estimate.notes);
        let accepted_ids = accepted
            .as_ref()
            .map(|accepted| Table::new(&tables::accepted(&data, accepted)).with_summary(accepted));
        Ok((measures, accepted_ids, Estimated { estimate, accepted }))
    })
}

#[pyfunction]
fn slices(
    classifier: &Bound<'_, PyAny>,
    plan: Option<&str>,
    metadata: &Bound<'_, PyAny>,
    seed: u64,
) -> Result<(Table, String)> {
    let plan = self::plan(plan)?;
    let given = Classifier::new(classifier)?;
    let metadata = Given::optional("metadata", metadata)?;
    let view = given.view();
    let metadata = metadata.as_ref().map(Given::view);
    let is_small = view.is_small() && metadata.as_ref().is_none_or(View::is_small);
    work::sized(classifier.py(), is_small, |progress| {
        let columns = view.columns.clone();
        let mut data = view.join()?.into_classifier_data()?.with_ids()?;
        let attributes = match metadata {
            Some(table) => data.attributes(table.into_data(names::arrays::METADATA)?, &columns)?,
            None => Vec::new(),
        };
        let (inputs, labels) = (&data.inputs, &data.labels);
        let slices = inputs::slices(inputs, labels, plan.as_ref(), &attributes, seed, progress)?;
        let page = pages::slices(inputs, labels, &slices, &Gallery::of_slices(inputs, &slices));
        let table = Table::new(&tables::slices(&data, &slices))
            .with_summary(&data.reading)
            .with_summary(slices.summary());
        Ok((table.with_notes(&slices.notes), page.to_html()))
    })
}

#[pyfunction]
fn evaluate(
    classifier: &Bound<'_, PyAny>,
    methods: Vec<Bound<'_, PyAny>>,
    repeats: usize,
    labelled_share: f64,
    seed: u64,
) -> Result<(Table, String)> {
    let methods: Vec<Method> = methods.iter().map(method).collect::<Result<_>>()?;
    let methods = if methods.is_empty() { Method::compared() } else { methods };
    let reference = methods[0].to_string();
    let evaluation = Evaluation { methods, repeats, labelled_share, contributions: false, seed };
    with_data(classifier, Cost::Unbounded, |data, progress| {
        let results = [evaluation.run("the classifier", &data.inputs, &data.labels, progress)?];
        let table = Table::new(&inputs_evaluation::methods(&results, &reference)?);
        let page = pages::evaluation(&results, &reference, &[])?;
        Ok((table.with_summary(&data.reading).with_notes(results[0].note()), page.to_html()))
    })
}
