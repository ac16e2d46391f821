use faultrank_history::{Budget, Error, Selection, Unit};

use super::*;

fn plan(pins: &[&str], budget: &str) -> Result<String, Error> {
    let tests = [
        ("a::x[1]", 4.0, "...F"),
        ("a::y", 9.0, "..F."),
        ("b::x", 2.0, ".F.."),
        ("b::y", 1.0, "...."),
    ];
    let order = order(&history(&tests), "recently_failed");
    let plan = order.plan(&Selection {
        pins: pins.iter().map(|&pin| pin.into()).collect(),
        budget: Some(budget.parse()?),
        ..Selection::default()
    })?;
    let list = |units: &[Unit]| Vec::from_iter(units.iter().map(|unit| &*unit.name)).join(" ");
    Ok(format!("{} | {}", list(&plan.run), list(&plan.left_out)))
}

#[test]
fn a_budget_lists_what_it_leaves_out() {
    assert_eq!(plan(&[], "1").unwrap(), "a::x[1] | a::y b::x b::y");
    assert_eq!(plan(&[], "30%").unwrap(), "a::x[1] a::y | b::x b::y");
    assert_eq!(plan(&[], "6s").unwrap(), "a::x[1] b::x | a::y b::y");
}

#[test]
fn pins_come_first_and_run_beyond_the_budget() {
    assert_eq!(plan(&["b::y", "a::x[1]", "b::y"], "3").unwrap(), "b::y a::x[1] a::y | b::x");
    assert_eq!(plan(&["*::y"], "1s").unwrap(), "a::y b::y | a::x[1] b::x");
    assert_eq!(plan(&["a*x*]"], "0").unwrap(), "a::x[1] | a::y b::x b::y");
    assert!(matches!(plan(&["c::*"], "1"), Err(Error::UnknownTest { .. })));
}

#[test]
fn budgets_read_as_people_write_them() {
    let read =
        ["1h 30m", "1.5 MIN", "250ms", "12", "12.5 %"].map(|text| text.parse::<Budget>().unwrap());
    let expected = [
        Budget::Time(5400.0),
        Budget::Time(90.0),
        Budget::Time(0.25),
        Budget::Count(12),
        Budget::Percent(12.5),
    ];
    assert_eq!(read, expected);
    for text in ["", "0.5", "-3", "101%", "s", "5x", "1h30", "nan%"] {
        assert!(text.parse::<Budget>().is_err(), "{text}");
    }
}

#[test]
fn a_time_budget_lets_the_first_build_run() {
    let order = order_of(&History::default(), "default", &Suite::new(["a", "b"]));
    let plan =
        order.plan(&Selection { budget: Some(Budget::Time(9.0)), ..Selection::default() }).unwrap();
    assert_eq!((plan.run.len(), plan.expected_duration), (2, None));
}

#[test]
fn units_and_verdicts_are_read_by_name() {
    use faultrank_history::{Granularity, Verdict};

    let units = ["test", "Class", "FILE"].map(|name| name.parse::<Granularity>().unwrap());
    assert_eq!(units, [Granularity::Test, Granularity::Class, Granularity::File]);
    for verdict in [Verdict::Skipped, Verdict::Passed, Verdict::Flaky, Verdict::Failed] {
        assert_eq!(verdict.as_str().parse::<Verdict>().unwrap(), verdict);
    }
    assert!("module".parse::<Granularity>().unwrap_err().to_string().contains("class or file"));
    assert!("1".parse::<Verdict>().unwrap_err().to_string().contains("`1` is no verdict"));
}
