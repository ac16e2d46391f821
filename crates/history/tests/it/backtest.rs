use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::{Cancelled, Error, Examples, Learner, Progress, Ranker};
use faultrank_history::{Backtest, Recipe};

use super::*;

#[test]
fn figures_match_a_calculation_by_hand() {
    // The last build runs `a`, which failed before, and then by duration `b`, `s` and `c`.
    let history =
        history(&[("a", 4.0, "FF"), ("b", 1.0, ".."), ("c", 5.0, ".F"), ("s", 2.0, ".s")]);
    let backtest = Backtest {
        methods: vec!["recently_failed".parse().unwrap()],
        warm_up: 0.5,
        ..Backtest::default()
    };
    let cards = backtest.run(&history, &Silent).unwrap().cards;
    let (all, new) = (cards[0].all.as_ref().unwrap(), cards[0].new.as_ref().unwrap());
    assert_close(all.apfd, 1.0 - 4.0 / 6.0 + 1.0 / 6.0);
    assert_close(all.apfdc, (8.0 + 2.5) / 20.0);
    assert_eq!((all.builds, all.time_to_first_failure, all.share_to_first_failure), (1, 4.0, 0.4));
    assert_eq!([39, 40, 99, 100].map(|percent| all.caught[percent]), [0.0, 0.5, 0.5, 1.0]);
    assert_eq!((new.apfdc, new.time_to_first_failure), (0.25, 10.0));
    assert_eq!(cards[2].method, "optimal");
    assert_close(cards[2].all.as_ref().unwrap().apfdc, (8.0 + 3.5) / 20.0);
}

#[test]
fn without_a_failure_there_is_no_figure() {
    let cards =
        Backtest::default().run(&history(&[("a", 1.0, "F..."), ("b", 1.0, "....")]), &Silent);
    assert!(cards.unwrap().cards.iter().all(|card| card.all.is_none() && card.new.is_none()));
}

#[test]
fn methods_land_between_random_and_optimal_on_any_number_of_threads() {
    let history = project(80, 5);
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Backtest::default().run(&history, &Silent).unwrap().cards)
    };
    let cards = run(1);
    assert_eq!(cards, run(3));
    let apfdc = |name: &str| {
        cards.iter().find(|card| card.method == name).unwrap().all.as_ref().unwrap().apfdc
    };
    for method in ["default", "paper_lambdarank", "small_classifier_p_per_cost", "recently_failed"]
    {
        assert!(
            apfdc("random") + 0.1 < apfdc(method) && apfdc(method) < apfdc("optimal"),
            "{method}"
        );
    }
}

#[test]
fn a_fit_within_a_backtest_can_be_cancelled() {
    /// Stops as soon as it is told to, and otherwise never.
    struct Endless;
    impl Learner for Endless {
        fn fit(&self, _: &Examples<'_>, progress: &dyn Progress) -> Result<Box<dyn Ranker>, Error> {
            (0..1000).try_for_each(|round| progress.report("fitting", round, 1000))?;
            Err(Error::custom("was never cancelled"))
        }
    }
    let methods = vec![Method::Learned(Recipe::new("endless", Endless))];
    let reports = AtomicUsize::new(0);
    let stop = |_: &str, _, _| match reports.fetch_add(1, Ordering::Relaxed) {
        ..100 => Ok(()),
        _ => Err(Cancelled),
    };
    let stopped = Backtest { methods, ..Backtest::default() }.run(&project(20, 1), &stop);
    assert!(stopped.unwrap_err().is_cancelled());
}

#[test]
fn subsets_catch_about_the_share_that_was_asked_for() {
    let confidence = Some("80%".parse().unwrap());
    let backtest = Backtest { methods: vec![Method::default()], warm_up: 0.2, seed: 0, confidence };
    let score = *backtest.run(&project(1500, 2), &Silent).unwrap().subset().unwrap();
    assert!((0.76..0.86).contains(&score.caught_share().unwrap()), "{score:?}");
    assert!(score.time_share < Some(0.35), "{score:?}");
}
