//! APFD on six subjects and ten fixed splits, beside the figures of `baselines.csv`.

use anyhow::{Context, Result};
use faultrank_bench::{Table, data, verdict};
use faultrank_core::Silent;
use faultrank_inputs::{Inputs, Labels, Method, Prioritiser};
use faultrank_io::ClassifierFiles;
use faultrank_stats::{apfd, mean};
use rayon::prelude::*;

struct Subject {
    inputs: Inputs<'static>,
    labels: Labels,
    /// Each row's group's number, or its own.
    keys: Vec<usize>,
}

impl Subject {
    fn read(name: &str) -> Result<Self> {
        let files = ClassifierFiles::in_folder(data("classifiers")?.join(name))?.read()?;
        Ok(Self {
            keys: files.groups.of_rows().to_vec(),
            inputs: files.inputs,
            labels: files.labels,
        })
    }

    /// The mean APFD and calibration error over the ten splits.
    fn measure(&self, method: &Method, labelled_tenths: usize) -> Result<[f64; 2]> {
        let mistakes = self.labels.mistakes(&self.inputs)?;
        let split = |shift: usize| -> Result<(Vec<bool>, Vec<f64>)> {
            let tenth = |row: usize| (self.keys[row] + shift) % 10;
            let known = self.labels.only(|row| tenth(row) < labelled_tenths);
            let prioritiser = Prioritiser::fit(&self.inputs, &known, method, 0, &Silent)?;
            let order = prioritiser.rank_unlabelled(
                &self.inputs,
                &self.labels.only(|row| tenth(row) < 7),
                &Silent,
            )?;
            Ok(order.iter().map(|input| (mistakes[input.row] == Some(true), input.score)).unzip())
        };
        let splits: Vec<_> = (0..10).into_par_iter().map(split).collect::<Result<_>>()?;
        let apfds: Vec<f64> =
            splits.iter().map(|(faults, scores)| apfd(faults, scores)).collect::<Result<_, _>>()?;
        let errors: Vec<f64> =
            splits.iter().map(|(faults, scores)| calibration_error(faults, scores)).collect();
        Ok([mean(&apfds)?, mean(&errors)?])
    }
}

/// The mean gap between promised and real mistakes over the tenths of an order.
fn calibration_error(faults: &[bool], scores: &[f64]) -> f64 {
    let gaps: Vec<f64> =
        faults.iter().zip(scores).map(|(&fault, score)| f64::from(fault) - score).collect();
    gaps.chunks(gaps.len().div_ceil(10)).map(|tenth| tenth.iter().sum::<f64>().abs()).sum::<f64>()
        / gaps.len() as f64
}

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&[
        "Subject",
        "Labelled",
        "Best metric",
        "LightGBM",
        "`vrank`",
        "Default",
        "Ideal",
        "Calibration error, `vrank` / default",
    ]);
    let (mut defaults, mut vrank_is_close, mut default_is_safe) = (Vec::new(), true, true);
    for line in std::fs::read_to_string(data("classifiers/baselines.csv")?)?.lines().skip(1) {
        let (name, figures) = line.split_once(',').context("a row of baselines")?;
        let figures: Vec<f64> = figures.split(',').map(str::parse).collect::<Result<_, _>>()?;
        let [percent, _, metric, lightgbm, _, ideal] = figures[..].try_into()?;
        let subject = Subject::read(name)?;
        let [vrank, vrank_error] = subject.measure(&Method::VRANK, percent as usize / 10)?;
        let [default, default_error] = subject.measure(&Method::Staged, percent as usize / 10)?;
        vrank_is_close &= (vrank - lightgbm).abs() <= if percent < 50.0 { 0.02 } else { 0.01 };
        default_is_safe &= default >= metric - 0.005 && default >= lightgbm - 0.002;
        defaults.push(default);
        let apfds = [metric, lightgbm, vrank, default, ideal].map(|apfd| format!("{apfd:.4}"));
        table.row(
            [name.into(), format!("{percent}%")]
                .into_iter()
                .chain(apfds)
                .chain([format!("{vrank_error:.3} / {default_error:.3}")]),
        );
    }
    table.print("Mean APFD");
    let overall = mean(&defaults)?;
    println!("\n{}", verdict("`vrank` within 0.01 of LightGBM (0.02 at 10%)", vrank_is_close));
    println!(
        "{}",
        verdict(
            "default at most 0.005 below the best metric and 0.002 below LightGBM",
            default_is_safe
        )
    );
    println!(
        "{}",
        verdict(&format!("default's mean {overall:.4}, at least 0.818"), overall >= 0.818)
    );
    Ok(())
}
