//! Reading a person's replies, with the keys that every dialogue shares.

use std::io::{self, BufRead, Read, Write};

use faultrank_core::text::harmless;

/// Replies that mean nothing, in a row, before input is taken to be a stray pipe.
const MAX_RETRIES: usize = 20;
const MAX_REPLY_BYTES: u64 = 1024;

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

/// Where a person reads questions and types replies.
pub struct Console<'a> {
    replies: Box<dyn BufRead + 'a>,
    screen: Box<dyn Write + 'a>,
    echoes: bool,
    has_shown_help: bool,
}

impl<'a> Console<'a> {
    /// A console that writes to `screen`, and takes a line of `replies` for each question.
    pub fn new(replies: impl BufRead + 'a, screen: impl Write + 'a) -> Self {
        Self {
            replies: Box::new(replies),
            screen: Box::new(screen),
            echoes: false,
            has_shown_help: false,
        }
    }

    /// Sets whether each reply is copied to the screen. A terminal shows what is typed by itself,
    /// but a pipe does not.
    #[must_use]
    pub fn echoing(self, echoes: bool) -> Self {
        Self { echoes, ..self }
    }

    /// Shows one line, which may hold a user's text.
    pub(super) fn show(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.screen, "{}", harmless(line))
    }

    /// Leaves a blank line before a question, and shows `help` before the first.
    pub(super) fn start_question(&mut self, help: &str) -> io::Result<()> {
        if !self.has_shown_help {
            self.has_shown_help = true;
            writeln!(self.screen, "{help}")?;
        }
        writeln!(self.screen)
    }

    /// Asks until `parse` takes a reply, showing `help` after any that it does not. `None` at the end
    /// of input.
    pub(super) fn ask<T>(
        &mut self,
        prompt: &str,
        help: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> io::Result<Option<T>> {
        for _ in 0..MAX_RETRIES {
            write!(self.screen, "{} ", harmless(prompt))?;
            self.screen.flush()?;
            let mut line = Vec::new();
            if self.replies.by_ref().take(MAX_REPLY_BYTES).read_until(b'\n', &mut line)? == 0 {
                writeln!(self.screen)?;
                return Ok(None);
            }
            let line = String::from_utf8_lossy(&line);
            if self.echoes {
                self.show(line.trim())?;
            }
            if let Some(reply) = parse(line.trim()) {
                return Ok(Some(reply));
            }
            writeln!(self.screen, "{help}")?;
        }
        Err(io::Error::other(format!("{MAX_RETRIES} replies in a row were not p, f, u, b or q")))
    }
}
