//! Recording, ordering and backtesting CI tests.

use std::path::PathBuf;

use faultrank::ci::{
    self, Case, Change, Checkout, OrderRequest, Recording, Report, Source, TableOptions,
};
use faultrank::history::{Backtest, FlakySearch, Method, Recipe, Suite};
use faultrank::report::history::{backtest_page, order_page};
use faultrank::tables::history::{HistoryTable, backtest_records, flaky_records, history_in};
use pyo3::prelude::*;

use crate::data::Given;
use crate::failure::{Result, setting};
use crate::learner::PythonLearner;
use crate::records::{Table, texts};
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Ordered>()?;
    module.add_function(wrap_pyfunction!(describe_checkout, module)?)?;
    module.add_function(wrap_pyfunction!(order_tests, module)?)?;
    module.add_function(wrap_pyfunction!(record_build, module)?)?;
    module.add_function(wrap_pyfunction!(import_history, module)?)?;
    module.add_function(wrap_pyfunction!(export_history, module)?)?;
    module.add_function(wrap_pyfunction!(backtest, module)?)?;
    module.add_function(wrap_pyfunction!(flaky_tests, module)?)
}

/// A store's or a table's path, a table in memory, or nothing.
fn source(
    history: &Bound<'_, PyAny>,
    features: Option<Vec<String>>,
    may_be_absent: bool,
) -> Result<Source> {
    let options = TableOptions { features, ..TableOptions::default() };
    Ok(match Given::new("history", history)? {
        Given::Path(path) if may_be_absent => Source::open_or_empty(path, &options)?,
        Given::Path(path) => Source::open(path, &options)?,
        given => {
            let table = given.view().into_data(&["history"])?.into_table()?;
            Source::of_table("history", history_in(&table, &options)?)
        }
    })
}

/// A method's name, or a `_learner.Learner`.
fn method(object: &Bound<'_, PyAny>) -> Result<Method> {
    match object.extract::<String>() {
        Ok(name) => setting(&name),
        Err(_) => {
            let name: String = object.getattr("name")?.extract()?;
            Ok(Method::Learned(Recipe::new(name, PythonLearner(object.clone().unbind()))))
        }
    }
}

/// `history.Build`.
#[derive(FromPyObject)]
struct Build {
    id: Option<String>,
    branch: Option<String>,
    variant: Option<String>,
    folder: PathBuf,
    git_range: Option<String>,
    changed: Vec<String>,
    diff: Option<String>,
}

impl Build {
    fn change(&self) -> Result<Change> {
        let mut change = Change::in_folder(&self.folder);
        change.add_files(self.changed.iter().cloned());
        self.diff.iter().for_each(|text| change.add_text(text));
        self.git_range.iter().try_for_each(|range| change.add_git_range(range))?;
        Ok(change)
    }
}

/// The id that a CI service gives this build, the branch, and the range of the change.
#[pyfunction]
fn describe_checkout(folder: PathBuf) -> (Option<String>, Option<String>, Option<String>) {
    let checkout = Checkout::find(folder);
    (checkout.build, checkout.branch, checkout.range)
}

/// `history.Selection`.
#[derive(FromPyObject)]
struct Selection {
    by: Option<String>,
    pins: Vec<String>,
    confidence: Option<String>,
    budget: Option<String>,
    shard: Option<String>,
}

/// An order, whose table and report are made when they are wanted.
#[pyclass(frozen, module = "faultrank._native")]
struct Ordered(ci::Ordered);

#[pymethods]
impl Ordered {
    fn to_run(&self) -> Vec<String> {
        texts(self.0.to_run())
    }

    fn left_out(&self) -> Vec<String> {
        texts(self.0.left_out())
    }

    /// The first says what was read.
    fn notes(&self) -> Vec<String> {
        texts(&self.0.notes)
    }

    fn table(&self) -> Result<Table> {
        Ok(noted(&self.0.to_records()?, &self.0.notes[..1]))
    }

    fn report(&self) -> Result<String> {
        Ok(order_page(&self.0.order, &self.0.plan, &self.0.method)?.to_html())
    }
}

