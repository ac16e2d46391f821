//! A result as rows of typed values.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

/// One cell of a result. Make it with `into()`; `None` and NaN become [`Missing`](Self::Missing).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// Text, which a spreadsheet will never run.
    Text(Cow<'a, str>),
    /// An exact whole number.
    Integer(i64),
    /// A number, written with the fewest digits that read back as the same `f64`.
    Number(f64),
    /// `true` or `false`.
    Bool(bool),
    /// An empty cell, or `null`.
    Missing,
}

impl Value<'_> {
    /// The same value, with its own copy of any text.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Integer(integer) => Value::Integer(integer),
            Self::Number(number) => Value::Number(number),
            Self::Bool(truth) => Value::Bool(truth),
            Self::Missing => Value::Missing,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $conversion:expr;)+) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($value: $source) -> Self {
                $conversion
            }
        }
    )+};
}

value_from! {
    &'a str => |text| Self::Text(text.into());
    &'a String => |text| Self::Text(text.into());
    String => |text| Self::Text(text.into());
    Cow<'a, str> => |text| Self::Text(text);
    bool => |truth| Self::Bool(truth);
    i64 => |integer| Self::Integer(integer);
    i32 => |integer| Self::Integer(integer.into());
    u32 => |integer| Self::Integer(integer.into());
    u64 => |count| count.try_into().map_or(Self::Number(count as f64), Self::Integer);
    usize => |count| (count as u64).into();
    f64 => |number| if number.is_nan() { Self::Missing } else { Self::Number(number) };
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

/// A table of results. It displays as aligned columns, and serialises as an object for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Records<'a> {
    header: Vec<String>,
    values: Vec<Value<'a>>,
}

impl<'a> Records<'a> {
    /// A table with these columns and no rows.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), values: Vec::new() }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// If there is not one value for each column.
    pub fn push(&mut self, row: impl IntoIterator<Item = Value<'a>>) {
        let before = self.values.len();
        self.values.extend(row);
        assert_eq!(self.values.len() - before, self.header.len(), "one value for each column");
    }

    /// The columns' names.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Value<'a>]> + Clone {
        self.values.chunks(self.header.len().max(1))
    }

    /// Each row as something that serialises as an object.
    pub fn objects(&self) -> impl Iterator<Item = impl Serialize> {
        self.rows().map(|values| Object { names: &self.header, values })
    }
}

struct Object<'r> {
    names: &'r [String],
    values: &'r [Value<'r>],
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.names.iter().zip(self.values))
    }
}

impl Serialize for Records<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.objects())
    }
}
