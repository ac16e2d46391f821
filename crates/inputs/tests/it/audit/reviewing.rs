use std::collections::BTreeMap;

use faultrank_core::saved::LoadError;
use faultrank_core::{Columns, Silent};
use faultrank_inputs::Labels;
use faultrank_inputs::audit::{
    Ending, Error, Limits, Question, Reply, Review, ReviewLog, Reviewer, Settings, Sources,
    Verdict, find,
};

use super::Noisy;

impl Noisy {
    fn review(&self, limits: Limits) -> Review {
        Review::new(self.audit(&self.outputs())).with_limits(limits).unwrap()
    }

    fn answer_truly(&self, review: &mut Review) -> Ending {
        let mut reviewer = |question: &Question| Verdict::Class(self.truth[question.row]);
        review.run(&mut reviewer, &mut |_| Ok(())).unwrap()
    }
}

struct Script(std::vec::IntoIter<Reply>);

impl Reviewer for Script {
    fn ask(&mut self, _question: &Question) -> Result<Reply, Error> {
        Ok(self.0.next().unwrap_or(Reply::Stop))
    }
}

#[test]
fn answers_reveal_errors_that_the_classifier_shares() {
    // Half of class 0 is labelled 1, and the classifier has learned to lean the same way.
    let mut data = Noisy::new(900, 3, 0.0, 1.5, 1);
    for row in (0..900).filter(|&row| data.truth[row] == 0 && row % 2 == 0) {
        data.given[row] = 1;
        data.logits[(row, 1)] += 4.0;
    }
    let wrong = data.wrong_count();
    let mut review = data.review(Limits { budget: Some(wrong), threshold: 0.0, sample: None });
    let first = &review.audit().suspects()[..wrong];
    let fixed = first.iter().filter(|suspect| data.is_wrong(suspect.row)).count();
    assert_eq!(data.answer_truly(&mut review), Ending::BudgetSpent);
    assert_eq!(review.summary().asked, wrong);
    assert!(5 * review.summary().corrected > 6 * fixed, "{} against {fixed}", review.summary());
}

#[test]
fn clean_labels_end_a_review_soon_and_are_not_called_dirty() {
    let data = Noisy::new(3000, 5, 0.0, 1.2, 2);
    let mut review = data.review(Limits::default());
    assert_eq!(review.summary().wrong, None);
    assert_eq!(data.answer_truly(&mut review), Ending::Settled);
    let summary = review.summary();
    assert_eq!((summary.asked, summary.random, summary.corrected), (130, 100, 0));
    let wrong = summary.wrong.unwrap();
    // None of 100 leaves at most 3.6% of the 2,970 others.
    assert!(wrong.estimate == 0.0 && wrong.low == 0.0 && (100.0..=108.0).contains(&wrong.high));
}

#[test]
fn the_interval_covers_the_truth_even_if_suspects_follow_the_sample() {
    let data = Noisy::new(600, 3, 0.25, 1.0, 3);
    let (inputs, wrong) = (data.outputs(), data.wrong_count() as f64);
    let (mut covered, mut total) = (0, 0.0);
    for seed in 0..100 {
        let settings = Settings { seed, ..Settings::default() };
        let audit = find(&Sources::new(&inputs), &data.labels(), &settings, &Silent).unwrap();
        let mut review = Review::new(audit);
        for (budget, sample) in [(60, 30), (160, 80)] {
            let limits = Limits { budget: Some(budget), threshold: 0.0, sample: Some(sample) };
            review = review.with_limits(limits).unwrap();
            data.answer_truly(&mut review);
        }
        let interval = review.summary().wrong.unwrap();
        covered += usize::from((interval.low..=interval.high).contains(&wrong));
        total += interval.estimate;
    }
    assert!(covered >= 93, "{covered}");
    assert!((total / 100.0 / wrong - 1.0).abs() < 0.05, "{total} against {wrong}");
}

