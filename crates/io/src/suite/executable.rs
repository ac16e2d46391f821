//! Runs a real program on a test's inputs.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use faultrank_isonoise::{Number, Program};
use faultrank_tables::quoted;
use subprocess::{Exec, Job, Process, Redirection};

/// The most that a program may print, in bytes.
const MAX_OUTPUT: usize = 4096;

/// Far above any real use, and safe to add to the present time.
const MAX_TIME_LIMIT: Duration = Duration::from_secs(1 << 24);

/// The programs that are running now, for [`Executable::kill_all`].
static RUNNING: Mutex<Vec<Process>> = Mutex::new(Vec::new());

/// A program to run without a shell, with a time limit and a cap of 4 KiB on its output.
///
/// It gets the inputs as one line of standard input, with spaces between them. An argument `{}` is
/// also replaced by the inputs, one argument each. It must print one number, or `yes` or `true`
/// for 1 and `no` or `false` for 0, and exit with status 0. Its standard error is discarded.
///
/// This is no sandbox: the program has your rights, and is given arbitrary numbers.
#[derive(Clone, Debug)]
pub struct Executable {
    program: OsString,
    arguments: Vec<OsString>,
    time_limit: Duration,
}

/// Why a run gave no number.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum RunError {
    #[error("cannot run `{}`: {cause}", program.display())]
    Start { program: OsString, cause: io::Error },

    #[error("`{command}` is not a command; give a program, and close every quote")]
    NotACommand { command: String },

    #[error("it was stopped at its time limit of {limit:?}")]
    TimedOut { limit: Duration },

    #[error("it was stopped after printing over {MAX_OUTPUT} bytes")]
    Flooded,

    #[error("it ended with {status}")]
    Crashed { status: String },

    #[error("it printed {}, where one number was expected", quoted(output))]
    NotANumber { output: String },
}

impl RunError {
    /// Never: a run has no progress to cancel.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

faultrank_core::into_core_error!(RunError);

impl Executable {
    /// A command as it is typed: quotes group words, and nothing is expanded. The path of a file is
    /// taken whole. On Windows a backslash separates folders, and escapes nothing.
    ///
    /// # Errors
    /// If it is blank, or a quote is not closed.
    pub fn parse(command: &str) -> Result<Self, RunError> {
        let is_path = std::path::Path::new(command).is_file();
        let words =
            if is_path { Some(vec![command.into()]) } else { words(command, cfg!(windows)) };
        match words.as_deref() {
            Some([program, arguments @ ..]) => Ok(Self::new(program, arguments)),
            _ => Err(RunError::NotACommand { command: command.into() }),
        }
    }

    /// A program and its arguments, with a time limit of 2 seconds a run.
    pub fn new(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { program: program.into(), arguments, time_limit: Duration::from_secs(2) }
    }

    /// Sets how long a run may take. After that it is killed, on Unix with all that it started.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: limit.min(MAX_TIME_LIMIT), ..self }
    }

    /// Runs it once.
    ///
    /// # Errors
    /// If it cannot be started, crashes, takes too long, or prints anything but one number.
    pub fn output(&self, inputs: &[Number]) -> Result<Number, RunError> {
        let mut job = self.start(inputs).map_err(|cause| self.failure(cause))?;
        let printed = self.finish(&mut job);
        kill(&job.processes[0]);
        running().retain(|process| process.pid() != job.pid());

        let output = String::from_utf8_lossy(&printed?).trim().to_owned();
        match output.to_lowercase().as_str() {
            "yes" | "true" => Ok(1.into()),
            "no" | "false" => Ok(0.into()),
            number => number.parse().map_err(|_| RunError::NotANumber { output }),
        }
    }

    /// Kills every program that is running, and makes any later run wait for ever. Call it on an
    /// interrupt, just before exiting: each program has a process group of its own, which Ctrl-C
    /// does not reach.
    pub fn kill_all() {
        let running = running();
        running.iter().for_each(kill);
        // The lock stays held, so that nothing more starts.
        std::mem::forget(running);
    }

    fn start(&self, inputs: &[Number]) -> io::Result<Job> {
        let words: Vec<String> = inputs.iter().map(Number::to_string).collect();
        let mut exec = Exec::cmd(&self.program);
        for argument in &self.arguments {
            exec = if argument == "{}" { exec.args(&words) } else { exec.arg(argument) };
        }
        #[cfg(unix)]
        let exec = subprocess::ExecExt::setpgid(exec);
        let exec = exec.stdin(words.join(" ") + "\n");

        let mut running = running();
        let job = exec.stdout(Redirection::Pipe).stderr(Redirection::Null).start()?;
        running.push(job.processes[0].clone());
        Ok(job)
    }

    fn finish(&self, job: &mut Job) -> Result<Vec<u8>, RunError> {
        let started = Instant::now();
        let pipes = job.communicate().map_err(|cause| self.failure(cause))?;
        let printed = pipes.limit_size(MAX_OUTPUT + 1).limit_time(self.time_limit).read();
        let (printed, _) = printed.map_err(|cause| self.failure(cause))?;
        if printed.len() > MAX_OUTPUT {
            return Err(RunError::Flooded);
        }
        let status = job.wait_timeout(self.time_limit.saturating_sub(started.elapsed()));
        match status.map_err(|cause| self.failure(cause))? {
            Some(status) if status.success() => Ok(printed),
            Some(status) => Err(RunError::Crashed { status: status.to_string() }),
            None => Err(RunError::TimedOut { limit: self.time_limit }),
        }
    }

    fn failure(&self, cause: io::Error) -> RunError {
        match cause.kind() {
            ErrorKind::TimedOut => RunError::TimedOut { limit: self.time_limit },
            _ => RunError::Start { program: self.program.clone(), cause },
        }
    }
}

impl Program for Executable {
    fn run(&self, inputs: &[Number]) -> Result<Option<Number>, faultrank_isonoise::Error> {
        match self.output(inputs) {
            Err(error @ RunError::Start { .. }) => Err(faultrank_isonoise::Error::custom(error)),
            output => Ok(output.ok()),
        }
    }
}

fn running() -> MutexGuard<'static, Vec<Process>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does nothing to a process that has been waited for. A failure means that it has just ended.
fn kill(process: &Process) {
    #[cfg(unix)]
    let _ = subprocess::unix::ProcessExt::send_signal_group(process, 9);
    let _ = process.kill();
}

fn words(command: &str, keeps_backslashes: bool) -> Option<Vec<String>> {
    // No command holds a NUL, so one can stand in for a backslash while the words are split.
    let hidden = if keeps_backslashes { command.replace('\\', "\0") } else { command.to_owned() };
    Some(shlex::split(&hidden)?.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_backslash_is_kept_on_windows_and_escapes_elsewhere() {
        let words = |command, on_windows| super::words(command, on_windows).unwrap();
        assert_eq!(
            words(r#"tools\prog.exe "C:\a b\" {}"#, true),
            [r"tools\prog.exe", r"C:\a b\", "{}"]
        );
        assert_eq!(words(r"my\ prog x", false), ["my prog", "x"]);
    }
}
