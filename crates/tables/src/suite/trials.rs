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
    let (subject, noise, run) =
        (table.column("subject")?, table.column("noise")?, table.column("run")?);
    let (inputs, output) = ([table.column("inputs")?], required(table, OUTPUT)?);
    let (given, truth) = (required(table, &["given_label", "label"])?, table.column("true_label")?);

    let trial = |rows: &Vec<usize>| {
        let labels = |column: Column<'_>| -> Result<Vec<Label>, Error> {
            rows.iter().map(|&row| cells::label(column, row)).collect()
        };
        let tests = rows.iter().map(|&row| cells::test(&inputs, output, row));
        let tests = tests.collect::<Result<Vec<_>, _>>()?.into_iter().zip(labels(given)?);
        let (name, noise, truth) = (subject.text(rows[0]), noise.number(rows[0])?, labels(truth)?);
        Suite::new(tests, 0)
            .and_then(|suite| Trial::new(name, noise, suite, truth))
            .map_err(|cause| cells::refusal(table, rows, cause))
    };
    let key = |row| (subject.text(row), noise.text(row), run.text(row));
    Groups::from_ids((0..table.rows()).map(key)).members().iter().map(trial).collect()
}
