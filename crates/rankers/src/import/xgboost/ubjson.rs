//! Universal Binary JSON (draft 12), which XGBoost saves by default.
//!
//! Each value starts with a marker byte, and numbers are big-endian. An array or an object may state
//! its count after `#`, and before that one marker for all its values after `$`. A count is never
//! allocated for: every value takes at least a byte, so a false one runs into the end of the file.

use std::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::import::error::ImportError;

/// XGBoost's files nest about eight deep.
const MAX_NESTING: usize = 64;

/// Whether the bytes start as an object whose first key has a binary length, which JSON's never has.
pub(super) fn is_object(bytes: &[u8]) -> bool {
    matches!(bytes, [b'{', b'L' | b'l' | b'I', 0, ..] | [b'{', b'i' | b'U', ..=31, ..])
}

pub(super) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ImportError> {
    let mut input = Input { rest: bytes, depth: 0 };
    let value = input.value(None).and_then(T::deserialize);
    let position = bytes.len() - input.rest.len();
    match value {
        Ok(_) if position < bytes.len() => {
            Err(ImportError::damaged(format!("it goes on after its end, at byte {position}")))
        }
        Ok(value) => Ok(value),
        Err(Fault::End) => Err(ImportError::TruncatedBinary { bytes: bytes.len() }),
        Err(fault) => Err(ImportError::damaged(format!("{fault} at byte {position}"))),
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("it ends early")]
    End,
    #[error("{0}")]
    Invalid(String),
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Invalid(message.to_string())
    }
}

fn invalid<T>(message: &str) -> Result<T, Fault> {
    Err(Fault::Invalid(message.into()))
}

struct Input<'de> {
    rest: &'de [u8],
    depth: usize,
}

impl<'de> Input<'de> {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(Fault::End)?;
        self.rest = rest;
        Ok(*bytes)
    }

    fn marker(&mut self) -> Result<u8, Fault> {
        self.bytes().map(|[marker]| marker)
    }

    /// Passes over the next byte if it is this marker.
    fn take(&mut self, marker: u8) -> bool {
        self.rest.first() == Some(&marker) && self.marker().is_ok()
    }

    fn integer(&mut self, marker: u8) -> Result<i64, Fault> {
        Ok(match marker {
            b'i' => i8::from_be_bytes(self.bytes()?).into(),
            b'U' => u8::from_be_bytes(self.bytes()?).into(),
            b'I' => i16::from_be_bytes(self.bytes()?).into(),
            b'l' => i32::from_be_bytes(self.bytes()?).into(),
            b'L' => i64::from_be_bytes(self.bytes()?),
            _ => return invalid("an unknown marker"),
        })
    }

    fn length(&mut self) -> Result<usize, Fault> {
        let marker = self.marker()?;
        usize::try_from(self.integer(marker)?).or_else(|_| invalid("an impossible length"))
    }

    fn text(&mut self) -> Result<&'de str, Fault> {
        let length = self.length()?;
        let bytes = self.rest.split_off(..length).ok_or(Fault::End)?;
        str::from_utf8(bytes).or_else(|_| invalid("text that is not UTF-8"))
    }

    /// The next value. Its marker is read unless its container has a `shared` one.
    fn value(&mut self, shared: Option<u8>) -> Result<Value<'_, 'de>, Fault> {
        let marker = shared.map_or_else(|| self.marker(), Ok)?;
        Ok(Value { input: self, marker })
    }

    /// Hands an array's or an object's items to `visit`. `end` closes one that states no count.
    fn container<T>(
        &mut self,
        end: u8,
        visit: impl FnOnce(Items<'_, 'de>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.depth == MAX_NESTING {
            return invalid("more than 64 levels of nesting");
        }
        let shared = if self.take(b'$') { Some(self.marker()?) } else { None };
        let left = if self.take(b'#') { Some(self.length()?) } else { None };
        if matches!(shared, Some(b'Z' | b'T' | b'F')) {
            return invalid("a list of values that take no bytes");
        }
        self.depth += 1;
        let value = visit(Items { input: self, shared, left, end });
        self.depth -= 1;
        value
    }
}

/// A value whose marker has been read.
struct Value<'a, 'de> {
    input: &'a mut Input<'de>,
    marker: u8,
}

impl<'de> de::Deserializer<'de> for Value<'_, 'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Self { input, marker } = self;
        match marker {
            b'Z' => visitor.visit_unit(),
            b'T' | b'F' => visitor.visit_bool(marker == b'T'),
            b'd' => visitor.visit_f32(f32::from_be_bytes(input.bytes()?)),
            b'D' => visitor.visit_f64(f64::from_be_bytes(input.bytes()?)),
            b'S' => visitor.visit_borrowed_str(input.text()?),
            b'[' => input.container(b']', |items| visitor.visit_seq(items)),
            b'{' => input.container(b'}', |items| visitor.visit_map(items)),
            _ => visitor.visit_i64(input.integer(marker)?),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.marker == b'Z' { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// What remains of an array or an object.
struct Items<'a, 'de> {
    input: &'a mut Input<'de>,
    shared: Option<u8>,
    left: Option<usize>,
    end: u8,
}

impl Items<'_, '_> {
    /// Moves on to the next item, and says whether there is one.
    fn advance(&mut self) -> bool {
        match &mut self.left {
            Some(0) => false,
            Some(left) => {
                *left -= 1;
                true
            }
            None => !self.input.take(self.end),
        }
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if !self.advance() {
            return Ok(None);
        }
        seed.deserialize(self.input.value(self.shared)?).map(Some)
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if !self.advance() {
            return Ok(None);
        }
        seed.deserialize(BorrowedStrDeserializer::new(self.input.text()?)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.input.value(self.shared)?)
    }
}
