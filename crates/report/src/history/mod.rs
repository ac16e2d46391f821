//! Reports on the order of CI tests.
