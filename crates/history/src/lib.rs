//! Orders CI tests from their history so that failures come first, and explains the order.
