//! A table on a page.

use askama::Template;

/// A table. A column whose cells are numbers is aligned to the right.
#[derive(Clone, Debug, Template)]
#[template(path = "table.html", whitespace = "suppress")]
pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    cells: Vec<Cell>,
    is_highlighted: bool,
}

/// One cell of a [`Table`]. Text converts with `into()`.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    text: String,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Text,
    Name,
    Number,
    Meter(f64),
    Lines(Vec<String>),
}

impl Cell {
    /// A name from the user's data, in a fixed-width font that may break anywhere.
    pub(crate) fn name(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: Kind::Name }
    }

    /// A number, already [formatted](crate::format).
    pub(crate) fn number(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: Kind::Number }
    }

    /// A formatted number beside a bar that is filled to `share`, from 0 to 1.
    pub(crate) fn meter(text: impl Into<String>, share: f64) -> Self {
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        Self { text: text.into(), kind: Kind::Meter((share * 100.0).round()) }
    }

    /// Several short lines of small print.
    pub(crate) fn lines(lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { text: String::new(), kind: Kind::Lines(lines.into_iter().map(Into::into).collect()) }
    }

    fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Meter(_))
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), kind: Kind::Text }
    }
}

impl Table {
    /// A table with these columns and no rows.
    pub(crate) fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a row.
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> &mut Self {
        self.rows.push(Row { cells: cells.into_iter().collect(), is_highlighted: false });
        self
    }

    /// Makes the last row stand out, if `condition` holds.
    pub(crate) fn highlight_if(&mut self, condition: bool) -> &mut Self {
        if let Some(row) = self.rows.last_mut() {
            row.is_highlighted = condition;
        }
        self
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().filter_map(|row| row.cells.get(column)).any(Cell::is_number)
    }
}
