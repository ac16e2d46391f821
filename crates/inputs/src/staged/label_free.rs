//! A second classifier that needs no labels: it learns the classes from the predictions.
//!
//! Under a shift the embeddings still cluster by class after the classifier's last layer has gone
//! astray. Linear discriminant analysis takes class means μₖ weighted by the probabilities p, and
//! the shrunk within-class covariance S, and scores gₖ = xᵀS⁻¹μₖ − ½μₖᵀS⁻¹μₖ. The result is
//! q = softmax(0.3 · (log p + g)), averaged with the q of an input's ten cosine neighbours.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, which measures them again.

use faultrank_numeric::{add_gram, solve};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::folds::pick;
use crate::family::Family;
use crate::labels::Known;
use crate::neighbours::nearest;
use crate::sampling::{sample, thinned};
use crate::schema::{Reader, Schema};
use crate::space::{Space, directions};

/// The rows that the means and the covariance are taken from.
const MOST_ROWS: usize = 16_384;
const NEIGHBOURS: usize = 10;
/// Both sources are overconfident, and they are not independent.
const TEMPERING: f64 = 0.3;
/// The share of the mean variance that is added to the covariance's diagonal.
const SHRINKAGE: f64 = 0.3;
/// The rows at the centre that each class starts with. Without them, the mean of a class that is
/// hardly ever predicted is a single input.
const PSEUDO_ROWS: f64 = 2.0;
/// A label counts as this many predictions.
const LABEL_WEIGHT: f64 = 10.0;
/// The share of neighbours with an input's own prediction at which the embeddings are used at all,
/// and at which the neighbours are too. Below those they describe something other than the class.
const AGREEMENT_NEEDED: [f64; 2] = [0.25, 0.5];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LabelFree {
    space: Space,
    /// By coordinate and class.
    weights: Array2<f32>,
    intercepts: Array1<f64>,
    /// The directions of the inputs that can be neighbours.
    references: Array2<f32>,
    /// Each reference's likeliest few classes, with their probabilities.
    votes: Vec<Vec<(usize, f32)>>,
}

impl LabelFree {
    /// `None` without embeddings that follow the classes. The `known` classes replace predictions.
    pub(super) fn fit(reader: &Reader<'_, '_>, known: &Known) -> Option<Self> {
        let space = Space::fit(reader, Family::Embedding)?;
        let (rows, classes) = training_rows(reader, known);
        let class_count = reader.schema.width(Family::Prediction);
        let reference_rows = &rows[..rows.len().min((16 * class_count).max(4096))];
        let reference_points = space.points(reader, reference_rows);
        let references = directions(reference_points.clone());
        let agreement = agreement(references.view(), &reader.predicted(reference_rows));
        // With few classes, neighbours often agree by chance.
        if agreement < AGREEMENT_NEEDED[0].max(chance_agreement(reader, reference_rows) + 0.15) {
            return None;
        }
        let (weights, intercepts) = discriminant(reader, &space, &rows, &classes);
        let none = Array2::zeros((0, references.ncols()));
        let mut fitted = Self { space, weights, intercepts, references: none, votes: Vec::new() };
        if agreement >= AGREEMENT_NEEDED[1] {
            let chunks =
                reference_points.axis_chunks_iter(Axis(0), 1024).zip(reference_rows.chunks(1024));
            for (points, rows) in chunks {
                let own = fitted.without_neighbours(points, reader.log_probabilities(rows));
                fitted.votes.extend(own.rows().into_iter().map(likeliest_few));
            }
            for (votes, &class) in fitted.votes.iter_mut().zip(&classes) {
                *votes = vec![(class, 1.0)];
            }
            fitted.references = references;
        }
        Some(fitted)
    }

