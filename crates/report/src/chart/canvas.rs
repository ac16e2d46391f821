//! Shapes in pixels, and their SVG.

use std::fmt;

use askama::Template;

use crate::format::{printable, shortened};

/// The pixels of the narrowest characters.
const NARROWEST: f64 = 4.2;

/// About how many pixels `text` takes on a [`Canvas`], in a wide sans-serif font.
pub(crate) fn text_width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '/' | '\'' | '|' => NARROWEST,
        'f' | 'r' | 't' | '-' | '(' | ')' | '[' | ']' => 5.1,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' | '\u{2e80}'.. => 12.5,
        '+' | '−' | '±' | '=' | '<' | '>' | '→' => 10.5,
        _ if character.is_uppercase() => 9.4,
        _ => 7.8,
    }
}

/// As much of `text` as fits in `room` pixels.
fn fitted(text: &str, room: f64) -> String {
    // The slack keeps a text whole in room that was worked out from its own width.
    let room = room + 0.01;
    let longest = shortened(text, (room / NARROWEST) as usize);
    let mut shorter = (1..=longest.chars().count()).rev().map(|length| shortened(&longest, length));
    shorter.find(|text| text_width(text) <= room).unwrap_or_default()
}

/// A colour by its role. Each has a light and a dark form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colour {
    /// One of eight colours that tell series apart; they repeat after that.
    Series(usize),
    /// Red: raises a score, or fails.
    Up,
    /// Blue: lowers a score, or passes.
    Down,
    /// Ordinary text.
    Text,
    /// Lesser text, and baselines to compare with.
    Muted,
    /// Grid lines.
    Grid,
    /// The background.
    Surface,
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Series(number) => return write!(f, "var(--s{})", number % 8),
            Self::Up => "up",
            Self::Down => "down",
            Self::Text => "text",
            Self::Muted => "muted",
            Self::Grid => "grid",
            Self::Surface => "surface",
        };
        write!(f, "var(--{name})")
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    /// Its left end.
    Start,
    /// Its middle.
    Middle,
    /// Its right end.
    End,
}

/// A drawing surface. Positions are (x, y) in pixels from the top left; later shapes are on top.
#[derive(Clone, Debug)]
pub struct Canvas {
    width: f64,
    height: f64,
    shapes: Vec<Shape>,
}

/// A shape just drawn on a [`Canvas`], to adjust.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    geometry: Geometry,
    colour: Colour,
    extras: Vec<(&'static str, String)>,
    tip: Option<String>,
}

#[derive(Clone, Debug)]
enum Geometry {
    Line(Vec<(f64, f64)>),
    Rectangle((f64, f64), (f64, f64)),
    Dot((f64, f64), f64),
    Text((f64, f64), String, Anchor),
}

#[derive(Template)]
#[template(path = "canvas.svg", whitespace = "suppress", escape = "html")]
struct Svg<'a> {
    canvas: &'a Canvas,
    /// For a screen reader, when the picture is part of a page that has the styles.
    label: Option<&'a str>,
}

impl Canvas {
    /// An empty canvas.
    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self { width, height, shapes: Vec::new() }
    }

    /// Draws a line one pixel thick through the points.
    pub(crate) fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: Colour,
    ) -> &mut Shape {
        let points = points.into_iter().filter(|(x, y)| (x + y).is_finite()).collect();
        self.add(Geometry::Line(points), colour)
    }

    /// Fills the rectangle between any two opposite corners.
    pub(crate) fn rectangle(
        &mut self,
        from: (f64, f64),
        to: (f64, f64),
        colour: Colour,
    ) -> &mut Shape {
        self.add(Geometry::Rectangle(from, to), colour)
    }

    /// Fills a circle.
    pub(crate) fn dot(&mut self, centre: (f64, f64), radius: f64, colour: Colour) -> &mut Shape {
        self.add(Geometry::Dot(centre, radius), colour)
    }

    /// Writes one line of text, centred vertically on its position.
    pub(crate) fn text(
        &mut self,
        at: (f64, f64),
        text: impl Into<String>,
        anchor: Anchor,
        colour: Colour,
    ) -> &mut Shape {
        self.add(Geometry::Text(at, text.into(), anchor), colour)
    }

    /// Writes a user's text, shortened to fit `room` pixels, with all of it as the tooltip.
    pub(crate) fn label(
        &mut self,
        at: (f64, f64),
        text: &str,
        anchor: Anchor,
        room: f64,
    ) -> &mut Shape {
        self.text(at, fitted(text, room), anchor, Colour::Text).tip(text)
    }

    /// An SVG file of its own.
    pub(crate) fn to_svg(&self) -> String {
        printable(&Svg { canvas: self, label: None }.to_string())
    }

    pub(super) fn width(&self) -> f64 {
        self.width
    }

    pub(crate) fn to_inline_svg(&self, label: &str) -> String {
        Svg { canvas: self, label: Some(label) }.to_string()
    }

    fn add(&mut self, geometry: Geometry, colour: Colour) -> &mut Shape {
        self.shapes.push_mut(Shape { geometry, colour, extras: Vec::new(), tip: None })
    }
}

