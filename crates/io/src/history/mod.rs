//! CI history: JUnit reports, tables, the store, and orders for test runners.
