//! Bridges to linfa and smartcore.
