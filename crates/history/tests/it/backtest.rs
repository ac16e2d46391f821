use faultrank_history::Backtest;

use super::*;

#[test]
fn figures_match_a_calculation_by_hand() {
    // The last build runs `a`, which failed before, and then by duration `b`, `s` and `c`.
    let history =
        history(&[("a", 4.0, "FF"), ("b", 1.0, ".."), ("c", 5.0, ".F"), ("s", 2.0, ".s")]);
    let backtest =
        Backtest { methods: vec!["recently_failed".parse().unwrap()], warm_up: 0.5, seed: 0 };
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
