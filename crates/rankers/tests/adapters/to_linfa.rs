use faultrank_core::{Error, Examples, Features, Ranker, Silent};
use faultrank_rankers::adapters::{LinfaError, ToLinfa};
use faultrank_rankers::{Boosting, Forest};
use linfa::prelude::{Dataset, Fit, Predict, ToConfusionMatrix};
use ndarray::{Array1, Axis, array};

use crate::{NAMES, sample};

#[test]
fn a_dataset_gives_the_same_model_as_examples() -> Result<(), LinfaError> {
    let (records, targets) = sample(200, 3);
    let records = records.mapv(|value| value as f32);
    let weights: Vec<f64> = (0..200).map(|row| f64::from(1 + row % 3)).collect();
    let features = Features::named(&records, NAMES)?;
    let examples = Examples::new(&features, &targets)?.with_weights(&weights)?;
    let expected = Array1::from(Boosting::lightgbm().train(&examples, &Silent)?.score(&features)?);

    let dataset = Dataset::new(records.clone(), Array1::from(targets.clone()))
        .with_weights(weights.iter().map(|&weight| weight as f32).collect())
        .with_feature_names(NAMES.to_vec());
    let model = ToLinfa(Boosting::lightgbm()).fit(&dataset)?;
    let (scores, labels): (Array1<f64>, Array1<bool>) =
        (model.predict(&dataset), model.predict(&records));
    assert_eq!(scores, expected);
    assert_eq!(labels, expected.mapv(|log_odds| log_odds > 0.0));
    let renamed = model.ranker().score(&Features::named(&records, ["a", "b", "z"])?);
    assert!(matches!(renamed, Err(Error::MissingColumn { .. })));
    Ok(())
}

#[test]
fn linfa_cross_validates_our_learners() -> Result<(), LinfaError> {
    let (records, _) = sample(300, 4);
    let labels = records.map_axis(Axis(1), |row| (row[0] > 0.5) != (row[1] > 0.5));
    let forests =
        [Some(1), None].map(|max_depth| ToLinfa(Forest { max_depth, ..Forest::default() }));
    let accuracy = Dataset::new(records, labels).cross_validate_single::<_, LinfaError, _, _, _>(
        3,
        &forests,
        |predicted, truth| Ok(predicted.confusion_matrix(truth)?.accuracy()),
    )?;
    // Stumps cannot learn an exclusive or.
    assert!(accuracy[0] < 0.7 && accuracy[1] > 0.85, "{accuracy}");
    Ok(())
}

#[test]
fn bad_data_is_an_error() -> Result<(), LinfaError> {
    let learner = ToLinfa(Forest::default());
    let one_class = learner.fit(&Dataset::new(array![[1.0], [2.0]], array![true, true]));
    assert!(matches!(one_class, Err(LinfaError::Learner(Error::OneClass { .. }))));
    let model = learner.fit(&Dataset::new(array![[1.0], [2.0]], array![true, false]))?;
    assert!(model.scores(array![[1.0, 2.0]]).is_err());
    assert!(matches!(model.scores(array![[f64::INFINITY]]), Err(Error::Infinite { row: 0, .. })));
    Ok(())
}
