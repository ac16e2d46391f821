use faultrank_stats::{
    Observation, Stratum, acceptable_prefix, binomial_tail, count_interval, effective_sample,
    hypergeometric_tail, proportion_interval, strata, stratified_total,
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{assert_close, assert_relative};

/// The values are SciPy's `binomtest` and `hypergeom`.
#[test]
fn exact_intervals_and_tails_match_scipy() {
    let interval = proportion_interval(7.0, 40.0, 0.95).unwrap();
    assert_close(interval.low, 0.073_382_729_352_084_98);
    assert_close(interval.high, 0.327_790_133_361_594_46);
    assert_close(binomial_tail(7.0, 40.0, 0.05).unwrap(), 0.003_391_897_577_935_977);
    assert_relative(hypergeometric_tail(30, 100, 400, 5000).unwrap(), 6.801_424_038e-11, 1e-8);
    assert_close(hypergeometric_tail(4, 100, 400, 5000).unwrap(), 0.964_609_776_766_026);
    for (found, sampled, population, bounds) in
        [(0, 50, 10_000, [0.0, 709.0]), (370, 1000, 2000, [698.0, 783.0]), (3, 9, 9, [3.0, 3.0])]
    {
        let interval = count_interval(found, sampled, population, 0.95).unwrap();
        assert_eq!([interval.low, interval.high], bounds);
    }
}

#[test]
fn impossible_counts_are_refused() {
    assert!(proportion_interval(3.0, 2.0, 0.95).is_err());
    assert!(proportion_interval(f64::NAN, 2.0, 0.95).is_err());
    assert!(count_interval(0, 0, 10, 0.95).is_err());
    assert!(count_interval(1, 11, 10, 0.95).is_err());
}

#[test]
fn strata_cover_the_list_without_an_empty_one() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for items in 1..40 {
        let weights: Vec<f64> = (0..items).map(|_| rng.random_range(-9.0..9.0_f64).exp()).collect();
        let count = rng.random_range(1..=items);
        let runs = strata(&weights, count).unwrap();
        assert!(runs.len() == count && runs.iter().all(|run| !run.is_empty()));
        assert!(runs.into_iter().flatten().eq(0..items));
    }
}

#[test]
fn a_whole_stratified_sample_gives_the_horvitz_thompson_total() {
    let stratum = |size, position, is_fault| Stratum { size, position, is_fault, weight: 1.0 };
    let drawn =
        [stratum(3, 0.1, Some(true)), stratum(9, 0.3, Some(false)), stratum(20, 0.7, Some(true))];
    assert_close(stratified_total(&drawn, 0.95).unwrap().estimate, 23.0);
    let census = [stratum(1, 0.2, Some(true)), stratum(1, 0.8, Some(false))];
    let total = stratified_total(&census, 0.95).unwrap();
    assert_eq!([total.low, total.estimate, total.high], [1.0; 3]);
    assert!(stratified_total(&[stratum(5, 0.5, None)], 0.95).is_err());
}

#[test]
fn stratified_intervals_cover_whether_or_not_the_order_knows_the_risk() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let positions: Vec<f64> = (0..5000).map(|row| f64::from(row) / 5000.0).collect();
    let weights: Vec<f64> = positions.iter().map(|at| (-3.0 * at).exp() + 0.1).collect();
    let runs = strata(&weights, 60).unwrap();
    for (top, slope, answered) in
        [(0.6, -8.0, 1.0), (0.06, -6.0, 1.0), (0.1, 0.0, 1.0), (0.02, 2.0, 1.0), (0.6, -4.0, 0.5)]
    {
        let faults: Vec<bool> =
            positions.iter().map(|at| rng.random_bool(top * f64::exp(slope * at))).collect();
        let truth = faults.iter().filter(|&&is_fault| is_fault).count() as f64;
        let mut covered = 0;
        for _ in 0..400 {
            let drawn = runs.iter().map(|run| Stratum {
                size: run.len(),
                position: positions[run.start.midpoint(run.end)],
                is_fault: rng.random_bool(answered).then(|| faults[rng.random_range(run.clone())]),
                weight: 1.0,
            });
            let total = stratified_total(&drawn.collect::<Vec<_>>(), 0.95).unwrap();
            covered += usize::from((total.low..=total.high).contains(&truth));
        }
        assert!(covered >= 372, "{top} {slope} {answered}: {covered} of 400");
    }
}

#[test]
fn weights_and_clusters_shrink_the_effective_sample() {
    let observed = |is_fault, weight, cluster| Observation { is_fault, weight, cluster };
    let uneven = effective_sample(&[observed(true, 1.0, 0), observed(false, 3.0, 1)]).unwrap();
    assert_close(uneven.size, 1.6);
    assert_close(uneven.faults, 0.4);
    // Five copies each of 200 rows are worth about 200.
    let copies: Vec<_> = (0..1000).map(|row| observed(row < 300, 1.0, row / 5)).collect();
    assert_relative(effective_sample(&copies).unwrap().size, 200.0, 0.02);
}

#[test]
fn an_order_that_tells_nothing_is_seldom_accepted_beyond_the_risk() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    // The share of faults is the same all along the first `flat` rows, and 30% after them.
    let mut run = |share: f64, flat: usize| {
        let faults: Vec<bool> =
            (0..10_000).map(|row| rng.random_bool(if row < flat { share } else { 0.3 })).collect();
        let rows: Vec<_> = (0..faults.len())
            .map(|row| Observation { is_fault: faults[row], weight: 1.0, cluster: row })
            .map(|observation| (observation.cluster % 10 == 9).then_some(observation))
            .collect();
        let length = acceptable_prefix(&rows, 0.05, 0.95).unwrap();
        let accepted: Vec<usize> = (0..length).filter(|&row| rows[row].is_none()).collect();
        let missed = accepted.iter().filter(|&&row| faults[row]).count();
        (accepted.len(), missed as f64 > 0.05 * accepted.len() as f64)
    };
    assert!(run(0.02, 10_000).0 > 8900);
    for flat in [1000, 2500, 10_000] {
        let shares = [0.05, 0.053, 0.056].repeat(500);
        let exceeded = shares.into_iter().filter(|&share| run(share, flat).1).count();
        assert!(exceeded <= 75, "{flat}: {exceeded} of 1,500");
    }
}
