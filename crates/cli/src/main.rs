//! The `faultrank` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    faultrank_cli::run(std::env::args_os().collect()).into()
}
