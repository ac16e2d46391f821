//! The scores against independent tools, a plain implementation, and known traps.

mod ensemble;
mod pitfalls;
mod plain;
mod reference;

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], relative: f64, absolute: f64) {
    assert_eq!(found.len(), expected.len());
    for (row, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_near = (found - expected).abs() <= relative * expected.abs() + absolute;
        assert!(is_near || found == expected, "row {row}: {found:e} is not {expected:e}");
    }
}
