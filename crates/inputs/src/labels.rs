use std::collections::HashMap;

use faultrank_core::Columns;

use crate::error::Error;
use crate::inputs::Inputs;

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
        let class = |(row, &label): (usize, &i128)| match usize::try_from(label) {
            Ok(class) if class < classes => Ok(Some(class)),
            _ if label == -1 => Ok(None),
            _ => {
                let counted_from_one = label == classes as i128 && !indices.contains(&0);
                Err(Error::LabelOutOfRange { row, label, classes, counted_from_one })
            }
        };
        indices.iter().enumerate().map(class).collect::<Result<_, _>>().map(Self)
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
        let unknown = |row: usize| Error::UnknownLabel { row, label: labels[row].into() };

        let mut seen = HashMap::new();
        let by_name: Vec<Option<usize>> = labels
            .iter()
            .map(|&label| *seen.entry(label).or_insert_with(|| class_named(label, classes)))
            .collect();
        let is_no_name = |&row: &usize| by_name[row].is_none() && number(labels[row]) != Some(-1);
        match (0..labels.len()).find(is_no_name) {
            None => Ok(Self(by_name)),
            // Where some labels are names, reading the others as positions would be a guess.
            Some(row) if by_name.iter().any(Option::is_some) => Err(unknown(row)),
            Some(_) => {
                let index = |row: usize| number(labels[row]).ok_or_else(|| unknown(row));
                let indices: Vec<i128> = (0..labels.len()).map(index).collect::<Result<_, _>>()?;
                Self::from_indices(indices, classes.len())
            }
        }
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
        faultrank_core::Error::check_length("labels", inputs.rows(), self.0.len())?;
        Self::from_indices(
            self.0.iter().map(|class| class.map_or(-1, |class| class as i128)),
            inputs.classes().len(),
        )?;
        let pairs = self.0.iter().zip(inputs.probabilities().predicted());
        Ok(pairs.map(|(class, &predicted)| class.map(|class| class != predicted)).collect())
    }
}

/// A label as a whole number, with −1 for an empty one.
fn number(label: &str) -> Option<i128> {
    match label.parse::<f64>() {
        _ if label.is_empty() => Some(-1),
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

/// The labelled rows, with an entry for each in every field.
#[derive(Default)]
pub(crate) struct Known {
    pub(crate) rows: Vec<usize>,
    pub(crate) classes: Vec<usize>,
    pub(crate) is_mistake: Vec<bool>,
}

impl Known {
    pub(crate) fn new(inputs: &Inputs<'_>, labels: &Labels) -> Result<Self, Error> {
        let is_mistake = labels.mistakes(inputs)?.into_iter().flatten().collect();
        let (rows, classes) =
            labels.0.iter().enumerate().filter_map(|(row, &class)| Some((row, class?))).unzip();
        Ok(Self { rows, classes, is_mistake })
    }

    pub(crate) fn mistakes(&self) -> usize {
        self.is_mistake.iter().filter(|&&is_mistake| is_mistake).count()
    }

    pub(crate) fn targets(&self) -> Vec<f64> {
        self.is_mistake.iter().map(|&is_mistake| f64::from(is_mistake)).collect()
    }
}
