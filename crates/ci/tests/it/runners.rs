use faultrank_ci::{HandOverError, Runner};

use super::*;

fn hand_over(runner: Runner, tests: &[&str]) -> Result<String, HandOverError> {
    runner.hand_over(tests, false, ".".as_ref())
}

#[test]
fn a_large_suite_fits_nextest_s_priorities() {
    for count in [1, 200, 201, 202, 250, 5000] {
        let names: Vec<String> = (0..count).map(|number| format!("b t{number}")).collect();
        let config =
            hand_over(Runner::Nextest, &Vec::from_iter(names.iter().map(String::as_str))).unwrap();
        let levels: Vec<&str> = config.split("overrides]]").skip(1).collect();
        assert_eq!(levels.len(), (count + 1).min(201));
        assert!(levels[levels.len() - 1].ends_with("priority = -100\n"));
        for (position, level) in levels.iter().enumerate().take(count.min(100)) {
            assert!(level.contains(&format!(
                "& test(/^(?:t{position})$/))'\npriority = {}\n",
                100 - position
            )));
        }
        let words = config.split([':', '|', ')']);
        let named: Vec<usize> =
            words.filter_map(|word| word.strip_prefix('t')?.parse().ok()).collect();
        assert!(named.len() > count * 9 / 10 && named.iter().copied().eq(0..named.len()));
    }
}

#[test]
fn names_stay_text_for_each_runner() {
    let config = hand_over(Runner::Nextest, &["b x') | all("]).unwrap();
    assert_says(config, r"(?:x\u{27}\u{29}\u{20}\u{7c}\u{20}all\u{28})");
    let arguments = hand_over(Runner::Pytest, &["-p.py::a", "@b.py::c"]).unwrap();
    assert_eq!(arguments, "./-p.py::a\n./@b.py::c\n");
    assert_says(hand_over(Runner::Jest, &["\"]; x(); //.js"]).unwrap(), r#""\"]; x(); //.js""#);
    assert!(matches!(hand_over(Runner::List, &["a\nb"]), Err(HandOverError::LineBreak { .. })));
    for (runner, test) in [
        (Runner::Pytest, "a.py: 3"),
        (Runner::Go, "-exec=x"),
        (Runner::Jest, "renders"),
        (Runner::Gradle, "a.B::adds *"),
        (Runner::Surefire, "!a.B"),
        (Runner::Dotnet, "A.B|C"),
        (Runner::Rspec, "--init"),
    ] {
        assert_says(hand_over(runner, &[test]).unwrap_err(), test);
    }
}

#[test]
fn filters_are_as_each_runner_s_manual_has_them() {
    let jvm = ["app/src/test/java/com/x/ATest.java", "com.x.BTest#adds", "com.x.CTest::pays(int)"];
    assert_eq!(
        hand_over(Runner::Gradle, &jvm).unwrap(),
        "--tests=com.x.ATest\n--tests=com.x.BTest.adds\n--tests=com.x.CTest.pays\n"
    );
    assert_eq!(
        hand_over(Runner::Surefire, &jvm).unwrap(),
        "com/x/ATest.java\ncom/x/ATest$*.java\ncom/x/BTest#adds\ncom/x/CTest#pays\n"
    );
    assert_eq!(
        hand_over(Runner::Dotnet, &["Shop.A", "Shop.B::Adds"]).unwrap(),
        "FullyQualifiedName~Shop.A.|FullyQualifiedName~Shop.A+|FullyQualifiedName=Shop.B.Adds\n"
    );
    assert_eq!(
        hand_over(Runner::Rspec, &["spec/a_spec.rb[1:2]"]).unwrap(),
        "spec/a_spec.rb[1:2]\n"
    );
}
