//! Reads what `shapes.py` wrote.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::Result;
use faultrank_core::{Categories, Columns, Features, Groups, Matrix};
use faultrank_stats::{Gain, defined, mean_defined, ndcg, roc_auc};
use ndarray::{Array2, ShapeBuilder};
use npyz::{NpyFile, Order};

/// The training or the test rows.
pub(crate) struct Part {
    pub(crate) features: Features<'static>,
    pub(crate) targets: Vec<f64>,
    pub(crate) groups: Groups,
}

impl Part {
    pub(crate) fn read(folder: &Path, part: &str) -> Result<Self> {
        let path = folder.join(format!("{part}.npy"));
        let values: Matrix<'static> = match matrix::<f32>(&path) {
            Ok(values) => values.into(),
            Err(_) => matrix::<f64>(&path)?.into(),
        };
        let columns =
            Columns::unnamed(values.view().dim().1).with_categories(categories(folder)?)?;
        let features = Features::new(values, columns)?;
        let table = matrix::<f64>(&folder.join(format!("{part}-targets.npy")))?;
        let groups = Groups::from_ids(table.column(1).iter().map(|group| group.to_bits()));
        Ok(Self { features, targets: table.column(0).to_vec(), groups })
    }

    /// The features, made afresh so that a timing includes their check.
    pub(crate) fn checked_features(&self) -> Result<Features<'_>, faultrank_core::Error> {
        Features::new(self.features.values(), self.features.columns().clone())
    }

    /// ROC AUC, or mean NDCG@10 if there are groups.
    pub(crate) fn quality(&self, scores: &[f64]) -> Result<f64> {
        if self.groups.count() == 1 {
            let faults: Vec<bool> = self.targets.iter().map(|&target| target == 1.0).collect();
            return Ok(roc_auc(&faults, scores)?);
        }
        let of_group = |rows: &Vec<usize>| {
            let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
            defined(ndcg(&pick(&self.targets), &pick(scores), 10, Gain::Linear))
        };
        let by_group: Result<Vec<_>, _> = self.groups.members().iter().map(of_group).collect();
        Ok(mean_defined(by_group?).mean.unwrap_or_default())
    }
}

/// The categorical columns. `categories.json` has each column's number of codes, or 0.
fn categories(folder: &Path) -> Result<Vec<(usize, Categories)>> {
    let Ok(file) = File::open(folder.join("categories.json")) else { return Ok(Vec::new()) };
    let sizes: Vec<usize> = serde_json::from_reader(file)?;
    let mut categories = Vec::new();
    for (column, size) in sizes.into_iter().enumerate().filter(|&(_, size)| size > 0) {
        categories.push((column, Categories::texts((0..size).map(|code| code.to_string()))?));
    }
    Ok(categories)
}

fn matrix<T: npyz::Deserialize>(path: &Path) -> Result<Array2<T>> {
    let file = NpyFile::new(BufReader::new(File::open(path)?))?;
    let shape = (file.shape()[0] as usize, file.shape()[1] as usize);
    Ok(Array2::from_shape_vec(shape.set_f(file.order() == Order::Fortran), file.into_vec()?)?)
}
