//! LightGBM's text format: sections of `key=value` lines, a header and then one for each tree.

use std::collections::HashMap;
use std::str::FromStr;

use faultrank_core::Columns;
use serde_json::Value;

use super::categories::Categories;
use super::{ImportError, assemble, without_bom};
use crate::tree::LARGEST_ZERO;
use crate::{Link, Model, Node, NodeStats, Rule, Split, Tree};

const TOOL: &str = "LightGBM";

/// Reads the text that LightGBM 2 to 4 write with `save_model`.
///
/// The score of a random forest (`boosting=rf`) is the sum of its trees, as LightGBM's raw score
/// is. LightGBM saves a space in a feature's name as `_`.
///
/// # Errors
/// If the text is cut off, damaged or in another format, or the model is multiclass or has linear
/// trees.
pub fn lightgbm(text: &str) -> Result<Model, ImportError> {
    let text = without_bom(text);
    if !is_model(text) {
        return Err(ImportError::Foreign { expected: "a LightGBM text model" });
    }
    let File { header, trees, footer } = File::parse(text)?;
    check_supported(&header)?;
    if header.get("tree_sizes").is_some() {
        header.list::<u64>("tree_sizes", trees.len())?;
    }
    let categories = pandas_categories(&header, &footer)?;
    let trees = trees.iter().enumerate().map(|(number, tree)| read_tree(number, tree, &categories));
    let trees = trees.collect::<Result<Vec<_>, _>>()?;
    Ok(Model::new(columns(&header)?, link(&header, trees.len())?, 0.0, Vec::new(), trees)?)
}

pub(super) fn is_model(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|first| first.trim_end() == "tree")
}

struct File<'a> {
    header: Section<'a>,
    trees: Vec<Section<'a>>,
    /// The lines after the trees.
    footer: Vec<&'a str>,
}

impl<'a> File<'a> {
    fn parse(text: &'a str) -> Result<Self, ImportError> {
        let truncated = || ImportError::Truncated { line: text.lines().count() };
        let mut lines = text.lines().map(str::trim_ascii).zip(1..);
        let (mut header, mut trees) = (Section::at(1), Vec::new());
        loop {
            let (content, line) = lines.next().ok_or_else(truncated)?;
            match content.split_once('=').unwrap_or((content, "")) {
                ("end of trees", _) => break,
                ("Tree", _) => trees.push(Section::at(line)),
                (key, value) => {
                    trees.last_mut().unwrap_or(&mut header).fields.insert(key, (line, value));
                }
            }
        }
        let footer: Vec<&str> = lines.map(|(content, _)| content).collect();
        if footer.contains(&"parameters:") && !footer.contains(&"end of parameters") {
            return Err(truncated());
        }
        Ok(Self { header, trees, footer })
    }
}

struct Section<'a> {
    first_line: usize,
    /// Each key's line and value.
    fields: HashMap<&'a str, (usize, &'a str)>,
}

impl<'a> Section<'a> {
    fn at(first_line: usize) -> Self {
        Self { first_line, fields: HashMap::new() }
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.fields.get(key).map(|&(_, value)| value)
    }

    fn fault(&self, key: &str, reason: &str) -> ImportError {
        let line = self.fields.get(key).map_or(self.first_line, |&(line, _)| line);
        ImportError::Line { line, reason: format!("`{key}` {reason}") }
    }

    fn words(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.get(key).unwrap_or_default().split(' ').filter(|word| !word.is_empty())
    }

    fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>, ImportError> {
        let parse = |word: &str| {
            word.parse().map_err(|_| self.fault(key, &format!("cannot hold `{word:.40}`")))
        };
        let values = self.words(key).map(parse).collect::<Result<Vec<T>, _>>()?;
        match values.len() {
            found if found == count => Ok(values),
            _ if self.get(key).is_none() => Err(self.fault(key, "is missing")),
            found => Err(self.fault(key, &format!("has {found} values instead of {count}"))),
        }
    }

    fn count(&self, key: &str) -> Result<usize, ImportError> {
        Ok(self.list::<u32>(key, 1)?[0] as usize)
    }
}

