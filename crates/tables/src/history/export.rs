//! A history as a table.

use faultrank_history::{Build, Builds, Detail, Error};
use indexmap::IndexSet;

use crate::names::history::{BRANCH, CHANGED_FILES, SIMILARITY, TEST_FILE, VARIANT};
use crate::{Records, Value};

/// A column that a history may or may not need.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extra {
    Branch,
    Variant,
    TestFile,
    Similarity,
    ChangedFiles,
}

impl Extra {
    const ALL: [Self; 5] =
        [Self::Branch, Self::Variant, Self::TestFile, Self::Similarity, Self::ChangedFiles];

    fn name(self) -> &'static str {
        match self {
            Self::Branch => BRANCH[0],
            Self::Variant => VARIANT[0],
            Self::TestFile => TEST_FILE[0],
            Self::Similarity => SIMILARITY[0],
            Self::ChangedFiles => CHANGED_FILES[0],
        }
    }

    fn value(self, build: &Build, row: usize) -> Value<'_> {
        let Detail { file, variant, similarity } = build.detail(row);
        match self {
            Self::Branch => build.branch().into(),
            Self::Variant => variant.as_deref().into(),
            Self::TestFile => file.as_deref().into(),
            Self::Similarity => {
                similarity.map(|own| (100.0 * f64::from(own)).round() / 100.0).into()
            }
            Self::ChangedFiles if row > 0 || build.changed().is_empty() => Value::Missing,
            Self::ChangedFiles => serde_json::Value::from(build.changed()).to_string().into(),
        }
    }
}

/// Builds as the table that [`history_in`](crate::history::history_in) reads: every run, then any feature
/// columns, and whatever else the builds have. A build's changed files are on its first row.
pub struct HistoryTable<'a> {
    builds: &'a dyn Builds,
    features: IndexSet<String>,
    extras: Vec<Extra>,
}

impl<'a> HistoryTable<'a> {
    /// Looks through the builds to see which columns they need.
    ///
    /// # Errors
    /// If a build cannot be fetched.
    pub fn new(builds: &'a dyn Builds) -> Result<Self, Error> {
        let mut table = Self { builds, features: IndexSet::new(), extras: Vec::new() };
        for position in 0..builds.ids().len() {
            let build = builds.build(position)?;
            let names = build.columns().into_iter().flat_map(|own| own.columns().names());
            table.features.extend(names.map(String::from));
            for extra in Extra::ALL {
                let is_filled = |row| !matches!(extra.value(&build, row), Value::Missing);
                if !table.extras.contains(&extra) && (0..build.runs().len()).any(is_filled) {
                    table.extras.push(extra);
                }
            }
        }
        table.extras.sort();
        Ok(table)
    }

    /// The columns' names.
    pub fn header(&self) -> impl Iterator<Item = &str> {
        let features = self.features.iter().map(String::as_str);
        let fixed = ["build", "test", "verdict", "duration"].into_iter();
        fixed.chain(features).chain(self.extras.iter().map(|extra| extra.name()))
    }

    /// Hands `visit` each row, holding one build in memory at a time.
    ///
    /// # Errors
    /// If a build cannot be fetched, or `visit` fails.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(Vec<Value<'_>>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for position in 0..self.builds.ids().len() {
            let build = self.builds.build(position)?;
            let place =
                |name: &String| build.columns()?.columns().names().position(|own| own == *name);
            let places: Vec<Option<usize>> = self.features.iter().map(place).collect();
            (0..build.runs().len()).try_for_each(|row| visit(self.row(&build, &places, row)))?;
        }
        Ok(())
    }

    /// The whole table in memory.
    ///
    /// # Errors
    /// If a build cannot be fetched.
    pub fn to_records(&self) -> Result<Records<'static>, Error> {
        let mut records = Records::new(self.header());
        self.for_each_row(|row| {
            records.push(row.into_iter().map(Value::into_owned));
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
        cells.extend(self.extras.iter().map(|extra| extra.value(build, row)));
        cells
    }
}
