use faultrank_core::Silent;
use faultrank_inputs::audit::{Scorer, Settings, Sources, baselines, find};
use faultrank_inputs::{Inputs, Labels};
use faultrank_uncertainty::Probabilities;
use ndarray::{Array2, Axis};

#[derive(serde::Deserialize)]
struct Cleanlab {
    weights: Vec<[f64; 4]>,
    labels: Vec<usize>,
    flagged: Vec<usize>,
    self_confidence: Vec<f64>,
    normalized_margin: Vec<f64>,
    confidence_weighted_entropy: Vec<f64>,
}

#[test]
fn scores_and_flags_are_cleanlabs() {
    let cleanlab: Cleanlab = serde_json::from_str(include_str!("cleanlab.json")).unwrap();
    let weights = Array2::from(cleanlab.weights);
    let outputs = &weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1));
    let inputs = Inputs::new(Probabilities::new(outputs).unwrap());
    let (outputs, labels) =
        (inputs.probabilities(), Labels::from_indices(cleanlab.labels, 4).unwrap());

    let flags = baselines::confident_learning(outputs, &labels).unwrap();
    assert_eq!((0..flags.len()).filter(|&row| flags[row]).collect::<Vec<_>>(), cleanlab.flagged);

    let cases = [
        ("self_confidence", baselines::self_confidence(outputs, &labels), cleanlab.self_confidence),
        (
            "Normalized-Margin",
            baselines::normalized_margin(outputs, &labels),
            cleanlab.normalized_margin,
        ),
        (
            "confidence_weighted_entropy",
            baselines::confidence_weighted_entropy(outputs, &labels),
            cleanlab.confidence_weighted_entropy,
        ),
    ];
    let audit = |method: Scorer| {
        let settings = Settings { method, ..Settings::default() };
        find(&Sources::new(&inputs), &labels, &settings, &Silent).unwrap()
    };
    for (name, ours, expected) in cases {
        let ours = ours.unwrap();
        for suspect in audit(name.parse().unwrap()).suspects() {
            assert!((ours[suspect.row] - expected[suspect.row]).abs() < 1e-6, "{name}");
            assert_eq!(
                (suspect.score, suspect.flagged),
                (1.0 - ours[suspect.row], flags[suspect.row])
            );
        }
    }
    let flagged_first = audit(Scorer::ConfidentLearning);
    assert!(flagged_first.suspects()[..cleanlab.flagged.len()].iter().all(|first| first.flagged));
}
