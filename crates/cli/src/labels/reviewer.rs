//! The dialogue about a classifier's labels.

use std::io::{self, Write};

use faultrank::Columns;
use faultrank::inputs::audit::{Error, Question, Reply, Reviewer, Verdict};
use faultrank::isonoise::Label;
use faultrank::tables::{Ids, listed};

use super::prompt::{Key, ask};
use crate::terminal::harmless;

const HELP: &str = "Type p if the label is right and passes, f if it is wrong and fails, or the right \
                    class.\nu: unsure, skip it   b: back to the previous question   q: quit";

/// Asks on standard error and reads standard input.
///
/// It shows neither how doubtful a label is nor whether the row was drawn at random, so that the
/// answers which give the estimate are as careful as the others.
pub(super) struct Person<'a> {
    ids: &'a Ids,
    classes: &'a Columns,
    /// Each row's text, or none at all.
    texts: &'a [String],
    has_seen_help: bool,
}

/// The reply to "is that right?".
enum Step {
    Done(Reply),
    AskForClass,
}

impl<'a> Person<'a> {
    pub(super) fn new(ids: &'a Ids, classes: &'a Columns, texts: &'a [String]) -> Self {
        Self { ids, classes, texts, has_seen_help: false }
    }

    fn converse(&mut self, question: &Question) -> io::Result<Reply> {
        let mut screen = io::stderr();
        if !std::mem::replace(&mut self.has_seen_help, true) {
            writeln!(screen, "{HELP}")?;
        }
        let (id, label) = (self.ids.get(question.row), self.name(question.given));
        let row = if self.ids.names().is_some() { "" } else { "Row " };
        writeln!(screen, "\n{}", harmless(&format!("{row}{id}:  labelled {label}")))?;
        for line in self.texts.get(question.row).into_iter().flat_map(|text| text.lines()) {
            writeln!(screen, "  | {}", harmless(line))?;
        }

        let understand = |text: &str| match (text.parse(), Key::of(text)) {
            (Ok(Label::Pass), _) => {
                Some(Step::Done(Reply::Verdict(Verdict::Class(question.given))))
            }
            (Ok(Label::Fail), _) => Some(Step::AskForClass),
            (_, Some(key)) => Some(Step::Done(reply_to(key))),
            _ => self.verdict(text).map(Step::Done),
        };
        match ask("is that right? [p/f/u/b/q]", HELP, understand)? {
            Some(Step::Done(reply)) => Ok(reply),
            Some(Step::AskForClass) => self.ask_for_class(question),
            None => Ok(Reply::Stop),
        }
    }

    /// Here a class's name comes before a key, so that every class can be typed.
    fn ask_for_class(&self, question: &Question) -> io::Result<Reply> {
        let suggested = Some(question.suggested).filter(|&class| class != question.given);
        let default = suggested.map(|class| format!("Enter: {}; ", self.name(class)));
        let prompt =
            format!("which class? [{}{}; u]", default.unwrap_or_default(), Verdict::NO_CLASS);
        let names: Vec<String> = (0..self.classes.len()).map(|class| self.name(class)).collect();
        let help = format!("The classes are {}.", harmless(&listed(&names)));
        let understand = |text: &str| match text {
            "" => suggested.map(|class| Reply::Verdict(Verdict::Class(class))),
            _ => self.verdict(text).or_else(|| Key::of(text).map(reply_to)),
        };
        Ok(ask(&prompt, &help, understand)?.unwrap_or(Reply::Stop))
    }

    fn verdict(&self, text: &str) -> Option<Reply> {
        Verdict::parse(text, self.classes).ok().map(Reply::Verdict)
    }

    fn name(&self, class: usize) -> String {
        if self.classes.is_named() { self.classes.name(class).into() } else { class.to_string() }
    }
}

fn reply_to(key: Key) -> Reply {
    match key {
        Key::Unsure => Reply::Verdict(Verdict::Unsure),
        Key::Back => Reply::Back,
        Key::Quit => Reply::Stop,
    }
}

impl Reviewer for Person<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        self.converse(question).map_err(Error::custom)
    }
}
