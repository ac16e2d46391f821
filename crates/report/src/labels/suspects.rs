//! Suspects beside their nearest neighbours.

use faultrank_inputs::Labels;
use faultrank_inputs::audit::{Audit, Suspect};

use crate::cards::{Card, RELATED_TEXT_LENGTH, TEXT_LENGTH};
use crate::format::{fixed, percent};
use crate::inputs::Gallery;
use crate::{Cell, Page, Table};

const NEIGHBOURS: usize = 5;

/// Some of an audit's suspects, each with its neighbours' rows.
pub(super) struct Suspects<'a> {
    pub(super) audit: &'a Audit,
    pub(super) id: &'a dyn Fn(usize) -> String,
    listed: Vec<(&'a Suspect, Vec<usize>)>,
}

impl<'a> Suspects<'a> {
    pub(super) fn new(
        audit: &'a Audit,
        listed: Vec<&'a Suspect>,
        id: &'a dyn Fn(usize) -> String,
    ) -> Self {
        let rows: Vec<usize> = listed.iter().map(|suspect| suspect.row).collect();
        let neighbours = audit.neighbours(&rows, NEIGHBOURS).expect("suspects are labelled");
        Self { audit, id, listed: listed.into_iter().zip(neighbours).collect() }
    }

    pub(super) fn gallery(&self) -> Gallery {
        let own = self.listed.iter().map(|(suspect, _)| suspect.row);
        let neighbours = self.listed.iter().flat_map(|(_, rows)| rows.iter().copied());
        Gallery::of_rows(own.chain(neighbours), self.id)
    }

    /// Cards if there is something to see of the rows, and otherwise a table. `labels` are those to
    /// show on the neighbours.
    pub(super) fn add_section(
        &self,
        page: &mut Page,
        heading: &str,
        labels: &Labels,
        gallery: &Gallery,
    ) {
        if self.listed.is_empty() {
            return;
        }
        let flagged = self.listed.iter().filter(|(suspect, _)| suspect.flagged).count();
        let mut about = format!(
            "The {} likeliest to be wrong, of which {flagged} are flagged.",
            self.listed.len()
        );
        if !self.has_neighbours() {
            about += " With embeddings, each would have its neighbours beside it.";
        }
        page.section(heading).paragraph(about);
        if self.listed.iter().any(|(suspect, _)| gallery.get_or(suspect.row, self.id).is_visible())
        {
            let cards =
                self.listed.iter().map(|(suspect, rows)| self.card(suspect, rows, labels, gallery));
            page.cards(cards.collect());
        } else {
            page.table(self.table(labels, flagged < self.listed.len()));
        }
    }

    fn has_neighbours(&self) -> bool {
        self.listed.iter().any(|(_, rows)| !rows.is_empty())
    }

    fn label(&self, labels: &Labels, row: usize) -> String {
        labels.classes()[row].map_or("no class".to_owned(), |class| self.audit.class_name(class))
    }

    fn card(
        &self,
        suspect: &Suspect,
        neighbours: &[usize],
        labels: &Labels,
        gallery: &Gallery,
    ) -> Card {
        let mut heading = format!("Labelled {}", self.audit.class_name(suspect.given));
        if suspect.suggested != suspect.given {
            heading += &format!(", but looks like {}", self.audit.class_name(suspect.suggested));
        }
        let neighbour = |&row: &usize| {
            gallery.get_or(row, self.id).tile(self.label(labels, row), RELATED_TEXT_LENGTH)
        };
        Card {
            heading,
            figure: format!("score {}", fixed(suspect.score, 2)),
            item: Some(gallery.get_or(suspect.row, self.id).tile(String::new(), TEXT_LENGTH)),
            related_title: "Nearest neighbours and their labels".to_owned(),
            related: neighbours.iter().map(neighbour).collect(),
            ..Card::default()
        }
    }

    fn table(&self, labels: &Labels, highlights_flags: bool) -> Table {
        let mut header = vec!["Row", "Labelled", "Looks like", "Score"];
        if self.has_neighbours() {
            header.extend(["Neighbours that agree", "Nearest neighbours and their labels"]);
        }
        let mut table = Table::new(header);
        for (suspect, neighbours) in &self.listed {
            let mut cells = vec![
                Cell::name((self.id)(suspect.row)),
                self.audit.class_name(suspect.given).into(),
                self.audit.class_name(suspect.suggested).into(),
                Cell::number(fixed(suspect.score, 2)),
            ];
            if self.has_neighbours() {
                let agrees = |&&row: &&usize| labels.classes()[row] == Some(suspect.given);
                let share =
                    neighbours.iter().filter(agrees).count() as f64 / neighbours.len() as f64;
                let line =
                    |&row: &usize| format!("{}: {}", (self.id)(row), self.label(labels, row));
                cells.push(Cell::meter(percent(share, 0), share));
                cells.push(Cell::lines(neighbours.iter().map(line)));
            }
            table.row(cells).highlight_if(suspect.flagged && highlights_flags);
        }
        table
    }
}
