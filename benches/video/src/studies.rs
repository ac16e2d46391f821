//! VRank's RQ2 and RQ5 on half of the `grid` sentences, with a lip reader trained on the others.
//!
//! A thumbnail stands in for ResNet, which would take a thousand times as long.

use anyhow::Result;
use faultrank_bench::Table;
use faultrank_core::Silent;
use faultrank_inputs::{Evaluation, Method, SubjectResult};
use faultrank_video::{Classifier, Error, Extractor, Frames, Noise, NoiseKind, Sampling, Subject};
use ndarray::{Array1, Array2, Array3, Axis};

use crate::Grid;

pub(crate) fn noises(grid: &Grid) -> Result<()> {
    study(grid, "Mean APFD on noisy clips (RQ2)", |subject, evaluation| {
        subject.evaluate_noises(&NoiseKind::ALL.map(Noise::new), evaluation, &Silent)
    })
}

pub(crate) fn frames(grid: &Grid) -> Result<()> {
    study(grid, "Mean APFD by number of frames (RQ5)", |subject, evaluation| {
        subject.evaluate_frame_counts(&[4, 8, 16, 32], evaluation, &Silent)
    })
}

fn study(
    grid: &Grid,
    title: &str,
    run: impl Fn(&Subject, &Evaluation) -> Result<Vec<SubjectResult>, Error>,
) -> Result<()> {
    let sentences = grid.sentences();
    let (training, tested): (Vec<usize>, Vec<usize>) =
        grid.rows().into_iter().partition(|&row| sentences[row].is_multiple_of(2));
    let groups: Vec<String> = tested.iter().map(|&row| sentences[row].to_string()).collect();
    let subject = Subject {
        classifier: &LipReader::train(grid, &training)?,
        clips: &grid.clips(&tested)?,
        labels: &grid.labels(&tested)?,
        groups: Some(&groups),
        extractor: Extractor::new(&thumbnail),
    };
    let learned = [Method::Staged, Method::VRANK].into_iter();
    let plain = Method::compared().into_iter();
    let plain = plain.filter(|method| matches!(method, Method::Metric(_) | Method::Random));
    let methods: Vec<Method> = learned.chain(plain).collect();
    let names: Vec<String> = methods.iter().map(Method::to_string).collect();
    let header = ["", "Error"].into_iter().chain(names.iter().map(String::as_str)).chain(["Ideal"]);
    let mut table = Table::new(&header.collect::<Vec<_>>());
    for result in
        run(&subject, &Evaluation { methods, contributions: false, ..Default::default() })?
    {
        let error = format!("{:.0}%", 100.0 * result.mistakes as f64 / result.rows as f64);
        let apfds = result.methods.iter().map(|method| method.summary.mean_apfd);
        let apfds = apfds.chain([result.ideal_apfd]).map(|apfd| format!("{apfd:.3}"));
        table.row([result.name.clone(), error].into_iter().chain(apfds));
    }
    table.print(&format!("{title}, {} clips", tested.len()));
    Ok(())
}

/// Each frame's brightness in square cells, from 0 to 1.
fn cells(frames: &Frames, side: usize) -> Array3<f32> {
    let (shape, scale) = (frames.shape(), (3 * 255 * side * side) as f32);
    let mut cells = Array3::zeros((shape.frames(), shape.height() / side, shape.width() / side));
    for (line, pixels) in frames.as_rgb().chunks(3 * shape.width()).enumerate() {
        let (frame, row) = (line / shape.height(), line % shape.height() / side);
        for (column, run) in pixels.chunks(3 * side).enumerate() {
            let sum: u32 = run.iter().map(|&value| u32::from(value)).sum();
            cells[(frame, row, column)] += sum as f32 / scale;
        }
    }
    cells
}

fn thumbnail(frames: &Frames) -> Result<Vec<f32>, Error> {
    Ok(cells(frames, 14).mean_axis(Axis(0)).into_iter().flatten().collect())
}

/// Softmax regression on how each cell departs from its mean over the clip.
struct LipReader(Array2<f32>);

impl LipReader {
    fn motion(frames: &Frames) -> Array1<f32> {
        let cells = cells(frames, 7);
        let motion = &cells - &(cells.sum_axis(Axis(0)) / cells.dim().0 as f32);
        let length = motion.pow2().sum().sqrt().max(f32::MIN_POSITIVE);
        motion.iter().map(|value| value / length).collect()
    }

    /// Gradient descent with momentum; stopping early is its only regulariser.
    fn train(grid: &Grid, rows: &[usize]) -> Result<Self> {
        let motions = grid.clips(rows)?;
        let motions =
            motions.map(Sampling::default(), &Silent, |_, clip| Ok(Self::motion(clip)))?;
        let inputs =
            ndarray::stack(Axis(0), &motions.iter().map(Array1::view).collect::<Vec<_>>())?;
        let targets =
            Array2::from_shape_fn((rows.len(), grid.0.inputs.classes().len()), |(row, class)| {
                f32::from(grid.0.labels.classes()[rows[row]] == Some(class))
            });
        let mut weights = Array2::zeros((inputs.ncols(), targets.ncols()));
        let mut velocity = weights.clone();
        for _ in 0..150 {
            let gradient = inputs.t().dot(&(softmax(inputs.dot(&weights)) - &targets));
            velocity = 0.9 * velocity - gradient * (20.0 / rows.len() as f32);
            weights += &velocity;
        }
        Ok(Self(weights))
    }
}

impl Classifier for LipReader {
    fn probabilities(&self, frames: &Frames) -> Result<Vec<f64>, Error> {
        let logits = Self::motion(frames).insert_axis(Axis(0)).dot(&self.0);
        Ok(softmax(logits).into_iter().map(f64::from).collect())
    }
}

fn softmax(mut logits: Array2<f32>) -> Array2<f32> {
    for mut row in logits.rows_mut() {
        let top = row.fold(f32::MIN, |top, &logit| top.max(logit));
        row.mapv_inplace(|logit| (logit - top).exp());
        row /= row.sum();
    }
    logits
}
