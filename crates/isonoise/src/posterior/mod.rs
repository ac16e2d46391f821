//! The default isolator: an exact posterior over small failure conditions.

mod leaves;
mod neighbourhoods;
mod predicates;
mod prior;
mod trees;

use faultrank_core::Ranking;
use rayon::prelude::*;

pub use prior::Prior;

use crate::{Error, Isolator, Suite, Suspect, Transcript};
use leaves::{Evidence, Leaves};

/// The default isolator. It gives each label's probability of being wrong, asks about the
/// likeliest, and stops when none exceeds a threshold.
///
/// The failure condition is taken to be an unknown tree of depth at most 2, which splits on
/// thresholds, ratios, signs, equalities and remainders. Each unconfirmed label is inverted
/// with an unknown rate of 5%, 10% or 20%. Summing over every such tree and rate gives the
/// probabilities; nothing is sampled, so there is no seed.
///
/// A suite of over 128 tests is first divided into neighbourhoods, which get a tree each.
#[derive(Clone, Debug, PartialEq)]
pub struct Posterior {
    /// A label is asked about if its probability of being wrong exceeds this. Lower finds more,
    /// with more questions.
    pub threshold: f64,
    /// The shares of labels that may be wrong, all equally likely; each from 0.01 to 0.5. The
    /// labels and answers decide among them.
    pub noise_rates: [f64; 3],
    /// What failure conditions tend to look like.
    pub prior: Prior,
}

impl Default for Posterior {
    fn default() -> Self {
        Self { threshold: 0.084, noise_rates: [0.05, 0.1, 0.2], prior: Prior::default() }
    }
}

impl Posterior {
    /// The rows, likeliest to be mislabelled first. A score is the probability of that.
    ///
    /// # Errors
    /// If a noise rate or a weight of the prior is invalid.
    pub fn rank(&self, suite: &Suite) -> Result<Ranking, Error> {
        self.rank_after(&suite.clone().into())
    }

    /// The same, given some answers. Their rows score 0, as the trusted test always does.
    ///
    /// # Errors
    /// If a noise rate or a weight of the prior is invalid.
    pub fn rank_after(&self, transcript: &Transcript) -> Result<Ranking, Error> {
        self.prior.check()?;
        for rate in self.noise_rates {
            let is_valid = (0.01..=0.5).contains(&rate);
            faultrank_core::Error::check_setting(
                "noise_rates",
                rate,
                "from 0.01 to 0.5",
                is_valid,
            )?;
        }
        let (suite, confirmed) = (&transcript.corrected(), transcript.confirmed());
        let chances_among = |rows: &Vec<usize>| {
            let evidence = |&row: &usize| Evidence::new(suite.labels()[row], confirmed[row]);
            let evidence: Vec<_> = rows.iter().map(evidence).collect();
            let answered = rows.iter().filter(|&&row| confirmed[row] && row != suite.trusted());
            let was_wrong = |&row: &usize| suite.labels()[row] != transcript.given().labels()[row];
            let noise = leaves::noise_weights(answered.map(was_wrong), &self.noise_rates);
            let leaves = Leaves::new(&evidence, &self.noise_rates, &self.prior);
            let tests: Vec<_> = rows.iter().map(|&row| &suite.tests()[row]).collect();
            let predicates = predicates::all(&tests, &suite.tests()[suite.trusted()], &self.prior);
            trees::chances_wrong(predicates, &evidence, leaves, &noise, &self.prior)
        };
        let neighbourhoods = neighbourhoods::divide(suite);
        let parts: Vec<Vec<f64>> = neighbourhoods.par_iter().map(chances_among).collect();

        let mut chances = vec![0.0; confirmed.len()];
        for (&row, chance) in neighbourhoods.iter().flatten().zip(parts.into_iter().flatten()) {
            chances[row] = chance;
        }
        Ok(Ranking::new(chances)?)
    }
}

impl Isolator for Posterior {
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error> {
        let is_valid = (0.0..1.0).contains(&self.threshold);
        let expected = "a probability below 1";
        faultrank_core::Error::check_setting("threshold", self.threshold, expected, is_valid)?;
        let ranking = self.rank_after(transcript)?;
        let likely = ranking.iter().take_while(|&(_, chance)| chance > self.threshold);
        Ok(likely.map(|(row, chance)| Suspect { row, chance_wrong: Some(chance) }).collect())
    }
}
