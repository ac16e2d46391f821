//! The true classes that are known.

use std::collections::HashMap;

use faultrank_core::Columns;

use crate::error::Error;
use crate::inputs::Inputs;

/// The number that stands for no label.
const UNLABELLED: i128 = -1;

/// Each input's true class, where it is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels(Vec<Option<usize>>);

impl Labels {
    /// No labels, for this many inputs.
    pub fn none(rows: usize) -> Self {
        Self(vec![None; rows])
    }

    /// Labels as class numbers from 0, in any integer type. −1 means unlabelled.
    ///
    /// # Errors
    /// If one is not a class.
    pub fn from_indices<T: TryInto<i128>>(
        indices: impl IntoIterator<Item = T>,
        classes: usize,
    ) -> Result<Self, Error> {
        let indices: Vec<i128> =
            indices.into_iter().map(|index| index.try_into().unwrap_or(i128::MAX)).collect();
        let mut labels = Vec::with_capacity(indices.len());
        for (row, &label) in indices.iter().enumerate() {
            let class = usize::try_from(label).ok().filter(|&class| class < classes);
            if class.is_none() && label != UNLABELLED {
                let counted_from_one = label == classes as i128 && !indices.contains(&0);
                return Err(Error::LabelOutOfRange { row, label, classes, counted_from_one });
            }
            labels.push(class);
        }
        Ok(Self(labels))
    }

    /// Labels as class numbers from 0, with `None` for an input that has none.
    ///
    /// # Errors
    /// If one is not a class.
    pub fn from_options(
        labels: impl IntoIterator<Item = Option<usize>>,
        classes: usize,
    ) -> Result<Self, Error> {
        let labels = Self(labels.into_iter().collect());
        labels.check_classes(classes)?;
        Ok(labels)
    }

    /// Labels as text: all class names, in any case, or else all class numbers from 0. An empty
    /// label means unlabelled, and so does `-1` unless a class has that name.
    ///
    /// # Errors
    /// If one is not a class.
    pub fn from_names(
        labels: impl IntoIterator<Item = impl AsRef<str>>,
        classes: &Columns,
    ) -> Result<Self, Error> {
        let labels: Vec<_> = labels.into_iter().collect();
        let labels: Vec<&str> = labels.iter().map(|label| label.as_ref().trim()).collect();
        Self::from_texts(&labels, classes)
    }

    fn from_texts(labels: &[&str], classes: &Columns) -> Result<Self, Error> {
        let unknown = |row: usize| Error::UnknownLabel { row, label: labels[row].into() };
        let mut class_of_text = HashMap::new();
        let mut by_name = Vec::with_capacity(labels.len());
        let mut first_without_name = None;
        for (row, &label) in labels.iter().enumerate() {
            let class = *class_of_text.entry(label).or_insert_with(|| class_named(label, classes));
            if class.is_none() && number(label) != Some(UNLABELLED) {
                first_without_name.get_or_insert(row);
            }
            by_name.push(class);
        }
        let Some(row) = first_without_name else { return Ok(Self(by_name)) };
        // Where some labels are names, reading the others as positions would be a guess.
        if by_name.iter().any(Option::is_some) {
            return Err(unknown(row));
        }
        let mut indices = Vec::with_capacity(labels.len());
        for (row, label) in labels.iter().enumerate() {
            indices.push(number(label).ok_or_else(|| unknown(row))?);
        }
        Self::from_indices(indices, classes.len())
    }

    /// Each row's class.
    pub fn classes(&self) -> &[Option<usize>] {
        &self.0
    }

    /// The rows that have no label, ascending.
    pub fn unlabelled(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&row| self.0[row].is_none()).collect()
    }

    /// Checks that there is something to rank, before the work of a fit.
    ///
    /// # Errors
    /// [`Error::AllLabelled`] otherwise.
    pub fn check_some_unlabelled(&self) -> Result<(), Error> {
        if self.0.contains(&None) { Ok(()) } else { Err(Error::AllLabelled) }
    }

    /// The labels of the given rows, in the given order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self(rows.iter().map(|&row| self.0[row]).collect())
    }

    /// These labels, kept only for the rows that `keep` accepts.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self(self.0.iter().enumerate().map(|(row, class)| class.filter(|_| keep(row))).collect())
    }

    /// Whether each input is misclassified, or `None` where it is unlabelled.
    ///
    /// # Errors
    /// If these are labels for another number of inputs or classes.
    pub fn mistakes(&self, inputs: &Inputs<'_>) -> Result<Vec<Option<bool>>, Error> {
        self.check_against(inputs)?;
        let pairs = self.0.iter().zip(inputs.probabilities().predicted());
        Ok(pairs.map(|(class, &predicted)| class.map(|class| class != predicted)).collect())
    }

    /// Checks that these are labels for as many inputs and classes.
    pub(crate) fn check_against(&self, inputs: &Inputs<'_>) -> Result<(), Error> {
        faultrank_core::Error::check_length("labels", inputs.rows(), self.0.len())?;
        self.check_classes(inputs.classes().len())
    }

    fn check_classes(&self, classes: usize) -> Result<(), Error> {
        for (row, &class) in self.0.iter().enumerate() {
            if let Some(class) = class.filter(|&class| class >= classes) {
                let counted_from_one = class == classes && !self.0.contains(&Some(0));
                let label = class as i128;
                return Err(Error::LabelOutOfRange { row, label, classes, counted_from_one });
            }
        }
        Ok(())
    }
}

/// A label as a whole number, with −1 for an empty one.
fn number(label: &str) -> Option<i128> {
    match label.parse::<f64>() {
        _ if label.is_empty() => Some(UNLABELLED),
        // pandas writes a column of integers with gaps as floats.
        Ok(value) if value.fract() == 0.0 => Some(value as i128),
        _ => None,
    }
}

/// The class with this name, where `2.0` also names a class called `2`.
fn class_named(label: &str, classes: &Columns) -> Option<usize> {
    if !classes.is_named() || label.is_empty() {
        return None;
    }
    classes.index(label).ok().or_else(|| classes.index(&number(label)?.to_string()).ok())
}

/// The labelled rows, ascending, with an entry for each in every field.
#[derive(Default)]
pub(crate) struct KnownLabels {
    pub(crate) rows: Vec<usize>,
    pub(crate) classes: Vec<usize>,
    pub(crate) is_mistake: Vec<bool>,
}

impl KnownLabels {
    pub(crate) fn new(inputs: &Inputs<'_>, labels: &Labels) -> Result<Self, Error> {
        labels.check_against(inputs)?;
        let predicted = inputs.probabilities().predicted();
        let mut known = Self::default();
        for (row, &class) in labels.0.iter().enumerate() {
            let Some(class) = class else { continue };
            known.rows.push(row);
            known.classes.push(class);
            known.is_mistake.push(class != predicted[row]);
        }
        Ok(known)
    }

    pub(crate) fn mistakes(&self) -> usize {
        self.is_mistake.iter().filter(|&&is_mistake| is_mistake).count()
    }

    /// 1 for a mistake, and otherwise 0.
    pub(crate) fn targets(&self) -> Vec<f64> {
        self.is_mistake.iter().map(|&is_mistake| f64::from(is_mistake)).collect()
    }
}
