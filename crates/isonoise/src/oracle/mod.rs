//! Automatic oracles: classifiers that say whether a test fails.

mod tree;

use faultrank_core::{Examples, Features, Learner, Ranker, Scale, Silent};
use ndarray::Array2;

pub use tree::{Bound, FailureCondition, TreeLearner};

use crate::{Error, Label, Test};

/// Says whether a test fails. A [`Label`] is the oracle that always says the same.
pub trait Oracle: Send + Sync {
    /// The label that it expects.
    ///
    /// # Errors
    /// If the test does not suit it.
    fn predict(&self, test: &Test) -> Result<Label, Error>;
}

impl Oracle for Label {
    fn predict(&self, _test: &Test) -> Result<Label, Error> {
        Ok(*self)
    }
}

/// Trains oracles: the paper's `train_classifier`. Only [`train`](Self::train) needs writing.
pub trait OracleLearner: Sync {
    /// An oracle for some labelled tests of equal length. They may all have the same label.
    ///
    /// # Errors
    /// If training fails.
    fn train(&self, examples: &[(&Test, Label)]) -> Result<Box<dyn Oracle>, Error>;

    /// For each of `extras`, what the oracle of `examples` and that one extra says about `test`.
    ///
    /// ISONOISE spends its time here, so override it if such oracles can share work.
    ///
    /// # Errors
    /// If training or predicting fails.
    fn predict_with_each(
        &self,
        examples: &[(&Test, Label)],
        extras: &[(Test, Label)],
        test: &Test,
    ) -> Result<Vec<Label>, Error> {
        let predict = |(extra, label): &(Test, Label)| {
            self.train(&[examples, &[(extra, *label)]].concat())?.predict(test)
        };
        extras.iter().map(predict).collect()
    }
}

/// Makes any faultrank [`Learner`] train oracles, including an adapted linfa classifier.
///
/// Values are rounded to `f64`, and failing tests have the target 1. A test fails if its score is
/// at least 0 in log-odds, or 0.5 on any other scale. One class gives a constant oracle.
#[derive(Clone, Copy, Debug, Default)]
pub struct FromLearner<L>(pub L);

impl<L: Learner> OracleLearner for FromLearner<L> {
    fn train(&self, examples: &[(&Test, Label)]) -> Result<Box<dyn Oracle>, Error> {
        let first = examples.first().map_or(Label::Fail, |&(_, label)| label);
        if examples.iter().all(|&(_, label)| label == first) {
            return Ok(Box::new(first));
        }
        let features = features(examples)?;
        let targets: Vec<f64> = examples.iter().map(|(_, label)| label.is_fail().into()).collect();
        Ok(Box::new(Scored(self.0.fit(&Examples::new(&features, &targets)?, &Silent)?)))
    }
}

struct Scored(Box<dyn Ranker>);

impl Oracle for Scored {
    fn predict(&self, test: &Test) -> Result<Label, Error> {
        let even = if self.0.scale() == Scale::LogOdds { 0.0 } else { 0.5 };
        let scores = self.0.checked_score(&features(&[(test, Label::Fail)])?)?;
        Ok(Label::failing_if(scores[0] >= even))
    }
}

fn features(examples: &[(&Test, Label)]) -> Result<Features<'static>, Error> {
    let width = examples[0].0.values().len();
    check_width(width, examples.iter().map(|&(test, _)| test))?;
    let value = |(row, column): (usize, usize)| examples[row].0.values()[column].to_f64();
    Ok(Features::unnamed(Array2::from_shape_fn((examples.len(), width), value))?)
}

fn check_width<'a>(width: usize, tests: impl IntoIterator<Item = &'a Test>) -> Result<(), Error> {
    match tests.into_iter().enumerate().find(|(_, test)| test.values().len() != width) {
        Some((row, test)) => {
            Err(Error::Ragged { row, expected: width - 1, found: test.inputs().len() })
        }
        None => Ok(()),
    }
}
