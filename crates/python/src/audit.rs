//! Finding and reviewing the wrong labels in a classifier's data.

use std::sync::{Mutex, MutexGuard, PoisonError};

use faultrank::inputs::audit::{self, Limits, Outputs, ReviewLog, Settings, Verdict};
use faultrank::report::labels::{audit_page, review_page};
use faultrank::tables::Ids;
use faultrank::tables::results::audit::{answer_records, suspect_records};
use pyo3::prelude::*;

use crate::classifier::Classifier;
use crate::failure::{Result, setting};
use crate::records::{Table, texts};
use crate::work;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Audit>()?;
    module.add_class::<Review>()?;
    module.add_function(wrap_pyfunction!(find_wrong_labels, module)?)
}

/// The suspects. Their table, report and review are made when they are wanted.
#[pyclass(frozen, module = "faultrank._native")]
struct Audit {
    audit: audit::Audit,
    ids: Ids,
    reading: String,
}

#[pyfunction]
fn find_wrong_labels(
    classifier: &Bound<'_, PyAny>,
    method: Option<&str>,
    in_sample: Option<bool>,
    seed: u64,
) -> Result<Audit> {
    let outputs = match in_sample {
        None => Outputs::Unknown,
        Some(true) => Outputs::InSample,
        Some(false) => Outputs::OutOfSample,
    };
    let method = method.map(setting).transpose()?.unwrap_or(Settings::default().method);
    let settings = Settings { method, outputs, seed, ..Settings::default() };
    let given = Classifier::new(classifier)?;
    let view = given.view();
    work::sized(classifier.py(), view.is_small(), |progress| {
        let rows = view.join()?;
        let audit = audit::find(&rows.sources()?, &rows.labels, &settings, progress)?;
        Ok(Audit { audit, reading: rows.reading.to_string(), ids: rows.ids })
    })
}

#[pymethods]
impl Audit {
    fn table(&self) -> Table {
        let table = Table::new(&suspect_records(&self.audit, &self.ids, usize::MAX));
        table.with_summary(&self.reading).with_summary(&self.audit).with_notes(self.audit.notes())
    }

    fn notes(&self) -> Vec<String> {
        texts(self.audit.notes())
    }

    fn report(&self) -> String {
        audit_page(&self.reading, &self.audit, &|row| self.ids.get(row).into()).to_html()
    }

    /// A review, which carries on from `log` if there is one.
    fn review(
        &self,
        py: Python<'_>,
        log: Option<&str>,
        budget: Option<usize>,
        sample: Option<usize>,
    ) -> Result<Review> {
        let review = work::brief(py, || {
            let review = match log {
                Some(json) => {
                    audit::Review::resume(self.audit.clone(), &ReviewLog::from_json(json)?)?
                }
                None => audit::Review::new(self.audit.clone()),
            };
            Ok(review.with_limits(Limits { budget, sample, ..Limits::default() })?)
        })?;
        Ok(Review { review: review.into(), ids: self.ids.clone(), reading: self.reading.clone() })
    }
}

/// A review under way.
#[pyclass(frozen, module = "faultrank._native")]
struct Review {
    review: Mutex<audit::Review>,
    ids: Ids,
    reading: String,
}

impl Review {
    fn lock(&self) -> MutexGuard<'_, audit::Review> {
        self.review.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Review {
    /// The row, its id, the given class and the suggested one.
    fn next_question(&self) -> Option<(usize, String, String, String)> {
        let mut review = self.lock();
        let question = review.next_question()?;
        let [given, suggested] =
            [question.given, question.suggested].map(|class| review.audit().class_name(class));
        Some((question.row, self.ids.get(question.row).into(), given, suggested))
    }

    /// `answer` is a class's name or number, or a word such as `unsure`.
    fn answer(&self, row: usize, answer: &str) -> Result<()> {
        let mut review = self.lock();
        let verdict = Verdict::parse(answer, review.audit().classes())?;
        Ok(review.answer(row, verdict)?)
    }

    /// Each input's class, or −1.
    fn corrected(&self) -> Vec<i64> {
        self.lock()
            .corrected()
            .classes()
            .iter()
            .map(|class| class.map_or(-1, |class| class as i64))
            .collect()
    }

    fn answers(&self) -> Table {
        let review = self.lock();
        Table::new(&answer_records(&review, &self.ids)).with_summary(review.summary())
    }

    /// The estimate, low and high of the number of wrong labels.
    fn wrong(&self) -> Option<(f64, f64, f64)> {
        self.lock().summary().wrong.map(|wrong| (wrong.estimate, wrong.low, wrong.high))
    }

    fn report(&self) -> String {
        review_page(&self.reading, &self.lock(), &|row| self.ids.get(row).into()).to_html()
    }

    fn to_json(&self) -> String {
        self.lock().log().to_json()
    }
}
