use faultrank_core::{Silent, seeded};
use faultrank_inputs::{Attribute, SliceKind, slices};
use rand::Rng;

use crate::{CLASSES, Simulation};

const ROWS: usize = 3000;

/// Three columns that have nothing to do with the classifier.
fn attributes(seed: u64) -> (Vec<[u32; 3]>, [Attribute; 3]) {
    let mut rng = seeded(seed, 5);
    let values: Vec<[u32; 3]> =
        (0..ROWS).map(|_| [10, 1000, 20].map(|end| rng.random_range(0..end))).collect();
    let attributes = [
        Attribute::texts("camera", values.iter().map(|own| format!("c{}", own[0]))),
        Attribute::numbers("blur", values.iter().map(|own| own[1].into())),
        Attribute::texts("text", values.iter().map(|own| format!("A {}, W{}!", own[1], own[2]))),
    ];
    (values, attributes)
}

/// A classifier that is wrong on a random tenth of the inputs, and wherever `fails` says.
fn simulation(seed: u64, fails: impl Fn(&Simulation, usize) -> bool) -> Simulation {
    let mut data = Simulation::new(ROWS, seed);
    let mut rng = seeded(seed, 6);
    for (row, &class) in data.outputs().probabilities().predicted().to_vec().iter().enumerate() {
        let by_chance = if rng.random_bool(0.1) { rng.random_range(1..CLASSES) } else { 0 };
        let shift = if fails(&data, row) && rng.random_bool(0.6) { 1 } else { by_chance };
        data.classes[row] = (class + shift) % CLASSES;
    }
    data
}

#[test]
fn a_planted_slice_of_each_kind_comes_first() {
    let (values, attributes) = attributes(1);
    let found = |fails: &dyn Fn(&Simulation, usize) -> bool| {
        let data = simulation(1, fails);
        let labels = data.labels().only(|row| row % 3 == 0);
        slices(&data.with_embeddings(&data.noise), &labels, None, &attributes, 0, &Silent)
            .unwrap()
            .found
    };
    let [camera] = &found(&|_, row| values[row][0] == 7)[..] else { panic!("not one slice") };
    let size = values.iter().filter(|own| own[0] == 7).count();
    assert_eq!((&*camera.description, camera.size), ("camera = c7", size));
    assert!((camera.error_rate.low..camera.error_rate.high).contains(&0.64));
    assert!(found(&|_, row| values[row][1] > 900)[0].description.starts_with("blur > "));
    assert_eq!(found(&|_, row| values[row][2] == 3)[0].description, "text has the word w3");
    assert_eq!(found(&|data, row| data.noise[(row, 0)] > 1.2)[0].kind, SliceKind::Cluster);
    let predicted = Simulation::new(ROWS, 1).outputs().probabilities().predicted().to_vec();
    assert_eq!(found(&|_, row| predicted[row] == 1)[1].description, "class 2 taken for class 1");
}

#[test]
fn outcomes_that_follow_nothing_seldom_give_a_slice() {
    let reports = (0..40).filter(|&seed| {
        let data = simulation(seed, |_, _| false);
        let found = slices(&data.outputs(), &data.labels(), None, &attributes(seed).1, 0, &Silent);
        !found.unwrap().found.is_empty()
    });
    assert!(reports.count() <= 2);
}
