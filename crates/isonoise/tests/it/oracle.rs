use faultrank_core::Columns;
use faultrank_isonoise::{
    Bound, Error, FailureCondition, FromLearner, Isonoise, Label, Oracle, OracleLearner, Suite,
    Test, TreeLearner,
};
use faultrank_rankers::adapters::FromLinfa;
use faultrank_rankers::exact::ExactTree;

use crate::{boxed_bug, suite_of};

#[test]
fn rules_merge_bounds_and_name_their_columns() {
    let tests =
        [(5, true), (0, false), (1, false), (8, true), (13, false), (14, false), (41, true)];
    let suite = suite_of(tests).named(Columns::named(["width"]).unwrap()).unwrap();
    let text = FailureCondition::learn(&suite).to_string();
    assert_eq!(text, "fails if 3 < width <= 10\n      or width > 27");
}

#[test]
fn rules_say_what_the_oracle_predicts() {
    for seed in 0..20 {
        let condition = FailureCondition::learn(&boxed_bug(seed, 21, &[3, 9, 12]).0);
        for test in boxed_bug(seed + 100, 50, &[]).0.tests() {
            let holds = |bound: &Bound| {
                let value = test.values()[bound.column];
                bound.above.is_none_or(|low| value > low)
                    && bound.at_most.is_none_or(|high| value <= high)
            };
            let matching = condition.rules().iter().filter(|rule| rule.iter().all(holds)).count();
            assert_eq!(matching, usize::from(condition.predict(test).unwrap().is_fail()));
        }
    }
}

#[test]
fn separates_integers_that_are_one_f64() {
    let (low, high) = (Test::new([u64::MAX - 1], 0), Test::new([u64::MAX], 0));
    let suite = Suite::new([(high.clone(), Label::Fail), (low.clone(), Label::Pass)], 0).unwrap();
    let condition = FailureCondition::learn(&suite);
    assert_eq!(condition.to_string(), "fails if x0 > 18446744073709551614");
    assert_eq!(
        [low, high].map(|test| condition.predict(&test).unwrap()),
        [Label::Pass, Label::Fail]
    );
}

#[test]
fn one_class_gives_a_constant_and_a_tie_means_fail() {
    let (seen, unseen) = (Test::new([1], 0), Test::new([99], 5));
    for learner in [&TreeLearner as &dyn OracleLearner, &FromLearner(ExactTree::default())] {
        let says = |examples: &[(&Test, Label)]| {
            learner.train(examples).unwrap().predict(&unseen).unwrap()
        };
        assert_eq!(says(&[(&seen, Label::Pass)]), Label::Pass);
        assert_eq!(says(&[(&seen, Label::Fail)]), Label::Fail);
        assert_eq!(says(&[(&seen, Label::Pass), (&seen, Label::Fail)]), Label::Fail);
    }
    assert_eq!(FailureCondition::learn(&suite_of([(1, true)])).to_string(), "always fails");
}

#[test]
fn a_linfa_tree_can_be_the_oracle() {
    let linfa = FromLearner(FromLinfa::new(linfa_trees::DecisionTree::params()));
    let suite = suite_of((0..12).map(|x| (x * 50, x == 0 || x == 6)));
    let scores = Isonoise { learner: &linfa, ..Isonoise::default() }.disagreements(&suite).unwrap();
    assert!(scores[6] > 0 && scores[11] < 10, "{scores:?}");
    let oracle =
        linfa.train(&suite_of([(1, true), (2, true), (8, false), (9, false)]).examples()).unwrap();
    assert_eq!(
        [0, 20].map(|x| oracle.predict(&Test::new([x], 0)).unwrap()),
        [Label::Fail, Label::Pass]
    );
}

#[test]
fn tests_of_another_length_are_an_error() {
    let (one, two) = (Test::new([1], 0), Test::new([1, 2], 0));
    let mixed = TreeLearner.train(&[(&two, Label::Fail), (&one, Label::Pass)]);
    assert!(matches!(mixed, Err(Error::Ragged { row: 1, .. })));
    assert!(TreeLearner.train(&[(&two, Label::Fail)]).unwrap().predict(&one).is_err());
}
