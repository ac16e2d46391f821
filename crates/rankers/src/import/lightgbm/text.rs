//! LightGBM's text format: sections of `key=value` lines, a header and then one for each tree.

use std::collections::HashMap;
use std::str::FromStr;

use crate::import::error::ImportError;

pub(super) struct File<'a> {
    pub(super) header: Section<'a>,
    pub(super) trees: Vec<Section<'a>>,
    /// The lines after the trees.
    footer: Vec<&'a str>,
}

impl<'a> File<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, ImportError> {
        let truncated = || ImportError::Truncated { line: text.lines().count() };
        let mut lines = text.lines().map(str::trim_ascii).zip(1..);
        let (mut header, mut trees) = (Section::at(1), Vec::new());
        loop {
            let (content, line) = lines.next().ok_or_else(truncated)?;
            match content.split_once('=').unwrap_or((content, "")) {
                ("end of trees", _) => break,
                ("Tree", _) => trees.push(Section::at(line)),
                (key, value) => {
                    trees.last_mut().unwrap_or(&mut header).fields.insert(key, (line, value));
                }
            }
        }
        let footer: Vec<&str> = lines.map(|(content, _)| content).collect();
        if footer.contains(&"parameters:") && !footer.contains(&"end of parameters") {
            return Err(truncated());
        }
        Ok(Self { header, trees, footer })
    }

    /// The rest of the line after the trees that starts with `prefix`.
    pub(super) fn footer_line(&self, prefix: &str) -> Option<&'a str> {
        self.footer.iter().find_map(|line| line.strip_prefix(prefix))
    }
}

pub(super) struct Section<'a> {
    first_line: usize,
    /// Each key's line and value.
    fields: HashMap<&'a str, (usize, &'a str)>,
}

impl<'a> Section<'a> {
    fn at(first_line: usize) -> Self {
        Self { first_line, fields: HashMap::new() }
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a str> {
        self.fields.get(key).map(|&(_, value)| value)
    }

    pub(super) fn fault(&self, key: &str, reason: &str) -> ImportError {
        let line = self.fields.get(key).map_or(self.first_line, |&(line, _)| line);
        ImportError::Line { line, reason: format!("`{key}` {reason}") }
    }

    pub(super) fn words(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.get(key).unwrap_or_default().split(' ').filter(|word| !word.is_empty())
    }

    pub(super) fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>, ImportError> {
        let parse = |word: &str| {
            word.parse().map_err(|_| self.fault(key, &format!("cannot hold `{word:.40}`")))
        };
        let values = self.words(key).map(parse).collect::<Result<Vec<T>, _>>()?;
        match values.len() {
            found if found == count => Ok(values),
            _ if self.get(key).is_none() => Err(self.fault(key, "is missing")),
            found => Err(self.fault(key, &format!("has {found} values instead of {count}"))),
        }
    }

    pub(super) fn count(&self, key: &str) -> Result<usize, ImportError> {
        Ok(self.list::<u32>(key, 1)?[0] as usize)
    }
}
