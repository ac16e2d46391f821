//! Slices by the values and the words in the user's columns.

use std::collections::{BTreeMap, HashSet};

use faultrank_core::Features;

use super::results::{CandidateSlice, SliceKind};

/// A column with no more distinct numbers than this is taken value by value.
const FEW_VALUES: usize = 12;
/// The shares of the inputs at which ranges of a number start and end.
const CUTS: [f64; 13] = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98];

/// Something known about each input that [`slices`](crate::slices) may divide them by.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    name: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl Attribute {
    /// A number for each input, with NaN for a missing one. Slices are ranges of it.
    pub fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), values: Values::Numbers(values.into_iter().collect()) }
    }

    /// A category or a text for each input, empty if missing. Slices are its values and its words.
    pub fn texts(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            values: Values::Texts(values.into_iter().map(Into::into).collect()),
        }
    }

    /// One column of some features.
    pub(super) fn of_column(features: &Features<'_>, column: usize) -> Self {
        let name = features.columns().name(column);
        if features.columns().categories(column).is_none() {
            return Self::numbers(name, features.column(column));
        }
        Self::texts(
            name,
            (0..features.rows()).map(|row| features.category(row, column).unwrap_or("")),
        )
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Texts(values) => values.len(),
        }
    }

    /// Its slices that hold any of the `labelled` rows.
    pub(super) fn candidates(&self, source: usize, labelled: &[usize]) -> Vec<CandidateSlice> {
        let slicer = Slicer { name: &self.name, source, labelled };
        match &self.values {
            Values::Numbers(values) => slicer.of_numbers(values),
            Values::Texts(values) => slicer.of_texts(values),
        }
    }
}

/// Makes the slices of one attribute.
struct Slicer<'c> {
    name: &'c str,
    source: usize,
    labelled: &'c [usize],
}

impl Slicer<'_> {
    fn of_numbers(&self, values: &[f64]) -> Vec<CandidateSlice> {
        let name = self.name;
        let mut candidates =
            vec![self.matching(values, format!("{name} is missing"), &f64::is_nan)];
        // Adding zero turns −0 into +0.
        let present: Vec<f64> =
            values.iter().filter(|own| !own.is_nan()).map(|own| own + 0.0).collect();
        let sorted = crate::sorting::sorted(&present);
        let mut distinct = sorted.clone();
        distinct.dedup();
        if distinct.len() <= FEW_VALUES {
            for value in distinct {
                candidates
                    .push(self.matching(values, format!("{name} = {value}"), &|own| own == value));
            }
            return candidates;
        }
        let quantile = |share: f64| sorted[(share * sorted.len() as f64) as usize];
        let spread = quantile(0.9) - quantile(0.1);
        let mut cuts = CUTS.map(|share| rounded(quantile(share), spread)).to_vec();
        cuts.dedup();
        for (index, &cut) in cuts.iter().enumerate() {
            candidates.push(self.matching(values, format!("{name} ≤ {cut}"), &|own| own <= cut));
            candidates.push(self.matching(values, format!("{name} > {cut}"), &|own| own > cut));
            for &end in cuts.iter().skip(index + 1).take(2) {
                let description = format!("{cut} < {name} ≤ {end}");
                candidates.push(self.matching(values, description, &|own| own > cut && own <= end));
            }
        }
        // A slice of most of the inputs names nothing in particular.
        candidates.retain(|candidate| 3 * candidate.size <= 2 * values.len());
        candidates
    }

    fn matching(
        &self,
        values: &[f64],
        description: String,
        holds: &dyn Fn(f64) -> bool,
    ) -> CandidateSlice {
        CandidateSlice {
            kind: SliceKind::Column,
            source: self.source,
            description,
            size: values.iter().filter(|&&value| holds(value)).count(),
            members: (0..self.labelled.len())
                .filter(|&at| holds(values[self.labelled[at]]))
                .collect(),
        }
    }

    fn of_texts(&self, values: &[String]) -> Vec<CandidateSlice> {
        let name = self.name;
        let whole = |text: &str| HashSet::from([text.trim().to_owned()]);
        let mut candidates = self.by_key(values, SliceKind::Column, &whole);
        for candidate in &mut candidates {
            candidate.description = match &*candidate.description {
                "" => format!("{name} is missing"),
                value => format!("{name} = {value}"),
            };
        }
        if values.iter().any(|text| words(text).len() > 1) {
            for mut candidate in self.by_key(values, SliceKind::Word, &words) {
                candidate.description = format!("{name} has the word {}", candidate.description);
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// A slice for each key that a labelled row has, described by that key.
    fn by_key(
        &self,
        values: &[String],
        kind: SliceKind,
        keys: &dyn Fn(&str) -> HashSet<String>,
    ) -> Vec<CandidateSlice> {
        let mut by_key = BTreeMap::<String, CandidateSlice>::new();
        for (position, &row) in self.labelled.iter().enumerate() {
            for key in keys(&values[row]) {
                let candidate = by_key.entry(key).or_insert_with_key(|key| CandidateSlice {
                    kind,
                    source: self.source,
                    description: key.clone(),
                    size: 0,
                    members: Vec::new(),
                });
                candidate.members.push(position);
            }
        }
        for key in values.iter().flat_map(|text| keys(text)) {
            if let Some(candidate) = by_key.get_mut(&key) {
                candidate.size += 1;
            }
        }
        by_key.into_values().collect()
    }
}

/// The runs of letters and digits, in lower case.
fn words(text: &str) -> HashSet<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A value with no more digits than matter beside the `spread` of its column.
fn rounded(value: f64, spread: f64) -> f64 {
    let scale = if value == 0.0 { spread } else { spread.min(value.abs()) };
    if !scale.is_normal() {
        return value;
    }
    let decimals = (2.0 - scale.log10().floor()).clamp(0.0, 300.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value)
}
