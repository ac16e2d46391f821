//! One column of Arrow arrays.

use std::sync::OnceLock;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use super::values;

/// A column in the chunks that it came in. What is asked of it cell by cell is converted once.
#[derive(Debug)]
pub(crate) struct Typed {
    pub(crate) kind: DataType,
    pub(crate) chunks: Vec<ArrayRef>,
    /// What the numbers 0, 1, 2, … stand for, if the file says.
    pub(crate) value_names: Option<Vec<String>>,
    /// The row after each chunk's last.
    ends: Vec<usize>,
    /// For each chunk of a dictionary, each row's key.
    keys: OnceLock<Vec<Vec<usize>>>,
    texts: OnceLock<Vec<String>>,
    numbers: OnceLock<Vec<f64>>,
}

impl Typed {
    pub(crate) fn new(kind: DataType, mut chunks: Vec<ArrayRef>) -> Self {
        chunks.retain(|chunk| !chunk.is_empty());
        let mut ends = Vec::new();
        for chunk in &chunks {
            ends.push(ends.last().unwrap_or(&0) + chunk.len());
        }
        Self {
            kind,
            chunks,
            value_names: None,
            ends,
            keys: OnceLock::new(),
            texts: OnceLock::new(),
            numbers: OnceLock::new(),
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub(crate) fn first_rows(&self, rows: usize) -> Self {
        let starts = std::iter::once(0).chain(self.ends.iter().copied());
        let needed = self.chunks.iter().zip(starts).take_while(|&(_, start)| start < rows);
        let chunks = needed.map(|(chunk, start)| chunk.slice(0, chunk.len().min(rows - start)));
        Self::new(self.kind.clone(), chunks.collect())
    }

    pub(crate) fn text(&self, row: usize) -> &str {
        if let Some(texts) = self.texts.get() {
            return &texts[row];
        }
        self.string(row).unwrap_or_else(|| {
            let convert = || self.chunks.iter().flat_map(|chunk| values::texts(chunk)).collect();
            &self.texts.get_or_init(convert)[row]
        })
    }

    /// The cell itself, with no copy, if the column holds strings or a dictionary of them.
    fn string(&self, row: usize) -> Option<&str> {
        let index = self.ends.partition_point(|&end| end <= row);
        let chunk = &self.chunks[index];
        let chunk_start = self.ends[index] - chunk.len();
        let row = row - chunk_start;
        match chunk.as_any_dictionary_opt() {
            Some(_) if chunk.is_null(row) => Some(""),
            Some(dictionary) => values::string(dictionary.values(), self.keys()[index][row]),
            None => values::string(chunk, row),
        }
    }

    fn keys(&self) -> &[Vec<usize>] {
        fn of_chunk(chunk: &ArrayRef) -> Vec<usize> {
            let dictionary = chunk.as_any_dictionary();
            if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() }
        }
        self.keys.get_or_init(|| self.chunks.iter().map(of_chunk).collect())
    }

    /// Every value, if the column is numeric.
    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        let convert = || {
            let mut numbers = vec![0.0; self.rows()];
            for (chunk, &end) in self.chunks.iter().zip(&self.ends) {
                values::write_numbers(chunk, &mut numbers[end - chunk.len()..end]);
            }
            numbers
        };
        values::is_numeric(&self.kind).then(|| self.numbers.get_or_init(convert).as_slice())
    }
}
