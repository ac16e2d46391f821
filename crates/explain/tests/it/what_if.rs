//! Contrasts and counterfactuals.

use faultrank_core::{Columns, Features, Ranker};
use faultrank_explain::{Allowed, Change, Error, contrast, counterfactual};
use faultrank_rankers::{Link, Model, Node, NodeStats, Rule, Split, Term, Tree};
use proptest::prelude::*;

use crate::random::Maker;
use crate::{ByRow, seeded_cases, table};

fn new_values(changes: &[Change]) -> Vec<(&str, f64)> {
    changes.iter().map(|change| (change.name.as_str(), change.to)).collect()
}

fn changed(rows: &Features<'_>, row: usize, changes: &[Change]) -> Vec<f64> {
    let mut values = rows.row(row);
    changes
        .iter()
        .for_each(|change| values[rows.columns().index(&change.name).unwrap()] = change.to);
    values
}

/// Scores 1 unless `a` goes left.
fn stump(rule: Rule) -> Model {
    let split = Split { column: 0, rule, missing_left: true, left: 1, right: 2 };
    let nodes = vec![Node::Split(split), Node::Leaf(0.0), Node::Leaf(1.0)];
    let tree = Tree::new(nodes, vec![NodeStats { cover: 1.0, gain: 0.0 }; 3]).unwrap();
    Model::new(Columns::named(["a", "b"]).unwrap(), Link::None, 0.0, vec![], vec![tree]).unwrap()
}

proptest! {
    #![proptest_config(seeded_cases(60))]

    #[test]
    fn a_contrast_has_the_fewest_features_of_any(seed: u64) {
        let mut maker = Maker::new(seed, 7);
        let (model, rows) = (maker.model(6), maker.rows(30));
        let ranking = model.rank(&rows).unwrap();
        let (top, bottom) = (ranking.order()[0], ranking.order()[29]);
        let threshold = ranking.scores()[bottom].next_up().max(ranking.scores()[ranking.order()[26]]);
        let passes = |set: &u32| {
            let value = |at: usize| rows.values().get(if set >> at & 1 == 1 { bottom } else { top }, at);
            model.score_row(&(0..7).map(value).collect::<Vec<_>>()).unwrap() < threshold
        };
        let found = contrast(&model, &rows, top, bottom, threshold).unwrap();
        prop_assert_eq!(Some(found.changes.len() as u32), (0..128).filter(passes).map(u32::count_ones).min());
        prop_assert_eq!(model.score_row(&changed(&rows, top, &found.changes)).unwrap(), found.after);
        prop_assert!(found.is_fewest && found.after < threshold);
    }

    #[test]
    fn a_counterfactual_is_the_smallest_that_exists(seed: u64, target in 0..10_usize) {
        let mut maker = Maker::new(seed, 4);
        let (model, rows) = (maker.model(5), maker.rows(20));
        let ranking = model.rank(&rows).unwrap();
        let (row, bar) = (ranking.order()[19], ranking.scores()[ranking.order()[target]]);
        // Each of three columns stays, or takes a value from 0 to 5.
        let fewest = (0..343_usize).filter_map(|code| {
            let (digits, mut values) = ([code % 7, code / 7 % 7, code / 49], rows.row(row));
            let edits: Vec<_> = (0..3).filter(|&at| digits[at] < 6).collect();
            edits.iter().for_each(|&at| values[at] = digits[at] as f64);
            (model.score_row(&values).unwrap() > bar).then_some(edits.len())
        });
        let allowed = ["x0", "x1", "x2"].map(|name| Allowed::range(name, 0.0..=5.0));
        let found = counterfactual(&model, &rows, row, target, &allowed).unwrap();
        prop_assert_eq!(found.as_ref().map(|found| found.changes.len()), fewest.min());
        if let Some(found) = found {
            let score = model.score_row(&changed(&rows, row, &found.changes)).unwrap();
            let position = ranking.scores().iter().filter(|&&other| other >= score).count();
            prop_assert!(score > bar && found.scores.1 == score && found.positions.1 <= position.min(target));
            prop_assert!(found.changes.iter().all(|c| c.name != "x3" && (0.0..=5.0).contains(&c.to)));
        }
    }
}

