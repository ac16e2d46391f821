//! linfa in both directions: faultrank's boosting in linfa's cross-validation, and linfa's logistic
//! regression as a faultrank ranker.
//!
//! `cargo run -p faultrank-rankers --example linfa`

use faultrank_core::{Examples, Features, Learner, Scale, Silent, seeded};
use faultrank_rankers::Boosting;
use faultrank_rankers::adapters::{FromLinfa, LinfaError, ToLinfa};
use linfa::prelude::{Dataset, ToConfusionMatrix};
use linfa_logistic::LogisticRegression;
use ndarray::{Array2, Axis};
use rand::Rng;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Made-up tests, which fail when they cover much changed code and are flaky.
    let mut rng = seeded(0, 0);
    let records = Array2::from_shape_simple_fn((1000, 2), || rng.random::<f64>());
    let failed = records.map_axis(Axis(1), |test| test[0] * test[1] > 0.4);

    // faultrank's learners in linfa.
    let candidates =
        [2, 31].map(|max_leaves| ToLinfa(Boosting { max_leaves, ..Boosting::lightgbm() }));
    let mut dataset = Dataset::new(records.clone(), failed.clone());
    let accuracy: Result<_, LinfaError> =
        dataset.cross_validate_single(5, &candidates, |predicted, truth| {
            Ok(predicted.confusion_matrix(truth)?.accuracy())
        });
    println!("accuracy with 2 and 31 leaves: {:.3}", accuracy?);

    // linfa's classifiers in faultrank.
    let learner =
        FromLinfa::scored_by(LogisticRegression::new(), Scale::Probability, |model, records| {
            // linfa-logistic's positive class is the commoner one, whatever its label.
            let of_commoner = model.predict_probabilities(records);
            if model.labels().pos.class { of_commoner } else { 1.0 - of_commoner }
        });
    let features = Features::named(records, ["churn", "flakiness"])?;
    let targets = failed.mapv(f64::from).to_vec();
    let ranker = learner.fit(&Examples::new(&features, &targets)?, &Silent)?;
    for (test, probability) in ranker.rank(&features)?.iter().take(3) {
        println!("test {test} fails with probability {probability:.3}; it did: {}", failed[test]);
    }
    Ok(())
}
