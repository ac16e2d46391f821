//! smartcore's random forest as a ranker, beside faultrank's with the same settings.
//!
//! `cargo run -p faultrank-rankers --features smartcore --example smartcore`

use faultrank_core::{Examples, Features, Learner, Silent, seeded};
use faultrank_rankers::Forest;
use faultrank_rankers::adapters::SmartcoreForest;
use faultrank_stats::apfd;
use ndarray::{Array2, s};
use rand::Rng;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Made-up inputs, whose chance of being a fault is the product of their first two features.
    let mut rng = seeded(0, 0);
    let inputs = Array2::from_shape_simple_fn((2000, 4), || rng.random::<f64>());
    let faults: Vec<bool> =
        inputs.outer_iter().map(|input| rng.random_bool(input[0] * input[1])).collect();

    let labelled = Features::unnamed(inputs.slice(s![..1000, ..]))?;
    let unlabelled = Features::unnamed(inputs.slice(s![1000.., ..]))?;
    let targets: Vec<f64> = faults[..1000].iter().map(|&fault| fault.into()).collect();
    let examples = Examples::new(&labelled, &targets)?;

    let ours = Forest { min_rows_in_leaf: 10, ..Forest::default() };
    let theirs = SmartcoreForest(ours.clone());
    for (name, learner) in [("faultrank", &ours as &dyn Learner), ("smartcore", &theirs)] {
        let scores = learner.fit(&examples, &Silent)?.checked_score(&unlabelled)?;
        println!("{name}: APFD {:.3}", apfd(&faults[1000..], &scores)?);
    }
    Ok(())
}
