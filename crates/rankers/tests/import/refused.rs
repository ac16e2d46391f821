use faultrank_rankers::import::{self, ImportError};
use proptest::prelude::*;

use crate::text;

const LIGHTGBM: &str = "lightgbm_binary.model.txt";
const XGBOOST: &str = "xgboost_categorical.model.json";

/// Checks the message for a file in which `old` first becomes `new`.
#[track_caller]
fn assert_refused(file: &str, old: &str, new: &str, words: &str) {
    let clean = text(file);
    assert!(clean.contains(old), "{old}");
    let message = import::any(&clean.replacen(old, new, 1)).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_cut_file_gives_its_last_line() {
    for file in [LIGHTGBM, XGBOOST] {
        let whole = text(file);
        for cut in [whole.len() / 2, whole.len() - 100, 40] {
            let error = import::any(&whole[..cut]).unwrap_err();
            let last = whole[..cut].lines().count();
            assert!(matches!(error, ImportError::Truncated { line } if line == last), "{error}");
        }
    }
}

#[test]
fn other_files_are_foreign() {
    for other in
        ["", "id,score\n1,2\n", "[1, 2]", "{\"name\": \"tree\", \"tree_info\": []}", "treetop"]
    {
        assert!(matches!(import::any(other), Err(ImportError::Foreign { .. })), "{other}");
    }
    assert!(matches!(import::xgboost(&text(LIGHTGBM)), Err(ImportError::Foreign { .. })));
    assert!(matches!(import::lightgbm(&text(XGBOOST)), Err(ImportError::Foreign { .. })));
}

#[test]
fn the_order_of_keys_does_not_make_a_file_foreign() {
    let mut file: serde_json::Value = serde_json::from_str(&text(XGBOOST)).unwrap();
    let (version, learner) = (file["version"].take(), file["learner"].take());
    let reordered = format!("{{\n  \"version\": {version},\n  \"learner\": {learner}\n}}");
    assert_eq!(import::any(&reordered).unwrap(), import::any(&text(XGBOOST)).unwrap());
}

#[test]
fn a_later_format_is_named_even_if_its_layout_differs() {
    assert_refused(LIGHTGBM, "version=v4", "version=v5", "LightGBM's format v5");
    assert_refused(XGBOOST, "[3,2,0]", "[4,0,0]", "XGBoost's format 4.0.0");
    let error = import::any(r#"{"learner": [], "version": [5, 1, 0]}"#).unwrap_err();
    assert!(error.to_string().contains("format 5.1.0"), "{error}");
}

#[test]
fn unsupported_kinds_are_named() {
    assert_refused(LIGHTGBM, "num_class=1", "num_class=4000000000", "`num_class` does not fit");
    assert_refused(LIGHTGBM, "is_linear=0", "is_linear=1", "linear trees");
    assert_refused(LIGHTGBM, "categorical:null", r#"categorical:[[1, "1"]]"#, "written alike");
    assert_refused(LIGHTGBM, "categorical:null", "categorical:[[4], [5]]", "pandas categories");
    assert_refused(
        XGBOOST,
        r#""num_class":"0""#,
        r#""num_class":"3""#,
        "multiclass model (3 classes)",
    );
    assert_refused(XGBOOST, r#""num_target":"1""#, r#""num_target":"2""#, "multiple outputs");
    assert_refused(XGBOOST, r#""name":"gbtree""#, r#""name":"gblinear""#, "`gblinear`");
    assert_refused(XGBOOST, "binary:logistic", "binary:novel", "`binary:novel`");
    assert_refused(
        XGBOOST,
        r#""size_leaf_vector":"1""#,
        r#""size_leaf_vector":"3""#,
        "vector leaves",
    );
    for (start, words) in [(&b"\x80\x04\x95"[..], "a pickle"), (b"binf\xff", "old binary")] {
        let error = import::read(start, &import::Options::default(), &()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn older_vector_leaves_are_named_though_they_have_no_statistics() {
    let bare = text(XGBOOST).replace("loss_changes", "x").replace("sum_hessian", "y");
    let message = |text: &str| import::any(text).unwrap_err().to_string();
    assert!(message(&bare).contains("lacks some of its values"));
    let with_vectors = bare.replace(r#""size_leaf_vector":"1""#, r#""size_leaf_vector":"3""#);
    assert!(message(&with_vectors).contains("vector leaves"));
}

#[test]
fn cycles_and_numbers_out_of_range_are_refused() {
    assert_refused(LIGHTGBM, "left_child=2 4", "left_child=2 0", "node 1 of tree 0 leads back");
    assert_refused(LIGHTGBM, "left_child=2 4", "left_child=7 4", "does not exist");
    assert_refused(LIGHTGBM, "left_child=2 4", "left_child=-2147483648 4", "does not exist");
    assert_refused(LIGHTGBM, "split_feature=4", "split_feature=9", "uses column 9");
    assert_refused(
        LIGHTGBM,
        "num_leaves=8",
        "num_leaves=4000000000",
        "line 21: `leaf_value` has 8",
    );
    assert_refused(LIGHTGBM, "cat_boundaries=0 2", "cat_boundaries=3 2", "does not ascend");
    assert_refused(LIGHTGBM, "leaf_value=-0.85693975091653152", "leaf_value=nan", "impossible");
    assert_refused(LIGHTGBM, "tree_sizes=", "tree_sizes=1 ", "`tree_sizes` has 26");
    let children = r#""left_children":[1,3"#;
    assert_refused(XGBOOST, children, r#""left_children":[1,0"#, "node 1 of tree 0 leads back");
    assert_refused(XGBOOST, children, r#""left_children":[1,999"#, "does not exist");
    assert_refused(XGBOOST, r#""split_indices":[4"#, r#""split_indices":[77"#, "uses column 77");
    assert_refused(
        XGBOOST,
        r#""categories_sizes":[37"#,
        r#""categories_sizes":[9999"#,
        "categories",
    );
    assert_refused(XGBOOST, "[3.6444443E-1]", "[2E0]", "base score");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(2), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_scores(
        file in prop::sample::select(&[LIGHTGBM, XGBOOST][..]),
        at in 0..2500_usize,
        length in 0..4_usize,
        patch in "[-0-9 ,=\n]{0,12}",
    ) {
        let mut damaged = text(file);
        damaged.replace_range(at..at + length, &patch);
        if let Ok(model) = import::any(&damaged) {
            prop_assert!(model.score_row(&vec![1.0; model.columns().len()]).unwrap().is_finite());
        }
    }
}
