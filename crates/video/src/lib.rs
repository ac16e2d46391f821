//! Temporal features, embeddings and noises for video clips.
