use faultrank_core::saved::LoadError;
use faultrank_isonoise::{
    Answer, Ending, Error, Exchange, Isolator, Isonoise, Label, Labeller, Posterior, Question,
    Reply, Transcript,
};

use crate::boxed_bug;

/// Gives these replies and then stops, noting the rows that it is asked about.
pub(crate) struct Script<I>(pub(crate) I, pub(crate) Vec<usize>);

impl<I: Iterator<Item = Reply>> Labeller for Script<I> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        self.1.push(question.row);
        Ok(self.0.next().unwrap_or(Reply::Stop))
    }
}

fn ask_everything() -> Posterior {
    Posterior { threshold: 0.0, ..Posterior::default() }
}

#[test]
fn resuming_after_every_answer_asks_the_same_questions() {
    for isolator in [&Posterior::default() as &dyn Isolator, &Isonoise::default()] {
        let (suite, truth) = boxed_bug(2, 21, &[5, 6, 13]);
        let mut unbroken = Exchange::new(suite.clone(), isolator);
        let ending = unbroken.run(&mut |question: &Question| truth[question.row], |_| Ok(()));
        assert_eq!(ending.unwrap(), Ending::Settled);
        assert!(unbroken.transcript().corrections().count() >= 2);

        let mut saved = Transcript::from(suite).to_json();
        loop {
            let mut exchange = Exchange::new(Transcript::from_json(&saved).unwrap(), isolator);
            let Some(question) = exchange.next_question().unwrap() else { break };
            exchange.answer(question.row, truth[question.row]).unwrap();
            saved = exchange.transcript().to_json();
        }
        assert_eq!(saved, unbroken.transcript().to_json());
    }
}

#[test]
fn a_person_who_contradicts_every_label_is_asked_about_each_at_most_once() {
    for isolator in [&ask_everything() as &dyn Isolator, &Isonoise::default()] {
        let mut asked = Vec::new();
        let mut contrary = |question: &Question| {
            assert!(question.row != 0 && !asked.contains(&question.row));
            asked.push(question.row);
            !question.label.unwrap()
        };
        let mut exchange = Exchange::new(boxed_bug(0, 21, &[3]).0, isolator);
        assert_eq!(exchange.run(&mut contrary, |_| Ok(())).unwrap(), Ending::Settled);
        assert_eq!(exchange.transcript().corrections().collect::<Vec<_>>(), asked);
    }
}

#[test]
fn going_back_revises_an_answer_and_loses_none() {
    let (pass, fail) = (Reply::Label(Label::Pass), Reply::Label(Label::Fail));
    let replies = [pass, pass, Reply::Back, Reply::Back, fail, Reply::Back, Reply::Unsure];
    let (mut script, isolator) = (Script(replies.into_iter(), Vec::new()), ask_everything());
    let mut exchange = Exchange::new(boxed_bug(0, 21, &[3]).0, &isolator);
    assert_eq!(exchange.run(&mut script, |_| Ok(())).unwrap(), Ending::Stopped);

    let (first, second) = (script.1[0], script.1[1]);
    assert_eq!((script.1[3], script.1[4], script.1[6]), (second, first, second));
    let answer = |row, label| Answer { row, label: Some(label) };
    assert_eq!(
        exchange.transcript().answers(),
        [answer(first, Label::Fail), answer(second, Label::Pass)]
    );
}

#[test]
fn endless_wavering_ends() {
    let wavering = [Reply::Label(Label::Pass), Reply::Back, Reply::Label(Label::Fail), Reply::Back];
    let isolator = ask_everything();
    let mut exchange = Exchange::new(boxed_bug(0, 8, &[3]).0, &isolator);
    let ending = exchange.run(&mut Script(wavering.into_iter().cycle(), Vec::new()), |_| Ok(()));
    assert_eq!(ending.unwrap(), Ending::Stopped);
    assert_eq!(exchange.transcript().answers().len(), 1);
}

#[test]
fn the_budget_counts_skips_and_a_failed_save_keeps_the_answer() {
    let (suite, isolator) = (boxed_bug(0, 21, &[3]).0, ask_everything());
    let mut exchange = Exchange::new(suite.clone(), &isolator).with_budget(3);
    let unsure = &mut Script(std::iter::repeat(Reply::Unsure), Vec::new());
    assert!(exchange.run(unsure, |_| Err(Error::custom("disk full"))).is_err());
    assert_eq!(exchange.transcript().answers().len(), 1);
    assert_eq!(exchange.run(unsure, |_| Ok(())).unwrap(), Ending::BudgetSpent);
    assert_eq!((unsure.1.len(), exchange.transcript().corrected()), (3, suite));
}

#[test]
fn refuses_answers_about_no_row_or_against_the_trusted_test() {
    let isolator = Posterior::default();
    let mut exchange = Exchange::new(boxed_bug(0, 5, &[]).0, &isolator);
    assert!(matches!(exchange.answer(5, Label::Pass), Err(Error::NoSuchRow { .. })));
    assert!(matches!(exchange.answer(0, Label::Pass), Err(Error::TrustedPasses { .. })));
    assert!(exchange.transcript().answers().is_empty());
}

const SAVED: &str = include_str!("exchange-v1.json");

#[test]
fn opens_an_exchange_of_the_first_format() {
    let transcript = Transcript::from_json(SAVED).unwrap();
    assert_eq!(transcript.corrections().collect::<Vec<_>>(), [2]);
    assert_eq!(transcript.confirmed(), [true, false, true, false]);
    assert_eq!(transcript.given().tests()[1].output(), u64::MAX.into());
    assert_eq!(transcript.given().inputs().name(0), "width");
    assert_eq!(transcript.to_json(), SAVED.trim());
}

#[test]
fn refuses_a_damaged_foreign_or_later_file() {
    let later = Transcript::from_json(&SAVED.replace("\"version\":1", "\"version\":2"));
    assert!(matches!(later, Err(Error::Load(LoadError::Version { found: 2, .. }))));
    let damages = [
        ("faultrank-exchange", "other"),
        ("\"row\":2", "\"row\":9"),
        ("\"trusted\":0", "\"trusted\":1"),
        ("[\"7\",\"0\"]", "[]"),
        ("[\"7\",\"0\"]", "[\"7\"]"),
        ("\"labels\":[", "\"labels\":[\"fail\","),
    ];
    for (sound, damaged) in damages {
        assert!(Transcript::from_json(&SAVED.replace(sound, damaged)).is_err(), "{damaged}");
    }
    assert!((0..SAVED.trim().len()).all(|cut| Transcript::from_json(&SAVED[..cut]).is_err()));
}
