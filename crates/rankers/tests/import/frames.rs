//! Models that were trained on data frames: categories, classes, UBJSON and the options.

use faultrank_core::{Categories, Columns, Features};
use faultrank_rankers::import::{self, ImportError, Imported, Note, Options, Rounds};
use ndarray::{Array2, ShapeBuilder};
use proptest::prelude::*;
use serde_json::Value;

use crate::{assert_close, parsed, text};

fn bytes(file: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/import/reference");
    std::fs::read(format!("{folder}/{file}")).unwrap()
}

/// A table with every column as text, as in a CSV file.
fn table(columns: Vec<(String, Vec<Option<&str>>)>) -> Features<'static> {
    let shape = (columns[0].1.len(), columns.len());
    let (names, cells): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    let (categories, codes): (Vec<_>, Vec<_>) = cells.into_iter().map(Categories::encode).unzip();
    let columns =
        Columns::named(names).unwrap().with_categories(categories.into_iter().enumerate());
    Features::new(Array2::from_shape_vec(shape.f(), codes.concat()).unwrap(), columns.unwrap())
        .unwrap()
}

/// The rows of a model in `frames/`, and what its tool gave for them.
fn case(file: &str) -> (Features<'static>, Value) {
    let expected = parsed(&format!("frames/{file}.expected.json"));
    let columns = expected["columns"].as_object().unwrap().iter();
    let columns = columns.map(|(name, cells)| {
        (name.clone(), cells.as_array().unwrap().iter().map(Value::as_str).collect())
    });
    (table(columns.collect()), expected)
}

fn read(file: &str, options: &Options) -> Result<Imported, ImportError> {
    import::read(&bytes(&format!("frames/{file}")), options, &case(file).0)
}

#[track_caller]
fn assert_equals_its_tool(file: &str, options: &Options) -> Imported {
    let (model, (rows, expected)) = (read(file, options).unwrap(), case(file));
    let scores = model.scores(&rows).unwrap();
    assert_close(
        file,
        model.probabilities(scores.view()).unwrap(),
        &expected["probabilities"],
        2e-6,
    );
    assert_close(file, scores, &expected["raw"], 2e-6);
    model
}

#[test]
fn every_kind_of_category_is_matched_by_value() {
    let files = [
        "booleans.txt",
        "booleans-beside-bits.txt",
        "booleans-in-order.txt",
        "fractions.txt",
        "ordered.txt",
        "ordered-numbers.txt",
        "postcodes.json",
        "numbers.ubj",
    ];
    for file in files {
        assert_equals_its_tool(file, &Options::default());
    }
}

#[test]
fn an_unseen_category_goes_as_a_missing_one() {
    for file in ["fractions.txt", "ordered-numbers.txt", "postcodes.json", "numbers.ubj"] {
        let rows = table(vec![
            ("amount".into(), vec![Some("0.1"); 2]),
            ("count".into(), vec![Some("1"); 2]),
            ("kind".into(), vec![Some("15"), None]),
        ]);
        let scores = read(file, &Options::default()).unwrap().scores(&rows).unwrap();
        assert_eq!(scores.row(0), scores.row(1), "{file}");
    }
}

#[test]
fn each_class_has_its_tools_score_and_probability() {
    let files =
        ["multiclass.txt", "multiclass.ubj", "one-against-all.txt", "multiclass-forest.txt"];
    let models = files.map(|file| assert_equals_its_tool(file, &Options::default()));
    assert_eq!(models.each_ref().map(Imported::scores_are_logits), [true, true, false, false]);
    assert_eq!(models[1].to_string(), "12 trees on 2 features, for 3 classes");
    assert!(matches!(
        import::any(&text("frames/multiclass.txt")),
        Err(ImportError::Multiclass { classes: 3 })
    ));
}

#[test]
fn a_model_that_saw_one_class_loads() {
    let model = assert_equals_its_tool("one-class.json", &Options::default());
    assert_eq!(model.notes(), [Note::Constant]);
}

#[test]
fn the_user_chooses_the_rounds_and_is_told_how_many_trees_are_used() {
    let rounds =
        |text: &str| Options { rounds: text.parse::<Rounds>().unwrap(), ..Options::default() };
    let all = assert_equals_its_tool("continued.json", &rounds("all"));
    assert_eq!(all.notes(), [Note::ChosenRounds { used: 2, trees: 2 }]);
    let best = read("continued.json", &Options::default()).unwrap();
    assert_eq!(best.notes(), [Note::StoppedEarly { used: 1, trees: 2 }]);
    assert_eq!(best.models(), read("continued.json", &rounds("1")).unwrap().models());
    assert_eq!(
        read("multiclass.ubj", &rounds("1")).unwrap().notes(),
        [Note::ChosenRounds { used: 6, trees: 12 }]
    );
    assert!(read("continued.json", &rounds("3")).unwrap_err().to_string().contains("from 1 to 2"));
}

