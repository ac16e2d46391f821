//! APFD and its relatives, NDCG, significance tests and effect sizes.
