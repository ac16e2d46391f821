//! Decoding ahead of the work that needs the frames.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use faultrank_core::{Cancelled, Progress};
use rayon::prelude::*;

use crate::ffmpeg::{Outcome, batches, sample_batch};
use crate::{BadClip, Clips, Error, Frames, Sampling};

/// What became of one clip. A damaged clip that was allowed has both parts.
pub(crate) struct Visit<T> {
    pub(crate) value: Option<T>,
    pub(crate) fault: Option<BadClip>,
}

impl Clips {
    /// Calls `work` with each clip's id and sampled frames, and gives the results in order.
    ///
    /// `work` runs on the current rayon pool while FFmpeg decodes the next clips. Only a few clips
    /// a thread are in memory at a time.
    ///
    /// # Errors
    /// [`Error::BadClips`] names every clip that cannot be used. Work stops at once if FFmpeg is
    /// missing, `work` fails or `progress` cancels.
    pub fn map<T: Send>(
        &self,
        sampling: Sampling,
        progress: &dyn Progress,
        work: impl Fn(&str, &Frames) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let counter = Counter::start(progress, "reading clips", self.len())?;
        let visits =
            self.visit(sampling, &counter, |row, frames, _| work(&self.clips[row].id, frames))?;
        values(visits)
    }

    /// Each clip's [`Frames::strip`]: a small JPEG file to show in a report.
    ///
    /// # Errors
    /// As [`map`](Self::map).
    pub fn strips(&self, progress: &dyn Progress) -> Result<Vec<Vec<u8>>, Error> {
        self.map(Sampling::STRIP, progress, |_, frames| frames.strip())
    }

    /// Calls `work` with the row and frames of each usable clip, and whether the clip is sound.
    pub(crate) fn visit<T: Send>(
        &self,
        sampling: Sampling,
        counter: &Counter<'_>,
        work: impl Fn(usize, &Frames, bool) -> Result<T, Error> + Sync,
    ) -> Result<Vec<Visit<T>>, Error> {
        let threads = rayon::current_num_threads();
        let (batches, next) = (&batches(&self.clips, threads), &AtomicUsize::new(0));
        let (sender, decoded) = mpsc::sync_channel(threads);
        let decode = move || {
            let send = |message| sender.send(message).map_err(|_| Error::from(Cancelled));
            let mut deliver = |row, outcome| send(Ok((row, outcome)));
            while let Some(rows) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                if let Err(error) = sample_batch(&self.clips, rows.clone(), sampling, &mut deliver)
                {
                    // Nobody listens if the work has already stopped.
                    let _ = send(Err(error));
                    return;
                }
            }
        };
        let finish = |message: Result<(usize, Outcome<Frames>), Error>| {
            let (row, outcome) = message?;
            let Visit { value, fault } = self.judge(row, outcome);
            let value = value.map(|frames| work(row, &frames, fault.is_none())).transpose();
            let value = value.map_err(Error::in_clip(&self.clips[row].id))?;
            counter.step()?;
            Ok((row, Visit { value, fault }))
        };
        // The decoders only wait on FFmpeg, so they take no place in the caller's pool.
        let mut visits: Vec<(usize, Visit<T>)> = thread::scope(|scope| {
            for decode in std::iter::repeat_n(decode, threads.min(batches.len())) {
                scope.spawn(decode);
            }
            decoded.into_iter().par_bridge().map(finish).collect::<Result<_, Error>>()
        })?;
        visits.sort_unstable_by_key(|&(row, _)| row);
        Ok(visits.into_iter().map(|(_, visit)| visit).collect())
    }

    /// Decides whether what came of a clip may be used.
    pub(crate) fn judge<T>(&self, row: usize, outcome: Outcome<T>) -> Visit<T> {
        let id = || self.clips[row].id.clone();
        let fault = |reason, has_frames| Some(BadClip { id: id(), reason, has_frames });
        match outcome {
            Outcome::Sound(value) => Visit { value: Some(value), fault: None },
            Outcome::Damaged(value, reason) => {
                Visit { value: self.allow_damaged.then_some(value), fault: fault(reason, true) }
            }
            Outcome::Unreadable(reason) => Visit { value: None, fault: fault(reason, false) },
        }
    }
}

/// Every visit's value, or an error that names each clip without one.
fn values<T>(visits: Vec<Visit<T>>) -> Result<Vec<T>, Error> {
    let refused = visits.iter().filter(|visit| visit.value.is_none());
    check_none_refused(refused.filter_map(|visit| visit.fault.clone()).collect())?;
    Ok(visits.into_iter().filter_map(|visit| visit.value).collect())
}

pub(crate) fn check_none_refused(clips: Vec<BadClip>) -> Result<(), Error> {
    if clips.is_empty() { Ok(()) } else { Err(Error::BadClips { clips }) }
}

/// Reports one stage's steps, in order, from any thread.
pub(crate) struct Counter<'a> {
    progress: &'a dyn Progress,
    stage: &'static str,
    done: Mutex<usize>,
    total: usize,
}

impl<'a> Counter<'a> {
    pub(crate) fn start(
        progress: &'a dyn Progress,
        stage: &'static str,
        total: usize,
    ) -> Result<Self, Cancelled> {
        progress.report(stage, 0, total)?;
        Ok(Self { progress, stage, done: Mutex::new(0), total })
    }

    pub(crate) fn step(&self) -> Result<(), Cancelled> {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += 1;
        self.progress.report(self.stage, *done, self.total)
    }
}
