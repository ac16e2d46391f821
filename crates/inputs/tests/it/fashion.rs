//! A real classifier under a shift: the facade's example data.

use faultrank_core::{Features, Ranking, Silent};
use faultrank_inputs::{Inputs, Labels, Method, Ranked, rank};
use faultrank_uncertainty::{Metric, Probabilities};
use ndarray::Array2;
use npyz::half::f16;

pub(crate) const ROWS: usize = 3000;

pub(crate) struct Fashion {
    pub(crate) inputs: Inputs<'static>,
    pub(crate) labels: Labels,
    pub(crate) is_mistake: Vec<bool>,
}

fn read<T: npyz::Deserialize>(name: &str) -> Vec<T> {
    let path =
        format!("{}/../faultrank/examples/fashion-shifted/{name}.npy", env!("CARGO_MANIFEST_DIR"));
    npyz::NpyFile::new(&std::fs::read(path).unwrap()[..]).unwrap().into_vec().unwrap()
}

impl Fashion {
    pub(crate) fn new() -> Self {
        let matrix =
            |values: Vec<f32>| Array2::from_shape_vec((ROWS, values.len() / ROWS), values).unwrap();
        let embeddings = matrix(read::<f16>("embeddings").into_iter().map(f32::from).collect());
        let inputs = Inputs::new(Probabilities::from_logits(matrix(read("logits"))).unwrap())
            .with_embeddings(Features::unnamed(embeddings).unwrap())
            .unwrap();
        let labels = Labels::from_indices(read::<u8>("labels"), 10).unwrap();
        let is_mistake = labels.mistakes(&inputs).unwrap().into_iter().flatten().collect();
        Self { inputs, labels, is_mistake }
    }

    pub(crate) fn labels_of(&self, rows: &[usize]) -> Labels {
        let mut is_labelled = vec![false; ROWS];
        for &row in rows {
            is_labelled[row] = true;
        }
        self.labels.only(|row| is_labelled[row])
    }

    pub(crate) fn mistakes_among(&self, rows: &[usize]) -> usize {
        rows.iter().filter(|&&row| self.is_mistake[row]).count()
    }

    pub(crate) fn accuracy(&self) -> f64 {
        1.0 - self.mistakes_among(&Vec::from_iter(0..ROWS)) as f64 / ROWS as f64
    }

    pub(crate) fn by_margin(&self) -> Vec<usize> {
        Ranking::new(self.inputs.probabilities().priority(Metric::Margin)).unwrap().order().to_vec()
    }

    pub(crate) fn rank(&self, labelled: &[usize]) -> Ranked {
        rank(&self.inputs, &self.labels_of(labelled), &Method::Staged, 0, &Silent).unwrap()
    }

    /// The AUC of an order, less the margin's on the same inputs.
    pub(crate) fn lead(&self, ranked: &Ranked) -> f64 {
        let margins = self.inputs.probabilities().scores(Metric::Margin);
        let faults: Vec<bool> =
            ranked.order.iter().map(|input| self.is_mistake[input.row]).collect();
        let (own, margins): (Vec<f64>, Vec<f64>) =
            ranked.order.iter().map(|input| (input.score, margins[input.row])).unzip();
        faultrank_stats::roc_auc(&faults, &own).unwrap()
            - faultrank_stats::roc_auc(&faults, &margins).unwrap()
    }
}

pub(crate) fn rows_of(ranked: &Ranked) -> Vec<usize> {
    ranked.order.iter().map(|input| input.row).collect()
}
