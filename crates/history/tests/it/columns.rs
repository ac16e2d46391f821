//! A user's own columns.

use faultrank_core::Features;
use faultrank_history::Withheld::*;
use ndarray::Array2;

use super::*;

const NAMES: [&str; 6] = ["age", "exit_status", "asserts_lost", "log_size", "wall_ms", "was_red"];

/// Failures follow the column `age` but for some noise. The next four give the outcome away.
fn with_columns(trusted: bool) -> History {
    let mut random = seeded(3, 0);
    let mut was_red = [false; 12];
    let builds = (0..60).map(|id| {
        let (mut runs, mut values) = (Vec::new(), Array2::zeros((12, NAMES.len())));
        for (test, mut row) in values.rows_mut().into_iter().enumerate() {
            let (risk, time): (f64, f64) = (random.random(), random.random());
            let failed = random.random_bool(risk.powi(4));
            let asserts = f64::from(failed && random.random_bool(0.5));
            let log_size = if failed { f64::NAN } else { random.random() };
            let cells = [risk, failed.into(), asserts, log_size, time * 1e3, was_red[test].into()];
            row.assign(&ndarray::aview1(&cells));
            was_red[test] = failed;
            runs.push(Run::new(test.to_string(), if failed { Failed } else { Passed }, time));
        }
        let build = Build::new(id.to_string(), runs).unwrap().with_trusted_columns(trusted);
        build.with_columns(Features::named(values, NAMES).unwrap()).unwrap()
    });
    History::new(builds).unwrap()
}

#[test]
fn leaks_are_withheld_whatever_their_names() {
    let prioritiser = prioritiser(&with_columns(false), "default");
    let withheld = prioritiser.memory().withheld();
    let reasons = [SeparatesVerdicts, MarksFailures, SeparatesVerdicts, CopiesDuration];
    assert_eq!(
        withheld,
        NAMES[1..].iter().map(|&name| name.into()).zip(reasons).collect::<Vec<_>>()
    );
}

#[test]
fn a_column_that_the_user_vouches_for_is_never_withheld() {
    assert_eq!(prioritiser(&with_columns(true), "default").memory().withheld(), []);
}

#[test]
fn methods_learn_from_an_honest_column_and_ignore_a_leak() {
    let history = with_columns(false);
    let values = ndarray::array![[0.1, 1.0], [0.95, 0.0], [0.5, 1.0]];
    let own = Features::named(values, ["age", "exit_status"]).unwrap();
    let suite = Suite::with_columns(["x", "y", "z"], &own).unwrap();
    for method in ["default", "paper", "small_classifier_p_per_cost"] {
        let order = order_of(&history, method, &suite);
        assert_eq!(names(&order)[0], "y", "{method}");
        let own: Vec<_> = order
            .features()
            .columns()
            .names()
            .skip(faultrank_history::Feature::ALL.len())
            .collect();
        assert_eq!(own, ["age (own)", "was_red"]);
        assert_eq!(order.missing_columns(), ["was_red"]);
    }
}

#[test]
fn shards_join_their_columns_by_name() {
    let shard = |name: &str, value: f64| {
        let own = Features::named(ndarray::array![[value]], [name]).unwrap();
        Build::new("1", [Run::new(name, Passed, None)]).unwrap().with_columns(own).unwrap()
    };
    let history = History::new([shard("a", 1.0), shard("b", 2.0), shard("a", 3.0)]).unwrap();
    let own = history.builds()[0].columns().unwrap();
    assert_eq!(
        format!("{:?}", [own.column(0), own.column(1)]),
        "[[1.0, NaN, 3.0], [NaN, 2.0, NaN]]"
    );
}

#[test]
fn among_many_columns_the_one_that_matters_is_found() {
    use faultrank_core::{Features, Silent};
    use faultrank_history::{Build, Method, Prioritiser, Run, Suite, Verdict};

    // Only the last column varies. It marks the one test of the build that fails.
    let columns = |marked: usize| {
        let value = |(row, column)| f64::from(column == 59 && row == marked);
        let names = (0..60).map(|column| format!("c{column}"));
        Features::named(ndarray::Array2::from_shape_fn((4, 60), value), names).unwrap()
    };
    let tests = ["a", "b", "c", "d"];
    let mut prioritiser = Prioritiser::new(Method::default()).unwrap();
    for id in 0..120 {
        let marked = (id * id / 7 + id / 3) % 4;
        let verdict = |row| if row == marked { Verdict::Failed } else { Verdict::Passed };
        let runs = (0..4).map(|row| Run::new(tests[row], verdict(row), 1.0));
        let build = Build::new(id.to_string(), runs).unwrap().with_columns(columns(marked));
        prioritiser.observe(&build.unwrap().with_trusted_columns(true)).unwrap();
    }
    let suite = Suite::with_columns(tests, &columns(2)).unwrap();
    let order = prioritiser.order(&suite, &Silent).unwrap();
    let last = order.ranking().order()[3];
    let likelier = order.why_likelier(2, last).unwrap().unwrap();
    assert_eq!((likelier.likelier, &*likelier.contrast.changes[0].name), (2, "c59"));
    let lift = order.what_would_lift(last, 1, &[]).unwrap().unwrap();
    assert_eq!(lift.changes.len(), 1);

    // The sampled Shapley values of a sum are exact too.
    let exact = order.why_above(2, last).unwrap();
    let sampled = faultrank_explain::why_above(order.ranker(), order.features(), 2, last).unwrap();
    assert!((exact.gap() - sampled.gap()).abs() < 1e-9);
    for (exact, sampled) in exact.differences().zip(sampled.differences()) {
        assert!((exact.amount - sampled.amount).abs() < 1e-9, "{}", exact.name);
    }
}
