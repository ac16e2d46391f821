//! Finds the mislabelled tests in a small suite: ISONOISE, Learn2Fix and a Bayesian isolator.
//!
//! A [`Suite`] holds numeric tests that a person has labelled pass or fail. An [`Isolator`] picks
//! the labels worth asking about again: [`Posterior`] is the default, and [`Isonoise`] is the
//! paper's. An [`Exchange`] puts its questions one at a time, and can be saved between them.
//!
//! ```
//! use faultrank_isonoise::{Error, Exchange, FailureCondition, Label, Posterior, Suite, Test};
//!
//! // `abs` is broken for negative numbers, and the label of −3 is a slip.
//! let test = |x: i64| Test::new([x], x);
//! let truth = |x: i64| if x < 0 { Label::Fail } else { Label::Pass };
//! let inputs = [-7, 4, -1, 12, -3, 0, -20, 9, -2, 30, -5];
//! let given = inputs.map(|x| (test(x), if x == -3 { Label::Pass } else { truth(x) }));
//!
//! let isolator = Posterior::default();
//! let mut exchange = Exchange::new(Suite::new(given, 0)?, &isolator);
//! while let Some(question) = exchange.next_question()? {
//!     exchange.answer(question.row, truth(inputs[question.row]))?;
//! }
//!
//! let transcript = exchange.transcript();
//! assert_eq!(transcript.corrections().collect::<Vec<_>>(), [4]);
//! assert_eq!(FailureCondition::learn(&transcript.corrected()).to_string(), "fails if x0 <= -1");
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Learn2Fix`] makes such a suite from one failing input, and [`evaluate`] repeats the paper's
//! experiment. [`OracleLearner`], [`Mutator`], [`Program`] and [`Labeller`] are the parts that you
//! can replace.

mod builtin;
mod dialogue;
mod error;
mod evaluation;
mod exchange;
mod experiment;
mod isonoise;
mod learn2fix;
mod memo;
mod mutator;
mod number;
mod oracle;
mod parse;
mod posterior;
mod program;
mod suite;
mod transcript;

pub use builtin::{BuiltinIsolator, IsolatorKind};
pub use dialogue::{Ending, Labeller, Question, Reply};
pub use error::Error;
pub use evaluation::{Counts, Evaluation, Level, Trial, evaluate};
pub use exchange::{Exchange, Isolator, Suspect};
pub use experiment::{Careless, Experiment};
pub use isonoise::Isonoise;
pub use learn2fix::Learn2Fix;
pub use memo::Memo;
pub use mutator::{Arithmetic, Mutator};
pub use number::Number;
pub use oracle::{Bound, FailureCondition, FromLearner, Oracle, OracleLearner, TreeLearner};
pub use posterior::{Posterior, Prior};
pub use program::{Program, Reference};
pub use suite::{Label, MAX_INPUTS, MAX_TESTS, Suite, Test};
pub use transcript::{Answer, Transcript};
