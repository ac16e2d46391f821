//! Choosing one of this crate's isolators by name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use faultrank_core::Ranking;
use serde::Serialize;

use crate::{Error, Isolator, Isonoise, Memo, Posterior, Program, Suite, Suspect, Transcript};

/// The name of one of this crate's isolators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IsolatorKind {
    /// [`Posterior`].
    #[default]
    Posterior,
    /// [`Isonoise`].
    Isonoise,
}

impl IsolatorKind {
    /// Every kind, the default first.
    pub const ALL: [Self; 2] = [Self::Posterior, Self::Isonoise];

    /// The name that [`parse`](str::parse) reads.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Posterior => "posterior",
            Self::Isonoise => "isonoise",
        }
    }
}

impl FromStr for IsolatorKind {
    type Err = Error;

    /// Reads a name, or `default`, in any case.
    fn from_str(name: &str) -> Result<Self, Error> {
        if name.eq_ignore_ascii_case("default") {
            return Ok(Self::default());
        }
        let kind = Self::ALL.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.name()));
        kind.ok_or_else(|| Error::UnknownMethod { name: name.to_owned() })
    }
}

impl fmt::Display for IsolatorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An isolator that is chosen at run time, and owns everything that it uses.
///
/// ```
/// use faultrank_isonoise::{BuiltinIsolator, Error, Exchange, Label, Suite, Test};
///
/// let isolator = BuiltinIsolator { kind: "isonoise".parse()?, ..BuiltinIsolator::default() };
/// let suite = Suite::new([(Test::new([1], 1), Label::Fail)], 0)?;
/// let mut exchange = Exchange::new(suite, isolator);
/// std::thread::spawn(move || exchange.next_question()).join().unwrap()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct BuiltinIsolator {
    /// Which isolator to use. The other's settings are ignored.
    pub kind: IsolatorKind,
    /// The settings of `posterior`.
    pub posterior: Posterior,
    /// See [`Isonoise::threshold`].
    pub disagreement: usize,
    /// See [`Isonoise::mutants`](field@Isonoise::mutants).
    pub mutants: usize,
    /// See [`Isonoise::seed`].
    pub seed: u64,
    /// See [`Isonoise::program`]. Only `isonoise` runs one, so `posterior` refuses it.
    pub program: Option<Arc<dyn Program + Send>>,
}

impl Default for BuiltinIsolator {
    fn default() -> Self {
        let paper = Isonoise::default();
        Self {
            kind: IsolatorKind::default(),
            posterior: Posterior::default(),
            disagreement: paper.threshold,
            mutants: paper.mutants,
            seed: paper.seed,
            program: None,
        }
    }
}

impl BuiltinIsolator {
    /// The rows, likeliest to be mislabelled first. A score is the probability of that for
    /// `posterior`, and the disagreement, a whole number, for `isonoise`.
    ///
    /// # Errors
    /// If a setting is invalid, or the program fails.
    pub fn rank(&self, suite: &Suite) -> Result<Ranking, Error> {
        match self.kind {
            IsolatorKind::Posterior => self.checked_posterior()?.rank(suite),
            IsolatorKind::Isonoise => {
                let counts = self.isonoise().disagreements(suite)?;
                Ok(Ranking::new(counts.into_iter().map(|count| count as f64).collect())?)
            }
        }
    }

    fn checked_posterior(&self) -> Result<&Posterior, Error> {
        match self.program {
            Some(_) => Err(Error::UnusedProgram),
            None => Ok(&self.posterior),
        }
    }

    fn isonoise(&self) -> Isonoise<'_> {
        Isonoise {
            threshold: self.disagreement,
            mutants: self.mutants,
            seed: self.seed,
            program: self.program.as_deref().map(|program| program as &dyn Program),
            ..Isonoise::default()
        }
    }
}

impl Isolator for BuiltinIsolator {
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error> {
        self.suspects_with(transcript, &mut Memo::default())
    }

    fn suspects_with(
        &self,
        transcript: &Transcript,
        memo: &mut Memo,
    ) -> Result<Vec<Suspect>, Error> {
        match self.kind {
            IsolatorKind::Posterior => self.checked_posterior()?.suspects_with(transcript, memo),
            IsolatorKind::Isonoise => self.isonoise().suspects(transcript),
        }
    }

    fn uses_confirmations(&self) -> bool {
        match self.kind {
            IsolatorKind::Posterior => self.posterior.uses_confirmations(),
            IsolatorKind::Isonoise => self.isonoise().uses_confirmations(),
        }
    }
}
