//! Tests of `faultrank_report::history`.

use faultrank_core::Silent;
use faultrank_history::{
    Backtest, Budget, Build, History, Method, Questions, Run, Selection, Study, Verdict,
};
use faultrank_report::history::{
    backtest_page, order_page, order_summary, results_summary, study_page,
};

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
    let (pins, budget) = (vec!["*5".into()], Some(Budget::Count(3)));
    let plan = order.plan(&Selection { pins, budget, ..Selection::default() }).unwrap();
    let replayed = Backtest::default().with_subsets().run(&history, &Silent).unwrap();
    let pages = [
        study_page(&study),
        order_page(order, &plan, "<script>").unwrap(),
        backtest_page(&replayed, "<script>"),
    ];
    for (page, figures) in pages.iter().zip([9, 3, 4]) {
        let html = page.to_html();
        assert_eq!(html.matches("<figure").count(), figures);
        assert!(html.contains("script") && !html.contains("<script") && !html.contains("NaN"));
    }
    let summary = order_summary(order, &plan).unwrap();
    assert!(summary.contains("Runs 3 of 6") && !summary.contains("<script"), "{summary}");
}

#[test]
fn a_backtest_with_nothing_to_score_says_so() {
    let replayed = Backtest::default().run(&history(1), &Silent).unwrap();
    assert!(backtest_page(&replayed, "h").to_html().contains("nothing to compare"));
}

#[test]
fn a_name_cannot_break_out_of_a_summary_s_table() {
    let summary = results_summary(&[Run::new("a|b\n[x](y)", Verdict::Failed, None)]);
    assert!(
        summary.contains("| <code>a&#124;b &#91;x&#93;&#40;y&#41;</code> | fail |"),
        "{summary}"
    );
}
