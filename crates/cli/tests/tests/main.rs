//! Tests of `faultrank tests`.

#[cfg(unix)]
mod action;
mod commands;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod recipes;
#[cfg(unix)]
mod runners;
mod selecting;

use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder in which commands run.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// A command, given as words with spaces between them.
    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = match words.next().unwrap() {
            "faultrank" => Command::new(env!("CARGO_BIN_EXE_faultrank")),
            program => Command::new(program),
        };
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Commits everything to a repository, which is made if need be.
    fn commit(&self) {
        let commit = "git -c user.name=t -c user.email=t@example.com commit -qm.";
        for line in ["git init -q", "git add .", commit] {
            assert!(self.command(line).status().unwrap().success());
        }
    }

    /// Runs `faultrank tests …`, and returns its standard output and error.
    #[track_caller]
    fn run(&self, arguments: &str) -> (String, String) {
        let output = self.command(&format!("faultrank tests {arguments}")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        texts(output)
    }

    /// Runs `faultrank tests …`, which must fail, and returns its message.
    #[track_caller]
    fn refuse(&self, arguments: &str) -> String {
        let output = self.command(&format!("faultrank tests {arguments}")).output().unwrap();
        assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{output:?}");
        texts(output).1
    }
}

fn texts(output: Output) -> (String, String) {
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// A report in which each test takes a second, and those with `!` before their name fail.
fn report(tests: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let case = |test: &str| match test.strip_prefix('!') {
        Some(name) => format!("<testcase name='{name}' time='1'><failure/></testcase>\n"),
        None => format!("<testcase name='{test}' time='1'/>\n"),
    };
    let cases: String = tests.into_iter().map(|test| case(test.as_ref())).collect();
    format!("<testsuite>\n{cases}</testsuite>\n")
}

/// One column of a CSV table without quotes before it.
fn column(table: &str, column: usize) -> Vec<&str> {
    table.lines().skip(1).map(|line| line.split(',').nth(column).unwrap()).collect()
}
