//! Files that pandas, Polars, `datasets` and safetensors wrote; `formats/make.py` has their values.

use std::fs;

use faultrank_io::{ClassifierData, ClassifierFiles, Error, OutputKind, read_sheet, read_table};
use ndarray::array;

use crate::{assert_refused, file, gzip};

const LABELS: [Option<usize>; 3] = [Some(0), None, Some(1)];
const OUTPUTS: &str = "file,dog,cat\na.jpg,2.5,0.5\nb.jpg,0.25,1.5\nc.jpg,0.75,-1\n";

pub(crate) fn path(name: &str) -> String {
    format!("tests/it/formats/{name}")
}

/// The names of the files that this build can read.
fn readable<'a>(names: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let is_readable = |name: &&&str| match name.split(['.', ':']).nth(1) {
        Some("parquet" | "feather" | "arrow") => cfg!(feature = "parquet"),
        Some("xlsx") => cfg!(feature = "xlsx"),
        _ => true,
    };
    names.iter().filter(is_readable).map(|name| path(name))
}

fn read(logits: &str, labels: &str) -> Result<ClassifierData, Error> {
    let mut files = ClassifierFiles::new(logits, OutputKind::Logits);
    files.labels = Some(labels.into());
    files.classes = Some(vec!["dog".into(), "cat".into()]);
    files.read()
}

#[test]
fn every_format_gives_the_same_outputs_and_labels() {
    let names = [
        "pandas.parquet",
        "pandas.feather",
        "pandas.jsonl",
        "pandas.xlsx",
        "pandas-lists.csv",
        "polars.parquet",
        "polars.arrow",
        "polars.jsonl",
        "tensors.safetensors",
    ];
    for name in readable(&names) {
        let packed = file(gzip(fs::read(&name).unwrap()));
        for both in [name.as_str(), packed.path().to_str().unwrap()] {
            let data = read(both, both).expect(&name);
            assert_eq!(data.labels.classes(), LABELS, "{name}");
            assert_eq!(data.inputs.probabilities().predicted(), [0, 1, 0], "{name}");
            let confidence = data.inputs.probabilities().confidence()[0];
            assert!((confidence - 0.880_797).abs() < 1e-6, "{name}");
            assert_eq!(data.ids.get(2), if name.ends_with("tensors") { "2" } else { "c.jpg" });
        }
    }
}

#[test]
fn a_list_column_is_a_matrix() {
    let names = [
        "polars.parquet",
        "polars.arrow",
        "polars.jsonl",
        "pandas-lists.csv",
        "tensors.safetensors",
    ];
    for name in readable(&names) {
        let values = read_sheet(&name, "embeddings").expect(&name).values;
        assert_eq!(values.view().to_f64(), array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.5]], "{name}");
        assert_eq!(
            read_sheet(format!("{name}:logits"), "embeddings").unwrap().values.view().get(2, 1),
            -1.0
        );
        assert_refused(read_sheet(&name, "temporal"), ":NAME");
    }
    assert_refused(
        read_sheet(file("{\"id\":1,\"v\":[1,2]}\n{\"id\":2,\"v\":[1,2,3]}\n"), "values"),
        "line 2, column `v`",
    );
}

#[cfg(feature = "parquet")]
#[test]
fn a_large_column_that_threads_share_keeps_its_rows_or_is_refused() {
    use std::sync::Arc;

    use arrow_array::types::Float64Type;
    use arrow_array::{ArrayRef, ListArray, RecordBatch, StringArray};
    use parquet::arrow::ArrowWriter;
    use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
    use parquet::file::metadata::PageIndexPolicy;

    let (rows, width) = (33_001, 100);
    let values =
        ndarray::Array2::from_shape_fn((rows, width), |(row, at)| (row * width + at) as f64);
    let lists = values.rows().into_iter().map(|row| Some(row.into_iter().copied().map(Some)));
    let lists: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Float64Type, _, _>(lists));
    let ids: ArrayRef =
        Arc::new(StringArray::from_iter_values((0..rows).map(|row| format!("r{row}"))));
    let batch = RecordBatch::try_from_iter([("values", lists), ("id", ids)]).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let mut bytes = writer.into_inner().unwrap();
    let saved = file(&bytes);

    let sheet = read_sheet(saved.path(), "values").unwrap();
    assert_eq!(sheet.values.view().to_f64(), values);
    assert_eq!(sheet.ids.get(rows - 1), "r33000");

    // The second of three parts starts at row 11,000. Its page is made to claim one row later.
    let options = ArrowReaderOptions::new().with_offset_index_policy(PageIndexPolicy::Required);
    let footer = ArrowReaderMetadata::load(saved.as_file(), options).unwrap().metadata().clone();
    let pages = footer.page_index_for_row_group(0).page_locations(0).unwrap().to_vec();
    let first_row =
        pages.iter().rfind(|page| page.first_row_index < 11_000).unwrap().first_row_index;
    // Thrift writes the field's mark, and then twice the number in groups of seven bits.
    let twice = 2 * first_row;
    let written = [0x16, twice as u8 | 0x80, (twice >> 7) as u8 | 0x80, (twice >> 14) as u8];
    let index = footer.row_group(0).column(0).offset_index_offset().unwrap() as usize;
    let at = index + bytes[index..].windows(4).position(|window| window == written).unwrap();
    bytes[at + 1] ^= 2;
    assert_refused(read_table(file(bytes).path()), "index of pages is damaged");
}

