//! Labels reach the inputs that they are about, or are refused.

use faultrank_io::{ClassifierFiles, Error, OutputKind};
use rand::RngCore;

use crate::{assert_refused, classifier, file, lines, names};

const ROWS: usize = 600;
const CLASSES: usize = 5;

/// A fixed scramble, so that neighbouring rows have unrelated classes.
fn scramble(row: usize) -> usize {
    faultrank_core::seeded(1, row as u64).next_u32() as usize
}

fn predicted(row: usize) -> usize {
    scramble(row) % CLASSES
}

/// From 0 to 99. The classifier is wrong below 20.
fn sureness(row: usize) -> usize {
    scramble(row) / CLASSES % 100
}

fn truth(row: usize) -> usize {
    (predicted(row) + usize::from(sureness(row) < 20)) % CLASSES
}

fn logit_cells(row: usize) -> String {
    let logit =
        |class| if class == predicted(row) { 0.51 + sureness(row) as f64 / 20.0 } else { -0.25 };
    Vec::from_iter((0..CLASSES).map(|class| logit(class).to_string())).join(",")
}

fn bare() -> String {
    lines("a,b,c,d,e", 0..ROWS, logit_cells)
}

fn named() -> String {
    lines("file,a,b,c,d,e", 0..ROWS, |row| format!("im{row}.jpg,{}", logit_cells(row)))
}

/// 200 rows out of order.
fn sample() -> impl Iterator<Item = usize> {
    (0..200).map(|step| step * 7 % (ROWS - 1))
}

/// The number of labels, if each is on its own input.
fn joined(
    outputs: &str,
    labels: &str,
    adjust: impl FnOnce(&mut ClassifierFiles),
) -> Result<usize, Error> {
    let labels = classifier(outputs, Some(labels), adjust)?.labels;
    let is_right =
        |(row, class): (usize, &Option<usize>)| class.is_none_or(|class| class == truth(row));
    assert!(labels.classes().iter().enumerate().all(is_right));
    Ok(labels.classes().iter().flatten().count())
}

#[test]
fn one_file_can_be_both_outputs_and_labels() {
    let plain =
        lines("a,b,c,d,e,label", 0..ROWS, |row| format!("{},{}", logit_cells(row), truth(row)));
    let indexed = lines(",a,b,c,d,e,label", 0..ROWS, |row| {
        format!("{},{},{}", 900 - row, logit_cells(row), truth(row))
    });
    let numbered = plain.replace("a,b,c,d,e", "0,1,2,3,4");
    for both in [plain, indexed, numbered] {
        assert_eq!(joined(&both, &both, |_| ()).unwrap(), ROWS);
    }
}

#[test]
fn an_index_outranks_other_whole_numbers() {
    let ranking = lines(",rank,score,predicted,label", sample(), |row| {
        format!("{row},{},0.5,1,{}", row / 3 + 1, truth(row))
    });
    let counts =
        lines(",n_words,label", sample(), |row| format!("{row},{},{}", ROWS - 1 - row, truth(row)));
    let first = lines(",n_words,label", 0..200, |row| format!("{row},{},{}", row % 30, truth(row)));
    for labels in [ranking, counts, first] {
        assert_eq!(joined(&bare(), &labels, |_| ()).unwrap(), 200);
    }
}

#[test]
fn a_default_index_beside_other_row_numbers_is_asked_about() {
    let rows = Vec::from_iter(sample());
    let labels =
        lines(",item,label", 0..200, |at| format!("{at},{},{}", rows[at], truth(rows[at])));
    assert_refused(joined(&bare(), &labels, |_| ()), "each of `index`, `item` may hold the ids");
    assert_eq!(
        joined(&bare(), &labels, |files| files.columns.id_columns = names("item")).unwrap(),
        200
    );
    assert_eq!(joined(&bare(), &labels.replace("item", "image_id"), |_| ()).unwrap(), 200);
}

#[test]
fn a_task_number_is_no_id() {
    let rows = Vec::from_iter(sample());
    let export = |header, image: &dyn Fn(usize) -> String| {
        lines(header, 0..200, |at| {
            format!("{},{},{},3.5", at + 1, image(rows[at]), truth(rows[at]))
        })
    };
    for header in ["id,image,label,seconds", "id,image,choice,lead_time"] {
        let by_name = export(header, &|row| format!("im{row}.jpg"));
        let data = classifier(&named(), Some(&by_name), |_| ()).unwrap();
        assert!(data.reading.to_string().contains("200 labels joined on `image`; "));
        assert_eq!(joined(&named(), &by_name, |_| ()).unwrap(), 200);
        assert_refused(joined(&bare(), &by_name, |_| ()), "--id-column");
    }
    let uploaded =
        export("id,image,choice,lead_time", &|row| format!("/data/upload/3/0a1b2c3d-im{row}.jpg"));
    assert_eq!(joined(&named(), &uploaded, |_| ()).unwrap(), 200);
    let by_number = export("id,image,label,seconds", &|row| row.to_string());
    assert_refused(joined(&bare(), &by_number, |_| ()), "each of `id`, `image` may hold the ids");
}

