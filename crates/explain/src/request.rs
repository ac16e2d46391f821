//! Chooses a method by name, and applies it to each class of a model.

use std::fmt;
use std::str::FromStr;

use faultrank_core::{Features, Progress};
use faultrank_rankers::import::Imported;
use serde::Serialize;

use crate::explainer::tree_shap_with;
use crate::{Error, Explainer, Explanation, Importances, Order};

/// A way to share out a score. It parses from its [name](Self::name), in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MethodKind {
    /// Exact Shapley values. Without a background, they are against the training data.
    #[default]
    Shap,
    /// Break Down, the largest effect first. Without a background, it is against all the rows.
    BreakDown,
}

impl MethodKind {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::Shap, Self::BreakDown];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shap => "shap",
            Self::BreakDown => "break-down",
        }
    }
}

impl fmt::Display for MethodKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for MethodKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let spelled = name.replace(['_', ' '], "-");
        let kind = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&spelled));
        kind.ok_or_else(|| Error::UnknownMethod { name: name.into() })
    }
}

/// What to explain about a model from a file, and how.
#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    /// The method.
    pub method: MethodKind,
    /// The rows to compare with, in place of the method's own choice.
    pub background: Option<Features<'a>>,
    /// The rows to explain, in this order. `None` is all of them.
    pub rows: Option<&'a [usize]>,
    /// The one class of a multiclass model to explain. `None` is all of them.
    pub class: Option<usize>,
}

/// The explanations of one class's scores, or of a model's only ones. It prints what matters overall.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassExplanations {
    /// The class, from 0. `None` if the model has just one score.
    pub class: Option<usize>,
    /// One for each row that was asked for.
    pub explanations: Vec<Explanation>,
}

impl From<Vec<Explanation>> for ClassExplanations {
    /// The explanations of a ranker that has one score.
    fn from(explanations: Vec<Explanation>) -> Self {
        Self { class: None, explanations }
    }
}

impl Request<'_> {
    /// Explains the model's scores for `features`, class by class.
    ///
    /// # Errors
    /// If there is no such row or class, the features or the background lack a column, or `progress`
    /// cancels.
    pub fn explain(
        &self,
        model: &Imported,
        features: &Features<'_>,
        progress: &dyn Progress,
    ) -> Result<Vec<ClassExplanations>, Error> {
        let classes = self.classes(model)?;
        let all = model.align(features)?;
        if let Some(&row) = self.rows.into_iter().flatten().find(|&&row| row >= all.rows()) {
            return Err(Error::Row { row, rows: all.rows() });
        }
        let chosen = self.rows.map(|rows| all.select_rows(rows));
        let rows = chosen.as_ref().map_or(all.view(), Features::view);
        let background = match (&self.background, self.method) {
            (Some(given), _) => Some(model.align(given).map_err(Error::Background)?),
            (None, MethodKind::BreakDown) => Some(all.view()),
            (None, MethodKind::Shap) => None,
        };

        let mut explained = Vec::new();
        for (finished, &class) in classes.iter().enumerate() {
            let overall = |stage: &str, done, total| {
                progress.report(stage, finished * total + done, classes.len() * total)
            };
            let own = &model.models()[class];
            let explanations = match &background {
                None => tree_shap_with(own, &rows, &overall)?,
                Some(background) => {
                    let explainer = Explainer::new(own, background)?.with_progress(&overall);
                    match self.method {
                        MethodKind::Shap => explainer.shap(&rows)?,
                        MethodKind::BreakDown => explainer.break_down(&rows, Order::Magnitude)?,
                    }
                }
            };
            let class = model.is_multiclass().then_some(class);
            explained.push(ClassExplanations { class, explanations });
        }
        Ok(explained)
    }

    fn classes(&self, model: &Imported) -> Result<Vec<usize>, Error> {
        let classes = model.models().len();
        match self.class {
            None => Ok((0..classes).collect()),
            Some(class) if model.is_multiclass() && class < classes => Ok(vec![class]),
            Some(class) => Err(Error::Class { class, classes }),
        }
    }
}

impl fmt::Display for ClassExplanations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.class {
            Some(class) => write!(f, "All rows, class {class}")?,
            None => f.write_str("All rows")?,
        }
        match Importances::mean_contribution(&self.explanations) {
            Ok(importances) => write!(f, "\n{importances}"),
            Err(_) => f.write_str(": there are none"),
        }
    }
}
