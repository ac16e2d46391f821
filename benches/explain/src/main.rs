//! Times the explanations beside their peers, on the same 100-tree model, and compares the results.
//!
//! Parts: `tree-shap`, `background`, `woodelf`, `break-down` and `others`.

use anyhow::Result;
use faultrank_bench::{Table, duration, fastest, peer, start, verdict, wanted};
use faultrank_core::{Features, Ranker};
use faultrank_explain::{
    Allowed, Explainer, Explanation, Importances, Order, Sampling, Similarities, contrast,
    counterfactual, tree_shap, why_above,
};
use faultrank_rankers::{Model, Node, Tree, import};
use ndarray::Array2;
use serde::Deserialize;

fn main() -> Result<()> {
    start()?;
    let usual = Shape { tool: "lightgbm", columns: 50, leaves: 31, rows: 10_000, background: 0 };
    let wide = Shape { columns: 150, ..usual };
    let shapes = [
        ("tree-shap-usual", usual),
        ("tree-shap-wide", wide),
        ("tree-shap-xgboost", Shape { tool: "xgboost", leaves: 64, ..usual }),
        ("tree-shap-one-row", Shape { rows: 1, ..usual }),
        ("tree-shap-deep", Shape { columns: 10, leaves: 1000, rows: 200, ..usual }),
    ];
    let shapes: Vec<Shape> =
        shapes.into_iter().filter(|(part, _)| wanted(part)).map(|(_, shape)| shape).collect();
    if !shapes.is_empty() {
        path_dependent(&shapes)?;
    }
    if wanted("background") {
        let sizes = [(1, 1200), (1000, 200)];
        against_background(&sizes.map(|(rows, background)| Shape { rows, background, ..usual }))?;
    }
    if wanted("woodelf") {
        let large = Shape { columns: 100, background: 10_000, ..usual };
        let shapes =
            [large, Shape { columns: 50, rows: 1000, ..large }, Shape { background: 0, ..large }];
        beside_woodelf(&shapes)?;
    }
    if wanted("break-down") {
        break_down(Shape { rows: 1, background: 1200, ..wide })?;
    }
    if wanted("others") {
        others(Shape { background: 1200, ..wide })?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Shape {
    tool: &'static str,
    columns: usize,
    leaves: usize,
    rows: usize,
    background: usize,
}

/// What `peer.py` prints. Matrices are flat, with `null` for a missing value.
#[derive(Deserialize)]
struct Peer {
    model: String,
    rows: Vec<Option<f64>>,
    background: Vec<Option<f64>>,
    seconds: f64,
    amounts: Vec<f64>,
}

struct Case {
    name: String,
    model: Model,
    rows: Features<'static>,
    background: Features<'static>,
    peer: Peer,
}

const HEADER: [&str; 6] =
    ["Case", "faultrank", "Peer", "Speed-up", "Largest difference", "Additivity"];

impl Case {
    fn new(method: &str, shape: Shape) -> Result<Self> {
        let Shape { tool, columns, leaves, rows, background } = shape;
        let sizes = [columns, leaves, rows, background].map(|size| size.to_string());
        let arguments = [method, tool].into_iter().chain(sizes.iter().map(String::as_str));
        let peer: Peer = peer(concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py"), arguments)?;
        let features = |values: &[Option<f64>]| -> Result<_> {
            let values = Vec::from_iter(values.iter().map(|value| value.unwrap_or(f64::NAN)));
            Ok(Features::unnamed(Array2::from_shape_vec(
                (values.len() / columns, columns),
                values,
            )?)?)
        };
        let model = import::any(&peer.model)?;
        let depth = model.trees().iter().map(|tree| depth(tree, 0)).max().unwrap_or(0);
        let against = if background > 0 { format!(" against {background}") } else { String::new() };
        let name = format!("{rows} x {columns}{against}; {tool}, {leaves} leaves, depth {depth}");
        Ok(Self {
            name,
            model,
            rows: features(&peer.rows)?,
            background: features(&peer.background)?,
            peer,
        })
    }

    /// The cells under [`HEADER`]. Additivity is the worst error relative to the size of the parts.
    fn compare(&self, seconds: f64, found: &[Explanation]) -> Vec<String> {
        let amounts = found.iter().flat_map(Explanation::amounts).zip(&self.peer.amounts);
        let difference = amounts.map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f64::max);
        let error = |found: &Explanation| {
            let parts = || found.amounts().iter().copied().chain([found.baseline()]);
            (parts().sum::<f64>() - found.score()).abs() / parts().map(f64::abs).sum::<f64>()
        };
        vec![
            self.name.clone(),
            duration(seconds),
            duration(self.peer.seconds),
            format!("{:.0}x", self.peer.seconds / seconds),
            format!("{difference:.0e}"),
            format!("{:.0e}", found.iter().map(error).fold(0.0, f64::max)),
        ]
    }
}

fn depth(tree: &Tree, node: usize) -> usize {
    match &tree.nodes()[node] {
        Node::Split(split) => 1 + depth(tree, split.left).max(depth(tree, split.right)),
        Node::Leaf(_) => 0,
    }
}

fn path_dependent(shapes: &[Shape]) -> Result<()> {
    let mut table = Table::new(&[&HEADER[..], &["hessboost", "Target"]].concat());
    for &shape in shapes {
        let case = Case::new("tree-shap", shape)?;
        let (seconds, found) = fastest(5, || tree_shap(&case.model, &case.rows));
        let mut cells = case.compare(seconds, &found?);
        let other = hessboost_seconds(&case)?;
        cells.push(
            other.map_or("not built".into(), |t| format!("{}, {:.1}x", duration(t), t / seconds)),
        );
        cells.push(match other {
            Some(other) if shape.rows == 10_000 && shape.tool == "lightgbm" => {
                verdict("10x, and ahead", case.peer.seconds >= 10.0 * seconds && other > seconds)
            }
            _ => String::new(),
        });
        table.row(cells);
    }
    table.print("Path-dependent TreeSHAP, beside the model's own tool");
    Ok(())
}

#[cfg(feature = "hessboost")]
fn hessboost_seconds(case: &Case) -> Result<Option<f64>> {
    use hessboost::prelude::{BoostedModel, DMatrix, Iterations, ModelFormat};

    let text = case.peer.model.as_bytes();
    let model = BoostedModel::decode(text, ModelFormat::detect(text).expect("a known format"))?;
    let values = Vec::from_iter(case.rows.values().to_f64().iter().map(|&value| value as f32));
    let rows = DMatrix::from_dense(&values, case.rows.rows(), case.rows.columns().len())?;
    let (seconds, found) = fastest(3, || model.predict_contribs(&rows, Iterations::Best));
    found?;
    Ok(Some(seconds))
}

#[cfg(not(feature = "hessboost"))]
fn hessboost_seconds(_: &Case) -> Result<Option<f64>> {
    Ok(None)
}

fn against_background(shapes: &[Shape]) -> Result<()> {
    let mut table = Table::new(&HEADER);
    for &shape in shapes {
        let case = Case::new("shap", shape)?;
        let (seconds, found) =
            fastest(3, || Explainer::new(&case.model, &case.background)?.shap(&case.rows));
        table.row(case.compare(seconds, &found?));
    }
    table.print("SHAP against a background, beside shap (which uses one thread)");
    Ok(())
}

fn beside_woodelf(shapes: &[Shape]) -> Result<()> {
    let mut table = Table::new(&HEADER);
    for &shape in shapes {
        let case = Case::new("woodelf", shape)?;
        let (seconds, found) = fastest(3, || match shape.background {
            0 => tree_shap(&case.model, &case.rows),
            _ => Explainer::new(&case.model, &case.background)?.shap(&case.rows),
        });
        table.row(case.compare(seconds, &found?));
    }
    table.print("SHAP against a background, and path-dependent TreeSHAP, beside Woodelf");
    Ok(())
}

fn break_down(shape: Shape) -> Result<()> {
    let mut table = Table::new(&[&HEADER[..], &["Target"]].concat());
    let case = Case::new("break-down", shape)?;
    let (seconds, found) = fastest(9, || {
        Explainer::new(&case.model, &case.background)?.break_down(&case.rows, Order::SignedEffect)
    });
    let mut cells = case.compare(seconds, &found?);
    cells.push(verdict("200x", case.peer.seconds >= 200.0 * seconds));
    table.row(cells);
    table.print("Break Down of one row, setting up included, beside dalex");
    Ok(())
}

/// A model that shows only its scores, as a user's own ranker does.
struct Opaque<'a>(&'a Model);

impl Ranker for Opaque<'_> {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        self.0.score(features)
    }
}

