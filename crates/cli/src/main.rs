//! The `faultrank` command.

mod allocator;

use std::process::ExitCode;

fn main() -> ExitCode {
    allocator::keep_freed_memory();
    faultrank_cli::run(std::env::args_os().collect()).into()
}
