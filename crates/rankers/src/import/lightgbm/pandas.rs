//! Ties LightGBM's lists of pandas categories to their columns.
//!
//! The Python package saves a list for each column of dtype `category`, in order, without saying
//! which columns those are. Usually they are the categorical ones. But an ordered category is
//! trained as a number, and a column of plain integers can be declared categorical.
//!
//! A *reading* gives each list a column. It is possible if each such column held only that list's
//! positions in training. Where several are possible, each gets a cost from the table's values that
//! contradict it, and the cheapest is taken only if it is clearly so.

use std::collections::HashSet;

use faultrank_core::{Categories, Columns};
use serde_json::Value;

use super::text::File;
use crate::import::categories::SavedCategories;
use crate::import::error::ImportError;
use crate::import::options::Preview;
use crate::model::Count;

/// The cost of a value in the table that a reading does not expect. It outweighs any looseness.
const CONTRADICTION: f64 = 1000.0;
/// A lead that settles the matter for any reading: more than one contradiction, which could be just
/// a category that is new.
const DECISIVE: f64 = 1.5 * CONTRADICTION;
/// The most pairs of a list and a column that are weighed.
const MAX_PAIRS: usize = 1 << 20;

/// A column that could have held the positions of some list.
struct Candidate {
    column: usize,
    /// The lowest and highest value in training; `None` if LightGBM did not use the column.
    range: Option<(f64, f64)>,
    is_categorical: bool,
}

/// Each list with its column. The user may have `named` those columns.
pub(super) fn categories(
    file: &File<'_>,
    columns: &Columns,
    named: Option<&[String]>,
    table: &dyn Preview,
) -> Result<Vec<(usize, SavedCategories)>, ImportError> {
    let lists = lists(file)?;
    let candidates = candidates(file, columns.len());
    let tied = match named {
        Some(names) => {
            named_columns(names, columns, &lists, &candidates)?.into_iter().map(Some).collect()
        }
        None => infer_columns(&lists, &candidates, columns, table)?,
    };
    Ok(tied.into_iter().zip(lists).filter_map(|(column, list)| Some((column?, list))).collect())
}

fn lists(file: &File<'_>) -> Result<Vec<SavedCategories>, ImportError> {
    let damaged = |error| ImportError::damaged(format!("`pandas_categorical`: {error}"));
    let json = file.footer_line("pandas_categorical:").unwrap_or("null");
    let lists: Option<Vec<Vec<Value>>> = serde_json::from_str(json).map_err(damaged)?;
    let mut saved = Vec::new();
    for list in lists.unwrap_or_default() {
        let categories = match list.iter().all(|value| value.is_number() || value.is_boolean()) {
            true => Categories::numbers(list.iter().map(as_pandas_writes)),
            false => Categories::texts(list.iter().map(as_pandas_writes)),
        };
        let what = "two pandas categories that are written alike, such as 1 and \"1\",".into();
        let alike = ImportError::Unsupported { tool: "LightGBM", what };
        saved.push(SavedCategories::new(categories.map_err(|_| alike)?));
    }
    Ok(saved)
}

fn as_pandas_writes(category: &Value) -> String {
    match category {
        Value::String(text) => text.clone(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        other => other.to_string(),
    }
}

/// `feature_infos` has `[low:high]` for a numeric column, the codes for a categorical one, and
/// `none` for one that was not used.
fn candidates(file: &File<'_>, columns: usize) -> Vec<Candidate> {
    let declared = file.footer_line("[categorical_feature: ").unwrap_or_default();
    let declared: HashSet<usize> =
        declared.trim_end_matches(']').split(',').filter_map(|at| at.parse().ok()).collect();
    let mut candidates = Vec::new();
    for (column, info) in file.header.words("feature_infos").take(columns).enumerate() {
        let values = info.trim_matches(['[', ']']).split(':').filter_map(|word| word.parse().ok());
        let lists_codes = !info.starts_with(['[', 'n']);
        // Among codes, −1 stands for the missing value.
        let values: Vec<f64> = values.filter(|&value| !lists_codes || value >= 0.0).collect();
        if values.iter().all(|&value| value >= 0.0 && value.fract() == 0.0) {
            let high = values.iter().copied().reduce(f64::max);
            let low = if lists_codes { 0.0 } else { values.first().copied().unwrap_or(0.0) };
            let is_categorical = lists_codes || declared.contains(&column);
            candidates.push(Candidate {
                column,
                range: high.map(|high| (low, high)),
                is_categorical,
            });
        }
    }
    candidates
}

fn named_columns(
    names: &[String],
    columns: &Columns,
    lists: &[SavedCategories],
    candidates: &[Candidate],
) -> Result<Vec<usize>, ImportError> {
    let refuse = |reason| ImportError::Option { option: "--category-columns", reason };
    let mut tied = Vec::new();
    for name in names {
        let column = columns.index(&name.replace(' ', "_"));
        tied.push(column.map_err(|_| refuse(format!("names `{name}`, which the model lacks")))?);
    }
    tied.sort_unstable();
    tied.dedup();
    if tied.len() != lists.len() {
        return Err(refuse(format!("must name {}", Count(lists.len(), "column"))));
    }
    for (&column, list) in tied.iter().zip(lists) {
        if !candidates.iter().any(|own| own.column == column && own.looseness(list).is_finite()) {
            let name = columns.name(column);
            return Err(refuse(format!("names `{name}`, which did not hold those categories")));
        }
    }
    Ok(tied)
}

/// Each list's column; `None` where that is uncertain but makes no difference.
fn infer_columns(
    lists: &[SavedCategories],
    candidates: &[Candidate],
    columns: &Columns,
    table: &dyn Preview,
) -> Result<Vec<Option<usize>>, ImportError> {
    let untied = || ImportError::UntiedCategories { lists: Count(lists.len(), "list").to_string() };
    if lists.is_empty() {
        return Ok(Vec::new());
    }
    let Some(spare) = candidates.len().checked_sub(lists.len()) else {
        return Err(ImportError::damaged("it lists more pandas categories than its columns held"));
    };
    if lists.len().saturating_mul(spare + 1) > MAX_PAIRS {
        return Err(untied());
    }
    let cheapest = cheapest_costs(&costs(lists, candidates, columns, table));
    let usual: Vec<&Candidate> = candidates.iter().filter(|own| own.is_categorical).collect();

    let mut tied = Vec::new();
    for (number, (list, costs)) in lists.iter().zip(cheapest).enumerate() {
        let mut by_cost: Vec<(f64, &Candidate)> =
            costs.into_iter().zip(&candidates[number..]).collect();
        by_cost
            .sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.is_categorical.cmp(&a.1.is_categorical)));
        let (cost, best) = by_cost[0];
        let lead = by_cost.get(1).map_or(f64::INFINITY, |next| next.0 - cost);
        let is_usual = usual.len() == lists.len() && usual[number].column == best.column;
        // Words in a column that is taken for numbers are refused later, so they cannot mislead.
        let is_safe = lead > 0.0 || list.categories().are_words();
        let is_certain = lead >= DECISIVE || (is_usual && is_safe);
        if !(cost.is_finite() && (is_certain || spells_its_positions(list))) {
            return Err(untied());
        }
        tied.push(is_certain.then_some(best.column));
    }
    Ok(tied)
}

