use faultrank_core::{Error, Examples, Groups, Ranker, Silent};
use faultrank_rankers::{Boosting, Gain, Node, Rule};

use crate::{noisy, one_column};

/// The best gain over every threshold and both directions for missing values, found the plain way.
fn best_gain(columns: &[Vec<f64>], rows: &[usize], gradients: &[f64], hessian: f64) -> f64 {
    let merit = |rows: &[usize]| {
        rows.iter().map(|&row| gradients[row]).sum::<f64>().powi(2) / (hessian * rows.len() as f64)
    };
    let mut best: f64 = 0.0;
    for column in columns {
        for (threshold, missing_left) in
            (-4..=4).flat_map(|at| [(f64::from(at), true), (f64::from(at), false)])
        {
            let goes_left = |row: &&usize| {
                if column[**row].is_nan() { missing_left } else { column[**row] <= threshold }
            };
            let (left, right): (Vec<_>, Vec<_>) = rows.iter().partition(goes_left);
            if left.len().min(right.len()) >= 20 {
                best = best.max(merit(&left) + merit(&right) - merit(rows));
            }
        }
    }
    best
}

/// The sizes reach subtraction, rebuilt histograms, several blocks and bands, sparse columns and
/// the parallel paths.
#[test]
fn every_split_is_the_best_one_for_its_rows() {
    for (rows, width, zero_below) in
        [(250, 3, 0.0), (2000, 21, 0.0), (17_000, 18, 0.87), (1500, 70, 0.9), (66_000, 17, 0.0)]
    {
        let (features, targets) = noisy(rows, width, 7);
        let features = faultrank_core::Features::unnamed(
            features
                .values()
                .to_f64()
                .mapv(|x| if x.abs() < zero_below { 0.0 } else { (4.0 * x).round() }),
        )
        .unwrap();
        let settings = Boosting { rounds: 1, max_leaves: 10, ..Boosting::lightgbm() };
        let model = settings.train(&Examples::new(&features, &targets).unwrap(), &Silent).unwrap();

        let share = targets.iter().sum::<f64>() / rows as f64;
        let gradients: Vec<f64> = targets.iter().map(|target| share - target).collect();
        let columns: Vec<_> = (0..width).map(|column| features.column(column)).collect();
        let tree = &model.trees()[0];
        let mut reaching = vec![(0..rows).collect::<Vec<_>>(); tree.nodes().len()];
        for (index, (node, stats)) in tree.nodes().iter().zip(tree.stats()).enumerate() {
            let rows = std::mem::take(&mut reaching[index]);
            assert_eq!(stats.cover, rows.len() as f64);
            let Node::Split(split) = node else { continue };
            let expected = best_gain(&columns, &rows, &gradients, share * (1.0 - share));
            assert!(
                (stats.gain / expected - 1.0).abs() < 2e-3,
                "{} against {expected}",
                stats.gain
            );
            (reaching[split.left], reaching[split.right]) =
                rows.iter().partition(|&&row| split.goes_left(columns[split.column][row]));
        }
    }
}

#[test]
fn early_stopping_keeps_the_best_round() {
    let ((train, targets), (held_out, truth)) = (noisy(300, 8, 8), noisy(300, 8, 9));
    let examples = Examples::new(&train, &targets)
        .unwrap()
        .with_validation(Examples::new(&held_out, &truth).unwrap())
        .unwrap();
    let stopped = Boosting { early_stopping: Some(15), ..Boosting::lightgbm() }
        .train(&examples, &Silent)
        .unwrap();
    let loss_after = |rounds| {
        let scores = Boosting { rounds, ..Boosting::lightgbm() }
            .train(&examples, &Silent)
            .unwrap()
            .score(&held_out)
            .unwrap();
        scores
            .iter()
            .zip(&truth)
            .map(|(score, target)| score.exp().ln_1p() - target * score)
            .sum::<f64>()
    };
    let kept = stopped.trees().len();
    assert!(kept < 85);
    assert!((1..=kept + 15).all(|rounds| loss_after(kept) <= loss_after(rounds)));
}

