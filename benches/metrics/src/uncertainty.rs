//! The uncertainty metrics, validation included, beside careful NumPy.

use anyhow::Result;
use bytemuck::Pod;
use faultrank_uncertainty::{
    Float, Metric, Probabilities, deep_gini, mutual_information, of_passes,
};
use ndarray::{Array2, Array3, Axis, ShapeBuilder};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::race::{Job, Race};

pub(crate) fn headline() -> Result<()> {
    let mut race = Race::new()?;
    six_scores(&mut race, &probabilities(50_000, 1_000))?;
    race.finish("All six uncertainty scores, beside NumPy", 8.0)
}

pub(crate) fn shapes() -> Result<()> {
    let mut race = Race::new()?;
    for (rows, classes) in [(300, 10), (25_000, 2), (1_000_000, 2), (10_000, 10), (1_000_000, 10)] {
        six_scores(&mut race, &probabilities(rows, classes))?;
    }
    for (rows, classes) in [(200_000, 35), (100_000, 101), (200, 50_000)] {
        six_scores(&mut race, &probabilities(rows, classes))?;
    }
    for (rows, classes) in [(500_000, 10), (20_000, 1_000)] {
        let values = probabilities(rows, classes);
        six_scores(&mut race, &values.mapv(f64::from))?;
        six_scores(&mut race, &Array2::from_shape_fn(values.dim().f(), |place| values[place]))?;

        let input = &describe(&values);
        let arguments = &[&race.share(values.view().into_dyn())?];
        let job = Job { name: "deep_gini", input, arguments, tolerance: 1e-4 };
        race.time(job, || deep_gini(&values), |scores| scores.iter().sum())?;

        let logits = values.ln();
        let arguments = &[&race.share(logits.view().into_dyn())?];
        let job = Job { name: "six_scores_from_logits", input, arguments, tolerance: 1e-4 };
        race.time(job, || Probabilities::from_logits(&logits), total)?;
    }
    for (members, rows, classes) in [(30, 10_000, 10), (5, 4_000, 1_000)] {
        let stacked = probabilities(members * rows, classes);
        ensemble(&mut race, &stacked.into_shape_with_order((members, rows, classes))?)?;
    }
    race.finish("Uncertainty on other shapes, beside NumPy", 2.0)
}

fn six_scores<T: Float + Pod>(race: &mut Race, values: &Array2<T>) -> Result<()> {
    let arguments = &[&race.share(values.view().into_dyn())?];
    let job = Job { name: "six_scores", input: &describe(values), arguments, tolerance: 1e-4 };
    race.time(job, || Probabilities::new(values), total)
}

fn ensemble(race: &mut Race, passes: &Array3<f32>) -> Result<()> {
    let (members, rows, classes) = passes.dim();
    let input = &format!("{members} x {rows} x {classes} f32");
    let arguments = &[&race.share(passes.view().into_dyn())?];
    let work = || of_passes(passes, mutual_information);
    let job = Job { name: "mutual_information", input, arguments, tolerance: 1e-4 };
    race.time(job, work, |scores| scores.iter().sum())
}

fn total(outputs: Probabilities<'_>) -> f64 {
    Metric::ALL.iter().flat_map(|&metric| outputs.scores(metric)).sum()
}

fn describe<T>(values: &Array2<T>) -> String {
    let layout = if values.is_standard_layout() { "" } else { ", column-major" };
    format!("{} x {} {}{layout}", values.nrows(), values.ncols(), std::any::type_name::<T>())
}

/// Rows with a heavy tail, as a trained classifier's have: a few classes hold most of the mass.
fn probabilities(rows: usize, classes: usize) -> Array2<f32> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(classes as u64);
    let weight = || (rng.random::<f32>() + 1e-6).powi(-2);
    let weights = Array2::from_shape_simple_fn((rows, classes), weight);
    let sums = weights.sum_axis(Axis(1)).insert_axis(Axis(1));
    weights / sums
}
