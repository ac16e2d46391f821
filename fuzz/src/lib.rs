//! What the fuzz targets share: a scratch file, and the laws that every model must keep.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

use faultrank::explain::{
    Allowed, Explainer, Explanation, Order, Sampling, counterfactual, tree_shap,
};
use faultrank::inputs::{Inputs, Prioritiser};
use faultrank::rankers::{Model, Node, Tree};
use faultrank::{Features, Ranker, Silent};
use tempfile::TempDir;

/// Keeps all work on the fuzzer's own thread, so that coverage is repeatable.
pub fn one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

/// Saves the bytes, for readers that take a path.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// The value, if there is one. An error must have a message.
pub fn accepted<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| assert!(!error.to_string().is_empty())).ok()
}

/// Whether two lists hold the same numbers, where NaN equals NaN.
pub fn same(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
}

/// The fast scorer equals `score_row`, saving loses nothing, and every explanation adds up.
pub fn check_model(model: &Model, features: &Features<'_>) {
    let scores = model.score(features).unwrap();
    let plain = |row| model.score_row(&features.row(row)).unwrap();
    let plain: Vec<f64> = (0..features.rows()).map(plain).collect();
    assert!(same(&scores, &plain), "the fast scorer gives {scores:?}, not {plain:?}");
    assert_eq!(&Model::from_json(&model.to_json()).unwrap(), model);

    let size = size(model, features);
    let explanations = match explain(model, features) {
        Ok(explanations) => explanations,
        // Only a sum that overflows or underflows is a reason to refuse.
        Err(error) => return assert!(size != 0.0 && !(1e-290..1e290).contains(&size), "{error}"),
    };
    for explanation in explanations {
        let total = explanation.amounts().iter().fold(explanation.baseline(), |a, b| a + b);
        assert!((total - scores[0]).abs() <= 1e-8 * size, "{total} is not {}", scores[0]);
        assert!(!explanation.to_string().is_empty());
    }
    let allowed: Vec<_> = features.columns().names().take(2).map(Allowed::observed).collect();
    if let Some(Some(lift)) = accepted(counterfactual(model, features, 0, 0, &allowed)) {
        assert!(lift.positions.1 < lift.positions.0, "{lift}");
    }
}

/// The first row's explanation by each method.
fn explain(
    model: &Model,
    features: &Features<'_>,
) -> Result<Vec<Explanation>, faultrank::explain::Error> {
    let (row, explainer) = (features.select_rows(&[0]), Explainer::new(model, features)?);
    let by_method = [
        tree_shap(model, &row)?,
        explainer.shap(&row)?,
        explainer.break_down(&row, Order::Magnitude)?,
        explainer.sampled_shap(&row, Sampling { orders: 1, seed: 0 })?,
    ];
    Ok(by_method.concat())
}

/// A bound on the parts of any score, which rounding errors are relative to.
fn size(model: &Model, features: &Features<'_>) -> f64 {
    let leaves = model.trees().iter().flat_map(Tree::nodes).filter_map(|node| match node {
        Node::Leaf(value) => Some(*value),
        Node::Split(_) => None,
    });
    let linear = model.terms().iter().flat_map(|term| {
        features.column(term.column).into_iter().map(|value| term.contribution(value))
    });
    leaves.chain(linear).chain([model.base()]).map(f64::abs).sum()
}

/// The prioritiser's scores, if it accepts the inputs. Saving it must not change them.
pub fn check_prioritiser(prioritiser: &Prioritiser, inputs: &Inputs<'_>) -> Option<Vec<f64>> {
    let scores = accepted(prioritiser.score(inputs, &Silent))?;
    assert!(scores.len() == inputs.rows() && !scores.iter().any(|score| score.is_nan()));
    let loaded = Prioritiser::from_json(&prioritiser.to_json().unwrap()).unwrap();
    assert_eq!(loaded.score(inputs, &Silent).unwrap(), scores);
    Some(scores)
}
