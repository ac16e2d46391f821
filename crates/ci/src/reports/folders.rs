//! Finds reports in folders.

use std::path::{Path, PathBuf};

use faultrank_io::Error;
use walkdir::WalkDir;

/// The files below a folder that are named as reports, in order of name.
pub(super) fn report_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_file() && has_report_name(entry.path()) => {
                files.push(entry.into_path());
            }
            Err(cause) if !is_stray_link(&cause) => return Err(Error::read(folder, cause.into())),
            _ => {}
        }
    }
    Ok(files)
}

fn has_report_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // macOS leaves a `._name` of its own beside each file in an archive.
    let is_named = |ending: &&str| name.trim_end_matches(".gz").ends_with(ending);
    [".xml", ".trx", ".json", ".jsonl"].iter().any(is_named) && !name.starts_with("._")
}

/// Whether a walk met a link that hides no report: it leads in a circle, or it leads nowhere and is
/// not named as one.
fn is_stray_link(error: &walkdir::Error) -> bool {
    let is_dangling = |path: &Path| path.is_symlink() && matches!(path.try_exists(), Ok(false));
    error.loop_ancestor().is_some()
        || error.path().is_some_and(|path| is_dangling(path) && !has_report_name(path))
}
