//! Times the kernels, so that `cargo bench` shows a regression. All data is generated from seeds.

use std::fmt::Write;
use std::time::Duration;

use criterion::Criterion;
use faultrank::explain::{Explainer, tree_shap};
use faultrank::io::{read_sheet, write_npy};
use faultrank::ndarray::Array2;
use faultrank::prelude::*;
use faultrank::rankers::{Boosting, Model};
use faultrank::{seeded, stats, uncertainty};
use rand::Rng;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    metrics(&mut criterion)?;
    histograms(&mut criterion)?;
    let features = Features::unnamed(uniform(10_000, 100))?;
    let model = fit(&features, &targets(&features), 100)?;
    scoring(&mut criterion, &model, &features);
    shap(&mut criterion, &model, &features)?;
    reading(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}

/// Values from −1 to 1.
fn uniform(rows: usize, columns: usize) -> Array2<f32> {
    let mut rng = seeded(rows as u64, columns as u64);
    Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}

/// Noisy targets of 0 and 1, which earlier columns decide most.
fn targets(features: &Features<'_>) -> Vec<f64> {
    let mut rng = seeded(0, 1);
    let mut targets = Vec::new();
    for row in (0..features.rows()).map(|row| features.row(row)) {
        let linear: f64 =
            (1..).zip(&row).map(|(place, value)| value / f64::from(place).sqrt()).sum();
        targets.push(f64::from(linear + row[0] * row[1] > rng.random_range(-1.0..1.0)));
    }
    targets
}

fn fit(features: &Features<'_>, targets: &[f64], rounds: usize) -> Result<Model> {
    let learner = Boosting { rounds, ..Boosting::lightgbm() };
    Ok(learner.train(&Examples::new(features, targets)?, &Silent)?)
}

/// Times some work. It must succeed, or an early error would pass for speed.
fn time<T, E: std::fmt::Debug>(
    criterion: &mut Criterion,
    name: &str,
    work: impl Fn() -> std::result::Result<T, E>,
) {
    criterion.bench_function(name, |bencher| bencher.iter(|| work().expect(name)));
}

fn metrics(criterion: &mut Criterion) -> Result {
    let logits = uniform(10_000, 100);
    let probabilities = Probabilities::from_logits(&logits)?.to_array();
    time(criterion, "metrics/scores of 10000 x 100 logits", || Probabilities::from_logits(&logits));
    time(criterion, "metrics/DeepGini of 10000 x 100", || uncertainty::deep_gini(&probabilities));

    let scores: Vec<f64> = uniform(100_000, 1).into_iter().map(f64::from).collect();
    let faults: Vec<bool> = (0..scores.len()).map(|row| row % 10 == 0).collect();
    time(criterion, "metrics/APFD of 100000", || stats::apfd(&faults, &scores));
    time(criterion, "metrics/AUC of 100000", || stats::roc_auc(&faults, &scores));
    Ok(())
}

/// Building and searching histograms is most of a fit. The larger shape does not fit the cache.
fn histograms(criterion: &mut Criterion) -> Result {
    for (rows, columns) in [(20_000, 100), (300_000, 50)] {
        let features = Features::unnamed(uniform(rows, columns))?;
        let targets = targets(&features);
        let name = format!("histograms/20 trees on {rows} x {columns}");
        time(criterion, &name, || fit(&features, &targets, 20));
    }
    Ok(())
}

fn scoring(criterion: &mut Criterion, model: &Model, features: &Features<'_>) {
    let row = features.row(0);
    time(criterion, "scoring/10000 rows", || model.score(features));
    time(criterion, "scoring/one row", || model.score_row(&row));
}

fn shap(criterion: &mut Criterion, model: &Model, features: &Features<'_>) -> Result {
    let one = features.select_rows(&[0]);
    let some = features.select_rows(&Vec::from_iter(0..1000));
    let explainer = Explainer::new(model, features)?;
    time(criterion, "shap/TreeSHAP of one row", || tree_shap(model, &one));
    time(criterion, "shap/TreeSHAP of 1000 rows", || tree_shap(model, &some));
    time(criterion, "shap/1000 rows against 10000", || explainer.shap(&some));
    Ok(())
}

fn reading(criterion: &mut Criterion) -> Result {
    let folder = tempfile::tempdir()?;
    let values = uniform(20_000, 50);
    let mut text = String::from("id");
    for column in 0..values.ncols() {
        write!(text, ",x{column}")?;
    }
    for (id, row) in values.rows().into_iter().enumerate() {
        write!(text, "\nitem{id}")?;
        for value in row {
            write!(text, ",{value}")?;
        }
    }
    let (csv, npy) = (folder.path().join("values.csv"), folder.path().join("values.npy"));
    std::fs::write(&csv, text)?;
    write_npy(&npy, values)?;
    time(criterion, "reading/CSV of 20000 x 50", || read_sheet(&csv, "values"));
    time(criterion, "reading/npy of 20000 x 50", || read_sheet(&npy, "values"));
    Ok(())
}
