//! A user's file is written back with only its labels changed.

use std::fs;
use std::io::Read;

use faultrank_io::suite::{Ledger, SuiteFile, SuiteOptions};
use faultrank_io::{Original, read_table};
use faultrank_isonoise::{Exchange, Label, Posterior};

use crate::{assert_refused, file, gzip};

const SUITE: &str = "My tests;;;\r\n\r\nid;x;output;label;note\r\nt0;1,50;0;FAILED;\"a;\r\nb\"\r\n\
                     t1;0,1234567890123456789012;7; \"ok\" ;ok\r\n;;;;\r\nt2;3;1e3;\"ok\";\r\n";

/// Answers questions about a suite, and corrects it in place after each.
fn check(
    suite: &std::path::Path,
    exchange: &std::path::Path,
    answers: &[(usize, Label)],
    between: impl Fn(),
) {
    let file = SuiteFile::read(suite, &SuiteOptions::default()).unwrap();
    let mut ledger = Ledger::new(&file, Some(exchange.into()), Some(suite.into())).unwrap();
    let mut exchange = Exchange::new(ledger.resume().unwrap(), Posterior::default());
    for &(row, label) in answers {
        exchange.answer(row, label).unwrap();
        ledger.save(exchange.transcript()).unwrap();
        between();
    }
    ledger.save(exchange.transcript()).unwrap();
}

#[test]
fn a_suite_keeps_every_byte_but_its_corrections() {
    let corrected = SUITE.replace(" \"ok\" ", " \"FAILED\" ").replace(";\"ok\";", ";\"FAILED\";");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [fn(&str) -> Vec<u8>; 3] =
        [|text| text.into(), |text| format!("\u{feff}{text}").into(), utf16];
    let answers = [(1, Label::Fail), (2, Label::Fail)];
    for form in forms {
        let folder = tempfile::tempdir().unwrap();
        let (plain, packed) = (file(form(SUITE)), file(gzip(form(SUITE))));
        check(plain.path(), &folder.path().join("a"), &answers, || ());
        assert_eq!(fs::read(plain.path()).unwrap(), form(&corrected));

        check(packed.path(), &folder.path().join("b"), &answers, || ());
        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(fs::File::open(packed.path()).unwrap())
            .read_to_end(&mut unpacked)
            .unwrap();
        assert_eq!(unpacked, form(&corrected));
    }
}

#[test]
fn edits_by_hand_are_kept_within_a_run_and_between_runs() {
    let (suite, folder) = (
        file("x,output,label,note\n1,0,fail,\n2,0,pass,\n3,0,pass,\n"),
        tempfile::tempdir().unwrap(),
    );
    let (exchange, text) =
        (folder.path().join("saved"), || fs::read_to_string(suite.path()).unwrap());
    let edit = |from, to| fs::write(suite.path(), text().replace(from, to)).unwrap();

    check(suite.path(), &exchange, &[(1, Label::Fail), (2, Label::Fail)], || {
        edit("1,0,fail,\n", "1,0,fail,odd\n")
    });
    assert_eq!(text(), "x,output,label,note\n1,0,fail,odd\n2,0,fail,\n3,0,fail,\n");
    edit("2,0,fail", "2,0,pass");
    for _ in 0..2 {
        check(suite.path(), &exchange, &[], || ());
        assert_eq!(text(), "x,output,label,note\n1,0,fail,odd\n2,0,pass,\n3,0,fail,\n");
    }
}

#[test]
fn answers_from_a_run_without_an_output_are_applied_later() {
    let (suite, folder) =
        (file("x,output,label\n1,0,fail\n2,0,pass\n"), tempfile::tempdir().unwrap());
    let (saved, read) = (
        folder.path().join("saved"),
        SuiteFile::read(suite.path(), &SuiteOptions::default()).unwrap(),
    );
    let mut exchange = Exchange::new(read.suite().clone(), Posterior::default());
    exchange.answer(1, Label::Fail).unwrap();
    Ledger::new(&read, Some(saved.clone()), None).unwrap().save(exchange.transcript()).unwrap();
    check(suite.path(), &saved, &[], || ());
    assert_eq!(fs::read_to_string(suite.path()).unwrap(), "x,output,label\n1,0,fail\n2,0,fail\n");
}

/// A copy of a fixture under the name `to`, with its first label changed.
fn relabelled(
    name: &str,
    to: &str,
    label: &str,
) -> Result<(tempfile::TempDir, std::path::PathBuf), faultrank_io::Error> {
    let folder = tempfile::tempdir().unwrap();
    let (original, path) = (Original::read(name, u64::MAX)?, folder.path().join(to));
    let table = original.table(&["labels"])?;
    let column = table.column("label").map_or(0, |column| column.position());
    original.write(&path, &table, column, &[(0, label.into())])?;
    Ok((folder, path))
}

#[test]
fn other_formats_keep_their_columns() {
    let json = crate::formats::path("polars.jsonl");
    let (_folder, path) = relabelled(&json, "out.jsonl", "cat").unwrap();
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        fs::read_to_string(&json).unwrap().replace("dog", "cat")
    );
    let (_folder, path) = relabelled(&json, "out.csv", "cat").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "file,label\na.jpg,cat\nb.jpg,\nc.jpg,cat\n");
    let (_folder, path) = relabelled("tests/it/arrays/kinds.npz:names", "out.npy", "dög").unwrap();
    assert!(read_table(path).unwrap().at(0).texts().eq(["dög", "dög", "cat"]));
    assert_refused(relabelled(&json, "out.xlsx", "cat"), "name a .csv file");

    for name in ["pandas.parquet", "polars.arrow"].into_iter().filter(|_| cfg!(feature = "parquet"))
    {
        for label in ["cat", "hen"] {
            let (_folder, path) = relabelled(&crate::formats::path(name), name, label).unwrap();
            let (before, after) =
                (read_table(crate::formats::path(name)).unwrap(), read_table(path).unwrap());
            assert!(after.column("label").unwrap().texts().eq([label, "", "cat"]));
            assert!(
                after
                    .columns()
                    .map(|own| (own.name(), own.text(2)))
                    .eq(before.columns().map(|own| (own.name(), own.text(2))))
            );
        }
    }
}

