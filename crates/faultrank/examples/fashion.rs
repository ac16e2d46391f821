//! Ranks a real classifier's inputs, and counts the mistakes that the first tenth of the order holds.
//!
//! It needs only the default features. With `io`, `ClassifierFiles` reads such files in one call.

use faultrank::inputs::{Inputs, Labels, Method, rank};
use faultrank::ndarray::Array2;
use faultrank::prelude::*;
use faultrank::stats::apfd;
use faultrank::uncertainty::Metric;
use npyz::half::f16;

const IMAGES: usize = 3000;

fn main() -> Result<(), Error> {
    let logits = matrix::<f32>(include_bytes!("fashion-shifted/logits.npy"))?;
    let embeddings = matrix::<f16>(include_bytes!("fashion-shifted/embeddings.npy"))?;
    let classes = matrix::<u8>(include_bytes!("fashion-shifted/labels.npy"))?;

    let inputs = Inputs::new(Probabilities::from_logits(logits)?)
        .with_embeddings(Features::unnamed(embeddings.mapv(f32::from))?)?;
    let all_labels = Labels::from_indices(classes, inputs.classes().len())?;
    let truth = all_labels.mistakes(&inputs)?;
    // The methods see 70% of the labels. The others only judge the result.
    let labels = all_labels.only(|row| row % 10 < 7);

    println!("{:<10} {:>26} {:>7}", "method", "mistakes in the first 10%", "APFD");
    for method in [Method::Staged, Method::VRANK, Method::Metric(Metric::DeepGini), Method::Random]
    {
        let order = rank(&inputs, &labels, &method, 0, &Silent)?.order;
        let mistakes: Vec<bool> =
            order.iter().map(|input| truth[input.row] == Some(true)).collect();
        let scores: Vec<f64> = order.iter().map(|input| input.score).collect();
        let tenth = &mistakes[..mistakes.len() / 10];
        let found = format!("{} of {}, in {} inputs", count(tenth), count(&mistakes), tenth.len());
        println!("{method:<10} {found:>26} {:>7.3}", apfd(&mistakes, &scores)?);
    }
    Ok(())
}

/// A NumPy array with a row for each image.
fn matrix<T: npyz::Deserialize>(file: &[u8]) -> Result<Array2<T>, Error> {
    let values =
        npyz::NpyFile::new(file).and_then(|file| file.into_vec()).map_err(Error::custom)?;
    Array2::from_shape_vec((IMAGES, values.len() / IMAGES), values).map_err(Error::custom)
}

fn count(mistakes: &[bool]) -> usize {
    mistakes.iter().filter(|&&is_mistake| is_mistake).count()
}
