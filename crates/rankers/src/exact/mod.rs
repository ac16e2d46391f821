//! A small decision tree that tries every threshold.
