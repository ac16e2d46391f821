//! The role of a column, and of a first row, is certain or is asked about.

use faultrank_core::Columns;
use faultrank_io::{ClassifierFiles, Error, OutputKind, read_features, read_training};
use faultrank_tables::ColumnOptions;

use crate::{assert_refused, classifier, file, lines, names};

/// Twelve rows of three logits, and a further column.
fn logits(classes: &str, further: &str, cell: impl Fn(usize) -> String) -> String {
    lines(&format!("{classes},{further}"), 0..12, |row| {
        format!("{}.5,-{}.25,{}.75,{}", row % 5, row % 4, row as i32 - 6, cell(row))
    })
}

fn classes(outputs: &str, adjust: impl FnOnce(&mut ClassifierFiles)) -> Result<String, Error> {
    let data = classifier(outputs, None, adjust)?;
    Ok(Vec::from_iter(data.inputs.classes().names()).join(","))
}

#[test]
fn a_further_column_whose_role_is_certain_is_no_class() {
    for name in ["target", "y", "fold", "ImageId", "timestamp", "Split", "label", "pred"] {
        let outputs = logits("cat,dog,fox", name, |row| row.to_string());
        assert_eq!(classes(&outputs, |_| ()).expect(name), "cat,dog,fox");
    }
    for name in ["confidence", "brightness"] {
        let outputs = logits("logit_0,logit_1,logit_2", name, |row| format!("{row}.5"));
        assert_eq!(classes(&outputs, |_| ()).expect(name), "logit_0,logit_1,logit_2");
    }
    let outputs = logits("cat,dog,fox", "fold", |row| (row % 3).to_string());
    let said = classifier(&outputs, None, |_| ()).unwrap().reading.to_string();
    assert!(
        said.starts_with("read 12 inputs with 3 classes") && said.ends_with("leaving out `fold`")
    );
}

#[test]
fn a_further_column_that_may_be_a_class_is_refused_until_the_classes_are_named() {
    let doubtful = [
        logits("cat,dog,fox", "confidence", |row| format!("0.{row}1")),
        logits("cat,dog,fox", "n_words", |row| (row * 7).to_string()),
        logits("cat,dog,fox", "taken", |row| format!("170000000{row}.5")),
        logits("cat,dog,fox", "blur", |row| format!("0.{row}1")),
    ];
    for outputs in &doubtful {
        assert_refused(classes(outputs, |_| ()), "--class-columns");
        for patterns in ["cat,dog,fox", "cat..fox", "ca*,dog,*x"] {
            let named = classes(outputs, |files| files.columns.class_columns = names(patterns));
            assert_eq!(named.unwrap(), "cat,dog,fox");
        }
    }
    assert_refused(classes(&logits("c0,c1,c2", "hue", |row| format!("-{row}.5")), |_| ()), "`hue`");
}

#[test]
fn an_empty_column_is_left_out_only_if_its_name_explains_it() {
    assert_eq!(
        classes(&logits("cat,dog,fox", "notes", |_| String::new()), |_| ()).unwrap(),
        "cat,dog,fox"
    );
    assert_refused(
        classes(&logits("cat,dog,fox", "hen", |_| String::new()), |_| ()),
        "column `hen`: found nothing",
    );
}

#[test]
fn a_class_may_have_the_name_of_a_role() {
    for name in ["y", "run", "time", "target", "id"] {
        let outputs = logits("a,b,c", name, |row| format!("{}.5", row as i32 - 4));
        assert_eq!(classes(&outputs, |_| ()).expect(name), format!("a,b,c,{name}"));
    }
}

#[test]
fn named_class_columns_give_the_order() {
    let data = classifier("a,b,c\n1.5,9.5,2.5\n", None, |files| {
        files.columns.class_columns = names("b,c,a")
    });
    assert_eq!(data.unwrap().inputs.probabilities().predicted(), [0]);
}

#[test]
fn probabilities_are_the_columns_that_sum_to_one() {
    let read = |outputs| classes(outputs, |files| files.kind = OutputKind::Probabilities);
    assert_eq!(read("a,b,confidence,fold\n0.25,0.75,0.75,0\n").unwrap(), "a,b");
    assert_eq!(read("n,y\n0,1\n1,0\n").unwrap(), "n,y");
    assert_refused(read("a,b,c\n0.9,0.8,0.1\n"), "multi-label");
}

