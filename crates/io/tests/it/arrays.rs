use faultrank_core::Matrix;
use faultrank_io::{Error, read_sheet, write_npy};
use faultrank_tables::Sheet;
use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::{assert_refused, file, gzip, seeded};

/// NumPy 2.4's `savez_compressed` of `[[1, 2, 3], [4, 5, 6]]` in many forms.
const KINDS: &str = "tests/it/arrays/kinds.npz";

fn member(name: &str) -> Result<Sheet<'static>, Error> {
    read_sheet(format!("{KINDS}:{name}"), "values")
}

fn npy(descr: &str, shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &[0; 64]]
        .concat()
}

#[test]
fn every_kind_of_number_is_read_and_narrow_floats_stay_narrow() {
    let narrow = ["float16", "float32", "big_endian", "pooled"];
    let wide = "float64 fortran int8 int16 int32 int64 uint8 uint16 uint32 uint64".split(' ');
    for name in wide.chain(narrow) {
        let values = member(name).unwrap().values;
        assert_eq!(values.view().to_f64(), array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], "{name}");
        assert_eq!(matches!(values, Matrix::F32(_)), narrow.contains(&name), "{name}");
    }
}

#[test]
fn other_arrays_are_refused_by_name() {
    assert_refused(member("cube"), "[2, 2, 2]");
    assert_refused(member("objects"), "pickled");
    assert_refused(member("records"), "records");
    assert_refused(member("names"), "expected a number");
    assert_refused(member("complex"), "`<c8`");
    assert_refused(read_sheet(KINDS, "logits"), "no array `logits`; choose one of `float16`");
    assert_eq!(read_sheet(KINDS, "int8").unwrap().ids.rows(), 2);
}

#[test]
fn a_header_is_not_believed() {
    let read = |bytes: Vec<u8>| read_sheet(file(bytes), "values");
    assert_refused(read(npy("'<f8'", "(100000, 100000)")), "shorter than its header");
    assert_refused(read(gzip(npy("'<f8'", "(100000, 100000)"))), "shorter than its header");
    assert_refused(read(npy("'<f8'", "(99999999999, 99999999999)")), "limit");
    assert_refused(read(npy("'<U999999999'", "(1,)")), "shorter");
    assert_refused(read(npy(&"[".repeat(2000), "(1,)")), "records");
    assert_refused(read(b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec()), "plain NumPy array");
}

#[test]
fn a_written_array_reads_back_in_parallel_and_as_a_stream() {
    let values = Array2::from_shape_fn((1100, 1000), |(row, column)| (row * 1000 + column) as f32);
    let saved = file("");
    write_npy(&saved, values.t()).unwrap();
    let read = read_sheet(&saved, "values").unwrap().values;
    assert!(matches!(read, Matrix::F32(read) if read == values.t()));
    write_npy(&saved, array![[0.1, -2.0]]).unwrap();
    let packed = file(gzip(std::fs::read(&saved).unwrap()));
    assert_eq!(read_sheet(packed, "values").unwrap().values.view().to_f64(), array![[0.1, -2.0]]);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_damaged_header_causes_no_panic(at in 6..72usize, byte in "[ -~]") {
        let mut bytes = npy("'<f4'", "(2, 3)");
        bytes[at] = byte.as_bytes()[0];
        if let Ok(sheet) = read_sheet(file(bytes), "values") {
            prop_assert!(sheet.ids.rows() * sheet.columns.len() <= 64);
        }
    }
}
