//! Self-contained HTML reports and SVG charts for faultrank's results.
//!
//! A [`Page`] is one file with no scripts and no outside resources. It follows the reader's light or
//! dark setting and fits a phone. All text is escaped, and there is no way to add raw markup.
//!
//! ```
//! use faultrank_report::chart::{Line, LineChart};
//! use faultrank_report::{Headline, Page};
//!
//! let curve = LineChart::new("Tests run", "Failures found")
//!     .line(Line::new("ranked", [(0.0, 0.0), (10.0, 8.0), (100.0, 9.0)]));
//! let mut page = Page::new("Nightly build");
//! page.headlines([Headline::new("8 of 9", "failures in the first ten tests")])
//!     .section("Detection")
//!     .figure(&curve, "Higher is better.");
//! assert!(page.to_html().contains("<svg"));
//! ```

mod cards;
pub mod chart;
pub mod explain;
mod format;
pub mod history;
pub mod inputs;
pub mod labels;
mod page;
mod table;
#[cfg(test)]
mod tests;

pub use page::{Headline, Page};
use table::{Cell, Table};
