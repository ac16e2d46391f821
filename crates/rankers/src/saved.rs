//! The saved form of a model: JSON that states its format and version.

use faultrank_core::saved::{Format, LoadError};

use crate::Model;

/// A file can state its number of columns without listing them, and callers allocate for each.
pub(crate) const MAX_COLUMNS: usize = 1 << 24;

/// Version 2 added columns with categories.
const MODEL: Format = Format { name: "faultrank-model", version: 2, oldest: 1 };

impl Model {
    /// The model as JSON, which every later release will load with the same scores.
    pub fn to_json(&self) -> String {
        MODEL.save(self)
    }

    /// Loads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the text is not a model, is from a later release, is cut short or damaged, or claims
    /// over 2²⁴ columns.
    pub fn from_json(text: &str) -> Result<Self, LoadError> {
        let model: Self = MODEL.load(text)?;
        if model.columns().len() > MAX_COLUMNS {
            return Err(MODEL.damaged(format_args!("it claims over {MAX_COLUMNS} columns")));
        }
        Ok(model)
    }
}
