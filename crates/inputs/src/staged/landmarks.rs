//! A sample of the labelled inputs that every input is compared with, in one feature family.
//!
//! Its size is capped, so time grows only in step with the rows, and a saved prioritiser stays small.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::kernel_ridge::gaussian_kernel;
use super::scaling::{Geometry, Scaling};
use super::whitening::Whitening;
use crate::aligned::AlignedInputs;
use crate::family::Family;
use crate::labels::KnownLabels;
use crate::matrices::pick;

/// The number of nearest landmarks that vote.
pub(crate) const NEIGHBOURS: usize = 10;
/// The names of the values in a [`Neighbourhood`].
pub(super) const NEIGHBOURHOOD_NAMES: [&str; 3] =
    ["neighbours_disagree", "neighbours_wrong", "nearer_other_class"];

/// What an input's nearest landmarks say against its prediction: the share of them that is of another
/// class, the share that is misclassified, and how much more similar the nearest of another class is
/// than the nearest of the predicted one.
pub(crate) type Neighbourhood = [f64; NEIGHBOURHOOD_NAMES.len()];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Landmarks {
    pub(super) family: Family,
    scaling: Scaling,
    /// Files of version 1 have none.
    #[serde(default)]
    whitening: Option<Whitening>,
    /// Scaled and whitened.
    points: Array2<f32>,
    labels: Vec<LandmarkLabel>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LandmarkLabel {
    class: usize,
    is_mistake: bool,
    /// Never saved: it may be a patient's name, and even a hash of a short name can be undone.
    /// Files of version 1 have it, and their scores depend on it.
    #[serde(default, skip_serializing)]
    group: Option<String>,
}

impl Landmarks {
    /// Takes the labelled rows at the positions in `sample`. `None` if they are all alike.
    pub(super) fn new(
        aligned: &AlignedInputs<'_, '_>,
        family: Family,
        known: &KnownLabels,
        sample: &[usize],
    ) -> Option<Self> {
        let coordinates = aligned.coordinates(family, &pick(&known.rows, sample));
        let geometry = match family {
            Family::Embedding => Geometry::Directions,
            Family::Prediction => Geometry::Vectors,
            _ => Geometry::Measurements,
        };
        let scaling = Scaling::fit(coordinates.clone(), geometry)?;
        let mut points = scaling.apply(coordinates);
        // The outputs have a column for each class, and no hidden directions to bring out.
        let whitening = if family == Family::Prediction { None } else { Whitening::fit(&points) };
        if let Some(whitening) = &whitening {
            whitening.apply(&mut points);
        }
        let mut labels = Vec::with_capacity(sample.len());
        for &position in sample {
            labels.push(LandmarkLabel {
                class: known.classes[position],
                is_mistake: known.is_mistake[position],
                group: aligned.inputs.group(known.rows[position]).map(Into::into),
            });
        }
        Some(Self { family, scaling, whitening, points, labels })
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    /// Drops the groups once cross-validation is over, so that saving changes no score.
    pub(super) fn forget_groups(&mut self) {
        for label in &mut self.labels {
            label.group = None;
        }
    }

    /// Whether a loaded value is for points of this many coordinates.
    pub(super) fn has_width(&self, width: usize) -> bool {
        self.points.dim() == (self.len(), width)
            && self.scaling.has_width(width)
            && self.whitening.as_ref().is_none_or(|whitening| whitening.has_width(width))
    }

    /// The kernel between each row and each landmark.
    pub(super) fn similarities(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        rows: &[usize],
    ) -> Array2<f32> {
        let mut points = self.scaling.apply(aligned.coordinates(self.family, rows));
        if let Some(whitening) = &self.whitening {
            whitening.apply(&mut points);
        }
        gaussian_kernel(&points, &self.points)
    }

    /// The neighbourhood of an input with these `similarities` to the landmarks. Its `own_landmark`,
    /// if it is one, and those of its `group` are left out.
    pub(super) fn neighbourhood(
        &self,
        similarities: &[f32],
        predicted: usize,
        group: Option<&str>,
        own_landmark: Option<usize>,
    ) -> Neighbourhood {
        // The most similar first.
        let mut nearest: Vec<(f32, &LandmarkLabel)> = Vec::with_capacity(NEIGHBOURS + 1);
        let mut similarity_to_beat = -1.0;
        // The highest similarity to another class, and to the predicted one.
        let mut highest = [0.0_f32; 2];
        for (index, (&similarity, label)) in similarities.iter().zip(&self.labels).enumerate() {
            let highest_of_its_kind = &mut highest[usize::from(label.class == predicted)];
            if similarity <= highest_of_its_kind.min(similarity_to_beat) {
                continue;
            }
            let is_related = group.is_some() && group == label.group.as_deref();
            if is_related || Some(index) == own_landmark {
                continue;
            }
            *highest_of_its_kind = highest_of_its_kind.max(similarity);
            if similarity > similarity_to_beat {
                let place = nearest.partition_point(|near| near.0 >= similarity);
                nearest.insert(place, (similarity, label));
                nearest.truncate(NEIGHBOURS);
                similarity_to_beat = nearest.get(NEIGHBOURS - 1).map_or(-1.0, |last| last.0);
            }
        }
        let count = nearest.len().max(1) as f64;
        let of_other_class = nearest.iter().filter(|(_, label)| label.class != predicted).count();
        let misclassified = nearest.iter().filter(|(_, label)| label.is_mistake).count();
        let [to_other_class, to_predicted] = highest;
        [
            of_other_class as f64 / count,
            misclassified as f64 / count,
            f64::from(to_other_class - to_predicted),
        ]
    }
}
