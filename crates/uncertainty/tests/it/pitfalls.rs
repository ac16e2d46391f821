use std::f64::consts::LN_2;

use faultrank_uncertainty::*;
use ndarray::{Array2, array};

use crate::assert_near;

fn message(row: &[f64]) -> String {
    let valid = vec![1.0 / row.len() as f64; row.len()];
    Probabilities::new(as_rows(&[&valid, row].concat(), row.len()).unwrap())
        .unwrap_err()
        .to_string()
}

#[track_caller]
fn assert_falling(outputs: &Probabilities<'_>) {
    for metric in Metric::ALL {
        let priority = outputs.priority(metric);
        assert!(priority.is_sorted_by(|a, b| a > b), "{metric}: {priority:?}");
    }
}

#[test]
fn logits_given_as_probabilities_name_the_row_and_the_constructor() {
    let message = message(&[2.0, 1.0, -1.0]);
    assert!(message.contains("row 1, column 0") && message.contains("from_logits"), "{message}");
    // These sum to 1.
    assert!(deep_gini(&array![[0.9, 0.6, -0.5]]).is_err());
}

#[test]
fn a_wrong_sum_is_given() {
    assert!(message(&[0.9, 0.8, 0.3]).contains("row 1 sums to 2.0"));
    assert!(message(&[0.0, 0.0]).contains("sums to 0.0"));
    assert!(message(&[0.6, 0.2, 0.1]).contains("sums to 0.9"));
}

#[test]
fn a_nan_is_found_in_any_place() {
    for classes in [2, 17, 48, 101] {
        for column in 0..classes {
            let mut values = Array2::from_elem((3, classes), 1.0 / classes as f32);
            values[(2, column)] = f32::NAN;
            for result in [Probabilities::new(&values), Probabilities::from_logits(&values)] {
                assert!(
                    matches!(result, Err(Error::NotFinite { row: 2, column: at, .. }) if at == column)
                );
            }
        }
    }
}

#[test]
fn rounded_rows_are_renormalised() -> Result<(), Error> {
    let mut three_decimals = vec![0.0; 101];
    three_decimals[7] = 0.951; // The hundred others were 0.00049.
    let half_precision = vec![0.333_251_953_125; 3];
    let rows =
        [three_decimals, vec![0.01; 101], half_precision, vec![0.33; 3], vec![1.00001, -0.00001]];
    for row in rows {
        let outputs = Probabilities::new(as_rows(&row, row.len())?)?;
        let normalized = outputs.to_array();
        assert_near(&[normalized.sum()], &[1.0], 1e-14, 0.0);
        assert!(normalized.iter().all(|p| (0.0..=1.0).contains(p)));
        assert_near(outputs.scores(Metric::DeepGini), &[1.0 - normalized.pow2().sum()], 0.0, 1e-14);
    }
    Ok(())
}

#[test]
fn zeros_add_no_entropy() -> Result<(), Error> {
    assert_near(&entropy(&array![[0.5, 0.5, 0.0]])?, &[LN_2], 2e-16, 0.0);
    let never = f64::NEG_INFINITY;
    let one_hot = [
        Probabilities::new(array![[-0.0, 1.0, 0.0]])?,
        Probabilities::new(array![[0.0_f32, 1.0, 0.0]])?,
        Probabilities::from_logits(array![[never, 3.0, never]])?,
    ];
    for outputs in one_hot {
        for metric in Metric::ALL.into_iter().filter(|metric| metric.rises_with_uncertainty()) {
            assert_eq!(outputs.scores(metric)[0].to_bits(), 0.0_f64.to_bits(), "{metric}");
        }
    }
    Ok(())
}

#[test]
fn saturated_rows_stay_ordered() -> Result<(), Error> {
    let rows = array![[0.4, 0.6], [1.0, 1e-20], [1e-25, 1.0], [1.0, 1e-42], [1.0, 0.0]];
    assert_falling(&Probabilities::new(&rows)?);
    assert_falling(&Probabilities::new(rows.mapv(|p| p as f32))?);
    assert_falling(&Probabilities::from_sigmoid(&[0.5, 0.9, 1e-20, 1e-25, 1.0])?);

    let gaps = [0.0, 1.0, 50.0, 200.0, 690.0, 695.0, 700.0, 708.0, 750.0, 9e3, 1e30, f32::INFINITY];
    assert_falling(&Probabilities::from_binary_logits(&gaps)?);
    let logits: Vec<_> = gaps.iter().map(|gap| [-gap, 0.0, -gap - 1.0]).collect();
    assert_falling(&Probabilities::from_logits(Array2::from(logits))?);
    Ok(())
}

#[test]
fn log_probabilities_survive_saturation() -> Result<(), Error> {
    let logs = Probabilities::from_logits(array![[1000.0_f32, 900.0, -2000.0]])?.to_log_array();
    assert_near(logs.as_slice().unwrap(), &[-(-100.0_f64).exp(), -100.0, -3000.0], 1e-14, 0.0);
    Ok(())
}

#[test]
fn one_column_points_to_the_sigmoid_constructor() -> Result<(), Error> {
    let column = array![[0.2], [0.5], [0.75]];
    assert!(Probabilities::new(&column).unwrap_err().to_string().contains("from_sigmoid"));
    assert_eq!(Probabilities::from_logits(&column).unwrap_err(), Error::OneColumn);
    let outputs = Probabilities::from_sigmoid(column.column(0))?;
    assert_eq!(outputs.to_array(), array![[0.8, 0.2], [0.5, 0.5], [0.25, 0.75]]);
    assert_eq!(outputs.predicted(), [0, 0, 1]);

    let message = Probabilities::from_sigmoid(&[0.5, 2.5]).unwrap_err().to_string();
    assert!(message.contains("row 1") && message.contains("from_binary_logits"), "{message}");
    let outputs = Probabilities::from_binary_logits(&[-(3.0_f64.ln()), 3.0_f64.ln()])?;
    assert_near(outputs.to_array().as_slice().unwrap(), &[0.75, 0.25, 0.25, 0.75], 1e-15, 0.0);
    Ok(())
}

#[test]
fn impossible_logits_and_shapes_are_errors() {
    let refusal = |logits: Array2<f64>| Probabilities::from_logits(logits).unwrap_err();
    let infinity = f64::INFINITY;
    assert_eq!(
        refusal(array![[0.0, infinity]]),
        Error::NotFinite { row: 0, column: 1, value: infinity }
    );
    assert_eq!(
        refusal(array![[0.0, 0.0], [-infinity, -infinity]]),
        Error::NoClassPossible { row: 1 }
    );
    assert!(matches!(refusal(Array2::zeros((3, 0))), Error::ClassCount { found: 0, .. }));
    assert_eq!(as_rows(&[0.5; 5], 2), Err(Error::PartialRow { values: 5, classes: 2 }));
    assert!(as_rows::<f32>(&[], 0).is_err());
}

#[test]
fn metrics_parse_as_people_type_them() {
    for metric in Metric::ALL {
        assert_eq!(metric.to_string().parse(), Ok(metric));
    }
    assert_eq!("DeepGini".parse(), Ok(Metric::DeepGini));
    assert_eq!("least-confidence".parse(), Ok(Metric::LeastConfidence));
    assert!("guess".parse::<Metric>().unwrap_err().to_string().contains("pcs, deep_gini"));
}
