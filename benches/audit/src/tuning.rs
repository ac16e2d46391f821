//! How far the figures depend on the settings: each source is scored with the settings that did
//! best on the other sources.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use faultrank_bench::Table;
use faultrank_inputs::audit::{Scorer, Settings};

use crate::sets::Set;

/// Average precision and F1, by set.
type Figures = Vec<[f64; 2]>;

pub(crate) fn run() -> Result<()> {
    let sets = Set::all()?;
    let baseline =
        measure(&sets, &Settings { method: Scorer::SelfConfidence, ..Settings::default() })?;
    let mut trials = Vec::new();
    for settings in grid() {
        trials.push((settings, measure(&sets, &settings)?));
    }

    let mut table = Table::new(&[
        "Source left out",
        "Prior count",
        "Classifier's weight",
        "Sharpening",
        "Its AP",
        "Its F1",
    ]);
    let mut held_out = Figures::new();
    let mut worst = f64::INFINITY;
    for source in sets.iter().map(Set::source).collect::<BTreeSet<_>>() {
        let (own, others): (Vec<usize>, Vec<usize>) =
            (0..sets.len()).partition(|&set| sets[set].source() == source);
        let merit = |figures: &Figures| {
            let keeps_up = others.iter().all(|&set| figures[set][0] >= baseline[set][0] - 0.02);
            let [precision, f1] = means(others.iter().map(|&set| figures[set]));
            f64::from(keeps_up) + precision + f1
        };
        let best = trials.iter().max_by(|a, b| merit(&a.1).total_cmp(&merit(&b.1)));
        let (settings, figures) = best.context("no settings to try")?;
        let chosen = [settings.prior_count, settings.classifier_weight, settings.sharpening];
        let scores = means(own.iter().map(|&set| figures[set])).map(|mean| format!("{mean:.3}"));
        table.row([source.into()].into_iter().chain(chosen.map(|x| x.to_string())).chain(scores));
        for set in own {
            held_out.push(figures[set]);
            worst = worst.min(figures[set][0] - baseline[set][0]);
        }
    }
    let [precision, f1] = means(held_out.into_iter()).map(|mean| format!("{mean:.3}"));
    table.row(["Mean over the sets", "", "", "", &precision, &f1]);
    table.print("Each source with the settings that suit the others best");
    println!("\nThe worst set's AP, less cleanlab's: {worst:+.3}");
    Ok(())
}

fn grid() -> Vec<Settings> {
    let mut grid = Vec::new();
    for prior_count in [20.0, 60.0, 180.0] {
        for classifier_weight in [0.0, 0.3, 1.0] {
            for sharpening in [2.0, 4.0, 8.0] {
                grid.push(Settings {
                    prior_count,
                    classifier_weight,
                    sharpening,
                    ..Settings::default()
                });
            }
        }
    }
    grid
}

fn measure(sets: &[Set], settings: &Settings) -> Result<Figures> {
    sets.iter().map(|set| set.measure(&set.audit(&set.labels, settings)?)).collect()
}

fn means(figures: impl ExactSizeIterator<Item = [f64; 2]>) -> [f64; 2] {
    let count = figures.len() as f64;
    figures.fold([0.0; 2], |[precision, f1], row| [precision + row[0] / count, f1 + row[1] / count])
}
