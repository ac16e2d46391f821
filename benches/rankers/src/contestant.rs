//! One tool's turn, in a process of its own so that its memory can be measured.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use faultrank_bench::{fastest, peer, peer_in};
use faultrank_core::{Examples, Learner, Silent};
use faultrank_rankers::{Boosting, Forest, Gain, Logistic};
use serde::{Deserialize, Serialize};

use crate::data::Part;

/// The argument that makes this program take one turn.
pub(crate) const TURN: &str = "--turn";

/// The best time of at least 25 runs over at least half a second, which is how the peers are timed.
/// Scoring is so quick that fewer would all meet the same disturbance.
pub(crate) fn time_scoring<T>(mut score: impl FnMut() -> T) -> (f64, T) {
    let (seconds, _) = fastest(1, &mut score);
    fastest(((0.5 / seconds) as usize).max(25), score)
}

/// What a tool reports. `peers.py` measures the same things in the same way.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub(crate) fit_seconds: f64,
    /// How far resident memory rose during the fit.
    pub(crate) peak_kilobytes: u64,
    pub(crate) score_seconds: f64,
    pub(crate) scores: Vec<f64>,
}

pub(crate) fn python(tool: &str, folder: &Path) -> Result<Outcome> {
    peer(concat!(env!("CARGO_MANIFEST_DIR"), "/peers.py"), [Path::new(tool), folder])
}

/// What `scorers.py` reports.
#[derive(Deserialize)]
pub(crate) struct Scoring {
    pub(crate) seconds: f64,
    pub(crate) scores: Vec<f64>,
}

/// YDF's turn, and lleaves's if `FAULTRANK_LLEAVES_PYTHON` names an interpreter that has it. lleaves
/// needs an older llvmlite than shap does.
pub(crate) fn scoring_engines(folder: &Path) -> Result<Vec<(&'static str, Scoring)>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scorers.py");
    let mut turns = vec![("YDF", peer(script, [Path::new("YDF"), folder])?)];
    if let Some(python) = std::env::var_os("FAULTRANK_LLEAVES_PYTHON") {
        turns.push(("lleaves", peer_in(&python, script, [Path::new("lleaves"), folder])?));
    }
    Ok(turns)
}

pub(crate) fn rust(tool: &str, folder: &Path, threads: usize) -> Result<Outcome> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command
        .args([TURN, tool])
        .arg(folder)
        .env("RAYON_NUM_THREADS", threads.to_string())
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub(crate) fn take_turn(tool: &str, folder: &Path) -> Result<Outcome> {
    let (train, test) = (Part::read(folder, "train")?, Part::read(folder, "test")?);
    let learner: &dyn Learner = match tool {
        "lightgbm" => &Boosting::lightgbm(),
        "xgboost" => &Boosting::xgboost(),
        "lambdamart" => &Boosting::lambdamart(Gain::Linear),
        "forest" => &Forest::default(),
        "logistic" => &Logistic::default(),
        #[cfg(feature = "hessboost")]
        "hessboost" => &crate::hessboost::LeafWise,
        _ => bail!("no tool is called {tool}"),
    };
    let fit = || {
        let features = train.checked_features()?;
        let examples = Examples::new(&features, &train.targets)?.with_groups(&train.groups)?;
        learner.fit(&examples, &Silent)
    };
    fs::write("/proc/self/clear_refs", "5")?;
    let before = kilobytes("VmRSS:")?;
    let (mut fit_seconds, ranker) = fastest(1, fit);
    let (ranker, peak_kilobytes) = (ranker?, kilobytes("VmHWM:")? - before);
    if fit_seconds < 1.5 {
        fit_seconds = fit_seconds.min(fastest(4, fit).0);
    }
    let (score_seconds, scores) = time_scoring(|| ranker.score(&test.checked_features()?));
    Ok(Outcome { fit_seconds, peak_kilobytes, score_seconds, scores: scores? })
}

fn kilobytes(field: &str) -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let mut words = status.split_whitespace().skip_while(|&word| word != field);
    Ok(words.nth(1).context("no memory figure")?.parse()?)
}
