use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Desk, SUITE, true_answers};

fn corrected() -> String {
    SUITE.replace("120,45,13,pass", "120,45,13,fail").replace("35,12,5,fail", "35,12,5,pass")
}

#[test]
fn corrects_the_example_with_either_method() {
    for method in ["posterior", "isonoise"] {
        let desk = Desk::new();
        desk.write("answers.csv", &true_answers(SUITE));
        let arguments = ["check", "suite.csv", "--answers", "answers.csv", "--method", method];
        let ran =
            desk.succeeds(&[&arguments[..], &["--out", "out.csv", "--report", "r.html"]].concat());
        assert!(
            ran.out.starts_with("row,given,answer\n") && ran.out.lines().count() < 8,
            "{}",
            ran.out
        );
        assert!(ran.out.contains("\n6,pass,fail\n") && ran.out.contains("\n10,fail,pass\n"));
        assert!(ran.err.contains("fails if output > 11"), "{}", ran.err);
        assert_eq!(desk.read("out.csv"), corrected());
        assert!(desk.read("r.html").contains("Failure condition"));
        assert!(!desk.path("suite.csv.exchange.json").exists());

        desk.write("answers.csv", &ran.out);
        assert_eq!(desk.succeeds(&arguments).out, ran.out, "its result serves as answers");
    }
}

#[test]
fn rank_puts_the_wrong_labels_first() {
    let out = Desk::new().succeeds(&["rank", "suite.csv"]).out;
    let mut rows: Vec<_> =
        out.lines().take(3).map(|line| line.split(',').nth(1).unwrap()).collect();
    rows.sort_unstable();
    assert_eq!(rows, ["10", "6", "row"]);
}

#[test]
fn a_kill_loses_no_answer_even_when_correcting_in_place() {
    let desk = Desk::new();
    let arguments = ["check", "suite.csv", "--out", "suite.csv"];
    let mut command = desk.command(&arguments);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let screen = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut questions = screen.filter(|line| line.starts_with("Row "));
    let truth = |question: String| if question.ends_with("output 13") { "f\n" } else { "p\n" };
    let first = truth(questions.next().unwrap());
    child.stdin.as_ref().unwrap().write_all(first.as_bytes()).unwrap();
    let second = truth(questions.next().unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_ne!(desk.read("suite.csv"), SUITE);

    let ran = desk.typing(second, &arguments);
    assert!(ran.err.contains("resuming") && ran.err.contains("2 corrected"), "{}", ran.err);
    assert_eq!(desk.read("suite.csv"), corrected());
}

#[test]
fn a_person_can_mistype_go_back_skip_and_quit() {
    let desk = Desk::new();
    let ran = desk.typing("what?\nP\nb\nFAIL\nu\nq\n", &["check", "suite.csv"]);
    let answers: Vec<_> = ran.out.lines().map(|line| line.rsplit(',').next().unwrap()).collect();
    assert_eq!(answers, ["answer", "fail", ""], "{}", ran.err);

    desk.write("suite.csv", &SUITE.replace("900", "901"));
    desk.refuses(&["check", "suite.csv"], "answers about a different suite");
}

#[test]
fn the_budget_limits_the_questions() {
    let ran = Desk::new().typing(&"p\n".repeat(9), &["check", "suite.csv", "--budget", "1"]);
    assert_eq!(ran.out.lines().count(), 2);
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let desk = Desk::new();
    let arguments = ["check", "suite.csv", "--answers", "answers.csv", "--out", "out.csv"];
    desk.write("answers.csv", "row,label\n0,fail\n");
    desk.refuses(&arguments, "needs an answer");
    desk.write("suite.csv", &SUITE.replace("80,30,13,fail", "80,30,13,pass"));
    desk.refuses(&arguments, "line 2: row 0 is the trusted failing test");
    assert!(!desk.path("out.csv").exists());
    desk.succeeds(&["rank", "suite.csv", "--trusted", "3"]);
}

#[test]
fn names_stay_text_on_the_screen_on_the_page_and_in_tables() {
    let desk = Desk::new();
    desk.write("suite.csv", "id,<b>\u{1b}[2J,output,label\na,1,0,fail\n=1+1<i>,2,0,pass\n");
    let ran = desk.typing("p\n", &["check", "suite.csv", "--threshold", "0", "--report", "r.html"]);
    assert_eq!(ran.out, "row,given,answer\n'=1+1<i>,pass,pass\n");
    assert!(!ran.err.contains('\u{1b}'));
    assert!(["<b>", "<i>"].iter().all(|tag| !desk.read("r.html").contains(tag)));
}
