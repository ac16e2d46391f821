//! Tests of `faultrank_report::history`.

use faultrank_core::Silent;
use faultrank_history::{Backtest, Budget, Build, History, Method, Questions, Run, Study, Verdict};
use faultrank_report::history::{backtest_page, order_page, study_page};

fn history(builds: usize) -> History {
    let build = |id: usize| {
        let run = |test: usize| {
            let verdict = if (id + test).is_multiple_of(3 + test) {
                Verdict::Failed
            } else {
                Verdict::Passed
            };
            Run::new(format!("<script>{test}"), verdict, 1.0 + test as f64)
        };
        Build::new(format!("<script>{id}"), (0..6).map(run)).unwrap().with_changed(["<script>.rs"])
    };
    History::new((1..=builds).map(build)).unwrap()
}

#[test]
fn pages_draw_their_figures_and_keep_names_as_text() {
    let history = history(20);
    let study = Study::new(&history, &Method::default(), &Questions::default(), &Silent).unwrap();
    let order = &study.snapshot.order;
    let plan = order.plan(&["*5"], Some(Budget::Count(3))).unwrap();
    let cards = Backtest::default().run(&history, &Silent).unwrap().cards;
    let pages = [
        study_page(&study),
        order_page(order, &plan, "<script>").unwrap(),
        backtest_page(&cards, "<script>"),
    ];
    for (page, figures) in pages.iter().zip([9, 3, 3]) {
        let html = page.to_html();
        assert_eq!(html.matches("<figure").count(), figures);
        assert!(html.contains("script") && !html.contains("<script") && !html.contains("NaN"));
    }
}

#[test]
fn a_backtest_with_nothing_to_score_says_so() {
    let cards = Backtest::default().run(&history(1), &Silent).unwrap().cards;
    assert!(backtest_page(&cards, "h").to_html().contains("nothing to compare"));
}
