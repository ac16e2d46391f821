use faultrank_core::Silent;
use faultrank_inputs::{Evaluation, Labels, Method, Variant};
use faultrank_video::{Clips, Error, Extractor, Frames, Noise, NoiseKind, Subject};
use tempfile::TempDir;

use crate::{LOSSLESS, draw, save};

const CLIPS: usize = 60;

/// Clips of class 0 are bright on the left, and those of class 1 on the right. Every third flickers.
fn clips() -> (TempDir, Clips, Labels) {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..CLIPS {
        let path = |number: usize| folder.path().join(format!("{number:02}.mp4"));
        let level = |t: usize, _, x: usize, _| {
            100 * usize::from(x / 4 == number % 2) + 40 * usize::from(flickers(number)) * (t % 2)
        };
        match number {
            0..6 => save(&draw(4, 8, 8, level), &path(number), LOSSLESS),
            _ => drop(std::fs::copy(path(number % 6), path(number)).unwrap()),
        }
    }
    let clips = Clips::in_folder(&folder).unwrap();
    (folder, clips, Labels::from_indices((0..CLIPS).map(|number| number % 2), 2).unwrap())
}

fn flickers(number: usize) -> bool {
    number.is_multiple_of(3)
}

/// Always as sure, and wrong on just the clips that flicker.
fn classify(frames: &Frames) -> Result<Vec<f64>, Error> {
    let pixels = frames.view();
    let is_left = pixels[(0, 0, 0, 0)] > pixels[(0, 0, 111, 0)];
    let is_still = pixels[(0, 0, 0, 0)] == pixels[(15, 0, 0, 0)];
    Ok(if is_left == is_still { vec![0.9, 0.1] } else { vec![0.1, 0.9] })
}

fn subject<'a>(clips: &'a Clips, labels: &'a Labels) -> Subject<'a> {
    let extractor = Extractor::temporal_only();
    Subject { classifier: &classify, clips, labels, groups: None, extractor }
}

#[test]
#[ignore = "needs ffmpeg"]
fn one_call_finds_mistakes_that_only_the_frames_reveal() {
    let (_folder, clips, labels) = clips();
    let labels = labels.only(|row| row < 48);
    let result =
        subject(&clips, &labels).rank(&Method::VRank(Variant::Forest), 0, &Silent).unwrap();
    let first = result.ranked.order[..4].iter().map(|clip| result.ids[clip.row].as_str());
    let mut first: Vec<&str> = first.collect();
    first.sort_unstable();
    assert_eq!(first, ["48.mp4", "51.mp4", "54.mp4", "57.mp4"]);

    let logits = |_: &Frames| Ok(vec![2.0, -1.0]);
    let careless = Subject { classifier: &logits, ..subject(&clips, &labels) };
    let error = careless.rank(&Method::Staged, 0, &Silent).unwrap_err();
    assert!(error.to_string().contains("logits"), "{error}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn noise_reaches_the_classifier_and_frame_counts_reach_only_the_features() {
    let (_folder, clips, labels) = clips();
    let methods = vec![Method::VRank(Variant::Forest)];
    let evaluation = Evaluation { methods, repeats: 3, contributions: false, ..Default::default() };
    let subject = subject(&clips, &labels);

    let noises = [NoiseKind::HorizontalFlip, NoiseKind::HeightShift].map(Noise::new);
    let noisy = subject.evaluate_noises(&noises, &evaluation, &Silent).unwrap();
    let counts = subject.evaluate_frame_counts(&[4, 8], &evaluation, &Silent).unwrap();
    let results = || noisy.iter().chain(&counts);
    let found: Vec<_> = results().map(|result| (result.name.as_str(), result.mistakes)).collect();
    assert_eq!(found, [("HF", 40), ("HS", 20), ("Frames-4", 20), ("Frames-8", 20)]);
    for result in results() {
        assert!((result.methods[0].summary.mean_apfd - result.ideal_apfd).abs() < 1e-9);
    }

    assert!(subject.evaluate_frame_counts(&[0], &evaluation, &Silent).is_err());
}
