//! The default method, which is built in stages.
//!
//! A label says more than "right" or "wrong": it gives the true class. So the default first learns
//! *second classifiers*, and then learns how far their disagreement with the user's classifier
//! signals a mistake.
//!
//! | Stage | Module | Learns from | Gives each input |
//! | --- | --- | --- | --- |
//! | 1 | [`label_free`] | The embeddings and the classifier's own predictions | A probability for each class |
//! | 2 | [`probe`], one for each feature family | The true classes | A score for each class, and its labelled neighbours' votes |
//! | 3 | [`pooling`] | The true classes | The classifier and stages 1 and 2 as one distribution over classes |
//! | 4 | [`blend`] | Which inputs are mistakes | The log-odds of a mistake |
//! | 5 | [`trees`] | The same | A correction to those log-odds |
//!
//! [`learned_features`] turns stages 1 to 3 into a few columns, such as the pooled log-odds against
//! the prediction. Stages 4 and 5 are one additive [`Model`](faultrank_rankers::Model) of those
//! columns. A probe's output for a labelled input always comes from a fit that had not seen that
//! input, so later stages meet it as they will on unlabelled ones.
//!
//! There are two ways to fit it, and the caller chooses by the labels:
//!
//! - [`calibrated`] runs all five stages. It needs a random sample of labels with enough mistakes,
//!   and its score is a probability.
//! - [`anchored`] takes any other labels, or none. In place of stages 4 and 5 it starts from a score
//!   that needs no labels, and adds a probe only if that clearly helps. Its score only gives an order.
//!
//! With too few labels and no embeddings there is no second classifier, and the default is the margin.

pub(crate) mod anchored;
mod blend;
pub(crate) mod calibrated;
pub(crate) mod conditional_logit;
mod design_matrix;
pub(crate) mod fit;
pub(crate) mod folds;
pub(crate) mod kernel_ridge;
mod label_free;
pub(crate) mod landmarks;
pub(crate) mod learned_features;
mod log_loss;
pub(crate) mod pooling;
pub(crate) mod probe;
pub(crate) mod scaling;
mod trees;
mod whitening;
