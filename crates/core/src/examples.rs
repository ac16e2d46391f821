//! What a learner is fitted to.

use crate::{Error, Features, Groups};

/// Rows to learn from, checked once so that no learner has to.
///
/// A higher target means "check sooner": 1 against 0 for a classifier, or a relevance level.
#[derive(Clone, Debug)]
pub struct Examples<'a> {
    features: Features<'a>,
    targets: &'a [f64],
    weights: Option<&'a [f64]>,
    groups: Option<&'a Groups>,
    initial_scores: Option<&'a [f64]>,
    classes: Option<&'a [usize]>,
    validation: Option<Box<Examples<'a>>>,
}

impl<'a> Examples<'a> {
    /// Features with a target for each row.
    ///
    /// # Errors
    /// If there are no rows, the lengths differ, or a target is not finite.
    pub fn new(features: &'a Features<'_>, targets: &'a [f64]) -> Result<Self, Error> {
        Error::check_length("targets", features.rows(), targets.len())?;
        if targets.is_empty() {
            return Err(Error::Empty { what: "rows to learn from" });
        }
        Error::check_values("target", targets, "a finite number", f64::is_finite)?;
        let features = features.view();
        Ok(Self {
            features,
            targets,
            weights: None,
            groups: None,
            initial_scores: None,
            classes: None,
            validation: None,
        })
    }

    /// Makes each row count as much as its weight.
    ///
    /// # Errors
    /// If the length differs, a weight is outside 0 to 1e15, or all are zero.
    pub fn with_weights(self, weights: &'a [f64]) -> Result<Self, Error> {
        Error::check_length("weights", self.targets.len(), weights.len())?;
        Error::check_values("weight", weights, "from 0 to 1e15", |w| (0.0..=1e15).contains(&w))?;
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(Error::Empty { what: "rows with a weight above 0" });
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Says which rows are ranked against each other. Without it, all are.
    ///
    /// # Errors
    /// If the length differs.
    pub fn with_groups(self, groups: &'a Groups) -> Result<Self, Error> {
        Error::check_length("group ids", self.targets.len(), groups.of_rows().len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// Makes boosting start from these scores. The fitted model gives only what it adds to them.
    ///
    /// # Errors
    /// If the length differs or a score is not finite.
    pub fn with_initial_scores(self, scores: &'a [f64]) -> Result<Self, Error> {
        Error::check_length("initial scores", self.targets.len(), scores.len())?;
        Error::check_values("initial score", scores, "a finite number", f64::is_finite)?;
        Ok(Self { initial_scores: Some(scores), ..self })
    }

    /// Says what each row's true class is, where the targets are a classifier's mistakes.
    ///
    /// # Errors
    /// If the length differs.
    pub fn with_classes(self, classes: &'a [usize]) -> Result<Self, Error> {
        Error::check_length("classes", self.targets.len(), classes.len())?;
        Ok(Self { classes: Some(classes), ..self })
    }

    /// Adds held-out rows, for learners that stop early.
    ///
    /// # Errors
    /// If they lack one of these examples' columns.
    pub fn with_validation(self, validation: Examples<'a>) -> Result<Self, Error> {
        self.features.columns().locate_in(validation.features.columns())?;
        Ok(Self { validation: Some(Box::new(validation)), ..self })
    }

    /// The features.
    pub fn features(&self) -> &Features<'a> {
        &self.features
    }

    /// Each row's target.
    pub fn targets(&self) -> &'a [f64] {
        self.targets
    }

    /// Each row's weight, if any were given.
    pub fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }

    /// One row's weight, which is 1 if none were given.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The groups, if any were given.
    pub fn groups(&self) -> Option<&'a Groups> {
        self.groups
    }

    /// The scores to start from, if any were given.
    pub fn initial_scores(&self) -> Option<&'a [f64]> {
        self.initial_scores
    }

    /// Each row's true class, if those were given.
    pub fn classes(&self) -> Option<&'a [usize]> {
        self.classes
    }

    /// The held-out rows, if any were given.
    pub fn validation(&self) -> Option<&Examples<'a>> {
        self.validation.as_deref()
    }

    /// Checks that the targets suit a binary classifier.
    ///
    /// # Errors
    /// If a target is neither 0 nor 1, or the rows that carry weight hold only one of them.
    pub fn check_binary(&self) -> Result<(), Error> {
        Error::check_values("target", self.targets, "0 or 1", |y| y == 0.0 || y == 1.0)?;
        self.check_varied()
    }

    /// Checks that there is something to learn.
    ///
    /// # Errors
    /// If all the rows that carry weight have the same target.
    pub fn check_varied(&self) -> Result<(), Error> {
        let rows = (0..self.targets.len()).filter(|&row| self.weight(row) > 0.0);
        let mut targets = rows.map(|row| self.targets[row]);
        match targets.next() {
            Some(value) if targets.all(|other| other == value) => Err(Error::OneClass { value }),
            _ => Ok(()),
        }
    }
}
