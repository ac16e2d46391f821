//! Text for a person at a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use faultrank::io::dialogue::Console;
pub(crate) use faultrank_core::text::harmless;

/// Writes `kind: message` to standard error.
pub(crate) fn tell(kind: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(harmless).collect();
    // If standard error is closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n  "));
}

/// Asks on standard error, since standard output is for the result.
pub(crate) fn console() -> Console<'static> {
    Console::new(io::stdin().lock(), io::stderr()).echoing(!io::stdin().is_terminal())
}