#[test]
fn a_review_resumed_after_every_answer_asks_the_same() {
    let data = Noisy::new(400, 3, 0.15, 2.0, 4);
    let limits = Limits { sample: Some(20), ..Limits::default() };
    let mut unbroken = data.review(limits);
    let (audit, mut saved) = (unbroken.audit().clone(), unbroken.log().to_json());
    data.answer_truly(&mut unbroken);
    loop {
        let log = ReviewLog::from_json(&saved).unwrap();
        let mut review = Review::resume(audit.clone(), &log).unwrap().with_limits(limits).unwrap();
        let Some(question) = review.next_question() else { break };
        review.answer(question.row, Verdict::Class(data.truth[question.row])).unwrap();
        saved = review.log().to_json();
    }
    assert_eq!(saved, unbroken.log().to_json());

    let (log, classes) = (unbroken.log(), audit.classes());
    assert_eq!(log.original_labels(&unbroken.corrected(), classes).unwrap(), data.labels());
    let other = Noisy::new(400, 3, 0.15, 2.0, 5);
    assert!(matches!(log.original_labels(&other.labels(), classes), Err(Error::OtherLabels)));
}

#[test]
fn going_back_replaces_an_answer_and_what_was_learned_from_it() {
    let data = Noisy::new(200, 3, 0.15, 2.0, 6);
    let run = |replies: Vec<Reply>| {
        let mut review = data.review(Limits::default());
        assert_eq!(
            review.run(&mut Script(replies.into_iter()), &mut |_| Ok(())).unwrap(),
            Ending::Stopped
        );
        (review.next_question(), review.log().clone())
    };
    let [unsure, none] = [Verdict::Unsure, Verdict::NoClass].map(Reply::Verdict);
    let wavering =
        vec![Reply::Back, unsure, Reply::Back, Reply::Back, none, Reply::Back, unsure, none];
    assert_eq!(run(wavering), run(vec![none, none]));
}

#[test]
fn some_prepared_answers_are_all_kept_and_give_no_estimate() {
    let data = Noisy::new(200, 3, 0.15, 2.0, 7);
    let mut review = data.review(Limits::default());
    let other = (data.given[5] + 1) % 3;
    let answers =
        BTreeMap::from([(5, Verdict::Class(other)), (6, Verdict::NoClass), (7, Verdict::Unsure)]);
    assert_eq!(review.consult(&answers, &Silent).unwrap(), Ending::OutOfAnswers);
    let mut expected = data.labels().classes().to_vec();
    expected[5..7].copy_from_slice(&[Some(other), None]);
    assert_eq!(review.corrected().classes(), expected);
    assert_eq!(review.summary().wrong, None);
    assert!(matches!(review.answer(5, Verdict::Class(3)), Err(Error::NoSuchClass { .. })));
    assert!(matches!(review.answer(200, Verdict::Unsure), Err(Error::Unlabelled { row: 200 })));
}

#[test]
fn a_class_name_comes_before_the_words_for_no_class() {
    let classes = Columns::named(["cat", "Unsure"]).unwrap();
    let parse = |text| Verdict::parse(text, &classes).ok();
    assert_eq!([parse("CAT"), parse("unsure")], [0, 1].map(|class| Some(Verdict::Class(class))));
    assert_eq!([parse("No class"), parse(""), parse("dog")], [Some(Verdict::NoClass), None, None]);
    assert_eq!(Verdict::parse("unsure", &Columns::unnamed(2)).unwrap(), Verdict::Unsure);
}

const SAVED: &str = include_str!("review-v1.json");

#[test]
fn opens_a_review_of_the_first_format_and_refuses_a_damaged_one() {
    let log = ReviewLog::from_json(SAVED).unwrap();
    assert_eq!(log.to_json(), SAVED.trim());
    assert_eq!(log.corrections().map(|answer| answer.row).collect::<Vec<_>>(), [2, 0]);
    let classes = Columns::named(["cat", "dog"]).unwrap();
    let corrected = Labels::from_indices([-1, 1, 1, -1], 2).unwrap();
    let original = log.original_labels(&corrected, &classes).unwrap();
    assert_eq!(original.classes(), [Some(0), Some(1), Some(0), None]);

    let later = ReviewLog::from_json(&SAVED.replace("\"version\":1", "\"version\":2"));
    assert!(matches!(later, Err(Error::Load(LoadError::Version { found: 2, .. }))));
    for (sound, damaged) in
        [("faultrank-review", "other"), ("\"row\":2", "\"row\":0"), ("\"7\"", "\"x\"")]
    {
        assert!(ReviewLog::from_json(&SAVED.replace(sound, damaged)).is_err(), "{damaged}");
    }
}