fn check_supported(header: &Section<'_>) -> Result<(), ImportError> {
    let version = header.get("version").ok_or_else(|| header.fault("version", "is missing"))?;
    if !["v2", "v3", "v4"].contains(&version) {
        return Err(ImportError::Version { tool: TOOL, found: version.into(), known: "v2 to v4" });
    }
    match header.count("num_class")? {
        1 => Ok(()),
        classes => Err(unsupported(format!("a multiclass objective ({classes} classes)"))),
    }
}

fn unsupported(what: impl Into<String>) -> ImportError {
    ImportError::Unsupported { tool: TOOL, what: what.into() }
}

fn columns(header: &Section<'_>) -> Result<Columns, ImportError> {
    let names: Vec<String> = header.list("feature_names", header.count("max_feature_idx")? + 1)?;
    if names.iter().enumerate().all(|(column, name)| *name == format!("Column_{column}")) {
        return Ok(Columns::unnamed(names.len()));
    }
    Columns::named(names).map_err(ImportError::damaged)
}

fn link(header: &Section<'_>, trees: usize) -> Result<Link, ImportError> {
    let mut words = header.words("objective");
    let slope = match words.next() {
        Some("binary") => words
            .find_map(|word| word.strip_prefix("sigmoid:")?.parse().ok())
            .filter(|slope: &f64| slope.is_finite() && *slope > 0.0)
            .ok_or_else(|| header.fault("objective", "lacks a positive `sigmoid`"))?,
        Some("cross_entropy" | "xentropy") => 1.0,
        _ => return Ok(Link::None),
    };
    let averaged = if header.get("average_output").is_some() { trees.max(1) } else { 1 };
    Ok(Link::Sigmoid { slope: slope / averaged as f64 })
}

/// The Python package appends the categories of each pandas column that has some, without saying
/// which columns those are.
fn pandas_categories(header: &Section<'_>, footer: &[&str]) -> Result<Categories, ImportError> {
    let line = |prefix| footer.iter().find_map(|line| line.strip_prefix(prefix));
    let lists: Option<Vec<Vec<Value>>> =
        serde_json::from_str(line("pandas_categorical:").unwrap_or("null"))
            .map_err(|error| ImportError::damaged(format!("`pandas_categorical`: {error}")))?;
    let numbers = |list: &Vec<Value>| list.iter().map_while(Value::as_f64).collect();
    let lists: Vec<Vec<f64>> = lists.iter().flatten().map(numbers).collect();
    let mut categories = Categories::default();
    if !lists.iter().any(|list| Categories::differ_from_positions(list)) {
        return Ok(categories);
    }
    let declared = line("[categorical_feature: ").unwrap_or_default().trim_end_matches(']');
    let mut columns: Vec<usize> = declared.split(',').filter_map(|at| at.parse().ok()).collect();
    let infos = header.words("feature_infos").enumerate();
    columns.extend(infos.filter(|(_, info)| !info.starts_with(['[', 'n'])).map(|(at, _)| at));
    columns.sort_unstable();
    columns.dedup();
    if columns.len() != lists.len() {
        return Err(unsupported(
            "ordered pandas categories of numbers, or others that it does not tie to a column,",
        ));
    }
    for (column, list) in columns.into_iter().zip(&lists) {
        categories.insert(TOOL, column, list)?;
    }
    Ok(categories)
}

fn read_tree(
    number: usize,
    section: &Section<'_>,
    categories: &Categories,
) -> Result<Tree, ImportError> {
    if section.get("is_linear").is_some_and(|flag| flag != "0") {
        return Err(unsupported("linear trees"));
    }
    let leaves = section.count("num_leaves")?;
    let splits = leaves.checked_sub(1).ok_or_else(|| section.fault("num_leaves", "is 0"))?;
    let values: Vec<f64> = section.list("leaf_value", leaves)?;
    let mut covers: Vec<f64> = section.list("internal_count", splits)?;
    match section.list::<f64>("leaf_count", leaves) {
        // Older releases leave out the count of a lone leaf.
        Err(_) if splits == 0 => covers.push(0.0),
        counts => covers.extend(counts?),
    }
    let gains: Vec<f64> = section.list("split_gain", splits)?;
    let questions = read_splits(section, splits, categories)?;
    assemble(number, splits + leaves, |node| {
        let stats = NodeStats { cover: covers[node], gain: gains.get(node).map_or(0.0, |g| *g) };
        Ok(match questions.get(node) {
            Some(split) => (Node::Split(split.clone()), stats),
            None => (Node::Leaf(values[node - splits]), stats),
        })
    })
}