impl Shape {
    /// Sets the text that appears under the pointer.
    pub(crate) fn tip(&mut self, text: impl Into<String>) -> &mut Self {
        self.tip = Some(text.into());
        self
    }

    /// Lets the background through: 0 is invisible and 1 is solid.
    pub(crate) fn opacity(&mut self, opacity: f64) -> &mut Self {
        self.with("opacity", format!("{opacity:.2}"))
    }

    /// Sets a line's thickness in pixels.
    pub(crate) fn thickness(&mut self, pixels: f64) -> &mut Self {
        self.with("stroke-width", pixels.to_string())
    }

    /// Makes a line dashed.
    pub(crate) fn dashed(&mut self) -> &mut Self {
        self.with("stroke-dasharray", "5 4".into())
    }

    /// Rounds a rectangle's corners.
    pub(crate) fn rounded(&mut self) -> &mut Self {
        self.with("rx", "2".into())
    }

    /// Makes text bold.
    pub(crate) fn bold(&mut self) -> &mut Self {
        self.with("font-weight", "600".into())
    }

    /// Sets the size of text in pixels, in place of 12.5.
    pub(crate) fn size(&mut self, pixels: f64) -> &mut Self {
        self.with("font-size", pixels.to_string())
    }

    /// Turns text clockwise about its position.
    pub(crate) fn turned(&mut self, degrees: f64) -> &mut Self {
        match self.geometry {
            Geometry::Text((x, y), ..) => {
                self.with("transform", format!("rotate({degrees} {x:.1} {y:.1})"))
            }
            _ => self,
        }
    }

    fn with(&mut self, name: &'static str, value: String) -> &mut Self {
        self.extras.retain(|&(own, _)| own != name);
        self.extras.push((name, value));
        self
    }

    fn element(&self) -> &'static str {
        match self.geometry {
            Geometry::Line(_) => "polyline",
            Geometry::Rectangle(..) => "rect",
            Geometry::Dot(..) => "circle",
            Geometry::Text(..) => "text",
        }
    }

    fn text(&self) -> &str {
        if let Geometry::Text(_, text, _) = &self.geometry { text } else { "" }
    }

    fn attributes(&self) -> Vec<(&'static str, String)> {
        let pixels = |(name, value): (&'static str, f64)| (name, format!("{value:.1}"));
        let mut attributes = match self.geometry {
            Geometry::Line(ref points) => {
                let mut points: Vec<_> =
                    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
                points.dedup();
                vec![("points", points.join(" "))]
            }
            Geometry::Rectangle((x0, y0), (x1, y1)) => {
                let (width, height) = ((x1 - x0).abs(), (y1 - y0).abs());
                [("x", x0.min(x1)), ("y", y0.min(y1)), ("width", width), ("height", height)]
                    .map(pixels)
                    .into()
            }
            Geometry::Dot((x, y), radius) => {
                [("cx", x), ("cy", y), ("r", radius)].map(pixels).into()
            }
            Geometry::Text((x, y), _, anchor) => {
                let anchor = match anchor {
                    Anchor::Start => "start",
                    Anchor::Middle => "middle",
                    Anchor::End => "end",
                };
                vec![
                    pixels(("x", x)),
                    pixels(("y", y)),
                    ("dy", ".35em".into()),
                    ("text-anchor", anchor.into()),
                ]
            }
        };
        let paint = if matches!(self.geometry, Geometry::Line(_)) { "stroke" } else { "fill" };
        attributes.push(("style", format!("{paint}:{}", self.colour)));
        attributes.extend(self.extras.iter().cloned());
        attributes
    }
}