#[test]
fn declared_classes_must_not_contradict_the_header() {
    let read = |header, declared| {
        classes(&format!("{header}\n0.5,1.5\n"), |files| files.classes = Some(names(declared)))
    };
    assert_refused(read("cat,dog", "dog,cat"), "--classes gives `dog`, `cat`, but the header has");
    assert_refused(read("cat,dog", "hen,fox"), "--classes");
    assert_refused(read("p_cat,p_dog", "dog,cat"), "--classes");
    for header in ["cat,dog", "Cat,Dog", "logit_0,logit_1", "p_cat,p_dog", "0,1"] {
        assert_eq!(read(header, "cat,dog").expect(header), "cat,dog");
    }
}

fn rows_for_model(
    content: &str,
    wanted: &Columns,
    header: Option<bool>,
) -> Result<Vec<Vec<f64>>, Error> {
    let options = ColumnOptions { header, ..ColumnOptions::default() };
    let features = read_features(file(content), wanted, &options)?.features;
    let features = features.align(wanted).unwrap();
    Ok((0..features.rows()).map(|row| features.row(row)).collect())
}

#[test]
fn a_first_row_of_numbers_is_settled_by_the_model_or_the_user() {
    let (content, unnamed) = ("0,1,2\n4.5,5.5,6.5\n", Columns::unnamed(3));
    assert_refused(rows_for_model(content, &unnamed, None), "--header or --no-header");
    assert_eq!(rows_for_model(content, &unnamed, Some(true)).unwrap(), [[4.5, 5.5, 6.5]]);
    assert_eq!(rows_for_model(content, &unnamed, Some(false)).unwrap().len(), 2);

    let (content, named) = ("3,2,1,0\n7,8,9,10\n", Columns::named(["0", "1", "2", "3"]).unwrap());
    assert_eq!(rows_for_model(content, &named, None).unwrap(), [[10.0, 9.0, 8.0, 7.0]]);
    assert_refused(rows_for_model(content, &Columns::unnamed(4), None), "--header");
    assert_eq!(rows_for_model("5,3,8\n4,4,4\n", &unnamed, None).unwrap().len(), 2);
}

#[test]
fn a_first_row_of_numbers_is_settled_by_another_file_or_by_what_outputs_can_be() {
    let features = file("0,1,2\n4,5,6\n7,8,9\n");
    let train = |targets| {
        read_training(features.path(), file(targets).path(), None, &ColumnOptions::default())
    };
    assert_eq!(train("y\n1\n0\n").unwrap().features.row(0), [4.0, 5.0, 6.0]);
    assert_eq!(train("y\n1\n0\n1\n").unwrap().features.row(0), [0.0, 1.0, 2.0]);
    assert_refused(train("0\n1\n0\n"), "--header");

    // pandas writes `0,1` above a frame without names, and `0` above a series.
    let data = classifier("0,1\n0.5,1.5\n2.5,0.5\n", Some("0\n1\n1\n"), |_| ()).unwrap();
    assert_eq!(data.labels.classes(), [Some(1), Some(1)]);
    assert_refused(classifier("0,1\n3,1\n", None, |_| ()), "--header");
}

#[test]
fn a_row_of_missing_values_never_shifts_the_rows_below() {
    let wanted = Columns::named(["a", "b"]).unwrap();
    for content in ["a,b\n1,2\n,\n3,4\n", "a,b\n,\n1,2\n3,4\n", "a,b\n1,2\n3,4\n,\n"] {
        assert_refused(rows_for_model(content, &wanted, None), "this row is empty");
    }
    assert_eq!(rows_for_model("a,b\n1,2\nNA,NA\n3,4\n", &wanted, None).unwrap().len(), 3);
    assert_eq!(rows_for_model("id,a,b\nx,1,2\n,,\n\ny,3,4\n", &wanted, None).unwrap().len(), 2);
    let one = Columns::named(["a"]).unwrap();
    assert_eq!(rows_for_model("a\n\"\"\n1\n\"\"\n2\n\n", &one, None).unwrap()[3], [2.0]);
    assert_refused(rows_for_model("a\n1\n\n2\n", &one, None), "line 3: this row is empty");
    assert_refused(classifier("a,b\n0.5,1\n,\n2.5,1\n", None, |_| ()), "line 3: this row is empty");
}

#[test]
fn an_id_column_can_be_named_or_denied() {
    let (features, targets) = (file("a,store_id,b\n0.5,7,1\n1.5,8,2\n"), file("y\n1\n0\n"));
    let read = |id: &str| {
        let options = ColumnOptions { id_columns: names(id), ..ColumnOptions::default() };
        let data = read_training(features.path(), targets.path(), None, &options)?;
        Ok(Vec::from_iter(data.features.columns().names()).join(","))
    };
    assert_eq!(read("b").unwrap(), "a,store_id");
    assert_eq!(read("none").unwrap(), "a,store_id,b");
    assert_refused(read("shop"), "there is no column `shop`");
}
