//! Writes a history as a table.

use std::io::{self, Write};

use faultrank_history::{Build, Builds};
use indexmap::IndexSet;

use crate::table::CHANGED;
use faultrank_io::CsvWriter;
use faultrank_tables::{Records, Value};

/// Builds as the table that [`read_history`](crate::read_history) reads: every run as it was
/// recorded, then any feature columns, and each build's changed files on its first row.
pub struct HistoryTable<'a> {
    builds: &'a dyn Builds,
    features: IndexSet<String>,
    has_changes: bool,
}

impl<'a> HistoryTable<'a> {
    /// Looks through the builds to see which columns they need.
    ///
    /// # Errors
    /// If a build cannot be fetched.
    pub fn new(builds: &'a dyn Builds) -> Result<Self, faultrank_history::Error> {
        let mut table = Self { builds, features: IndexSet::new(), has_changes: false };
        for position in 0..builds.ids().len() {
            let build = builds.build(position)?;
            let names = build.columns().into_iter().flat_map(|own| own.columns().names());
            table.features.extend(names.map(String::from));
            table.has_changes |= !build.changed().is_empty();
        }
        Ok(table)
    }

    /// The columns' names.
    fn header(&self) -> impl Iterator<Item = &str> {
        let features = self.features.iter().map(String::as_str);
        let fixed = ["build", "test", "verdict", "duration"].into_iter();
        fixed.chain(features).chain(self.has_changes.then_some(CHANGED))
    }

    /// Hands `visit` each row.
    fn rows(&self, mut visit: impl FnMut(Vec<Value<'_>>) -> io::Result<()>) -> io::Result<()> {
        for position in 0..self.builds.ids().len() {
            let build = self.builds.build(position).map_err(io::Error::other)?;
            let place =
                |name: &String| build.columns()?.columns().names().position(|own| own == *name);
            let places: Vec<Option<usize>> = self.features.iter().map(place).collect();
            (0..build.runs().len()).try_for_each(|row| visit(self.row(&build, &places, row)))?;
        }
        Ok(())
    }

    /// Writes the table as CSV, holding one build in memory at a time.
    ///
    /// # Errors
    /// If a build cannot be fetched, or writing fails.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut writer = CsvWriter::new(out, self.header())?;
        self.rows(|row| writer.row(row))
    }

    /// The whole table in memory.
    ///
    /// # Errors
    /// If a build cannot be fetched.
    pub fn to_records(&self) -> io::Result<Records<'static>> {
        fn owned(value: Value<'_>) -> Value<'static> {
            match value {
                Value::Text(text) => text.into_owned().into(),
                Value::Integer(integer) => integer.into(),
                Value::Number(number) => number.into(),
                Value::Bool(truth) => truth.into(),
                Value::Missing => Value::Missing,
            }
        }
        let mut records = Records::new(self.header());
        self.rows(|row| {
            records.push(row.into_iter().map(owned));
            Ok(())
        })?;
        Ok(records)
    }

    fn row<'b>(&self, build: &'b Build, places: &[Option<usize>], row: usize) -> Vec<Value<'b>> {
        let run = &build.runs()[row];
        let mut cells = vec![
            build.id().into(),
            (*run.test).into(),
            run.verdict.as_str().into(),
            run.duration.into(),
        ];
        let value = |&place: &Option<usize>| Some(build.columns()?.values().get(row, place?));
        cells.extend(places.iter().map(value).map(Value::from));
        if self.has_changes {
            let paths = Some(build.changed()).filter(|paths| row == 0 && !paths.is_empty());
            cells.push(paths.map(|paths| serde_json::Value::from(paths).to_string()).into());
        }
        cells
    }
}
