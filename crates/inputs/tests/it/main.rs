//! Ranking and evaluation through the public API, on a simulated classifier.

mod audit;
mod baselines;
mod evaluation;
mod fashion;
mod labelling;
mod labels;
mod ranking;
mod rounds;
mod saving;
mod slices;

use faultrank_core::{Features, Silent, seeded};
use faultrank_inputs::{Inputs, Labels, Method, Prioritiser};
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;
use rand::Rng;

const CLASSES: usize = 3;

/// A classifier that sees each input's class through noise, with features of several kinds.
struct Simulation {
    classes: Vec<usize>,
    logits: Array2<f64>,
    /// A second, independent view of the class.
    telling: Array2<f64>,
    noise: Array2<f64>,
}

impl Simulation {
    fn new(rows: usize, seed: u64) -> Self {
        let mut rng = seeded(seed, 0);
        let classes: Vec<usize> = (0..rows).map(|_| rng.random_range(0..CLASSES)).collect();
        let mut view = |strength: f64| {
            let mut bell = || (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>();
            Array2::from_shape_fn((rows, CLASSES), |(row, class)| {
                bell() + strength * f64::from(class == classes[row])
            })
        };
        Self { logits: view(1.5) * 3.0, telling: view(3.0), noise: view(0.0), classes }
    }

    fn outputs(&self) -> Inputs<'_> {
        Inputs::new(Probabilities::from_logits(&self.logits).unwrap())
    }

    fn with_embeddings<'a>(&'a self, embeddings: &'a Array2<f64>) -> Inputs<'a> {
        self.outputs().with_embeddings(Features::unnamed(embeddings).unwrap()).unwrap()
    }

    fn labels(&self) -> Labels {
        Labels::from_indices(self.classes.iter().copied(), CLASSES).unwrap()
    }

    fn fit(&self, inputs: &Inputs<'_>, method: &Method, labelled: usize) -> Prioritiser {
        Prioritiser::fit(inputs, &self.labels().only(|row| row < labelled), method, 0, &Silent)
            .unwrap()
    }

    /// Learns from the first rows, and gives the others' mistakes and scores.
    fn held_out(
        &self,
        inputs: &Inputs<'_>,
        method: &Method,
        labelled: usize,
    ) -> (Vec<bool>, Vec<f64>) {
        let scores = self.fit(inputs, method, labelled).score(inputs, &Silent).unwrap();
        self.labels()
            .mistakes(inputs)
            .unwrap()
            .into_iter()
            .flatten()
            .zip(scores)
            .skip(labelled)
            .unzip()
    }

    fn auc(&self, inputs: &Inputs<'_>, method: &Method, labelled: usize) -> f64 {
        let (mistakes, scores) = self.held_out(inputs, method, labelled);
        faultrank_stats::roc_auc(&mistakes, &scores).unwrap()
    }
}
