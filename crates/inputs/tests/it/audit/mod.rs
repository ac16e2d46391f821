//! Finding and reviewing wrong labels, on simulated data.

mod baselines;
mod finding;
mod reviewing;

use faultrank_core::{Features, Silent, seeded};
use faultrank_inputs::audit::{Audit, Settings, Sources, find};
use faultrank_inputs::{Inputs, Labels};
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;
use rand::Rng;

/// Rows with a true class, two independent noisy views of it, and labels that may be wrong.
struct Noisy {
    truth: Vec<usize>,
    given: Vec<usize>,
    logits: Array2<f64>,
    embeddings: Array2<f64>,
}

impl Noisy {
    /// A share `rate` of the labels go to the next class. `skill` is the classifier's.
    fn new(rows: usize, classes: usize, rate: f64, skill: f64, seed: u64) -> Self {
        let mut rng = seeded(seed, 0);
        let truth: Vec<usize> = (0..rows).map(|_| rng.random_range(0..classes)).collect();
        let slip = |&class: &usize| (class + usize::from(rng.random_bool(rate))) % classes;
        let given = truth.iter().map(slip).collect();
        let mut view = |strength: f64| {
            let mut bell = || (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>();
            Array2::from_shape_fn((rows, classes), |(row, class)| {
                bell() + strength * f64::from(class == truth[row])
            })
        };
        Self { logits: view(skill) * 3.0, embeddings: view(4.0), truth, given }
    }

    fn labels(&self) -> Labels {
        Labels::from_indices(self.given.iter().copied(), self.logits.ncols()).unwrap()
    }

    fn outputs(&self) -> Inputs<'_> {
        Inputs::new(Probabilities::from_logits(&self.logits).unwrap())
    }

    fn with_embeddings(&self) -> Inputs<'_> {
        self.outputs().with_embeddings(Features::unnamed(&self.embeddings).unwrap()).unwrap()
    }

    fn audit(&self, inputs: &Inputs<'_>) -> Audit {
        find(&Sources::new(inputs), &self.labels(), &Settings::default(), &Silent).unwrap()
    }

    fn is_wrong(&self, row: usize) -> bool {
        self.given[row] != self.truth[row]
    }

    fn wrong_count(&self) -> usize {
        (0..self.truth.len()).filter(|&row| self.is_wrong(row)).count()
    }

    fn average_precision(&self, audit: &Audit) -> f64 {
        let suspects = audit.suspects().iter();
        let (wrong, scores): (Vec<bool>, Vec<f64>) =
            suspects.map(|suspect| (self.is_wrong(suspect.row), suspect.score)).unzip();
        faultrank_stats::average_precision(&wrong, &scores).unwrap()
    }

    fn f1(&self, audit: &Audit) -> f64 {
        let found = audit.flagged().filter(|suspect| self.is_wrong(suspect.row)).count();
        2.0 * found as f64 / (audit.flagged().count() + self.wrong_count()) as f64
    }
}
