//! Sums over groups of features that the user names.

use faultrank_core::{Columns, Groups};

/// The families in order of first appearance, and each one's total.
pub(crate) fn sum_by_family<F: Into<String>>(
    columns: &Columns,
    amounts: &[f64],
    mut family_of: impl FnMut(usize, &str) -> F,
) -> (Columns, Vec<f64>) {
    let named = columns.names().enumerate().map(|(column, name)| family_of(column, &name).into());
    let families: Vec<String> = named.collect();
    let members = Groups::from_ids(&families).members();
    let names = Columns::named(members.iter().map(|columns| &families[columns[0]]));
    let total = |columns: &Vec<usize>| columns.iter().map(|&column| amounts[column]).sum();
    (names.expect("groups have distinct ids"), members.iter().map(total).collect())
}
