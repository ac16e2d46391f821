//! Writing a user's CSV or JSON back with one cell changed. No other cell may differ.

#![no_main]

use faultrank::io::{Original, read_table};
use faultrank_fuzz::{accepted, file, one_thread};

const LABELS: [&str; 4] = ["cat", "7", "a, \"b\"", "=sum"];

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let path = file("labels", bytes);
    let Some(original) = accepted(Original::read(&path, 1 << 20)) else { return };
    let Some(before) = accepted(original.table(&[])) else { return };
    let Some(labels) = accepted(before.column("label")) else { return };
    if before.rows() == 0 {
        return;
    }
    // The length picks the change, so that every seed stays a plain file.
    let (changed_row, label) = (bytes.len() % before.rows(), LABELS[bytes.len() % LABELS.len()]);
    let changes = [(changed_row, label.to_owned())];
    if accepted(original.write(&path, &before, labels.position(), &changes)).is_none() {
        return;
    }

    let after = read_table(&path).expect("what was written can be read");
    assert_eq!(after.rows(), before.rows());
    assert_eq!(after.every_column().len(), before.every_column().len());
    for (old, new) in before.every_column().zip(after.every_column()) {
        for row in 0..before.rows() {
            let is_changed = old == labels && row == changed_row;
            assert_eq!(new.text(row), if is_changed { label } else { old.text(row) });
        }
    }
});
