//! Stage 1: a second classifier that needs no labels. It learns the classes from the predictions.
//!
//! Under a shift the embeddings still cluster by class after the classifier's last layer has gone
//! astray. Linear discriminant analysis takes class means μₖ weighted by the probabilities p, and
//! the shrunk within-class covariance S, and scores gₖ = xᵀS⁻¹μₖ − ½μₖᵀS⁻¹μₖ. The result is
//! q = softmax(0.3 · (log p + g)), averaged with the q of an input's ten cosine neighbours.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, whose part `rounds` measures them.

use faultrank_numeric::{add_gram, solve};
use ndarray::{Array1, Array2, s};
use serde::{Deserialize, Serialize};

use crate::aligned::AlignedInputs;
use crate::family::Family;
use crate::labels::KnownLabels;
use crate::matrices::{self, pick};
use crate::neighbours::nearest;
use crate::sampling::{sample, thinned};
use crate::schema::Schema;
use crate::sorting;
use crate::space::{Space, directions};

/// The rows that the means and the covariance are taken from, and how many of them may be labelled.
const MOST_ROWS: usize = 16_384;
const MOST_LABELLED_ROWS: usize = 2048;
/// The inputs that can be neighbours: so many, or so many for each class if that is more.
const REFERENCES: usize = 4096;
const REFERENCES_PER_CLASS: usize = 16;
const NEIGHBOURS: usize = 10;
/// A neighbour votes for only its likeliest few classes, which keeps a saved prioritiser small.
const CLASSES_PER_VOTE: usize = 4;
/// Below 1, because both sources are overconfident and they are not independent.
const INVERSE_TEMPERATURE: f64 = 0.3;
/// The share of the mean variance that is added to the covariance's diagonal.
const SHRINKAGE: f64 = 0.3;
/// The rows at the centre that each class starts with. Without them, the mean of a class that is
/// hardly ever predicted is a single input.
const PSEUDO_ROWS: f64 = 2.0;
/// A label counts as this many predictions.
const LABEL_WEIGHT: f64 = 10.0;
/// *Agreement* is the share of an input's neighbours that have its prediction. With less than this,
/// or less than so much above chance, the embeddings describe something other than the class.
const AGREEMENT_TO_FIT: f64 = 0.25;
const AGREEMENT_ABOVE_CHANCE: f64 = 0.15;
/// The agreement at which neighbours vote too.
const AGREEMENT_TO_VOTE: f64 = 0.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LabelFree {
    space: Space,
    /// S⁻¹μₖ, by coordinate and class.
    weights: Array2<f32>,
    /// −½μₖᵀS⁻¹μₖ.
    intercepts: Array1<f64>,
    /// The directions of the inputs that can be neighbours. Empty if neighbours do not vote.
    references: Array2<f32>,
    /// Each reference's likeliest few classes, with their probabilities.
    votes: Vec<Vec<(usize, f32)>>,
}

impl LabelFree {
    /// `None` without embeddings that follow the classes. The `known` classes replace predictions.
    pub(super) fn fit(aligned: &AlignedInputs<'_, '_>, known: &KnownLabels) -> Option<Self> {
        let space = Space::fit(aligned, Family::Embedding)?;
        let (rows, true_classes) = training_rows(aligned, known);
        let most_references = REFERENCES.max(REFERENCES_PER_CLASS * aligned.schema.class_count());
        let reference_rows = &rows[..rows.len().min(most_references)];
        let reference_points = space.points(aligned, reference_rows);
        let references = directions(reference_points.clone());

        let predicted = aligned.predicted(reference_rows);
        let agreement = agreement(&references, &predicted);
        let by_chance = chance_agreement(&predicted, aligned.schema.class_count());
        if agreement < AGREEMENT_TO_FIT.max(by_chance + AGREEMENT_ABOVE_CHANCE) {
            return None;
        }
        let (weights, intercepts) = Sums::of(aligned, &space, &rows, &true_classes).discriminant();
        let no_references = Array2::zeros((0, references.ncols()));
        let mut fitted =
            Self { space, weights, intercepts, references: no_references, votes: Vec::new() };
        if agreement >= AGREEMENT_TO_VOTE {
            fitted.votes = fitted.votes_of(aligned, reference_rows, &reference_points);
            for (vote, &class) in fitted.votes.iter_mut().zip(&true_classes) {
                *vote = vec![(class, 1.0)];
            }
            fitted.references = references;
        }
        Some(fitted)
    }

