//! What to check first: misclassified inputs, failing CI tests and mislabelled tests.

pub use faultrank_core::*;
#[doc(inline)]
pub use faultrank_explain as explain;
#[doc(inline)]
pub use faultrank_history as history;
#[doc(inline)]
pub use faultrank_inputs as inputs;
#[cfg(feature = "io")]
#[doc(inline)]
pub use faultrank_io as io;
#[doc(inline)]
pub use faultrank_isonoise as isonoise;
#[doc(inline)]
pub use faultrank_rankers as rankers;
#[cfg(feature = "report")]
#[doc(inline)]
pub use faultrank_report as report;
#[doc(inline)]
pub use faultrank_stats as stats;
#[doc(inline)]
pub use faultrank_uncertainty as uncertainty;
#[cfg(feature = "video")]
#[doc(inline)]
pub use faultrank_video as video;
pub use ndarray;
