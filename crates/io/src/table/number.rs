//! Numbers as people write them.

/// Which character is the decimal mark in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
    Unknown,
}

/// What a cell should have held, to follow "expected" in a message.
pub(crate) type Expected = &'static str;

const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"];

pub(crate) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell is a number under either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    !is_missing(cell) && (read(cell, '.').is_some() || read(cell, ',').is_some())
}

/// The decimal mark that a cell proves, if only one of them makes it a number.
pub(crate) fn evidence(cell: &str) -> Mark {
    match cell.contains(['.', ',']).then(|| (read(cell, '.'), read(cell, ','))) {
        Some((Some(_), None)) => Mark::Point,
        Some((None, Some(_))) => Mark::Comma,
        _ => Mark::Unknown,
    }
}

/// A cell's value, or NaN if it is missing. `mark` only settles the likes of `1,234` and `1.234`.
pub(crate) fn number(cell: &str, mark: Mark) -> Result<f64, Expected> {
    let (likely, other) = if mark == Mark::Comma { (',', '.') } else { ('.', ',') };
    match read(cell, likely).or_else(|| read(cell, other)) {
        Some(value)
            if mark == Mark::Unknown
                && cell.contains(',')
                && read(cell, ',').is_some_and(|alternative| alternative != value) =>
        {
            Err("a number that reads only one way: nothing in the file shows whether this comma \
                 marks decimals or thousands, so use a decimal point or remove the comma")
        }
        Some(value) => Ok(value),
        None if is_missing(cell) => Ok(f64::NAN),
        None if cell.eq_ignore_ascii_case("true") => Ok(1.0),
        None if cell.eq_ignore_ascii_case("false") => Ok(0.0),
        None => Err("a number"),
    }
}

/// A cell's exact value as a whole number. `12.0` and `1.2e1` count.
pub(crate) fn integer(cell: &str, mark: Mark) -> Result<i64, Expected> {
    const WHOLE: Expected = "a whole number that fits in 64 bits";
    if let Ok(integer) = cell.parse() {
        return Ok(integer);
    }
    let value = number(cell, mark).map_err(|why| if is_number(cell) { why } else { WHOLE })?;
    if value.fract() == 0.0 && value.abs() < 2f64.powi(53) {
        return Ok(value as i64);
    }
    // Past 2^53 an f64 drops digits, so they are read from the text.
    let plain = plain(cell, '.').or_else(|| plain(cell, ',')).ok_or(WHOLE)?;
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0')).ok_or(WHOLE)
}

fn read(cell: &str, mark: char) -> Option<f64> {
    let direct = (mark == '.').then(|| fast_float2::parse(cell).ok()).flatten();
    direct.or_else(|| fast_float2::parse(plain(cell, mark)?).ok())
}

/// `cell` with an ASCII minus, a decimal point and no separators between its thousands.
fn plain(cell: &str, mark: char) -> Option<String> {
    let digits = cell.strip_prefix(['-', '−']);
    let (sign, digits) = digits.map_or(("", cell), |digits| ("-", digits));
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark || c == '+') {
        return None;
    }
    let (whole, fraction) = digits.split_once(mark).map_or((digits, None), |(w, f)| (w, Some(f)));
    let mut groups = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let first = groups.next()?;
    let mut plain = String::with_capacity(cell.len());
    plain.extend([sign, first]);
    for group in groups {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with(['0', '+']);
        if !leads || group.len() != 3 || !group.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        plain.push_str(group);
    }
    plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    Some(plain)
}
