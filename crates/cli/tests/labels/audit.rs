//! `labels find` and `labels review`.

use crate::Desk;

const FILES: [&str; 4] = ["--probabilities", "outputs.csv", "--labels", "labels.csv"];
const CLASSES: [&str; 3] = ["cat", "dog", "b"];

/// The labels of rows 4 and 17 are wrong, and row 4's is the more plainly so.
fn given(row: usize) -> &'static str {
    CLASSES[(row + usize::from(row == 4 || row == 17)) % 3]
}

/// In reverse order, and with a style of its own that `--out` must keep.
fn labels(class: impl Fn(usize) -> &'static str) -> String {
    let line = |row| format!("\"x{row}\";{};1,50\r\n", class(row));
    (0..60).rev().map(line).fold("id;label;price\r\n".to_owned(), |all, line| all + &line)
}

fn desk() -> Desk {
    let desk = Desk::new();
    let (mut outputs, mut embeddings) = ("id,cat,dog,b\n".to_owned(), "id,e0,e1,e2\n".to_owned());
    for row in 0..60 {
        let other = if row == 4 { 0.002 } else { 0.02 + row as f64 / 2000.0 };
        let [cat, dog, b] = [0, 1, 2].map(|k| if k == row % 3 { 1.0 - 2.0 * other } else { other });
        outputs += &format!("x{row},{cat},{dog},{b}\n");
        embeddings += &format!("x{row},{cat},{dog},{b}\n");
    }
    desk.write("outputs.csv", &outputs);
    desk.write("embeddings.csv", &embeddings);
    desk.write("labels.csv", &labels(given));
    desk
}

fn words<'a>(command: &'a str, options: &'a str) -> Vec<&'a str> {
    [command].into_iter().chain(FILES).chain(options.split_whitespace()).collect()
}

/// `id,given,suggested` of the flagged rows.
fn flagged(table: &str) -> Vec<String> {
    let rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let mut flagged: Vec<String> =
        rows.filter(|row| row[5] == "true").map(|row| [row[1], row[3], row[4]].join(",")).collect();
    flagged.sort();
    flagged
}

#[test]
fn find_flags_the_wrong_labels_from_outputs_or_from_embeddings_alone() {
    let desk = desk();
    let by_embeddings = vec!["find", "--embeddings", "embeddings.csv", "--labels", "labels.csv"];
    for arguments in
        [words("find", ""), by_embeddings, words("find", "--method confident_learning")]
    {
        let ran = desk.succeeds(&arguments);
        assert!(ran.out.starts_with("rank,id,score,given,suggested,flagged\n"));
        assert_eq!(ran.out.lines().count(), 61);
        assert_eq!(flagged(&ran.out), ["x17,cat,b", "x4,b,dog"], "{arguments:?}");
    }
    desk.refuses(&["find", "--labels", "labels.csv"], "give --embeddings, or outputs");
    desk.refuses(&words("find", "--report labels.csv"), "would replace");
}

#[test]
fn the_reports_show_neighbours_and_mix_ups_and_only_a_review_counts() {
    let desk = desk();
    desk.succeeds(&words("find", "--embeddings embeddings.csv --report find.html"));
    let page = desk.read("find.html");
    assert!(page.contains("b → dog") && page.contains("x1: dog") && !page.contains("were wrong"));

    desk.write("truth.csv", &labels(|row| CLASSES[row % 3]));
    let ran = desk.succeeds(&words("review", "--answers truth.csv --report review.html"));
    assert!(ran.err.contains("2 of the 60 labels were wrong"), "{}", ran.err);
    assert!(desk.read("review.html").contains("were wrong in all"));
}

#[test]
fn a_review_resumes_and_changes_nothing_but_the_corrected_labels() {
    let desk = desk();
    let review = |typed| desk.typing(typed, &words("review", "--out labels.csv"));
    let first = review("f\n\nq\n");
    assert_eq!(first.out, "id,given,answer\nx4,b,dog\n", "{}", first.err);
    assert_eq!(desk.read("labels.csv"), labels(|row| if row == 4 { "dog" } else { given(row) }));

    // At the second prompt `b` is the class, and at the first it goes back.
    let second = review("cow\np\nb\nf\nb\n");
    assert_eq!(second.out, "id,given,answer\nx4,b,dog\nx17,cat,b\n", "{}", second.err);
    assert_eq!(desk.read("labels.csv"), labels(|row| CLASSES[row % 3]));

    // A correction that was undone by hand stays undone.
    let edited = labels(|row| if row == 4 { "b" } else { CLASSES[row % 3] });
    desk.write("labels.csv", &edited);
    assert_eq!(review("").out, "id,given,answer\nx4,b,b\nx17,cat,b\n");
    assert_eq!(desk.read("labels.csv"), edited);

    desk.write("labels.csv", &labels(|row| if row == 0 { "dog" } else { given(row) }));
    desk.refuses(&words("review", ""), "is about other labels");
}

#[test]
fn answers_may_be_a_column_added_to_the_table_of_find() {
    let desk = desk();
    let answers = ["answer", "dog", "no_class"].into_iter().chain(std::iter::repeat(""));
    let table = desk.succeeds(&words("find", "")).out;
    let lines = table.lines().zip(answers).map(|(line, answer)| format!("{line},{answer}\n"));
    desk.write("answers.csv", &lines.collect::<String>());

    let ran = desk.succeeds(&words("review", "--answers answers.csv --out new.csv"));
    assert_eq!(ran.out, "id,given,answer\nx4,b,dog\nx17,cat,no_class\n");
    assert!(ran.err.contains("unknown without a random --sample"), "{}", ran.err);
    assert_eq!(
        desk.read("new.csv"),
        labels(|row| if row == 17 { "\"\"" } else { CLASSES[row % 3] })
    );

    desk.write("again.csv", &ran.out);
    assert_eq!(desk.succeeds(&words("review", "--answers again.csv")).out, ran.out);
    desk.write("typo.csv", "id,answer\nx4,dgo\n");
    desk.refuses(&words("review", "--answers typo.csv"), "dgo");
    desk.refuses(&words("review", "--answers again.csv --out outputs.csv"), "would replace");
}

#[test]
fn a_question_and_the_report_show_the_text_as_text() {
    let desk = desk();
    let lines = (0..60).map(|row| format!("x{row},<b>story {row}\n"));
    desk.write("texts.csv", &lines.fold("id,text\n".to_owned(), |all, line| all + &line));
    let ran = desk.succeeds(&words("review", "--text texts.csv --report review.html"));
    assert!(ran.err.contains("x4:  labelled b\n  | <b>story 4\n"), "{}", ran.err);
    let page = desk.read("review.html");
    assert!(page.contains("Labelled b, but looks like dog") && page.contains("story 4"));
    assert!(!page.contains("<b>story"));
}
