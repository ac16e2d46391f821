//! Divides a large suite into sets of similar tests.
//!
//! This keeps the time per question close to linear in the number of tests. It also lets a large
//! suite have a deeper failure condition than a small one could reveal.

use super::predicates::Set;
use crate::Suite;

/// The rows of each neighbourhood. None has more than fit in a [`Set`].
pub(super) fn divide(suite: &Suite) -> Vec<Vec<usize>> {
    let mut open = vec![Vec::from_iter(0..suite.tests().len())];
    let mut done = Vec::new();
    while let Some(rows) = open.pop() {
        if rows.len() <= Set::BITS as usize {
            done.push(rows);
            continue;
        }
        let cuts = (0..=suite.inputs().len()).map(|column| best_cut(suite, rows.clone(), column));
        if let Some(best) = cuts.min_by(|a, b| a.impurity.total_cmp(&b.impurity)) {
            let (left, right) = best.sorted_rows.split_at(best.left_count);
            open.extend([left.to_vec(), right.to_vec()]);
        }
    }
    done
}

/// Some rows in the order of one column, and where to divide them.
struct Cut {
    sorted_rows: Vec<usize>,
    left_count: usize,
    /// The Gini impurity of the two sides, weighted by their sizes.
    impurity: f64,
}

/// The cut with the least impurity that leaves at least a quarter of the rows on each side.
fn best_cut(suite: &Suite, mut rows: Vec<usize>, column: usize) -> Cut {
    let value = |row: usize| suite.tests()[row].values()[column];
    let fails = |&row: &usize| f64::from(suite.labels()[row].is_fail());
    let gini = |failing: f64, count: usize| failing * (1.0 - failing / count as f64);
    rows.sort_by_key(|&row| value(row));

    let count = rows.len();
    let failing: f64 = rows.iter().map(fails).sum();
    // If the middle half is all one value, there is no better place than the middle.
    let mut left_count = count / 2;
    let mut impurity = f64::INFINITY;
    let mut failing_left = 0.0;
    for at in 1..=count - count / 4 {
        failing_left += fails(&rows[at - 1]);
        let here = gini(failing_left, at) + gini(failing - failing_left, count - at);
        if at >= count / 4 && here < impurity && value(rows[at - 1]) != value(rows[at]) {
            left_count = at;
            impurity = here;
        }
    }
    Cut { sorted_rows: rows, left_count, impurity }
}
