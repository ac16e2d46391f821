//! Reading replies at the terminal, with the keys that every dialogue shares.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::terminal::harmless;

/// Replies that mean nothing, in a row, before input is taken to be a stray pipe.
const MAX_RETRIES: usize = 20;

/// The replies that are no answer.
pub(super) enum Key {
    Unsure,
    Back,
    Quit,
}

impl Key {
    pub(super) fn of(reply: &str) -> Option<Self> {
        match reply.to_lowercase().as_str() {
            "u" | "unsure" | "s" | "skip" => Some(Self::Unsure),
            "b" | "back" => Some(Self::Back),
            "q" | "quit" => Some(Self::Quit),
            _ => None,
        }
    }
}

/// Asks on standard error until `understand` takes a line of standard input, showing `help` after
/// any that it does not. `None` at the end of input.
pub(super) fn ask<T>(
    prompt: &str,
    help: &str,
    understand: impl Fn(&str) -> Option<T>,
) -> io::Result<Option<T>> {
    let mut screen = io::stderr();
    for _ in 0..MAX_RETRIES {
        write!(screen, "{} ", harmless(prompt))?;
        let mut line = Vec::new();
        let is_end = io::stdin().lock().take(1024).read_until(b'\n', &mut line)? == 0;
        let line = String::from_utf8_lossy(&line);
        if is_end || !io::stdin().is_terminal() {
            writeln!(screen, "{}", harmless(line.trim()))?;
        }
        if is_end {
            return Ok(None);
        }
        if let Some(reply) = understand(line.trim()) {
            return Ok(Some(reply));
        }
        writeln!(screen, "{help}")?;
    }
    Err(io::Error::other(format!("{MAX_RETRIES} replies in a row were not p, f, u, b or q")))
}
