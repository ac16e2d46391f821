//! A list of items that are shown as they are: a picture or a text, with remarks and related items.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::format::shortened;

/// The characters shown of a card's own text, and of each related item's.
pub(crate) const TEXT_LENGTH: usize = 600;
pub(crate) const RELATED_TEXT_LENGTH: usize = 140;

/// Cards, one below the other.
#[derive(Clone, Debug, Template)]
#[template(path = "cards.html", whitespace = "suppress")]
pub(crate) struct Cards {
    pub(crate) cards: Vec<Card>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Card {
    pub(crate) heading: String,
    /// A key figure beside the heading.
    pub(crate) figure: String,
    pub(crate) item: Option<Tile>,
    pub(crate) remarks: Vec<String>,
    pub(crate) related_title: String,
    pub(crate) related: Vec<Tile>,
}

/// One item, with a caption.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    name: String,
    caption: String,
    text: String,
    /// A `data:` URL without its start, or empty.
    picture: String,
}

impl Tile {
    /// A long `text` is cut to `length` characters.
    pub(crate) fn new(
        name: &str,
        caption: String,
        text: &str,
        picture: Option<&[u8]>,
        length: usize,
    ) -> Self {
        let end = text.char_indices().nth(length).map(|(end, _)| end);
        let text = end.map_or_else(|| text.into(), |end| format!("{}…", &text[..end]));
        Self {
            name: shortened(name, 60),
            caption,
            text,
            picture: picture.map(data_url).unwrap_or_default(),
        }
    }
}

/// What follows `data:image/` in the URL of a PNG or JPEG file.
fn data_url(file: &[u8]) -> String {
    let kind = if file.starts_with(b"\xff\xd8") { "jpeg" } else { "png" };
    format!("{kind};base64,{}", BASE64_STANDARD.encode(file))
}
