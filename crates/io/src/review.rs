//! Keeps a review's answers and corrections on the disk as they come.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use faultrank_core::Progress;
use faultrank_inputs::Labels;
use faultrank_inputs::audit::{self, Ending, Review, ReviewLog, Reviewer, Settings, Verdict};
use faultrank_tables::{Error, JoinedRows, Place};

use crate::input::{MAX_HELD, read_text};
use crate::original::Original;
use crate::write::write_text;

/// Above the saved form of ten million answers.
const MAX_BYTES: u64 = 1 << 30;

/// What a saved review says beside its log.
#[derive(serde::Deserialize)]
struct Extra {
    /// Whether the labels' file had every correction when the review was saved.
    #[serde(default)]
    is_in_labels: bool,
}

/// Where the answers about a classifier's labels are saved, and where the corrected labels go.
#[derive(Debug)]
pub struct ReviewLedger<'r, 'a> {
    rows: &'r JoinedRows<'a>,
    log: Option<PathBuf>,
    out: Option<Destination>,
    /// The labels as they were last read from their file, or written to it.
    in_file: Labels,
}

#[derive(Debug)]
struct Destination {
    path: PathBuf,
    original: Original,
    /// If it is the labels' own file, when that was last read or written.
    seen: Option<SystemTime>,
    written: Option<Labels>,
}

impl<'r, 'a> ReviewLedger<'r, 'a> {
    /// A ledger that saves the answers in `log`, if there is one.
    pub fn new(rows: &'r JoinedRows<'a>, log: Option<PathBuf>) -> Self {
        Self { rows, log, out: None, in_file: rows.labels.clone() }
    }

    /// `LABELS.review.json`, beside the first file of labels, unless that is a pipe.
    pub fn usual_log(rows: &JoinedRows<'_>) -> Option<PathBuf> {
        let labels = &rows.label_cells.first()?.path;
        labels.is_file().then(|| labels.with_added_extension("review.json"))
    }

    /// Also writes the corrected labels to `out`, which may be their own file.
    ///
    /// # Errors
    /// If the labels are not from one file that can be read again, or `out` cannot hold them.
    pub fn with_out(self, out: &Path) -> Result<Self, Error> {
        let cells = match &self.rows.label_cells[..] {
            [cells] if cells.path.is_file() => cells,
            _ => {
                return Err(
                    Place::file(out).invalid("--out needs --labels to be one file, and no pipe")
                );
            }
        };
        let original = Original::read(&cells.path, MAX_HELD)?;
        original.check_destination(out)?;
        let seen = original.is_at(out).then(|| modified(out)).transpose()?;
        let out = Destination { path: out.into(), original, seen, written: None };
        Ok(Self { out: Some(out), ..self })
    }

    /// Audits the labels and starts a review, or resumes the saved one. A label that was changed by
    /// hand since its answer replaces that answer.
    ///
    /// # Errors
    /// If the saved review is damaged or about other labels, or as [`audit::find`].
    pub fn open(
        &self,
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<Review, audit::Error> {
        let JoinedRows { labels, classes, .. } = self.rows;
        let find = |labels: &Labels| audit::find(&self.rows.sources()?, labels, settings, progress);
        let Some((path, log, is_in_labels)) = self.read_log().map_err(audit::Error::custom)? else {
            return Ok(Review::new(find(labels)?));
        };
        let in_log = |cause: audit::Error| audit::Error::custom(Place::file(path).content(cause));
        let original = log.original_labels(labels, classes).map_err(in_log)?;
        let mut review = Review::resume(find(&original)?, &log).map_err(in_log)?;
        for answer in log.answers() {
            // Corrections that never reached the file are no reason to think it edited.
            let now = labels.classes()[answer.row];
            let is_untouched = !is_in_labels && now == Some(answer.given);
            if now != answer.label() && !is_untouched {
                review.answer(answer.row, now.map_or(Verdict::NoClass, Verdict::Class))?;
            }
        }
        Ok(review)
    }

    /// Runs a review with a person, and saves it after each answer.
    ///
    /// # Errors
    /// As [`Review::run`] and [`save`](Self::save).
    pub fn converse(
        &mut self,
        review: &mut Review,
        person: &mut dyn Reviewer,
    ) -> Result<Ending, audit::Error> {
        // Before the first question, so that no answer is given that cannot be kept.
        self.save(review).map_err(audit::Error::custom)?;
        review.run(person, &mut |so_far| self.save(so_far).map_err(audit::Error::custom))
    }

    /// Saves the answers, and writes the corrected labels if they have changed.
    ///
    /// # Errors
    /// If a file cannot be written, or something else has changed the labels' file meanwhile.
    pub fn save(&mut self, review: &Review) -> Result<(), Error> {
        let corrected = review.corrected();
        self.save_log(review.log(), &corrected)?;
        let Some(out) = self.out.as_mut().filter(|out| out.written.as_ref() != Some(&corrected))
        else {
            return Ok(());
        };
        if let Some(seen) = out.seen {
            // The destination is the labels' own file.
            if corrected == self.in_file {
                return Ok(());
            }
            if modified(&out.path)? != seen {
                let message = "it has changed since it was read; run the review again";
                return Err(Place::file(&out.path).invalid(message));
            }
        }
        let cells = &self.rows.label_cells[0];
        let changes = cells.changes(&corrected, &self.rows.classes);
        out.original.write(&out.path, &cells.table, cells.column, &changes)?;
        out.written = Some(corrected.clone());
        if out.seen.is_some() {
            out.seen = Some(modified(&out.path)?);
            self.in_file = corrected.clone();
            self.save_log(review.log(), &corrected)?;
        }
        Ok(())
    }

    /// The saved log with its path, unless it has no answers, and whether the labels had them all.
    fn read_log(&self) -> Result<Option<(&Path, ReviewLog, bool)>, Error> {
        let Some(path) = &self.log else { return Ok(None) };
        if !path.try_exists().map_err(|cause| Error::read(path, cause))? {
            return Ok(None);
        }
        let json = read_text(path, MAX_BYTES)?;
        let log = ReviewLog::from_json(&json).map_err(|cause| Place::file(path).content(cause))?;
        let is_in_labels = serde_json::from_str(&json).is_ok_and(|extra: Extra| extra.is_in_labels);
        Ok((!log.answers().is_empty()).then_some((path, log, is_in_labels)))
    }

    fn save_log(&self, log: &ReviewLog, corrected: &Labels) -> Result<(), Error> {
        let Some(path) = &self.log else { return Ok(()) };
        let json = log.to_json();
        let fields = json.strip_suffix('}').expect("a log is a JSON object");
        write_text(path, &format!("{fields},\"is_in_labels\":{}}}\n", *corrected == self.in_file))
    }
}

fn modified(path: &Path) -> Result<SystemTime, Error> {
    path.metadata().and_then(|file| file.modified()).map_err(|cause| Error::read(path, cause))
}
