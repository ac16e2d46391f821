//! The exact tree, against a plain search and against hand-worked cases.

use faultrank_core::{Cancelled, Error, Examples, Features, Ranker, Silent, seeded};
use faultrank_rankers::exact::{ExactTree, Sample};
use faultrank_rankers::{MAX_DEPTH, Model, Node, Rule};
use ndarray::{Array2, array};
use rand::Rng;

const NAN: f64 = f64::NAN;

fn train(values: &Array2<f64>, targets: &[f64]) -> Model {
    let features = Features::unnamed(values).unwrap();
    ExactTree::default().train(&Examples::new(&features, targets).unwrap(), &Silent).unwrap()
}

fn scores(model: &Model, values: &Array2<f64>) -> Vec<f64> {
    model.score(&Features::unnamed(values).unwrap()).unwrap()
}

/// Few distinct values, so that ties abound, with some missing and both classes present.
fn random_rows(seed: u64, rows: usize, columns: usize) -> (Array2<f64>, Vec<f64>) {
    let mut rng = seeded(seed, 0);
    let values = Array2::from_shape_simple_fn((rows, columns), || match rng.random_range(0..7) {
        0 if seed.is_multiple_of(2) => NAN,
        value => f64::from(value),
    });
    let target = |row| if row < 2 { row as f64 } else { f64::from(rng.random_bool(0.4)) };
    (values, (0..rows).map(target).collect())
}

/// The least Σ w·2p(1 − p) over every column, threshold and direction for missing values.
fn plain_least_impurity(values: &Array2<f64>, targets: &[f64], rows: &[usize]) -> Option<f64> {
    let impurity = |side: &[usize]| {
        let ones: f64 = side.iter().map(|&row| targets[row]).sum();
        2.0 * ones * (1.0 - ones / side.len() as f64)
    };
    let mut found = Vec::new();
    for column in values.columns() {
        for (&at, missing_left) in rows.iter().flat_map(|row| [(row, false), (row, true)]) {
            let (left, right): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| {
                if column[row].is_nan() { missing_left } else { column[row] <= column[at] }
            });
            if !left.is_empty() && !right.is_empty() {
                found.push(impurity(&left) + impurity(&right));
            }
        }
    }
    found.into_iter().reduce(f64::min)
}

#[test]
fn every_node_takes_the_split_that_a_plain_search_finds_best() {
    for seed in 0..200 {
        let (values, targets) = random_rows(seed, 2 + seed as usize % 30, 1 + seed as usize % 3);
        let model = train(&values, &targets);
        let tree = &model.trees()[0];
        let mut open = vec![(0, (0..targets.len()).collect::<Vec<_>>())];
        while let Some((index, rows)) = open.pop() {
            let share = rows.iter().map(|&row| targets[row]).sum::<f64>() / rows.len() as f64;
            let least = plain_least_impurity(&values, &targets, &rows);
            let stats = tree.stats()[index];
            assert_eq!(stats.cover, rows.len() as f64);
            match &tree.nodes()[index] {
                Node::Leaf(value) => {
                    assert_eq!(*value, share);
                    assert!(share == 0.0 || share == 1.0 || least.is_none(), "seed {seed}");
                }
                Node::Split(split) => {
                    let after = 2.0 * stats.cover * share * (1.0 - share) - stats.gain;
                    assert!((after - least.unwrap()).abs() < 1e-9, "seed {seed}");
                    let (left, right) =
                        rows.iter().partition(|&&row| split.goes_left(values[(row, split.column)]));
                    open.extend([(split.left, left), (split.right, right)]);
                }
            }
        }
    }
}

#[test]
fn one_branch_with_an_extra_row_agrees_with_the_whole_tree() {
    for seed in 0..200 {
        let (values, targets) = random_rows(seed, 2 + seed as usize % 25, 3);
        let model = train(&values, &targets);
        let last = targets.len() - 1;
        let classes = targets[..last].iter().map(|&target| (target == 1.0, 1.0));
        let mut sample = Sample::new(classes, 3, |row, column| values[(row, column)]);
        let extra = values.row(last).to_vec();
        for point in random_rows(seed + 1000, 10, 3).0.rows() {
            let point = point.to_vec();
            let share = sample.share_with(&extra, targets[last] == 1.0, &point);
            assert_eq!(share, model.score_row(&point).unwrap(), "seed {seed}");
        }
    }
}

