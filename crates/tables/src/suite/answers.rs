//! Second opinions, from a table.

use std::collections::HashMap;

use faultrank_isonoise::{Labeller, Question, Reply};

use super::cells;
use super::table::{SuiteTable, id_range};
use crate::error::{Error, quoted};
use crate::ids::Ids;
use crate::names::suite::{ANSWER, ANSWERED};
use crate::origin::Origin;
use crate::table::Table;

/// A table `row,label` that answers questions about a suite. Only the rows that are asked about
/// are used.
///
/// `row` is a test's id. A label that is blank or `unsure` leaves the test as it is. The result of
/// a check, `row,given,answer`, is such a table too: a column `answer` or `true_label` is read in
/// place of `label`.
#[derive(Clone, Debug)]
pub struct AnswerTable {
    origin: Origin,
    ids: Ids,
    replies: HashMap<usize, Reply>,
}

impl AnswerTable {
    /// The answers that a table gives about a suite.
    ///
    /// # Errors
    /// If a column is missing, a row is not in the suite or has two different answers, or a label
    /// is unknown.
    pub fn new(table: &Table, suite: &SuiteTable) -> Result<Self, Error> {
        let ids = suite.ids().clone();
        let id = table.find(ANSWERED)?.map_or_else(|| table.column(ANSWERED[0]), Ok)?;
        let label = table.find(ANSWER)?.map_or_else(|| table.column("label"), Ok)?;
        let rows = ids.lookup().rows_of(&Ids::of_column(id));

        let mut replies = HashMap::new();
        for (at, row) in rows.into_iter().enumerate() {
            let Some(row) = row else {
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
        Ok(Self { origin: table.origin().clone(), ids, replies })
    }
}

impl Labeller for AnswerTable {
    fn ask(&mut self, question: &Question) -> Result<Reply, faultrank_isonoise::Error> {
        self.replies.get(&question.row).copied().ok_or_else(|| {
            let id = self.ids.names().and_then(|names| names.get(question.row)).cloned();
            let id = quoted(&id.unwrap_or_else(|| question.row.to_string()));
            faultrank_isonoise::Error::custom(self.origin.whole().invalid(format!(
                "row {id} needs an answer; add it with the label `pass`, `fail` or `unsure`"
            )))
        })
    }
}
