//! What one recording adds to a build, and its compact form.

use std::io::{Read, Write};
use std::ops::Range;
use std::sync::Arc;

use faultrank_core::Features;
use faultrank_history::{Build, Detail, Run, Verdict};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use indexmap::IndexSet;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::fault::Fault;

/// The most that a row of the store may unpack to.
const MAX_BYTES: u64 = 512 << 20;

/// Every test's name and every file's path. Its place is its number.
pub(super) type Names = IndexSet<Arc<str>>;

/// One row of the store. Its runs are all of one variant.
pub(super) struct Entry {
    pub(super) build: Build,
    /// The number of runs in each report.
    pub(super) sizes: Vec<usize>,
    /// Whether they are reports, in which a test that comes again was run again. Otherwise they are
    /// rows of a table, or of format 1, and all count.
    pub(super) are_reports: bool,
}

/// What format 1 has of an entry.
#[derive(Serialize, Deserialize)]
struct Results {
    reports: Vec<Runs>,
    changed: Vec<String>,
    columns: Option<OwnColumns>,
}

/// What format 2 adds after it.
#[derive(Default, Serialize, Deserialize)]
struct Context {
    are_reports: bool,
    branch: Option<String>,
    /// For each run, as [`steps`] of numbers in which −1 is no file.
    files: Vec<i64>,
    /// For each run, in hundredths.
    similarities: Vec<Option<u8>>,
}

/// A report's runs, field by field, which packs far better than run by run.
#[derive(Serialize, Deserialize)]
struct Runs {
    /// The tests' numbers, as [`steps`].
    tests: Vec<i64>,
    verdicts: Vec<Verdict>,
    durations: Vec<Duration>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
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
struct OwnColumns {
    names: Vec<String>,
    values: Vec<f64>,
    trusted: bool,
}

impl Entry {
    /// The rows of each report.
    pub(super) fn reports(&self) -> impl Iterator<Item = Range<usize>> {
        self.sizes.iter().scan(0, |end, size| {
            *end += size;
            Some(*end - size..*end)
        })
    }

    /// The variant of its runs, or nothing.
    pub(super) fn variant(&self) -> &str {
        self.build.detail(0).variant.as_deref().unwrap_or("")
    }

    /// The same entry with only these rows, which are in ascending order.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let before = |end: usize| rows.partition_point(|&row| row < end);
        let sizes = self.reports().map(|report| before(report.end) - before(report.start));
        let sizes = sizes.filter(|&size| size > 0).collect();
        Self { build: self.build.select(rows), sizes, are_reports: self.are_reports }
    }

    /// Numbers any name that `names` lacks.
    pub(super) fn pack(&self, names: &mut Names) -> Result<Vec<u8>, Fault> {
        let Self { build, are_reports, .. } = self;
        let rows = 0..build.runs().len();
        let mut number = |name: &Arc<str>| names.insert_full(name.clone()).0 as i64;
        let reports = self.reports().map(|rows| &build.runs()[rows]).map(|runs| Runs {
            tests: steps(runs.iter().map(|run| number(&run.test))),
            verdicts: runs.iter().map(|run| run.verdict).collect(),
            durations: runs.iter().map(|run| Duration::new(run.duration)).collect(),
        });
        let reports = reports.collect();
        let columns = build.columns().map(|own| OwnColumns {
            names: own.columns().names().map(String::from).collect(),
            values: rows.clone().flat_map(|row| own.row(row)).collect(),
            trusted: build.has_trusted_columns(),
        });
        let results = Results { reports, changed: build.changed().to_vec(), columns };

        let details = || rows.clone().map(|row| build.detail(row));
        let branch = build.branch().map(String::from);
        let mut context = Context { are_reports: *are_reports, branch, ..Context::default() };
        if details().any(|detail| detail.file.is_some()) {
            context.files = steps(details().map(|own| own.file.as_ref().map_or(-1, &mut number)));
        }
        if details().any(|detail| detail.similarity.is_some()) {
            let hundredths = |similarity: f32| (100.0 * similarity).round() as u8;
            context.similarities = details().map(|own| own.similarity.map(hundredths)).collect();
        }
        pack(&postcard::to_stdvec(&(results, context)).expect("every field has a known length"))
    }

    pub(super) fn unpack(
        packed: &[u8],
        id: &str,
        variant: &str,
        names: &Names,
    ) -> Result<Self, Fault> {
        let bytes = unpack(packed)?;
        let (results, rest) =
            postcard::take_from_bytes::<Results>(&bytes).or(Err(Fault::Damaged))?;
        let context: Context = match rest {
            [] => Context::default(),
            _ => postcard::from_bytes(rest).or(Err(Fault::Damaged))?,
        };
        let name = |number: i64| names.get_index(number as usize).cloned().ok_or(Fault::Damaged);
        let (mut runs, mut sizes) = (Vec::new(), Vec::new());
        for Runs { tests, verdicts, durations } in results.reports {
            let start = runs.len();
            for ((number, verdict), duration) in sums(&tests).zip(verdicts).zip(durations) {
                runs.push(Run::new(name(number)?, verdict, duration.get()));
            }
            sizes.push(runs.len() - start);
        }
        let mut build = Build::new(id, runs)?.with_changed(results.changed);
        if !(variant.is_empty() && context.files.is_empty() && context.similarities.is_empty()) {
            let variant = (!variant.is_empty()).then(|| variant.into());
            let mut details = vec![Detail { variant, ..Detail::default() }; build.runs().len()];
            for (detail, number) in details.iter_mut().zip(sums(&context.files)) {
                detail.file = (number >= 0).then(|| name(number)).transpose()?;
            }
            for (detail, hundredths) in details.iter_mut().zip(context.similarities) {
                detail.similarity = hundredths.map(|hundredths| f32::from(hundredths) / 100.0);
            }
            build = build.with_details(details)?;
        }
        if let Some(OwnColumns { names, values, trusted }) = results.columns {
            let values = Array2::from_shape_vec((build.runs().len(), names.len()), values);
            let features = values.ok().and_then(|values| Features::named(values, names).ok());
            build =
                build.with_columns(features.ok_or(Fault::Damaged)?)?.with_trusted_columns(trusted);
        }
        let build = build.with_branch(context.branch.as_deref());
        Ok(Self { build, sizes, are_reports: context.are_reports })
    }
}

/// Each number less the one before it. Reports list tests in much the same order every time, so
/// nearly every step is 1.
fn steps(numbers: impl Iterator<Item = i64>) -> Vec<i64> {
    numbers.scan(0, |last, number| Some(number - std::mem::replace(last, number))).collect()
}

/// The numbers that [`steps`] came from.
fn sums(steps: &[i64]) -> impl Iterator<Item = i64> {
    steps.iter().scan(0_i64, |sum, &step| {
        *sum = sum.wrapping_add(step);
        Some(*sum)
    })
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
