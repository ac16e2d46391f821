//! Numbers as people write them.

/// Which character is the decimal mark in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
    /// Nothing has shown which.
    Unknown,
    /// Unknown, in a file whose semicolons make a point for thousands likely too.
    Doubtful,
}

impl Mark {
    /// Whether a cell that Rust would parse means what Rust would take it to.
    pub fn allows_plain_reading(self) -> bool {
        matches!(self, Self::Point | Self::Unknown)
    }
}

/// What a cell should have held, to follow "expected" in a message.
pub type Expected = &'static str;

const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"];

/// Whether a cell is empty or says `NA`, `N/A`, `#N/A`, `<NA>`, `NaN`, `null` or `None`.
pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell is a number under either decimal mark.
pub fn is_number(cell: &str) -> bool {
    !is_missing(cell) && (read(cell, '.').is_some() || read(cell, ',').is_some())
}

/// The decimal mark that a cell proves, if only one of them makes it a number.
pub fn evidence(cell: &str) -> Mark {
    match cell.contains(['.', ',']).then(|| (read(cell, '.'), read(cell, ','))) {
        Some((Some(_), None)) => Mark::Point,
        Some((None, Some(_))) => Mark::Comma,
        _ => Mark::Unknown,
    }
}

/// A cell's value, or NaN if it is missing. `mark` only settles the likes of `1,234` and `1.234`.
pub fn number(cell: &str, mark: Mark) -> Result<f64, Expected> {
    if mark.allows_plain_reading()
        && let Ok(value) = fast_float2::parse(cell)
    {
        return Ok(value);
    }
    let (likely, other) = if mark == Mark::Comma { (',', '.') } else { ('.', ',') };
    match read(cell, likely).or_else(|| read(cell, other)) {
        Some(value) if is_ambiguous(cell, value, mark) => {
            Err("a number that reads only one way: nothing in the file shows whether this marks \
                 decimals or thousands, so remove the mark, or add a 0 after the decimals")
        }
        Some(value) => Ok(value),
        None if is_missing(cell) => Ok(f64::NAN),
        None if cell.eq_ignore_ascii_case("true") => Ok(1.0),
        None if cell.eq_ignore_ascii_case("false") => Ok(0.0),
        None => Err("a number"),
    }
}

/// Whether a cell that reads as `value` with a decimal point could as well have a decimal comma.
fn is_ambiguous(cell: &str, value: f64, mark: Mark) -> bool {
    let may_have_decimal_comma =
        mark == Mark::Doubtful || (mark == Mark::Unknown && cell.contains(','));
    may_have_decimal_comma && read(cell, ',').is_some_and(|other| other != value)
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
    let plain = normalised(cell, '.').or_else(|| normalised(cell, ',')).ok_or(WHOLE)?;
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0')).ok_or(WHOLE)
}

/// The numbers in a cell such as `[0.5, 1]`, or `[0.5 1. ]` as NumPy prints it. An item is `None`
/// if it is no number.
pub(crate) fn list(cell: &str) -> Option<impl Iterator<Item = Option<f64>>> {
    let items = cell.strip_prefix('[')?.strip_suffix(']')?;
    let items = items.split([',', ' ', '\n', '\r']).filter(|item| !item.is_empty());
    Some(items.map(|item| number(item, Mark::Point).ok()))
}

/// The plain number that starts `bytes`, correctly rounded, and its length.
#[inline]
pub fn leading_number(bytes: &[u8]) -> Option<(f64, usize)> {
    bytes.first_chunk().and_then(short_decimal).or_else(|| fast_float2::parse_partial(bytes).ok())
}

/// Reads the likes of `-12.345678` with no branch on the sign or the number of decimals, which in
/// a table of measurements are as good as random. On such numbers it takes a half to two thirds of
/// fast-float2's time, and parsing is most of reading a large CSV file (`benches/run files`).
///
/// Up to 15 digits and their power of ten are both exact as `f64`, so one division rounds correctly.
#[inline]
fn short_decimal(bytes: &[u8; 32]) -> Option<(f64, usize)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    /// A 1 in each of 16 bytes.
    const EACH: u128 = u128::MAX / 255;
    let sign = usize::from(bytes[0] == b'-');
    let (mut point, mut whole) = (sign, 0);
    while point < 8 && bytes[point].is_ascii_digit() {
        whole = whole * 10 + u32::from(bytes[point] - b'0');
        point += 1;
    }
    if bytes[point] != b'.' {
        return None;
    }
    // The 16 bytes after the point, with each digit as its value. Adding 0x76 sets the high bit of
    // any byte over 9, and the first of those ends the decimals.
    let lanes = u128::from_le_bytes(*bytes[point + 1..].first_chunk()?) ^ (EACH * 0x30);
    let over_nine = (lanes.wrapping_add(EACH * 0x76) | lanes) & (EACH * 0x80);
    let decimals = over_nine.trailing_zeros() as usize / 8;
    let end = point + 1 + decimals;
    if decimals == 0 || point - sign + decimals > 15 || bytes[end].eq_ignore_ascii_case(&b'e') {
        return None;
    }
    // Shifted so that what follows the decimals drops out, and zeros lead them.
    let digits = lanes << (8 * (16 - decimals));
    let fraction = eight_digits(digits as u64) * 100_000_000 + eight_digits((digits >> 64) as u64);
    let size = (f64::from(whole) * POWERS[decimals] + fraction as i64 as f64) / POWERS[decimals];
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), end))
}

/// The number whose digits are the bytes of `lanes`, lowest byte first.
#[inline]
fn eight_digits(lanes: u64) -> u64 {
    let pairs = (lanes * 10 + (lanes >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff
}

/// The number in a cell whose decimal mark is `mark`.
fn read(cell: &str, mark: char) -> Option<f64> {
    let direct = (mark == '.').then(|| fast_float2::parse(cell).ok()).flatten();
    direct.or_else(|| fast_float2::parse(normalised(cell, mark)?).ok())
}

/// `cell` with an ASCII minus, a decimal point and no separators between its thousands.
fn normalised(cell: &str, mark: char) -> Option<String> {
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
        let can_be_grouped = (1..=3).contains(&first.len()) && !first.starts_with(['0', '+']);
        if !can_be_grouped || group.len() != 3 || !group.bytes().all(|digit| digit.is_ascii_digit())
        {
            return None;
        }
        plain.push_str(group);
    }
    plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    Some(plain)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn short_decimals_round_as_any_number_does(
            text in "-?[0-9]{0,9}\\.[0-9]{0,17}(e-3|E5|[,\n/:é.-])[0-9,]{32}"
        ) {
            let bits = |(value, length): (f64, usize)| (value.to_bits(), length);
            let plain = fast_float2::parse_partial(&text).ok();
            prop_assert_eq!(leading_number(text.as_bytes()).map(bits), plain.map(bits));
        }
    }
}
