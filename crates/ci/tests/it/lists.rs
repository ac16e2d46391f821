use faultrank_ci::{HandOverError, Runner, read_changed, read_suite};
use faultrank_io::Error;

use super::*;

fn read(name: &str, content: &str) -> Result<String, Error> {
    let (_folder, path) = file(name, content);
    Ok(read_suite(path)?.tests().join("|"))
}

#[test]
fn nextest_s_three_forms_agree() {
    let json = r#"{"rust-suites":{"demo::it":{"testcases":{"m::a":{"filter-match":{"status":"matches"}},
        "off":{"filter-match":{"status":"mismatch"}}}},"empty":{"testcases":{}}}}"#;
    for content in [
        json,
        "demo::it m::a\r\n\r\n",
        "\x1b[35;1mdemo::it\x1b[0m \x1b[36mm::\x1b[0ma\n",
        "demo::it:\n    m::a\n    off (skipped)\nempty:\n    (no tests)\n",
    ] {
        assert_eq!(read("list", content).unwrap(), "demo::it m::a");
    }
}

#[test]
fn pytest_s_list_loses_its_summary_but_never_a_broken_module() {
    let list = "t/a.py::x[1 2]\nt/a.py::K::y\n\n=== warnings summary ===\nt/a.py::z\n\n2/3 tests collected (1 deselected) in 0.01s\n";
    assert_eq!(read("list", list).unwrap(), "t/a.py::x[1 2]|t/a.py::K::y");
    assert_says(
        read("list", "t/a.py::x\n\n1 test collected, 1 error in 0.1s\n").unwrap_err(),
        "could not collect",
    );
    assert_says(
        read("list", "<Module a.py>\n=== 1 test collected in 0.1s ===\n").unwrap_err(),
        "-q",
    );
    assert_says(read("list", "\nno tests collected in 0.00s\n").unwrap_err(), "no test is listed");
}

#[test]
fn a_table_lists_tests_by_its_header() {
    assert_eq!(read("list.csv", "risk;Test\n0,5;a, b\n1;c\n").unwrap(), "a, b|c");
    assert_eq!(read("list.csv", "a\nb\n").unwrap(), "a|b");
}

#[test]
fn a_row_called_total_is_a_test() {
    for column in ["risk", "duration"] {
        let list = |total| read("list.csv", &format!("test,{column}\na,1\nb,2\nTotal,{total}\n"));
        assert_eq!(list(3).unwrap(), "a|b|Total");
        assert_eq!(list(9).unwrap(), "a|b|Total");
    }
}

#[test]
fn changed_paths_lose_git_s_quoting() {
    let list = [r#""src/caf\303\251 \"1\".rs""#, r"src\new.rs", r#""a\q""#].join("\r\n");
    let (_folder, path) = file("changed", list);
    assert_eq!(read_changed(path).unwrap(), ["src/café \"1\".rs", r"src\new.rs", r#""a\q""#]);
}

#[test]
fn a_large_suite_fits_nextest_s_priorities() {
    for count in [1, 200, 201, 202, 250, 5000] {
        let names: Vec<String> = (0..count).map(|number| format!("b t{number}")).collect();
        let config = Runner::Nextest
            .hand_over(&Vec::from_iter(names.iter().map(String::as_str)), false)
            .unwrap();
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
    let config = Runner::Nextest.hand_over(&["b x') | all("], false).unwrap();
    assert_says(config, r"(?:x\u{27}\u{29}\u{20}\u{7c}\u{20}all\u{28})");
    assert_eq!(
        Runner::Pytest.hand_over(&["-p.py::a", "@b.py::c"], false).unwrap(),
        "./-p.py::a\n./@b.py::c\n"
    );
    assert!(matches!(
        Runner::List.hand_over(&["a\nb"], false),
        Err(HandOverError::LineBreak { .. })
    ));
    assert!(matches!(
        Runner::Pytest.hand_over(&["a.py: 3"], false),
        Err(HandOverError::ForeignName { .. })
    ));
    assert_eq!(Runner::Pytest.hand_over(&[], true), Err(HandOverError::NothingToRun));
}
