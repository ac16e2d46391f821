//! Noisy copies of whole clips.

use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use faultrank_core::Progress;
use rayon::prelude::*;
use serde::Serialize;

use super::apply::{FittedNoise, Noise};
use crate::ffmpeg::{Writer, each_frame, probe};
use crate::ledger::Ledger;
use crate::pipeline::{Counter, Visit, check_none_refused};
use crate::{BadClip, Clips, Error, Frames, Note};

/// What [`Noise::rewrite`] did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Rewritten {
    /// How many clips were written.
    pub written: usize,
    /// The clips that were written though they are damaged; see [`Clips::allow_damaged`].
    pub damaged: Vec<BadClip>,
    /// The clips that were not written.
    pub refused: Vec<BadClip>,
}

impl Rewritten {
    /// What the user should know.
    pub fn notes(&self) -> Vec<Note> {
        self.damaged.iter().cloned().map(Note::Damaged).collect()
    }

    /// Checks that every clip was written.
    ///
    /// # Errors
    /// [`Error::BadClips`] names the others.
    pub fn check(&self) -> Result<(), Error> {
        check_none_refused(self.refused.clone())
    }
}

impl fmt::Display for Rewritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clips: {} written, {} refused", self.written, self.refused.len())
    }
}

impl Noise {
    /// Writes a noisy copy of each clip below `folder`, under the same id.
    ///
    /// The noise is fitted to every frame at its own size. A copy keeps every frame, the size and
    /// the mean frame rate, and has no sound. It is lossless RGB H.264: in MP4, QuickTime or AVI
    /// if its name says so, and otherwise in Matroska, which FFmpeg and OpenCV read under any name.
    ///
    /// # Errors
    /// If the folders overlap, or a file would be replaced that faultrank did not write or that has
    /// changed since. If FFmpeg is missing, a file cannot be written or `progress` cancels.
    pub fn rewrite(
        &self,
        clips: &Clips,
        folder: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Rewritten, Error> {
        let folder = folder.as_ref();
        let ledger = open_destination(clips, folder)?;
        let fitted = self.fit_with(|learn| {
            let counter = Counter::start(progress, "fitting the noise", clips.len())?;
            clips.clips.par_iter().try_for_each(|clip| {
                // The second pass names the bad clips.
                each_frame(&clip.path, None, |frame| {
                    learn(&frame);
                    Ok(())
                })?;
                Ok(counter.step()?)
            })
        })?;

        let counter = Counter::start(progress, "writing clips", clips.len())?;
        let visits = (0..clips.len()).into_par_iter().map(|row| {
            let visit = fitted.rewrite_clip(clips, row, &ledger)?;
            counter.step()?;
            Ok(visit)
        });
        let mut done = Rewritten::default();
        for Visit { value, fault } in visits.collect::<Result<Vec<_>, Error>>()? {
            done.written += usize::from(value.is_some());
            let faults = if value.is_some() { &mut done.damaged } else { &mut done.refused };
            faults.extend(fault);
        }
        Ok(done)
    }
}

impl FittedNoise {
    fn rewrite_clip(&self, clips: &Clips, row: usize, ledger: &Ledger) -> Result<Visit<()>, Error> {
        let (clip, copy) = (&clips.clips[row], clips.below(row));
        let scratch = ledger.drafts()?;
        let draft =
            scratch.path().join("draft").with_extension(copy.extension().unwrap_or_default());
        let mut writer: Option<Writer> = None;
        let write = |frame: Frames| {
            let writer = match &mut writer {
                Some(writer) => writer,
                none => {
                    none.insert(Writer::create(&draft, frame.shape(), probe(&clip.path)?.rate)?)
                }
            };
            writer.write(&self.apply(&clip.id, &frame));
            Ok(())
        };
        let visit = clips.judge(row, each_frame(&clip.path, None, write)?);
        if let Some(writer) = writer.filter(|_| visit.value.is_some()) {
            if let Some(complaint) = writer.finish()? {
                return Err(Error::at(copy)(io::Error::other(complaint)));
            }
            ledger.place(&draft, copy)?;
        }
        Ok(visit)
    }
}

/// The folder's ledger, once it is certain that writing the copies there loses nothing.
fn open_destination(clips: &Clips, folder: &Path) -> Result<Ledger, Error> {
    let refuse = |reason| Err(Error::Destination { folder: folder.to_owned(), reason });
    let real = resolve(folder).map_err(Error::at(folder))?;
    if real.starts_with(&clips.folder) {
        return refuse("is within the folder of clips");
    }
    let mut sources = clips.clips.iter().filter_map(|clip| clip.path.canonicalize().ok());
    if sources.any(|source| source.starts_with(&real)) {
        return refuse("holds the clips themselves");
    }
    let ledger = Ledger::open(&real)?;
    let checks = (0..clips.len()).into_par_iter().map(|row| ledger.check(clips.below(row)));
    checks.find_first(Result::is_err).transpose()?;
    Ok(ledger)
}

/// Where a path will lead once its missing folders are made.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real = real.canonicalize().unwrap_or(real);
    }
    Ok(real)
}
