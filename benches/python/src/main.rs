//! The Python package's calls, timed beside the same calls in Rust and beside LightGBM.
//!
//! `FAULTRANK_PYTHON` must have the package installed from this checkout.

use std::collections::HashMap;
use std::hint::black_box;

use anyhow::Result;
use faultrank::inputs::{self, Inputs, Labels, Method};
use faultrank::ndarray::{Array2, Axis, s};
use faultrank::prelude::*;
use faultrank::rankers::Boosting;
use faultrank::{stats, uncertainty};
use faultrank_bench::{Table, duration, fastest, peer, verdict};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const COLUMNS: usize = 50;

/// As `calls.py` does, repeats a job for about half a second, and at least five times.
fn time<T, E: Into<anyhow::Error>>(mut work: impl FnMut() -> Result<T, E>) -> Result<f64> {
    let (once, result) = fastest(1, &mut work);
    result.map_err(Into::into)?;
    Ok(fastest(((0.5 / once) as usize).clamp(5, 10_000), || black_box(work()).is_ok()).0)
}

/// The seconds of each call in Rust. `calls.py` derives the same data from `values`.
fn in_rust(values: &Array2<f64>) -> Result<Vec<(&'static str, f64)>> {
    let is_fault = values.map_axis(Axis(1), |row| row[0] + row[1] * row[2] + row[3] > 1.5).to_vec();
    let targets = Vec::from_iter(is_fault.iter().copied().map(f64::from));
    let scores = values.column(0).to_vec();
    let first_ten = values.slice(s![.., ..10]);
    let outputs = &first_ten / &first_ten.sum_axis(Axis(1)).insert_axis(Axis(1));
    // A fifth of the inputs have a label, which is right unless the row is a fault.
    let label = |row: usize| {
        let predicted = (0..10).max_by(|&a, &b| outputs[(row, a)].total_cmp(&outputs[(row, b)]));
        if row.is_multiple_of(5) {
            (predicted.unwrap_or(0) as i64 + i64::from(is_fault[row])) % 10
        } else {
            -1
        }
    };
    let classes = Vec::from_iter((0..values.nrows()).map(label));

    let train = || {
        Boosting::lightgbm().train(&Examples::new(&Features::unnamed(values)?, &targets)?, &Silent)
    };
    let model = train()?;
    let rank = || -> Result<_> {
        let inputs = Inputs::new(Probabilities::new(&outputs)?)
            .with_embeddings(Features::unnamed(values)?)?;
        let labels = Labels::from_indices(classes.iter().copied(), 10)?;
        Ok(inputs::rank(&inputs, &labels, &Method::default(), 0, &Silent)?)
    };
    Ok(vec![
        ("apfd", time(|| stats::apfd(&is_fault, &scores))?),
        ("deep_gini", time(|| uncertainty::deep_gini(&outputs))?),
        ("score", time(|| model.score(&Features::unnamed(values)?))?),
        ("train", time(train)?),
        ("rank", time(rank)?),
    ])
}

fn main() -> Result<()> {
    faultrank_bench::start()?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut table = Table::new(&["Call", "Rows", "Rust", "Python", "Target", "LightGBM"]);
    for rows in [300, 100_000] {
        let values = Array2::from_shape_simple_fn((rows, COLUMNS), || random.random::<f64>());
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytemuck::cast_slice(values.as_slice().unwrap_or_default()))?;
        let ours = in_rust(&values)?;
        let python: HashMap<String, f64> =
            peer(concat!(env!("CARGO_MANIFEST_DIR"), "/calls.py"), [file.path()])?;
        for (call, rust) in ours {
            let is_met = python[call] <= (1.1 * rust).max(rust + 20e-6);
            let peer = python.get(&format!("lightgbm {call}"));
            let ratio = peer.map(|seconds| format!("{:.1}x", seconds / python[call]));
            let times = [rust, python[call]].map(duration);
            let rest = [verdict("10% or 20 µs more", is_met), ratio.unwrap_or_default()];
            table.row([call.into(), rows.to_string()].into_iter().chain(times).chain(rest));
        }
    }
    table.print("Calls from Python");
    Ok(())
}
