use std::sync::Mutex;

use faultrank_core::{Error, Examples, Features, Learner, Progress, Ranker};
use faultrank_history::{Basis, Recipe};

use super::*;

#[test]
fn every_method_orders_the_first_build_and_an_empty_suite() {
    for method in Method::all() {
        let order = |suite| order_of(&History::default(), method.name(), &suite);
        assert_eq!(names(&order(Suite::new(["b", "a", "b"]))), ["b", "a"]);
        assert_eq!(order(Suite::new([""; 0])).reasons().unwrap().len(), 0);
    }
}

#[test]
fn baselines_follow_their_formulas() {
    let history = history(&[
        ("old", 1.0, "FFF..."),
        ("late", 9.0, "....F."),
        ("quick", 0.5, "......"),
        ("slow", 2.0, "......"),
    ]);
    assert_eq!(names(&order(&history, "recently_failed")), ["late", "old", "quick", "slow"]);
    assert_eq!(names(&order(&history, "Failure-Rate")), ["old", "late", "quick", "slow"]);
    assert_eq!(names(&order(&history, "shortest_first")), ["quick", "old", "slow", "late"]);
    let order = order(&history, "smoothed_rate_per_cost");
    let expected = (0.21 + 0.05 / 7.0 + 0.001) / (9.0 + 0.01 * 12.5 / 4.0);
    assert_close(order.ranking().scores()[order.row("late").unwrap()], expected);
}

#[test]
fn the_objective_decides_between_likely_and_quick() {
    let history = history(&[("slow", 100.0, "F.FF.F.FF."), ("quick", 1.0, "..F...F...")]);
    assert_eq!(names(&order(&history, "default")), ["quick", "slow"]);
    assert_eq!(names(&order(&history, "default_by_position")), ["slow", "quick"]);
}

#[test]
fn a_new_test_comes_before_every_test_that_has_always_passed() {
    let passes = ".".repeat(40);
    let failures = "..F.F".repeat(8);
    let mut tests = vec![("fails", 5.0, failures.as_str())];
    let steady = [("instant", 0.0), ("quick", 0.1), ("usual", 5.0), ("long", 9.0), ("slow", 60.0)];
    tests.extend(steady.map(|(name, time)| (name, time, passes.as_str())));
    let suite = Suite::new(tests.iter().map(|test| test.0).chain(["new"]));
    let order = order_of(&history(&tests), "default", &suite);
    assert_eq!(names(&order)[..2], ["fails", "new"]);
    assert_eq!((order.new_tests(), &*order.reasons().unwrap()[6]), (1, "has never run"));
}

#[test]
fn the_default_unlearns_recency_where_failures_never_repeat() {
    // Each test fails in turn, so the one that failed longest ago is next.
    let verdicts: Vec<String> = (0..5)
        .map(|test| (0..200).map(|at| if at % 5 == test { 'F' } else { '.' }).collect())
        .collect();
    let tests: Vec<_> = ["a", "b", "c", "d", "e"]
        .iter()
        .zip(&verdicts)
        .map(|(&name, own)| (name, 1.0, &**own))
        .collect();
    let order = order(&history(&tests), "default");
    assert_eq!(names(&order)[0], "a");
    let Basis::Experts(shares) = order.basis() else { panic!("{:?}", order.basis()) };
    assert!(shares[0].1 + shares[1].1 > 0.99, "{shares:?}");
}

/// Notes the targets that it is fitted to, and scores every test the same.
struct Spy(&'static Mutex<Vec<Vec<f64>>>);

impl Learner for Spy {
    fn fit(&self, examples: &Examples<'_>, _: &dyn Progress) -> Result<Box<dyn Ranker>, Error> {
        let parts = [Some(examples), examples.validation()].into_iter().flatten();
        self.0.lock().unwrap().extend(parts.map(|part| part.targets().to_vec()));
        Ok(Box::new(Self(self.0)))
    }
}

impl Ranker for Spy {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        Ok(vec![0.0; features.rows()])
    }
}

#[test]
fn the_paper_s_recipe_labels_splits_and_breaks_ties_as_the_paper_does() {
    static SEEN: Mutex<Vec<Vec<f64>>> = Mutex::new(Vec::new());
    let history = history(&[("a", 3.0, "F.FFF.."), ("b", 1.0, "......."), ("c", 2.0, "....F.F")]);
    let method =
        Method::Learned(Recipe { learner: std::sync::Arc::new(Spy(&SEEN)), ..Recipe::paper() });
    let mut prioritiser = Prioritiser::after(&history, 7, method, &Silent).unwrap();
    let order = prioritiser.order(&Suite::new(["a", "b", "c"]), &Silent).unwrap();
    let training = [3, 2, 1, 3, 2, 1, 3, 2, 1, 2, 1, 3].map(f64::from);
    assert_eq!(*SEEN.lock().unwrap(), [training.to_vec(), vec![1.0, 2.0, 3.0]]);
    assert_eq!(names(&order), ["b", "c", "a"]);
    assert!(
        matches!(order.basis(), Basis::Model(fit) if (fit.training_builds, fit.validation_builds) == (4, 1))
    );
}

#[test]
fn a_recipe_keeps_only_its_latest_rows() {
    static SEEN: Mutex<Vec<Vec<f64>>> = Mutex::new(Vec::new());
    let history = history(&[("a", 1.0, "FFF."), ("b", 1.0, "...F")]);
    let method = Method::Learned(Recipe { max_rows: 3, ..Recipe::new("spy", Spy(&SEEN)) });
    let mut prioritiser = Prioritiser::after(&history, 4, method, &Silent).unwrap();
    prioritiser.order(&Suite::new(["a"]), &Silent).unwrap();
    assert_eq!(*SEEN.lock().unwrap(), [[1.0, 0.0, 0.0, 1.0]]);
}

#[test]
fn a_learner_s_own_error_comes_back() {
    struct Refuses;
    impl Learner for Refuses {
        fn fit(&self, _: &Examples<'_>, _: &dyn Progress) -> Result<Box<dyn Ranker>, Error> {
            Err(Error::custom("out of ink"))
        }
    }
    let method = Method::Learned(Recipe::new("mine", Refuses));
    let mut prioritiser = Prioritiser::after(&project(9, 1), 9, method, &Silent).unwrap();
    assert_eq!(
        prioritiser.order(&Suite::new(["a"]), &Silent).unwrap_err().to_string(),
        "out of ink"
    );
}
