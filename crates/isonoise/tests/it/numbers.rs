use faultrank_core::seeded;
use faultrank_isonoise::{Arithmetic, Error, Label, Mutator, Number, Suite, Test};

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

#[test]
fn the_order_is_exact_across_whole_and_real_numbers() {
    let ascending = [
        "-1e300",
        "-9223372036854775809",
        "-9223372036854775808",
        "-0.5",
        "0",
        "1e-300",
        "9007199254740992",
        "9007199254740993",
        "9.007199254740994e15",
        "9007199254740995",
        "99999999999999999999999999999999999999",
        "1e39",
    ]
    .map(number);
    for (i, a) in ascending.iter().enumerate() {
        assert_eq!(number(&a.to_string()), *a);
        for (j, b) in ascending.iter().enumerate() {
            assert_eq!(a.cmp(b), i.cmp(&j), "{a} against {b}");
        }
    }
}

#[test]
fn spellings_of_one_number_are_equal() {
    assert_eq!(["2.0", "+2", " 2e0 "].map(number), [2.into(); 3]);
    assert_eq!(number("-0.0").to_string(), "0");
    assert_eq!(number("18446744073709551615.00"), u64::MAX.into());
}

#[test]
fn refuses_what_is_not_a_number_or_would_be_rounded() {
    for text in ["", "x", "NaN", "inf", "1e999", "1 2", "."] {
        assert!(matches!(text.parse::<Number>(), Err(Error::NotANumber { .. })), "{text}");
    }
    assert!(matches!("7".repeat(40).parse::<Number>(), Err(Error::TooLarge { .. })));
}

#[test]
fn mutants_gain_no_decimal_places_and_never_overflow() {
    let rng = &mut seeded(0, 0);
    let parent = [i128::MAX.into(), i128::MIN.into(), 0.into(), number("2.25"), number("1.7e308")];
    let mut changed = [0; 5];
    for _ in 0..500 {
        let mut mutant = parent;
        Arithmetic.mutate(&mut mutant, rng);
        assert!(mutant[..3].iter().all(|value| value.to_whole().is_some()));
        assert!(mutant[3].to_string().split_once('.').is_none_or(|(_, tail)| tail.len() <= 2));
        (0..5).for_each(|at| changed[at] += usize::from(mutant[at] != parent[at]));
    }
    // Each of 5 positions is drawn with probability 1 − (4/5)⁵ = 0.67.
    assert!((280..360).contains(&changed[3]), "{changed:?}");
}

#[test]
fn a_suite_refuses_ragged_rows_and_a_missing_trusted_failure() {
    let (one, two) = (Test::new([1], 0), Test::new([1, 2], 0));
    let ragged = Suite::new([(one.clone(), Label::Fail), (two, Label::Pass)], 0);
    assert!(matches!(ragged, Err(Error::Ragged { row: 1, expected: 1, found: 2 })));
    assert!(matches!(
        Suite::new([(one.clone(), Label::Pass)], 0),
        Err(Error::TrustedPasses { row: 0 })
    ));
    assert!(matches!(
        Suite::new([(one, Label::Fail)], 1),
        Err(Error::NoSuchRow { row: 1, rows: 1 })
    ));
    assert!(matches!(Suite::new([], 0), Err(Error::Size { found: 0, .. })));
    assert!(matches!("1".parse::<Label>(), Err(Error::UnknownLabel { .. })));
}
