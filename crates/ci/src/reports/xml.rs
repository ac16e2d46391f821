//! Walks the elements of a report in XML.

use std::borrow::Cow;
use std::path::Path;

use faultrank_history::Run;
use faultrank_io::{Error, Place};
use faultrank_tables::number::{Mark, evidence, number};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

const MAX_DEPTH: usize = 256;

/// A file of XML.
#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
}

/// The start of an element.
pub(super) struct Element<'a> {
    document: Document<'a>,
    start: BytesStart<'a>,
    offset: u64,
    /// The number of elements around it.
    pub(super) depth: usize,
}

/// A duration as it was written. Some producers write it as their locale does, which only the
/// whole file can show.
#[derive(Default)]
pub(super) struct Seconds {
    text: String,
    offset: u64,
}

/// Text in its declared encoding. Stray bytes are replaced, since captured output often has some.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if let Cow::Owned(lossy) = &text
        && let Ok(Event::Decl(declaration)) = Reader::from_str(lossy).read_event()
        && let Some(Ok(label)) = declaration.encoding()
        && let Some(encoding) = encoding_rs::Encoding::for_label(label.as_bytes())
    {
        return encoding.output_encoding().decode_without_bom_handling(bytes).0;
    }
    text
}

impl<'a> Document<'a> {
    /// The name of the outermost element.
    pub(super) fn root(self) -> Result<String, Error> {
        let mut root = String::new();
        self.walk_while(&mut |element| {
            element.name().clone_into(&mut root);
            Ok(false)
        })?;
        Ok(root)
    }

    /// Hands `visit` each element in turn.
    pub(super) fn walk(
        self,
        mut visit: impl FnMut(&Element<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.walk_while(&mut |element| visit(element).map(|()| true))
    }

    fn walk_while(
        self,
        visit: &mut dyn FnMut(&Element<'_>) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let mut reader = Reader::from_str(self.text);
        let (mut depth, mut has_root) = (0, false);
        loop {
            let offset = reader.buffer_position();
            let event =
                reader.read_event().map_err(|e| self.malformed(reader.error_position(), e))?;
            let has_content = matches!(event, Event::Start(_));
            match event {
                Event::Start(start) | Event::Empty(start) => {
                    has_root = true;
                    if !visit(&Element { document: self, start, offset, depth })? {
                        return Ok(());
                    }
                    depth += usize::from(has_content);
                    if depth > MAX_DEPTH {
                        let message = "elements nest over the limit of 256 deep";
                        return Err(self.place(offset).invalid(message));
                    }
                }
                Event::End(_) => depth = depth.saturating_sub(1),
                Event::Text(text) if depth == 0 && !text.trim().is_empty() => {
                    let start = offset + (text.len() - text.trim_start().len()) as u64;
                    return Err(self.malformed(start, "there is text outside the root"));
                }
                Event::Eof if has_root && depth == 0 => return Ok(()),
                Event::Eof => {
                    let end = self.text.trim_end().len() as u64;
                    return Err(self.malformed(end, "it ends before its root element does"));
                }
                _ => {}
            }
        }
    }

    /// Reads the file's durations, which are in the attribute `name`.
    pub(super) fn durations(
        self,
        times: &[Seconds],
        name: &str,
    ) -> Result<Vec<Option<f64>>, Error> {
        let mut marks = times.iter().map(|time| evidence(&time.text));
        let mark = marks.find(|&mark| mark != Mark::Unknown).unwrap_or(Mark::Unknown);
        let read = |Seconds { text, offset }: &Seconds| {
            let refuse = |expected| self.place(*offset).column(name).unexpected(text, expected);
            let seconds = number(text.trim_end_matches('s'), mark).map_err(refuse)?;
            if seconds > Run::MAX_DURATION {
                return Err(refuse("at most 1e15 seconds"));
            }
            Ok((seconds >= 0.0).then_some(seconds))
        };
        times.iter().map(read).collect()
    }

    fn place(self, offset: u64) -> Place {
        let before = self.text.bytes().take(offset as usize);
        Place::file(self.path).line(1 + before.filter(|&byte| byte == b'\n').count())
    }

    fn malformed(self, offset: u64, cause: impl std::fmt::Display) -> Error {
        let advice = "check that the test run finished writing it";
        self.place(offset).invalid(format!("the report is malformed or cut off: {cause}; {advice}"))
    }
}

impl Element<'_> {
    pub(super) fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// The values of these attributes. One that is absent is empty.
    pub(super) fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Cow<'_, str>; N], Error> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.start.attributes() {
            let attribute = attribute.map_err(|e| self.document.malformed(self.offset, e))?;
            if let Some(at) = names.iter().position(|&name| name == attribute.key.into_inner()) {
                let value = attribute.normalized_value(XmlVersion::Explicit1_0);
                values[at] = value.map_err(|e| self.document.malformed(self.offset, e))?;
            }
        }
        Ok(values)
    }

    /// One of its attributes, for [`Document::durations`].
    pub(super) fn seconds(&self, text: &str) -> Seconds {
        Seconds { text: text.trim().into(), offset: self.offset }
    }

    pub(super) fn place(&self) -> Place {
        self.document.place(self.offset)
    }
}
