//! Importances.

use faultrank_core::{Error as CoreError, Ranker};
use faultrank_explain::{Error, Explainer, Importances, Measure};
use faultrank_rankers::Model;

use crate::random::Maker;
use crate::{ByRow, assert_close, table};

#[test]
fn a_model_reports_only_what_it_recorded() {
    let model = Maker::new(1, 1).model(1);
    assert_eq!(Importances::of_model(&model, Measure::Splits).unwrap().values(), [3.0]);
    let cover: f64 = model.trees().iter().map(|tree| tree.stats()[0].cover).sum();
    assert_eq!(Importances::of_model(&model, Measure::Cover).unwrap().values(), [cover]);

    let linear =
        Model::new(model.columns().clone(), model.link(), 0.0, model.terms().into(), vec![])
            .unwrap();
    for (model, measure) in [(&linear, Measure::Gain), (&model, Measure::Permutation)] {
        assert!(matches!(Importances::of_model(model, measure), Err(Error::NotRecorded { .. })));
    }
}

#[test]
fn mean_contributions_rank_features_and_sum_by_family() {
    let ranker = ByRow(|row: &[f64]| row[0] - 4.0 * row[1] + 2.0 * row[2]);
    let rows = table(&[[0.0, 0.0, 0.0], [2.0, 2.0, 2.0]]);
    let explanations = Explainer::new(&ranker, &rows).unwrap().shap(&rows).unwrap();
    let importances = Importances::mean_contribution(&explanations).unwrap();
    assert_eq!(importances.highest(2), [("b".into(), 4.0), ("c".into(), 2.0)]);
    let families = importances.by_family(|column, _| ["ends", "middle", "ends"][column]);
    let expected = "Importance by mean absolute contribution
  middle  4  ████████████████████
  ends    3  ███████████████";
    assert_eq!(families.to_string(), expected);
    assert!(
        Importances::mean_contribution(&[]).unwrap_err().to_string().contains("no explanations")
    );
}

#[test]
fn shuffling_a_linear_feature_costs_twice_its_variance() {
    let rows: Vec<[f64; 3]> = (0..400).map(|at| [at % 2, at / 2 % 2, at].map(f64::from)).collect();
    let (rows, ranker) = (table(&rows), ByRow(|row: &[f64]| row[0] + 2.0 * row[1]));
    let truth = ranker.score(&rows).unwrap();
    let quality = |scores: &[f64]| {
        Ok(-scores.iter().zip(&truth).map(|(score, y)| (score - y).powi(2)).sum::<f64>() / 400.0)
    };
    let run = |seed| Importances::permutation(&ranker, &rows, quality, 30, seed).unwrap();
    assert_close(run(0).values(), &[0.5, 2.0, 0.0], 0.06);
    assert_eq!(run(0).values()[2], 0.0);
    assert!(run(0) == run(0) && run(0) != run(1));

    let failing =
        Importances::permutation(&ranker, &rows, |_| Err(CoreError::custom("mine")), 1, 0);
    assert_eq!(failing.unwrap_err().to_string(), "mine");
}
