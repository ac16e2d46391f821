use faultrank_core::{Cancelled, Columns, Features, Silent, seeded};
use faultrank_inputs::audit::{Error, Note, Outputs, Scorer, Settings, Sources, find};
use faultrank_inputs::{Inputs, Labels};
use faultrank_uncertainty::Probabilities;
use ndarray::{Array2, Axis};
use rand::Rng;

use super::Noisy;

#[test]
fn beats_self_confidence_and_suggests_the_true_class() {
    for classes in [3, 30] {
        let data = Noisy::new(3000, classes, 0.2, 3.0, 1);
        let inputs = data.outputs();
        let audit = data.audit(&inputs);
        let plain = Settings { method: Scorer::SelfConfidence, ..Settings::default() };
        let plain = find(&Sources::new(&inputs), &data.labels(), &plain, &Silent).unwrap();
        assert!(data.average_precision(&audit) > data.average_precision(&plain));
        assert!(data.f1(&audit) > 0.85, "{}", data.f1(&audit));

        let found: Vec<_> = audit.flagged().filter(|suspect| data.is_wrong(suspect.row)).collect();
        let mended = found.iter().filter(|suspect| suspect.suggested == data.truth[suspect.row]);
        assert!(mended.count() as f64 > 0.9 * found.len() as f64);
        let first = audit.mix_ups()[0];
        assert_eq!(first.given, (first.suggested + 1) % classes);
    }
}

#[test]
fn embeddings_help_and_are_enough_alone() {
    let data = Noisy::new(600, 3, 0.15, 1.0, 2);
    let weak = data.average_precision(&data.audit(&data.outputs()));
    assert!(data.average_precision(&data.audit(&data.with_embeddings())) > weak + 0.3);

    let features = Features::unnamed(&data.embeddings).unwrap();
    let bare = Sources::without_outputs(600, Columns::unnamed(3));
    for sources in [bare.clone().with_embeddings(&features), bare.with_features(&features)] {
        let audit = find(&sources.unwrap(), &data.labels(), &Settings::default(), &Silent).unwrap();
        assert!(data.f1(&audit) > 0.9);
    }
}

#[test]
fn copies_in_one_group_do_not_vouch_for_each_other() {
    // Ten copies of each row, made distinct from all other rows by further columns.
    let base = Noisy::new(50, 3, 0.2, 1.0, 3);
    let mut rng = seeded(3, 1);
    let own = Array2::from_shape_simple_fn((50, 10), || rng.random_range(-2.0..2.0));
    let originals: Vec<usize> = (0..500).map(|row| row / 10).collect();
    let copied = |classes: &[usize]| originals.iter().map(|&row| classes[row]).collect();
    let data = Noisy {
        truth: copied(&base.truth),
        given: copied(&base.given),
        logits: base.logits.select(Axis(0), &originals),
        embeddings: ndarray::concatenate![Axis(1), base.embeddings, own]
            .select(Axis(0), &originals),
    };
    let features = Features::unnamed(&data.embeddings).unwrap();
    let apart =
        Sources::without_outputs(500, Columns::unnamed(3)).with_embeddings(&features).unwrap();
    let grouped = apart.clone().with_groups(&originals).unwrap();
    let audit = |sources| find(sources, &data.labels(), &Settings::default(), &Silent).unwrap();
    assert!(audit(&apart).flagged().count() < data.wrong_count() / 10);
    assert!(data.f1(&audit(&grouped)) > 0.5);

    assert_eq!(audit(&apart).neighbours(&[12], 2).unwrap(), [[10, 11]]);
    assert!(audit(&grouped).neighbours(&[12], 20).unwrap()[0].iter().all(|row| row / 10 != 1));
}

#[test]
fn outputs_that_learned_the_labels_are_left_out_or_doubted() {
    let mut data = Noisy::new(600, 3, 0.15, 2.0, 4);
    let is_about_outputs = |note: &Note| !matches!(note, Note::MuchDisagreement { .. });
    assert!(!data.audit(&data.with_embeddings()).notes().iter().any(is_about_outputs));

    for (row, &given) in data.given.iter().enumerate() {
        data.logits[(row, given)] += 14.0;
    }
    let audit = data.audit(&data.with_embeddings());
    assert!(matches!(audit.notes()[0], Note::OutputsLeftOut { .. }));
    assert!(data.f1(&audit) > 0.9);

    data.given.iter().enumerate().for_each(|(row, &given)| data.logits[(row, given)] += 10.0);
    let inputs = data.outputs();
    assert!(matches!(data.audit(&inputs).notes(), [Note::OutputsMayBeInSample { .. }]));
    let told = |outputs| {
        let settings = Settings { outputs, ..Settings::default() };
        find(&Sources::new(&inputs), &data.labels(), &settings, &Silent)
    };
    assert!(told(Outputs::OutOfSample).unwrap().notes().is_empty());
    assert!(matches!(told(Outputs::InSample), Err(Error::NoEvidence { .. })));
}

