//! Fits the default isolator's prior and threshold, and cross-validates that over problems.
//!
//! Buggy programs for one contest problem resemble each other, so they stay in one fold. Every fit
//! starts from equal weights, never from the shipped ones, which have seen all the folds.

use std::collections::BTreeMap;

use anyhow::Result;
use faultrank_core::{Groups, Silent};
use faultrank_isonoise::{
    Error, Evaluation, Exchange, Level, Posterior, Prior, Suite, Trial, evaluate,
};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use crate::quality;

const FOLDS: usize = 5;
const STEPS: usize = 3;
/// The precision of a normal prior on each log-weight, around its start.
const RIDGE: f64 = 2.0;
/// The mean number of questions that the threshold allows a noisy suite. It is below the target of
/// 3.8 because unseen problems take a few more.
const QUESTIONS: f64 = 3.72;

pub(crate) fn cross_validate(trials: &[Trial]) -> Result<()> {
    let problems = Groups::from_ids(trials.iter().map(|trial| problem(trial.subject())));
    let mut levels: BTreeMap<u64, Level> = BTreeMap::new();
    for fold in 0..FOLDS {
        let part = |is_held_out: bool| -> Vec<Trial> {
            let folds = trials.iter().zip(problems.of_rows());
            folds
                .filter(|(_, p)| (*p % FOLDS == fold) == is_held_out)
                .map(|(t, _)| t.clone())
                .collect()
        };
        let posterior = fit(&part(false))?;
        for level in evaluate(&part(true), &[("held out", &posterior)], &Silent)?.levels {
            let pooled = levels.entry(level.noise.to_bits());
            pooled.and_modify(|all| all.subjects.extend(level.subjects.clone())).or_insert(level);
        }
    }
    let evaluation = Evaluation { levels: levels.into_values().collect() };
    let title = format!("The default, cross-validated over {} problems", problems.count());
    quality::print(&evaluation, &title);
    quality::print_verdicts(&evaluation, "held out");
    println!("\nFitted to all the problems: {:.3?}", fit(trials)?);
    Ok(())
}

/// `177-B1-bug-…` and `177-B2-bug-…` are both problem B of contest 177.
fn problem(subject: &str) -> &str {
    let problem = subject.split_once("-bug").map_or(subject, |(problem, _)| problem);
    problem.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn fit(trials: &[Trial]) -> Result<Posterior> {
    // A third of the suites is enough, since each program has ten.
    let truthful = trials.iter().step_by(3).map(|trial| {
        Suite::new(trial.suite().tests().iter().cloned().zip(trial.truth().iter().copied()), 0)
    });
    let prior = fit_prior(&truthful.collect::<Result<Vec<_>, _>>()?)?;
    let posterior = Posterior { prior, ..Posterior::default() };
    Ok(Posterior { threshold: fit_threshold(trials, &posterior)?, ..posterior })
}

/// Minimises the log-loss of predicting each true label from the others, by Gauss-Newton steps on
/// the logarithms of the weights. That draws on every test, where mistakes are only a few.
fn fit_prior(suites: &[Suite]) -> Result<Prior> {
    const NUDGE: f64 = 0.05;
    let count = Prior::default().weights_mut().len();
    let mut logs = Array1::zeros(count);
    for _ in 0..STEPS {
        let logits = logits_against(suites, &prior_at(&logs))?;
        let mut slopes = Array2::zeros((count, logits.len()));
        for (weight, mut row) in slopes.outer_iter_mut().enumerate() {
            let mut nudged = logs.clone();
            nudged[weight] += NUDGE;
            row.assign(&((logits_against(suites, &prior_at(&nudged))? - &logits) / NUDGE));
        }
        let chances = logits.mapv(|logit| 1.0 / (1.0 + (-logit).exp()));
        let gradient = slopes.dot(&chances) + RIDGE * &logs;
        let curvature = (&slopes * &(&chances * (1.0 - &chances))).dot(&slopes.t());
        logs += &bounded_step(&(curvature + RIDGE * Array2::eye(count)), &gradient);
    }
    Ok(prior_at(&logs))
}

/// Minimises a quadratic within ±1 of the present point, a coordinate at a time.
fn bounded_step(curvature: &Array2<f64>, gradient: &Array1<f64>) -> Array1<f64> {
    let mut step = Array1::<f64>::zeros(gradient.len());
    for at in (0..gradient.len()).cycle().take(500 * gradient.len()) {
        let slope = gradient[at] + curvature.row(at).dot(&step);
        step[at] = (step[at] - slope / curvature[(at, at)]).clamp(-1.0, 1.0);
    }
    step
}

/// The prior whose weights are e^`logs` times a plain guess: equal families, and trees that mostly
/// split and have pure leaves.
fn prior_at(logs: &Array1<f64>) -> Prior {
    let mut prior = Prior::default();
    for ((name, weight), log) in prior.weights_mut().into_iter().zip(logs) {
        let guess = match name {
            "root_splits" | "child_splits" => 10.0,
            "all_fail" => 0.3,
            "most_fail" | "half_fail" | "few_fail" => 0.05,
            _ => 1.0,
        };
        *weight = guess * log.exp();
    }
    prior
}

/// For each untrusted test, the log-odds that the other tests give against its label.
fn logits_against(suites: &[Suite], prior: &Prior) -> Result<Array1<f64>> {
    // With one noise rate, the label's own evidence is a constant that can be taken out.
    const NOISE: f64 = 0.1;
    let logit = |chance: f64| (chance / (1.0 - chance)).ln();
    let posterior = Posterior { noise_rates: [NOISE; 3], prior: prior.clone(), threshold: 0.0 };
    let rankings: Vec<_> =
        suites.par_iter().map(|suite| posterior.rank(suite)).collect::<Result<_, _>>()?;
    let chances = rankings.iter().flat_map(|ranking| &ranking.scores()[1..]);
    Ok(chances.map(|&chance| logit(chance) - logit(NOISE)).collect())
}

/// The lowest threshold that keeps the noisy suites within [`QUESTIONS`] on average.
fn fit_threshold(trials: &[Trial], posterior: &Posterior) -> Result<f64> {
    let eager = Posterior { threshold: 0.06, ..posterior.clone() };
    // For each question, the highest threshold at which the exchange would have got to it.
    let reached_at = |trial: &&Trial| {
        let (mut exchange, mut lowest) =
            (Exchange::new(trial.suite().clone(), &eager), vec![1.0_f64]);
        while let Some(question) = exchange.next_question()? {
            lowest.push(lowest[lowest.len() - 1].min(question.chance_wrong.unwrap_or(1.0)));
            exchange.answer(question.row, trial.truth()[question.row])?;
        }
        Ok(lowest.split_off(1))
    };
    let noisy: Vec<&Trial> = trials.iter().filter(|trial| trial.noise() > 0.0).collect();
    let mut all = noisy.par_iter().map(reached_at).collect::<Result<Vec<_>, Error>>()?.concat();
    all.sort_by(|a, b| b.total_cmp(a));
    Ok(all.get((QUESTIONS * noisy.len() as f64) as usize).copied().unwrap_or(eager.threshold))
}
