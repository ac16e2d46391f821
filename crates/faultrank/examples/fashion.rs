//! Ranks a real classifier's inputs, and counts the mistakes that the first tenth of the order holds.

use faultrank::inputs::{Method, rank};
use faultrank::io::ClassifierFiles;
use faultrank::prelude::*;
use faultrank::uncertainty::Metric;

fn main() -> Result<(), Error> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fashion-shifted");
    let data = ClassifierFiles::in_folder(folder)?.read()?;
    let truth = data.labels.mistakes(&data.inputs)?;
    // The methods see 70% of the labels. The others only judge the result.
    let labels = data.labels.only(|row| row % 10 < 7);

    println!("{:<10} {:>26} {:>7}", "method", "mistakes in the first 10%", "APFD");
    for method in [Method::Staged, Method::VRANK, Method::Metric(Metric::DeepGini), Method::Random]
    {
        let order = rank(&data.inputs, &labels, &method, 0, &Silent)?.order;
        let (mistakes, scores): (Vec<bool>, Vec<f64>) =
            order.iter().map(|input| (truth[input.row] == Some(true), input.score)).unzip();
        let count = |inputs: &[bool]| inputs.iter().filter(|&&is_mistake| is_mistake).count();
        let tenth = &mistakes[..mistakes.len() / 10];
        let found = format!("{} of {}, in {} inputs", count(tenth), count(&mistakes), tenth.len());
        println!("{method:<10} {found:>26} {:>7.3}", faultrank::stats::apfd(&mistakes, &scores)?);
    }
    Ok(())
}
