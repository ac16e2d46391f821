//! Labelled test suites, answers, saved exchanges and programs under test.
