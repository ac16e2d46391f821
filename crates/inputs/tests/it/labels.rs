use faultrank_core::Columns;
use faultrank_inputs::{Error, Labels};

#[test]
fn labels_can_be_any_integer_type_options_or_names() {
    let classes = Columns::named(["cat", "dog"]).unwrap();
    let expected = [Some(1), None, Some(0)];
    assert_eq!(Labels::from_indices([1_u16, 0], 2).unwrap().classes(), [Some(1), Some(0)]);
    assert_eq!(Labels::from_indices([1_i64, -1, 0], 2).unwrap().classes(), expected);
    assert_eq!(Labels::from_options(expected, 2).unwrap().classes(), expected);
    assert!(matches!(
        Labels::from_options(expected, 1),
        Err(Error::LabelOutOfRange { row: 0, .. })
    ));
    assert_eq!(Labels::from_names(["Dog", "", " cat"], &classes).unwrap().classes(), expected);
    assert_eq!(Labels::from_names(["1.0", "-1", "0"], &classes).unwrap().classes(), expected);
}

#[test]
fn a_number_that_names_a_class_is_a_name() {
    let classes = Columns::named(["-1", "1"]).unwrap();
    assert_eq!(
        Labels::from_names(["1", "-1", ""], &classes).unwrap().classes(),
        [Some(1), Some(0), None]
    );
    assert!(matches!(
        Labels::from_names(["1", "0"], &classes),
        Err(Error::UnknownLabel { row: 1, .. })
    ));
}

#[test]
fn labels_counted_from_one_are_refused_with_the_cause() {
    assert_eq!(
        Labels::from_indices([1, 2, 3], 3).unwrap_err().to_string(),
        "row 2 has label 3, but the classes are 0 to 2; the labels seem to count from 1, so subtract 1"
    );
}
