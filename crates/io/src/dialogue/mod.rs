//! Asking a person about labels, a line at a time, over any reader and writer.
//!
//! ```
//! use faultrank_io::dialogue::{Console, SuiteDialogue};
//! use faultrank_isonoise::{Exchange, Label, Posterior, Suite, Test};
//!
//! let label = |x: i64| Label::failing_if(x < 0 && x != -3);
//! let tests = [-7, 4, -1, 12, -3, 0, -20, 9, -2, 30, -5].map(|x| (Test::new([x], x), label(x)));
//! let suite = Suite::new(tests, 0)?;
//!
//! // A program would give `stdin().lock()` and `stderr()`.
//! let console = Console::new(&b"fail\nquit\n"[..], std::io::sink());
//! let heading = |row| format!("Row {row}");
//! let mut person = SuiteDialogue::new(console, suite.inputs().clone(), &heading);
//! let mut exchange = Exchange::new(suite, Posterior::default());
//! exchange.run(&mut person, |_| Ok(()))?;
//! assert!(exchange.transcript().corrections().eq([4]));
//! # Ok::<(), faultrank_core::Error>(())
//! ```

mod console;
mod review;
mod suite;

pub use console::Console;
pub use review::ReviewDialogue;
pub use suite::SuiteDialogue;