/// A tree's splits. Their children count the splits first, and then the leaves.
fn read_splits(
    section: &Section<'_>,
    count: usize,
    categories: &Categories,
) -> Result<Vec<Split>, ImportError> {
    let columns: Vec<usize> = section.list("split_feature", count)?;
    let thresholds: Vec<f64> = section.list("threshold", count)?;
    let decisions: Vec<u8> = section.list("decision_type", count)?;
    let lefts: Vec<i32> = section.list("left_child", count)?;
    let rights: Vec<i32> = section.list("right_child", count)?;
    let mut sets = category_sets(section)?;
    let child = |id: i32| match usize::try_from(id) {
        Ok(split) if split < count => split,
        Ok(_) => usize::MAX,
        Err(_) => count + !id as usize,
    };
    let split = |at: usize| {
        let (column, threshold, decision) = (columns[at], thresholds[at], decisions[at]);
        let (rule, missing_left) = if decision & CATEGORICAL == 0 {
            numeric_rule(threshold, decision)
        } else {
            // Each set serves one split, so a small file cannot ask for a great many copies.
            let set = sets.get_mut(threshold as usize).and_then(Option::take);
            let set =
                set.ok_or_else(|| section.fault("threshold", "names no set of categories"))?;
            (categories.rule(column, set.into_iter()), false)
        };
        Ok(Split { column, rule, missing_left, left: child(lefts[at]), right: child(rights[at]) })
    };
    (0..count).map(split).collect()
}

// The bits of `decision_type`.
const CATEGORICAL: u8 = 1;
const DEFAULT_LEFT: u8 = 2;
const ZERO_IS_MISSING: u8 = 4;
const NAN_IS_MISSING: u8 = 8;

/// The rule, and whether NaN goes left.
fn numeric_rule(threshold: f64, decision: u8) -> (Rule, bool) {
    let threshold = match threshold {
        // LightGBM turns values this small into 0 before it compares them.
        t if (-LARGEST_ZERO..0.0).contains(&t) => (-LARGEST_ZERO).next_down(),
        t if (0.0..LARGEST_ZERO).contains(&t) => LARGEST_ZERO,
        // `inf` separates the missing values from all others.
        t => t.clamp(f64::MIN, f64::MAX),
    };
    let default_left = decision & DEFAULT_LEFT != 0;
    match decision & (ZERO_IS_MISSING | NAN_IS_MISSING) {
        ZERO_IS_MISSING => (Rule::NonZeroAtMost(threshold), default_left),
        NAN_IS_MISSING => (Rule::AtMost(threshold), default_left),
        // The column had no NaN in training, and LightGBM reads one as 0.
        _ => (Rule::AtMost(threshold), 0.0 <= threshold),
    }
}

/// The sets of categories, which are stored as bits in runs of 32-bit words.
fn category_sets(section: &Section<'_>) -> Result<Vec<Option<Vec<u32>>>, ImportError> {
    let count = section.count("num_cat")?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let bounds: Vec<usize> = section.list("cat_boundaries", count + 1)?;
    if !bounds.is_sorted() {
        return Err(section.fault("cat_boundaries", "does not ascend"));
    }
    let words: Vec<u32> = section.list("cat_threshold", bounds[count])?;
    let members = |run: &[usize]| {
        let bits = words[run[0]..run[1]].iter().flat_map(|w| (0..32).map(move |at| w >> at & 1));
        Some((0..=u32::MAX).zip(bits).filter(|&(_, bit)| bit == 1).map(|(code, _)| code).collect())
    };
    Ok(bounds.windows(2).map(members).collect())
}
