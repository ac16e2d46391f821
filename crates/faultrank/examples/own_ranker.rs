//! Puts a ranker of your own through VRank's pipeline and its evaluation.

use faultrank::inputs::{Evaluation, Method, rank};
use faultrank::io::ClassifierFiles;
use faultrank::prelude::*;

/// Ranks by whichever one column separates the mistakes best.
struct BestColumn;

struct Column(String);

impl Learner for BestColumn {
    fn fit(&self, examples: &Examples<'_>, _: &dyn Progress) -> Result<Box<dyn Ranker>, Error> {
        let features = examples.features();
        let mistakes: Vec<bool> = examples.targets().iter().map(|&target| target == 1.0).collect();
        let mut best = (0.0, String::new());
        for (column, name) in features.columns().names().enumerate() {
            let auc = faultrank::stats::roc_auc(&mistakes, &features.column(column))
                .map_err(Error::custom)?;
            if auc > best.0 {
                best = (auc, name.into());
            }
        }
        Ok(Box::new(Column(best.1)))
    }
}

impl Ranker for Column {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        Ok(features.column(features.columns().index(&self.0)?))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fashion-shifted");
    let data = ClassifierFiles::in_folder(folder)?.read()?;
    let own = Method::custom("best_column", BestColumn);

    let ranked = rank(&data.inputs, &data.labels.only(|row| row < 500), &own, 0, &Silent)?;
    println!("check row {} first", ranked.order[0].row);

    let methods = vec![own, Method::Staged, Method::VRANK, Method::Random];
    let evaluation = Evaluation { methods, contributions: false, ..Evaluation::default() };
    let result = evaluation.run("fashion-shifted", &data.inputs, &data.labels, &Silent)?;
    for comparison in result.compare("best_column")? {
        let p = comparison.p_value.map_or("undefined".into(), |p| format!("{p:.1e}"));
        println!(
            "{:+6.1}% against {:<8} p = {p}",
            comparison.improvement_percent, comparison.method
        );
    }
    Ok(())
}
