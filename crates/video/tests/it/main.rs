//! The crate's public behaviour.

mod cache;
mod decoding;
mod frames;
mod network;
mod noise;
mod subject;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use faultrank_video::Frames;
use ndarray::Array4;

/// Frames that all differ, and have no symmetry.
fn pattern(frames: usize, width: usize, height: usize) -> Frames {
    draw(frames, width, height, |t, y, x, c| x * (c + 2) + y * y / 7 + t * t * 5 + x * y % 11 * c)
}

/// Frames from a function of frame, row, column and channel, modulo 256.
fn draw(
    frames: usize,
    width: usize,
    height: usize,
    mut value: impl FnMut(usize, usize, usize, usize) -> usize,
) -> Frames {
    let shape = (frames, height, width, 3);
    let pixels = Array4::from_shape_fn(shape, |(t, y, x, c)| value(t, y, x, c) as u8);
    Frames::from_array(pixels.view()).unwrap()
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

const LOSSLESS: &str = "-c:v libx264rgb -qp 0 -f mp4";

/// Has FFmpeg encode frames with these output options.
fn save(frames: &Frames, path: &Path, options: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let size = format!("{}x{}", frames.shape().width(), frames.shape().height());
    let mut ffmpeg = Command::new("ffmpeg")
        .args(["-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", &size, "-i", "-"])
        .args(options.split(' '))
        .arg(path)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    ffmpeg.stdin.take().unwrap().write_all(frames.as_rgb()).unwrap();
    assert!(ffmpeg.wait().unwrap().success());
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn assert_close<T: Copy + Into<f64>>(found: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (place, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected) = (found.into(), expected.into());
        let is_close = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_close, "value {place} is {found}, not {expected}");
    }
}
