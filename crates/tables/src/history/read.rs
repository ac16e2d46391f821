//! History tables: the tidy form, and those of TCP-CI, RETECS and their relatives.

use std::collections::HashSet;
use std::sync::Arc;

use faultrank_core::{Features, Groups};
use faultrank_history::{Build, Detail, History, Run, Suite};
use rayon::prelude::*;

use super::cells::{self, filled};
use super::options::{TableOptions, ZeroMeans};
use super::roles::{Roles, read_features};
use crate::names::history::TEST;
use crate::{Column, Error, Kind, Place, Table};

/// A history table's builds, and which columns they came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The builds.
    pub history: History,
    /// The columns of the build, the test, the verdict and any duration, in that order.
    pub columns: Vec<String>,
    /// The columns that were not used, though the options did not say to ignore them.
    pub unused: Vec<String>,
    /// Whether the table has a column of durations.
    pub has_durations: bool,
}

/// The history in a table with a row for each run: `build,test,verdict,duration`.
///
/// Builds are in order of first appearance, unless their ids are all numbers or all dates. The
/// columns `branch`, `changed_files` and `changed_words` describe a build, on any of its rows, and
/// `variant`, `test_file` and `diff_similarity` describe a run.
///
/// # Errors
/// If a column is missing, or a cell is not what its column needs.
pub fn history_in(table: &Table, options: &TableOptions) -> Result<Imported, Error> {
    let roles = Roles::of(table, options)?;
    let reader = Reader {
        table,
        features: read_features(table, &roles.features)?,
        are_trusted: options.features.is_some(),
        zero: options.zero_means.or_else(|| cells::zero_means(roles.verdict)),
        units_per_second: roles.units_per_second(options),
        roles: &roles,
    };
    let ids = cells::build_ids(roles.build, table.rows())?;
    let read_build =
        |names: &mut Names, rows: &Vec<usize>| reader.build(&ids[rows[0]], rows, names);
    let members = Groups::from_ids(&ids).members();
    let builds: Vec<_> = members.par_iter().map_init(Names::default, read_build).collect();
    let builds = builds.into_iter().collect::<Result<Vec<_>, Error>>()?;
    let columns = [roles.build, roles.test, roles.verdict].into_iter().chain(roles.duration);
    Ok(Imported {
        history: History::new(builds).map_err(|cause| Place::file(table.path()).content(cause))?,
        columns: columns.map(|column| column.name().to_owned()).collect(),
        has_durations: roles.duration.is_some(),
        unused: roles.unused,
    })
}

/// Each name once, since a history repeats them in every build.
#[derive(Default)]
struct Names(HashSet<Arc<str>>);

impl Names {
    fn get(&mut self, name: &str) -> Arc<str> {
        if let Some(known) = self.0.get(name) {
            return known.clone();
        }
        let name = Arc::<str>::from(name);
        self.0.insert(name.clone());
        name
    }

    fn in_cell(&mut self, column: Option<Column<'_>>, row: usize) -> Option<Arc<str>> {
        column.filter(|column| !column.is_missing(row)).map(|column| self.get(column.text(row)))
    }
}

struct Reader<'a> {
    table: &'a Table,
    roles: &'a Roles<'a>,
    features: Option<Features<'static>>,
    are_trusted: bool,
    zero: Option<ZeroMeans>,
    units_per_second: f64,
}

impl Reader<'_> {
    fn build(&self, id: &str, rows: &[usize], names: &mut Names) -> Result<Build, Error> {
        let roles = self.roles;
        let content = |cause| Place::file(self.table.path()).content(cause);
        let runs = rows.iter().map(|&row| self.run(row, names)).collect::<Result<Vec<_>, _>>()?;
        let mut build = Build::new(id, runs).map_err(content)?;
        if roles.variant.or(roles.test_file).or(roles.similarity).is_some() {
            let details = rows.iter().map(|&row| self.detail(row, names));
            build = build.with_details(details.collect::<Result<_, _>>()?).map_err(content)?;
        }
        if roles.branch.is_some() {
            let branch = rows.iter().find_map(|&row| names.in_cell(roles.branch, row));
            build = build.with_branch(branch.as_deref());
        }
        if let Some(column) = roles.changed_files {
            build = build.with_changed(cells::read_paths(column, rows)?);
        }
        if let Some(column) = roles.changed_words {
            build = build.with_diff(&cells::read_words(column, rows));
        }
        if let Some(features) = &self.features {
            build = build.with_columns(features.select_rows(rows)).map_err(content)?;
        }
        Ok(build.with_trusted_columns(self.are_trusted))
    }

    fn run(&self, row: usize, names: &mut Names) -> Result<Run, Error> {
        let test = names.get(filled(self.roles.test, row, "a test's name")?);
        let verdict = cells::read_verdict(self.roles.verdict, row, self.zero)?;
        let duration = self.roles.duration.map(|column| cells::read_duration(column, row));
        let seconds = duration.transpose()?.flatten().map(|time| time / self.units_per_second);
        Ok(Run::new(test, verdict, seconds))
    }

    fn detail(&self, row: usize, names: &mut Names) -> Result<Detail, Error> {
        let similarity = self.roles.similarity.map(|column| cells::read_similarity(column, row));
        Ok(Detail {
            file: names.in_cell(self.roles.test_file, row),
            variant: names.in_cell(self.roles.variant, row),
            similarity: similarity.transpose()?.flatten(),
        })
    }
}

/// The tests in a table with a column `test`, or `None` if it is one column of something else. Every
/// row is a test. Its columns of numbers are there for a history that has features of their names.
///
/// # Errors
/// If it has several columns and none is `test`, or a cell is not what its column needs.
pub fn suite_in(table: &Table) -> Result<Option<Suite>, Error> {
    let test = match table.find(TEST)? {
        Some(test) => test,
        None if table.columns().count() == 1 => return Ok(None),
        None => table.column(TEST[0])?,
    };
    let names = (0..table.rows()).map(|row| filled(test, row, "a test's name"));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    let others = table
        .columns()
        .filter(|&column| column != test && !matches!(column.kind(), Kind::Text | Kind::List));
    let suite = match read_features(table, &others.collect::<Vec<_>>())? {
        Some(own) => Suite::with_columns(names, &own),
        None => Ok(Suite::new(names)),
    };
    suite.map(Some).map_err(|cause| Place::file(table.path()).content(cause))
}
