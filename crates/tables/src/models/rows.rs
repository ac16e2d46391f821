//! Finds a model's columns in a table.

use std::collections::{HashMap, HashSet};

use faultrank_core::{Columns, Features};

use super::note::Note;
use crate::categorical::Finding;
use crate::column::Column;
use crate::data::{Content, Data};
use crate::error::Error;
use crate::ids::Ids;
use crate::options::ColumnOptions;
use crate::reading::Reading;
use crate::roles::features;
use crate::sheet::{Unsettled, apply_options};
use crate::table::Table;
use crate::values::Texts;
use crate::{header, matrix, names};

/// The features that a model needs, and what was read to get them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelRows<'a> {
    /// What identifies each row.
    pub ids: Ids,
    /// The features, under the model's own names. A table's categories have the model's codes.
    pub features: Features<'a>,
    /// What was read.
    pub reading: Reading,
    /// What the user should know about the categories.
    pub notes: Vec<Note>,
}

impl<'a> ModelRows<'a> {
    /// The `wanted` columns of a table, whose others may hold anything. They go by name, or by
    /// position if either side has no names.
    ///
    /// # Errors
    /// As [`Sheet::new`](crate::Sheet::new), or if a column is missing or a cell fits two categories.
    pub fn new(data: Data<'a>, wanted: &Columns, options: &ColumnOptions) -> Result<Self, Error> {
        let mut data = apply_options(data, options)?;
        if let Content::Table(source) = &mut data.content
            && first_row_has_names(&source.head(), wanted)
        {
            source.set_header(true);
        }
        let mut unsettled = match data.content {
            Content::Array(origin, values) => Unsettled::of_array(origin, values, "features")?,
            Content::Table(mut source) => {
                let by_name = goes_by_name(&source.head(), wanted) && data.column.is_none();
                if !by_name && header::numbers_many_columns(&source.head()) {
                    source.set_header(true);
                }
                let head = source.head();
                let choice = match by_name {
                    true => features::of_model(&head, wanted, options)?,
                    false => {
                        features::all(&head, data.column.as_deref(), names::FEATURES, &[], options)?
                    }
                };
                Unsettled::read_with(
                    source,
                    &head,
                    choice,
                    &[],
                    Texts::OfModel(wanted),
                    "features",
                )?
            }
        };
        let findings = std::mem::take(&mut unsettled.findings);
        let mut sheet = unsettled.settle(None, None)?;
        sheet.columns = spelled_as(&sheet.columns, wanted).unwrap_or(sheet.columns);
        let whole = sheet.ids.origin().whole();
        wanted.locate_in(&sheet.columns).map_err(|cause| whole.content(cause))?;

        let mut reading = Reading::default();
        reading.read(&sheet.ids, "rows", sheet.columns.len(), "features");
        let notes =
            findings.into_iter().map(|(at, finding)| note(sheet.columns.name(at).into(), finding));
        let notes = notes.collect();
        let (ids, features) = sheet.into_features()?;
        Ok(Self { ids, features, reading, notes })
    }
}

fn note(column: String, finding: Finding) -> Note {
    match finding {
        Finding::Unseen { rows, example } => Note::Unseen { column, rows, example },
        Finding::Positions => Note::Positions { column },
    }
}

/// Whether a first row that was taken for data holds every one of the model's names.
pub(super) fn first_row_has_names(head: &Table, wanted: &Columns) -> bool {
    if head.has_header() || head.rows() == 0 || !wanted.is_named() {
        return false;
    }
    let cells: HashSet<_> = head.columns().map(|column| column.text(0)).collect();
    wanted.names().all(|name| cells.contains(&*name))
}

/// Columns that pandas numbered, and a lone list, have no names to go by.
fn goes_by_name(head: &Table, wanted: &Columns) -> bool {
    if !wanted.is_named() || !head.has_header() {
        return false;
    }
    let numbered = head.columns().map(Column::name).skip_while(|name| *name != "0");
    let is_numbered = numbered.clone().count() == wanted.len() && names::count_from_zero(numbered);
    let is_one_list = head.columns().any(|column| matrix::list_width(column) == Some(wanted.len()));
    if is_numbered || is_one_list {
        return wanted.names().any(|name| matches!(head.find(&[&name]), Ok(Some(_))));
    }
    true
}

/// The names of `found` as `wanted` spells them. LightGBM, for one, saves `a b` as `a_b`.
fn spelled_as(found: &Columns, wanted: &Columns) -> Option<Columns> {
    if !found.is_named() || !wanted.is_named() {
        return None;
    }
    let fold = |name: &str| String::from_iter(names::folded(name));
    let mut spellings: HashMap<_, _> = wanted.names().map(|name| (fold(&name), name)).collect();
    spellings.extend(wanted.names().map(|name| (name.to_string(), name)));
    let spelling = |name: std::borrow::Cow<'_, str>| {
        let known = spellings.get(&*name).or_else(|| spellings.get(&fold(&name)));
        known.map_or_else(|| name.to_string(), ToString::to_string)
    };
    Columns::named(found.names().map(spelling)).ok()?.with_categories_of(found).ok()
}
