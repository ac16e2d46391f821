use std::fs;

use faultrank_core::{Silent, seeded};
use faultrank_video::{Clips, Error, Frames, Noise, NoiseKind, Sampling};
use ndarray::{Array3, ArrayView3, Axis, s};
use rand::Rng;
use tempfile::tempdir;

use crate::decoding::read;
use crate::{LOSSLESS, draw, pattern, save};

fn noisy(kind: NoiseKind, id: &str, frames: &Frames) -> Frames {
    Noise::new(kind).fit_frames(std::slice::from_ref(frames)).unwrap().apply(id, frames)
}

/// Neighbouring pixels and channels correlate strongly, as they do in photographs.
fn blurred(seed: u64) -> Frames {
    let mut rng = seeded(seed, 0);
    let grain = ndarray::Array4::from_shape_fn((40, 49, 49, 4), |_| rng.random_range(0..25_usize));
    draw(40, 48, 48, |t, y, x, c| {
        20 * c + grain.slice(s![t, y..y + 2, x..x + 2, 3]).sum() + grain[(t, y, x, c)]
    })
}

fn correlation(a: ArrayView3<u8>, b: ArrayView3<u8>) -> f64 {
    let standard = |values: ArrayView3<u8>| -> Array3<f64> {
        let values = values.mapv(f64::from);
        (&values - values.mean().unwrap()) / values.std(0.0)
    };
    (standard(a) * standard(b)).mean().unwrap()
}

#[test]
fn every_noise_changes_a_clip_and_treats_its_frames_alike() {
    let still = draw(3, 40, 30, |_, y, x, c| 60 + x * (c + 1) + y % 7);
    for kind in NoiseKind::ALL {
        let frames = noisy(kind, "clip", &still);
        assert!(frames != still, "{kind}");
        assert!(frames.iter().all(|frame| Some(frame) == frames.iter().next()), "{kind}");
        assert_eq!(noisy(kind, "dot", &pattern(1, 1, 1)).shape(), pattern(1, 1, 1).shape());
        assert_eq!(
            [kind.name(), kind.code()].map(|word| word.parse::<NoiseKind>().unwrap()),
            [kind; 2]
        );
    }
}

#[test]
fn amounts_depend_on_the_seed_and_the_id_alone() {
    let clip = pattern(2, 200, 200);
    for kind in
        [NoiseKind::ChannelShift, NoiseKind::HeightShift, NoiseKind::WidthShift, NoiseKind::Shear]
    {
        let apply = |seed, strength, id| {
            Noise { kind, strength, seed }.fit_frames(&[]).unwrap().apply(id, &clip)
        };
        assert!(apply(1, 1.0, "a") == apply(1, 1.0, "a"));
        assert!(apply(1, 1.0, "a") != apply(2, 1.0, "a"), "{kind}");
        assert!(apply(1, 1.0, "a") != apply(1, 1.0, "b"), "{kind}");
        assert!(apply(1, 0.0, "a") == clip);
    }
}

#[test]
fn geometric_noises_move_pixels_as_described() {
    // Red is a pixel's column and green its row, so each says where it came from.
    let map = draw(1, 101, 101, |_, y, x, c| [x, y, 0][c]);
    let moved = |kind, y: usize, x: usize| {
        let frames = noisy(kind, "clip", &map);
        let from = |channel| i32::from(frames.view()[(0, y, x, channel)]);
        (x as i32 - from(0), y as i32 - from(1))
    };
    assert_eq!(moved(NoiseKind::HorizontalFlip, 7, 90), (80, 0));
    let (down, across) =
        (moved(NoiseKind::HeightShift, 50, 50).1, moved(NoiseKind::WidthShift, 50, 50).0);
    let lean = moved(NoiseKind::Shear, 0, 50).0;
    assert!([down, across, lean].iter().all(|distance| (1..=20).contains(&distance.abs())));
    assert_eq!(moved(NoiseKind::HeightShift, 30, 2), (0, down));
    assert_eq!(moved(NoiseKind::WidthShift, 2, 30), (across, 0));
    assert_eq!(moved(NoiseKind::WidthShift, 2, if across > 0 { 0 } else { 100 }), (0, 0));
    assert_eq!([50, 100].map(|y| moved(NoiseKind::Shear, y, 50)), [(0, 0), (-lean, 0)]);
}

#[test]
fn a_channel_shift_is_constant_and_saturates() {
    let frames = noisy(NoiseKind::ChannelShift, "clip", &draw(1, 256, 1, |_, _, x, _| x));
    for channel in frames.view().axis_iter(Axis(3)) {
        let shift = i32::from(channel[(0, 0, 128)]) - 128;
        assert!(shift.abs() <= 50);
        assert!(
            channel
                .iter()
                .zip(0..)
                .all(|(&to, from)| i32::from(to) == (from + shift).clamp(0, 255))
        );
    }
}

#[test]
fn normalisation_is_fitted_to_the_data_set_and_not_to_each_clip() {
    let clips = [40, 160].map(|level| draw(1, 4, 4, |_, _, _, c| level / (c + 1)));
    let fitted = Noise::new(NoiseKind::Normalization).fit_frames(&clips).unwrap();
    // Each lies one deviation from the mean in every channel.
    assert!(fitted.apply("", &clips[0]).as_rgb().iter().all(|&value| value == 85));
    assert!(fitted.apply("", &clips[1]).as_rgb().iter().all(|&value| value == 170));
}