/// An `.npy` file of three values.
fn npy(descr: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), values].concat()
}

fn relabelled_npy(content: &[u8], label: &str) -> Vec<u8> {
    let original = file(content);
    let (_folder, path) = relabelled(original.path().to_str().unwrap(), "out.npy", label).unwrap();
    fs::read(path).unwrap()
}

#[test]
fn an_array_keeps_its_type_and_shape() {
    let floats = |first: f32| [first, 1.0, 2.0].map(f32::to_le_bytes).concat();
    let cases = [
        ("|i1", "(3,)", "2", &[0, 1, 2][..], &[2, 1, 2][..]),
        ("|i1", "(3, 1)", "", &[0, 1, 2], &[0xff, 1, 2]),
        ("|u1", "(3,)", "200", &[0, 1, 2], &[200, 1, 2]),
        ("|b1", "(3,)", "1", &[0, 1, 0], &[1, 1, 0]),
        (">i2", "(3,)", "258", &[0, 0, 0, 1, 0, 2], &[1, 2, 0, 1, 0, 2]),
        ("<f4", "(3,)", "2", &floats(0.0), &floats(2.0)),
    ];
    for (descr, shape, label, before, after) in cases {
        assert_eq!(relabelled_npy(&npy(descr, shape, before), label), npy(descr, shape, after));
    }
}

#[test]
fn an_array_widens_only_for_a_label_that_does_not_fit() {
    for (descr, label, first) in [("|u1", "", "-1"), ("|i1", "200", "200")] {
        let written = file(relabelled_npy(&npy(descr, "(3,)", &[0, 1, 2]), label));
        assert!(read_table(written.path()).unwrap().at(0).texts().eq([first, "1", "2"]));
    }
}

#[test]
#[cfg(feature = "parquet")]
fn a_pandas_category_of_truth_values_is_written_back() {
    let name = crate::formats::path("truth-categories.parquet");
    let (_folder, path) = relabelled(&name, "out.parquet", "false").unwrap();
    let table = read_table(path).unwrap();
    assert!(table.column("label").unwrap().texts().eq(["false", "", "false"]));
    assert!(table.column("is_blurred").unwrap().texts().eq(["false", "true", "true"]));
}

#[test]
fn only_the_chosen_cell_changes_whatever_the_line_ends_and_quotes() {
    let cases = [
        ("id,label\na,dog\rb,hen\n", 1, "id,label\na,dog\rb,cat\n"),
        ("id,label\na,\"a \"\"dog\"\"\"\nb,hen\n", 0, "id,label\na,\"cat\"\nb,hen\n"),
        ("id,label\na,'=dog\nb,hen\n", 0, "id,label\na,cat\nb,hen\n"),
        ("label\n\"\"\n\ndog\n", 1, "label\n\"\"\n\ncat\n"),
    ];
    for (before, row, after) in cases {
        let labels = file(before);
        let original = Original::read(labels.path(), u64::MAX).unwrap();
        let table = original.table(&[]).unwrap();
        let column = table.column("label").unwrap().position();
        original.write(labels.path(), &table, column, &[(row, "cat".into())]).unwrap();
        assert_eq!(fs::read_to_string(labels.path()).unwrap(), after);
    }
}

#[test]
fn a_label_that_would_change_how_the_file_is_read_is_not_written() {
    let cases = [
        (",~iaa\"M\u{2}y \r\n%`\r\n%d;label;notet\";\r\nt0; \"do: {g\" ;\"\"", 0),
        (
            "Ly lab,' ;\0G\n\r\nid$;label;note\rd,' Kelr;;ot(\r id,lar;;\r\n\r\n\r\n\r\n$;labe;\r\n",
            1,
        ),
        (
            "−\"\"\"\"My Myd-.My Myd-.label\na<do580\0\u{17}g\r label\na\"\"\"\"\"\"\"\"\"\"\"\"\"\"\"\"\"\"",
            0,
        ),
    ];
    for (before, row) in cases {
        let labels = file(before);
        let original = Original::read(labels.path(), u64::MAX).unwrap();
        let table = original.table(&[]).unwrap();
        let column = table.column("label").unwrap().position();
        let written = original.write(labels.path(), &table, column, &[(row, "a, \"b\"".into())]);
        assert_refused(written, "columns could not be told");
        assert_eq!(fs::read_to_string(labels.path()).unwrap(), before);
    }
}

#[test]
fn an_edit_that_would_leave_a_file_unreadable_is_not_written() {
    let before = "true$og\nb\" ]at\nMtrue$og\nb\" ]at\nc,\nid;label;n;\t\nt0;\"c;\r'\nt1;\"cat\";o\0\0\0k\r\n";
    let labels = file(before);
    let original = Original::read(labels.path(), u64::MAX).unwrap();
    let table = original.table(&[]).unwrap();
    let column = table.column("label").unwrap().position();
    let written = original.write(labels.path(), &table, column, &[(0, "cat".into())]);
    assert_refused(written, "not a text table");
    assert_eq!(fs::read_to_string(labels.path()).unwrap(), before);
}
