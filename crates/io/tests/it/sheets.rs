use faultrank_core::Columns;
use faultrank_io::{Error, read_features, read_sheet};
use faultrank_tables::{ColumnOptions, ModelRows, Sheet};
use ndarray::array;

use crate::{assert_refused, file};

fn sheet(content: &str) -> Result<Sheet<'static>, Error> {
    read_sheet(file(content), "values")
}

#[test]
fn ids_and_headers_are_recognised() {
    let cases = [
        ("a,b\n0.5,1.5\n2,3\n", "1", true),
        ("clip,a,b\nx,0.5,1.5\ny,2,3\n", "y", true),
        ("a,b,clip\n0.5,1.5,x\n2,3,y\n", "y", true),
        ("a,ID,b\n0.5,7,1.5\n2,8,3\n", "8", true),
        ("image_id,a,b\n7,0.5,1.5\n08,2,3\n", "08", true),
        (",a,b\n7,0.5,1.5\n8,2,3\n", "8", true),
        (",clip,a,b\n0,x,0.5,1.5\n1,y,2,3\n", "y", true),
        ("\"\",\"a\",\"b\"\n\"1\",0.5,1.5\n\"2\",2,3\n", "2", true),
        (",0,1\n0,0.5,1.5\n1,2,3\n", "1", false),
        ("a,PassengerId,b\n0.5,7,1.5\n2,8,3\n", "8", true),
        ("PassengerId,a,b\n7,0.5,1.5\n8,2,3\n", "8", true),
        ("0.5,1.5\n2,3\n", "1", false),
        ("x,0.5,1.5\ny,2,3\n", "y", false),
        ("# a b\n5.0e-01 1.5e+00\n2.0e+00 3.0e+00\n", "1", false),
    ];
    for (content, second_id, is_named) in cases {
        let sheet = sheet(content).expect(content);
        assert_eq!(sheet.values.view().to_f64(), array![[0.5, 1.5], [2.0, 3.0]], "{content}");
        assert_eq!(
            (&*sheet.ids.get(1), sheet.columns.is_named()),
            (second_id, is_named),
            "{content}"
        );
    }
}

#[test]
fn a_column_of_categories_is_not_taken_for_ids() {
    assert_refused(sheet("colour,a\nred,1\nred,2\n"), "line 2, column `colour`: found `red`");
}

#[test]
fn amounts_with_units_are_not_taken_for_ids() {
    assert_refused(sheet("time,a\n12 ms,1\n13 ms,2\n"), "found `12 ms`; expected a number");
    assert_refused(sheet("id,a,note\nx,1,slow\n"), "remove this column");
}

#[test]
fn a_row_that_may_be_a_total_is_never_dropped() {
    assert_refused(
        sheet("id,a\nadd,1\nmul,0\nsum,1\n"),
        "line 4: the row `sum` sums the rows above",
    );
    assert_eq!(sheet("id,a\nx,1\ny,2\ntotal,9\n").unwrap().ids.rows(), 3);
}

#[test]
fn a_model_reads_only_its_own_columns() {
    let wanted = Columns::named(["run_time", "user_id"]).unwrap();
    let read = |file| read_features(file, &wanted, &ColumnOptions::default());
    let content = file("user_id,note,Run Time\n7,slow,NA\n8,slow,2\n");
    let ModelRows { ids, features, .. } = read(content).unwrap();
    assert_eq!(ids.get(1), "1");
    assert_eq!(features.align(&wanted).unwrap().row(1), [2.0, 8.0]);
    assert!(features.row(0)[0].is_nan());
    assert_refused(read(file("run_time\n1\n")), "no column `user_id`");
    let infinite = file("run_time,user_id\n1,2\n1,inf\n");
    assert_refused(read(infinite), "line 3, column `user_id`");
}

#[test]
fn a_table_of_many_blocks_keeps_its_order_and_lines() {
    let rows: String = (0..300_000).map(|row| format!("r{row},{row}.25,-{row}\n")).collect();
    let read = sheet(&format!("id,a,b\n{rows}")).unwrap();
    let values = read.values.view();
    assert_eq!(values.dim(), (300_000, 2));
    assert!((0..300_000).all(|row| values.get(row, 0) == row as f64 + 0.25));
    assert_eq!(read.ids.get(299_999), "r299999");
    assert_refused(
        sheet(&format!("id,a,b\n{rows}x,1,?\n{rows}y,!,1\n")),
        "line 300002, column `b`",
    );
}

#[test]
fn files_join_by_id_or_else_by_position() {
    let ids = |content| sheet(content).unwrap().ids;
    let own = ids("id,a\nx,1\ny,2\n");
    assert_eq!(own.locate_in(&ids("id,b\nz,0\ny,1\nx,2\n")).unwrap().0, [2, 1]);
    assert_eq!(own.locate_in(&ids("b\n1\n2\n")).unwrap().0, [0, 1]);
    assert_refused(own.locate_in(&ids("b\n1\n")), "it has 1 rows");
    assert_refused(own.locate_in(&ids("id,b\nx,1\n")), "line 3: the id `y` is not in");
    assert_refused(own.locate_in(&ids("id,b\nx,1\ny,1\nx,1\n")), "line 4: found `x`");
}