#[test]
fn zca_decorrelates_unseen_data_and_keeps_its_look() {
    let clip = blurred(2);
    let white = Noise::new(NoiseKind::Zca).fit_frames(&[blurred(1)]).unwrap().apply("", &clip);
    let (clip, white, here) = (clip.view(), white.view(), s![.., 3..44, 3..44, 0]);
    for neighbour in [s![.., 3..44, 4..45, 0], s![.., 4..45, 3..44, 0], s![.., 3..44, 3..44, 1]] {
        assert!(correlation(clip.slice(here), clip.slice(neighbour)) > 0.35);
        assert!(correlation(white.slice(here), white.slice(neighbour)).abs() < 0.06);
    }
    let levels = white.slice(here).mapv(f64::from);
    assert!((levels.mean().unwrap() - 127.5).abs() < 2.0 && (levels.std(0.0) - 42.5).abs() < 2.0);
    assert!(correlation(clip.slice(here), white.slice(here)) > 0.6);
}

#[test]
fn bad_settings_and_missing_data_are_refused() {
    assert!(Noise::new(NoiseKind::Zca).fit_frames(&[]).is_err());
    for strength in [-1.0, f64::NAN, 1e9] {
        assert!(Noise { strength, ..Noise::new(NoiseKind::Shear) }.fit_frames(&[]).is_err());
    }
    assert!("blur".parse::<NoiseKind>().unwrap_err().to_string().contains("horizontal-flip"));
}

#[test]
fn copies_never_replace_originals() {
    let root = tempdir().unwrap();
    for folder in ["clips", "others"] {
        fs::create_dir(root.path().join(folder)).unwrap();
        fs::write(root.path().join(folder).join("a.mp4"), "precious").unwrap();
    }
    let clips = Clips::in_folder(root.path().join("clips")).unwrap();
    for folder in ["clips", "clips/new", "others/../clips", ".", "others", "new/../clips"] {
        let result =
            Noise::new(NoiseKind::Shear).rewrite(&clips, root.path().join(folder), &Silent);
        assert!(
            matches!(result, Err(Error::Destination { .. } | Error::NotOurs { .. })),
            "{folder}: {result:?}"
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn copies_hold_exactly_the_noisy_frames() {
    let (folder, out) = (tempdir().unwrap(), tempdir().unwrap());
    let (ids, clip) = (["a.mp4", "deep/b.avi", "deep/c.mpg"], pattern(5, 33, 21));
    for id in ids {
        save(&clip, &folder.path().join(id), LOSSLESS);
    }
    fs::write(folder.path().join("bad.mp4"), "not a video").unwrap();
    let clips = Clips::in_folder(&folder).unwrap();
    for noise in [NoiseKind::Shear, NoiseKind::Zca].map(Noise::new) {
        let done = noise.rewrite(&clips, &out, &Silent).unwrap();
        assert_eq!((done.written, done.refused[0].id.as_str()), (3, "bad.mp4"));
        let fitted =
            noise.fit(&Clips::with_ids(&folder, ids).unwrap(), clip.shape(), &Silent).unwrap();
        let copies = read(out.path(), Sampling::new(5, 33, 21).unwrap());
        assert!(copies == ids.map(|id| fitted.apply(id, &clip)));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn only_copies_that_are_as_they_were_written_are_replaced() {
    let (folder, out) = (tempdir().unwrap(), tempdir().unwrap());
    let rewrite =
        |kind| Noise::new(kind).rewrite(&Clips::in_folder(&folder).unwrap(), &out, &Silent);
    save(&pattern(2, 8, 8), &folder.path().join("a.mp4"), LOSSLESS);
    fs::write(out.path().join("b.mp4"), "an original").unwrap();
    for kind in [NoiseKind::Shear, NoiseKind::HorizontalFlip] {
        assert_eq!(rewrite(kind).unwrap().written, 1);
    }

    // Having written to the folder gives no right to the other clips there.
    let copy = fs::read(out.path().join("a.mp4")).unwrap();
    fs::copy(folder.path().join("a.mp4"), folder.path().join("b.mp4")).unwrap();
    assert!(
        matches!(rewrite(NoiseKind::Shear), Err(Error::NotOurs { path }) if path.ends_with("b.mp4"))
    );
    assert_eq!(fs::read(out.path().join("a.mp4")).unwrap(), copy);
    assert_eq!(fs::read(out.path().join("b.mp4")).unwrap(), b"an original");

    fs::remove_file(folder.path().join("b.mp4")).unwrap();
    fs::write(out.path().join("a.mp4"), "edited").unwrap();
    assert!(matches!(rewrite(NoiseKind::Shear), Err(Error::NotOurs { .. })));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_version_1_ledger_still_vouches_for_its_file() {
    let (folder, out) = (tempdir().unwrap(), tempdir().unwrap());
    save(&pattern(2, 8, 8), &folder.path().join("walk/a.mp4"), LOSSLESS);
    fs::create_dir(out.path().join("walk")).unwrap();
    fs::write(out.path().join("walk/a.mp4"), "a copy").unwrap();
    fs::copy(crate::fixture("ledger-v1"), out.path().join(".faultrank-files")).unwrap();
    let clips = Clips::in_folder(&folder).unwrap();
    assert_eq!(Noise::new(NoiseKind::Shear).rewrite(&clips, &out, &Silent).unwrap().written, 1);
}