    /// Probabilities by row and class.
    pub(super) fn predict(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Array2<f32> {
        let points = self.space.points(reader, rows);
        let mut result = self.without_neighbours(points.view(), reader.log_probabilities(rows));
        if self.votes.is_empty() {
            return result;
        }
        let found =
            nearest(directions(points).view(), self.references.view(), NEIGHBOURS + 1, &|_, _| {
                true
            });
        for (mut result, found) in result.rows_mut().into_iter().zip(found) {
            // An input that is among the references is not its own neighbour.
            let is_itself = found.first().is_some_and(|near| near.squared_distance < 1e-5);
            result *= 0.5;
            for near in found.iter().skip(usize::from(is_itself)).take(NEIGHBOURS) {
                for &(class, vote) in &self.votes[near.index] {
                    result[class] += 0.5 * vote / NEIGHBOURS as f32;
                }
            }
        }
        result
    }

    /// Whether a loaded value has the shapes that its methods rely on.
    pub(super) fn fits(&self, schema: &Schema) -> bool {
        let (width, classes) = (self.space.width(schema), schema.width(Family::Prediction));
        self.space.fits_embeddings(schema)
            && self.weights.dim() == (width, classes)
            && self.intercepts.len() == classes
            && self.references.dim() == (self.votes.len(), width)
            && self.votes.iter().flatten().all(|&(class, _)| class < classes)
    }

    fn without_neighbours(
        &self,
        points: ArrayView2<'_, f32>,
        log_probabilities: Array2<f64>,
    ) -> Array2<f32> {
        let mut logits = log_probabilities.mapv_into(|log| log.max(-1000.0));
        logits += &points.dot(&self.weights).mapv(f64::from);
        logits += &self.intercepts;
        for mut logits in logits.rows_mut() {
            let highest = logits.fold(f64::MIN, |highest, &logit| highest.max(logit));
            logits.mapv_inplace(|logit| (TEMPERING * (logit - highest)).exp());
            logits /= logits.sum();
        }
        logits.mapv(|probability| probability as f32)
    }
}

/// Labelled rows and then others in random order, with the classes of the former.
fn training_rows(reader: &Reader<'_, '_>, known: &Known) -> (Vec<usize>, Vec<usize>) {
    let labelled = thinned(&Vec::from_iter(0..known.rows.len()), MOST_ROWS / 8);
    let mut rows = pick(&known.rows, &labelled);
    let mut others = sample(reader.inputs.rows(), MOST_ROWS);
    others.retain(|row| rows.binary_search(row).is_err());
    rows.extend(others);
    (rows, pick(&known.classes, &labelled))
}

/// The share of an input's neighbours that have its prediction, from the last few hundred inputs.
fn agreement(directions: ArrayView2<'_, f32>, predicted: &[usize]) -> f64 {
    let first = predicted.len().saturating_sub(256);
    let is_another = |query: usize, reference: usize| first + query != reference;
    let found = nearest(directions.slice(s![first.., ..]), directions, NEIGHBOURS, &is_another);
    let mut agreeing = 0;
    for (found, &class) in found.iter().zip(&predicted[first..]) {
        agreeing += found.iter().filter(|near| predicted[near.index] == class).count();
    }
    agreeing as f64 / (NEIGHBOURS * found.len()) as f64
}

/// The chance that two inputs have the same prediction.
fn chance_agreement(reader: &Reader<'_, '_>, rows: &[usize]) -> f64 {
    let mut shares = vec![0.0; reader.schema.width(Family::Prediction)];
    for class in reader.predicted(rows) {
        shares[class] += 1.0 / rows.len() as f64;
    }
    shares.iter().map(|share| share * share).sum()
}

/// S⁻¹μₖ and −½μₖᵀS⁻¹μₖ for each class. The first rows have the true `classes`.
fn discriminant(
    reader: &Reader<'_, '_>,
    space: &Space,
    rows: &[usize],
    classes: &[usize],
) -> (Array2<f32>, Array1<f64>) {
    const BLOCK: usize = 2048;
    let (width, class_count) =
        (space.width(reader.schema), reader.schema.width(Family::Prediction));
    let mut scatter = Array2::<f64>::zeros((width, width));
    let mut sums = Array2::<f64>::zeros((width, class_count));
    let mut counts = Array1::<f64>::zeros(class_count);
    for (block, rows) in rows.chunks(BLOCK).enumerate() {
        let mut points = space.points(reader, rows).mapv(f64::from);
        let mut memberships = reader.concatenate(&[Family::Prediction], rows);
        let labelled = classes.iter().skip(block * BLOCK).take(BLOCK).enumerate();
        for (row, &class) in labelled.clone() {
            memberships.row_mut(row).fill(0.0);
            memberships[(row, class)] = LABEL_WEIGHT;
        }
        sums += &points.t().dot(&memberships);
        counts += &memberships.sum_axis(Axis(0));
        points
            .slice_mut(s![..labelled.len(), ..])
            .mapv_inplace(|value| value * LABEL_WEIGHT.sqrt());
        add_gram(1.0, points.view(), scatter.view_mut());
    }
    let total_variance = scatter.diag().sum();
    // Taking away the scatter between the classes leaves that within them.
    let between = &sums / &counts.mapv(|count| count.max(1e-12).sqrt());
    add_gram(-1.0, between.t(), scatter.view_mut());
    let ridge = SHRINKAGE * scatter.diag().sum().max(1e-3 * total_variance) / width as f64;
    scatter.diag_mut().mapv_inplace(|variance| variance + ridge);

    let means = sums / (&counts + PSEUDO_ROWS);
    let weights = solve(scatter / counts.sum(), means.view());
    let intercepts = -0.5 * (&weights * &means).sum_axis(Axis(0));
    (weights.mapv(|weight| weight as f32), intercepts)
}

fn likeliest_few(probabilities: ArrayView1<'_, f32>) -> Vec<(usize, f32)> {
    let mut classes: Vec<(usize, f32)> = probabilities.iter().copied().enumerate().collect();
    classes.sort_by(|a, b| b.1.total_cmp(&a.1));
    classes[..classes.len().min(4)].to_vec()
}
