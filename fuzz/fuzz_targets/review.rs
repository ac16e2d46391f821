//! Saved reviews of a classifier's labels. Whatever loads is saved again, and resumed if it fits.

#![no_main]

use faultrank::inputs::audit::{Review, ReviewLog, Settings, Sources, Verdict, find};
use faultrank::inputs::{Inputs, Labels};
use faultrank::uncertainty::Probabilities;
use faultrank::{Silent, ndarray};
use faultrank_fuzz::{accepted, one_thread};

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let Some(log) = accepted(ReviewLog::from_json(&String::from_utf8_lossy(bytes))) else {
        return;
    };
    assert_eq!(ReviewLog::from_json(&log.to_json()).unwrap(), log);

    // The labels that the seed is about.
    let outputs = ndarray::array![[0.6, 0.4], [0.2, 0.8], [0.1, 0.9], [0.5, 0.5]];
    let inputs = Inputs::new(Probabilities::new(outputs).unwrap());
    let inputs = inputs.with_class_names(["cat", "dog"]).unwrap();
    let labels = Labels::from_indices([0, 1, 0, -1], 2).unwrap();
    let audit = find(&Sources::new(&inputs), &labels, &Settings::default(), &Silent).unwrap();
    let Some(mut review) = accepted(Review::resume(audit, &log)) else { return };
    let summary = review.summary();
    assert!(summary.wrong.is_none_or(|wrong| wrong.low >= summary.corrected as f64));
    while let Some(question) = review.next_question() {
        review.answer(question.row, Verdict::NoClass).unwrap();
    }
    assert_eq!(review.summary().asked, 3);
    assert_eq!(review.corrected().classes()[3], None);
});
