//! Reading and writing a whole clip, a frame at a time.

use std::io::{BufRead, Write};
use std::path::Path;
use std::process::Stdio;

use super::command::{Ffmpeg, Running, file_size};
use super::damage::Complaints;
use super::outcome::Outcome;
use crate::clips::extension;
use crate::{Error, Frames, Sampling};

/// What a clip's packets tell without being decoded.
pub(crate) struct Probe {
    pub(crate) packets: usize,
    /// The mean number of frames a second.
    pub(crate) rate: f64,
}

/// Counts packets. Whatever is wrong with the clip is left for the decoder to report.
pub(crate) fn probe(path: &Path) -> Result<Probe, Error> {
    let listing = ["-map", "0:V:0", "-c", "copy", "-f", "framecrc", "pipe:1"];
    let mut running = Ffmpeg::new().input(path).args(listing).spawn()?;
    let (mut packets, mut ticks_per_second) = (0, 0.0);
    let (mut first, mut last) = (f64::INFINITY, f64::NEG_INFINITY);
    let number = |text: &str| text.trim().parse::<f64>().ok();
    // The listing has its time base, as `#tb 0: 1/25`, and then a line of fields for each packet.
    for line in running.output().lines().map_while(Result::ok) {
        if let Some((seconds, ticks)) = line.strip_prefix("#tb 0:").and_then(|s| s.split_once('/'))
        {
            ticks_per_second = number(ticks).zip(number(seconds)).map_or(0.0, |(t, s)| t / s);
        } else if !line.starts_with('#') {
            // When it is shown or, where that is unknown and listed as `i64::MIN`, decoded.
            let field = |place| line.split(',').nth(place).and_then(number);
            let time = field(2).filter(|&time| time > -9e18).or(field(1)).unwrap_or(f64::NAN);
            first = time.min(first);
            last = time.max(last);
            packets += 1;
        }
    }
    Complaints::of(&mut running)?;
    let rate = (packets as f64 - 1.0) * ticks_per_second / (last - first);
    // A single frame has no rate.
    Ok(Probe { packets, rate: if (0.001..=1e4).contains(&rate) { rate } else { 25.0 } })
}

/// Calls `visit` with each frame in turn, at the given size or the clip's own.
pub(crate) fn each_frame(
    path: &Path,
    size: Option<(usize, usize)>,
    mut visit: impl FnMut(Frames) -> Result<(), Error>,
) -> Result<Outcome<()>, Error> {
    if let Err(reason) = file_size(path) {
        return Ok(Outcome::Unreadable(reason));
    }
    let pictures = ["-c:v", "ppm", "-f", "image2pipe", "pipe:1"];
    let mut running = Ffmpeg::new().input(path).frames_of(0, size).args(pictures).spawn()?;
    let mut output = running.output();
    let mut any = None;
    while let Some(frame) = read_ppm(&mut output) {
        visit(frame)?;
        any = Some(());
    }
    drop(output);
    Ok(Outcome::new(any, Complaints::of(&mut running)?.damage_to(path)?))
}

/// FFmpeg's header is three lines: `P6`, the width and height, and `255`.
fn read_ppm(output: &mut impl BufRead) -> Option<Frames> {
    let mut header = String::new();
    for _ in 0..3 {
        output.read_line(&mut header).ok()?;
    }
    let mut numbers = header.split_whitespace().filter_map(|word| word.parse().ok());
    let shape = Sampling::new(1, numbers.next()?, numbers.next()?).ok()?;
    let mut pixels = vec![0; shape.frame_bytes()];
    output.read_exact(&mut pixels).ok()?;
    Frames::from_rgb(pixels, shape.width(), shape.height()).ok()
}

/// Writes frames as lossless RGB H.264, so that a noise is the only change to a clip.
pub(crate) struct Writer(Running);

impl Writer {
    /// The container follows the extension if that one suits the codec, and is Matroska otherwise.
    pub(crate) fn create(path: &Path, shape: Sampling, rate: f64) -> Result<Self, Error> {
        let container = match extension(path).as_str() {
            "mp4" | "m4v" => "mp4",
            "mov" => "mov",
            "avi" => "avi",
            _ => "matroska",
        };
        let size = format!("{}x{}", shape.width(), shape.height());
        let mut ffmpeg = Ffmpeg::new();
        ffmpeg.0.stdin(Stdio::piped());
        ffmpeg.args(["-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", &size]);
        ffmpeg.args(["-framerate", &format!("{rate:.4}"), "-i", "pipe:0"]);
        ffmpeg.args(["-c:v", "libx264rgb", "-qp", "0", "-preset", "veryfast", "-threads", "1"]);
        ffmpeg.args(["-fflags", "+bitexact", "-f", container]).file(path).spawn().map(Self)
    }

    pub(crate) fn write(&mut self, frames: &Frames) {
        if let Some(pipe) = &mut self.0.child.stdin {
            // The pipe breaks only if FFmpeg has failed, and `finish` then says why.
            let _ = pipe.write_all(frames.as_rgb());
        }
    }

    /// Ends the file, and gives FFmpeg's complaint if it had one.
    pub(crate) fn finish(mut self) -> Result<Option<String>, Error> {
        Ok(Complaints::of(&mut self.0)?.first().map(String::from))
    }
}
