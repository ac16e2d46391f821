//! Saved models and prioritisers, and the LightGBM and XGBoost imports, UBJSON included.
//! Whatever loads is used.

#![no_main]

use faultrank::inputs::{Inputs, Labels, Prioritiser};
use faultrank::ndarray::{Array2, array};
use faultrank::rankers::import::{self, Imported, Options, Preview, Rounds};
use faultrank::rankers::{Model, Rule, Tree};
use faultrank::uncertainty::Probabilities;
use faultrank::{Columns, Features, Silent};
use faultrank_fuzz::{accepted, check_model, check_prioritiser, one_thread};

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    // The length picks the options, so that every seed stays a plain file.
    let options = &option_sets()[bytes.len() % 4];
    let text = String::from_utf8_lossy(bytes);
    if let Some(imported) = accepted(import::read(bytes, options, &SomeValues)) {
        check_imported(&imported);
    } else if let Some(prioritiser) = accepted(Prioritiser::from_json(&text)) {
        // Saving drops the groups that a file of version 1 holds, which may change its scores.
        accepted(prioritiser.rank(&inputs(), &Labels::none(3), &Silent));
        let saved = Prioritiser::from_json(&prioritiser.to_json().unwrap()).unwrap();
        check_prioritiser(&saved, &inputs());
    }
});

fn option_sets() -> [Options; 4] {
    [
        Options::default(),
        Options { missing: Some(1.0), rounds: Rounds::All, ..Options::default() },
        Options { category_positions: true, rounds: Rounds::First(1), ..Options::default() },
        Options { category_columns: Some(vec!["kind".into()]), ..Options::default() },
    ]
}

/// A table whose columns hold numbers, words or nothing, in turn.
struct SomeValues;

impl Preview for SomeValues {
    fn distinct_values(&self, _columns: &Columns, column: usize) -> Vec<String> {
        let values = [&["0", "1"][..], &[], &["10", "30"], &["red", "é"]][column % 4];
        values.iter().map(|&value| value.into()).collect()
    }
}

fn check_imported(imported: &Imported) {
    if imported.columns().len() > 32 {
        return;
    }
    for model in imported.models().iter().take(3) {
        assert_eq!(model.importances().len(), model.columns().len());
        check_model(model, &rows_at_the_splits(model));
    }
    if let Some(scores) = accepted(imported.scores(&rows_at_the_splits(&imported.models()[0]))) {
        assert_eq!(imported.probabilities(scores.view()).is_some(), imported.has_probabilities());
    }
}

/// Enough rows for the fast scorer, with values on and beside the model's thresholds.
fn rows_at_the_splits(model: &Model) -> Features<'static> {
    let mut values: Vec<f64> = vec![f64::NAN, 0.0, -1.0, 1e-36, 33.0];
    for (split, _) in model.trees().iter().flat_map(Tree::splits) {
        match &split.rule {
            Rule::AtMost(at) | Rule::NonZeroAtMost(at) => values.extend([*at, at.next_up()]),
            Rule::OneOf(codes) => values.extend(codes.last().map(|&code| f64::from(code))),
        }
    }
    let value = |(row, column): (usize, usize)| {
        values[(row + 3 * column) % values.len()].clamp(f64::MIN, f64::MAX)
    };
    let rows = Array2::from_shape_fn((16, model.columns().len()), value);
    Features::new(rows, model.columns().clone()).unwrap()
}

/// Inputs of the shape that the seed was fitted on.
fn inputs() -> Inputs<'static> {
    let logits = Probabilities::from_logits(array![[2.0, 0.0], [0.0, 0.0], [-900.0, 9.0]]);
    let embeddings = Features::unnamed(array![[3.0, 0.0], [0.0, 0.0], [f64::NAN, 1.0]]);
    let inputs = Inputs::new(logits.unwrap()).with_embeddings(embeddings.unwrap());
    inputs.unwrap().with_groups(["a", "", "b"]).unwrap()
}
