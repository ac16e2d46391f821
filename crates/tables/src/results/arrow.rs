//! Results as Arrow arrays, for Parquet files and data frames.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{Field, Schema};

use super::records::{Records, Value};

impl Records<'_> {
    /// The rows as one batch. Each column has the narrowest type that holds all of its values, and
    /// one with none is of numbers.
    ///
    /// # Panics
    /// If there are no columns.
    pub fn to_batch(&self) -> RecordBatch {
        let column = |column: usize| array(&Vec::from_iter(self.rows().map(|row| &row[column])));
        let arrays: Vec<ArrayRef> = (0..self.header().len()).map(column).collect();
        let field =
            |(name, array): (&String, &ArrayRef)| Field::new(name, array.data_type().clone(), true);
        let schema = Schema::new(Vec::from_iter(self.header().iter().zip(&arrays).map(field)));
        RecordBatch::try_new(schema.into(), arrays).expect("every column has a value in each row")
    }
}

fn array(values: &[&Value<'_>]) -> ArrayRef {
    let has_any = values.iter().any(|value| **value != Value::Missing);
    if has_any && let Some(integers) = every(values, integer) {
        Arc::new(Int64Array::from(integers))
    } else if let Some(numbers) = every(values, number) {
        Arc::new(Float64Array::from(numbers))
    } else if let Some(truths) = every(values, truth) {
        Arc::new(BooleanArray::from(truths))
    } else {
        Arc::new(StringArray::from_iter(values.iter().map(|value| text(value))))
    }
}

/// All the values as `T`, unless one that is present is no `T`.
fn every<T>(values: &[&Value<'_>], convert: fn(&Value<'_>) -> Option<T>) -> Option<Vec<Option<T>>> {
    let cell = |value: &&Value<'_>| match value {
        Value::Missing => Some(None),
        present => convert(present).map(Some),
    };
    values.iter().map(cell).collect()
}

fn integer(value: &Value<'_>) -> Option<i64> {
    if let Value::Integer(integer) = *value { Some(integer) } else { None }
}

fn number(value: &Value<'_>) -> Option<f64> {
    if let Value::Number(number) = *value { Some(number) } else { integer(value).map(|n| n as f64) }
}

fn truth(value: &Value<'_>) -> Option<bool> {
    if let Value::Bool(truth) = *value { Some(truth) } else { None }
}

fn text<'v>(value: &'v Value<'_>) -> Option<std::borrow::Cow<'v, str>> {
    match value {
        Value::Text(text) => Some(text.as_ref().into()),
        Value::Integer(integer) => Some(integer.to_string().into()),
        Value::Number(number) => Some(number.to_string().into()),
        Value::Bool(truth) => Some(truth.to_string().into()),
        Value::Missing => None,
    }
}
