//! A report as a sequence of blocks.

use askama::Template;

use crate::cards::{Card, Cards};
use crate::chart::Chart;
use crate::format::printable;
use crate::table::Table;

/// Charts are drawn twice, so that their text is the same size on a desk and on a phone.
const WIDTHS: [f64; 2] = [860.0, 340.0];

/// One HTML page. Each method adds a block below the last.
#[derive(Clone, Debug, Template)]
#[template(path = "page.html", whitespace = "minimize")]
pub struct Page {
    title: String,
    subtitle: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Section(String),
    Subsection(String),
    Paragraph(String),
    Note(String),
    Code(String),
    List(Vec<String>),
    Headlines(Vec<Headline>),
    Table(Table),
    Cards(Cards),
    Figure { wide: String, narrow: String, caption: String },
}

/// A key figure, shown large, with the words that say what it is.
#[derive(Clone, Debug)]
pub struct Headline {
    value: String,
    label: String,
}

impl Headline {
    /// Such as `("0.92", "mean APFD")`.
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }
}

impl Page {
    /// A page with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), subtitle: String::new(), blocks: Vec::new() }
    }

    /// Sets the line below the title, which says what data the page is about.
    pub fn subtitle(&mut self, text: impl Into<String>) -> &mut Self {
        self.subtitle = text.into();
        self
    }

    /// Starts a section.
    pub fn section(&mut self, heading: impl Into<String>) -> &mut Self {
        self.add(Block::Section(heading.into()))
    }

    /// Starts a part of a section.
    pub fn subsection(&mut self, heading: impl Into<String>) -> &mut Self {
        self.add(Block::Subsection(heading.into()))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Paragraph(text.into()))
    }

    /// Adds a caveat that the reader should not miss.
    pub fn note(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Note(text.into()))
    }

    /// Adds lines in a fixed-width font.
    pub fn code(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Code(text.into()))
    }

    /// Adds a bulleted list.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.add(Block::List(items.into_iter().map(Into::into).collect()))
    }

    /// Adds a row of key figures.
    pub fn headlines(&mut self, headlines: impl IntoIterator<Item = Headline>) -> &mut Self {
        self.add(Block::Headlines(headlines.into_iter().collect()))
    }

    /// Adds a table.
    pub(crate) fn table(&mut self, table: Table) -> &mut Self {
        self.add(Block::Table(table))
    }

    pub(crate) fn cards(&mut self, cards: Vec<Card>) -> &mut Self {
        self.add(Block::Cards(Cards { cards }))
    }

    /// Adds a chart, with a caption that says how to read it.
    pub fn figure(&mut self, chart: &dyn Chart, caption: impl Into<String>) -> &mut Self {
        let caption = caption.into();
        let [wide, narrow] = WIDTHS.map(|width| chart.draw(width).to_inline_svg(&caption));
        self.add(Block::Figure { wide, narrow, caption })
    }

    /// The whole HTML document.
    pub fn to_html(&self) -> String {
        printable(&self.to_string())
    }

    fn add(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }
}