#[test]
fn a_contrast_too_wide_to_enumerate_says_so() {
    let rows = table(&[[1.0; 26], [0.0; 26]]);
    let weighted = ByRow(|row: &[f64]| row.iter().zip(1..).map(|(v, w)| v * f64::from(w)).sum());
    let found = contrast(&weighted, &rows, 0, 1, 137.0).unwrap();
    assert_eq!((found.changes.len(), found.after, found.is_fewest), (10, 136.0, false));

    // No step short of the whole way changes the score.
    let any = ByRow(|row: &[f64]| row[..20].iter().copied().fold(0.0, f64::max));
    assert_eq!(contrast(&any, &rows, 0, 1, 0.5).unwrap().changes.len(), 20);
    assert!(matches!(contrast(&any, &rows, 1, 0, 0.5), Err(Error::NotSeparated { .. })));
}

#[test]
fn changing_only_an_irrelevant_column_finds_none() {
    let rows = table(&[[1.0, 0.0], [0.0, 9.0]]);
    for ranker in [&stump(Rule::AtMost(0.5)) as &dyn Ranker, &ByRow(|row: &[f64]| row[0])] {
        assert_eq!(counterfactual(ranker, &rows, 1, 0, &[Allowed::observed("b")]).unwrap(), None);
        // A tie with the leader is not a lead.
        assert_eq!(counterfactual(ranker, &rows, 1, 0, &[Allowed::observed("a")]).unwrap(), None);
    }
}

#[test]
fn the_new_value_is_round_and_just_past_the_threshold() {
    let lift = |rule, rows: &[[f64; 2]]| {
        let (last, allowed) = (rows.len() - 1, [Allowed::range("a", 0.0..=99.0)]);
        let found = counterfactual(&stump(rule), &table(rows), last, last - 1, &allowed);
        found.unwrap().unwrap().changes[0].to
    };
    assert_eq!(lift(Rule::AtMost(3.12345), &[[0.5, 0.0], [0.0, 0.0]]), 3.13);
    assert_eq!(lift(Rule::AtMost(3.12345), &[[1.0, 0.0], [0.0, 0.0]]), 4.0);
    assert_eq!(lift(Rule::AtMost(3.5), &[[1.0, 0.0], [f64::NAN, 0.0]]), 4.0);
    // Categories are never made up.
    assert_eq!(lift(Rule::OneOf([0, 1].into()), &[[7.0, 0.0], [1.0, 0.0], [0.0, 0.0]]), 7.0);
}

#[test]
fn a_smooth_ranker_moves_the_cheapest_feature_just_far_enough() {
    let ranker = ByRow(|row: &[f64]| row[0] + 3.0 * row[1]);
    let rows = table(&[[1.5, 0.1], [0.0, 1.5], [0.0, 0.0], [0.1, 0.2]]);
    let found =
        counterfactual(&ranker, &rows, 2, 1, &["a", "b"].map(Allowed::observed)).unwrap().unwrap();
    assert_eq!(new_values(&found.changes), [("b", 0.601)]);
    let expected =
        "Position 4 becomes 2, and the score 0 becomes 1.803 (raw score), with\n  b: 0 → 0.601";
    assert_eq!(found.to_string(), expected);

    let listed = [Allowed::one_of("a", [1.0, 7.0, 9.0])];
    assert_eq!(
        new_values(&counterfactual(&ranker, &rows, 2, 0, &listed).unwrap().unwrap().changes),
        [("a", 7.0)]
    );
}

#[test]
fn a_linear_model_moves_the_feature_that_needs_least_and_not_the_one_nearest_its_limit() {
    let terms = [(0, 10.0), (1, 2.0)].map(|(column, weight)| Term {
        column,
        centre: 0.0,
        weight,
        if_missing: 0.0,
    });
    let rows = table(&[[1.5, 1.5], [0.1, 0.0], [0.0, 0.0]]);
    let model = Model::new(rows.columns().clone(), Link::None, 0.0, terms.into(), vec![]).unwrap();
    let allowed = [Allowed::range("a", 0.0..=1.5), Allowed::range("b", 0.0..=0.6)];
    let found = counterfactual(&model, &rows, 2, 1, &allowed).unwrap().unwrap();
    assert_eq!(new_values(&found.changes), [("a", 0.101)]);
}

#[test]
fn impossible_requests_are_errors() {
    let (model, rows) = (stump(Rule::AtMost(0.5)), table(&[[1.0, 0.0], [0.0, 9.0]]));
    let message = |row, allowed: &[Allowed]| {
        counterfactual(&model, &rows, row, 0, allowed).unwrap_err().to_string()
    };
    assert!(message(0, &[]).contains("already"));
    assert!(message(2, &[]).contains("no row 2"));
    assert!(message(1, &[Allowed::observed("z")]).contains("no column `z`"));
    assert!(message(1, &[Allowed::range("a", 0.0..=f64::INFINITY)]).contains("finite"));
    assert!(message(1, &["a", "a"].map(Allowed::observed)).contains("twice"));
}
