//! What must hold whichever learner is used.

use faultrank_core::{Cancelled, Error, Examples, Features, Learner, Silent};
use faultrank_rankers::{Boosting, Forest, Gain, Logistic, Model};
use ndarray::{Array2, Axis, array};

use crate::{auc, fit, noisy, one_column};

fn learners() -> Vec<Box<dyn Learner>> {
    let short = |preset| Box::new(Boosting { rounds: 25, ..preset });
    vec![
        short(Boosting::lightgbm()),
        short(Boosting::xgboost()),
        short(Boosting::lambdamart(Gain::Exponential)),
        short(Boosting { row_share: 0.6, column_share: 0.7, ..Boosting::lightgbm() }),
        Box::new(Forest { trees: 25, ..Forest::default() }),
        Box::new(Logistic::default()),
    ]
}

#[test]
fn learns_what_holds_on_unseen_rows() {
    let ((train, targets), (test, truth)) = (noisy(1500, 6, 1), noisy(1500, 6, 2));
    for (number, learner) in learners().iter().enumerate() {
        let auc = auc(&*fit(&**learner, &train, &targets), &test, &truth);
        assert!(auc > 0.88, "learner {number} has AUC {auc}");
    }
}

#[test]
fn separates_thirty_rows_however_close_or_large_their_values() {
    let targets: Vec<f64> = (0..30).map(|row| f64::from(row >= 17)).collect();
    for (start, step) in [
        (0.0, 1.0),
        (1.0, 1e-7),
        (f64::from(1 << 30), 1.0),
        (1.8e9, 60.0),
        (0.0, 1e-200),
        (0.0, 1e200),
    ] {
        let features = one_column((0..30).map(|row| start + step * f64::from(row)));
        for learner in [
            &Boosting::lightgbm() as &dyn Learner,
            &Boosting::xgboost(),
            &Boosting::lambdamart(Gain::Linear),
            &Forest::default(),
            &Logistic::default(),
        ] {
            assert_eq!(auc(&*fit(learner, &features, &targets), &features, &targets), 1.0);
        }
    }
}

#[test]
fn learns_from_a_value_being_missing() {
    let features =
        one_column((0..90).map(|row| if row % 3 == 0 { f64::NAN } else { f64::from(row) }));
    let targets: Vec<f64> = (0..90).map(|row| f64::from(row % 3 == 0)).collect();
    for learner in learners() {
        assert_eq!(auc(&*fit(&*learner, &features, &targets), &features, &targets), 1.0);
    }
}

#[test]
fn gives_the_same_bytes_on_any_number_of_threads() {
    let (features, targets) = noisy(900, 40, 3);
    for learner in learners() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Model::of(&*fit(&*learner, &features, &targets)).unwrap().to_json())
        });
        assert_eq!(one, three);
    }
}

#[test]
fn ignores_precision_and_layout() {
    let (narrow, targets) = noisy(300, 5, 4);
    let by_column = narrow.values().to_f64().t().as_standard_layout().into_owned().reversed_axes();
    let wide = Features::unnamed(by_column).unwrap();
    for learner in learners() {
        let scores = |features| fit(&*learner, features, &targets).score(features).unwrap();
        assert_eq!(scores(&narrow), scores(&wide));
    }
}

#[test]
fn matches_columns_by_name() {
    let (features, targets) = noisy(200, 3, 5);
    let values = features.values().to_f64();
    let named = |columns: &[usize]| {
        Features::named(
            values.select(Axis(1), columns),
            columns.iter().map(|&column| ["a", "b", "c"][column]),
        )
        .unwrap()
    };
    for learner in learners() {
        let ranker = fit(&*learner, &named(&[0, 1, 2]), &targets);
        assert_eq!(
            ranker.score(&named(&[2, 1, 0])).unwrap(),
            ranker.score(&named(&[0, 1, 2])).unwrap()
        );
        assert!(
            matches!(ranker.score(&named(&[0, 1])), Err(Error::MissingColumn { name }) if name == "c")
        );
    }
}

#[test]
fn refuses_one_class() {
    let features = one_column([1.0, 2.0, 3.0]);
    for learner in learners() {
        let result = learner.fit(&Examples::new(&features, &[1.0; 3]).unwrap(), &Silent);
        assert!(matches!(result, Err(Error::OneClass { value: 1.0 })));
    }
}

#[test]
fn says_when_there_was_nothing_to_learn() {
    for values in [Array2::<f64>::ones((4, 2)), Array2::ones((4, 0))] {
        let features = Features::unnamed(values).unwrap();
        for learner in learners() {
            assert!(
                Model::of(&*fit(&*learner, &features, &[0.0, 1.0, 1.0, 0.0]))
                    .unwrap()
                    .is_constant()
            );
        }
    }
}

#[test]
fn copes_with_the_largest_values() {
    let features =
        Features::unnamed(array![[f64::MAX, 0.0], [f64::MIN, 1.0], [f64::MAX, 0.0], [0.0, 1.0]])
            .unwrap();
    for learner in learners() {
        assert!(fit(&*learner, &features, &[0.0, 1.0, 0.0, 1.0]).checked_score(&features).is_ok());
    }
}

#[test]
fn stops_when_cancelled() {
    let (features, targets) = noisy(100, 3, 6);
    for learner in learners() {
        let result = learner
            .fit(&Examples::new(&features, &targets).unwrap(), &|_: &str, _, _| Err(Cancelled));
        assert!(matches!(result, Err(Error::Cancelled(_))));
    }
}
