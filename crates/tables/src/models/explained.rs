//! The explanations of a table's rows, and their text.

use std::fmt;

use faultrank_core::text::harmless;
use faultrank_explain::{ClassExplanations, Explanation};
use serde::Serialize;

use crate::results::{self, Records};

/// The rows that are printed unless some were chosen.
const SHOWN: usize = 5;

/// The explanations of a table's rows.
///
/// It prints the rows that were chosen, or else the five highest and what matters overall. Of
/// several classes, it prints each row's highest.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explained {
    /// Each explained row's id.
    pub ids: Vec<String>,
    /// Those rows' explanations, class by class.
    pub classes: Vec<ClassExplanations>,
    #[serde(skip)]
    pub(super) were_chosen: bool,
}

impl Explained {
    /// `id,baseline` and each feature's contribution. A multiclass model has a line for each row and
    /// class, with `class` after the id.
    pub fn records(&self) -> Records<'_> {
        results::model::explanations(&self.ids, &self.classes)
    }

    /// The class with the highest score for a row, and its explanation.
    fn highest(&self, row: usize) -> Option<(Option<usize>, &Explanation)> {
        let all = self.classes.iter().map(|own| (own.class, &own.explanations[row]));
        all.min_by(|a, b| b.1.score().total_cmp(&a.1.score()))
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows =
            self.ids.iter().enumerate().filter_map(|(row, id)| Some((id, self.highest(row)?)));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|(_, (_, a)), (_, (_, b))| b.score().total_cmp(&a.score()));
        let shown = if self.were_chosen { rows.len() } else { SHOWN };
        for (id, (class, explanation)) in rows.iter().take(shown) {
            write!(f, "Row {}", harmless(id))?;
            if let Some(class) = class {
                write!(f, ", class {class}")?;
            }
            write!(f, "\n{explanation}\n\n")?;
        }
        if shown < rows.len() {
            for class in &self.classes {
                write!(f, "{class}\n\n")?;
            }
            let total = rows.len();
            write!(f, "These are the {shown} highest scores of {total}. ")?;
            f.write_str("Choose rows with --id, or get all with --format csv.")?;
        }
        Ok(())
    }
}