/// Whether each category, read as a number, is its own position, as in `[False, True]`.
fn spells_its_positions(list: &SavedCategories) -> bool {
    let mut names = list.categories().names().iter().zip(0..);
    names.all(|(name, position)| Categories::number(name) == Some(f64::from(position)))
}

/// Whether a list of truth values meets a column of digits, which pandas would not have written.
fn is_spelled_otherwise(list: &SavedCategories, values: &[String]) -> bool {
    let is_word = |text: &String| text.starts_with(char::is_alphabetic);
    let categories = list.categories();
    !categories.is_text() && categories.names().iter().all(is_word) && !values.iter().all(is_word)
}

/// For list `i` and each `skip`, what it costs that the list belongs to candidate `i + skip`.
///
/// Each is relative to that candidate's being a plain column, so a reading's cost is their sum.
fn costs(
    lists: &[SavedCategories],
    candidates: &[Candidate],
    columns: &Columns,
    table: &dyn Preview,
) -> Vec<Vec<f64>> {
    let spare = candidates.len() - lists.len();
    let mut costs = vec![vec![f64::INFINITY; spare + 1]; lists.len()];
    for (at, candidate) in candidates.iter().enumerate() {
        let mut values = None;
        for number in at.saturating_sub(spare)..lists.len().min(at + 1) {
            let mut cost = candidate.looseness(&lists[number]);
            if cost.is_finite() && spare > 0 {
                let values =
                    values.get_or_insert_with(|| table.distinct_values(columns, candidate.column));
                let against =
                    unlisted(&lists[number], values) - candidate.unexpected_if_plain(values);
                cost += CONTRADICTION * against;
                cost += f64::from(is_spelled_otherwise(&lists[number], values));
            }
            costs[number][at - number] = cost;
        }
    }
    costs
}

/// For each entry of [`costs`], the cost of the cheapest reading that includes it.
///
/// Lists keep their order, so `skip` never falls from one list to the next.
fn cheapest_costs(costs: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let width = costs[0].len();
    let mut totals = costs.to_vec();
    let mut before = vec![0.0; width];
    for (totals, costs) in totals.iter_mut().zip(costs) {
        let mut least = f64::INFINITY;
        for skip in 0..width {
            totals[skip] += before[skip];
            least = least.min(before[skip] + costs[skip]);
            before[skip] = least;
        }
    }
    let mut after = vec![0.0; width];
    for (totals, costs) in totals.iter_mut().zip(costs).rev() {
        let mut least = f64::INFINITY;
        for skip in (0..width).rev() {
            totals[skip] += after[skip];
            least = least.min(after[skip] + costs[skip]);
            after[skip] = least;
        }
    }
    totals
}

/// How many of a column's distinct values are not in the list.
fn unlisted(list: &SavedCategories, values: &[String]) -> f64 {
    let categories = list.categories();
    let is_listed = |value: &String| match Categories::number(value) {
        _ if categories.code(value).is_some() => true,
        Some(number) if categories.are_words() => categories.position(number).is_some(),
        Some(number) => !matches!(categories.code_of_number(number), Ok(None)),
        None => false,
    };
    values.iter().filter(|value| !is_listed(value)).count() as f64
}

impl Candidate {
    /// 0 if training reached the list's last position, more if it fell short, and infinite if it
    /// went beyond.
    fn looseness(&self, list: &SavedCategories) -> f64 {
        let length = list.categories().names().len() as f64;
        match self.range.map(|(_, high)| high + 1.0) {
            Some(reached) if reached > length => f64::INFINITY,
            Some(reached) if reached == length => 0.0,
            Some(reached) if 2.0 * reached > length => 1.0,
            None if self.is_categorical => 0.0,
            _ => 2.0,
        }
    }

    /// How many of the column's distinct values a plain column would not hold. A word counts double,
    /// since even one is decisive.
    fn unexpected_if_plain(&self, values: &[String]) -> f64 {
        let surprises = values.iter().map(|value| match (Categories::number(value), self.range) {
            (None, _) => 2.0,
            (Some(number), Some((low, high))) => f64::from(!(low..=high).contains(&number)),
            (Some(_), None) => 0.0,
        });
        surprises.sum()
    }
}
