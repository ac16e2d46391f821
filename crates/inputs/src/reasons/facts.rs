//! Sentences about one input. Each states a fact that a reader can check.

use faultrank_core::Features;
use faultrank_explain::Figure;

use super::reason::LabelledNeighbour;
use super::topic::Topic;
use crate::disagreement::Disagreement;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labels::KnownLabels;
use crate::prioritiser::ranked::RankedInput;
use crate::runner_up::best_other_class;

/// Fewer neighbours than this are no reason.
const FEWEST_NEIGHBOURS: usize = 3;
/// Above this confidence the classifier does not seem to hesitate.
const SURE: f64 = 0.9;

/// An input's nearest labelled inputs by each family, nearest first.
#[derive(Clone, Default)]
pub(super) struct Neighbours(Vec<(Family, Vec<LabelledNeighbour>)>);

impl Neighbours {
    pub(super) fn add(&mut self, family: Family, nearest: Vec<LabelledNeighbour>) {
        self.0.push((family, nearest));
    }

    pub(super) fn by(&self, family: Family) -> Option<&[LabelledNeighbour]> {
        let (_, nearest) = self.0.iter().find(|(own, _)| *own == family)?;
        Some(nearest)
    }
}

/// What is known of one ranked input.
pub(super) struct Facts<'f, 'a> {
    pub(super) inputs: &'f Inputs<'a>,
    pub(super) known: &'f KnownLabels,
    pub(super) input: RankedInput,
    pub(super) neighbours: &'f Neighbours,
}

impl Facts<'_, '_> {
    /// The sentence for a topic, or `None` if the plain facts do not bear it out.
    pub(super) fn sentence(&self, topic: &Topic) -> Option<String> {
        match topic {
            Topic::Doubt => Some(self.doubt()),
            Topic::OtherClass(family) => self.other_class(*family),
            Topic::Cluster => self.cluster(),
            Topic::NeighbourClasses(family) => self.neighbour_classes(*family),
            Topic::NeighbourMistakes(family) => self.neighbour_mistakes(*family),
            Topic::ClassRisk => self.class_risk(),
            Topic::Passes => self.passes(),
            Topic::Embedding => Some("its embedding is like those of known mistakes".into()),
            Topic::Column(family, name) => self.column(self.inputs.features(*family)?, name),
        }
    }

    fn class(&self, class: usize) -> String {
        self.inputs.class_in_words(class)
    }

    fn doubt(&self) -> String {
        let own = self.inputs.probabilities().select_rows(&[self.input.row]).to_array();
        let own = own.row(0).to_vec();
        let first = self.input.predicted;
        let second = best_other_class(&own, first);
        if own[first] < SURE {
            let [first, second] = [first, second]
                .map(|class| format!("{} ({:.0}%)", self.class(class), 100.0 * own[class]));
            return format!("the classifier hesitates between {first} and {second}");
        }
        let confidences = self.inputs.probabilities().confidence();
        let surer =
            confidences.iter().filter(|&&other| other > confidences[self.input.row]).count();
        format!(
            "the classifier is less sure of it than of {}% of the inputs",
            100 * surer / confidences.len()
        )
    }

    fn suggestion(&self) -> Option<String> {
        (self.input.suggested != self.input.predicted).then(|| self.class(self.input.suggested))
    }

    fn other_class(&self, family: Option<Family>) -> Option<String> {
        let suggested = self.suggestion()?;
        // Neighbours that agree say the same more concretely.
        let neighbours_family = family.unwrap_or(Family::Embedding);
        if let Some(neighbours) = self.neighbours.by(neighbours_family) {
            let agreeing =
                neighbours.iter().filter(|near| near.class == self.input.suggested).count();
            if 2 * agreeing >= neighbours.len().max(2 * FEWEST_NEIGHBOURS) {
                return self.neighbour_classes(neighbours_family);
            }
        }
        Some(match family {
            Some(Family::Prediction) => format!("outputs like its own have gone with {suggested}"),
            _ => format!("going by the labelled inputs, it looks more like {suggested}"),
        })
    }

