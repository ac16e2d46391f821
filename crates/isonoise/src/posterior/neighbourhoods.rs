//! Divides a large suite into sets of similar tests.
//!
//! This keeps the time per question close to linear in the number of tests. It also lets a large
//! suite have a deeper failure condition than a small one could reveal.

use super::predicates::Set;
use crate::Suite;

/// The rows of each neighbourhood. None has more than fit in a [`Set`].
pub(super) fn divide(suite: &Suite) -> Vec<Vec<usize>> {
    let (mut open, mut done) = (vec![(0..suite.tests().len()).collect::<Vec<_>>()], Vec::new());
    while let Some(rows) = open.pop() {
        if rows.len() <= Set::BITS as usize {
            done.push(rows);
            continue;
        }
        let cuts = (0..=suite.inputs().len()).map(|column| best_cut(suite, rows.clone(), column));
        if let Some((_, mut left, at)) = cuts.min_by(|a, b| a.0.total_cmp(&b.0)) {
            let right = left.split_off(at);
            open.extend([left, right]);
        }
    }
    done
}

/// Sorts rows by a column, and finds the cut with the least Gini impurity that leaves at least a
/// quarter on each side. Returns that impurity, the sorted rows and the cut's position.
fn best_cut(suite: &Suite, mut rows: Vec<usize>, column: usize) -> (f64, Vec<usize>, usize) {
    let value = |row: usize| suite.tests()[row].values()[column];
    let fails = |&row: &usize| f64::from(suite.labels()[row].is_fail());
    let impurity = |failing: f64, count: usize| failing * (1.0 - failing / count as f64);
    rows.sort_by_key(|&row| value(row));

    let (count, failing) = (rows.len(), rows.iter().map(fails).sum::<f64>());
    // If the middle half is all one value, there is no better place than the middle.
    let (mut best, mut failing_left) = ((f64::INFINITY, count / 2), 0.0);
    for at in 1..=count - count / 4 {
        failing_left += fails(&rows[at - 1]);
        let after = impurity(failing_left, at) + impurity(failing - failing_left, count - at);
        if at >= count / 4 && after < best.0 && value(rows[at - 1]) != value(rows[at]) {
            best = (after, at);
        }
    }
    (best.0, rows, best.1)
}
