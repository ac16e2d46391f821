//! A few words on why each test has its position.

use faultrank_core::Features;
use faultrank_explain::Figure;

use crate::average::median;
use crate::blend::Blend;
use crate::sort::sort_by;
use crate::{Error, Feature, Order, parallel};

impl Order {
    /// For each row, the one or two facts that most set its score apart from a typical test's.
    ///
    /// A fact's weight is the change in the score when that column alone is set to its median over
    /// the suite. That works for every method, and takes one pass over the suite per column.
    ///
    /// # Errors
    /// If the ranker fails.
    pub fn reasons(&self) -> Result<Vec<String>, Error> {
        let (features, scores) = (self.features(), self.ranking().scores());
        let Some(usual_score) = median(scores.to_vec()) else { return Ok(Vec::new()) };
        let effects = parallel::map(0..features.columns().len(), |column| self.effects(column));
        let effects = effects.into_iter().collect::<Result<Vec<_>, _>>()?;
        let reason = |row: usize| self.reason(row, &effects, scores[row] >= usual_score);
        Ok(parallel::map_rows(scores.len(), reason))
    }

    /// The facts that most raised a row's score or, if that is not `is_high`, most lowered it.
    /// `effects` is by column and then by row.
    fn reason(&self, row: usize, effects: &[Vec<f64>], is_high: bool) -> String {
        if self.is_new(row) {
            return "has never run".to_owned();
        }
        if self.feature(row, Feature::BuildsSinceRun).is_none() {
            return "has always been skipped".to_owned();
        }
        let direction = if is_high { 1.0 } else { -1.0 };
        let weight = |&column: &usize| direction * effects[column][row];
        let mut columns: Vec<usize> = (0..effects.len()).filter(|c| weight(c) > 0.0).collect();
        sort_by(&mut columns, |a, b| weight(b).total_cmp(&weight(a)));
        let mut facts = columns.into_iter().map(|column| self.fact(row, column, is_high));
        let Some(first) = facts.next() else { return "typical of this suite".to_owned() };
        match facts.find(|fact| *fact != first) {
            Some(second) => format!("{first}; {second}"),
            None => first,
        }
    }

    /// For each row, how much of its score is owed to this column's not being typical.
    fn effects(&self, column: usize) -> Result<Vec<f64>, Error> {
        let values = self.features().column(column);
        let missing = values.iter().filter(|value| value.is_nan()).count();
        // If most tests have no value, having none is what is typical.
        let usual =
            median(values.clone()).filter(|_| 2 * missing <= values.len()).unwrap_or(f64::NAN);
        if let Some(blend) = Blend::of(self.ranker()) {
            let contribution = blend.contribution(column);
            let typical = contribution(usual);
            return Ok(values.into_iter().map(|value| contribution(value) - typical).collect());
        }
        let is_unusual =
            |&row: &usize| values[row] != usual && !(values[row].is_nan() && usual.is_nan());
        let rows: Vec<usize> = (0..values.len()).filter(is_unusual).collect();
        let mut effects = vec![0.0; values.len()];
        for rows in rows.chunks(2048) {
            let mut reset = self.features().select_rows(rows).values().to_f64();
            reset.column_mut(column).fill(usual);
            let reset = Features::new(reset, self.features().columns().clone())?;
            for (&row, score) in rows.iter().zip(self.ranker().checked_score(&reset)?) {
                effects[row] = self.ranking().scores()[row] - score;
            }
        }
        Ok(effects)
    }

    /// A column's value in words. Related features share one fact that a person can check.
    fn fact(&self, row: usize, column: usize, is_high: bool) -> String {
        use Feature::*;
        let value = self.features().values().get(row, column);
        let of = |feature| self.feature(row, feature).unwrap_or(0.0);
        let Some(&feature) = Feature::ALL.get(column) else {
            return format!("{} is {}", self.features().columns().name(column), Figure(value));
        };
        let of_runs = |rate| format!("{:.0} of {}", of(rate) * of(Runs), count(of(Runs), "run"));
        match feature {
            Age => format!("first seen {} ago", count(value, "build")),
            Runs | Listings => format!("has had {}", count(value, "run")),
            BuildsSinceRun => format!("last ran {} ago", count(value, "build")),
            LastFailed | BuildsSinceFailure | RecentFailureRate | DecayedFailureRate
            | DecayedFailureShare => match self.feature(row, BuildsSinceFailure) {
                Some(_) if of(LastFailed) == 1.0 => "failed in its last run".into(),
                Some(builds) => format!("last failed {} ago", count(builds, "build")),
                None => "has never failed".into(),
            },
            TotalFailureRate | SlowFailureRate | SlowFailureShare
                if of(TotalFailureRate) == 0.0 =>
            {
                "has never failed".into()
            }
            TotalFailureRate | SlowFailureRate | SlowFailureShare => {
                format!("failed in {}", of_runs(TotalFailureRate))
            }
            LastTransition
            | BuildsSinceTransition
            | RecentTransitionRate
            | TotalTransitionRate
            | SlowTransitionRate => format!("changed verdict in {}", of_runs(TotalTransitionRate)),
            Flakiness if value > 0.0 => "has needed retries".into(),
            Flakiness => "has needed no retries".into(),
            LastDuration | RecentMeanDuration | RecentMaxDuration | MeanDuration | MaxDuration
            | ExpectedDuration => format!("usual duration {}", Figure(of(ExpectedDuration))),
            NameSimilarity | ClassSimilarity | PathSimilarity if is_high => {
                "is named like a changed file".into()
            }
            NameSimilarity | ClassSimilarity | PathSimilarity => {
                "is named little like the changed files".into()
            }
            TestChanged if value > 0.0 => "its file changed".into(),
            TestChanged => "its file is unchanged".into(),
            DiffSimilarity if is_high => "shares words with the diff".into(),
            DiffSimilarity => "shares few words with the diff".into(),
            ChangedFileFailureRate if value > 0.0 => "has failed when these files changed".into(),
            ChangedFileFailureRate => "has not failed when these files changed".into(),
        }
    }
}

fn count(number: f64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1.0 { "" } else { "s" })
}
