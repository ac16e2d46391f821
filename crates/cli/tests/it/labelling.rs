//! `inputs next`, `estimate` and `slices`, and reports that show the inputs.

use std::path::Path;

use faultrank::io::write_npy;
use faultrank::ndarray::Array2;

use crate::Folder;

const ROWS: usize = 1000;

/// One input in ten is a dog that is taken for a cat. They are the least sure, and from the rear camera.
fn label(id: &str) -> &'static str {
    if id.ends_with('0') { "dog" } else { "cat" }
}

fn subject() -> Folder {
    let (mut outputs, mut details) = ("id,cat,dog\n".to_owned(), "id,camera,text\n".to_owned());
    for row in 0..ROWS {
        let cat = if row % 10 == 0 { 0.51 } else { 0.6 } + (row * 37 % 997) as f64 / 5000.0;
        outputs += &format!("i{row},{cat},{}\n", 1.0 - cat);
        let other = ROWS - 1 - row;
        let camera = if other.is_multiple_of(5) { "rear" } else { "front" };
        details += &format!("i{other},{camera},<b>note {other}</b>\n");
    }
    Folder::with(&[("p.csv", &outputs), ("details.csv", &details)])
}

#[test]
fn batches_with_a_label_column_added_give_an_estimate_and_slices() {
    let folder = subject();
    let mut files = "--probabilities p.csv --plan plan.json".to_owned();
    for round in 0..2 {
        let batch = folder.run(&format!("inputs next {files} --batch 200"));
        assert_eq!((batch.header(), batch.column("id").len()), ("rank,id,predicted,why", 200));
        let plan = folder.read("plan.json");
        assert_eq!(folder.run(&format!("inputs next {files} --batch 200")).out, batch.out);
        assert_eq!(folder.read("plan.json"), plan);
        let rows = batch.out.lines().skip(1).zip(batch.column("id"));
        let labelled: String = rows.map(|(line, id)| format!("{line},{}\n", label(id))).collect();
        folder.write(&format!("{round}.csv"), &format!("{},label\n{labelled}", batch.header()));
        files += &format!(" --labels {round}.csv");
    }

    let estimate =
        folder.run(&format!("inputs estimate {files} --risk 0.1 --accepted ok.csv --report r"));
    assert_eq!(estimate.column("measure")[..3], ["accuracy", "mistakes_left", "accepted"]);
    assert!(estimate.numbers("low")[0] <= 0.9 && estimate.numbers("high")[0] >= 0.9);
    let accepted = folder.read("ok.csv").unwrap();
    assert!(accepted.starts_with("id\ni") && accepted.lines().count() > 400);
    assert!(folder.read("r").unwrap().contains("Accuracy by class"));

    let slices = folder.run(&format!("inputs slices {files} --metadata details.csv --report r"));
    assert_eq!(
        (slices.column("slice"), slices.numbers("size")),
        (vec!["camera = rear"], vec![200.0])
    );

    let unplanned = "--probabilities p.csv --labels 0.csv";
    folder.assert_refused(&format!("inputs estimate {unplanned}"), "not a random sample");
    let ranked = folder.run(&format!("inputs rank {unplanned} --report r --text details.csv"));
    assert!(ranked.column("probability").iter().all(|cell| cell.is_empty()));
    let page = folder.read("r").unwrap();
    let first = &ranked.column("id")[0][1..];
    assert!(!page.contains("expected") && page.contains(&format!("&#60;b&#62;note {first}&#60;")));
}

#[test]
fn a_file_that_is_no_plan_is_never_replaced() {
    let folder = subject();
    let before = folder.read("details.csv");
    folder.assert_refused(
        "inputs next --probabilities p.csv --batch 5 --plan details.csv",
        "faultrank-plan",
    );
    folder.assert_refused(
        "inputs next --probabilities p.csv --batch 5 --plan a --out a",
        "would replace",
    );
    folder.assert_refused("inputs next --probabilities p.csv --batch 0 --plan a", "batch");
    assert_eq!((folder.read("details.csv"), folder.read("a")), (before, None));
}

/// Saves a matrix as an array of another shape, whose text must be as long as its own.
fn write_array(path: &Path, values: &Array2<f32>, own: &str, shape: &str) {
    write_npy(path, values).unwrap();
    let mut bytes = std::fs::read(path).unwrap();
    let at = bytes.windows(own.len()).position(|window| window == own.as_bytes()).unwrap();
    bytes[at..at + shape.len()].copy_from_slice(shape.as_bytes());
    std::fs::write(path, bytes).unwrap();
}

#[test]
fn passes_come_as_several_files_or_as_one_array() {
    let folder = Folder::with(&[
        ("a", "id,x,y\nsteady,0.5,0.5\ntorn,0.9,0.1\n"),
        ("b", "id,y,x\ntorn,0.8,0.2\nsteady,0.5,0.5\n"),
    ]);
    let files =
        folder.run("inputs rank --probabilities a --probabilities b --method mutual_information");
    assert_eq!(files.column("id"), ["torn", "steady"]);
    let values =
        Array2::from_shape_vec((4, 2), vec![0.5, 0.5, 0.9, 0.1, 0.5, 0.5, 0.2, 0.8]).unwrap();
    write_array(&folder.0.path().join("passes.npy"), &values, "(4, 2", "(2, 2, 2)}  ");
    let array = folder.run("inputs rank --probabilities passes.npy --method mutual_information");
    assert!((array.numbers("score")[0] - files.numbers("score")[0]).abs() < 1e-6);
    folder
        .assert_refused("inputs rank --probabilities a --method variation_ratio", "several passes");
}

#[test]
fn images_are_shown_from_an_array_and_never_from_outside_their_folder() {
    let folder = Folder::with(&[("p", "id,x,y\n../p,0.6,0.4\nb,0.9,0.1\n"), ("images/b.png", "")]);
    let values = Array2::from_shape_fn((2, 4), |(row, column)| (row + column) as f32);
    write_array(&folder.0.path().join("images.npy"), &values, "(2, 4", "(2, 2, 2)}  ");
    folder.run("inputs rank --probabilities p --images images.npy --report r");
    assert_eq!(folder.read("r").unwrap().matches("data:image/jpeg").count(), 2);
    folder.assert_refused(
        "inputs rank --probabilities p --images images --report r",
        "not a path below",
    );
}
