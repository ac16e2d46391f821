//! The six real classifiers.

use anyhow::Result;
use faultrank_bench::data;
use faultrank_core::{Ranking, Silent};
use faultrank_inputs::{Inputs, Labels, Method, rank};
use faultrank_io::ClassifierFiles;

const NAMES: [&str; 6] = ["20news", "cifar10", "imdb", "fashion", "fashion-shifted", "grid"];

/// Every subject, or those that `FAULTRANK_SUBJECTS` lists.
pub(crate) fn names() -> Vec<&'static str> {
    let Ok(wanted) = std::env::var("FAULTRANK_SUBJECTS") else { return NAMES.to_vec() };
    NAMES.into_iter().filter(|name| wanted.split(',').any(|own| own == *name)).collect()
}

pub(crate) struct Subject {
    pub(crate) inputs: Inputs<'static>,
    pub(crate) labels: Labels,
    pub(crate) is_mistake: Vec<bool>,
    /// Each row's group's number, or its own.
    pub(crate) keys: Vec<usize>,
}

impl Subject {
    pub(crate) fn read(name: &str) -> Result<Self> {
        let files = ClassifierFiles::in_folder(data("classifiers")?.join(name))?.read()?;
        Self::new(files.inputs, files.labels, files.groups.of_rows().to_vec())
    }

    fn new(inputs: Inputs<'static>, labels: Labels, keys: Vec<usize>) -> Result<Self> {
        let is_mistake = labels.mistakes(&inputs)?.into_iter().flatten().collect();
        Ok(Self { inputs, labels, is_mistake, keys })
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        let keys = rows.iter().map(|&row| self.keys[row]).collect();
        Self::new(self.inputs.select_rows(rows), self.labels.select_rows(rows), keys)
    }

    pub(crate) fn rows(&self) -> usize {
        self.is_mistake.len()
    }

    pub(crate) fn mistakes_among(&self, rows: impl IntoIterator<Item = usize>) -> usize {
        rows.into_iter().filter(|&row| self.is_mistake[row]).count()
    }

    pub(crate) fn mistakes(&self) -> usize {
        self.mistakes_among(0..self.rows())
    }

    /// The labels of just these rows.
    pub(crate) fn labels_of(&self, rows: &[usize]) -> Labels {
        let mut is_labelled = vec![false; self.rows()];
        for &row in rows {
            is_labelled[row] = true;
        }
        self.labels.only(|row| is_labelled[row])
    }

    pub(crate) fn margins(&self) -> Vec<f64> {
        self.inputs.probabilities().priority(faultrank_uncertainty::Metric::Margin)
    }

    pub(crate) fn by_margin(&self) -> Result<Vec<usize>> {
        Ok(Ranking::new(self.margins())?.order().to_vec())
    }

    /// The default's order without any labels.
    pub(crate) fn by_default(&self) -> Result<Vec<usize>> {
        let ranked = rank(&self.inputs, &Labels::none(self.rows()), &Method::Staged, 0, &Silent)?;
        Ok(ranked.order.iter().map(|input| input.row).collect())
    }
}
