use faultrank_core::{Cancelled, Features, Scale, Silent};
use faultrank_inputs::{Error, Inputs, Labels, Method, Note, Prioritiser, rank};
use faultrank_uncertainty::{Metric, Probabilities};
use ndarray::{Array2, Axis, array};

use crate::Simulation;

const MARGIN: Method = Method::Metric(Metric::Margin);

#[test]
fn learned_methods_use_embeddings_that_tell_the_class() {
    let data = Simulation::new(1600, 1);
    let inputs = data.with_embeddings(&data.telling);
    let [margin, vrank, default] =
        [MARGIN, Method::VRANK, Method::Staged].map(|method| data.auc(&inputs, &method, 500));
    assert!(margin + 0.1 < vrank && vrank < default, "{margin} {vrank} {default}");
}

#[test]
fn one_column_in_large_units_does_not_drown_an_embedding() {
    let data = Simulation::new(900, 10);
    let large = data.noise.slice(ndarray::s![.., ..1]).mapv(|value| value * 1e4);
    let mixed = ndarray::concatenate![Axis(1), data.telling, large];
    let [clean, mixed] = [&data.telling, &mixed]
        .map(|embeddings| data.auc(&data.with_embeddings(embeddings), &Method::Staged, 200));
    assert!(mixed > clean - 0.01, "{clean} {mixed}");
}

#[test]
fn the_default_keeps_up_with_the_metric_when_features_are_noise() {
    for seed in 0..6 {
        let data = Simulation::new(1500, seed);
        let inputs = data
            .with_embeddings(&data.noise)
            .with_features(Features::unnamed(data.noise.mapv(f64::signum)).unwrap())
            .unwrap();
        let [margin, default] =
            [MARGIN, Method::Staged].map(|method| data.auc(&inputs, &method, 150));
        assert!(default > margin - 0.02, "seed {seed}: {margin} {default}");
    }
}

#[test]
fn the_default_finds_a_feature_that_causes_mistakes() {
    let mut data = Simulation::new(2000, 2);
    for (class, noise) in data.classes.iter_mut().zip(data.noise.column(0)) {
        *class = (*class + usize::from(*noise > 1.0)) % crate::CLASSES;
    }
    let inputs = data.outputs().with_features(Features::unnamed(&data.noise).unwrap()).unwrap();
    let [vrank, default] =
        [Method::VRANK, Method::Staged].map(|method| data.auc(&inputs, &method, 1000));
    assert!(
        default > vrank && vrank > data.auc(&inputs, &MARGIN, 1000) + 0.05,
        "{vrank} {default}"
    );
}

#[test]
fn the_default_is_calibrated() {
    let data = Simulation::new(5000, 3);
    let (mistakes, scores) = data.held_out(&data.outputs(), &Method::Staged, 2000);
    for band in [0.0..0.1, 0.1..0.3, 0.3..1.0] {
        let gaps: Vec<f64> = mistakes
            .iter()
            .zip(&scores)
            .filter(|(_, score)| band.contains(*score))
            .map(|(&mistake, score)| f64::from(mistake) - score)
            .collect();
        assert!(faultrank_stats::mean(&gaps).unwrap().abs() < 0.04, "{band:?}");
    }
}

#[test]
fn copies_in_one_group_do_not_vouch_for_each_other() {
    // Each input appears four times, and its wide embedding is noise that identifies it.
    let single = Simulation::new(600, 4);
    let rows: Vec<usize> = (0..2400).map(|row| row / 4).collect();
    let noises: Vec<_> = (10..14).map(|seed| Simulation::new(600, seed).noise).collect();
    let noise = ndarray::concatenate(Axis(1), &noises.iter().map(Array2::view).collect::<Vec<_>>())
        .unwrap();
    let classes = rows.iter().map(|&row| single.classes[row]).collect();
    let data = Simulation {
        classes,
        logits: single.logits.select(Axis(0), &rows),
        noise: noise.select(Axis(0), &rows),
        ..single
    };
    let inputs = || data.with_embeddings(&data.noise);
    let margin = data.auc(&inputs(), &MARGIN, 600);
    assert!(data.auc(&inputs(), &Method::Staged, 600) < margin - 0.1);
    assert!(data.auc(&inputs().with_groups(&rows).unwrap(), &Method::Staged, 600) > margin - 0.03);
}

