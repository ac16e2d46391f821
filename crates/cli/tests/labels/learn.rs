use crate::{BUGGY, CORRECT, Desk, SUITE, UNRULY, true_answers};

fn learn<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["learn", "--program", &BUGGY, "--failing", "80 30"], more].concat()
}

fn wrong_labels(suite: &str) -> usize {
    let label = |line: &str| line.ends_with("fail");
    let truth = true_answers(suite);
    suite.lines().zip(truth.lines()).filter(|&(given, truth)| label(given) != label(truth)).count()
}

#[test]
fn learns_with_mistakes_and_check_puts_them_right() {
    let desk = Desk::new();
    let ran =
        desk.succeeds(&learn(&["--reference", &CORRECT, "--mistakes", "2", "--out", "l.csv"]));
    assert_eq!(ran.out, desk.read("l.csv"));
    assert!(ran.out.starts_with("x0,x1,output,label\n80,30,13,fail\n"));
    assert_eq!((ran.out.lines().count(), wrong_labels(&ran.out)), (22, 2));

    desk.write("answers.csv", &true_answers(&ran.out));
    desk.succeeds(&["check", "l.csv", "--answers", "answers.csv", "--out", "fixed.csv"]);
    assert_eq!(wrong_labels(&desk.read("fixed.csv")), 0);
}

#[test]
fn a_persons_labels_are_saved_unasked_and_carried_on_from() {
    let desk = Desk::new();
    let first = desk.typing("p\nf\n", &learn(&[])).out;
    assert_eq!((first.lines().count(), &first), (4, &desk.read("learned-suite.csv")));
    let second = desk.typing("p\n", &learn(&[])).out;
    assert!(second.starts_with(&first) && second.lines().count() == 5);
}

#[test]
fn never_overwrites_another_file() {
    let desk = Desk::new();
    desk.write("notes.txt", "dear diary");
    desk.write("other.csv", &SUITE.replace("80,30", "81,30"));
    for name in ["notes.txt", "other.csv"] {
        let before = desk.read(name);
        desk.refuses(&learn(&["--out", name]), "something other than this run's suite");
        assert_eq!(desk.read(name), before);
    }
}

#[test]
fn says_why_the_failing_input_is_no_good() {
    let desk = Desk::new();
    let with = |program, failing| {
        ["learn", "--program", program, "--failing", failing, "--reference", &CORRECT]
    };
    desk.refuses(&with(&BUGGY, "1 1"), "both give 5");
    desk.refuses(&with(&BUGGY, "1"), "gave no number for the failing input: it ended with");
    desk.refuses(&with(&BUGGY, "1 x"), "`x` is not a finite number");
    desk.refuses(&with("./no-such-program", "1 1"), "cannot run `./no-such-program`");
}

#[test]
fn passes_over_inputs_that_crash() {
    let command = |mode| format!("{} {mode} {{}}", shlex::try_quote(&UNRULY).unwrap());
    let (program, reference) = (command("fragile"), command("abs"));
    let arguments = ["learn", "--program", &program, "--reference", &reference, "--failing", "-4"];
    let out = Desk::new().succeeds(&[&arguments[..], &["--budget", "6"]].concat()).out;
    let inputs =
        out.lines().skip(1).map(|line| line.split(',').next().unwrap().parse::<i64>().unwrap());
    assert_eq!(inputs.filter(|x| x % 3 != 0).count(), 7);
}

#[test]
fn evaluates_from_programs_and_draws_five_box_plots() {
    let desk = Desk::new();
    let programs = ["evaluate", "--program", &BUGGY, "--reference", &CORRECT, "--failing", "80,30"];
    let ran = desk.succeeds(
        &[&programs[..], &["--noise", "0.1", "--runs", "1", "--report", "r.html"]].concat(),
    );
    assert!(
        ran.out.contains("\nposterior,0.1,1,2,") && ran.out.contains("\nisonoise,0.1,1,2,"),
        "{}",
        ran.out
    );
    assert_eq!(desk.read("r.html").matches("<figure>").count(), 5);
}
