//! The ways to order tests.

use std::str::FromStr;

use crate::{Baseline, Error, Inputs, Objective, Recipe};

/// A way to order tests. Tied tests go shortest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// The default: two learning experts and three fixed ones, blended by their record on the
    /// project's earlier builds. It works from the first build, and needs no training step.
    Blend(Objective),
    /// A rule of thumb.
    Baseline(Baseline),
    /// A learner that is fitted to earlier failing builds, such as [the paper's](Recipe::paper).
    Learned(Recipe),
}

impl Default for Method {
    fn default() -> Self {
        Self::Blend(Objective::Time)
    }
}

impl Method {
    /// Every built-in method, the default first.
    pub fn all() -> Vec<Self> {
        let blends = [Objective::Time, Objective::Position].map(Self::Blend);
        let learned = [Recipe::paper(), Recipe::small_classifier()].map(Self::Learned);
        blends.into_iter().chain(learned).chain(Baseline::ALL.map(Self::Baseline)).collect()
    }

    /// The same method with another [`refit_growth`](Recipe::refit_growth), if it is a learned one.
    #[must_use]
    pub fn with_refit_growth(self, refit_growth: f64) -> Self {
        match self {
            Self::Learned(recipe) => Self::Learned(Recipe { refit_growth, ..recipe }),
            other => other,
        }
    }

    /// The name in reports, which [`FromStr`] accepts for a built-in method.
    pub fn name(&self) -> &str {
        match self {
            Self::Blend(Objective::Time) => "default",
            Self::Blend(Objective::Position) => "default_by_position",
            Self::Baseline(baseline) => baseline.name(),
            Self::Learned(recipe) => &recipe.name,
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    /// Accepts any case, and `-` for `_`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = match name.to_lowercase().replace('-', "_").as_str() {
            "paper" | "lambdamart" => Recipe::paper().name,
            other => other.to_owned(),
        };
        Self::all().into_iter().find(|method| method.name() == wanted).ok_or_else(|| {
            let known = Self::all().iter().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::UnknownMethod { name: name.to_owned(), known }
        })
    }
}

/// Settings that adjust a method.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// What the default method makes small.
    pub objective: Option<Objective>,
    /// The columns that a learned method sees.
    pub inputs: Option<Inputs>,
}

impl Tuning {
    /// Adjusts the methods that each setting is for, and keeps the first of any with one name.
    ///
    /// # Errors
    /// If a setting is for none of them.
    pub fn apply_to_all(&self, methods: Vec<Method>) -> Result<Vec<Method>, Error> {
        let refuse = |option, owner| {
            let method = methods.first().map_or("", Method::name).to_owned();
            Err(Error::ForeignSetting { option, owner, method })
        };
        if self.objective.is_some() && !methods.iter().any(|own| matches!(own, Method::Blend(_))) {
            return refuse("--objective", "the default method");
        }
        if self.inputs.is_some() && !methods.iter().any(|own| matches!(own, Method::Learned(_))) {
            return refuse("--inputs", "the learned methods");
        }
        let mut tuned = Vec::<Method>::new();
        for method in methods {
            let method = match method {
                Method::Blend(objective) => Method::Blend(self.objective.unwrap_or(objective)),
                Method::Learned(recipe) => Method::Learned(Recipe {
                    inputs: self.inputs.unwrap_or(recipe.inputs),
                    ..recipe
                }),
                baseline => baseline,
            };
            if tuned.iter().all(|known| known.name() != method.name()) {
                tuned.push(method);
            }
        }
        Ok(tuned)
    }

    /// Adjusts one method.
    ///
    /// # Errors
    /// If a setting is for another method.
    pub fn apply(&self, method: Method) -> Result<Method, Error> {
        Ok(self.apply_to_all(vec![method])?.remove(0))
    }
}