    fn cluster(&self) -> Option<String> {
        Some(format!("its embedding is more like those of {}", self.suggestion()?))
    }

    fn neighbour_classes(&self, family: Family) -> Option<String> {
        let neighbours = self.neighbours.by(family)?;
        let mut counts = vec![0; self.inputs.classes().len()];
        for neighbour in neighbours.iter().filter(|own| own.class != self.input.predicted) {
            counts[neighbour.class] += 1;
        }
        let others: usize = counts.iter().sum();
        let class = (0..counts.len())
            .max_by_key(|&class| (counts[class], class == self.input.suggested))?;
        let count = counts[class];
        let nearest = nearest(neighbours.len(), family);
        if count >= FEWEST_NEIGHBOURS && 2 * count >= others {
            return Some(format!("{count} of {nearest} are {}", self.class(class)));
        }
        (others >= FEWEST_NEIGHBOURS)
            .then(|| format!("{others} of {nearest} are not {}", self.class(self.input.predicted)))
    }

    fn neighbour_mistakes(&self, family: Family) -> Option<String> {
        let neighbours = self.neighbours.by(family)?;
        let count = neighbours.iter().filter(|neighbour| neighbour.is_mistake).count();
        let nearest = nearest(neighbours.len(), family);
        (count >= FEWEST_NEIGHBOURS)
            .then(|| format!("the classifier is wrong on {count} of {nearest}"))
    }

    fn class_risk(&self) -> Option<String> {
        let predicted = self.inputs.probabilities().predicted();
        let mut labelled = 0;
        let mut wrong = 0;
        for (&row, &is_mistake) in self.known.rows.iter().zip(&self.known.is_mistake) {
            if predicted[row] == self.input.predicted {
                labelled += 1;
                wrong += usize::from(is_mistake);
            }
        }
        let class = self.class(self.input.predicted);
        Some(match wrong {
            0 => format!("predictions of {class} have often been wrong"),
            _ => format!("{wrong} of {labelled} labelled predictions of {class} are wrong"),
        })
    }

    fn passes(&self) -> Option<String> {
        let scores = self.inputs.features(Family::Ensemble)?;
        let outvoted = scores.values().get(self.input.row, Disagreement::VariationRatio as usize);
        Some(if outvoted > 0.0 {
            format!("{:.0}% of the passes predict another class than most do", 100.0 * outvoted)
        } else {
            "the passes differ in how sure they are".into()
        })
    }

    fn column(&self, features: &Features<'_>, name: &str) -> Option<String> {
        let columns = features.columns();
        let column =
            if columns.is_named() { columns.index(name).ok()? } else { name.parse().ok()? };
        let name = if columns.is_named() { name.into() } else { format!("feature {name}") };
        let values = features.column(column);
        let value = values[self.input.row];
        if let Some(category) = features.category(self.input.row, column) {
            return Some(format!("its {name} is {category}"));
        } else if value.is_nan() {
            return Some(format!("its {name} is missing"));
        }
        let below = 100 * values.iter().filter(|&&other| other < value).count() / values.len();
        let above = 100 * values.iter().filter(|&&other| other > value).count() / values.len();
        let (side, percent) = if below >= above { ("higher", below) } else { ("lower", above) };
        Some(format!("its {name} is {}, {side} than for {percent}% of the inputs", Figure(value)))
    }
}

fn nearest(count: usize, family: Family) -> String {
    match family {
        Family::Embedding => format!("its {count} nearest labelled inputs"),
        Family::Prediction => format!("the {count} labelled inputs with the nearest outputs"),
        Family::Own => format!("the {count} labelled inputs with the nearest features"),
        _ => format!("the {count} labelled inputs with the nearest {family} features"),
    }
}
