//! Tells a file's format from its first bytes, and what to do about one that is not read.

use std::path::Path;

use crate::array::npy;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// A table of text, or JSON.
    Text,
    Npy,
    /// An `.npz` archive or a workbook, or some other archive.
    Zip,
    Safetensors,
    Parquet,
    /// Arrow IPC: a file (Feather) or a stream.
    Arrow,
    Foreign(Foreign),
}

/// Something that people give by mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Foreign {
    Pickle,
    PyTorch,
    CatBoost,
    Hdf5,
    OldWorkbook,
    Archive,
    Database,
    Cvat,
    Markup,
    Binary,
}

impl Format {
    pub(crate) fn of(magic: &[u8]) -> Self {
        match magic {
            _ if magic.starts_with(npy::MAGIC) => Self::Npy,
            // The length of a header, and the start of its JSON.
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => Self::Safetensors,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'P', b'A', b'R', b'1', 0x15 | 0x19, ..] => Self::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                Self::Arrow
            }
            [0x80, 2, 0x8a, 0x0a, ..] => Self::Foreign(Foreign::PyTorch),
            [0x80, 2..=5, ..] => Self::Foreign(Foreign::Pickle),
            [b'C', b'B', b'M', b'1', _, _, _, 0, ..] => Self::Foreign(Foreign::CatBoost),
            [0x89, b'H', b'D', b'F', ..] => Self::Foreign(Foreign::Hdf5),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Foreign(Foreign::OldWorkbook),
            // Zstandard, xz and bzip2.
            [0x28, 0xb5, 0x2f, 0xfd, ..]
            | [0xfd, b'7', b'z', ..]
            | [b'B', b'Z', b'h', _, b'1', b'A', ..] => Self::Foreign(Foreign::Archive),
            _ if magic.starts_with(b"SQLite format 3") => Self::Foreign(Foreign::Database),
            _ => Self::Text,
        }
    }
}

impl Foreign {
    /// What text that starts with `head` is, if it is no table.
    pub(crate) fn of_text(head: &[u8]) -> Option<Self> {
        let start =
            String::from_utf8_lossy(&head[..head.len().min(256)]).trim_start().to_lowercase();
        let is_markup = ["<?xml", "<!doctype", "<html", "<annotations"]
            .iter()
            .any(|tag| start.starts_with(tag));
        if is_markup {
            return Some(if start.contains("<annotations") { Self::Cvat } else { Self::Markup });
        }
        let zero_bytes = head.iter().take(64).filter(|&&byte| byte == 0).count();
        (zero_bytes > 1).then_some(Self::Binary)
    }

    /// What an archive with files of these names is, if it is no `.npz` and no `.xlsx`.
    pub(crate) fn of_archive(names: &[String]) -> Self {
        let has = |end: &str| names.iter().any(|name| name.ends_with(end));
        if has("data.pkl") {
            Self::PyTorch
        } else if has("annotations.xml") {
            Self::Cvat
        } else if has("content.xml") || has("workbook.bin") {
            Self::OldWorkbook
        } else {
            Self::Archive
        }
    }

    /// What the file is, and how to get a table or an array from it.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Pickle => {
                "this is a Python pickle, which is never loaded as it can run code; save an array \
                 with `numpy.save`, or a frame with `to_parquet` or `to_csv`"
            }
            Self::PyTorch => {
                "this is a PyTorch file, which is a pickle and is never loaded; save the tensor with \
                 `safetensors.torch.save_file`, or `numpy.save(\"name.npy\", tensor.cpu().numpy())`"
            }
            Self::CatBoost => {
                "this is a CatBoost model, which faultrank does not read; save what its \
                 `predict_proba` gives with `numpy.save`, and rank that with `inputs rank`"
            }
            Self::Hdf5 => {
                "this is an HDF5 file; save the array with `numpy.save`, or the frame with `to_parquet`"
            }
            Self::OldWorkbook => {
                "this is a workbook in another format than .xlsx; save it as .xlsx or CSV"
            }
            Self::Archive => "this is an archive or a compressed file; unpack it, or use gzip",
            Self::Database => "this is an SQLite database; export its table as CSV",
            Self::Cvat => {
                "this is a CVAT export; write a table `id,label` with each image's name and its \
                 tag, or export in ImageNet's format and list its folders"
            }
            Self::Markup => "this is XML or HTML; expected a table or an array",
            Self::Binary => "this is not a text table; save it as CSV in UTF-8",
        }
    }
}

/// Whether text that starts with `head` is JSON.
pub(crate) fn is_json(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let line =
        head.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default().trim_ascii_end();
    match (head.first(), head.get(1..).and_then(|rest| rest.trim_ascii_start().first())) {
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']')) => true,
        // `[0.1, 0.9],cat` is a row of CSV that starts with a list.
        (Some(b'['), Some(b'"' | b'-' | b'0'..=b'9')) => {
            matches!(line.last(), Some(b'[' | b']' | b','))
        }
        _ => false,
    }
}

/// The end of a file's name in lower case, without any `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (_, extension) = name.trim_end_matches(".gz").rsplit_once('.').unwrap_or_default();
    extension.to_owned()
}
