//! APFD on six subjects and ten fixed splits, beside the figures of `baselines.csv`.

use anyhow::{Context, Result};
use faultrank_bench::{Table, data, verdict};
use faultrank_core::Silent;
use faultrank_inputs::baselines::Baseline;
use faultrank_inputs::{Method, Prioritiser};
use faultrank_stats::{apfd, mean};
use rayon::prelude::*;

use crate::subject::{Subject, names};

/// A method's means over the ten splits.
struct Measured {
    apfd: f64,
    calibration_error: f64,
    /// The largest relative error of the sum of the probabilities; infinite if any are withheld.
    forecast_error: f64,
}

fn measure(subject: &Subject, method: &Method, labelled_tenths: usize) -> Result<Measured> {
    let split = |shift: usize| -> Result<[f64; 3]> {
        let tenth = |row: usize| (subject.keys[row] + shift) % 10;
        let known = subject.labels.only(|row| tenth(row) < labelled_tenths);
        let prioritiser = Prioritiser::fit(&subject.inputs, &known, method, 0, &Silent)?;
        let ranked = prioritiser.rank(
            &subject.inputs,
            &subject.labels.only(|row| tenth(row) < 7),
            &Silent,
        )?;
        let (faults, scores): (Vec<bool>, Vec<f64>) =
            ranked.order.iter().map(|input| (subject.is_mistake[input.row], input.score)).unzip();
        let truth = subject.mistakes_among(ranked.order.iter().map(|input| input.row)) as f64;
        let forecast = ranked.expected_mistakes().unwrap_or(f64::INFINITY);
        Ok([
            apfd(&faults, &scores)?,
            calibration_error(&faults, &scores),
            (forecast / truth - 1.0).abs(),
        ])
    };
    let splits: Vec<_> = (0..10).into_par_iter().map(split).collect::<Result<_>>()?;
    let average =
        |at: usize| splits.iter().map(|split| split[at]).sum::<f64>() / splits.len() as f64;
    Ok(Measured {
        apfd: average(0),
        calibration_error: average(1),
        forecast_error: splits.iter().map(|split| split[2]).fold(0.0, f64::max),
    })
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
        "Worst forecast",
    ]);
    let (mut defaults, mut vrank_is_close, mut default_is_safe) = (Vec::new(), true, true);
    for line in std::fs::read_to_string(data("classifiers/baselines.csv")?)?.lines().skip(1) {
        let (name, figures) = line.split_once(',').context("a row of baselines")?;
        if !names().contains(&name) {
            continue;
        }
        let figures: Vec<f64> = figures.split(',').map(str::parse).collect::<Result<_, _>>()?;
        let [percent, _, metric, lightgbm, _, ideal] = figures[..].try_into()?;
        let subject = Subject::read(name)?;
        let Measured { apfd: vrank, calibration_error: vrank_error, .. } =
            measure(&subject, &Method::VRANK, percent as usize / 10)?;
        let Measured { apfd: default, calibration_error: default_error, forecast_error } =
            measure(&subject, &Method::Staged, percent as usize / 10)?;
        vrank_is_close &= (vrank - lightgbm).abs() <= if percent < 50.0 { 0.02 } else { 0.01 };
        default_is_safe &= default >= metric - 0.005 && default >= lightgbm - 0.002;
        defaults.push(default);
        let apfds = [metric, lightgbm, vrank, default, ideal].map(|apfd| format!("{apfd:.4}"));
        table.row([name.into(), format!("{percent}%")].into_iter().chain(apfds).chain([
            format!("{vrank_error:.3} / {default_error:.3}"),
            format!("{:.0}%", 100.0 * forecast_error),
        ]));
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
        verdict(&format!("default's mean {overall:.4}, at least 0.820"), overall >= 0.820)
    );
    Ok(())
}

/// The published baselines on the subjects that have embeddings.
pub(crate) fn run_baselines() -> Result<()> {
    let subjects = ["fashion", "fashion-shifted", "grid"].map(Subject::read);
    let subjects: Vec<Subject> = subjects.into_iter().collect::<Result<_>>()?;
    let mut table = Table::new(&["Method", "10% labelled", "70% labelled"]);
    for method in [Method::Staged].into_iter().chain(Baseline::ALL.map(Method::Baseline)) {
        let mut row = vec![format!("`{method}`")];
        for tenths in [1, 7] {
            let apfds = subjects.iter().map(|subject| Ok(measure(subject, &method, tenths)?.apfd));
            row.push(format!("{:.3}", mean(&apfds.collect::<Result<Vec<_>>>()?)?));
        }
        table.row(row);
    }
    table.print("Mean APFD on the three subjects with embeddings");
    Ok(())
}
