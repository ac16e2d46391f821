//! Numbers and feature values as text.

use std::fmt::{self, Display, Formatter};

/// A number as explanations show it: four significant digits or all the whole ones, and `missing`
/// for NaN. `{:+}` always shows the sign, and `{:#}` every digit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure(pub f64);

impl Display for Figure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let size = self.0.abs();
        let digits = match size {
            _ if size.is_nan() => return f.pad("missing"),
            0.0 => return f.pad("0"),
            1e-4..1e15 if f.alternate() => size.to_string(),
            _ if f.alternate() => format!("{size:e}"),
            1e-4..1e15 => {
                let decimals = (3.0 - size.log10().floor()).max(0.0) as usize;
                let text = format!("{size:.decimals$}");
                text.parse::<f64>().map_or(text, |rounded| rounded.to_string())
            }
            _ => format!("{size:.2e}"),
        };
        f.pad_integral(self.0 > 0.0, "", &digits)
    }
}

/// A feature's value: the name of its category if it has one, and otherwise its [`Figure`].
pub(crate) fn value_text(value: f64, category: Option<&str>) -> String {
    category.map_or_else(|| Figure(value).to_string(), String::from)
}
