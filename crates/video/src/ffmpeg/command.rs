//! An FFmpeg process: its command line, its output and its log.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use crate::Error;

/// A command line that is being put together.
pub(super) struct Ffmpeg(pub(super) Command);

impl Ffmpeg {
    pub(super) fn new() -> Self {
        let mut command = Command::new(program());
        command.args(["-nostdin", "-hide_banner", "-loglevel", "repeat+level+warning"]);
        command.args(["-filter_threads", "1"]).env("AV_LOG_FORCE_NOCOLOR", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        Self(command)
    }

    pub(super) fn args<const N: usize>(&mut self, arguments: [&str; N]) -> &mut Self {
        self.0.args(arguments);
        self
    }

    /// The prefix keeps any name from being read as an option or a URL.
    pub(super) fn file(&mut self, path: &Path) -> &mut Self {
        let mut argument = OsString::from("file:");
        argument.push(path);
        self.0.arg(argument);
        self
    }

    /// Adds a clip to read. The whitelist keeps a playlist that poses as a clip from opening URLs.
    /// Each decoder gets one thread, since several clips are decoded at once.
    pub(super) fn input(&mut self, path: &Path) -> &mut Self {
        self.args(["-protocol_whitelist", "file", "-threads", "1"]);
        self.args(["-max_pixels", "67108864", "-i"]).file(path)
    }

    /// Starts an output of an input's upright RGB frames, none dropped or doubled to keep a rate.
    pub(super) fn frames_of(&mut self, input: usize, size: Option<(usize, usize)>) -> &mut Self {
        // A capital V passes over cover art.
        self.args(["-map", &format!("{input}:V:0"), "-fps_mode", "passthrough"]);
        if let Some((width, height)) = size {
            self.args(["-vf", &format!("scale={width}:{height}:flags=bilinear")]);
        }
        self.args(["-pix_fmt", "rgb24", "-threads", "1"])
    }

    pub(super) fn spawn(&mut self) -> Result<Running, Error> {
        // A file, since a full pipe would stall FFmpeg.
        let log = tempfile::tempfile().map_err(Error::scratch)?;
        self.0.stderr(log.try_clone().map_err(Error::scratch)?);
        Ok(Running { child: self.0.spawn().map_err(unusable)?, log })
    }
}

/// A process that ends when this is dropped.
pub(super) struct Running {
    pub(super) child: Child,
    log: File,
}

impl Running {
    pub(super) fn output(&mut self) -> BufReader<std::process::ChildStdout> {
        BufReader::new(self.child.stdout.take().expect("it is piped, and taken once"))
    }

    /// Waits for the end, and gives how it ended and the lines of its log.
    pub(super) fn finish(&mut self) -> Result<(ExitStatus, impl Iterator<Item = String>), Error> {
        let status = self.child.wait().map_err(unusable)?;
        self.log.rewind().map_err(Error::scratch)?;
        let lines = BufReader::new(&self.log).split(b'\n').map_while(Result::ok);
        Ok((status, lines.map(|line| String::from_utf8_lossy(&line).into_owned())))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if the process has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn program() -> PathBuf {
    std::env::var_os("FAULTRANK_FFMPEG").unwrap_or_else(|| "ffmpeg".into()).into()
}

pub(super) fn unusable(reason: impl ToString) -> Error {
    Error::Ffmpeg { program: program(), reason: reason.to_string() }
}

/// A clip's size in bytes, or why it is not a file. FFmpeg would wait forever on a named pipe.
pub(crate) fn file_size(path: &Path) -> Result<u64, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err("it is not a file".into()) }
}