    /// Probabilities by row and class.
    pub(super) fn predict(&self, aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> Array2<f32> {
        /// An input that is this near to a reference is that reference, and not its neighbour.
        const SAME_POINT: f32 = 1e-5;
        let points = self.space.points(aligned, rows);
        let mut result = self.without_neighbours(&points, aligned.log_probabilities(rows));
        if self.votes.is_empty() {
            return result;
        }
        let queries = directions(points);
        let found = nearest(queries.view(), self.references.view(), NEIGHBOURS + 1, &|_, _| true);
        for (row, neighbours) in found.iter().enumerate() {
            let probabilities = matrices::row_mut(&mut result, row);
            for probability in probabilities.iter_mut() {
                *probability *= 0.5;
            }
            let is_reference =
                neighbours.first().is_some_and(|first| first.squared_distance < SAME_POINT);
            for neighbour in neighbours.iter().skip(usize::from(is_reference)).take(NEIGHBOURS) {
                for &(class, vote) in &self.votes[neighbour.index] {
                    probabilities[class] += 0.5 * vote / NEIGHBOURS as f32;
                }
            }
        }
        result
    }

    /// Whether a loaded value has the shapes that its methods rely on.
    pub(super) fn is_valid_for(&self, schema: &Schema) -> bool {
        let (width, class_count) = (self.space.width(schema), schema.class_count());
        self.space.is_of_embeddings(schema)
            && self.weights.dim() == (width, class_count)
            && self.intercepts.len() == class_count
            && self.references.dim() == (self.votes.len(), width)
            && self.votes.iter().flatten().all(|&(class, _)| class < class_count)
    }

    /// q for each of the points.
    fn without_neighbours(
        &self,
        points: &Array2<f32>,
        log_probabilities: Array2<f64>,
    ) -> Array2<f32> {
        /// Stands for the logarithm of 0.
        const LOWEST_LOG: f64 = -1000.0;
        let linear_scores = matrices::product(points.view(), self.weights.view());
        let mut result = log_probabilities;
        for row in 0..result.nrows() {
            let logits = matrices::row_mut(&mut result, row);
            for (class, logit) in logits.iter_mut().enumerate() {
                let linear_score = f64::from(linear_scores[(row, class)]);
                let sum = logit.max(LOWEST_LOG) + linear_score + self.intercepts[class];
                *logit = INVERSE_TEMPERATURE * sum;
            }
            matrices::softmax(logits);
        }
        matrices::narrowed(&result)
    }

    fn votes_of(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        rows: &[usize],
        points: &Array2<f32>,
    ) -> Vec<Vec<(usize, f32)>> {
        crate::parallel::flat_map_chunks(rows.len(), matrices::CHUNK, &|positions| {
            let log_probabilities = aligned.log_probabilities(&rows[positions.clone()]);
            let points = matrices::select_rows(points, &Vec::from_iter(positions));
            let own = self.without_neighbours(&points, log_probabilities);
            (0..own.nrows()).map(|row| likeliest_classes(matrices::row(&own, row))).collect()
        })
    }
}

fn likeliest_classes(probabilities: &[f32]) -> Vec<(usize, f32)> {
    let keys: Vec<f64> = probabilities.iter().map(|&own| f64::from(own)).collect();
    let likeliest = sorting::descending(&keys).into_iter().take(CLASSES_PER_VOTE);
    likeliest.map(|class| (class, probabilities[class])).collect()
}

/// Labelled rows and then others in random order, with the true classes of the former.
fn training_rows(aligned: &AlignedInputs<'_, '_>, known: &KnownLabels) -> (Vec<usize>, Vec<usize>) {
    let labelled = thinned(&Vec::from_iter(0..known.rows.len()), MOST_LABELLED_ROWS);
    let mut rows = pick(&known.rows, &labelled);
    let mut others = sample(aligned.inputs.rows(), MOST_ROWS);
    others.retain(|row| rows.binary_search(row).is_err());
    rows.extend(others);
    (rows, pick(&known.classes, &labelled))
}

/// The share of an input's neighbours that have its prediction. It is measured on the last inputs,
/// which are a random sample.
fn agreement(directions: &Array2<f32>, predicted: &[usize]) -> f64 {
    const QUERIES: usize = 256;
    let first = predicted.len().saturating_sub(QUERIES);
    let is_another = |query: usize, reference: usize| first + query != reference;
    let queries = directions.slice(s![first.., ..]);
    let found = nearest(queries, directions.view(), NEIGHBOURS, &is_another);
    let mut agreeing = 0;
    for (neighbours, &class) in found.iter().zip(&predicted[first..]) {
        agreeing += neighbours.iter().filter(|near| predicted[near.index] == class).count();
    }
    agreeing as f64 / (NEIGHBOURS * found.len()) as f64
}

/// The chance that two inputs have the same prediction.
fn chance_agreement(predicted: &[usize], class_count: usize) -> f64 {
    let mut shares = vec![0.0; class_count];
    for &class in predicted {
        shares[class] += 1.0 / predicted.len() as f64;
    }
    matrices::dot(&shares, &shares)
}

/// Weighted sums over the rows, from which the discriminant follows.
struct Sums {
    /// Σxxᵀ, of which only the lower triangle is kept up.
    scatter: Array2<f64>,
    /// Σpₖx, by class and coordinate.
    by_class: Array2<f64>,
    /// Σpₖ.
    class_sizes: Vec<f64>,
}

impl Sums {
    /// The first of the `rows` have the `true_classes`.
    fn of(
        aligned: &AlignedInputs<'_, '_>,
        space: &Space,
        rows: &[usize],
        true_classes: &[usize],
    ) -> Self {
        const ROWS_AT_ONCE: usize = 2048;
        let (width, class_count) = (space.width(aligned.schema), aligned.schema.class_count());
        let mut scatter = Array2::zeros((width, width));
        let mut by_class = Array2::zeros((class_count, width));
        let mut class_sizes = vec![0.0; class_count];
        for (block, rows) in rows.chunks(ROWS_AT_ONCE).enumerate() {
            let mut points = matrices::widened(&space.points(aligned, rows));
            let mut memberships = aligned.concatenate(&[Family::Prediction], rows);
            let true_classes = true_classes.chunks(ROWS_AT_ONCE).nth(block).unwrap_or_default();
            for (row, &class) in true_classes.iter().enumerate() {
                matrices::row_mut(&mut memberships, row).fill(0.0);
                memberships[(row, class)] = LABEL_WEIGHT;
            }
            ndarray::linalg::general_mat_mul(1.0, &memberships.t(), &points, 1.0, &mut by_class);
            for row in 0..rows.len() {
                matrices::add_scaled(&mut class_sizes, 1.0, matrices::row(&memberships, row));
            }
            for value in &mut matrices::values_mut(&mut points)[..true_classes.len() * width] {
                *value *= LABEL_WEIGHT.sqrt();
            }
            add_gram(1.0, points.view(), scatter.view_mut());
        }
        Self { scatter, by_class, class_sizes }
    }

