//! What was read and joined, so that a user can see at once if it is not what they meant.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::error::{listed, quoted};
use crate::ids::{Ids, Join};

/// The steps from some tables to a job's data. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    /// The steps, in order.
    pub steps: Vec<Step>,
}

/// One thing that was done or found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Step {
    /// The table that decides which rows there are: `rows` of `what`, each with `columns` `values`.
    Read {
        path: PathBuf,
        rows: usize,
        what: &'static str,
        columns: usize,
        values: &'static str,
        id_column: Option<String>,
    },
    /// Columns of the last table that were not used.
    LeftOut { columns: Vec<String> },
    /// `count` of `what` were matched to the rows.
    Joined { count: usize, what: &'static str, join: Join },
    /// `what` came from a column of the first table.
    Beside { what: &'static str, column: String },
    /// The share of the labelled inputs that the classifier got wrong.
    Misclassified { share: f64 },
}

impl Reading {
    /// Records the table that decides which rows there are, as [`Step::Read`].
    pub(crate) fn read(
        &mut self,
        ids: &Ids,
        what: &'static str,
        columns: usize,
        values: &'static str,
    ) {
        let (path, rows, id_column) = (ids.path().into(), ids.rows(), ids.column().map(Into::into));
        self.steps.push(Step::Read { path, rows, what, columns, values, id_column });
    }

    pub(crate) fn left_out(&mut self, columns: &[String]) {
        if !columns.is_empty() {
            self.steps.push(Step::LeftOut { columns: columns.to_vec() });
        }
    }

    pub(crate) fn joined(&mut self, count: usize, what: &'static str, join: Join) {
        self.steps.push(Step::Joined { count, what, join });
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps.iter().enumerate() {
            let separator = match step {
                _ if position == 0 => "",
                Step::LeftOut { .. } => ", ",
                _ => "; ",
            };
            write!(f, "{separator}{step}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, rows, what, columns, values, id_column } => {
                let (rows, columns) = (counted(*rows, what), counted(*columns, values));
                write!(f, "read {rows} with {columns} from {}", path.display())?;
                id_column.iter().try_for_each(|name| write!(f, ", with ids in {}", shown(name)))
            }
            Self::LeftOut { columns } => write!(f, "leaving out {}", listed(columns)),
            Self::Joined { count, what, join: Join::On(name) } => {
                write!(f, "{} joined on {}", counted(*count, what), shown(name))
            }
            Self::Joined { count, what, join: Join::ByPosition } => {
                write!(f, "{} joined by row order", counted(*count, what))
            }
            Self::Beside { what, column } => write!(f, "{what} in {}", quoted(column)),
            Self::Misclassified { share } => {
                // A few mistakes must not read as 0%.
                let decimals = if *share > 0.0 && *share < 0.01 { 1 } else { 0 };
                write!(f, "{:.decimals$}% are misclassified", 100.0 * share)
            }
        }
    }
}

fn shown(id_column: &str) -> String {
    if id_column.is_empty() { "the index".to_owned() } else { quoted(id_column) }
}

/// `200 labels`, `1 label` or `1 row of features`.
fn counted(count: usize, plural: &str) -> String {
    let (noun, rest) = plural.split_at(plural.find(" of ").unwrap_or(plural.len()));
    match (count, noun) {
        (1, _) if noun.ends_with("sses") => format!("1 {}{rest}", noun.trim_end_matches("es")),
        (1, _) => format!("1 {}{rest}", noun.trim_end_matches('s')),
        _ => format!("{count} {plural}"),
    }
}
