//! Second opinions, from a table.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use faultrank_isonoise::{Labeller, Question, Reply};

use super::SuiteFile;
use super::cells::{self, required};
use super::file::id_range;
use crate::error::quoted;
use crate::{Error, Ids, Place, Table};

/// A table `row,label` that answers questions about a suite. Only the rows that are asked about
/// are used.
///
/// `row` is a test's id. A label that is blank or `unsure` leaves the test as it is. The result of
/// a check, `row,given,answer`, is such a table too: a column `answer` or `true_label` is read in
/// place of `label`.
#[derive(Clone, Debug)]
pub struct Answers {
    path: PathBuf,
    ids: Ids,
    replies: HashMap<usize, Reply>,
}

impl Answers {
    /// Reads the answers about a suite.
    ///
    /// # Errors
    /// If a column is missing, a row is not in the suite or has two different answers, or a label
    /// is unknown.
    pub fn read(path: impl AsRef<Path>, suite: &SuiteFile) -> Result<Self, Error> {
        let (table, ids) = (Table::read(path)?, suite.ids().clone());
        let id = required(&table, &["row", "id", "test_id", "test", "name"])?;
        // Beside one of these, `label` holds the labels that are in doubt.
        let second_opinion = table.find(&["answer", "true_label"])?;
        let label = second_opinion.map_or_else(|| table.column("label"), Ok)?;
        let rows: HashMap<_, usize> = (0..ids.rows()).map(|row| (ids.get(row), row)).collect();

        let mut replies = HashMap::new();
        for at in 0..table.rows() {
            // A spreadsheet may have turned `7` into `7.0`.
            let as_number = || rows.get(id.integer(at).ok()?.to_string().as_str());
            let Some(&row) = rows.get(id.text(at)).or_else(as_number) else {
                return Err(id.unexpected(at, format!("a test's row; {}", id_range(&ids))));
            };
            let is_unsure = label.is_missing(at) || label.text(at).eq_ignore_ascii_case("unsure");
            let reply =
                if is_unsure { Reply::Unsure } else { Reply::Label(cells::label(label, at)?) };
            if replies.insert(row, reply).is_some_and(|earlier| earlier != reply) {
                let id = quoted(id.text(at));
                let message = format!("row {id} already has a different answer; keep one of them");
                return Err(table.place(at).invalid(message));
            }
        }
        Ok(Self { path: table.path().into(), ids, replies })
    }
}

impl Labeller for Answers {
    fn ask(&mut self, question: &Question) -> Result<Reply, faultrank_isonoise::Error> {
        self.replies.get(&question.row).copied().ok_or_else(|| {
            let id = self.ids.names().and_then(|names| names.get(question.row)).cloned();
            let id = quoted(&id.unwrap_or_else(|| question.row.to_string()));
            faultrank_isonoise::Error::custom(Place::file(&self.path).invalid(format!(
                "row {id} needs an answer; add it with the label `pass`, `fail` or `unsure`"
            )))
        })
    }
}
