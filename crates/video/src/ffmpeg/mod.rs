//! Running the `ffmpeg` program.

mod sample;
mod stream;

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub(crate) use sample::{batches, sample_batch};
pub(crate) use stream::{Writer, each_frame, probe};

use crate::Error;

/// What came of reading a clip.
pub(crate) enum Outcome<T> {
    Sound(T),
    /// It gave frames, and this complaint.
    Damaged(T, String),
    Unreadable(String),
}

impl<T> Outcome<T> {
    fn new(value: Option<T>, complaint: Option<String>) -> Self {
        match (value, complaint) {
            (Some(value), None) => Self::Sound(value),
            (Some(value), Some(complaint)) => Self::Damaged(value, complaint),
            (None, complaint) => Self::Unreadable(complaint.unwrap_or("it has no frames".into())),
        }
    }
}

/// A command line that is being put together.
struct Ffmpeg(Command);

impl Ffmpeg {
    fn new() -> Self {
        let mut command = Command::new(program());
        command.args(["-nostdin", "-hide_banner", "-loglevel", "repeat+level+warning"]);
        command.args(["-filter_threads", "1"]).env("AV_LOG_FORCE_NOCOLOR", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        Self(command)
    }

    fn args<const N: usize>(&mut self, arguments: [&str; N]) -> &mut Self {
        self.0.args(arguments);
        self
    }

    /// The prefix keeps any name from being read as an option or a URL.
    fn file(&mut self, path: &Path) -> &mut Self {
        let mut argument = OsString::from("file:");
        argument.push(path);
        self.0.arg(argument);
        self
    }

    /// The whitelist also binds a playlist that poses as a clip. Clips, not frames, share the cores.
    fn input(&mut self, path: &Path) -> &mut Self {
        self.args(["-protocol_whitelist", "file", "-threads", "1"]);
        self.args(["-max_pixels", "67108864", "-i"]).file(path)
    }

    /// Starts an output of an input's upright RGB frames, none dropped or doubled to keep a rate.
    fn frames_of(&mut self, input: usize, size: Option<(usize, usize)>) -> &mut Self {
        // A capital V passes over cover art.
        self.args(["-map", &format!("{input}:V:0"), "-fps_mode", "passthrough"]);
        if let Some((width, height)) = size {
            self.args(["-vf", &format!("scale={width}:{height}:flags=bilinear")]);
        }
        self.args(["-pix_fmt", "rgb24", "-threads", "1"])
    }

    fn spawn(&mut self) -> Result<Running, Error> {
        // A file, since a full pipe would stall FFmpeg.
        let log = tempfile::tempfile().map_err(Error::scratch)?;
        self.0.stderr(log.try_clone().map_err(Error::scratch)?);
        Ok(Running { child: self.0.spawn().map_err(unusable)?, log })
    }
}

/// A process that ends when this is dropped.
struct Running {
    child: Child,
    log: File,
}

impl Running {
    fn output(&mut self) -> BufReader<std::process::ChildStdout> {
        BufReader::new(self.child.stdout.take().expect("it is piped, and taken once"))
    }

    /// Waits for the end, and gives the first complaint if there was one.
    fn finish(&mut self) -> Result<Option<String>, Error> {
        let status = self.child.wait().map_err(unusable)?;
        self.log.rewind().map_err(Error::scratch)?;
        let mut lines = BufReader::new(&self.log).split(b'\n').map_while(Result::ok);
        match lines.find_map(|line| complaint(&String::from_utf8_lossy(&line))) {
            Some(text) if text.starts_with("Unrecognized option") => Err(unusable(text)),
            Some(text) if text.starts_with("Unknown encoder") => Err(unusable(text)),
            None if !status.success() => Ok(Some(format!("FFmpeg ended with {status}"))),
            complaint => Ok(complaint),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if the process has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The text of a log line that tells of damage. FFmpeg conceals most damage and still succeeds.
fn complaint(line: &str) -> Option<String> {
    let after = |tag| line.split_once(tag).map(|(_, text)| text.trim());
    let is_corruption = |text: &&str| {
        ["corrupt decoded frame", "corrupt input packet", "Packet corrupt"]
            .iter()
            .any(|words| text.contains(words))
    };
    let error = ["[error] ", "[fatal] ", "[panic] "].into_iter().find_map(after);
    match error.or_else(|| after("[warning] ").filter(is_corruption))? {
        // This is about the timestamps of our own output, which has no use for them.
        text if text.contains("monotonically increasing dts") => None,
        text if text.contains("matches no streams") => Some("it holds no video".into()),
        text => Some(text.into()),
    }
}

fn program() -> PathBuf {
    std::env::var_os("FAULTRANK_FFMPEG").unwrap_or_else(|| "ffmpeg".into()).into()
}

fn unusable(reason: impl ToString) -> Error {
    Error::Ffmpeg { program: program(), reason: reason.to_string() }
}

/// A clip's size in bytes, or why it is not a file. FFmpeg would wait forever on a named pipe.
pub(crate) fn file_size(path: &Path) -> Result<u64, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err("it is not a file".into()) }
}
