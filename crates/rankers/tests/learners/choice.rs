use faultrank_rankers::{Boosting, Gain, RankerKind, TrainSettings, Trainer};

#[test]
fn a_name_and_settings_give_that_learner() {
    let settings =
        TrainSettings { trees: Some(7), linear_gain: true, seed: 3, ..Default::default() };
    let expected = Boosting { rounds: 7, seed: 3, ..Boosting::lambdamart(Gain::Linear) };
    let kind: RankerKind = "LambdaMART".parse().unwrap();
    assert_eq!(kind.with(&settings).unwrap(), Trainer::Boosting(expected));
    assert!("svm".parse::<RankerKind>().unwrap_err().to_string().contains("forest or logistic"));
}

#[test]
fn a_setting_that_would_be_ignored_is_refused() {
    let settings = TrainSettings { learning_rate: Some(0.5), ..Default::default() };
    let refused = RankerKind::ALL.map(|kind| kind.with(&settings).is_err());
    assert_eq!(refused, [false, false, false, true, true]);
    let message = RankerKind::Forest.with(&settings).unwrap_err().to_string();
    assert!(message.starts_with("--learning-rate does not apply"), "{message}");
}
