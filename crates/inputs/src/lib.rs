//! Ranks a classifier's inputs so that its mistakes come first: VRank and a better default.
