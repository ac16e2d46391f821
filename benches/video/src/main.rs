//! Parts: `agreement`, `speed`, `temporal`, `noises` and `frames`.
//!
//! The peer needs `torch`, `opencv-python-headless`, `safetensors` and `huggingface_hub`. Build with
//! `--features ort`, and set `ORT_DYLIB_PATH`, to measure ONNX Runtime too.

mod agreement;
mod speed;
mod studies;

use anyhow::Result;
use faultrank_bench::{data, wanted};
use faultrank_inputs::Labels;
use faultrank_io::{ClassifierData, ClassifierFiles};
use faultrank_video::{Clips, Engine};

const ENGINES: &[Engine] = match cfg!(feature = "ort") {
    true => &[Engine::Rten, Engine::Ort, Engine::OrtInt8],
    false => &[Engine::Rten],
};

fn main() -> Result<()> {
    faultrank_bench::start()?;
    let grid = Grid(ClassifierFiles::in_folder(data("classifiers/grid")?)?.read()?);
    let parts: [(&str, Part); 5] = [
        ("agreement", agreement::run),
        ("speed", speed::whole),
        ("temporal", speed::temporal),
        ("noises", studies::noises),
        ("frames", studies::frames),
    ];
    parts.into_iter().filter(|(name, _)| wanted(name)).try_for_each(|(_, run)| run(&grid))
}

type Part = fn(&Grid) -> Result<()>;

/// The lip-reading subject, with the features that Python computed for it.
struct Grid(ClassifierData);

impl Grid {
    fn rows(&self) -> Vec<usize> {
        (0..self.0.ids.rows()).collect()
    }

    fn clips(&self, rows: &[usize]) -> Result<Clips> {
        Ok(Clips::with_ids(data("video/grid")?, rows.iter().map(|&row| self.0.ids.get(row)))?)
    }

    fn labels(&self, rows: &[usize]) -> Result<Labels> {
        let classes = self.0.labels.classes();
        let indices = rows.iter().map(|&row| classes[row].map_or(-1, |class| class as i64));
        Ok(Labels::from_indices(indices, self.0.inputs.classes().len())?)
    }

    /// Each row's sentence, numbered in order of first appearance.
    fn sentences(&self) -> &[usize] {
        self.0.groups.of_rows()
    }
}

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// The largest gap between two rows, as a share of the second's value.
fn largest_gap(found: &[f64], expected: &[f64]) -> f64 {
    let gap = |(a, b): (&f64, &f64)| (a - b).abs() / b.abs().max(f64::MIN_POSITIVE);
    found.iter().zip(expected).map(gap).fold(0.0, f64::max)
}
