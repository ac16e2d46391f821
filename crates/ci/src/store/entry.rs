//! What one recording adds to a build, and its compact form.

use std::io::{Read, Write};
use std::sync::Arc;

use faultrank_core::Features;
use faultrank_history::{Build, Run, Verdict};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use indexmap::IndexSet;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Fault;

/// The most that a row of the store may unpack to.
const MAX_BYTES: u64 = 512 << 20;

/// Every test's name. Its place is its number.
pub(super) type Names = IndexSet<Arc<str>>;

/// One row of the store.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) reports: Vec<Report>,
    pub(super) changed: Vec<String>,
    pub(super) columns: Option<OwnColumns>,
}

/// A report's runs, field by field, which packs far better than run by run.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Report {
    /// Each test's number less the one before it.
    steps: Vec<i64>,
    verdicts: Vec<Verdict>,
    durations: Vec<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Duration {
    Unknown,
    /// As most producers report it, and exact.
    Thousandths(u32),
    Bits(u64),
}

impl Duration {
    fn new(time: Option<f64>) -> Self {
        let Some(time) = time else { return Self::Unknown };
        let short = Self::Thousandths((time * 1e3).round() as u32);
        if short.get() == Some(time) { short } else { Self::Bits(time.to_bits()) }
    }

    fn get(self) -> Option<f64> {
        match self {
            Self::Unknown => None,
            Self::Thousandths(count) => Some(f64::from(count) / 1e3),
            Self::Bits(bits) => Some(f64::from_bits(bits)),
        }
    }
}

/// A user's own features, a row for each run of the entry.
#[derive(Serialize, Deserialize)]
pub(super) struct OwnColumns {
    names: Vec<String>,
    values: Vec<f64>,
    trusted: bool,
}

impl Report {
    /// Numbers any test that `names` lacks.
    pub(super) fn new<'a>(runs: impl Iterator<Item = &'a Run> + Clone, names: &mut Names) -> Self {
        let mut last = 0;
        let step = |run: &Run| {
            let number = names.insert_full(run.test.clone()).0 as i64;
            number - std::mem::replace(&mut last, number)
        };
        Self {
            steps: runs.clone().map(step).collect(),
            verdicts: runs.clone().map(|run| run.verdict).collect(),
            durations: runs.map(|run| Duration::new(run.duration)).collect(),
        }
    }

    fn add_runs(&self, runs: &mut Vec<Run>, names: &Names) -> Result<(), Fault> {
        let mut number = 0_i64;
        for ((&step, &verdict), &duration) in
            self.steps.iter().zip(&self.verdicts).zip(&self.durations)
        {
            number = number.wrapping_add(step);
            let name = names.get_index(number as usize).ok_or(Fault::Damaged)?;
            runs.push(Run::new(name.clone(), verdict, duration.get()));
        }
        Ok(())
    }
}

impl OwnColumns {
    pub(super) fn new(build: &Build, rows: &[usize]) -> Option<Self> {
        let own = build.columns()?;
        Some(Self {
            names: own.columns().names().map(String::from).collect(),
            values: rows.iter().flat_map(|&row| own.row(row)).collect(),
            trusted: build.has_trusted_columns(),
        })
    }
}

impl Entry {
    pub(super) fn into_build(self, id: &str, names: &Names) -> Result<Build, Fault> {
        let mut runs = Vec::new();
        self.reports.iter().try_for_each(|report| report.add_runs(&mut runs, names))?;
        let build = Build::new(id, runs)?.with_changed(self.changed);
        let Some(OwnColumns { names, values, trusted }) = self.columns else { return Ok(build) };
        let values = Array2::from_shape_vec((build.runs().len(), names.len()), values);
        let features = values.ok().and_then(|values| Features::named(values, names).ok());
        Ok(build.with_columns(features.ok_or(Fault::Damaged)?)?.with_trusted_columns(trusted))
    }

    pub(super) fn pack(&self) -> Result<Vec<u8>, Fault> {
        pack(&postcard::to_stdvec(self).expect("every field has a known length"))
    }

    pub(super) fn unpack(packed: &[u8]) -> Result<Self, Fault> {
        postcard::from_bytes(&unpack(packed)?).map_err(|_| Fault::Damaged)
    }
}

/// Compresses bytes, and adds a checksum.
pub(super) fn pack(bytes: &[u8]) -> Result<Vec<u8>, Fault> {
    if bytes.len() as u64 >= MAX_BYTES {
        return Err(Fault::TooLarge);
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    Ok(encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any bytes"))
}

pub(super) fn unpack(packed: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    match ZlibDecoder::new(packed).take(MAX_BYTES).read_to_end(&mut bytes) {
        Ok(length) if (length as u64) < MAX_BYTES => Ok(bytes),
        _ => Err(Fault::Damaged),
    }
}