#[test]
fn ids_that_are_one_off_are_refused_until_named() {
    let labels = lines("id,label", sample(), |row| format!("{},{}", row + 1, truth(row)));
    assert_refused(joined(&bare(), &labels, |_| ()), "as if they counted from 1");
    assert!(
        classifier(&bare(), Some(&labels), |files| files.columns.id_columns = names("id")).is_ok()
    );
    let from_one =
        lines("id,a,b,c,d,e", 0..ROWS, |row| format!("{},{}", row + 1, logit_cells(row)));
    assert_eq!(joined(&from_one, &labels, |_| ()).unwrap(), 200);

    let shuffled = lines("id,label", 0..ROWS, |row| format!("{},{}", row * 7 % ROWS, truth(row)));
    assert_refused(joined(&bare(), &shuffled, |_| ()), "in the order that they stand in");
    assert_eq!(
        joined(&bare(), &shuffled, |files| files.columns.id_columns = names("none")).unwrap(),
        ROWS
    );
}

#[test]
fn classes_that_are_numbered_otherwise_are_refused_until_named() {
    let without_last = sample().filter(|&row| truth(row) + 1 < CLASSES);
    let from_one = lines("id,label", without_last, |row| format!("{row},{}", truth(row) + 1));
    assert_refused(joined(&bare(), &from_one, |_| ()), "counted from 1");
    assert!(joined(&bare(), &from_one, |files| files.classes = Some(names("1,2,3,4,5"))).is_ok());

    let reordered =
        lines("id,label", sample(), |row| format!("{row},{}", [3, 0, 2, 4, 1][truth(row)]));
    assert_refused(joined(&bare(), &reordered, |_| ()), "in another order");
    assert_eq!(
        joined(&bare(), &reordered, |files| files.classes = Some(names("3,0,2,4,1"))).unwrap(),
        200
    );
}

/// Every mistake here takes a class for the next one, so these labels fit a shift perfectly.
#[test]
fn the_top_of_a_ranking_is_never_refused() {
    let top = |keep: fn(usize) -> bool| {
        lines("id,label", (0..ROWS).filter(|&row| keep(row)), |row| format!("{row},{}", truth(row)))
    };
    assert!(joined(&bare(), &top(|row| sureness(row) < 22), |_| ()).unwrap() > 100);
    assert!(
        joined(&bare(), &top(|row| sureness(row) < 22 && predicted(row) < 2), |_| ()).unwrap() > 30
    );
}

#[test]
fn ids_with_a_decimal_point_name_rows() {
    let labels = lines("id,label", (0..ROWS).map(|row| row * 7 % ROWS), |row| {
        format!("{row}.0,{}.0", truth(row))
    });
    assert_eq!(joined(&bare(), &labels, |_| ()).unwrap(), ROWS);
}

#[test]
fn minus_one_beside_one_is_asked_about() {
    let read = |labels, classes: Option<&str>| {
        let data = classifier("p\n0.2\n0.9\n0.6\n", Some(labels), |files| {
            (files.kind, files.classes) = (OutputKind::Sigmoid, classes.map(names));
        });
        data.map(|data| data.labels.classes().to_vec())
    };
    assert_refused(read("y\n-1\n1\n1\n", None), "--classes=-1,1");
    assert_eq!(read("y\n-1\n1\n1\n", Some("-1,1")).unwrap(), [Some(0), Some(1), Some(1)]);
    assert_eq!(read("y\n-1\n1\n1\n", Some("0,1")).unwrap(), [None, Some(1), Some(1)]);
    assert_eq!(read("y\n-1\n1\n0\n", None).unwrap(), [None, Some(1), Some(0)]);
}

#[test]
fn gaps_and_repeats_that_agree_are_accepted() {
    let outputs = "cat,dog\n0.5,1.5\n2.5,0.5\n0.5,0.25\n1.5,3.5\n";
    let cases = [
        "label\n\"\"\n0\n\"\"\n1\n",
        "label\n\n0\n\n1\n",
        "Checked on Monday\n\nlabel\n−1\n0\n-1\n1\n",
        "label\n-100\n0\n-100\n1\n",
        "NA\ncat\nNA\ndog\n",
        "id,label\n3,dog\n1,cat\n3,DOG\n1,\n",
    ];
    for labels in cases {
        let data = classifier(outputs, Some(labels), |_| ()).expect(labels);
        assert_eq!(data.labels.classes(), [None, Some(0), None, Some(1)], "{labels}");
    }
    let unheaded = classifier(outputs, Some("cat\ncat\ndog\n\n"), |_| ()).unwrap();
    assert_eq!(unheaded.labels.classes(), [Some(0), Some(0), Some(1), None]);
}

#[test]
fn several_files_of_labels_add_up_unless_they_disagree() {
    let round = |rows: std::ops::Range<usize>| {
        lines("file,label", rows, |row| format!("im{row}.jpg,{}", truth(row)))
    };
    let (second, wrong) =
        (file(round(40..90)), file(format!("id,label\nim3.jpg,{}\n", (truth(3) + 1) % CLASSES)));
    assert_eq!(
        joined(&named(), &round(0..50), |files| files.more_labels = vec![second.path().into()])
            .unwrap(),
        90
    );
    assert_refused(
        joined(&named(), &round(0..50), |files| files.more_labels = vec![wrong.path().into()]),
        "which `im3.jpg` has in",
    );
}

#[test]
fn two_columns_that_may_be_the_labels_are_asked_about() {
    let labels = lines("id,label,true_label", sample(), |row| {
        format!("{row},{},{}", predicted(row), truth(row))
    });
    assert_refused(joined(&bare(), &labels, |_| ()), "--label-column");
    assert_eq!(
        joined(&bare(), &labels, |files| files.columns.label_column = Some("true_label".into()))
            .unwrap(),
        200
    );
    assert_refused(joined(&bare(), "id,predicted\n0,1\n", |_| ()), "--label-column");
}
