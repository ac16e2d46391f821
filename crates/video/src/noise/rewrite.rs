//! Noisy copies of whole clips.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use faultrank_core::Progress;
use rayon::prelude::*;

use super::{FittedNoise, Noise};
use crate::ffmpeg::{Writer, each_frame, probe};
use crate::pipeline::{Counter, Visit};
use crate::{BadClip, Clips, Error, Frames};

/// An empty file that marks a folder's clips as copies, which a later run may replace.
const MARKER: &str = ".faultrank-noise";

/// What [`Noise::rewrite`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rewritten {
    /// How many clips were written.
    pub written: usize,
    /// The clips that were written though they are damaged; see [`Clips::allow_damaged`].
    pub damaged: Vec<BadClip>,
    /// The clips that were not written.
    pub refused: Vec<BadClip>,
}

impl Noise {
    /// Writes a noisy copy of each clip below `folder`, under the same id.
    ///
    /// The noise is fitted to every frame at its own size. A copy keeps every frame, the size and
    /// the mean frame rate, and has no sound. It is lossless RGB H.264: in MP4, QuickTime or AVI
    /// if its name says so, and otherwise in Matroska, which FFmpeg and OpenCV read under any name.
    ///
    /// # Errors
    /// If the folders overlap, or a file that this did not write would be replaced. If FFmpeg is
    /// missing, a file cannot be written or `progress` cancels.
    pub fn rewrite(
        &self,
        clips: &Clips,
        folder: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Rewritten, Error> {
        let folder = folder.as_ref();
        check_destination(clips, folder)?;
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
        let marked = fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(MARKER), ""));
        marked.map_err(Error::at(folder))?;

        let counter = Counter::start(progress, "writing clips", clips.len())?;
        let visits = (0..clips.len()).into_par_iter().map(|row| {
            let visit = fitted.rewrite_clip(clips, row, folder)?;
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
    fn rewrite_clip(&self, clips: &Clips, row: usize, folder: &Path) -> Result<Visit<()>, Error> {
        let (clip, copy) = (&clips.clips[row], folder.join(clips.below(row)));
        let scratch = tempfile::tempdir_in(folder).map_err(Error::at(folder))?;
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
            let placed = match writer.finish()? {
                Some(complaint) => Err(io::Error::other(complaint)),
                None => fs::create_dir_all(copy.parent().unwrap_or(folder))
                    .and_then(|()| fs::rename(&draft, &copy)),
            };
            placed.map_err(Error::at(&copy))?;
        }
        Ok(visit)
    }
}

fn check_destination(clips: &Clips, folder: &Path) -> Result<(), Error> {
    let refuse = |reason| Err(Error::Destination { folder: folder.to_owned(), reason });
    let real = resolve(folder).map_err(Error::at(folder))?;
    if real.starts_with(&clips.folder) {
        return refuse("is within the folder of clips");
    }
    let mut sources = clips.clips.iter().filter_map(|clip| clip.path.canonicalize().ok());
    if sources.any(|source| source.starts_with(&real)) {
        return refuse("holds the clips themselves");
    }
    let is_taken = |row| real.join(clips.below(row)).exists();
    if !real.join(MARKER).exists() && (0..clips.len()).any(is_taken) {
        return refuse("holds other clips with the same names");
    }
    Ok(())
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
