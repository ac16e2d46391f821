//! What pandas and Hugging Face `datasets` note in a schema about its columns.

use arrow_schema::Schema;
use serde_json::Value;

/// The notes of both tools. Either may be absent.
pub(crate) struct Metadata {
    pandas: Value,
    hugging_face: Value,
}

impl Metadata {
    pub(crate) fn of(schema: &Schema) -> Self {
        let parse = |key| {
            let text = schema.metadata().get(key);
            text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(Value::Null)
        };
        Self { pandas: parse("pandas"), hugging_face: parse("huggingface") }
    }

    /// The name, start and step of an index of evenly spaced numbers, which pandas stores in no
    /// column. The default one, which only numbers the rows, is `None`.
    pub(crate) fn range_index(&self, rows: usize) -> Option<(&str, i64, i64)> {
        let range = &self.pandas["index_columns"][0];
        let name = range["name"].as_str().unwrap_or("");
        let (start, stop, step) =
            (range["start"].as_i64()?, range["stop"].as_i64()?, range["step"].as_i64()?);
        // Another tool may have filtered the rows and left the note as it was.
        let length = (stop as f64 - start as f64) / step as f64;
        let is_current = length.ceil() == rows as f64;
        (is_current && (name, start, step) != ("", 0, 1)).then_some((name, start, step))
    }

    /// The names of the classes of a `ClassLabel` column.
    pub(crate) fn class_names(&self, column: &str) -> Option<Vec<String>> {
        let names = self.hugging_face["info"]["features"][column]["names"].as_array()?;
        names.iter().map(|name| name.as_str().map(String::from)).collect()
    }
}
