//! What a ranker's column is about. Columns on one topic make one reason together.

use crate::family::Family;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    /// The classifier's own outputs.
    Doubt,
    /// What a probe, or the pooling of them all, says of the class.
    OtherClass(Option<Family>),
    /// What the label-free classifier says of it.
    Cluster,
    /// The classes of the nearest labelled inputs in a family.
    NeighbourClasses(Family),
    /// The mistakes among them.
    NeighbourMistakes(Family),
    /// The record of the predicted class.
    ClassRisk,
    /// The disagreement of an ensemble.
    Passes,
    /// Columns of an embedding, which mean nothing one by one.
    Embedding,
    /// One of the user's columns, by its name within its family.
    Column(Family, String),
}

impl Topic {
    pub(super) fn of(column: &str) -> Self {
        let name = column.split_once('.').map_or(column, |(_, name)| name);
        match Family::of_column(column) {
            Some(Family::Learned) => Self::of_learned(name),
            Some(Family::Embedding) => Self::Embedding,
            Some(Family::Ensemble) => Self::Passes,
            Some(family @ (Family::Own | Family::Temporal)) => Self::Column(family, name.into()),
            Some(Family::Prediction | Family::Uncertainty) | None => Self::Doubt,
        }
    }

    fn of_learned(name: &str) -> Self {
        let (first, rest) = name.split_once('_').unwrap_or_default();
        match (Family::named(first), first, rest) {
            (Some(family), _, "prefers_other_class") => Self::OtherClass(Some(family)),
            (Some(family), _, "neighbours_wrong") => Self::NeighbourMistakes(family),
            (Some(family), ..) => Self::NeighbourClasses(family),
            (_, "odds", "of_other_class") => Self::OtherClass(None),
            (_, "odds", _) => Self::Cluster,
            (_, "class", _) => Self::ClassRisk,
            (_, "passes", _) => Self::Passes,
            _ => Self::Doubt,
        }
    }
}
