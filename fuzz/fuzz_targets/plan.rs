//! Labelling plans. Whatever loads gives a batch and an estimate, or an error.

#![no_main]

use faultrank::Silent;
use faultrank::inputs::{Goal, Inputs, Labels, Plan, Request, estimate};
use faultrank::ndarray::Array2;
use faultrank::uncertainty::Probabilities;
use faultrank_fuzz::{accepted, one_thread};

/// The number of inputs that the seed was made for.
const ROWS: usize = 40;

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let Some(mut plan) = accepted(Plan::from_json(&String::from_utf8_lossy(bytes))) else { return };
    assert_eq!(Plan::from_json(&plan.to_json()).unwrap(), plan);
    let logits = Array2::from_shape_fn((ROWS, 2), |(row, class)| ((row + 1) * class) as f64);
    let inputs = Inputs::new(Probabilities::from_logits(logits).unwrap());
    let labels = Labels::from_indices((0..ROWS).map(|row| row % 2), 2).unwrap();
    let labels = labels.only(|row| row % 5 != 0);
    if let Some(found) = accepted(estimate(&inputs, &labels, Some(&plan))) {
        let accuracy = found.accuracy;
        assert!(0.0 <= accuracy.low && accuracy.low <= accuracy.high && accuracy.high <= 1.0);
    }
    let request = Request { size: 5, goal: Goal::Both, seed: 0 };
    if let Some(batch) = accepted(plan.next(&inputs, &labels, request, &Silent)) {
        assert_eq!(plan.next(&inputs, &labels, request, &Silent).unwrap().inputs, batch.inputs);
    }
});
