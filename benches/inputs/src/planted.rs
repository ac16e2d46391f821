//! Near-copies and failing slices that are put into real subjects on purpose.

use anyhow::Result;
use faultrank_bench::{Table, verdict};
use faultrank_core::{Silent, seeded};
use faultrank_inputs::{Attribute, Candidates, Goal, Labels, Plan, Request, slices};
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::subject::{Subject, names};

const SEEDS: u64 = 100;

/// The most places that the ten least sure inputs, copied 30 times each, take in a batch of 200.
fn places_of_copies(subject: &Subject) -> Result<usize> {
    let originals = &subject.by_margin()?[..10];
    let rows: Vec<usize> = (0..subject.rows()).chain(originals.repeat(30)).collect();
    let copied = subject.select_rows(&rows)?;
    let candidates = Candidates::new(&copied.inputs, &copied.by_default()?)?;
    let mut most = 0;
    for seed in 0..20 {
        let request = Request { size: 200, goal: Goal::Both, seed };
        let batch = Plan::default().draw(&candidates, &Labels::none(rows.len()), request)?;
        most = most
            .max(batch.inputs.iter().filter(|input| originals.contains(&rows[input.row])).count());
    }
    Ok(most)
}

/// Labels under which just these inputs are mistakes, each for a random other class.
fn labels_with(subject: &Subject, is_mistake: &[bool], rng: &mut impl Rng) -> Result<Labels> {
    let classes = subject.inputs.classes().len();
    let outcomes = subject.inputs.probabilities().predicted().iter().zip(is_mistake);
    let truth = outcomes.map(|(&class, &is_wrong)| {
        if is_wrong { (class + rng.random_range(1..classes)) % classes } else { class }
    });
    Ok(Labels::from_indices(truth, classes)?)
}

/// From 1,000 labels of a plan: whether a slice of 5% of the inputs is found when half of it is
/// made wrong, and whether any slice is reported when the outcomes are shuffled.
fn slice_trial(subject: &Subject, candidates: &Candidates<'_, '_>, seed: u64) -> Result<[bool; 2]> {
    let mut rng = seeded(seed, 7);
    let cameras: Vec<u32> = (0..subject.rows()).map(|_| rng.random_range(0..20)).collect();
    let mut word = || format!("w{}", rng.random_range(0..300));
    let notes: Vec<String> = cameras.iter().map(|_| [word(), word(), word()].join(" ")).collect();
    let attributes = [
        Attribute::texts("camera", cameras.iter().map(u32::to_string)),
        Attribute::texts("note", notes),
        Attribute::numbers("blur", cameras.iter().map(|_| rng.random())),
    ];
    let mut plan = Plan::default();
    let request = Request { size: 1000, goal: Goal::Accuracy, seed };
    let mut is_labelled = vec![false; subject.rows()];
    for input in plan.draw(candidates, &Labels::none(subject.rows()), request)?.inputs {
        is_labelled[input.row] = true;
    }

    let outcomes = subject.is_mistake.iter().zip(&cameras);
    let planted: Vec<bool> = outcomes
        .map(|(&is_wrong, &camera)| is_wrong || (camera == 7 && rng.random_bool(0.5)))
        .collect();
    let mut shuffled = subject.is_mistake.clone();
    shuffled.shuffle(&mut rng);
    let mut search = |is_mistake: &[bool]| -> Result<_> {
        let labels = labels_with(subject, is_mistake, &mut rng)?.only(|row| is_labelled[row]);
        Ok(slices(&subject.inputs, &labels, Some(&plan), &attributes, seed, &Silent)?.found)
    };
    let is_found = search(&planted)?.iter().any(|slice| slice.description == "camera = 7");
    Ok([is_found, !search(&shuffled)?.is_empty()])
}

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&[
        "Subject",
        "Most places taken by copies",
        "Planted slice found",
        "Any slice, shuffled",
    ]);
    let (mut most_places, mut most_alarms) = (0, 0);
    for name in names() {
        let subject = Subject::read(name)?;
        let places = places_of_copies(&subject)?;
        let candidates = Candidates::new(&subject.inputs, &subject.by_default()?)?;
        let trials =
            (0..SEEDS).into_par_iter().map(|seed| slice_trial(&subject, &candidates, seed));
        let trials: Vec<[bool; 2]> = trials.collect::<Result<_>>()?;
        let [found, alarms] = [0, 1].map(|at| trials.iter().filter(|trial| trial[at]).count());
        most_places = most_places.max(places);
        most_alarms = most_alarms.max(alarms);
        table.row([
            name.into(),
            places.to_string(),
            format!("{found} of {SEEDS}"),
            format!("{alarms} of {SEEDS}"),
        ]);
    }
    table.print("Planted copies and slices");
    println!("\n{}", verdict("copies take at most 30 places", most_places <= 30));
    println!(
        "{}",
        verdict("at most 5% of shuffled runs report a slice", 20 * most_alarms as u64 <= SEEDS)
    );
    Ok(())
}
