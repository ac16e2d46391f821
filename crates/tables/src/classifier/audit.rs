//! What an audit of a classifier's labels takes from tables, and gives back to them.

use std::collections::{BTreeMap, HashMap};

use faultrank_core::Columns;
use faultrank_inputs::Labels;
use faultrank_inputs::audit::{self, Sources, Verdict};

use super::join::JoinedRows;
use super::labels::{self, LabelCells};
use crate::data::Data;
use crate::error::Error;
use crate::listing::{self, Listing, Role};
use crate::names;
use crate::options::ColumnOptions;

/// The columns of `labels find` and of a review that have no usual role, and hold no ids.
const OWN_COLUMNS: [&str; 3] = ["given", "flagged", "label"];

impl<'a> JoinedRows<'a> {
    /// Everything that the labels can be checked against.
    ///
    /// # Errors
    /// If a field was changed to another number of rows or classes.
    pub fn sources(&self) -> Result<Sources<'_, 'a>, audit::Error> {
        let mut sources = Sources::without_outputs(self.ids.rows(), self.classes.clone());
        if let Some(outputs) = &self.probabilities {
            sources = sources.with_outputs(outputs)?;
        }
        if let Some(embeddings) = &self.embeddings {
            sources = sources.with_embeddings(embeddings)?;
        }
        if let Some(temporal) = &self.temporal {
            sources = sources.with_temporal(temporal)?;
        }
        if let Some(features) = &self.features {
            sources = sources.with_features(features)?;
        }
        match &self.groups {
            Some(groups) => sources.with_groups(groups),
            None => Ok(sources),
        }
    }

    /// A review's answers by row, from a table `id,answer` or an array that is joined as labels are.
    ///
    /// An answer is a class, `no_class` or `unsure`, and a blank is none. The column is `answer`,
    /// `true_label`, or else the one that would hold labels.
    ///
    /// # Errors
    /// If a row names no input or has two different answers, or an answer is no class.
    pub fn answers(
        &self,
        mut data: Data<'_>,
        options: &ColumnOptions,
    ) -> Result<BTreeMap<usize, Verdict>, Error> {
        let mut options = options.clone();
        if let Some(head) = data.head().filter(|head| head.has_header()) {
            let is_there = |name: &String| head.column(name).is_ok();
            options.label_column = options.label_column.filter(is_there);
            if let Some(column) = head.find(names::suite::ANSWER)?.filter(|_| data.column.is_none())
            {
                data = data.only_column(column.name());
            }
        }
        let is_class = |name: &str| self.classes.is_named() && self.classes.index(name).is_ok();
        let is_taken = |name: &str| names::is_among(name, &OWN_COLUMNS);
        let listing = Listing::read(data, Role::Labels, &is_class, &is_taken, &options)?;
        let listing = listing.settle(self.ids.rows(), &options)?;
        let matched = listing::join(&listing, &self.ids)?;
        matched.check_all_used(&self.ids)?;

        let values = listing.values();
        let word = |text: &str| Verdict::of_word(text).filter(|_| !is_class(text));
        let classes =
            labels::parse_except(values, &self.classes, true, &|text| word(text).is_some())?;
        let mut answers = BTreeMap::new();
        for (row, &input) in matched.items.iter().flatten().enumerate() {
            let Some(verdict) = classes[row].map(Verdict::Class).or(word(values.text(row))) else {
                continue;
            };
            if answers.insert(input, verdict).is_some_and(|earlier| earlier != verdict) {
                return Err(values.unexpected(row, "the answer of the earlier row with this id"));
            }
        }
        Ok(answers)
    }
}

impl LabelCells {
    /// The cells that differ from `labels`: each one's row, and its new text. A class is spelled as
    /// the table spells it elsewhere, and no label is a blank.
    pub fn changes(&self, labels: &Labels, classes: &Columns) -> Vec<(usize, String)> {
        let values = self.table.at(self.column);
        let mut spellings: HashMap<usize, &str> = HashMap::new();
        for (row, class) in self.classes.iter().enumerate() {
            if let Some(class) = *class {
                spellings.entry(class).or_insert_with(|| values.text(row));
            }
        }
        let is_index = |(&class, text): (&usize, &&str)| text.parse() == Ok(class as f64);
        let is_name = |(&class, text): (&usize, &&str)| classes.name(class) == *text;
        let has_indices = spellings.iter().all(is_index) && !spellings.iter().all(is_name);
        let spelled = |class: usize| match spellings.get(&class) {
            Some(&text) => text.to_owned(),
            None if has_indices || !classes.is_named() => class.to_string(),
            None => classes.name(class).into_owned(),
        };

        let mut changes = Vec::new();
        for (row, (&input, &old)) in self.inputs.iter().zip(&self.classes).enumerate() {
            let new = labels.classes()[input];
            // A blank cell stays blank, though another row may label the same input.
            if old.is_some() && new != old {
                changes.push((row, new.map(spelled).unwrap_or_default()));
            }
        }
        changes
    }
}