#[test]
fn neither_row_order_nor_thread_count_changes_the_tree() {
    let (values, targets) = random_rows(2, 3000, 8);
    let on_threads = |threads, values: &Array2<f64>, targets: &[f64]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| train(values, targets))
    };
    let reversed: Vec<f64> = targets.iter().rev().copied().collect();
    let upside_down = values.slice(ndarray::s![..;-1, ..]).to_owned();
    assert_eq!(on_threads(1, &values, &targets), on_threads(3, &upside_down, &reversed));
}

#[test]
fn ties_go_to_the_first_column_and_the_lowest_midpoint() {
    let model = train(&array![[1.0, 1.0], [3.0, 3.0], [7.0, 7.0]], &[0.0, 1.0, 0.0]);
    let (root, _) = model.trees()[0].splits().next().unwrap();
    assert_eq!((root.column, &root.rule), (0, &Rule::AtMost(2.0)));
}

#[test]
fn learns_exclusive_or_although_the_first_split_gains_nothing() {
    let values = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let targets = [0.0, 1.0, 1.0, 0.0];
    assert_eq!(scores(&train(&values, &targets), &values), targets);
}

#[test]
fn separates_values_however_close_or_large() {
    let big = f64::from(1 << 30);
    let pairs = [(0.5, 0.5 + 1e-7), (big, big + 1.0), (1.7e9, 1.7e9 + 1.0), (-f64::MAX, f64::MAX)];
    let neighbours = [1.0, 1.0_f64.next_up(), 0.0, f64::MAX.next_down()].map(|x| (x, x.next_up()));
    for (low, high) in pairs.into_iter().chain(neighbours) {
        let values = array![[low], [high]];
        assert_eq!(scores(&train(&values, &[0.0, 1.0]), &values), [0.0, 1.0], "{low}");
    }
}

#[test]
fn missing_values_follow_their_class_or_else_the_heavier_side() {
    let values = array![[1.0], [5.0], [6.0], [NAN]];
    for like_low in [0.0, 1.0] {
        let model = train(&values, &[1.0, 0.0, 0.0, like_low]);
        assert_eq!(model.trees()[0].nodes().len(), 3);
        assert_eq!(model.score_row(&[NAN]).unwrap(), like_low);
    }
    let apart = train(&values, &[0.0, 0.0, 0.0, 1.0]);
    assert_eq!(scores(&apart, &array![[1e300], [NAN]]), [0.0, 1.0]);
    let unseen = train(&array![[1.0], [2.0], [6.0]], &[1.0, 1.0, 0.0]);
    assert_eq!(unseen.score_row(&[NAN]).unwrap(), 1.0);
}

#[test]
fn a_weight_counts_like_repeated_rows() {
    let features = Features::unnamed(array![[1.0], [1.0], [2.0], [4.0]]).unwrap();
    let examples = Examples::new(&features, &[0.0, 1.0, 1.0, 0.0]).unwrap();
    let examples = examples.with_weights(&[1.0, 3.0, 0.0, 1.0]).unwrap();
    let repeated = train(&array![[1.0], [1.0], [1.0], [1.0], [4.0]], &[0.0, 1.0, 1.0, 1.0, 0.0]);
    assert_eq!(ExactTree::default().train(&examples, &Silent).unwrap(), repeated);
    assert_eq!(repeated.score_row(&[2.0]).unwrap(), 0.75);
}

#[test]
fn depth_is_limited() {
    let values = Array2::from_shape_fn((700, 1), |(row, _)| row as f64);
    let targets: Vec<f64> = (0..700).map(|row| f64::from(row % 2)).collect();
    assert_eq!(train(&values, &targets).trees()[0].splits().count(), MAX_DEPTH);

    let features = Features::unnamed(&values).unwrap();
    let examples = Examples::new(&features, &targets).unwrap();
    let stump = ExactTree { max_depth: Some(1) }.train(&examples, &Silent).unwrap();
    assert_eq!(stump.trees()[0].nodes().len(), 3);
}

#[test]
fn identical_rows_give_a_model_that_says_it_is_constant() {
    assert!(train(&array![[1.0], [1.0]], &[0.0, 1.0]).is_constant());
    assert!(train(&Array2::zeros((2, 0)), &[0.0, 1.0]).is_constant());
}

#[test]
fn refuses_one_class_and_stops_when_cancelled() {
    let features = Features::unnamed(array![[1.0], [2.0]]).unwrap();
    let alike = Examples::new(&features, &[1.0, 1.0]).unwrap();
    assert!(matches!(ExactTree::default().train(&alike, &Silent), Err(Error::OneClass { .. })));

    let varied = Examples::new(&features, &[0.0, 1.0]).unwrap();
    let cancel = |_: &str, _, _| Err(Cancelled);
    assert!(matches!(ExactTree::default().train(&varied, &cancel), Err(Error::Cancelled(_))));
}
