//! ISONOISE with another oracle: linfa's decision tree in place of faultrank's.
//!
//! `cargo run -p faultrank-isonoise --example linfa_oracle`

use faultrank_core::Silent;
use faultrank_isonoise::{Error, Experiment, FromLearner, Isonoise, Number, evaluate};
use faultrank_rankers::adapters::FromLinfa;
use linfa_trees::DecisionTree;

fn main() -> Result<(), Error> {
    // Suites of a broken `abs`, with a tenth of their labels inverted.
    let buggy = |inputs: &[Number]| Some(inputs[0]);
    let correct = |inputs: &[Number]| Some(inputs[0].to_whole()?.checked_abs()?.into());
    let experiment = Experiment { noise_levels: vec![0.1], runs: 10, ..Experiment::default() };
    let trials = experiment.trials("abs", &buggy, &correct, &[Number::from(-4)], &Silent)?;

    let linfa = FromLearner(FromLinfa::new(DecisionTree::params()));
    let (ours, theirs) = (Isonoise::default(), Isonoise { learner: &linfa, ..Isonoise::default() });
    for level in
        evaluate(&trials, &[("exact tree", &ours), ("linfa-trees", &theirs)], &Silent)?.levels
    {
        let total = level.total();
        let (found, wrong) = (total.found(), total.wrong());
        println!("{}: {found} of {wrong} found with {} questions", level.method, total.questions);
    }
    Ok(())
}
