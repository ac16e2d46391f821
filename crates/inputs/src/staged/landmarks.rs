//! A sample of the labelled inputs that every input is compared with, in one feature family.
//!
//! Its size is capped, so time grows only in step with the rows, and a saved prioritiser stays small.

use faultrank_core::seeded;
use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use super::folds::pick;
use super::kernel_ridge::gaussian_kernel;
use super::scaling::Scaling;
use crate::family::Family;
use crate::labels::Known;
use crate::schema::Reader;

pub(crate) const MOST_LANDMARKS: usize = 1024;
pub(crate) const NEIGHBOURS: usize = 10;
/// The names of what [`Landmarks::neighbourhood`] measures.
pub(crate) const NEIGHBOURHOOD: [&str; 3] =
    ["neighbours_disagree", "neighbours_wrong", "nearer_other_class"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Landmarks {
    pub(crate) family: Family,
    scaling: Scaling,
    points: Array2<f32>,
    labels: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Label {
    class: usize,
    is_mistake: bool,
    /// Never saved: it may be a patient's name, and even a hash of a short name can be undone.
    /// Files of version 1 have it, and their scores depend on it.
    #[serde(default, skip_serializing)]
    group: Option<String>,
}

/// The positions, among this many labelled rows, of those that become landmarks. Ascending.
pub(crate) fn sample_landmarks(labelled: usize, most: usize, seed: u64) -> Vec<usize> {
    let count = labelled.min(most);
    let mut sample = rand::seq::index::sample(&mut seeded(seed, 2), labelled, count).into_vec();
    sample.sort_unstable();
    sample
}

impl Landmarks {
    /// Takes the labelled rows at these positions. `None` if they do not differ in this family.
    pub(crate) fn new(
        reader: &Reader<'_, '_>,
        family: Family,
        known: &Known,
        sample: &[usize],
    ) -> Option<Self> {
        let values = reader.coordinates(family, &pick(&known.rows, sample));
        let scaling =
            Scaling::fit(values.clone(), matches!(family, Family::Embedding | Family::Prediction))?;
        let labels = sample.iter().map(|&at| Label {
            class: known.classes[at],
            is_mistake: known.is_mistake[at],
            group: reader.inputs.group(known.rows[at]).map(Into::into),
        });
        Some(Self { family, points: scaling.apply(values), scaling, labels: labels.collect() })
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    /// Drops the groups once cross-validation is over, so that saving changes no score.
    pub(crate) fn forget_groups(&mut self) {
        for label in &mut self.labels {
            label.group = None;
        }
    }

    /// Whether a loaded value has the shapes that its methods rely on.
    pub(crate) fn fits(&self, width: usize) -> bool {
        self.points.dim() == (self.len(), width) && self.scaling.fits(width)
    }

    /// The kernel between each row and each landmark.
    pub(crate) fn similarities(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Array2<f32> {
        let points = self.scaling.apply(reader.coordinates(self.family, rows));
        gaussian_kernel(points.view(), self.points.view())
    }

    /// What a row's nearest landmarks say against its prediction: the share of another class, the
    /// share misclassified, and how much nearer the nearest of another class is than the nearest of
    /// the predicted one. The row's own landmark and its group's are left out.
    pub(crate) fn neighbourhood(
        &self,
        similarities: ArrayView1<'_, f32>,
        predicted: usize,
        group: Option<&str>,
        own: Option<usize>,
    ) -> [f64; 3] {
        let mut nearest: Vec<(f32, &Label)> = Vec::with_capacity(NEIGHBOURS + 1);
        let mut farthest_kept = -1.0;
        // The highest similarity to another class, and to the predicted one.
        let mut closest = [0.0_f32; 2];
        for (index, (&similarity, label)) in similarities.iter().zip(&self.labels).enumerate() {
            let closest = &mut closest[usize::from(label.class == predicted)];
            if similarity <= closest.min(farthest_kept)
                || Some(index) == own
                || (group.is_some() && group == label.group.as_deref())
            {
                continue;
            }
            *closest = closest.max(similarity);
            if similarity > farthest_kept {
                let place = nearest.partition_point(|near| near.0 >= similarity);
                nearest.insert(place, (similarity, label));
                nearest.truncate(NEIGHBOURS);
                farthest_kept = nearest.get(NEIGHBOURS - 1).map_or(-1.0, |near| near.0);
            }
        }
        let count = nearest.len().max(1) as f64;
        let of_other_class = nearest.iter().filter(|(_, label)| label.class != predicted).count();
        let misclassified = nearest.iter().filter(|(_, label)| label.is_mistake).count();
        [
            of_other_class as f64 / count,
            misclassified as f64 / count,
            f64::from(closest[0] - closest[1]),
        ]
    }
}
