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

    /// The names are those of the default's [learned features](crate::staged::learned_features).
    fn of_learned(name: &str) -> Self {
        let (prefix, rest) = name.split_once('_').unwrap_or_default();
        if let Some(family) = Family::named(prefix) {
            return match rest {
                "prefers_other_class" => Self::OtherClass(Some(family)),
                "neighbours_wrong" => Self::NeighbourMistakes(family),
                _ => Self::NeighbourClasses(family),
            };
        }
        match name {
            "odds_of_other_class" => Self::OtherClass(None),
            "odds_without_labels" => Self::Cluster,
            "class_risk" => Self::ClassRisk,
            _ if prefix == "passes" => Self::Passes,
            _ => Self::Doubt,
        }
    }
}
