//! Many suites with their true labels, in one table.

use faultrank_core::Groups;
use faultrank_isonoise::{Label, Suite, Trial};

use super::cells::{self, required};
use crate::column::Column;
use crate::error::Error;
use crate::names::suite::OUTPUT;
use crate::table::Table;

/// The suites in a table `subject,noise,run,inputs,output,given_label,true_label`.
///
/// Rows with the same subject, noise and run are one suite, and the first of them is its trusted
/// failing test. `inputs` holds a test's inputs with spaces between them, since subjects differ in
/// how many they take. Other columns are ignored.
///
/// # Errors
/// If a column is missing, a cell is not a number or a label, or a suite is invalid.
pub fn trials(table: &Table) -> Result<Vec<Trial>, Error> {
    let subject = table.column("subject")?;
    let noise = table.column("noise")?;
    let run = table.column("run")?;
    let inputs = table.column("inputs")?;
    let output = required(table, OUTPUT)?;
    let given = required(table, &["given_label", "label"])?;
    let truth = table.column("true_label")?;

    let keys = (0..table.rows()).map(|row| (subject.text(row), noise.text(row), run.text(row)));
    let mut trials = Vec::new();
    for rows in Groups::from_ids(keys).members() {
        let tests = rows.iter().map(|&row| cells::test(&[inputs], output, row));
        let tests = tests.collect::<Result<Vec<_>, _>>()?;
        let given_labels = labels(given, &rows)?;
        let noise_level = noise.number(rows[0])?;
        let true_labels = labels(truth, &rows)?;
        let trial = Suite::new(tests.into_iter().zip(given_labels), 0)
            .and_then(|suite| Trial::new(subject.text(rows[0]), noise_level, suite, true_labels));
        trials.push(trial.map_err(|cause| cells::refusal(table, &rows, cause))?);
    }
    Ok(trials)
}

fn labels(column: Column<'_>, rows: &[usize]) -> Result<Vec<Label>, Error> {
    rows.iter().map(|&row| cells::label(column, row)).collect()
}
