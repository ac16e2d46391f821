//! What to check first: misclassified inputs, failing CI tests and mislabelled tests.
//!
//! Each job has its paper's method, under the paper's name, and a default that does better.
//!
//! # Which inputs did my classifier get wrong?
//!
//! [`inputs`] learns from the inputs that have labels, and ranks the rest. The paper is VRank.
//!
//! ```
//! use faultrank::inputs::{Inputs, Labels, Method, rank};
//! use faultrank::ndarray::array;
//! use faultrank::prelude::*;
//!
//! let outputs = array![[0.9, 0.1], [0.2, 0.8], [0.45, 0.55]];
//! let inputs = Inputs::new(Probabilities::new(&outputs)?);
//! let ranked = rank(&inputs, &Labels::none(3), &Method::default(), 0, &Silent)?;
//! assert_eq!(ranked.order[0].row, 2);
//! # Ok::<(), Error>(())
//! ```
//!
//! # Which tests should CI run first, and why?
//!
//! [`history`] orders a build's tests from the builds before it. The paper is on explainable
//! learning to rank.
//!
//! ```
//! use faultrank::history::Verdict::{Failed, Passed};
//! use faultrank::history::{Build, Method, Prioritiser, Run, Suite};
//! use faultrank::prelude::*;
//!
//! let mut prioritiser = Prioritiser::new(Method::default())?;
//! let runs = [Run::new("cart", Passed, 2.0), Run::new("login", Failed, 3.0)];
//! prioritiser.observe(&Build::new("41", runs)?)?;
//! let order = prioritiser.order(&Suite::new(["cart", "login"]), &Silent)?;
//! assert!(order.tests().eq(["login", "cart"]));
//! println!("{}", order.reasons()?[order.row("login")?]);
//! # Ok::<(), Error>(())
//! ```
//!
//! # Which of my pass or fail labels are wrong?
//!
//! [`isonoise`] picks the few labels worth asking about again. The paper is ISONOISE.
//!
//! ```
//! use faultrank::isonoise::{Exchange, Label, Posterior, Suite, Test};
//! use faultrank::prelude::*;
//!
//! // The program fails on negative numbers, and the label of −3 is a slip.
//! let label = |x: i64| if x < 0 && x != -3 { Label::Fail } else { Label::Pass };
//! let tests = [-7, 4, -1, 12, -3, 0, -20, 9, -2, 30, -5].map(|x| (Test::new([x], x), label(x)));
//! let isolator = Posterior::default();
//! let mut exchange = Exchange::new(Suite::new(tests, 0)?, &isolator);
//! assert_eq!(exchange.next_question()?.map(|question| question.row), Some(4));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Errors
//!
//! Each module has an error type with the row, column and value at fault. `?` turns any of them into
//! [`Error`], so a program can return just that. [`Error::downcast_ref`] gives the first one back,
//! and [`Error::is_cancelled`] still tells a cancellation from a failure.
//!
//! # The parts
//!
//! | For | See |
//! | --- | --- |
//! | DeepGini, entropy and other metrics | [`uncertainty`] |
//! | APFD, NDCG, significance tests and effect sizes | [`stats`] |
//! | Boosting, LambdaMART, forests, and LightGBM's or XGBoost's models | [`rankers`] |
//! | SHAP, Break Down and counterfactuals | [`explain`] |
//! | A ranker of your own | [`Learner`] and [`Ranker`] |
//!
//! # Features
//!
//! The default build is pure Rust, and touches no file. `io`, the features that build on it,
//! and `video` need a C compiler.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `tables` | Arrow tables in memory: the roles of columns, ids and joins |
//! | `io` | CSV, JSON Lines, NumPy arrays, safetensors and test reports |
//! | `parquet` | Parquet and Arrow IPC |
//! | `xlsx` | Excel workbooks |
//! | `store` | The SQLite history store |
//! | `report` | HTML reports and SVG charts |
//! | `video` | Features of video clips, through the `ffmpeg` program |
//! | `ort` | ONNX Runtime for embeddings, loaded at run time |
//! | `smartcore` | smartcore's forest as a ranker |

#[cfg(feature = "io")]
#[doc(inline)]
pub use faultrank_ci as ci;
pub use faultrank_core::{
    Cancelled, Categories, Columns, Error, Examples, Features, Groups, Learner, Matrix, MatrixView,
    Progress, Ranker, Ranking, Scale, SeededRng, Silent, seeded,
};
#[doc(inline)]
pub use faultrank_explain as explain;
#[doc(inline)]
pub use faultrank_history as history;
#[doc(inline)]
pub use faultrank_inputs as inputs;
#[doc(inline)]
pub use faultrank_isonoise as isonoise;
#[doc(inline)]
pub use faultrank_rankers as rankers;
#[cfg(feature = "report")]
#[doc(inline)]
pub use faultrank_report as report;
#[doc(inline)]
pub use faultrank_stats as stats;
#[cfg(feature = "tables")]
#[doc(inline)]
pub use faultrank_tables as tables;
#[doc(inline)]
pub use faultrank_uncertainty as uncertainty;
#[cfg(feature = "video")]
#[doc(inline)]
pub use faultrank_video as video;
pub use ndarray;

/// Files: tables, arrays and saved models.
#[cfg(feature = "io")]
pub mod io {
    pub use faultrank_ci as history;
    #[cfg(feature = "report")]
    pub use faultrank_io::read_thumbnails;
    pub use faultrank_io::{
        ClassifierData, ClassifierFiles, CsvWriter, Error, Files, Original, OutputFormat,
        OutputKind, Place, ReviewLedger, clip_ids, dialogue, open, open_text, read_applied,
        read_features, read_model, read_model_bytes, read_or_start_plan, read_plan,
        read_prioritiser, read_sheet, read_table, read_text, read_training, save, suite, write_npy,
        write_text, write_whole,
    };
}

/// What nearly every program needs: the traits, and the types in their signatures.
pub mod prelude {
    pub use faultrank_core::{
        Error, Examples, Features, Groups, Learner, Progress, Ranker, Ranking, Silent,
    };
    pub use faultrank_uncertainty::Probabilities;
}

#[cfg(test)]
mod tests;

/// Runs the manual's Rust examples.
#[cfg(all(doctest, feature = "store", feature = "report", feature = "video"))]
mod manual {
    #[doc = include_str!("../../../README.md")]
    mod readme {}
    #[doc = include_str!("../../../docs/explain.md")]
    mod explain {}
    #[doc = include_str!("../../../docs/extending.md")]
    mod extending {}
    #[doc = include_str!("../../../docs/formats.md")]
    mod formats {}
    #[doc = include_str!("../../../docs/inputs.md")]
    mod inputs {}
    #[doc = include_str!("../../../docs/labelling.md")]
    mod labelling {}
    #[doc = include_str!("../../../docs/labels.md")]
    mod labels {}
    #[doc = include_str!("../../../docs/metrics.md")]
    mod metrics {}
    #[doc = include_str!("../../../docs/rankers.md")]
    mod rankers {}
    #[doc = include_str!("../../../docs/tests.md")]
    mod tests {}
    #[doc = include_str!("../../../docs/video.md")]
    mod video {}
    #[doc = include_str!("../../../docs/wrong-labels.md")]
    mod wrong_labels {}
}