#[test]
fn xgboosts_missing_value_is_given_as_an_option() {
    let options = Options { missing: Some(-999.0), ..Options::default() };
    assert_equals_its_tool("missing.json", &options);
    assert!(read("booleans.txt", &options).unwrap_err().to_string().starts_with("--missing only"));
}

#[test]
fn lists_that_fit_two_columns_are_refused_until_the_user_says_which() {
    let error = read("permuted.txt", &Options::default()).unwrap_err();
    assert!(error.to_string().contains("--category-columns"), "{error}");
    let naming =
        |name: &str| Options { category_columns: Some(vec![name.into()]), ..Options::default() };
    assert_equals_its_tool("permuted.txt", &naming("kind"));
    assert!(read("permuted.txt", &naming("amount")).is_err());
    assert!(import::any(&text("frames/ordered-numbers.txt")).is_err());
}

#[test]
fn names_that_xgboost_cut_short_are_refused() {
    let error = read("umlaut.json", &Options::default()).unwrap_err();
    assert!(matches!(error, ImportError::GarbledCategories { .. }), "{error}");
}

/// The last column of a CSV file with a header.
fn raw_scores(name: &str) -> Value {
    let csv = text(&format!("reported/{name}.expected.csv"));
    csv.lines()
        .skip(1)
        .map(|line| line.rsplit(',').next().unwrap().parse::<f64>().unwrap())
        .collect()
}

#[test]
fn postcodes_and_a_declared_category_equal_lightgbm() {
    for name in ["lightgbm-postcodes", "lightgbm-declared-category"] {
        let csv = text(&format!("reported/{name}.csv")).replace("b b", "b_b");
        let lines: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
        let cells = |column: usize| {
            lines[1..].iter().map(move |line| Some(line[column]).filter(|cell| !cell.is_empty()))
        };
        let rows = table(
            lines[0]
                .iter()
                .enumerate()
                .map(|(at, &name)| (name.into(), cells(at).collect()))
                .collect(),
        );
        let model =
            import::read(&bytes(&format!("reported/{name}.txt")), &Options::default(), &rows);
        assert_close(name, model.unwrap().scores(&rows).unwrap(), &raw_scores(name), 1e-12);
    }
    // Without the table, nothing tells which column the list belongs to.
    assert!(import::any(&text("reported/lightgbm-declared-category.txt")).is_err());
}

#[test]
fn an_old_xgboost_forest_keeps_all_its_trees() {
    let array = bytes("reported/xgboost-1.5-forest.npy");
    let values: Vec<f64> =
        array[128..].as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let model = Imported::from(import::any(&text("reported/xgboost-1.5-forest.json")).unwrap());
    let scores = model.scores(&Features::from_slice(&values, Columns::unnamed(4)).unwrap());
    assert_close("forest", scores.unwrap(), &raw_scores("xgboost-1.5-forest"), 2e-6);
}

#[test]
fn ubjson_that_is_cut_or_claims_too_much_is_refused() {
    let read =
        |bytes: &[u8]| import::read(bytes, &Options::default(), &()).unwrap_err().to_string();
    let whole = bytes("frames/numbers.ubj");
    for cut in (3..whole.len()).step_by(13) {
        assert!(read(&whole[..cut]).contains("cut off"), "{cut}");
    }
    let of_key = |value: &[u8]| read(&[b"{i\x01k", value].concat());
    assert!(of_key(b"[$d#L\x7f\xff\xff\xff\xff\xff\xff\xff").contains("cut off"));
    assert!(of_key(b"[$Z#L\x7f\xff\xff\xff\xff\xff\xff\xff").contains("take no bytes"));
    assert!(of_key(&[b'['; 100_000]).contains("nesting"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn damaged_ubjson_is_refused_or_scores(at: prop::sample::Index, byte: u8) {
        let mut damaged = bytes("frames/multiclass.ubj");
        *at.get_mut(&mut damaged) = byte;
        if let Ok(model) = import::read(&damaged, &Options::default(), &()) {
            let row = vec![1.0; model.columns().len()];
            prop_assert!(model.models().iter().all(|class| class.score_row(&row).unwrap().is_finite()));
        }
    }
}
