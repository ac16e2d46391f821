//! The ranking metrics and the statistics, beside scikit-learn, SciPy and NumPy.

use anyhow::Result;
use faultrank_stats::*;
use ndarray::{aview1, aview2};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::race::{Job, Race, Shared};

pub(crate) fn ranking() -> Result<()> {
    let mut race = Race::new()?;
    for rows in [300, 10_000, 1_000_000] {
        let (scores, noise) = (uniform(rows, 1), uniform(rows, 2));
        let levels = scores.iter().zip(&noise).map(|(score, noise)| (score * noise * 5.0).floor());
        let relevance: Vec<f64> = levels.collect();
        let faults: Vec<bool> = relevance.iter().map(|&level| level >= 3.0).collect();
        let labels: Vec<f64> = faults.iter().map(|&fault| fault.into()).collect();

        let [labels, levels, by] = [&labels, &relevance, &scores].map(|all| share(&mut race, all));
        let (labels, levels, by) = (labels?, levels?, by?);
        let (binary, graded, input) = ([&labels, &by], [&levels, &by], &format!("{rows} rows"));
        let mut time = |name, arguments, work: &dyn Fn() -> Result<f64, Error>| {
            race.time(Job { name, input, arguments, tolerance: 1e-9 }, work, |value| value)
        };
        time("apfd", &binary, &|| apfd(&faults, &scores))?;
        time("roc_auc", &binary, &|| roc_auc(&faults, &scores))?;
        time("average_precision", &binary, &|| average_precision(&faults, &scores))?;
        time("ndcg_at_10", &graded, &|| ndcg(&relevance, &scores, 10, Gain::Linear))?;
        time("ndcg", &graded, &|| ndcg(&relevance, &scores, usize::MAX, Gain::Linear))?;
    }
    race.finish("Ranking metrics, beside scikit-learn and NumPy", 2.0)
}

pub(crate) fn statistics() -> Result<()> {
    let mut race = Race::new()?;
    for count in [30, 120, 1_000_000] {
        let (a, b) = (uniform(count, 3), uniform(count, 4));
        let (first, second) = (share(&mut race, &a)?, share(&mut race, &b)?);
        let (both, input) = ([&first, &second], &format!("{count} values"));
        let mut time = |name, tolerance, work: &dyn Fn() -> Result<f64, Error>| {
            race.time(Job { name, input, arguments: &both, tolerance }, work, |value| value)
        };
        time("paired_t_test", 1e-7, &|| Ok(paired_t_test(&a, &b)?.p.two_sided))?;
        time("mean_interval", 1e-9, &|| Ok(mean_interval(&a, 0.95)?.high))?;
        // SciPy approximates where these are still exact.
        time("wilcoxon", 0.02, &|| Ok(wilcoxon(&a, &b)?.p.two_sided))?;
        time("mann_whitney", 0.02, &|| Ok(mann_whitney(&a, &b)?.p.two_sided))?;
        time("five_numbers", 1e-12, &|| Ok(five_numbers(&a)?.upper_quartile))?;
        if count <= 10_000 {
            time("bootstrap", 0.02, &|| Ok(bootstrap(&a, mean, Bootstrap::default())?.high))?;
        }

        let (table, _) = a.as_chunks::<5>();
        let arguments = &[&race.share(aview2(table).into_dyn())?];
        let job = Job { name: "friedman", input, arguments, tolerance: 1e-7 };
        race.time(job, || friedman(table), |test| test.p)?;
    }
    race.finish("Statistics, beside SciPy and NumPy", 2.0)
}

fn share(race: &mut Race, values: &[f64]) -> Result<Shared> {
    race.share(aview1(values).into_dyn())
}

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    Xoshiro256PlusPlus::seed_from_u64(seed).random_iter().take(count).collect()
}