#[test]
fn too_few_labels_fall_back_on_the_margin_and_say_so() {
    let data = Simulation::new(200, 5);
    let margins = data.outputs().probabilities().priority(Metric::Margin);
    let one_group = data.outputs().with_groups(["all"; 200]).unwrap();
    for (inputs, labelled) in [(&data.outputs(), 0), (&data.outputs(), 12), (&one_group, 200)] {
        let prioritiser = data.fit(inputs, &Method::Staged, labelled);
        assert!(matches!(prioritiser.note(), Some(Note::TooFewLabels { .. } | Note::OneGroup)));
        assert_eq!(
            (prioritiser.scale(), prioritiser.score(inputs, &Silent).unwrap()),
            (Scale::Raw, margins.clone())
        );
    }
    let paper = Prioritiser::fit(&data.outputs(), &Labels::none(200), &Method::VRANK, 0, &Silent);
    assert!(matches!(paper, Err(Error::NothingToLearn { labelled: 0, .. })));
}

#[test]
fn vrank_says_when_it_made_no_split() {
    let inputs = Inputs::new(Probabilities::new(Array2::from_elem((4, 2), 0.5)).unwrap());
    let labels = Labels::from_indices([0, 1, 0, 1], 2).unwrap();
    let prioritiser = Prioritiser::fit(&inputs, &labels, &Method::VRANK, 0, &Silent).unwrap();
    assert_eq!(prioritiser.note(), Some(Note::NoSplit));
}

#[test]
fn only_unlabelled_inputs_are_ranked_and_each_metric_knows_its_direction() {
    let outputs = array![[0.9, 0.1], [0.5, 0.5], [0.4, 0.6], [0.99, 0.01]];
    let inputs = Inputs::new(Probabilities::new(&outputs).unwrap());
    let labels = Labels::from_indices([-1, 1, -1, -1], 2).unwrap();
    for metric in Metric::ALL {
        let order = rank(&inputs, &labels, &Method::Metric(metric), 0, &Silent).unwrap().order;
        assert_eq!(
            order.iter().map(|input| (input.row, input.predicted)).collect::<Vec<_>>(),
            [(2, 1), (0, 0), (3, 0)]
        );
    }
}

#[test]
fn vrank_concatenates_the_families_in_the_papers_order() {
    let data = Simulation::new(60, 6);
    let column = |name| Features::named(data.noise.slice(ndarray::s![.., ..1]), [name]).unwrap();
    let inputs = data.outputs().with_class_names(["a", "b", "c"]).unwrap();
    let inputs = inputs
        .with_features(column("blur"))
        .unwrap()
        .with_embeddings(column("e"))
        .unwrap()
        .with_temporal(column("t"))
        .unwrap();
    let features = data.fit(&inputs, &Method::VRANK, 60).features(&inputs, &[7]).unwrap();
    let names: Vec<_> = features.columns().names().collect();
    assert_eq!(
        names[..6],
        [
            "temporal.t",
            "embedding.e",
            "prediction.a",
            "prediction.b",
            "prediction.c",
            "uncertainty.pcs"
        ]
    );
    assert_eq!((names.len(), &*names[11]), (12, "own.blur"));
    assert_eq!(features.row(0)[2..5], inputs.probabilities().to_array().row(7).to_vec());
}

#[test]
fn the_default_copes_with_hard_outputs_and_with_missing_or_constant_features() {
    let data = Simulation::new(300, 7);
    let predicted = data.outputs().probabilities().predicted().to_vec();
    let one_hot =
        Array2::from_shape_fn((300, 3), |(row, class)| f64::from(class == predicted[row]));
    let patchy = data.telling.mapv(|value| if value < -0.5 { f64::NAN } else { value });
    let inputs = Inputs::new(Probabilities::new(one_hot).unwrap())
        .with_features(Features::unnamed(patchy).unwrap())
        .unwrap();
    let inputs = inputs
        .with_embeddings(Features::unnamed(Array2::<f32>::zeros((300, 20))).unwrap())
        .unwrap();
    assert!(data.auc(&inputs, &Method::Staged, 150) > 0.9);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let data = Simulation::new(700, 8);
    let inputs = data.with_embeddings(&data.telling);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| data.held_out(&inputs, &Method::Staged, 400))
    });
    assert_eq!(one, three);
}

#[test]
fn fitting_can_be_cancelled() {
    let data = Simulation::new(200, 9);
    let result =
        Prioritiser::fit(&data.outputs(), &data.labels(), &Method::Staged, 0, &|_: &str, _, _| {
            Err(Cancelled)
        });
    assert!(matches!(result, Err(Error::Core(faultrank_core::Error::Cancelled(_)))));
}
