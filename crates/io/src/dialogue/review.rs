//! The dialogue about a classifier's labels.

use std::io;

use faultrank_core::Columns;
use faultrank_inputs::audit::{Error, Question, Reply, Reviewer, Verdict};
use faultrank_isonoise::Label;
use faultrank_tables::{Ids, listed};

use super::console::{Console, Key};

const HELP: &str = "Type p if the label is right and passes, f if it is wrong and fails, or the right \
                    class.\nu: unsure, skip it   b: back to the previous question   q: quit";

/// A person as a [`Reviewer`] of a classifier's labels.
///
/// It shows neither how doubtful a label is nor whether the row was drawn at random, so that the
/// answers which give the estimate are as careful as the others.
pub struct ReviewDialogue<'a> {
    console: Console<'a>,
    ids: &'a Ids,
    classes: &'a Columns,
    texts: &'a [String],
}

/// The reply to "is that right?".
enum Step {
    Done(Reply),
    AskForClass,
}

impl<'a> ReviewDialogue<'a> {
    /// `texts` has each row's text to show with its question, or is empty.
    pub fn new(
        console: Console<'a>,
        ids: &'a Ids,
        classes: &'a Columns,
        texts: &'a [String],
    ) -> Self {
        Self { console, ids, classes, texts }
    }

    fn converse(&mut self, question: &Question) -> io::Result<Reply> {
        let prefix = if self.ids.names().is_some() { "" } else { "Row " };
        let id = self.ids.get(question.row);
        let label = self.class_name(question.given);
        self.console.start_question(HELP)?;
        self.console.show(&format!("{prefix}{id}:  labelled {label}"))?;
        for line in self.texts.get(question.row).into_iter().flat_map(|text| text.lines()) {
            self.console.show(&format!("  | {line}"))?;
        }

        let classes = self.classes;
        let parse = |text: &str| match (text.parse(), Key::of(text)) {
            (Ok(Label::Pass), _) => {
                Some(Step::Done(Reply::Verdict(Verdict::Class(question.given))))
            }
            (Ok(Label::Fail), _) => Some(Step::AskForClass),
            (_, Some(key)) => Some(Step::Done(reply_to(key))),
            _ => parse_verdict(text, classes).map(Step::Done),
        };
        match self.console.ask("is that right? [p/f/u/b/q]", HELP, parse)? {
            Some(Step::Done(reply)) => Ok(reply),
            Some(Step::AskForClass) => self.ask_for_class(question),
            None => Ok(Reply::Stop),
        }
    }

    /// Here a class's name comes before a key, so that every class can be typed.
    fn ask_for_class(&mut self, question: &Question) -> io::Result<Reply> {
        let classes = self.classes;
        let suggested = Some(question.suggested).filter(|&class| class != question.given);
        let default = suggested.map(|class| format!("Enter: {}; ", self.class_name(class)));
        let prompt =
            format!("which class? [{}{}; u]", default.unwrap_or_default(), Verdict::NO_CLASS);
        let names: Vec<String> = (0..classes.len()).map(|class| self.class_name(class)).collect();
        let help = format!("The classes are {}.", listed(&names));
        let parse = |text: &str| match text {
            "" => suggested.map(|class| Reply::Verdict(Verdict::Class(class))),
            _ => parse_verdict(text, classes).or_else(|| Key::of(text).map(reply_to)),
        };
        Ok(self.console.ask(&prompt, &help, parse)?.unwrap_or(Reply::Stop))
    }

    fn class_name(&self, class: usize) -> String {
        if self.classes.is_named() { self.classes.name(class).into() } else { class.to_string() }
    }
}

fn parse_verdict(text: &str, classes: &Columns) -> Option<Reply> {
    Verdict::parse(text, classes).ok().map(Reply::Verdict)
}

fn reply_to(key: Key) -> Reply {
    match key {
        Key::Unsure => Reply::Verdict(Verdict::Unsure),
        Key::Back => Reply::Back,
        Key::Quit => Reply::Stop,
    }
}

impl Reviewer for ReviewDialogue<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        self.converse(question).map_err(Error::custom)
    }
}
