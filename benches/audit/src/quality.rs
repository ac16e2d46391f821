//! Average precision and F1 beside cleanlab's, and our copies of its methods against its own.

use std::path::Path;

use anyhow::Result;
use faultrank_bench::{Table, peer, verdict};
use faultrank_inputs::Labels;
use faultrank_inputs::audit::{Scorer, Settings, Verdict, baselines};
use faultrank_stats::{average_precision, mean};
use faultrank_uncertainty::Probabilities;

use crate::sets::{PEER, Set};

#[derive(serde::Deserialize)]
struct Cleanlab {
    /// Self-confidence, normalised margin and confidence-weighted entropy.
    scores: [Vec<f64>; 3],
    flags: Vec<bool>,
}

impl Cleanlab {
    /// The widest gap between a score and ours, and the number of rows that only one of us flags.
    fn differences(&self, set: &Set) -> Result<(f64, usize)> {
        let outputs = Probabilities::new(&set.probabilities)?;
        let ours = [
            baselines::self_confidence(&outputs, &set.labels)?,
            baselines::normalized_margin(&outputs, &set.labels)?,
            baselines::confidence_weighted_entropy(&outputs, &set.labels)?,
        ];
        let pairs = ours.iter().flatten().zip(self.scores.iter().flatten());
        let widest = pairs.map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f64::max);
        let flags = baselines::confident_learning(&outputs, &set.labels)?;
        Ok((widest, flags.iter().zip(&self.flags).filter(|(ours, theirs)| ours != theirs).count()))
    }
}

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&[
        "Set",
        "AP",
        "cleanlab's AP",
        "F1",
        "cleanlab's F1",
        "AP from embeddings alone",
    ]);
    let mut agreement =
        Table::new(&["Set", "Widest gap in a score", "cleanlab's flags", "Rows that differ"]);
    let mut figures = Vec::new();
    for set in Set::all()? {
        let cleanlab: Cleanlab = peer(PEER, [Path::new("judge"), &set.folder])?;
        let doubts: Vec<f64> = cleanlab.scores[0].iter().map(|quality| -quality).collect();
        let [precision, f1] = set.measure(&set.audit(&set.labels, &Settings::default())?)?;
        let row = [precision, average_precision(&set.wrong, &doubts)?, f1, set.f1(&cleanlab.flags)];
        let alone = match set.audit_by_embeddings()? {
            Some(audit) => format!("{:.3}", set.measure(&audit)?[0]),
            None => "no embeddings".into(),
        };
        let cells = row.map(|figure| format!("{figure:.3}"));
        table.row([set.name.clone()].into_iter().chain(cells).chain([alone]));
        figures.push(row);

        let (widest, differing) = cleanlab.differences(&set)?;
        let flagged = cleanlab.flags.iter().filter(|&&flag| flag).count();
        agreement.row([
            set.name,
            format!("{widest:.0e}"),
            flagged.to_string(),
            differing.to_string(),
        ]);
    }
    let mut means = [0.0; 4];
    for (column, value) in means.iter_mut().enumerate() {
        *value = mean(&figures.iter().map(|row| row[column]).collect::<Vec<_>>())?;
    }
    table.row(["Mean".into()].into_iter().chain(means.map(|figure| format!("{figure:.3}"))));
    table.print(
        "Average precision (AP) and F1; cleanlab's are self-confidence and `find_label_issues`",
    );
    let worst = figures.iter().map(|row| row[0] - row[1]).fold(f64::INFINITY, f64::min);
    println!("\n{}", verdict("Mean AP at least 0.77", means[0] >= 0.77));
    println!("{}", verdict("Mean F1 at least 0.69", means[2] >= 0.69));
    let target = format!("No AP more than 0.02 below cleanlab's (worst {worst:+.3})");
    println!("{}", verdict(&target, worst >= -0.02));
    agreement.print("Our copies of cleanlab's methods, against cleanlab");
    Ok(())
}

/// The same classifiers against the true labels, where every flag is a false alarm.
pub(crate) fn on_clean_labels() -> Result<()> {
    let mut table = Table::new(&["Set", "Classifier's error", "Flagged", "By confident learning"]);
    for set in Set::all()?.iter().filter(|set| set.name.starts_with("synth")) {
        let class = |verdict: &Verdict| match *verdict {
            Verdict::Class(class) => class as i64,
            _ => -1,
        };
        let truth = Labels::from_indices(set.truth.iter().map(class), set.probabilities.ncols())?;
        let outputs = Probabilities::new(&set.probabilities)?;
        let pairs = outputs.predicted().iter().zip(truth.classes());
        let mistakes = pairs.filter(|&(&predicted, &class)| Some(predicted) != class).count();
        let mut counts = vec![mistakes];
        for method in [Scorer::NoiseModel, Scorer::ConfidentLearning] {
            let settings = Settings { method, ..Settings::default() };
            counts.push(set.audit(&truth, &settings)?.flagged().count());
        }
        let percent = |&count| format!("{:.1}%", 100.0 * count as f64 / set.truth.len() as f64);
        table.row([set.name.clone()].into_iter().chain(counts.iter().map(percent)));
    }
    table.print("Weak classifiers on clean labels");
    Ok(())
}
