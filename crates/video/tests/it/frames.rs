use faultrank_video::{Extractor, Frames, Sampling, temporal_features};
use ndarray::{Array1, Array4};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_close, draw, pattern};

#[test]
fn temporal_features_match_numpy() {
    let numpy = [
        3662.513890758641,
        6118.242231229489,
        114168.0,
        324148.0,
        13414008.0,
        37432888.0,
        0.8962330253176355,
        0.7092261210947545,
        123.69269841269842,
        124.46666666666667,
        127.3168253968254,
        2.428525338036437,
        125.15873015873017,
        124.46666666666667,
    ];
    assert_close(&temporal_features(&pattern(3, 70, 60)), &numpy, 1e-12);
}

#[test]
fn differences_neither_wrap_nor_overflow() {
    let size = 3.0 * 512.0 * 512.0_f64;
    let features = temporal_features(&draw(2, 512, 512, |t, _, _, _| 255 * (1 - t)));
    assert_eq!(features[..3], [(255.0 * 255.0 * size).sqrt(), 255.0 * size, 255.0 * 255.0 * size]);
}

#[test]
fn flat_frames_correlate_only_with_their_equals() {
    let features = temporal_features(&draw(4, 5, 5, |t, y, _, _| [0, 0, 9, y][t]));
    assert_eq!(features[9..12], [1.0, 0.0, 0.0]);
}

#[test]
fn one_frame_has_just_its_mean() {
    assert_eq!(temporal_features(&draw(1, 2, 2, |_, _, _, _| 7)), [7.0, 0.0, 7.0, 7.0]);
}

fn plain_distances(frames: &Frames) -> Vec<f64> {
    let frames: Vec<Array1<f64>> =
        frames.iter().map(|frame| frame.iter().map(|&value| value.into()).collect()).collect();
    let centred = |frame: &Array1<f64>| frame - frame.mean().unwrap();
    let norm = |values: &Array1<f64>| values.dot(values).sqrt();
    let of_pair = |kind, a: &Array1<f64>, b: &Array1<f64>| match kind {
        0 => norm(&(a - b)),
        1 => (a - b).abs().sum(),
        2 => (a - b).pow2().sum(),
        _ => centred(a).dot(&centred(b)) / norm(&centred(a)) / norm(&centred(b)),
    };
    let pairs = |kind| frames.windows(2).map(move |pair| of_pair(kind, &pair[0], &pair[1]));
    (0..4).flat_map(pairs).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn fast_distances_match_plain_ones(count in 2..6_usize, width in 3..90_usize, seed: u64) {
        let mut rng = faultrank_core::seeded(seed, 0);
        let frames = draw(count, width, 41, |_, _, _, _| rand::Rng::random_range(&mut rng, 0..256));
        let plain = plain_distances(&frames);
        assert_close(&temporal_features(&frames)[..plain.len()], &plain, 1e-11);
    }
}

#[test]
fn samples_are_the_middles_of_equal_spans() {
    let picks = |length, count| {
        let frames = draw(length, 9, 5, |t, _, _, _| t).sample(Sampling::new(count, 4, 4).unwrap());
        frames.unwrap().iter().map(|frame| frame[0]).collect::<Vec<_>>()
    };
    assert_eq!(picks(100, 4), [12, 37, 62, 87]);
    assert_eq!(picks(3, 6), [0, 0, 1, 1, 2, 2]);
    assert_eq!(picks(5, 1), [2]);
}

#[test]
fn frames_in_memory_are_sampled_like_files() {
    let features = Extractor::temporal_only().describe(&pattern(40, 30, 20)).unwrap();
    assert_eq!((features.temporal.len(), features.embedding.len()), (79, 0));
}

#[test]
fn impossible_shapes_are_refused() {
    for (frames, width, height) in [(0, 8, 8), (8, 0, 8), (8, 8, usize::MAX), (99, 8192, 8192)] {
        assert!(Sampling::new(frames, width, height).is_err());
    }
    assert!(Frames::from_rgb(vec![0; 13], 2, 2).is_err());
    assert!(Frames::from_rgb(Vec::new(), 2, 2).is_err());
    let channels_first = Frames::from_array(Array4::zeros((2, 3, 8, 8)).view());
    assert!(channels_first.unwrap_err().to_string().contains("3 channels"));
}
