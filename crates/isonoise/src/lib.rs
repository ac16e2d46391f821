//! Finds the mislabelled tests in a small suite: ISONOISE, Learn2Fix and a Bayesian isolator.
