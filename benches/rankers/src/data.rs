//! Reads what `shapes.py` wrote.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::Result;
use faultrank_core::{Features, Groups};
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
        let features = match matrix::<f32>(&path) {
            Ok(values) => Features::unnamed(values)?,
            Err(_) => Features::unnamed(matrix::<f64>(&path)?)?,
        };
        let table = matrix::<f64>(&folder.join(format!("{part}-targets.npy")))?;
        let groups = Groups::from_ids(table.column(1).iter().map(|group| group.to_bits()));
        Ok(Self { features, targets: table.column(0).to_vec(), groups })
    }

    /// The features, made afresh so that a timing includes their check.
    pub(crate) fn checked_features(&self) -> Result<Features<'_>, faultrank_core::Error> {
        Features::unnamed(self.features.values())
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

fn matrix<T: npyz::Deserialize>(path: &Path) -> Result<Array2<T>> {
    let file = NpyFile::new(BufReader::new(File::open(path)?))?;
    let shape = (file.shape()[0] as usize, file.shape()[1] as usize);
    Ok(Array2::from_shape_vec(shape.set_f(file.order() == Order::Fortran), file.into_vec()?)?)
}
