//! Parquet, Arrow IPC, workbooks, safetensors and `.npz`. Whatever opens is read to its last cell.

#![no_main]

use faultrank::io::{read_sheet, read_table};
use faultrank_fuzz::{accepted, file, one_thread};

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    let path = file("container", bytes);
    if let Some(table) = accepted(read_table(&path)) {
        for column in table.first_rows(1000).every_column() {
            assert_eq!(column.texts().count(), table.rows().min(1000));
            column.kind();
            accepted(column.numbers());
        }
    }
    if let Some(sheet) = accepted(read_sheet(&path, "features")) {
        assert_eq!(sheet.values.view().dim(), (sheet.ids.rows(), sheet.columns.len()));
    }
});

fn start() {
    one_thread();
    // Arrow's decoders panic at some damage, and the reader turns that into an error. The fuzzer's
    // hook would abort first. Without it, only a panic that escapes the reader is a find.
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
}
