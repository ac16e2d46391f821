//! Laws, and plain definitions that count every case.

use faultrank_stats::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_close, order_of};

#[derive(Debug)]
struct Rows {
    faults: Vec<bool>,
    scores: Vec<f64>,
    costs: Vec<f64>,
}

/// Rows with many tied scores, at least one fault and at least one pass.
fn rows(most: usize) -> impl Strategy<Value = Rows> {
    vec((any::<bool>(), -2..3_i8, 1..9_u8), 2..=most)
        .prop_map(|rows| Rows {
            faults: rows.iter().map(|row| row.0).collect(),
            scores: rows.iter().map(|row| row.1.into()).collect(),
            costs: rows.iter().map(|row| row.2.into()).collect(),
        })
        .prop_filter("one class", |rows| {
            rows.faults.contains(&true) && rows.faults.contains(&false)
        })
}

fn sample(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Vec<f64>> {
    vec((-6..7_i8).prop_map(f64::from), sizes)
}

/// Every order that the scores allow.
fn orders(scores: &[f64]) -> Vec<Vec<usize>> {
    scores.iter().fold(vec![Vec::new()], |starts, _| {
        let longer = starts.iter().flat_map(|start| {
            let left = (0..scores.len()).filter(|row| !start.contains(row));
            let best = left.clone().map(|row| scores[row]).fold(f64::MIN, f64::max);
            left.filter(move |&row| scores[row] == best).map(|row| [&start[..], &[row]].concat())
        });
        longer.collect()
    })
}

fn average(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn every_metric(rows: &Rows, ranking: &[impl OrderOrScore], k: usize) -> Vec<f64> {
    let Rows { faults, costs, .. } = rows;
    let metrics = [
        apfd(faults, ranking),
        roc_auc(faults, ranking),
        aurc(faults, ranking),
        apfdc(faults, costs, ranking),
        time_to_first_failure(faults, costs, ranking),
        recall_at(faults, ranking, k),
        precision_at(faults, ranking, k),
        ndcg(costs, ranking, k, Gain::Linear),
        ndcg(costs, ranking, k, Gain::Exponential),
    ];
    metrics
        .map(Result::unwrap)
        .into_iter()
        .chain(detection_curve(faults, ranking).unwrap())
        .collect()
}

/// The pairs in which `a` is greater, with ties counting half.
fn wins(a: &[f64], b: &[f64]) -> f64 {
    a.iter().flat_map(|x| b.iter().map(move |y| f64::from(x > y) + f64::from(x == y) / 2.0)).sum()
}

/// The values whose bit in `mask` is set.
fn chosen(values: &[f64], mask: u32) -> Vec<f64> {
    (0..values.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| values[bit]).collect()
}

#[track_caller]
fn assert_counted(test: RankTest, outcomes: &[f64]) {
    assert!(test.exact);
    assert_close(test.p.greater, average(outcomes.iter().map(|&x| f64::from(x >= test.statistic))));
    assert_close(test.p.less, average(outcomes.iter().map(|&x| f64::from(x <= test.statistic))));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn ties_count_as_the_mean_over_their_orders(rows in rows(6), k in 1..8_usize) {
        let each: Vec<_> =
            orders(&rows.scores).iter().map(|order| every_metric(&rows, order, k)).collect();
        for (metric, value) in every_metric(&rows, &rows.scores, k).into_iter().enumerate() {
            assert_close(value, average(each.iter().map(|values| values[metric])));
        }
    }

    #[test]
    fn metrics_of_an_order_follow_their_definitions(rows in rows(40), k in 1..50_usize) {
        let Rows { faults, scores, costs } = &rows;
        let (order, n) = (order_of(scores), faults.len());
        let hits: Vec<usize> = (0..n).filter(|&position| faults[order[position]]).collect();
        let cost = |rows: &[usize]| rows.iter().map(|&row| costs[row]).sum::<f64>();
        let share = |rows: &[usize]| average(rows.iter().map(|&row| faults[row].into()));

        let mean_position = average(hits.iter().map(|&hit| (hit + 1) as f64));
        assert_close(apfd(faults, &order)?, 1.0 - mean_position / n as f64 + 0.5 / n as f64);
        let to_come = hits.iter().map(|&hit| cost(&order[hit..]) - costs[order[hit]] / 2.0);
        assert_close(apfdc(faults, costs, &order)?, average(to_come) / cost(&order));
        assert_close(time_to_first_failure(faults, costs, &order)?, cost(&order[..=hits[0]]));
        assert_close(aurc(faults, &order)?, average((0..n).map(|from| share(&order[from..]))));

        let m = k.min(n);
        let recall = average(hits.iter().map(|&hit| f64::from(hit < m)));
        assert_close(recall_at(faults, &order, k)?, recall);
        assert_close(precision_at(faults, &order, k)?, share(&order[..m]));
        let position = average(hits.iter().map(|&hit| if hit < m { (hit + 1) as f64 } else { 0.0 }));
        assert_close(napfd(faults, &order[..m])?, recall - (position - recall / 2.0) / m as f64);
    }

    #[test]
    fn apfd_is_tied_to_its_relatives(rows in rows(60)) {
        let Rows { faults, scores, .. } = &rows;
        let (value, ideal) = (apfd(faults, scores)?, ideal_apfd(faults)?);
        let labels: Vec<f64> = faults.iter().map(|&fault| fault.into()).collect();
        let error_rate = mean(&labels)?;
        assert_close(value, 0.5 + (roc_auc(faults, scores)? - 0.5) * (1.0 - error_rate));
        assert_close(normalized_apfd(faults, scores)?, (value - (1.0 - ideal)) / (2.0 * ideal - 1.0));
        assert_eq!(apfd(faults, &labels)?, ideal);
        assert_close(apfdc(faults, &vec![0.3; faults.len()], scores)?, value);
        let reversed: Vec<f32> = scores.iter().map(|&score| -score as f32).collect();
        assert_close(apfd(faults, &reversed)?, 1.0 - value);
        let curve = detection_curve(faults, scores)?;
        assert_close(average(curve.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0)), value);
    }

    #[test]
    fn roc_auc_counts_pairs_however_the_scores_are_spread(
        rows in vec((any::<bool>(), prop_oneof![0.0..1.0, prop::num::f64::NORMAL, Just(0.5)]), 0..300),
    ) {
        let (faults, scores): (Vec<bool>, Vec<f64>) = rows.iter().copied().unzip();
        let of = |class| rows.iter().filter(|row| row.0 == class).map(|row| row.1).collect::<Vec<_>>();
        let pairs = (of(true).len() * of(false).len()) as f64;
        let counted = (pairs > 0.0).then(|| wins(&of(true), &of(false)) / pairs);
        prop_assert_eq!(defined(roc_auc(&faults, &scores))?, counted);
    }

    #[test]
    fn ndcg_is_one_for_the_best_order_and_no_more_for_any(rows in rows(60), k in 1..70_usize) {
        for gain in [Gain::Linear, Gain::Exponential] {
            assert_close(ndcg(&rows.costs, &order_of(&rows.costs), k, gain)?, 1.0);
            prop_assert!((0.0..=1.0).contains(&ndcg(&rows.costs, &rows.scores, k, gain)?));
        }
    }

    #[test]
    fn wilcoxon_counts_every_sign_pattern(differences in sample(1..10)) {
        let sizes: Vec<f64> = differences.iter().map(|d| d.abs()).filter(|&d| d > 0.0).collect();
        prop_assume!(!sizes.is_empty());
        let ranks: Vec<f64> = sizes.iter().map(|&size| wins(&[size], &sizes) + 0.5).collect();
        let sums: Vec<f64> = (0..1 << ranks.len()).map(|signs| chosen(&ranks, signs).iter().sum()).collect();
        assert_counted(wilcoxon(&differences, &vec![0.0; differences.len()])?, &sums);
    }

    #[test]
    fn mann_whitney_counts_every_deal(a in sample(1..6), b in sample(1..6)) {
        assert_close(a12(&a, &b)?, wins(&a, &b) / (a.len() * b.len()) as f64);
        let all = [&a[..], &b[..]].concat();
        prop_assume!(all.iter().any(|&x| x != all[0]));
        let deals = (0..1_u32 << all.len()).filter(|deal| deal.count_ones() as usize == a.len());
        let outcomes: Vec<f64> = deals.map(|deal| wins(&chosen(&all, deal), &chosen(&all, !deal))).collect();
        assert_counted(mann_whitney(&a, &b)?, &outcomes);
    }

    #[test]
    fn t_tests_agree_with_intervals_and_effects(a in sample(12..13), b in sample(12..13)) {
        let (test, swapped) = (paired_t_test(&a, &b)?, paired_t_test(&b, &a)?);
        assert_close(test.p.greater, swapped.p.less);
        assert_close(test.p.greater + test.p.less, 1.0);
        assert_close(test.t, cohen_d_paired(&a, &b)? * 12_f64.sqrt());
        assert_close(cohen_d_pooled(&a, &b)?, -cohen_d_pooled(&b, &a)?);

        let corrected = corrected_t_test(&a, &b, 0.25)?;
        assert_close(corrected.t, test.t / (1.0 + 12.0 * 0.25_f64).sqrt());
        let interval = corrected.interval(0.6)?;
        prop_assert_eq!(interval.low > 0.0 || interval.high < 0.0, corrected.p.two_sided < 0.4);
        let differences: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
        prop_assert_eq!(corrected_mean_interval(&differences, 0.25, 0.6)?, interval);
    }

    #[test]
    fn holm_lies_between_no_correction_and_bonferroni(p in vec(0.0..=1.0, 0..12)) {
        let adjusted = holm(&p)?;
        for (i, (&raw, &new)) in p.iter().zip(&adjusted).enumerate() {
            prop_assert!(raw <= new && new <= (raw * p.len() as f64).min(1.0));
            prop_assert!((0..i).all(|j| (p[j] - raw) * (adjusted[j] - new) >= 0.0));
        }
    }

    #[test]
    fn quantiles_interpolate_the_sorted_sample(values in sample(1..30), shares in [0.0..=1.0, 0.0..=1.0, 0.0..=1.0]) {
        let mut sorted = values.clone();
        sorted.sort_by(f64::total_cmp);
        for (found, share) in quantiles(&values, shares)?.into_iter().zip(shares) {
            let index = share * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[index.floor() as usize], sorted[index.ceil() as usize]);
            assert_close(found, below + (above - below) * index.fract());
        }
    }

    #[test]
    fn no_numbers_give_nan_or_a_panic(pairs in vec([prop::num::f64::ANY; 2], 0..5)) {
        let (a, b): (Vec<f64>, Vec<f64>) = pairs.iter().map(|pair| (pair[0], pair[1])).unzip();
        let faults: Vec<bool> = b.iter().map(|&x| x > 0.0).collect();
        let results = [
            apfdc(&faults, &a, &b),
            ndcg(&a, &b, 2, Gain::Exponential),
            paired_t_test(&a, &b).map(|test| test.t + test.p.two_sided),
            mean_interval(&a, 0.95).map(|interval| interval.high),
            cohen_d_pooled(&a, &b),
            wilcoxon(&a, &b).map(|test| test.p.two_sided),
            mann_whitney(&a, &b).map(|test| test.p.two_sided),
            friedman(&pairs).map(|test| test.p),
            five_numbers(&a).map(|five| five.median),
        ];
        prop_assert!(results.iter().flatten().all(|value| value.is_finite()), "{results:?}");
    }
}
