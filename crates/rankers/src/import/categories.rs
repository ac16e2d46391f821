//! Columns that were trained as a data frame's categories.
//!
//! The tools' splits hold a category's position in the frame's list, while a user's table holds the
//! category itself. A column of whole numbers stays numeric, and its splits are rewritten to hold
//! those numbers. Any other becomes a categorical column, whose codes are the positions.

use std::collections::HashMap;

use faultrank_core::Categories;

use super::error::ImportError;
use crate::{Node, Rule, Split, Tree};

/// The most categories that rewriting may list in all of a model's splits.
const MAX_LISTED: usize = 1 << 27;

/// One column's categories, in the order of their positions.
pub(super) struct SavedCategories {
    categories: Categories,
    /// Their values, if all are whole numbers that fit.
    whole_numbers: Option<Vec<u32>>,
}

impl SavedCategories {
    pub(super) fn new(categories: Categories) -> Self {
        let numbers = categories.names().iter().map(|name| whole_number(name));
        let whole_numbers = numbers.collect::<Option<_>>().filter(|_| !categories.is_text());
        Self { categories, whole_numbers }
    }

    pub(super) fn categories(&self) -> &Categories {
        &self.categories
    }

    /// The categories that the model's column carries; `None` if it stays numeric.
    pub(super) fn for_column(&self) -> Option<Categories> {
        self.whole_numbers.is_none().then(|| self.categories.clone())
    }

    /// Whether they are 0, 1, 2, …, so that it does not matter to which column they belong.
    pub(super) fn are_positions(&self) -> bool {
        let numbers = self.whole_numbers.as_ref();
        numbers.is_some_and(|numbers| numbers.iter().zip(0..).all(|(&number, at)| number == at))
    }
}

/// Truth values are left out, so that explanations can show them by name.
fn whole_number(name: &str) -> Option<u32> {
    let number: f64 = name.parse().ok()?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

/// Makes the trees' splits fit the values that their columns will hold.
///
/// XGBoost compares its `missing` value with the positions, so the category there goes as missing.
pub(super) fn rewrite(
    trees: &mut [Tree],
    lists: &[(usize, SavedCategories)],
    missing: Option<f64>,
) -> Result<(), ImportError> {
    let lists: HashMap<usize, _> = lists.iter().map(|(column, list)| (*column, list)).collect();
    let mut listed = 0;
    for tree in trees {
        if !tree.splits().any(|(split, _)| lists.contains_key(&split.column)) {
            continue;
        }
        let mut nodes = tree.nodes().to_vec();
        for node in &mut nodes {
            let Node::Split(split) = node else { continue };
            let Some(list) = lists.get(&split.column) else { continue };
            if let Some(position) = missing.and_then(|value| list.categories.position(value)) {
                send_as_missing(split, position as u32);
            }
            if let Some(numbers) = &list.whole_numbers {
                listed += hold_numbers(split, numbers);
            }
            if listed > MAX_LISTED {
                return Err(ImportError::damaged("its splits list over 2²⁷ categories"));
            }
        }
        *tree = Tree::new(nodes, tree.stats().to_vec())?;
    }
    Ok(())
}

fn send_as_missing(split: &mut Split, position: u32) {
    let Rule::OneOf(positions) = &mut split.rule else { return };
    let mut kept: Vec<u32> = positions.iter().copied().filter(|&own| own != position).collect();
    kept.extend(split.missing_left.then_some(position));
    kept.sort_unstable();
    *positions = kept.into();
}

/// Rewrites a split on positions as one on `numbers`, and returns how many it then lists.
///
/// It lists the side away from missing values, so that an unseen number goes as they do.
fn hold_numbers(split: &mut Split, numbers: &[u32]) -> usize {
    let mut listed: Vec<u32> = match &split.rule {
        Rule::OneOf(positions) if !split.missing_left => {
            positions.iter().filter_map(|&at| numbers.get(at as usize).copied()).collect()
        }
        _ => {
            let is_away = |&at: &usize| split.goes_left(at as f64) != split.missing_left;
            (0..numbers.len()).filter(is_away).map(|at| numbers[at]).collect()
        }
    };
    if split.missing_left {
        std::mem::swap(&mut split.left, &mut split.right);
        split.missing_left = false;
    }
    listed.sort_unstable();
    let count = listed.len();
    split.rule = Rule::OneOf(listed.into());
    count
}
