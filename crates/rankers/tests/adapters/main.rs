//! The bridges to linfa and smartcore.

mod from_linfa;
#[cfg(feature = "smartcore")]
mod smartcore_forest;
mod to_linfa;

use faultrank_core::{Error, Examples, Features, Learner, Silent, seeded};
use faultrank_rankers::adapters::MissingValue;
use ndarray::{Array2, array, s};
use rand::Rng;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// Three columns, and targets that are 1 with a chance of the product of the first two.
fn sample(rows: usize, seed: u64) -> (Array2<f64>, Vec<f64>) {
    let mut rng = seeded(seed, 0);
    let records = Array2::from_shape_simple_fn((rows, 3), || rng.random::<f64>());
    let targets = records.outer_iter().map(|row| rng.random_bool(row[0] * row[1]).into()).collect();
    (records, targets)
}

/// What a learner from another library owes its callers.
fn assert_keeps_the_contract(learner: &dyn Learner) -> Result<(), Error> {
    let (records, targets) = sample(80, 0);
    let features = Features::named(&records, NAMES)?;
    let examples = Examples::new(&features, &targets)?;
    let ranker = learner.fit(&examples, &Silent)?;

    let reversed = Features::named(records.slice(s![.., ..;-1]), ["c", "b", "a"])?;
    assert_eq!(ranker.checked_score(&reversed)?, ranker.checked_score(&features)?);
    let narrow = ranker.score(&Features::named(records.slice(s![.., ..2]), ["a", "b"])?);
    assert!(matches!(narrow, Err(Error::MissingColumn { name }) if name == "c"));
    assert!(ranker.score(&features.select_rows(&[]))?.is_empty());

    let gappy = Features::named(array![[0.0, 0.0, 0.0], [1.0, f64::NAN, 1.0]], NAMES)?;
    let training = learner.fit(&Examples::new(&gappy, &[0.0, 1.0])?, &Silent).err();
    for error in [training, ranker.score(&gappy).err()] {
        let Some(Error::Custom(error)) = error else { panic!("{error:?}") };
        let missing: &MissingValue = error.downcast_ref().unwrap();
        assert_eq!((missing.row, missing.column.as_str()), (1, "b"));
    }

    let one_class = learner.fit(&Examples::new(&features, &[1.0; 80])?, &Silent);
    assert!(matches!(one_class, Err(Error::OneClass { .. })));
    let boosted = learner.fit(&examples.clone().with_initial_scores(&targets)?, &Silent);
    assert!(matches!(boosted, Err(Error::Unsupported { .. })));
    let cancel = |_: &str, _, _| Err(faultrank_core::Cancelled);
    assert!(matches!(learner.fit(&examples, &cancel), Err(Error::Cancelled(_))));
    Ok(())
}

/// Each value has both targets, so only the weights say that the higher one means 1.
fn assert_reads_weights(learner: &dyn Learner) -> Result<(), Error> {
    let features = Features::unnamed(Array2::from_shape_fn((40, 1), |(row, _)| (row / 20) as f64))?;
    let targets: Vec<f64> = (0..40).map(|row| f64::from(row % 2)).collect();
    let weights: Vec<f64> =
        (0..40).map(|row| if row % 2 == row / 20 { 9.0 } else { 1.0 }).collect();
    let ranker =
        learner.fit(&Examples::new(&features, &targets)?.with_weights(&weights)?, &Silent)?;
    let scores = ranker.score(&Features::unnamed(array![[-1.0], [2.0]])?)?;
    assert!(scores[0] < 0.25 && scores[1] > 0.75, "{scores:?}");
    Ok(())
}
