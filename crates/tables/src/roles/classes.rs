//! Chooses the columns of a classifier's outputs.
//!
//! Any number can be a logit, so a further column such as `fold` would pass for one more class.
//! It is left out if its name and its values agree that it is none, and refused if they only hint.

use std::collections::BTreeMap;

use super::choice::{Choice, IdColumn, list_column};
use super::features::without;
use super::id;
use crate::column::{Column, Kind};
use crate::error::{Error, quoted};
use crate::names::{self, is_among, split_prefix};
use crate::options::ColumnOptions;
use crate::table::Table;

/// With fewer rows, a class may have only whole numbers, or only small ones, by chance.
const ENOUGH_ROWS: usize = 8;

/// What a classifier's outputs are. This is never guessed from their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// A probability for each class.
    Probabilities,
    /// A logit or log-probability for each class, or one column with the logit of class 1.
    Logits,
    /// One column with the probability of class 1.
    Sigmoid,
}

impl OutputKind {
    /// What a file, an array or a column of such outputs is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Probabilities => "probabilities",
            Self::Logits => "logits",
            Self::Sigmoid => "sigmoid",
        }
    }

    /// The names that such an array or list goes by.
    pub fn aliases(self) -> &'static [&'static str] {
        if self == Self::Logits { names::LOGITS } else { names::PROBABILITIES }
    }
}

/// The columns that match `patterns`, or that have the names of the `classes`, or else those that
/// can only be the outputs.
pub(crate) fn choose(
    head: &Table,
    kind: OutputKind,
    patterns: &[String],
    classes: &[String],
    options: &ColumnOptions,
) -> Result<Choice, Error> {
    let all: Vec<_> = head.columns().collect();
    let named = named_columns(head, kind, patterns, classes, options)?;
    let id = id_beside(head, &without(&all, &named), options)?;
    if !named.is_empty() {
        return Ok(Choice::among(&[], &named, id));
    }
    let id_position = id.map(|id| id.position);
    let numeric =
        those(&all, |column| may_hold_outputs(column) && Some(column.position()) != id_position);
    let values = match kind {
        OutputKind::Probabilities => probabilities(&numeric),
        OutputKind::Logits | OutputKind::Sigmoid => scores(head, &numeric, kind)?,
    };
    Ok(Choice::among(&numeric, &values, id))
}

/// The columns that need no inferring: the user's, those with the classes' names, or a list.
fn named_columns<'t>(
    head: &'t Table,
    kind: OutputKind,
    patterns: &[String],
    classes: &[String],
    options: &ColumnOptions,
) -> Result<Vec<Column<'t>>, Error> {
    if !patterns.is_empty() {
        return matching(head, patterns, options);
    }
    let all: Vec<_> = head.columns().collect();
    let of_classes = those(&all, |column| classes.iter().any(|name| column.name() == name));
    if !classes.is_empty() && of_classes.len() == classes.len() {
        return Ok(of_classes);
    }
    // Beside columns such as `logit_0`, a list is something else.
    if all.iter().any(|&column| is_named_as_output(column, kind)) {
        return Ok(Vec::new());
    }
    Ok(Vec::from_iter(list_column(head, kind.aliases())?))
}

fn those<'t>(columns: &[Column<'t>], keep: impl Fn(Column<'t>) -> bool) -> Vec<Column<'t>> {
    columns.iter().copied().filter(|&column| keep(column)).collect()
}

fn has_known_role(column: Column<'_>) -> bool {
    names::has_known_role(column.name())
}

/// An empty column may be a class whose values are missing, which is then an error.
fn may_hold_outputs(column: Column<'_>) -> bool {
    match column.kind() {
        Kind::Whole | Kind::Fractional => true,
        Kind::Empty => {
            !names::has_known_role(column.name()) && !is_among(column.name(), names::REMARK)
        }
        Kind::Text | Kind::List => false,
    }
}

/// Among outputs, a column such as `image` names the inputs even if it holds numbers, and a first
/// column of text does even if it repeats, which is then an error.
fn id_beside(
    head: &Table,
    free: &[Column<'_>],
    options: &ColumnOptions,
) -> Result<Option<IdColumn>, Error> {
    let found = id::find(head, free, options)?;
    let is_index = |id: IdColumn| head.index() == Some(head.at(id.position));
    if options.id_in(head)?.is_some() || found.is_some_and(|id| !is_index(id)) {
        return Ok(found);
    }
    for (place, &column) in free.iter().enumerate() {
        let names_inputs = match column.kind() {
            Kind::Whole => names::says_input(column.name()) && column.is_distinct(),
            Kind::Text => place == 0 && found.is_none() && !id::has_other_role(column),
            _ => false,
        };
        if names_inputs {
            return Ok(Some(IdColumn::presumed(column)));
        }
    }
    Ok(found)
}

/// The columns that names, `logit_*` and `cat..dog` stand for.
fn matching<'t>(
    head: &'t Table,
    patterns: &[String],
    options: &ColumnOptions,
) -> Result<Vec<Column<'t>>, Error> {
    let mut columns = Vec::new();
    for pattern in patterns {
        let found = matching_one(head, pattern, options)?;
        if found.is_empty() {
            return Err(head.missing(pattern));
        }
        columns.extend(without(&found, &columns));
    }
    Ok(columns)
}

