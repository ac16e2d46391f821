use faultrank_core::Silent;
use faultrank_isonoise::{
    Error, Experiment, Isolator, Label, Posterior, Suspect, Transcript, Trial, evaluate,
};

use crate::{buggy_abs, correct_abs, suite_of};

/// Suspects the same rows of every suite.
struct Rows(&'static [usize]);

impl Isolator for Rows {
    fn suspects(&self, _: &Transcript) -> Result<Vec<Suspect>, Error> {
        Ok(self.0.iter().map(|&row| Suspect { row, chance_wrong: None }).collect())
    }
}

#[test]
fn measures_match_a_case_counted_by_hand() {
    let suite = suite_of([(0, true), (1, false), (2, false), (3, true), (4, true)]);
    let truth = [true, true, true, false, true].map(Label::failing_if).to_vec();
    let trials = [
        Trial::new("b", 0.5, suite.clone(), truth).unwrap(),
        Trial::new("a", 0.0, suite.clone(), suite.labels().to_vec()).unwrap(),
    ];
    let evaluation = evaluate(&trials, &[("some", &Rows(&[1, 3, 4]))], &Silent).unwrap();

    let (clean, noisy) = (evaluation.levels[0].total(), evaluation.noisy("some"));
    assert_eq!((clean.share_found(), clean.questions_per_suite()), (None, Some(3.0)));
    assert_eq!(noisy.share_found(), Some(2.0 / 3.0));
    assert_eq!((noisy.share_found_failing(), noisy.share_found_passing()), (Some(0.5), Some(1.0)));
    assert_eq!((noisy.hit_rate(), noisy.random_hit_rate()), (Some(2.0 / 3.0), Some(0.75)));

    let stray = evaluate(&trials, &[("stray", &Rows(&[9]))], &Silent);
    assert!(matches!(stray, Err(Error::NoSuchRow { row: 9, .. })));
}

#[test]
fn the_whole_experiment_runs_from_one_failing_input() {
    let experiment = Experiment { runs: 4, ..Experiment::default() };
    let trials =
        experiment.trials("abs", &buggy_abs, &correct_abs, &[(-4).into()], &Silent).unwrap();
    let evaluation = evaluate(&trials, &[("default", &Posterior::default())], &Silent).unwrap();
    for (level, mistakes) in evaluation.levels.iter().zip([0, 1, 2, 4]) {
        let whole: Vec<_> = level.points().into_iter().filter(|run| run.labels == 20).collect();
        assert!(!whole.is_empty() && whole.iter().all(|run| run.wrong() == mistakes));
    }
    assert_eq!(evaluation.levels[1].points().len(), 4);
    assert!(evaluation.noisy("default").share_found().unwrap() > 0.85);

    let passing = experiment.trials("abs", &buggy_abs, &correct_abs, &[4.into()], &Silent);
    assert!(matches!(passing, Err(Error::NotFailing { .. })));
}
