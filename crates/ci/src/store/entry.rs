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
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::fault::Fault;

/// The most that a row of the store may unpack to.
const MAX_BYTES: u64 = 512 << 20;

/// Every test's name and every file's path. Its place is its number.
pub(super) type Names = IndexSet<Arc<str>, FxBuildHasher>;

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
    /// For each run, as [`differences`] of numbers in which −1 is no file.
    files: Vec<i64>,
    /// For each run, in hundredths.
    similarities: Vec<Option<u8>>,
}

/// A report's runs, field by field, which packs far better than run by run.
#[derive(Serialize, Deserialize)]
struct Runs {
    /// The tests' numbers, as [`differences`].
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

    /// The saved form. Any name that `names` lacks is added to it.
    pub(super) fn pack(&self, names: &mut Names) -> Result<Vec<u8>, Fault> {
        let Self { build, are_reports, .. } = self;
        let reports = self.reports().map(|rows| Runs::of(&build.runs()[rows], names)).collect();
        let columns = build.columns().map(|features| OwnColumns {
            names: features.columns().names().map(String::from).collect(),
            values: (0..features.rows()).flat_map(|row| features.row(row)).collect(),
            trusted: build.has_trusted_columns(),
        });
        let results = Results { reports, changed: build.changed().to_vec(), columns };
        let context = Context::of(build, *are_reports, names);
        compress(&postcard::to_stdvec(&(results, context)).expect("every field has a known length"))
    }

    /// Reads what [`pack`](Self::pack) wrote, or what format 1 did.
    pub(super) fn unpack(
        packed: &[u8],
        id: &str,
        variant: &str,
        names: &Names,
    ) -> Result<Self, Fault> {
        let bytes = decompress(packed)?;
        let (results, rest) =
            postcard::take_from_bytes::<Results>(&bytes).or(Err(Fault::Damaged))?;
        let context: Context = match rest {
            [] => Context::default(),
            _ => postcard::from_bytes(rest).or(Err(Fault::Damaged))?,
        };
        let mut runs =
            Vec::with_capacity(results.reports.iter().map(|runs| runs.tests.len()).sum());
        let mut sizes = Vec::new();
        for Runs { tests, verdicts, durations } in results.reports {
            let start = runs.len();
            for ((number, verdict), duration) in running_sums(&tests).zip(verdicts).zip(durations) {
                runs.push(Run::new(name_of(number, names)?, verdict, duration.get()));
            }
            sizes.push(runs.len() - start);
        }
        let rows = runs.len();
        let mut build = Build::new(id, runs)?.with_changed(results.changed);
        if let Some(details) = context.details(variant, rows, names)? {
            build = build.with_details(details)?;
        }
        if let Some(OwnColumns { names, values, trusted }) = results.columns {
            let values =
                Array2::from_shape_vec((rows, names.len()), values).or(Err(Fault::Damaged))?;
            let features = Features::named(values, names).or(Err(Fault::Damaged))?;
            build = build.with_columns(features)?.with_trusted_columns(trusted);
        }
        let build = build.with_branch(context.branch.as_deref());
        Ok(Self { build, sizes, are_reports: context.are_reports })
    }
}

impl Runs {
    fn of(runs: &[Run], names: &mut Names) -> Self {
        Self {
            tests: differences(runs.iter().map(|run| number_of(&run.test, names))),
            verdicts: runs.iter().map(|run| run.verdict).collect(),
            durations: runs.iter().map(|run| Duration::new(run.duration)).collect(),
        }
    }
}

impl Context {
    fn of(build: &Build, are_reports: bool, names: &mut Names) -> Self {
        let details = || (0..build.runs().len()).map(|row| build.detail(row));
        let branch = build.branch().map(String::from);
        let mut context = Self { are_reports, branch, ..Self::default() };
        if details().any(|detail| detail.file.is_some()) {
            let number =
                |detail: &Detail| detail.file.as_ref().map_or(-1, |file| number_of(file, names));
            context.files = differences(details().map(number));
        }
        if details().any(|detail| detail.similarity.is_some()) {
            let hundredths = |similarity: f32| (100.0 * similarity).round() as u8;
            context.similarities =
                details().map(|detail| detail.similarity.map(hundredths)).collect();
        }
        context
    }

    /// A detail for each of `rows` runs, unless all would be empty.
    fn details(
        &self,
        variant: &str,
        rows: usize,
        names: &Names,
    ) -> Result<Option<Vec<Detail>>, Fault> {
        if variant.is_empty() && self.files.is_empty() && self.similarities.is_empty() {
            return Ok(None);
        }
        let variant = (!variant.is_empty()).then(|| variant.into());
        let mut details = vec![Detail { variant, ..Detail::default() }; rows];
        for (detail, number) in details.iter_mut().zip(running_sums(&self.files)) {
            if number >= 0 {
                detail.file = Some(name_of(number, names)?);
            }
        }
        for (detail, hundredths) in details.iter_mut().zip(&self.similarities) {
            detail.similarity = hundredths.map(|hundredths| f32::from(hundredths) / 100.0);
        }
        Ok(Some(details))
    }
}

/// A name's number, which is the next one if the name is new.
fn number_of(name: &Arc<str>, names: &mut Names) -> i64 {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.clone()).0) as i64
}

fn name_of(number: i64, names: &Names) -> Result<Arc<str>, Fault> {
    names.get_index(number as usize).cloned().ok_or(Fault::Damaged)
}

/// Each number less the one before it. Reports list tests in much the same order every time, so
/// nearly every difference is 1.
fn differences(numbers: impl Iterator<Item = i64>) -> Vec<i64> {
    numbers.scan(0, |last, number| Some(number - std::mem::replace(last, number))).collect()
}

/// The numbers that [`differences`] came from.
fn running_sums(differences: &[i64]) -> impl Iterator<Item = i64> {
    differences.iter().scan(0_i64, |sum, &difference| {
        *sum = sum.wrapping_add(difference);
        Some(*sum)
    })
}

/// Compresses bytes, and adds a checksum.
pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>, Fault> {
    if bytes.len() as u64 >= MAX_BYTES {
        return Err(Fault::TooLarge);
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    Ok(encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any bytes"))
}

pub(super) fn decompress(packed: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    match ZlibDecoder::new(packed).take(MAX_BYTES).read_to_end(&mut bytes) {
        Ok(length) if (length as u64) < MAX_BYTES => Ok(bytes),
        _ => Err(Fault::Damaged),
    }
}
