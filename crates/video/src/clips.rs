//! Lists of video files.

use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use faultrank_core::Error as CoreError;
use walkdir::{DirEntry, WalkDir};

use crate::{Error, Note};

const VIDEO_EXTENSIONS: &[&str] = &[
    "264", "265", "3g2", "3gp", "apng", "asf", "avi", "divx", "dv", "f4v", "flv", "gif", "h264",
    "h265", "hevc", "ivf", "m1v", "m2t", "m2ts", "m2v", "m4v", "mjpeg", "mjpg", "mkv", "mov",
    "mp4", "mpe", "mpeg", "mpg", "mts", "mxf", "nut", "ogg", "ogv", "qt", "rm", "rmvb", "ts",
    "vob", "webm", "wmv", "y4m",
];

/// Video files below one folder, in a fixed order. A clip's id is its path below that folder.
#[derive(Clone, Debug)]
pub struct Clips {
    pub(crate) folder: PathBuf,
    pub(crate) clips: Vec<Clip>,
    pub(crate) allow_damaged: bool,
    other_files: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub(crate) id: String,
    /// Absolute, and exact even where the id could not be.
    pub(crate) path: PathBuf,
}

impl Clips {
    /// Every file at any depth whose extension is a video's, sorted by id. Links are followed,
    /// and names that start with a dot are hidden.
    ///
    /// # Errors
    /// If a folder cannot be read, or there is no clip.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let mut found = Self::with_ids(folder, [""; 0])?;
        let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk = WalkDir::new(&found.folder).min_depth(1).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| !is_hidden(entry)) {
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) => match error.path() {
                    // A broken link is one bad clip, to be named with the others.
                    Some(path) if path.is_symlink() && !path.exists() => path.to_owned(),
                    path => {
                        let path = path.unwrap_or(&found.folder).to_owned();
                        return Err(Error::Io { path, cause: error.into() });
                    }
                },
            };
            let below = path.strip_prefix(&found.folder).unwrap_or(&path);
            let id = below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            if VIDEO_EXTENSIONS.contains(&extension(&path).as_str()) {
                found.clips.push(Clip { id, path });
            } else {
                found.other_files.push(id);
            }
        }
        if found.clips.is_empty() {
            return Err(Error::NoClips { folder: found.folder });
        }
        found.clips.sort_by(|a, b| (&a.id, &a.path).cmp(&(&b.id, &b.path)));
        found.other_files.sort();
        Ok(found)
    }

    /// The files with these ids, in this order, whatever their extensions.
    ///
    /// # Errors
    /// If the folder cannot be read, or an id is absolute or holds `..`.
    pub fn with_ids(
        folder: impl AsRef<Path>,
        ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Error> {
        let given = folder.as_ref();
        let folder =
            given.read_dir().and_then(|_| given.canonicalize()).map_err(Error::at(given))?;
        let clip = |id: String| {
            let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            if !Path::new(&id).components().all(descends) {
                return Err(Error::NotBelow { id });
            }
            Ok(Clip { path: folder.join(&id), id })
        };
        let clips = ids.into_iter().map(Into::into).map(clip).collect::<Result<_, _>>()?;
        Ok(Self { folder, clips, allow_damaged: false, other_files: Vec::new() })
    }

    /// Whether to use the frames of a clip that decodes with errors. By default it is refused.
    /// Either way [`Extraction`](crate::Extraction) names it.
    #[must_use]
    pub fn allow_damaged(self, allow_damaged: bool) -> Self {
        Self { allow_damaged, ..self }
    }

    /// One machine's share of these clips.
    #[must_use]
    pub fn shard(&self, shard: Shard) -> Self {
        self.select((shard.index - 1..self.len()).step_by(shard.count))
    }

    /// The number of clips.
    pub fn len(&self) -> usize {
        self.clips.len()
    }

    /// Whether there is no clip.
    pub fn is_empty(&self) -> bool {
        self.clips.is_empty()
    }

    /// The clips' ids, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.clips.iter().map(|clip| clip.id.as_str())
    }

    /// The files that [`in_folder`](Self::in_folder) passed over for their extensions.
    pub fn other_files(&self) -> &[String] {
        &self.other_files
    }

    /// What the user should know about the listing.
    pub fn notes(&self) -> Vec<Note> {
        let count = self.other_files.len();
        Vec::from_iter(
            self.other_files.first().map(|first| Note::OtherFiles { count, first: first.clone() }),
        )
    }

    /// A clip's exact path below the folder.
    pub(crate) fn below(&self, row: usize) -> &Path {
        self.clips[row].path.strip_prefix(&self.folder).expect("every path is built on the folder")
    }

    pub(crate) fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self {
            folder: self.folder.clone(),
            clips: rows.map(|row| self.clips[row].clone()).collect(),
            allow_damaged: self.allow_damaged,
            other_files: Vec::new(),
        }
    }
}

/// A path's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Share I of N, counted from 1: clips I, I + N, I + 2N and so on. It parses from `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Share `index` of `count`.
    ///
    /// # Errors
    /// Unless 1 ≤ `index` ≤ `count`.
    pub fn new(index: usize, count: usize) -> Result<Self, Error> {
        let is_valid = (1..=count).contains(&index);
        CoreError::check_setting(
            "shard",
            index as f64,
            "from 1 to the number of shards",
            is_valid,
        )?;
        Ok(Self { index, count })
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |part: &str| part.trim().parse().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) => Self::new(index, count),
            None => Err(Error::Parse { found: text.into(), expected: "a shard, such as 2/8" }),
        }
    }
}
