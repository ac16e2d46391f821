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
    let is_class = |column: &Column<'_>| classes.iter().any(|name| column.name() == name);
    let listed: Vec<_> = all.iter().copied().filter(is_class).collect();
    let has_prefix = all.iter().any(|&column| is_named_as_output(column, kind));
    let named = match patterns {
        [_, ..] => matching(head, patterns, options)?,
        [] if !listed.is_empty() && listed.len() == classes.len() => listed,
        [] if has_prefix => Vec::new(),
        [] => Vec::from_iter(list_column(head, kind.aliases())?),
    };
    let id = id_beside(head, &without(&all, &named), options)?;
    if !named.is_empty() {
        return Ok(Choice::among(&[], &named, id));
    }
    let is_numeric = |column: &Column<'_>| {
        may_hold_outputs(*column) && id.is_none_or(|id| id.position != column.position())
    };
    let numeric: Vec<_> = all.into_iter().filter(is_numeric).collect();
    let values = match kind {
        OutputKind::Probabilities => probabilities(&numeric),
        OutputKind::Logits | OutputKind::Sigmoid => scores(head, &numeric, kind)?,
    };
    Ok(Choice::among(&numeric, &values, id))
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
    let names_inputs = |(place, column): &(usize, &Column<'_>)| match column.kind() {
        Kind::Whole => names::says_input(column.name()) && column.is_distinct(),
        Kind::Text => *place == 0 && found.is_none() && !id::is_remark(**column),
        _ => false,
    };
    let column = free.iter().enumerate().find(names_inputs).map(|(_, column)| column.position());
    Ok(column.map(|position| IdColumn { position, is_presumed: true }).or(found))
}

/// The columns that names, `logit_*` and `cat..dog` stand for.
fn matching<'t>(
    head: &'t Table,
    patterns: &[String],
    options: &ColumnOptions,
) -> Result<Vec<Column<'t>>, Error> {
    let mut columns = Vec::new();
    for pattern in patterns {
        let found: Vec<_> =
            match (head.named(pattern)?, pattern.split_once('*'), pattern.split_once("..")) {
                (Some(column), ..) => vec![column],
                (None, Some((start, end)), _) => {
                    let id = id::find(head, &Vec::from_iter(head.columns()), options)?;
                    let fits = |column: &Column<'_>| {
                        column.name().strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
                            && column.kind() != Kind::Text
                            && id.is_none_or(|id| id.position != column.position())
                    };
                    head.columns().filter(fits).collect()
                }
                (None, None, Some((first, last))) => {
                    let range = head.column(first)?.position()..=head.column(last)?.position();
                    range.map(|position| head.at(position)).collect()
                }
                (None, None, None) => Vec::new(),
            };
        if found.is_empty() {
            return Err(head.missing(pattern));
        }
        columns.extend(without(&found, &columns));
    }
    Ok(columns)
}

/// The widest reading whose rows sum to 1. If none does, the likeliest, to be refused for its sum.
fn probabilities<'t>(numeric: &[Column<'t>]) -> Vec<Column<'t>> {
    let keeping = |keep: &dyn Fn(Column<'_>) -> bool| -> Vec<Column<'t>> {
        numeric.iter().copied().filter(|&column| keep(column)).collect()
    };
    let has_role = |column: Column<'_>| names::has_known_role(column.name());
    let is_whole = |column: Column<'_>| column.kind() == Kind::Whole;
    let likeliest = keeping(&|column| !(has_role(column) && is_whole(column)));
    let others = [
        numeric.to_vec(),
        keeping(&|column| is_named_as_output(column, OutputKind::Probabilities)),
        keeping(&|column| !has_role(column)),
        keeping(&|column| !has_role(column) && !is_whole(column)),
        largest_numbered_family(numeric),
    ];
    let fitting = std::iter::once(&likeliest).chain(&others).find(|columns| sum_to_one(columns));
    fitting.unwrap_or(&likeliest).clone()
}

fn sum_to_one(columns: &[Column<'_>]) -> bool {
    let sum = |row| columns.iter().map(|column| column.any_number(row).unwrap_or(0.0)).sum::<f64>();
    columns.len() > 1 && (0..columns[0].rows()).all(|row| (sum(row) - 1.0).abs() < 0.05)
}

/// The columns of logits or of sigmoid outputs, which no sum can vouch for.
fn scores<'t>(
    head: &Table,
    numeric: &[Column<'t>],
    kind: OutputKind,
) -> Result<Vec<Column<'t>>, Error> {
    let named: Vec<_> = numeric.iter().copied().filter(|&c| is_named_as_output(c, kind)).collect();
    if !named.is_empty() || numeric.len() == 1 {
        return Ok(if named.is_empty() { numeric.to_vec() } else { named });
    }
    let has_fractions = numeric.iter().any(|column| column.kind() == Kind::Fractional);
    let is_candidate = |column: &Column<'_>| !is_certainly_no_class(*column, has_fractions);
    let candidates: Vec<_> = numeric.iter().copied().filter(is_candidate).collect();
    if candidates.len() == 1 {
        return Ok(candidates);
    }

    let family = largest_numbered_family(&candidates);
    let strangers = without(&candidates, &family);
    let has_role = |column: &Column<'_>| names::has_known_role(column.name());
    if family.len() > 1 && strangers.iter().all(has_role) {
        return Ok(family);
    }
    let is_outnumbered = family.len() > 2 && strangers.len() <= 2;
    let doubt = match strangers.first() {
        Some(&stranger) if is_outnumbered => Some((stranger, "is not numbered as the others are")),
        _ => candidates.iter().find_map(|&column| Some((column, doubt(column, &candidates)?))),
    };
    let Some((column, reason)) = doubt else { return Ok(candidates) };
    Err(head.origin().whole().invalid(match column.name() {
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
    }))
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

fn is_certainly_no_class(column: Column<'_>, has_fractions: bool) -> bool {
    let name = column.name();
    let is_verdict = [&["label", "group"], names::TRUTH, names::RESULT]
        .iter()
        .any(|aliases| is_among(name, aliases));
    let is_embedding = matches!(split_prefix(name), (prefix, rest)
        if !rest.is_empty() && is_among(prefix, names::EMBEDDINGS));
    is_embedding
        || column.kind() == Kind::Whole
            && (is_verdict || has_fractions && names::has_known_role(name))
}

/// Why a column does not look like the `others`.
fn doubt(column: Column<'_>, others: &[Column<'_>]) -> Option<&'static str> {
    let (low, high) = range(column);
    let others = || others.iter().copied().filter(|&other| other != column);
    let (is_whole, has_enough_rows) = (column.kind() == Kind::Whole, column.rows() >= ENOUGH_ROWS);
    // A reference class has the logit 0 throughout.
    let is_reference = low == 0.0 && high == 0.0;
    let is_wide = |other: Column<'_>| range(other).1 - range(other).0 > 2.0;
    if column.kind() == Kind::Empty {
        // It is refused later, for its first missing value.
        None
    } else if is_whole && names::has_known_role(column.name())
        || low >= 0.0 && is_among(column.name(), names::MEASURE)
    {
        Some("is named as something else")
    } else if low > 1e4 {
        Some("holds very large numbers")
    } else if !has_enough_rows || is_reference {
        None
    } else if is_whole && others().any(|other| other.kind() == Kind::Fractional) {
        Some("holds whole numbers among fractions")
    } else if low >= 0.0 && high <= 1.0 && others().all(is_wide) {
        Some("stays between 0 and 1, unlike the others")
    } else {
        None
    }
}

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