fn others(shape: Shape) -> Result<()> {
    let Case { name, model, rows, background, .. } = &Case::new("none", shape)?;
    let (opaque, order) = (Opaque(model), model.rank(background)?.order().to_vec());
    let (top, bottom, one) = (order[0], order[order.len() - 1], rows.select_rows(&[0]));
    let (exact, plain) = (Explainer::new(model, background)?, Explainer::new(&opaque, background)?);
    let allowed = Vec::from_iter(model.columns().names().map(Allowed::observed));
    let explained = tree_shap(model, background)?;
    let spread = |scores: &[f64]| Ok(scores.iter().map(|score| score * score).sum());

    let mut table = Table::new(&["Work", "Time"]);
    let mut time = |work: &str, run: &dyn Fn() -> Result<(), faultrank_explain::Error>| {
        let (seconds, result) = fastest(1, run);
        table.row([work, &duration(seconds)]);
        result
    };
    time("SHAP of every row", &|| exact.shap(rows).map(drop))?;
    time("Break Down of every row", &|| exact.break_down(rows, Order::Magnitude).map(drop))?;
    time("Break Down of one row, any ranker", &|| {
        plain.break_down(&one, Order::Magnitude).map(drop)
    })?;
    time("Sampled SHAP of one row", &|| plain.sampled_shap(&one, Sampling::default()).map(drop))?;
    time("Why the first is above the last", &|| {
        why_above(model, background, top, bottom).map(drop)
    })?;
    time("Their contrast", &|| contrast(model, background, top, bottom, 0.0).map(drop))?;
    time("Counterfactual from last to first", &|| {
        counterfactual(model, background, bottom, 0, &allowed).map(drop)
    })?;
    time("Counterfactual from 20th to 10th", &|| {
        counterfactual(model, background, order[19], 9, &allowed).map(drop)
    })?;
    time("Similarities of the background", &|| {
        Similarities::of(&explained).map(|all| drop(all.to_matrix()))
    })?;
    time("Permutation importance, 5 repeats", &|| {
        Importances::permutation(model, background, spread, 5, 0).map(drop)
    })?;
    table.print(name);
    Ok(())
}
