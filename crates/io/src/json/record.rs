//! One JSON record as cells. Numbers keep their text, and keys keep their order.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error as _, MapAccess, Visitor};
use serde_json::value::RawValue;

const MAX_DEPTH: usize = 16;

/// A value that is no object, and the keys that lead to it, with points between them.
pub(super) struct Cell<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) json: &'a str,
}

impl<'a> Cell<'a> {
    /// The value as a CSV file would hold it.
    pub(super) fn text(&self) -> serde_json::Result<Cow<'a, str>> {
        Ok(match self.json.strip_prefix('"') {
            Some(rest) if !rest.contains('\\') => rest[..rest.len() - 1].trim().into(),
            Some(_) => serde_json::from_str::<String>(self.json)?.trim().to_owned().into(),
            None if matches!(self.json, "null" | "[]") => "".into(),
            None => self.json.into(),
        })
    }
}

/// The cells of a record. A name is there more than once if it is in a list of objects.
pub(super) fn cells(record: &str) -> serde_json::Result<Vec<Cell<'_>>> {
    let mut cells = Vec::new();
    if record.starts_with('{') {
        add_cells(&mut cells, "".into(), record, 0)?;
    } else {
        cells
            .push(Cell { name: "".into(), json: serde_json::from_str::<&RawValue>(record)?.get() });
    }
    Ok(cells)
}

fn add_cells<'a>(
    cells: &mut Vec<Cell<'a>>,
    name: Cow<'a, str>,
    json: &'a str,
    depth: usize,
) -> serde_json::Result<()> {
    if depth > MAX_DEPTH {
        return Err(serde_json::Error::custom("objects nest over the limit of 16 deep"));
    }
    let first_item = json.strip_prefix('[').and_then(|items| items.trim_start().chars().next());
    if json.starts_with('{') {
        for (Key(key), value) in serde_json::from_str::<Entries<'_>>(json)?.0 {
            let name = if depth == 0 { key } else { format!("{name}.{key}").into() };
            add_cells(cells, name, value.get(), depth + 1)?;
        }
    } else if matches!(first_item, Some('{' | '"')) {
        for item in serde_json::from_str::<Vec<&RawValue>>(json)? {
            add_cells(cells, name.clone(), item.get(), depth + 1)?;
        }
    } else {
        cells.push(Cell { name, json });
    }
    Ok(())
}

/// Whether a record is a whole table by columns, as pandas writes JSON by default.
pub(super) fn holds_columns(record: &str) -> bool {
    let entries = serde_json::from_str::<Entries<'_>>(record).map(|entries| entries.0);
    entries
        .is_ok_and(|entries| entries.iter().all(|(_, value)| value.get().starts_with(['{', '['])))
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's entries in the order of the file, which is the order of the classes.
struct Entries<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