fn matching_one<'t>(
    head: &'t Table,
    pattern: &str,
    options: &ColumnOptions,
) -> Result<Vec<Column<'t>>, Error> {
    if let Some(column) = head.named(pattern)? {
        return Ok(vec![column]);
    }
    if let Some((start, end)) = pattern.split_once('*') {
        let all: Vec<_> = head.columns().collect();
        let id_position = id::find(head, &all, options)?.map(|id| id.position);
        return Ok(those(&all, |column| {
            column.name().strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
                && column.kind() != Kind::Text
                && Some(column.position()) != id_position
        }));
    }
    let Some((first, last)) = pattern.split_once("..") else { return Ok(Vec::new()) };
    let positions = head.column(first)?.position()..=head.column(last)?.position();
    Ok(positions.map(|position| head.at(position)).collect())
}

/// The first of several readings whose rows sum to 1. If none does, the likeliest, which is refused
/// later for its sum.
fn probabilities<'t>(numeric: &[Column<'t>]) -> Vec<Column<'t>> {
    let is_whole = |column: Column<'_>| column.kind() == Kind::Whole;
    let readings = [
        those(numeric, |column| !(has_known_role(column) && is_whole(column))),
        numeric.to_vec(),
        those(numeric, |column| is_named_as_output(column, OutputKind::Probabilities)),
        those(numeric, |column| !has_known_role(column)),
        those(numeric, |column| !has_known_role(column) && !is_whole(column)),
        largest_numbered_family(numeric),
    ];
    let fitting = readings.iter().find(|columns| sum_to_one(columns));
    fitting.unwrap_or(&readings[0]).clone()
}

fn sum_to_one(columns: &[Column<'_>]) -> bool {
    /// Loose, as this only picks the columns. `Probabilities` checks the sums afterwards.
    const TOLERANCE: f64 = 0.05;
    let sum = |row| columns.iter().map(|column| column.any_number(row).unwrap_or(0.0)).sum::<f64>();
    columns.len() > 1 && (0..columns[0].rows()).all(|row| (sum(row) - 1.0).abs() < TOLERANCE)
}

/// The columns of logits or of sigmoid outputs, which no sum can vouch for.
fn scores<'t>(
    head: &Table,
    numeric: &[Column<'t>],
    kind: OutputKind,
) -> Result<Vec<Column<'t>>, Error> {
    let named = those(numeric, |column| is_named_as_output(column, kind));
    if !named.is_empty() {
        return Ok(named);
    }
    if numeric.len() == 1 {
        return Ok(numeric.to_vec());
    }
    let has_fractions = numeric.iter().any(|column| column.kind() == Kind::Fractional);
    let candidates = those(numeric, |column| !is_certainly_no_class(column, has_fractions));
    if candidates.len() == 1 {
        return Ok(candidates);
    }

    // `c0,c1,c2,fold` is three classes, but in `c0,c1,c2,other` the last may be a fourth.
    let family = largest_numbered_family(&candidates);
    let outsiders = without(&candidates, &family);
    if family.len() > 1 && outsiders.iter().all(|&column| has_known_role(column)) {
        return Ok(family);
    }
    if family.len() > 2 && outsiders.len() <= 2 {
        return Err(may_be_no_class(head, outsiders[0], "is not numbered as the others are"));
    }
    for &column in &candidates {
        if let Some(reason) = reason_to_doubt(column, &candidates) {
            return Err(may_be_no_class(head, column, reason));
        }
    }
    Ok(candidates)
}

