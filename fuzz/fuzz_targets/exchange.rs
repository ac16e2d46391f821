//! Saved label exchanges. Whatever loads is saved again and resumed.

#![no_main]

use faultrank::isonoise::{Exchange, Isolator, Isonoise, Label, Posterior, Transcript};
use faultrank_fuzz::{accepted, one_thread};

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let Some(transcript) = accepted(Transcript::from_json(&String::from_utf8_lossy(bytes))) else {
        return;
    };
    assert_eq!(Transcript::from_json(&transcript.to_json()).unwrap(), transcript);
    for isolator in [&Posterior::default() as &dyn Isolator, &Isonoise::default()] {
        let mut exchange = Exchange::new(transcript.clone(), isolator);
        let Some(question) = exchange.next_question().unwrap() else { continue };
        assert!(!transcript.confirmed()[question.row]);
        assert!(question.chance_wrong.is_none_or(|chance| (0.0..=1.0).contains(&chance)));
        exchange.answer(question.row, Label::Fail).unwrap();
        assert_eq!(exchange.transcript().corrected().labels()[question.row], Label::Fail);
    }
});
