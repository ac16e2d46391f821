//! One tree of a LightGBM model.

use super::text::Section;
use crate::import::assemble::assemble;
use crate::import::error::ImportError;
use crate::tree::LARGEST_ZERO;
use crate::{Node, NodeStats, Rule, Split, Tree};

pub(super) fn read_tree(number: usize, section: &Section<'_>) -> Result<Tree, ImportError> {
    if section.get("is_linear").is_some_and(|flag| flag != "0") {
        return Err(ImportError::Unsupported { tool: "LightGBM", what: "linear trees".into() });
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
    let questions = read_splits(section, splits)?;
    assemble(number, splits + leaves, |node| {
        let stats = NodeStats { cover: covers[node], gain: gains.get(node).map_or(0.0, |g| *g) };
        Ok(match questions.get(node) {
            Some(split) => (Node::Split(split.clone()), stats),
            None => (Node::Leaf(values[node - splits]), stats),
        })
    })
}

/// A tree's splits. Their children count the splits first, and then the leaves.
fn read_splits(section: &Section<'_>, count: usize) -> Result<Vec<Split>, ImportError> {
    let columns: Vec<usize> = section.list("split_feature", count)?;
    let thresholds: Vec<f64> = section.list("threshold", count)?;
    let decisions: Vec<u8> = section.list("decision_type", count)?;
    let lefts: Vec<i32> = section.list("left_child", count)?;
    let rights: Vec<i32> = section.list("right_child", count)?;
    let mut sets = category_sets(section)?;
    let mut splits = Vec::with_capacity(count);
    for at in 0..count {
        let (column, threshold, decision) = (columns[at], thresholds[at], decisions[at]);
        let (rule, missing_left) = if decision & CATEGORICAL == 0 {
            numeric_rule(threshold, decision)
        } else {
            // Each set serves one split, so a small file cannot ask for a great many copies.
            let set = sets.get_mut(threshold as usize).and_then(Option::take);
            let set =
                set.ok_or_else(|| section.fault("threshold", "names no set of categories"))?;
            (Rule::OneOf(set.into()), false)
        };
        let (left, right) = (node_of(lefts[at], count), node_of(rights[at], count));
        splits.push(Split { column, rule, missing_left, left, right });
    }
    Ok(splits)
}

/// The position of a child, in a tree with so many `splits`. LightGBM writes leaf n as −n − 1.
fn node_of(child: i32, splits: usize) -> usize {
    match usize::try_from(child) {
        Ok(split) if split < splits => split,
        // No node has this position, so the tree is refused.
        Ok(_) => usize::MAX,
        Err(_) => splits + !child as usize,
    }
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
    Ok(bounds.windows(2).map(|ends| Some(set_bits(&words[ends[0]..ends[1]]))).collect())
}

fn set_bits(words: &[u32]) -> Vec<u32> {
    let bits = words.iter().flat_map(|word| (0..32).map(move |at| word >> at & 1));
    (0..=u32::MAX).zip(bits).filter(|&(_, bit)| bit == 1).map(|(code, _)| code).collect()
}
