//! Pictures of explanations.
