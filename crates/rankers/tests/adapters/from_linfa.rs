use faultrank_core::{Error, Examples, Features, Learner, Scale, Silent};
use faultrank_rankers::adapters::FromLinfa;
use faultrank_stats::roc_auc;
use linfa_logistic::LogisticRegression;
use linfa_trees::DecisionTree;

use crate::{assert_keeps_the_contract, assert_reads_weights, sample};

#[test]
fn a_tree_is_a_learner() -> Result<(), Error> {
    let learner = FromLinfa::new(DecisionTree::params());
    assert_keeps_the_contract(&learner)?;
    assert_reads_weights(&learner)
}

#[test]
fn probabilities_rank_the_ones_first_whichever_class_is_commoner() -> Result<(), Error> {
    let learner =
        FromLinfa::scored_by(LogisticRegression::new(), Scale::Probability, |model, records| {
            let p = model.predict_probabilities(records);
            if model.labels().pos.class { p } else { 1.0 - p }
        });
    let (records, rare) = sample(400, 1);
    let features = Features::unnamed(records)?;
    for targets in [rare.iter().map(|target| 1.0 - target).collect(), rare] {
        let ranker = learner.fit(&Examples::new(&features, &targets)?, &Silent)?;
        assert_eq!(ranker.scale(), Scale::Probability);
        let faults: Vec<bool> = targets.iter().map(|&target| target == 1.0).collect();
        assert!(roc_auc(&faults, &ranker.score(&features)?).unwrap() > 0.75);
    }
    Ok(())
}

#[test]
fn linfas_own_error_comes_back() -> Result<(), Error> {
    let (records, targets) = sample(20, 2);
    let learner = FromLinfa::new(LogisticRegression::new().alpha(-1.0));
    let result = learner.fit(&Examples::new(&Features::unnamed(records)?, &targets)?, &Silent);
    assert!(
        matches!(result, Err(Error::Custom(error)) if error.is::<linfa_logistic::error::Error>())
    );
    Ok(())
}
