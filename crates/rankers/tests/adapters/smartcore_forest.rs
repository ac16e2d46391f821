use faultrank_core::{Error, Examples, Features, Learner, Silent};
use faultrank_rankers::Forest;
use faultrank_rankers::adapters::SmartcoreForest;
use ndarray::Array1;

use crate::{assert_keeps_the_contract, assert_reads_weights, sample};

#[test]
fn it_is_a_learner() -> Result<(), Error> {
    assert_keeps_the_contract(&SmartcoreForest::default())?;
    assert_reads_weights(&SmartcoreForest::default())
}

#[test]
fn a_forest_of_no_trees_is_refused() -> Result<(), Error> {
    let (records, targets) = sample(20, 5);
    let learner = SmartcoreForest(Forest { trees: 0, ..Forest::default() });
    let result = learner.fit(&Examples::new(&Features::unnamed(records)?, &targets)?, &Silent);
    assert!(matches!(result, Err(Error::Setting { name: "trees", .. })));
    Ok(())
}

#[test]
fn our_forest_agrees_with_smartcores() -> Result<(), Error> {
    let ((records, targets), (unseen, _)) = (sample(600, 6), sample(500, 7));
    let truth = &unseen.column(0) * &unseen.column(1);
    let (features, unseen) = (Features::unnamed(records)?, Features::unnamed(unseen)?);
    let examples = Examples::new(&features, &targets)?;
    let scores =
        |learner: &dyn Learner| learner.fit(&examples, &Silent)?.score(&unseen).map(Array1::from);
    let distance = |a: &Array1<f64>, b: &Array1<f64>| (a - b).pow2().mean().unwrap().sqrt();

    for (max_depth, columns_per_split) in [(None, None), (Some(1), Some(3)), (Some(3), Some(2))] {
        let forest = Forest { trees: 200, max_depth, columns_per_split, ..Forest::default() };
        let (ours, theirs) = (scores(&forest)?, scores(&SmartcoreForest(forest.clone()))?);
        // The two differ little more than smartcore does from itself with another seed.
        let reseeded = scores(&SmartcoreForest(Forest { seed: 1000, ..forest }))?;
        let (apart, by_chance) = (distance(&ours, &theirs), distance(&reseeded, &theirs));
        assert!(
            apart < 1.5 * by_chance + 0.005,
            "depth {max_depth:?}: {apart} against {by_chance}"
        );
        assert!((distance(&ours, &truth) - distance(&theirs, &truth)).abs() < 0.01);
    }
    Ok(())
}
