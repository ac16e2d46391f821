//! Numbers and feature values as text.

use std::fmt::{self, Display, Formatter};

use faultrank_core::text::{Precision, rounded};

/// A number as explanations show it: four significant digits or all the whole ones, and `missing`
/// for NaN. `{:+}` always shows the sign, and `{:#}` every digit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure(pub f64);

impl Display for Figure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let size = self.0.abs();
        if size.is_nan() {
            return f.pad("missing");
        }
        if size == 0.0 {
            return f.pad("0");
        }
        let digits = match (f.alternate(), size) {
            (true, 1e-4..1e15) => size.to_string(),
            (true, _) => format!("{size:e}"),
            (false, _) => without_trailing_zeros(rounded(size, Precision::Significant(4))),
        };
        f.pad_integral(self.0 > 0.0, "", &digits)
    }
}

fn without_trailing_zeros(digits: String) -> String {
    if digits.contains('e') || !digits.contains('.') {
        return digits;
    }
    digits.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A feature's value: the name of its category if it has one, and otherwise its [`Figure`].
pub(crate) fn value_text(value: f64, category: Option<&str>) -> String {
    category.map_or_else(|| Figure(value).to_string(), String::from)
}