    /// S⁻¹μₖ and −½μₖᵀS⁻¹μₖ for each class.
    fn discriminant(self) -> (Array2<f32>, Array1<f64>) {
        let means = self.class_sums_over(&|size| size + PSEUDO_ROWS);
        let weights = solve(self.covariance(), means.t().as_standard_layout().view());
        let intercept = |class| -0.5 * weights.column(class).dot(&means.row(class));
        (matrices::narrowed(&weights), (0..means.nrows()).map(intercept).collect())
    }

    /// S.
    fn covariance(&self) -> Array2<f64> {
        /// The least share of the whole scatter that counts as within the classes.
        const LEAST_WITHIN: f64 = 1e-3;
        // Taking away the scatter between the classes leaves that within them.
        let mut within = self.scatter.clone();
        let between = self.class_sums_over(&|size| size.max(1e-12).sqrt());
        add_gram(-1.0, between.view(), within.view_mut());

        let trace = within.diag().sum().max(LEAST_WITHIN * self.scatter.diag().sum());
        let width = within.nrows();
        for coordinate in 0..width {
            within[(coordinate, coordinate)] += SHRINKAGE * trace / width as f64;
        }
        let total_size: f64 = self.class_sizes.iter().sum();
        for value in matrices::values_mut(&mut within) {
            *value /= total_size;
        }
        within
    }

    /// Each class's sum, over the `divisor` of its size.
    fn class_sums_over(&self, divisor: &dyn Fn(f64) -> f64) -> Array2<f64> {
        let mut quotients = self.by_class.clone();
        for (class, &size) in self.class_sizes.iter().enumerate() {
            let divisor = divisor(size);
            for value in matrices::row_mut(&mut quotients, class) {
                *value /= divisor;
            }
        }
        quotients
    }
}
