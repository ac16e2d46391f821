//! `faultrank labels`, end to end.

mod audit;
mod check;
mod learn;
mod programs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

const SUITE: &str = include_str!("../../examples/postage.csv");

static CORRECT: LazyLock<String> = LazyLock::new(|| compiled("examples/postage.rs"));
static BUGGY: LazyLock<String> = LazyLock::new(|| compiled("examples/postage_buggy.rs"));
static UNRULY: LazyLock<String> = LazyLock::new(|| compiled("tests/labels/unruly.rs"));

/// Cargo builds no examples for a single test target, so the programs are compiled here.
fn compiled(source: &str) -> String {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let scratch = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let name =
        Path::new(source.file_stem().unwrap()).with_extension(std::env::consts::EXE_EXTENSION);
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--out-dir"]).arg(scratch.path()).arg(&source);
    assert!(rustc.status().unwrap().success());
    // Moved into place whole, since another test process may be running it.
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
    std::fs::rename(scratch.path().join(name), &program).unwrap();
    program.display().to_string()
}

/// A scratch folder that holds the example suite as `suite.csv`.
struct Desk(TempDir);

struct Ran {
    succeeded: bool,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("suite.csv", SUITE);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faultrank"));
        command.current_dir(self.0.path()).arg("labels").args(arguments);
        command
    }

    fn typing(&self, typed: &str, arguments: &[&str]) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        let output = command.write_stdin(typed).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            succeeded: output.status.success(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    fn succeeds(&self, arguments: &[&str]) -> Ran {
        let ran = self.typing("", arguments);
        assert!(ran.succeeded, "{}", ran.err);
        ran
    }

    fn refuses(&self, arguments: &[&str], message: &str) {
        let ran = self.typing("", arguments);
        assert!(!ran.succeeded && ran.err.contains(message), "{arguments:?}: {}", ran.err);
    }
}

/// The true label of each test of `postage_buggy` in a suite, as a table of answers.
fn true_answers(suite: &str) -> String {
    let answer = |(row, line): (usize, &str)| {
        let numbers: Vec<i64> = line.split(',').take(2).map(|cell| cell.parse().unwrap()).collect();
        format!("{row},{}\n", if numbers[0] > 50 && numbers[1] > 20 { "fail" } else { "pass" })
    };
    suite
        .lines()
        .skip(1)
        .enumerate()
        .map(answer)
        .fold("row,label\n".to_owned(), |all, line| all + &line)
}
