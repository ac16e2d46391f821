use faultrank_core::Features;
use faultrank_history::{Error, Memory, Recipe, Selection, Verdict, replay_orders};
use faultrank_rankers::Boosting;
use ndarray::Array2;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A build's rows, each a test, a verdict, a duration and a column of the user's; and its changes.
type Drawn = (Vec<(u8, Verdict, Option<f64>, f64)>, Vec<u8>);

fn verdict() -> impl Strategy<Value = Verdict> {
    proptest::sample::select(vec![Passed, Passed, Failed, Failed, Flaky, Skipped])
}

fn duration() -> impl Strategy<Value = Option<f64>> {
    proptest::option::of(prop_oneof![Just(0.0), Just(1e15), 0.0..9.0, 0.0..9.0])
}

fn drawn() -> impl Strategy<Value = Drawn> {
    let own = prop_oneof![Just(f64::NAN), Just(f64::MAX), -3.0..3.0];
    (vec((0..8_u8, verdict(), duration(), own), 0..12), vec(0..8_u8, 0..3))
}

fn builds(drawn: &[Drawn]) -> History {
    let build = |(id, (rows, changed)): (usize, &Drawn)| {
        let runs = rows
            .iter()
            .map(|&(test, verdict, time, _)| Run::new(format!("m{test}"), verdict, time));
        let own = Features::named(
            Array2::from_shape_fn((rows.len(), 1), |(row, _)| rows[row].3),
            ["own"],
        );
        let build = Build::new(id.to_string(), runs).unwrap().with_columns(own.unwrap()).unwrap();
        build.with_changed(changed.iter().map(|file| format!("m{file}.rs")))
    };
    History::new(drawn.iter().enumerate().map(build)).unwrap()
}

fn orders(drawn: &[Drawn], method: &Method) -> Vec<Vec<(String, f64)>> {
    let mut orders = Vec::new();
    replay_orders(&builds(drawn), method.clone(), &Silent, |_, order| {
        orders.push(
            order.ranking().iter().map(|(row, score)| (order.test(row).into(), score)).collect(),
        );
        Ok(())
    })
    .unwrap();
    orders
}

/// Every built-in method, with learners that can split even these few rows.
fn methods() -> Vec<Method> {
    let small = |method| match method {
        Method::Learned(recipe) => {
            let learner = Boosting {
                rounds: 3,
                min_rows_in_leaf: Some(1),
                ..Boosting::lambdamart(faultrank_stats::Gain::Linear)
            };
            Method::Learned(Recipe {
                learner: std::sync::Arc::new(learner),
                refit_growth: 0.3,
                ..recipe
            })
        }
        other => other,
    };
    Method::all().into_iter().map(small).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn nothing_in_a_build_or_after_it_changes_its_order(
        past in vec(drawn(), 0..10),
        now in drawn(),
        other_results in vec((verdict(), duration()), 12),
        futures in (vec(drawn(), 0..4), vec(drawn(), 0..4)),
    ) {
        // The same tests and changes, with other results, reported in another order and twice.
        let mut other = now.clone();
        for (row, &(verdict, time)) in other.0.iter_mut().zip(&other_results) {
            (row.1, row.2) = (verdict, time);
        }
        other.0.sort_by_key(|row| std::cmp::Reverse(row.0));
        other.0.extend(other.0.first().map(|row| (row.0, Failed, None, 99.0)));
        let first = [&past[..], &[now], &futures.0].concat();
        let second = [&past[..], &[other], &futures.1].concat();
        for method in methods() {
            let upto = ..=past.len();
            prop_assert_eq!(&orders(&first, &method)[upto], &orders(&second, &method)[upto]);
        }
    }

    #[test]
    fn saving_the_memory_midway_changes_nothing(drawn in vec(drawn(), 1..10), cut in 0..10_usize) {
        let history = builds(&drawn);
        let cut = cut.min(drawn.len());
        let mut resumed = Memory::from_bytes(&Memory::of(&history, cut, &Silent)?.to_bytes())?;
        history.builds()[cut..].iter().try_for_each(|build| resumed.observe(build))?;
        prop_assert_eq!(resumed.to_bytes(), Memory::of(&history, drawn.len(), &Silent)?.to_bytes());
    }

    #[test]
    fn any_history_can_be_studied(drawn in vec(drawn(), 1..8)) {
        let history = builds(&drawn);
        prop_assume!(drawn.iter().any(|build| !build.0.is_empty()));
        for method in methods() {
            let study = faultrank_history::Study::new(&history, &method, &Default::default(), &Silent)?;
            prop_assert!(study.explanation.score().is_finite());
        }
    }

    #[test]
    fn a_plan_loses_no_test(count in 0..40_usize, pins in vec(0..30_u8, 0..4)) {
        let order = order(&project(4, 1), "default");
        let pins: Vec<String> = pins.iter().map(|pin| format!("t{pin:02}")).collect();
        let plan = order.plan(&Selection { pins, budget: Some(format!("{count}s").parse()?), ..Selection::default() })?;
        let mut rows: Vec<usize> = plan.run.iter().chain(&plan.left_out).map(|unit| unit.rows[0]).collect();
        rows.sort_unstable();
        prop_assert_eq!(rows, Vec::from_iter(0..30));
    }
}

#[test]
fn a_saved_memory_that_is_cut_off_or_of_a_later_format_is_refused() {
    let mut bytes = Memory::of(&project(5, 1), 5, &Silent).unwrap().to_bytes();
    assert!(matches!(Memory::from_bytes(&bytes[..bytes.len() / 2]), Err(Error::Damaged)));
    bytes[0] = 9;
    assert!(matches!(Memory::from_bytes(&bytes), Err(Error::Version { found: 9, .. })));
}

#[test]
fn observing_builds_together_is_observing_each_in_turn() {
    use faultrank_history::{Build, Memory, Run, Verdict};

    let build = |id: usize| {
        let run = |test: usize| {
            let has_failed = !id.is_multiple_of(4) && (test * test + 7 * id).is_multiple_of(53);
            let verdict = if has_failed { Verdict::Failed } else { Verdict::Passed };
            Run::new(format!("m{}::t{test}", test / 9), verdict, (1 + test % 5) as f64)
        };
        Build::new(id.to_string(), (0..if id == 9 { 40 } else { 300 }).map(run)).unwrap()
    };
    let builds: Vec<Build> = (1..=9).map(build).collect();
    let (mut together, mut in_turn) = (Memory::default(), Memory::default());
    together.observe_all(&builds).unwrap();
    builds.iter().for_each(|build| in_turn.observe(build).unwrap());
    assert!(together.to_bytes() == in_turn.to_bytes());
}
