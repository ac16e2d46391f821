//! Tables and NumPy arrays. The fast numeric reader must agree with the plain one.

#![no_main]

use faultrank::io::history::{TableOptions, read_history};
use faultrank::io::suite::{Answers, SuiteFile, SuiteOptions, read_trials};
use faultrank::io::{
    ClassifierFiles, OutputKind, read_features, read_sheet, read_table, read_training,
};
use faultrank::tables::{ColumnOptions, Sheet, Table};
use faultrank::{Categories, Columns};
use faultrank_fuzz::{accepted, file, one_thread, same};

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let path = file("table", bytes);
    let table = accepted(read_table(&path));
    let sheet = accepted(read_sheet(&path, "features"));
    if let (Some(table), Some(sheet)) = (&table, &sheet) {
        check_agreement(table, sheet);
    }
    if table.is_some() {
        accepted(read_history(&path, &TableOptions::default()));
        accepted(read_trials(&path));
        accepted(read_training(&path, &path, None, &ColumnOptions::default()));
        accepted(read_features(&path, &model_columns(), &ColumnOptions::default()));
        accepted(SuiteFile::read(&path, &SuiteOptions::default()));
        let suite = SuiteFile::read(file("suite", SUITE), &SuiteOptions::default()).unwrap();
        accepted(Answers::read(&path, &suite));
    }
    if let Some(sheet) = sheet {
        accepted(sheet.into_features());
        accepted(ClassifierFiles::new(&path, OutputKind::Logits).read());
    }
    let mut files = ClassifierFiles::new(file("outputs", OUTPUTS), OutputKind::Probabilities);
    files.labels = Some(path);
    accepted(files.read());
});

const OUTPUTS: &[u8] = b"id,cat,dog\na,0.5,0.5\nb,1,0\n";
const SUITE: &[u8] = b"a,output,label\n1,2,fail\n3,4,pass\n";

/// The columns of a model whose second feature is categorical.
fn model_columns() -> Columns {
    let categories = Categories::texts(["1", "07", "red"]).unwrap();
    Columns::named(["cat", "dog"]).unwrap().with_categories([(1, categories)]).unwrap()
}

fn check_agreement(table: &Table, sheet: &Sheet) {
    if !table.has_header() || !sheet.columns.is_named() {
        return;
    }
    let values = sheet.values.view().to_f64();
    assert_eq!(values.nrows(), table.rows());
    for (name, fast) in sheet.columns.names().zip(values.columns()) {
        if let Some(plain) = accepted(table.column(&name).and_then(|column| column.numbers())) {
            assert!(same(&fast.to_vec(), &plain), "`{name}` is {fast}, not {plain:?}");
        }
    }
}