fn may_be_no_class(head: &Table, column: Column<'_>, reason: &str) -> Error {
    head.origin().whole().invalid(match column.name() {
        "" => format!(
            "column {} {reason}, so it may not be a class; add a header, and name the classes' \
             columns with --class-columns",
            column.position() + 1
        ),
        name => format!(
            "the column {} {reason}, so it may not be a class; name the classes' columns with \
             --class-columns, as `a,b,c`, `first..last` or `prefix*`",
            quoted(name)
        ),
    })
}

/// Whether a column is called `logit_3` or `p_cat`, or is the one `logit` or `probability`.
fn is_named_as_output(column: Column<'_>, kind: OutputKind) -> bool {
    let is_named = match split_prefix(column.name()) {
        (name, "") if kind == OutputKind::Sigmoid => is_among(name, kind.aliases()),
        (name, "") => kind == OutputKind::Logits && is_among(name, &["logit", "logits"]),
        // `p1` may be a class's own name, as `p_1` cannot.
        (prefix, rest) if prefix.len() == 1 && column.name().len() == 1 + rest.len() => false,
        (prefix, _) => is_among(prefix, kind.aliases()),
    };
    is_named && may_hold_outputs(column)
}

/// Part of an embedding, or whole numbers under the name of another role. If the table `has_fractions`
/// any such name counts, and otherwise only one of a label or a result.
fn is_certainly_no_class(column: Column<'_>, has_fractions: bool) -> bool {
    let name = column.name();
    let (prefix, suffix) = split_prefix(name);
    if !suffix.is_empty() && is_among(prefix, names::EMBEDDINGS) {
        return true;
    }
    let is_label_or_result = is_among(name, &["label", "group"])
        || is_among(name, names::TRUTH)
        || is_among(name, names::RESULT);
    column.kind() == Kind::Whole
        && (is_label_or_result || (has_fractions && has_known_role(column)))
}

/// Why a column does not look like the other `candidates`.
fn reason_to_doubt(column: Column<'_>, candidates: &[Column<'_>]) -> Option<&'static str> {
    /// No logit is this large, but a timestamp or a long id is.
    const VERY_LARGE: f64 = 1e4;
    // An empty column is refused later, for its first missing value.
    if column.kind() == Kind::Empty {
        return None;
    }
    let (low, high) = range(column);
    let is_whole = column.kind() == Kind::Whole;
    if (is_whole && has_known_role(column))
        || (low >= 0.0 && is_among(column.name(), names::MEASURE))
    {
        return Some("is named as something else");
    }
    if low > VERY_LARGE {
        return Some("holds very large numbers");
    }
    // A reference class has the logit 0 throughout.
    let is_reference_class = low == 0.0 && high == 0.0;
    if column.rows() < ENOUGH_ROWS || is_reference_class {
        return None;
    }
    let mut others = candidates.iter().copied().filter(|&other| other != column);
    if is_whole && others.clone().any(|other| other.kind() == Kind::Fractional) {
        return Some("holds whole numbers among fractions");
    }
    if low >= 0.0 && high <= 1.0 && others.all(spreads_like_logits) {
        return Some("stays between 0 and 1, unlike the others");
    }
    None
}

fn spreads_like_logits(column: Column<'_>) -> bool {
    let (low, high) = range(column);
    high - low > 2.0
}

/// The lowest and the highest number.
fn range(column: Column<'_>) -> (f64, f64) {
    let numbers = (0..column.rows()).filter_map(|row| column.any_number(row).ok());
    numbers.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}

/// The most columns that differ only in a final number, as `c0`, `c1` and `c2` do.
fn largest_numbered_family<'t>(columns: &[Column<'t>]) -> Vec<Column<'t>> {
    let mut families = BTreeMap::<&str, Vec<Column<'t>>>::new();
    for &column in columns {
        let (prefix, rest) = split_prefix(column.name());
        if rest.parse::<usize>().is_ok() {
            families.entry(prefix).or_default().push(column);
        }
    }
    families.into_values().max_by_key(Vec::len).unwrap_or_default()
}
