//! The default isolator: an exact posterior over small failure conditions.
//!
//! With a tree T of depth at most 2 and a noise rate ε, label i is wrong with probability
//!
//! ```text
//! Σ P(T) P(ε) P(labels, and i is wrong | T, ε)  /  Σ P(T) P(ε) P(labels | T, ε)
//! ```
//!
//! where both sums are over every T and ε. It is Bayesian averaging over classification trees
//! (Buntine, *Learning Classification Trees*, 1992), with label noise added.
//!
//! | Part | Module |
//! | --- | --- |
//! | The splits that a tree may use, and their prior weights | [`predicates`], [`prior`] |
//! | P(labels \| ε) for the tests in one leaf | [`leaves`] |
//! | The two sums | [`trees`] |
//! | Dividing a suite that is too large for one tree | [`neighbourhoods`] |

mod leaves;
mod neighbourhoods;
mod predicates;
mod prior;
mod trees;

use faultrank_core::Ranking;
use rayon::prelude::*;

pub use prior::Prior;

use crate::{Error, Isolator, Label, Memo, Suite, Suspect, Transcript};
use leaves::{Evidence, Leaves};

/// The default isolator. It gives each label's probability of being wrong, asks about the
/// likeliest, and stops when none exceeds a threshold.
///
/// The failure condition is taken to be an unknown tree of depth at most 2, which splits on
/// thresholds, ratios, signs, equalities and remainders. Each unconfirmed label is inverted
/// with an unknown rate of 5%, 10% or 20%. Summing over every such tree and rate gives the
/// probabilities; nothing is sampled, so there is no seed.
///
/// A suite of over 128 tests is first divided, by its given labels, into neighbourhoods that get a
/// tree each. An answer changes only its own.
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
        Ok(Ranking::new(self.chances(transcript, &mut Memo::default())?)?)
    }

    /// Each row's probability of being wrong. Only the neighbourhoods whose answers have changed
    /// since the last call with this `memo` are summed again.
    fn chances(&self, transcript: &Transcript, memo: &mut Memo) -> Result<Vec<f64>, Error> {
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
        let suite = transcript.given();
        let mut answers = vec![None; suite.tests().len()];
        for answer in transcript.answers() {
            answers[answer.row] = answer.label;
        }
        let parts: &mut Vec<Neighbourhood> = memo.get_or_insert_with(|| {
            let unsummed = |rows| Neighbourhood { rows, answers: Vec::new(), chances: Vec::new() };
            neighbourhoods::divide(suite).into_iter().map(unsummed).collect()
        });
        parts.par_iter_mut().for_each(|part| {
            let answers: Vec<Option<Label>> = part.rows.iter().map(|&row| answers[row]).collect();
            if answers != part.answers {
                part.chances = self.chances_among(suite, &part.rows, &answers);
                part.answers = answers;
            }
        });

        let mut chances = vec![0.0; answers.len()];
        for part in parts {
            for (&row, &chance) in part.rows.iter().zip(&part.chances) {
                chances[row] = chance;
            }
        }
        Ok(chances)
    }

    fn chances_among(&self, suite: &Suite, rows: &[usize], answers: &[Option<Label>]) -> Vec<f64> {
        let mut evidence = Vec::with_capacity(rows.len());
        let mut were_wrong = Vec::new();
        for (&row, &answer) in rows.iter().zip(answers) {
            let (given, is_trusted) = (suite.labels()[row], row == suite.trusted());
            evidence.push(Evidence::new(answer.unwrap_or(given), is_trusted || answer.is_some()));
            were_wrong.extend(answer.filter(|_| !is_trusted).map(|answer| answer != given));
        }
        let noise = leaves::noise_weights(were_wrong.into_iter(), &self.noise_rates);
        let leaves = Leaves::new(&evidence, &self.noise_rates, &self.prior);
        let tests: Vec<_> = rows.iter().map(|&row| &suite.tests()[row]).collect();
        let predicates = predicates::all(&tests, &suite.tests()[suite.trusted()], &self.prior);
        trees::chances_wrong(predicates, &evidence, leaves, &noise, &self.prior)
    }
}

/// Some similar tests, with their chances of being wrong after these answers.
struct Neighbourhood {
    rows: Vec<usize>,
    answers: Vec<Option<Label>>,
    chances: Vec<f64>,
}

impl Isolator for Posterior {
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error> {
        self.suspects_with(transcript, &mut Memo::default())
    }

    fn suspects_with(
        &self,
        transcript: &Transcript,
        memo: &mut Memo,
    ) -> Result<Vec<Suspect>, Error> {
        let is_valid = (0.0..1.0).contains(&self.threshold);
        let expected = "a probability below 1";
        faultrank_core::Error::check_setting("threshold", self.threshold, expected, is_valid)?;
        let chances = self.chances(transcript, memo)?.into_iter().enumerate();
        let mut likely: Vec<(usize, f64)> =
            chances.filter(|&(_, chance)| chance > self.threshold).collect();
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));
        let suspect = |(row, chance)| Suspect { row, chance_wrong: Some(chance) };
        Ok(likely.into_iter().map(suspect).collect())
    }
}
