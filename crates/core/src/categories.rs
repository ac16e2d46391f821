//! The values of a categorical column, and how another table's values are matched to them.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The distinct values of a categorical column. Cheap to clone.
///
/// In a matrix, the column holds each row's *code*: the position of its value here, or NaN for a
/// missing one. Two tables may give one value different codes, and
/// [`Features::align`](crate::Features::align) translates between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Categories(Arc<Index>);

#[derive(Debug)]
struct Index {
    names: Vec<String>,
    is_text: bool,
    by_name: HashMap<String, usize>,
    /// The codes of the names that spell each number, by the number's bits.
    by_number: HashMap<u64, Vec<usize>>,
}

/// The saved form.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Saved {
    Texts(Vec<String>),
    Numbers(Vec<String>),
}

impl Categories {
    /// Categories of text, in the order of their codes. `1.1` and `1.10` are different ones.
    ///
    /// # Errors
    /// If a name repeats.
    pub fn texts(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        Saved::Texts(names.into_iter().map(Into::into).collect()).try_into()
    }

    /// Categories that are numbers or truth values, in the order of their codes. They match any
    /// spelling of the same number, and `true` and `false` are 1 and 0.
    ///
    /// # Errors
    /// If a name repeats.
    pub fn numbers(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        Saved::Numbers(names.into_iter().map(Into::into).collect()).try_into()
    }

    /// The sorted categories of a column of text, and each cell's code. `None` is a missing value.
    pub fn encode<'a>(cells: impl IntoIterator<Item = Option<&'a str>>) -> (Self, Vec<f64>) {
        // Each cell is hashed once, to a provisional code in order of first appearance.
        let mut provisional_codes: HashMap<&str, usize> = HashMap::new();
        let mut provisional = Vec::new();
        for cell in cells {
            let next = provisional_codes.len();
            provisional.push(cell.map(|name| *provisional_codes.entry(name).or_insert(next)));
        }
        // The final codes are in sorted order, so that they do not depend on the order of the rows.
        let mut sorted: Vec<(&str, usize)> = provisional_codes.into_iter().collect();
        sorted.sort_unstable();
        let mut final_codes = vec![0.0; sorted.len()];
        for (code, &(_, provisional)) in sorted.iter().enumerate() {
            final_codes[provisional] = code as f64;
        }
        let codes = provisional.iter().map(|cell| cell.map_or(f64::NAN, |code| final_codes[code]));
        let names = Self::texts(sorted.iter().map(|&(name, _)| name));
        (names.expect("the keys of a map are distinct"), codes.collect())
    }

    /// The names, in the order of their codes.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// Whether the categories are text, and not numbers or truth values.
    pub fn is_text(&self) -> bool {
        self.0.is_text
    }

    /// Whether no category spells a number. A number given for such a column can only be a code.
    pub fn are_words(&self) -> bool {
        self.0.by_number.is_empty()
    }

    /// The category that a matrix value stands for: `None` for NaN, or for a number that is no code.
    #[inline]
    pub fn position(&self, value: f64) -> Option<usize> {
        let code = value as usize;
        (code as f64 == value && code < self.0.names.len()).then_some(code)
    }

    /// The name that a matrix value stands for.
    pub fn name(&self, value: f64) -> Option<&str> {
        Some(&self.0.names[self.position(value)?])
    }

    /// The code of the category with exactly this name.
    pub fn code(&self, name: &str) -> Option<usize> {
        self.0.by_name.get(name).copied()
    }

    /// The code here of each of the `given` categories; `None` for one that is unseen.
    ///
    /// Names match exactly. Failing that, they match as numbers if either side is known to hold
    /// numbers, or if every given name is spelled as programs write numbers. So a postcode `01067`
    /// is found after a program has saved it as `1067.0`, but version `1.10` is never `1.1`.
    ///
    /// # Errors
    /// If a given number could be either of two categories.
    pub fn codes_of(&self, given: &Self) -> Result<Vec<Option<usize>>, Error> {
        let as_numbers = !self.is_text()
            || !given.is_text()
            || given.names().iter().all(|name| Self::is_plain_number(name));
        let mut codes = Vec::with_capacity(given.names().len());
        for name in given.names() {
            codes.push(match (self.code(name), Self::number(name)) {
                (None, Some(number)) if as_numbers => self.code_of_number(number)?,
                (code, _) => code,
            });
        }
        Ok(codes)
    }

    /// The code of the category that spells this number, if there is one.
    ///
    /// # Errors
    /// If two do, such as `7` and `07`.
    pub fn code_of_number(&self, number: f64) -> Result<Option<usize>, Error> {
        let find = |number: f64| self.0.by_number.get(&key(number));
        // A single-precision category such as 0.1 is saved by a model in full, but by a table short.
        let rounded = || find(f64::from(number as f32)).filter(|_| number.fract() != 0.0);
        match find(number).or_else(rounded).map(Vec::as_slice) {
            Some(&[first, second, ..]) => {
                let [first, second] = [first, second].map(|code| self.0.names[code].clone());
                Err(Error::AmbiguousCategory { number, first, second })
            }
            codes => Ok(codes.map(|codes| codes[0])),
        }
    }

    /// Whether a program that held this name as a number or a truth value would write it so.
    pub fn is_plain_number(name: &str) -> bool {
        let digits = name.strip_suffix(".0").unwrap_or(name);
        let is_word = name.starts_with(char::is_alphabetic);
        Self::number(name).is_some_and(|number| is_word || digits == number.to_string())
    }

    /// The number that a name spells, if any. `true` and `false`, in any case, are 1 and 0.
    pub fn number(name: &str) -> Option<f64> {
        match name.trim() {
            word if word.eq_ignore_ascii_case("true") => Some(1.0),
            word if word.eq_ignore_ascii_case("false") => Some(0.0),
            digits => digits.parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }
}

/// A number as the key of a map. Adding zero turns −0 into +0.
fn key(number: f64) -> u64 {
    (number + 0.0).to_bits()
}

impl PartialEq for Categories {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.is_text() == other.is_text() && self.names() == other.names())
    }
}

impl Eq for Categories {}

impl TryFrom<Saved> for Categories {
    type Error = Error;

    fn try_from(listed: Saved) -> Result<Self, Error> {
        let is_text = matches!(listed, Saved::Texts(_));
        let (Saved::Texts(names) | Saved::Numbers(names)) = listed;
        let mut by_name = HashMap::with_capacity(names.len());
        let mut by_number: HashMap<u64, Vec<usize>> = HashMap::new();
        for (code, name) in names.iter().enumerate() {
            if by_name.insert(name.clone(), code).is_some() {
                return Err(Error::DuplicateCategory { name: name.clone() });
            }
            if let Some(number) = Self::number(name) {
                by_number.entry(key(number)).or_default().push(code);
            }
        }
        Ok(Self(Arc::new(Index { names, is_text, by_name, by_number })))
    }
}

impl From<Categories> for Saved {
    fn from(categories: Categories) -> Self {
        let names = categories.names().to_vec();
        if categories.is_text() { Self::Texts(names) } else { Self::Numbers(names) }
    }
}