#[test]
fn exports_of_labelling_tools_need_no_options() {
    let outputs = file(OUTPUTS);
    for name in readable(&[
        "label-studio.json",
        "datasets.parquet",
        "datasets.arrow",
        "sheets.xlsx:Checked",
    ]) {
        assert_eq!(
            read(outputs.path().to_str().unwrap(), &name).expect(&name).labels.classes(),
            LABELS,
            "{name}"
        );
    }
}

#[test]
fn annotations_that_disagree_are_refused() {
    let choice = |label| format!(r#"{{"result":[{{"value":{{"choices":["{label}"]}}}}]}}"#);
    let task = |second| {
        file(format!(
            r#"[{{"annotations":[{},{}],"data":{{"image":"a.jpg"}}}}]"#,
            choice("dog"),
            choice(second)
        ))
    };
    let outputs = file(OUTPUTS);
    let labels =
        |second| read(outputs.path().to_str().unwrap(), task(second).path().to_str().unwrap());
    assert_eq!(labels("dog").unwrap().labels.classes()[0], Some(0));
    assert_refused(labels("cat"), "expected one class");
}

#[cfg(feature = "parquet")]
#[test]
fn an_index_that_pandas_keeps_in_the_metadata_gives_the_ids() {
    let data = read(&path("tensors.safetensors"), &path("range-index.parquet")).unwrap();
    assert_eq!(data.labels.classes(), [None, Some(0), Some(1)]);
}

#[cfg(feature = "parquet")]
#[test]
fn results_read_back_from_parquet_with_their_types() {
    use faultrank_tables::{Kind, Records, Value};
    let mut records = Records::new(["id", "rank", "score", "flagged"]);
    records.push(["007".into(), 1.into(), 0.1.into(), true.into()]);
    records.push(["8".into(), 2.into(), Value::Missing, false.into()]);
    let folder = tempfile::tempdir().unwrap();
    faultrank_io::save(folder.path().join("r.parquet"), &records).unwrap();
    let table = read_table(folder.path().join("r.parquet")).unwrap();
    assert!(table.columns().map(|column| column.text(0)).eq(["007", "1", "0.1", "true"]));
    assert!(table.at(0).kind() == Kind::Text && table.at(2).is_missing(1));
}

#[test]
fn an_archive_of_arrays_is_known_by_its_content() {
    let bytes = fs::read("tests/it/arrays/kinds.npz").unwrap();
    for copy in [file(&bytes), file(gzip(&bytes))] {
        assert_eq!(read_sheet(copy, "int8").unwrap().ids.rows(), 2);
    }
}

#[test]
fn a_file_that_is_not_read_is_named_for_what_it_is() {
    let mut zipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zipped.start_file("archive/data.pkl", zip::write::SimpleFileOptions::default()).unwrap();
    let torch = zipped.finish().unwrap().into_inner();
    let cases: [(&[u8], &str); 5] = [
        (&torch, "PyTorch"),
        (b"\x80\x04\x95abc", "pickle"),
        (b"CBM1\x10\x20\0\0\0", "CatBoost"),
        (b"<?xml version=\"1.0\"?>\n<annotations>\n<image id=\"0\"/>", "CVAT"),
        (b"{\"id\": 1, \"x\": NaN}\n", "write null instead"),
    ];
    for (content, words) in cases {
        assert_refused(read_table(file(content)), words);
    }
    assert_refused(faultrank_io::read_model(file(&torch)), "PyTorch");
    assert_refused(faultrank_io::read_model(file(cases[2].0)), "CatBoost");
    assert_refused(read_table(path("pandas-columns.json")), "orient=\"records\"");
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    let names = [
        "pandas.parquet",
        "pandas.feather",
        "datasets.arrow",
        "pandas.xlsx",
        "tensors.safetensors",
    ];
    for name in readable(&names) {
        let bytes = fs::read(&name).unwrap();
        for length in (17..bytes.len() - 2).step_by(29) {
            assert!(read_sheet(file(&bytes[..length]), "logits").is_err(), "{name} at {length}");
        }
    }
}

#[test]
fn json_past_a_limit_is_refused() {
    assert_refused(
        read_table(file(format!("{}1{}\n", "{\"a\":".repeat(20), "}".repeat(20)).repeat(2))),
        "16 deep",
    );
    let new_keys: String = (0..20_000).map(|key| format!("{{\"k{key}\":1}}\n")).collect();
    assert_refused(read_table(file(new_keys)), "over 256 MiB");
}
