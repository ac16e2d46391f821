//! The data of every call. `calls.py` reads the files, and derives the rest in the same way.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, ensure};
use faultrank::ci::Store;
use faultrank::history::{Build, History, Run, Verdict};
use faultrank::io;
use faultrank::isonoise::{Label, Suite, Test};
use faultrank::ndarray::{Array2, Axis, s};
use faultrank::prelude::*;
use faultrank::rankers::{Boosting, Model};
use faultrank::tables::arrow_array::{ArrayRef, Float64Array, RecordBatch};
use faultrank::tables::suite::suite_records;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const COLUMNS: usize = 50;
pub(crate) const CLASSES: usize = 10;
const BUILDS: usize = 20;

/// How much there is of each kind of data.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) rows: usize,
    pub(crate) suite_tests: usize,
    pub(crate) ci_tests: usize,
    pub(crate) clips: usize,
}

pub(crate) struct Data {
    pub(crate) values: Array2<f64>,
    /// The same values as a data frame holds them.
    pub(crate) frame: RecordBatch,
    pub(crate) is_fault: Vec<bool>,
    pub(crate) targets: Vec<f64>,
    pub(crate) model: Model,
    pub(crate) outputs: Array2<f64>,
    /// Each is the predicted class, unless its row is a fault.
    pub(crate) all_labels: Vec<i64>,
    /// Every fifth of those, and −1 between.
    pub(crate) some_labels: Vec<i64>,
    pub(crate) suite: Suite,
}

impl Data {
    /// Makes the data, and writes its files in `folder`.
    pub(crate) fn new(size: Size, folder: &Path) -> Result<Self> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let values = Array2::from_shape_simple_fn((size.rows, COLUMNS), || random.random::<f64>());
        std::fs::write(
            folder.join("values"),
            bytemuck::cast_slice(values.as_slice().unwrap_or_default()),
        )?;
        let names: Vec<String> = (0..COLUMNS).map(|number| format!("f{number}")).collect();
        let arrays = values
            .columns()
            .into_iter()
            .map(|column| Arc::new(Float64Array::from(column.to_vec())) as ArrayRef);
        let frame = RecordBatch::try_from_iter(names.iter().zip(arrays))?;

        let is_fault =
            values.map_axis(Axis(1), |row| row[0] + row[1] * row[2] + row[3] > 1.5).to_vec();
        let targets = Vec::from_iter(is_fault.iter().copied().map(f64::from));
        let model = Boosting::lightgbm()
            .train(&Examples::new(&Features::named(&values, &names)?, &targets)?, &Silent)?;
        io::write_text(folder.join("model.json"), &model.to_json())?;

        let first_columns = values.slice(s![.., ..CLASSES]);
        let outputs = &first_columns / &first_columns.sum_axis(Axis(1)).insert_axis(Axis(1));
        let mut all_labels = Vec::new();
        let mut some_labels = Vec::new();
        for (row, predicted) in Probabilities::new(&outputs)?.predicted().iter().enumerate() {
            let label = ((predicted + usize::from(is_fault[row])) % CLASSES) as i64;
            all_labels.push(label);
            some_labels.push(if row.is_multiple_of(5) { label } else { -1 });
        }

        let suite = suite(size.suite_tests)?;
        io::save(folder.join("suite.csv"), &suite_records(&suite))?;
        write_history(&folder.join("history.db"), size.ci_tests, &mut random)?;
        write_clips(&folder.join("clips"), size.clips)?;
        Ok(Self {
            values,
            frame,
            is_fault,
            targets,
            model,
            outputs,
            all_labels,
            some_labels,
            suite,
        })
    }
}

/// A program that fails when its first input is below 30. Every tenth label is wrong.
fn suite(tests: usize) -> Result<Suite> {
    let test = |row: i64| {
        let (x, y) = (row * 37 % 101, row * 11 % 53);
        (Test::new([x, y], x + y), Label::failing_if((x < 30) != (row % 10 == 9)))
    };
    Ok(Suite::new((0..tests as i64).map(test), 0)?)
}

fn write_history(path: &Path, tests: usize, random: &mut impl Rng) -> Result<()> {
    let mut builds = Vec::new();
    for build in 0..BUILDS {
        let runs = (0..tests).map(|test| {
            let verdict = if random.random_bool(0.02) { Verdict::Failed } else { Verdict::Passed };
            Run::new(format!("module{}::test{test}", test / 20), verdict, (1 + test % 7) as f64)
        });
        builds.push(Build::new(build.to_string(), runs)?);
    }
    Store::open_or_create(path)?.import(&History::new(builds)?, &Silent)?;
    Ok(())
}

fn write_clips(folder: &Path, clips: usize) -> Result<()> {
    std::fs::create_dir(folder)?;
    let first = folder.join("0.mp4");
    let test_pattern = ["-v", "error", "-f", "lavfi", "-i", "testsrc=duration=1:size=160x120"];
    ensure!(
        Command::new("ffmpeg").args(test_pattern).arg(&first).status()?.success(),
        "ffmpeg failed"
    );
    for clip in 1..clips {
        std::fs::copy(&first, folder.join(format!("{clip}.mp4")))?;
    }
    Ok(())
}
