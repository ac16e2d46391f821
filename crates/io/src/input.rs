//! Opens files: unpacks gzip, decodes text, and holds both to their limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use faultrank_tables::{Error, Place};
use flate2::read::MultiGzDecoder;

pub(crate) type Stream = Box<dyn Read + Send>;

pub(crate) trait Seekable: Read + Seek {}

impl<R: Read + Seek> Seekable for R {}

/// The most of an archive or a columnar file that is held in memory to be read.
pub(crate) const MAX_HELD: u64 = 64 << 30;

/// An open file whose first bytes are known, so that its format need not be taken from its name.
pub(crate) struct Input {
    magic: Vec<u8>,
    rest: Stream,
    /// The length of a regular, uncompressed file, which can be opened again and read in parts.
    pub(crate) length: Option<u64>,
    pub(crate) is_gzipped: bool,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        Self::try_open(path).map_err(|cause| Error::read(path, cause))
    }

    fn try_open(path: &Path) -> io::Result<Self> {
        let input = if path == "-" {
            Self::new(Box::new(io::stdin()), None)?
        } else {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            Self::new(Box::new(file), metadata.is_file().then_some(metadata.len()))?
        };
        if !input.starts_with(b"\x1f\x8b") {
            return Ok(input);
        }
        let packed = Limited { inner: input.into_stream(), read: 0, limit: u64::MAX };
        let unpacked = Gunzip { decoder: MultiGzDecoder::new(packed), unpacked: 0 };
        Ok(Self { is_gzipped: true, ..Self::new(Box::new(unpacked), None)? })
    }

    fn new(mut rest: Stream, length: Option<u64>) -> io::Result<Self> {
        let mut magic = Vec::new();
        rest.by_ref().take(16).read_to_end(&mut magic)?;
        Ok(Self { magic, rest, length, is_gzipped: false })
    }

    /// Content that has been read already.
    pub(crate) fn of_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self::new(Box::new(Cursor::new(bytes)), None).expect("memory can always be read")
    }

    /// A stream that fails past `limit` bytes, or at once if its `length` is known to be more.
    pub(crate) fn limited(inner: Stream, length: Option<u64>, limit: u64) -> io::Result<Stream> {
        match length {
            Some(length) if length > limit => Err(too_large(limit)),
            _ => Ok(Box::new(Limited { inner, read: 0, limit })),
        }
    }

    /// The first bytes.
    pub(crate) fn magic(&self) -> &[u8] {
        &self.magic
    }

    /// The whole content.
    pub(crate) fn into_bytes(self, limit: u64) -> io::Result<Vec<u8>> {
        let length = self.length.unwrap_or(0);
        if length > limit {
            return Err(too_large(limit));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        faultrank_core::pages::prefer_huge(bytes.as_ptr(), bytes.capacity());
        Limited { inner: self.into_stream(), read: 0, limit }.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The file at `path` again or, if this is a pipe or was gzipped, its content.
    pub(crate) fn into_seekable(self, path: &Path) -> io::Result<Box<dyn Seekable>> {
        Ok(match self.length {
            Some(_) => Box::new(BufReader::new(File::open(path)?)),
            None => Box::new(Cursor::new(self.into_bytes(MAX_HELD)?)),
        })
    }

    fn starts_with(&self, magic: &[u8]) -> bool {
        self.magic.starts_with(magic)
    }

    pub(crate) fn into_stream(self) -> Stream {
        Box::new(Cursor::new(self.magic).chain(self.rest))
    }

    /// The content as UTF-8 without a byte-order mark. Bytes that are not UTF-8 pass through.
    pub(crate) fn into_text(self, path: &Path, limit: u64) -> Result<Stream, Error> {
        let (length, mut builder) = (self.length, DecodeReaderBytesBuilder::new());
        let decoded = builder.utf8_passthru(true).strip_bom(true).build(self.into_stream());
        Self::limited(Box::new(decoded), length, limit).map_err(|cause| Error::read(path, cause))
    }
}

/// Opens a text file to read as a stream of UTF-8. It may be gzipped, and it may start with a
/// byte-order mark for UTF-8 or UTF-16. The caller checks that the bytes are valid UTF-8.
///
/// # Errors
/// If the file cannot be opened or is longer than `limit` bytes. A packed file fails while it is
/// read, once it passes `limit`, or passes both 64 MiB and 200 times its packed size.
pub fn open_text(path: impl AsRef<Path>, limit: u64) -> Result<Box<dyn BufRead + Send>, Error> {
    let path = path.as_ref();
    Ok(Box::new(BufReader::with_capacity(1 << 16, Input::open(path)?.into_text(path, limit)?)))
}

/// Reads the whole of a text file, as [`open_text`] opens it.
///
/// # Errors
/// As [`open_text`], or if the text is not UTF-8.
pub fn read_text(path: impl AsRef<Path>, limit: u64) -> Result<String, Error> {
    let path = path.as_ref();
    whole_text(path, Input::open(path)?.into_text(path, limit)?)
}

/// The rest of a stream, which must be UTF-8.
pub(crate) fn whole_text(path: &Path, mut stream: Stream) -> Result<String, Error> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(|cause| Error::read(path, cause))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        not_utf8(Place::file(path).line(1 + memchr::memchr_iter(b'\n', valid).count()))
    })
}

pub(crate) fn not_utf8(place: Place) -> Error {
    place.invalid("this is not UTF-8 text; save the file as UTF-8 (in Excel, \"CSV UTF-8\")")
}

/// Refuses a compression bomb. Real data that packs so well is still readable once unpacked.
pub(crate) fn check_expansion(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > 64 << 20 && unpacked / 200 > packed {
        let message = "it unpacks to over 200 times its size; if you trust it, unpack it first";
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// Refuses a table whose cells would take far more memory than its file does. Columns of few
/// values pack better than text, so more is allowed before the ratio counts.
pub(crate) fn check_cells(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > 256 << 20 && unpacked / 200 > packed {
        let message = "its cells take over 256 MiB and over 200 times its size; if you trust it, \
                       save it as CSV";
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// A fault in a file's content.
pub(crate) fn invalid(message: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}

pub(crate) fn too_large(limit: u64) -> io::Error {
    let size = match limit {
        ..0x10_0000 => format!("{limit} bytes"),
        _ => format!("{} MiB", limit >> 20),
    };
    io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {size} for its kind"))
}

struct Limited<R> {
    inner: R,
    read: u64,
    limit: u64,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.read += count as u64;
        if self.read > self.limit { Err(too_large(self.limit)) } else { Ok(count) }
    }
}

struct Gunzip {
    decoder: MultiGzDecoder<Limited<Stream>>,
    unpacked: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |cause: io::Error| {
            io::Error::new(cause.kind(), format!("the gzip data is cut off or damaged ({cause})"))
        };
        let count = self.decoder.read(buffer).map_err(damaged)?;
        self.unpacked += count as u64;
        check_expansion(self.decoder.get_ref().read, self.unpacked)?;
        Ok(count)
    }
}
