//! Text for people: rounded numbers, names that cannot steer a terminal, and aligned columns.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

/// How much of a number is shown.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// This many significant digits, or all the whole digits if there are more. At least 2.
    Significant(usize),
    /// This many decimals, so that the numbers of a column line up.
    Decimals(usize),
}

/// `value` in ASCII. One that is too small for its precision, or too long to read, gets an exponent.
pub fn rounded(value: f64, precision: Precision) -> String {
    const TOO_LONG: f64 = 1e15;
    let size = value.abs();
    let (smallest, decimals_before_exponent) = match precision {
        Precision::Significant(digits) => (1e-4, digits - 2),
        Precision::Decimals(decimals) => (0.1_f64.powi(decimals as i32), 1),
    };
    if size != 0.0 && !(smallest..TOO_LONG).contains(&size) {
        return format!("{value:.decimals_before_exponent$e}");
    }
    let decimals = match precision {
        Precision::Decimals(decimals) => decimals,
        Precision::Significant(_) if size.fract() == 0.0 => 0,
        Precision::Significant(digits) => {
            let whole_digits = size.log10().floor() + 1.0;
            (digits as f64 - whole_digits).max(0.0) as usize
        }
    };
    format!("{value:.decimals$}")
}

/// Whether a character acts on the text around it: it moves the cursor, starts an escape sequence,
/// or is one of Unicode's bidirectional overrides and isolates, which reorder a line.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with an escape, such as `\n`, in place of each [control character](is_control).
pub fn harmless(text: &str) -> Cow<'_, str> {
    escaped(text, is_control)
}

/// `text` with an escape in place of each character that needs one.
pub fn escaped(text: &str, needs_escape: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// The side of a column that its cells touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For text.
    Left,
    /// For numbers.
    Right,
}

/// One column of a table for a terminal.
#[derive(Clone, Debug)]
pub struct TextColumn {
    align: Align,
    cells: Vec<String>,
    width: usize,
}

impl TextColumn {
    /// A column of these cells, made [`harmless`].
    pub fn new(align: Align, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        // One huge cell overflows its column, instead of padding every other line to match.
        const WIDEST: usize = 200;
        let cells: Vec<String> =
            cells.into_iter().map(|cell| harmless(cell.as_ref()).into_owned()).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        Self { align, cells, width: width.min(WIDEST) }
    }

    /// Draws a rule below the first cell.
    #[must_use]
    pub fn with_rule(mut self) -> Self {
        self.cells.insert(1, "─".repeat(self.width));
        self
    }

    fn padded(&self, line: usize) -> String {
        let cell = &self.cells[line];
        let padding = " ".repeat(self.width.saturating_sub(cell.width()));
        match self.align {
            Align::Left => format!("{cell}{padding}"),
            Align::Right => format!("{padding}{cell}"),
        }
    }
}

/// The lines of a table whose columns are equally long. A column with only empty cells is left out.
pub fn table_lines(columns: &[TextColumn]) -> impl Iterator<Item = String> {
    let lines = columns.first().map_or(0, |column| column.cells.len());
    (0..lines).map(move |line| {
        let shown = columns.iter().filter(|column| column.width > 0);
        let cells: Vec<String> = shown.map(|column| column.padded(line)).collect();
        cells.join("  ").trim_end().to_owned()
    })
}
