//! Reports on mislabelled tests.
