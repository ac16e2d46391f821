//! The conversions to a [`Number`] that can fail.

use std::num::IntErrorKind;
use std::str::FromStr;

use crate::{Error, Number};

impl TryFrom<f64> for Number {
    type Error = Error;

    fn try_from(real: f64) -> Result<Self, Error> {
        Self::finite(real).ok_or_else(|| Error::NotANumber { text: real.to_string() })
    }
}

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let digits = match text.split_once('.') {
            Some((digits, zeros)) if zeros.bytes().all(|byte| byte == b'0') => digits,
            _ => text,
        };
        let shown = || text.chars().take(60).collect();
        match digits.parse::<i128>().map_err(|error| *error.kind()) {
            Ok(whole) => Ok(whole.into()),
            Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow)
                if digits.bytes().skip(1).all(|byte| byte.is_ascii_digit()) =>
            {
                Err(Error::TooLarge { text: shown() })
            }
            Err(_) => (text.parse::<f64>().ok())
                .and_then(|real| real.try_into().ok())
                .ok_or_else(|| Error::NotANumber { text: shown() }),
        }
    }
}

impl TryFrom<String> for Number {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