/// A workflow's first note says what it read.
fn noted(records: &faultrank::tables::Records<'_>, notes: &[ci::Note]) -> Table {
    let (reading, others) = notes.split_at(notes.len().min(1));
    reading.iter().fold(Table::new(records), Table::with_summary).with_notes(others)
}

#[pyfunction]
fn order_tests(
    history: &Bound<'_, PyAny>,
    tests: Option<Vec<String>>,
    method: &Bound<'_, PyAny>,
    build: Build,
    selection: Selection,
) -> Result<Ordered> {
    let request = OrderRequest {
        list: tests.map(Suite::new),
        change: build.change()?,
        build: build.id,
        branch: build.branch,
        variant: build.variant,
        method: self::method(method)?,
        runner: None,
        by: selection.by.as_deref().map(setting).transpose()?,
        pins: selection.pins,
        confidence: selection.confidence.as_deref().map(setting).transpose()?,
        budget: selection.budget.as_deref().map(setting).transpose()?,
        shard: selection.shard.as_deref().map(setting).transpose()?,
    };
    let source = source(history, None, true)?;
    work::long(history.py(), |progress| Ok(Ordered(request.run(source, progress)?)))
}

/// Records report files, and `runs` of (test, verdict, seconds), whose tests may be pytest's node ids.
#[pyfunction]
fn record_build(
    py: Python<'_>,
    store: PathBuf,
    build: Build,
    reports: Vec<PathBuf>,
    runs: Vec<(String, String, Option<f64>)>,
    are_node_ids: bool,
) -> Result<Table> {
    let case = |(test, verdict, duration): (String, String, Option<f64>)| {
        let verdict = setting(&verdict)?;
        Ok(match are_node_ids {
            true => Case::from_node_id(&test, verdict, duration),
            false => Case::new("", &test, verdict, duration),
        })
    };
    let cases: Vec<Case> = runs.into_iter().map(case).collect::<Result<_>>()?;
    work::long(py, |progress| {
        let reports = if reports.is_empty() {
            Report::new(cases).into()
        } else {
            ci::read_reports(&reports)?
        };
        let change = build.change()?;
        let recording = Recording {
            build: build.id.unwrap_or_default(),
            branch: build.branch,
            variant: build.variant,
            change,
        };
        let recorded = ci::record(store, &recording, &reports, progress)?;
        Ok(noted(&recorded.to_records(), &recorded.notes))
    })
}

#[pyfunction]
fn import_history(
    store: PathBuf,
    history: &Bound<'_, PyAny>,
    features: Option<Vec<String>>,
) -> Result<Table> {
    let source = source(history, features, false)?;
    work::long(history.py(), move |progress| {
        let merged = ci::import(store, &source, progress)?;
        Ok(noted(&merged.to_records(), &merged.notes))
    })
}

#[pyfunction]
fn export_history(history: &Bound<'_, PyAny>) -> Result<Table> {
    let source = source(history, None, false)?;
    work::brief(history.py(), move || {
        Ok(noted(&HistoryTable::new(source.builds())?.to_records()?, &source.notes()))
    })
}

#[pyfunction]
fn backtest(
    history: &Bound<'_, PyAny>,
    methods: Vec<Bound<'_, PyAny>>,
    warm_up: f64,
    confidence: Option<&str>,
    features: Option<Vec<String>>,
    seed: u64,
) -> Result<(Table, String)> {
    let methods: Vec<Method> = methods.iter().map(method).collect::<Result<_>>()?;
    let methods = if methods.is_empty() { Method::all() } else { methods };
    let backtest =
        Backtest { methods, warm_up, seed, confidence: confidence.map(setting).transpose()? };
    let source = source(history, features, false)?;
    work::long(history.py(), move |progress| {
        let found = source.backtest(&backtest, progress)?;
        let records = backtest_records(&found.result.cards, found.result.subset());
        Ok((noted(&records, &found.notes), backtest_page(&found.result, "the history").to_html()))
    })
}

#[pyfunction]
fn flaky_tests(history: &Bound<'_, PyAny>) -> Result<Table> {
    let source = source(history, None, false)?;
    work::long(history.py(), move |progress| {
        let found = source.flaky(&FlakySearch::default(), progress)?;
        Ok(noted(&flaky_records(&found.result), &found.notes))
    })
}
