use faultrank_stats::{binomial_tail, count_interval, hypergeometric_tail, proportion_interval};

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
