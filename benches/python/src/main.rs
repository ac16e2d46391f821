//! The Python package's calls, timed beside the same calls in Rust and beside LightGBM.
//!
//! `FAULTRANK_PYTHON` must have the package installed from this checkout. Arguments choose calls by
//! a part of their names.

mod data;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use faultrank::ci::{OrderRequest, Source, TableOptions};
use faultrank::inputs::{self, Goal, Inputs, Labels, Method, Plan, Request, audit};
use faultrank::isonoise::{Exchange, Posterior};
use faultrank::prelude::*;
use faultrank::rankers::Boosting;
use faultrank::tables::{self, ColumnOptions, ModelRows};
use faultrank::{explain, stats, uncertainty, video};
use faultrank_bench::{Table, duration, fastest, peer, verdict, wanted};

use crate::data::{CLASSES, Data, Size};

const SIZES: [Size; 2] = [
    Size { rows: 300, suite_tests: 21, ci_tests: 300, clips: 1 },
    Size { rows: 100_000, suite_tests: 2000, ci_tests: 20_000, clips: 20 },
];

/// The seconds that a call takes in Rust.
struct Timing {
    call: &'static str,
    /// Its rows, tests or clips.
    size: usize,
    seconds: f64,
}

#[derive(Default)]
struct Timings(Vec<Timing>);

impl Timings {
    /// As `calls.py` does, repeats a call for about half a second, and at least five times.
    fn add<T>(
        &mut self,
        call: &'static str,
        size: usize,
        mut work: impl FnMut() -> Result<T, Error>,
    ) -> Result<()> {
        if wanted(call) {
            work()?;
            let (once, _) = fastest(1, || work().is_ok());
            let runs = ((0.5 / once) as usize).clamp(5, 10_000);
            let (seconds, _) = fastest(runs, || black_box(work()).is_ok());
            self.0.push(Timing { call, size, seconds });
        }
        Ok(())
    }

    fn add_models(&mut self, data: &Data) -> Result<()> {
        let Data { values, frame, is_fault, targets, model, outputs, .. } = data;
        let rows = values.nrows();
        let scores = values.column(0).to_vec();
        let score_frame = || {
            let table =
                tables::Table::from_batches("frame", &frame.schema(), std::slice::from_ref(frame));
            model.score(
                &ModelRows::new(table.into(), model.columns(), &ColumnOptions::default())?.features,
            )
        };
        self.add("stats.apfd", rows, || Ok(stats::apfd(is_fault, &scores)?))?;
        self.add("uncertainty.deep_gini", rows, || Ok(uncertainty::deep_gini(outputs)?))?;
        self.add("Model.score", rows, || model.score(&Features::unnamed(values)?))?;
        self.add("Model.score, pandas", rows, score_frame)?;
        self.add("Model.score, Polars", rows, score_frame)?;
        self.add("rankers.train", rows, || {
            Boosting::lightgbm()
                .train(&Examples::new(&Features::unnamed(values)?, targets)?, &Silent)
        })?;
        self.add("explain.shap", rows, || {
            Ok(explain::tree_shap(model, &Features::unnamed(values)?)?)
        })
    }

    fn add_classifier(&mut self, data: &Data) -> Result<()> {
        let rows = data.values.nrows();
        let outputs = || Probabilities::new(&data.outputs).map(Inputs::new);
        let some_labels = || Labels::from_indices(data.some_labels.iter().copied(), CLASSES);
        self.add("inputs.rank", rows, || {
            let inputs = outputs()?.with_embeddings(Features::unnamed(&data.values)?)?;
            Ok(inputs::rank(&inputs, &some_labels()?, &Method::default(), 0, &Silent)?)
        })?;
        self.add("inputs.next_batch", rows, || {
            let request = Request { size: 50, goal: Goal::Both, seed: 0 };
            Ok(Plan::default().next(&outputs()?, &some_labels()?, request, &Silent)?)
        })?;
        self.add("inputs.estimate", rows, || {
            Ok(inputs::estimate(&outputs()?, &some_labels()?, None)?)
        })?;
        self.add("inputs.slices", rows, || {
            Ok(inputs::slices(&outputs()?, &some_labels()?, None, &[], 0, &Silent)?)
        })?;
        self.add("labels.find", rows, || {
            let labels = Labels::from_indices(data.all_labels.iter().copied(), CLASSES)?;
            Ok(audit::find(
                &audit::Sources::new(&outputs()?),
                &labels,
                &audit::Settings::default(),
                &Silent,
            )?)
        })
    }

    fn add_others(&mut self, data: &Data, size: Size, folder: &Path) -> Result<()> {
        self.add("labels.rank", size.suite_tests, || Ok(Posterior::default().rank(&data.suite)?))?;
        self.add("labels.check", size.suite_tests, || {
            Ok(Exchange::new(data.suite.clone(), Posterior::default()).next_question()?)
        })?;
        self.add("history.order", size.ci_tests, || {
            let source = Source::open(folder.join("history.db"), &TableOptions::default())?;
            Ok(OrderRequest::default().run(source, &Silent)?)
        })?;
        self.add("video.features", size.clips, || {
            let clips = folder.join("clips");
            let ids: Vec<String> =
                video::Clips::in_folder(&clips)?.ids().map(String::from).collect();
            let settings =
                video::Settings { backbone: None, cache: None, ..video::Settings::default() };
            Ok(settings.features(&clips, &ids, &Silent)?)
        })
    }
}

fn main() -> Result<()> {
    faultrank_bench::start()?;
    let mut table = Table::new(&["Call", "Size", "Rust", "Python", "Target", "LightGBM"]);
    for size in SIZES {
        let folder = tempfile::tempdir()?;
        let data = Data::new(size, folder.path())?;
        let mut timings = Timings::default();
        timings.add_models(&data)?;
        timings.add_classifier(&data)?;
        timings.add_others(&data, size, folder.path())?;

        let calls = timings.0.iter().map(|timing| OsStr::new(timing.call));
        let arguments = [folder.path().as_os_str()].into_iter().chain(calls);
        let python: HashMap<String, f64> =
            peer(concat!(env!("CARGO_MANIFEST_DIR"), "/calls.py"), arguments)?;
        for Timing { call, size, seconds: rust } in timings.0 {
            let is_met = python[call] <= (1.1 * rust).max(rust + 20e-6);
            let lightgbm = python.get(&format!("lightgbm {call}"));
            let ratio = lightgbm.map(|seconds| format!("{:.1}x", seconds / python[call]));
            table.row([
                call.into(),
                size.to_string(),
                duration(rust),
                duration(python[call]),
                verdict("10% or 20 µs more", is_met),
                ratio.unwrap_or_default(),
            ]);
        }
    }
    table.print("Calls from Python");
    Ok(())
}
