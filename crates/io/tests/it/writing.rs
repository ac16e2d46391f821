use std::fs;

use faultrank_io::{OutputFormat, read_table, write_text, write_whole};
use faultrank_tables::{Records, Value};
use proptest::prelude::*;

use crate::{assert_refused, csv, file, seeded};

#[test]
fn formulas_are_disarmed_and_numbers_are_not() {
    let mut records = Records::new(["=name", "x"]);
    for text in ["=1+1", "-7", "-a", "@b", "'+c", "'d", "a;=1"] {
        records.push([text.into(), Value::Missing]);
    }
    records.push([(-3).into(), (0.1 + 0.2).into()]);
    let expected =
        "'=name,x\n'=1+1,\n-7,\n'-a,\n'@b,\n''+c,\n'd,\n\"a;=1\",\n-3,0.30000000000000004\n";
    assert_eq!(csv(&records), expected);
}

#[test]
fn json_keeps_types_and_column_order() {
    let mut records = Records::new(["z", "a", "m"]);
    records.push(["=\"".into(), 2.into(), f64::NAN.into()]);
    let mut json = Vec::new();
    OutputFormat::Json.write(&records, &mut json).unwrap();
    assert_eq!(String::from_utf8(json).unwrap(), "[\n{\"z\":\"=\\\"\",\"a\":2,\"m\":null}\n]\n");
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    write_text(&path, "old").unwrap();
    let failed = write_whole(&path, |out| {
        out.write_all(&[0; 1 << 20])?;
        assert_eq!(fs::read(&path)?, b"old", "a kill at this point loses nothing");
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert_refused(failed, "cannot write");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn two_writers_leave_one_whole_file() {
    let path = file("");
    write_whole(&path, |out| {
        out.write_all(&[b'a'; 1 << 17])?;
        write_text(&path, "other").unwrap();
        out.write_all(b"a")
    })
    .unwrap();
    assert_eq!(fs::read(&path).unwrap(), [b'a'; (1 << 17) + 1]);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    let (target, folder) = (file("old"), tempfile::tempdir().unwrap());
    let link = folder.path().join("link");
    std::os::unix::fs::symlink(&target, &link).unwrap();
    write_text(&link, "new").unwrap();
    assert_eq!(fs::read(&target).unwrap(), b"new");
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn our_own_files_read_back(
        rows in prop::collection::vec((r#"[-=+@'",;|\t\n a1#:.]{0,6}"#, prop::num::f64::NORMAL), 1..5)
    ) {
        let mut records = Records::new(["id", "score"]);
        rows.iter().for_each(|(id, score)| records.push([id.trim().into(), (*score).into()]));
        let saved = file(csv(&records));
        let table = read_table(&saved)?;
        prop_assert_eq!(table.rows(), rows.len());
        for (row, (id, score)) in rows.iter().enumerate() {
            prop_assert_eq!(table.column("id")?.text(row), id.trim());
            prop_assert_eq!(table.column("score")?.number(row)?, *score);
        }
    }
}
