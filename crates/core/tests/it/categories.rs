use faultrank_core::{Categories, Columns, Error, Features};
use ndarray::{Array1, Axis};

fn column(categories: Option<Categories>) -> Columns {
    Columns::named(["k"]).unwrap().with_categories(categories.map(|own| (0, own))).unwrap()
}

fn of_numbers(values: &[f64], categories: Option<Categories>) -> Features<'static> {
    let values = Array1::from(values.to_vec()).insert_axis(Axis(1));
    Features::new(values, column(categories)).unwrap()
}

fn of_texts(cells: &[&str]) -> Features<'static> {
    let (categories, codes) = Categories::encode(cells.iter().copied().map(Some));
    of_numbers(&codes, Some(categories))
}

/// The name that each row gets among `wanted`, or `-` for a missing value.
fn matched(given: &Features<'_>, wanted: Result<Categories, Error>) -> String {
    let aligned = given.align(&column(Some(wanted.unwrap()))).unwrap();
    let names = (0..aligned.rows()).map(|row| aligned.category(row, 0).unwrap_or("-"));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn codes_do_not_depend_on_the_order_of_rows() {
    let (categories, codes) = Categories::encode([Some("b"), None, Some("a"), Some("b")]);
    assert_eq!(categories.names(), ["a", "b"]);
    assert_eq!(format!("{codes:?}"), "[1.0, NaN, 0.0, 1.0]");
}

#[test]
fn text_is_matched_by_name_and_an_unseen_name_is_missing() {
    let given = of_texts(&["red", "teal", "blue", "Red"]);
    assert_eq!(matched(&given, Categories::texts(["red", "green", "blue"])), "red - blue -");
}

#[test]
fn text_that_a_program_saved_as_numbers_is_still_found() {
    let postcodes = || Categories::texts(["80331", "01067"]);
    assert_eq!(matched(&of_texts(&["1067.0", "80331.0"]), postcodes()), "01067 80331");
    assert_eq!(matched(&of_numbers(&[1067.0, 1.0], None), postcodes()), "01067 -");
    let versions = Categories::texts(["1.1", "1.2"]);
    assert_eq!(matched(&of_texts(&["1.10", "1.1"]), versions), "- 1.1");
}

#[test]
fn numbers_and_truth_values_match_in_any_spelling() {
    let truth = || Categories::numbers(["True", "False"]);
    assert_eq!(matched(&of_texts(&["FALSE", "1"]), truth()), "False True");
    assert_eq!(matched(&of_numbers(&[0.0, 1.0], None), truth()), "False True");
    let single = Categories::numbers(["0.10000000149011612", "-2"]);
    assert_eq!(matched(&of_texts(&["-2.00", "0.1"]), single), "-2 0.10000000149011612");
}

#[test]
fn numbers_given_for_words_are_codes() {
    let given = of_numbers(&[1.0, 0.0, -1.0, 2.0], None);
    assert_eq!(matched(&given, Categories::texts(["low", "high"])), "high low - -");
}

#[test]
fn what_has_no_one_reading_is_refused() {
    let twins = column(Some(Categories::texts(["7", "07"]).unwrap()));
    let error = of_numbers(&[7.0], None).align(&twins).map(drop).unwrap_err();
    assert!(matches!(error, Error::AmbiguousCategory { .. }), "{error}");
    assert_eq!(of_texts(&["07", "7"]).align(&twins).unwrap().column(0), [1.0, 0.0]);

    assert_eq!(of_texts(&["30", "4"]).align(&column(None)).unwrap().column(0), [30.0, 4.0]);
    let error = of_texts(&["30", "red"]).align(&column(None)).map(drop).unwrap_err();
    assert!(error.to_string().contains("column `k` holds `red`"), "{error}");
    assert!(Categories::texts(["a", "a"]).is_err());
}
