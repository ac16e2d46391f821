//! Checked class probabilities and their uncertainty metrics: DeepGini, entropy, margin and more.
