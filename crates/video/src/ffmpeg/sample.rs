//! Evenly spaced frames of clips whose lengths are known only once they are decoded.
//!
//! Starting FFmpeg costs ten times as much as decoding a short clip, so short clips share a
//! process, which writes each to a scratch file. Long ones stream through a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::command::{Ffmpeg, file_size};
use super::damage::Complaints;
use super::outcome::Outcome;
use super::stream::{each_frame, probe};
use crate::clips::Clip;
use crate::{Error, Frames, Sampling};

const MAX_CLIPS_IN_BATCH: usize = 32;
/// Windows allows a command line of 32,767 characters.
const MAX_ARGUMENT_BYTES: usize = 12_000;
/// The most compressed video in a batch, whose decoders are all open at once. A larger clip streams.
const MAX_BATCH_BYTES: u64 = 6 << 20;
/// The most scratch space for a clip. One that needs more streams.
const MAX_SCRATCH_BYTES: usize = 16 << 20;

type Deliver<'a> = dyn FnMut(usize, Outcome<Frames>) -> Result<(), Error> + 'a;

/// Cuts clips into runs for [`sample_batch`], so that each of `workers` gets one.
pub(crate) fn batches(clips: &[Clip], workers: usize) -> Vec<Range<usize>> {
    let most_clips = clips.len().div_ceil(workers).min(MAX_CLIPS_IN_BATCH);
    let mut batches: Vec<Range<usize>> = Vec::new();
    let (mut bytes, mut arguments) = (0_u64, 0);
    for (row, clip) in clips.iter().enumerate() {
        let (size, name) = (file_size(&clip.path).unwrap_or(u64::MAX), clip.path.as_os_str().len());
        bytes = bytes.saturating_add(size);
        arguments += name;
        let fits = bytes <= MAX_BATCH_BYTES && arguments <= MAX_ARGUMENT_BYTES;
        match batches.last_mut() {
            Some(batch) if fits && batch.len() < most_clips => batch.end += 1,
            _ => {
                batches.push(row..row + 1);
                bytes = size;
                arguments = name;
            }
        }
    }
    batches
}

/// Samples the clips in `rows`, and delivers each with its row.
pub(crate) fn sample_batch(
    clips: &[Clip],
    rows: Range<usize>,
    sampling: Sampling,
    deliver: &mut Deliver<'_>,
) -> Result<(), Error> {
    let most_frames = MAX_SCRATCH_BYTES / sampling.frame_bytes() + 1;
    if let [clip] = &clips[rows.clone()] {
        match file_size(&clip.path) {
            Err(reason) => return deliver(rows.start, Outcome::Unreadable(reason)),
            Ok(..=MAX_BATCH_BYTES) => {}
            Ok(_) => return deliver(rows.start, sample_stream(&clip.path, sampling)?),
        }
    }
    let scratch = tempfile::tempdir().map_err(Error::scratch)?;
    let raw_file = |row: usize| scratch.path().join(row.to_string());
    let mut ffmpeg = Ffmpeg::new();
    for row in rows.clone() {
        ffmpeg.input(&clips[row].path);
    }
    for (input, row) in rows.clone().enumerate() {
        ffmpeg.frames_of(input, Some((sampling.width(), sampling.height())));
        ffmpeg.args(["-frames:v", &most_frames.to_string(), "-f", "rawvideo"]).file(&raw_file(row));
    }
    let complaints = Complaints::of(&mut ffmpeg.spawn()?)?;

    // The log does not say which input it speaks of, so halve the batch until one clip is left.
    if complaints.first().is_some() && rows.len() > 1 {
        drop(scratch);
        let middle = rows.start.midpoint(rows.end);
        sample_batch(clips, rows.start..middle, sampling, deliver)?;
        return sample_batch(clips, middle..rows.end, sampling, deliver);
    }
    let complaint = complaints.damage_to(&clips[rows.start].path)?;
    for row in rows {
        let raw = raw_file(row);
        let outcome = match file_size(&raw).unwrap_or(0) as usize / sampling.frame_bytes() {
            0 => Outcome::new(None, complaint.clone()),
            length if length >= most_frames => sample_stream(&clips[row].path, sampling)?,
            length => {
                let pixels = read_picks(&raw, length, sampling).map_err(Error::scratch)?;
                let frames = Frames::from_rgb(pixels, sampling.width(), sampling.height())?;
                Outcome::new(Some(frames), complaint.clone())
            }
        };
        deliver(row, outcome)?;
    }
    Ok(())
}

fn read_picks(raw: &Path, length: usize, sampling: Sampling) -> io::Result<Vec<u8>> {
    let mut file = File::open(raw)?;
    let mut pixels = vec![0; sampling.frames() * sampling.frame_bytes()];
    for (pick, frame) in sampling.picks(length).zip(pixels.chunks_mut(sampling.frame_bytes())) {
        file.seek(SeekFrom::Start((pick * frame.len()) as u64))?;
        file.read_exact(frame)?;
    }
    Ok(pixels)
}

/// The count of packets is nearly always the count of frames. When it is not, the first pass
/// finds the true count and a second uses it.
fn sample_stream(path: &Path, sampling: Sampling) -> Result<Outcome<Frames>, Error> {
    let (width, height) = (sampling.width(), sampling.height());
    let mut expected = probe(path)?.packets;
    for _ in 0..2 {
        let mut picks = sampling.picks(expected).peekable();
        let (mut pixels, mut length) = (Vec::new(), 0);
        let outcome = each_frame(path, Some((width, height)), |frame| {
            while picks.next_if_eq(&length).is_some() {
                pixels.extend_from_slice(frame.as_rgb());
            }
            length += 1;
            Ok(())
        })?;
        let complaint = match outcome {
            Outcome::Unreadable(reason) => return Ok(Outcome::Unreadable(reason)),
            Outcome::Damaged((), complaint) => Some(complaint),
            Outcome::Sound(()) => None,
        };
        if length == expected {
            return Ok(Outcome::new(Some(Frames::from_rgb(pixels, width, height)?), complaint));
        }
        expected = length;
    }
    Ok(Outcome::Unreadable("it changed while it was being read".into()))
}