#[test]
fn a_weak_classifier_on_clean_labels_gets_a_caution_and_few_flags() {
    let data = Noisy::new(3000, 5, 0.0, 1.2, 5);
    let audit = data.audit(&data.outputs());
    let [Note::MuchDisagreement { share }] = *audit.notes() else { panic!("{:?}", audit.notes()) };
    assert!(share > 0.35);
    assert!((audit.flagged().count() as f64) < share * 3000.0 / 2.0);
}

#[test]
fn unlabelled_rows_are_as_if_absent() {
    let data = Noisy::new(300, 4, 0.1, 2.0, 6);
    let labels = data.labels().only(|row| row % 3 == 0);
    let inputs = data.with_embeddings();
    let audit = find(&Sources::new(&inputs), &labels, &Settings::default(), &Silent).unwrap();

    let rows: Vec<usize> = (0..300).step_by(3).collect();
    let kept = Noisy {
        truth: Vec::new(),
        given: data.given.iter().copied().step_by(3).collect(),
        logits: data.logits.select(Axis(0), &rows),
        embeddings: data.embeddings.select(Axis(0), &rows),
    };
    let expected = kept.audit(&kept.with_embeddings());
    assert_eq!(audit.suspects().len(), 100);
    for (ours, expected) in audit.suspects().iter().zip(expected.suspects()) {
        assert_eq!((ours.row, ours.score), (3 * expected.row, expected.score));
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let data = Noisy::new(2500, 12, 0.1, 2.0, 7);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| serde_json::to_string(&data.audit(&data.with_embeddings())).unwrap())
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn degenerate_data_gives_finite_scores_and_sound_suggestions() {
    let mut rng = seeded(8, 0);
    for _ in 0..150 {
        let (rows, classes) = (rng.random_range(1..30), rng.random_range(2..11));
        let levels = [f64::NEG_INFINITY, -1e300, -50.0, 0.0, 0.0, 1.0];
        let mut logits =
            Array2::from_shape_simple_fn((rows, classes), || levels[rng.random_range(0..6)]);
        logits.column_mut(rng.random_range(0..classes)).fill(0.0);
        let features = Array2::from_shape_simple_fn((rows, 2), || {
            [0.0, 1.0, f64::NAN][rng.random_range(0..3)]
        });
        let mut inputs = Inputs::new(Probabilities::from_logits(logits).unwrap());
        if rng.random() {
            inputs = inputs.with_features(Features::unnamed(features).unwrap()).unwrap();
        }
        let used = rng.random_range(1..=classes);
        let labels =
            Labels::from_indices((0..rows).map(|_| rng.random_range(0..used)), classes).unwrap();
        for method in Scorer::ALL {
            let settings = Settings { method, ..Settings::default() };
            let audit = find(&Sources::new(&inputs), &labels, &settings, &Silent).unwrap();
            assert_eq!(audit.suspects().len(), rows);
            assert!(
                audit.suspects().iter().all(|row| row.score.is_finite() && row.suggested < classes)
            );
            assert!(audit.flagged().all(|row| row.suggested != row.given));
        }
    }
}

#[test]
fn refuses_what_cannot_be_audited_and_can_be_cancelled() {
    let data = Noisy::new(40, 3, 0.1, 2.0, 9);
    let (inputs, settings) = (data.outputs(), Settings::default());
    let error = |sources, labels, settings| find(sources, &labels, settings, &Silent).unwrap_err();
    let (outputs, bare) =
        (Sources::new(&inputs), Sources::without_outputs(40, Columns::unnamed(3)));
    assert_eq!(
        error(&outputs, Labels::none(40), &settings).to_string(),
        "there are no labels to check"
    );
    assert!(matches!(error(&outputs, Labels::none(39), &settings), Error::Core(_)));
    let too_high = Labels::from_indices([3; 40], 4).unwrap();
    assert!(matches!(error(&outputs, too_high, &settings), Error::NoSuchClass { row: 0, .. }));
    assert!(matches!(error(&bare, data.labels(), &settings), Error::NoEvidence { .. }));
    let margin = Settings { method: Scorer::NormalizedMargin, ..settings };
    assert!(matches!(error(&bare, data.labels(), &margin), Error::NeedsOutputs { .. }));

    let stop = |_: &str, _: usize, _: usize| Err(Cancelled);
    assert!(find(&outputs, &data.labels(), &settings, &stop).unwrap_err().is_cancelled());
}
