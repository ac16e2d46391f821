//! What the inputs on a page look like.

use std::collections::BTreeMap;

use faultrank_inputs::{Explained, Inputs, Slices};

use crate::cards::Tile;

/// The labelled neighbours that are shown beside an input.
pub(super) const NEIGHBOURS_SHOWN: usize = 5;
/// The slices whose examples are shown.
pub(super) const SLICES_SHOWN: usize = 20;

/// How a page shows one input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Appearance {
    /// Its id.
    pub id: String,
    /// Its text, or nothing.
    pub text: String,
    /// A PNG or JPEG file, such as a thumbnail or a strip of a clip's frames.
    pub picture: Option<Vec<u8>>,
}

/// The inputs that a page will show, by row. They start with only an id: add what you have.
#[derive(Clone, Debug, Default)]
pub struct Gallery(BTreeMap<usize, Appearance>);

impl Gallery {
    /// For the first inputs of an order, and their nearest labelled ones.
    pub fn of_top(inputs: &Inputs<'_>, top: &[Explained]) -> Self {
        let neighbours = top.iter().flat_map(|own| own.neighbours.iter().take(NEIGHBOURS_SHOWN));
        Self::of(inputs, top.iter().map(|own| own.input.row).chain(neighbours.map(|near| near.row)))
    }

    /// For the examples of some slices.
    pub fn of_slices(inputs: &Inputs<'_>, slices: &Slices) -> Self {
        let shown = slices.found.iter().take(SLICES_SHOWN);
        Self::of(inputs, shown.flat_map(|slice| slice.examples.iter().copied()))
    }

    fn of(inputs: &Inputs<'_>, rows: impl Iterator<Item = usize>) -> Self {
        Self::of_rows(rows, &|row| inputs.id(row).into())
    }

    pub(crate) fn of_rows(rows: impl Iterator<Item = usize>, id: &dyn Fn(usize) -> String) -> Self {
        let named = |row| (row, Appearance { id: id(row), ..Appearance::default() });
        Self(rows.map(named).collect())
    }

    /// The rows, ascending.
    pub fn rows(&self) -> Vec<usize> {
        self.0.keys().copied().collect()
    }

    /// The ids, in the order of the [`rows`](Self::rows).
    pub fn ids(&self) -> Vec<String> {
        self.0.values().map(|appearance| appearance.id.clone()).collect()
    }

    /// Takes its inputs' texts from those of all the inputs.
    pub fn add_texts(&mut self, all: &[String]) {
        for (&row, appearance) in &mut self.0 {
            appearance.text = all.get(row).cloned().unwrap_or_default();
        }
    }

    /// Takes a picture for each of the [`rows`](Self::rows), in their order.
    pub fn add_pictures(&mut self, pictures: impl IntoIterator<Item = Vec<u8>>) {
        for (appearance, picture) in self.0.values_mut().zip(pictures) {
            appearance.picture = Some(picture);
        }
    }

    pub(super) fn get(&self, inputs: &Inputs<'_>, row: usize) -> Appearance {
        self.get_or(row, &|row| inputs.id(row).into())
    }

    pub(crate) fn get_or(&self, row: usize, id: &dyn Fn(usize) -> String) -> Appearance {
        let bare = || Appearance { id: id(row), ..Appearance::default() };
        self.0.get(&row).cloned().unwrap_or_else(bare)
    }
}

impl Appearance {
    /// Whether there is anything to see beyond the id.
    pub(crate) fn is_visible(&self) -> bool {
        self.picture.is_some() || !self.text.is_empty()
    }

    pub(crate) fn tile(&self, caption: String, length: usize) -> Tile {
        Tile::new(&self.id, caption, &self.text, self.picture.as_deref(), length)
    }
}
