//! Checking a suite of numeric tests that were labelled pass or fail.

use std::sync::{Mutex, MutexGuard, PoisonError};

use faultrank::isonoise::{self, BuiltinIsolator, FailureCondition, Transcript};
use faultrank::report::labels::check_page;
use faultrank::tables::suite::{SuiteOptions, SuiteTable, ranking_records};
use pyo3::prelude::*;

use crate::data::{self, Columns, Given};
use crate::failure::{Result, setting};
use crate::records::{Table, texts};
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Suite>()?;
    module.add_class::<Exchange>()
}

fn isolator(method: &str, seed: u64) -> Result<BuiltinIsolator> {
    Ok(BuiltinIsolator { kind: setting(method)?, seed, ..BuiltinIsolator::default() })
}

/// A table of tests.
#[pyclass(frozen, module = "faultrank._native")]
struct Suite(SuiteTable);

#[pymethods]
impl Suite {
    #[new]
    fn new(
        table: &Bound<'_, PyAny>,
        trusted: Option<String>,
        inputs: Vec<String>,
        columns: Option<Columns>,
    ) -> Result<Self> {
        let table = Given::new("suite", table)?.view().into_data(&["suite"])?.into_table()?;
        Ok(Self(SuiteTable::new(
            table,
            &SuiteOptions { trusted, inputs },
            &data::options(columns),
        )?))
    }

    fn rank(&self, py: Python<'_>, method: &str, seed: u64) -> Result<Table> {
        let isolator = isolator(method, seed)?;
        let ranking = work::brief(py, || Ok(isolator.rank(self.0.suite())?))?;
        Ok(Table::new(&ranking_records(&self.0, &ranking, isolator.kind))
            .with_summary(self.0.reading()))
    }

    /// The saved form of an exchange in which nothing has been asked.
    fn to_json(&self) -> String {
        Transcript::from(self.0.suite().clone()).to_json()
    }
}

/// A check under way.
#[pyclass(frozen, module = "faultrank._native")]
struct Exchange {
    exchange: Mutex<isonoise::Exchange<'static>>,
    isolator: BuiltinIsolator,
}

impl Exchange {
    fn lock(&self) -> MutexGuard<'_, isonoise::Exchange<'static>> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Exchange {
    #[new]
    fn new(json: &str, method: &str, budget: Option<usize>, seed: u64) -> Result<Self> {
        let isolator = isolator(method, seed)?;
        let exchange = isonoise::Exchange::new(Transcript::from_json(json)?, isolator.clone());
        Ok(Self { exchange: exchange.with_budget(budget.unwrap_or(usize::MAX)).into(), isolator })
    }

    /// The row, and its inputs and output as exact text.
    fn next_question(&self, py: Python<'_>) -> Result<Option<(usize, Vec<String>)>> {
        let question = work::brief(py, || Ok(self.lock().next_question()?))?;
        Ok(question.map(|question| (question.row, texts(question.test.values()))))
    }

    fn answer(&self, row: usize, label: Option<&str>) -> Result<()> {
        Ok(match label {
            Some(label) => self.lock().answer(row, setting(label)?),
            None => self.lock().skip(row),
        }?)
    }

    fn corrected(&self) -> Vec<String> {
        texts(self.lock().transcript().corrected().labels())
    }

    fn failure_condition(&self) -> String {
        FailureCondition::learn(&self.lock().transcript().corrected()).to_string()
    }

    fn report(&self) -> Result<String> {
        let transcript = self.lock().transcript().clone();
        let doubts = self.isolator.posterior.rank_after(&transcript)?;
        Ok(check_page("the suite", &transcript, &doubts, &|row| row.to_string()).to_html())
    }

    fn to_json(&self) -> String {
        self.lock().transcript().to_json()
    }
}