#[test]
fn lambdamart_stops_once_ndcg_is_perfect() {
    let features = one_column((0..60).map(|row| f64::from(row % 2)));
    let targets = features.column(0);
    let examples = || Examples::new(&features, &targets).unwrap();
    let settings = Boosting { early_stopping: Some(3), ..Boosting::lambdamart(Gain::Linear) };
    assert_eq!(
        settings
            .train(&examples().with_validation(examples()).unwrap(), &Silent)
            .unwrap()
            .trees()
            .len(),
        1
    );
    assert!(matches!(settings.train(&examples(), &Silent), Err(Error::Unsupported { .. })));
}

#[test]
fn lambdamart_takes_scattered_tiny_and_huge_groups_and_many_levels() {
    let id = |row: usize| {
        if row == 0 {
            "alone"
        } else if row < 200 {
            ["b7", "b2"][row % 2]
        } else {
            "huge"
        }
    };
    let groups = Groups::from_ids((0..20_200).map(id));
    for levels in [35, 2001] {
        let targets: Vec<f64> = (0..20_200).map(|row| f64::from(row * 17 % levels)).collect();
        let features = one_column(targets.clone());
        let examples = Examples::new(&features, &targets).unwrap().with_groups(&groups).unwrap();
        let model = Boosting { rounds: 5, ..Boosting::lambdamart(Gain::Exponential) }
            .train(&examples, &Silent)
            .unwrap();
        assert!(
            model.score_row(&[f64::from(levels - 1)]).unwrap() > model.score_row(&[0.0]).unwrap()
        );
    }
}

#[test]
fn a_column_without_missing_values_reads_one_as_zero() {
    let features = one_column((-30..30).map(f64::from));
    for edge in [-9.0, 9.0] {
        let targets: Vec<f64> = features.column(0).iter().map(|&x| f64::from(x > edge)).collect();
        let model = Boosting::lightgbm()
            .train(&Examples::new(&features, &targets).unwrap(), &Silent)
            .unwrap();
        assert_eq!(model.trees()[0].splits().next().unwrap().0.rule, Rule::AtMost(edge + 0.5));
        assert_eq!(model.score_row(&[f64::NAN]).unwrap(), model.score_row(&[0.0]).unwrap());
    }
}

#[test]
fn the_seed_decides_what_is_sampled() {
    let (features, targets) = noisy(400, 10, 10);
    let examples = Examples::new(&features, &targets).unwrap();
    let train = |seed| {
        Boosting { rounds: 4, row_share: 0.5, column_share: 0.2, seed, ..Boosting::lightgbm() }
            .train(&examples, &Silent)
            .unwrap()
    };
    assert_eq!(train(1), train(1));
    assert_ne!(train(1), train(2));
    for tree in train(1).trees() {
        let columns: std::collections::HashSet<_> =
            tree.splits().map(|(split, _)| split.column).collect();
        assert!(columns.len() <= 2 && (160.0..240.0).contains(&tree.stats()[0].cover));
    }
}

#[test]
fn a_bad_setting_is_named() {
    let features = one_column([0.0, 1.0]);
    let examples = Examples::new(&features, &[0.0, 1.0]).unwrap();
    let error = Boosting { learning_rate: f64::NAN, ..Boosting::lightgbm() }
        .train(&examples, &Silent)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the setting `learning_rate` is NaN; it must be above 0 and at most 1"
    );
}

#[test]
fn no_split_gains_less_than_the_minimum() {
    let (features, targets) = noisy(500, 4, 12);
    let settings = Boosting { min_gain: 5.0, ..Boosting::lightgbm() };
    let model = settings.train(&Examples::new(&features, &targets).unwrap(), &Silent).unwrap();
    let gains = model.trees().iter().flat_map(|tree| tree.splits()).map(|(_, stats)| stats.gain);
    assert!((5.0..5.5).contains(&gains.fold(f64::INFINITY, f64::min)));
}
