use faultrank_io::{Error, read_sheet, read_table, read_text};
use faultrank_tables::Table;
use proptest::prelude::*;

use crate::{assert_refused, file, gzip, seeded};

fn table(content: impl AsRef<[u8]>) -> Result<Table, Error> {
    read_table(file(content))
}

fn numbers(content: &str) -> Result<Vec<f64>, Error> {
    table(content)?.column("x")?.numbers()
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = "test,run_time,n\né,1.5,3\nb,1002.25,4\n";
    let texts = [
        clean,
        "\u{feff}test,run_time,n\r\né,1.5,3\r\nb,1002.25,4",
        "test,run_time,n\ré,1.5,3\rb,1002.25,4\r",
        "test;run_time;n\né;1,5;3\nb;1.002,25;4\n",
        "test;run_time;n\né;1,5;3\nb;1\u{a0}002,25;4\n",
        "test;run_time;n\né;1.5;3\nb;1,002.25;4\n",
        "sep=;\ntest;run_time;n\né;1,5;3\nb;1002,25;4\n",
        "test\trun_time\tn\né\t1.5\t3.0\nb\t1.00225E+03\t4e0\n",
        "Nightly run,,\n,,\nTEST,Run Time,N\né,1.5,3\n\n,,\nb,\"1,002.25\",4\n  \n",
        "Report\nExported,2024-01-01\n\ntest,run_time,n\né,1.5,3\nb,1002.25,4\n",
        ",test,run_time,n\n0,é,1.5,3\n1,b,1002.25,4\n",
        "test, run_time, n,\n\"é\" , 1.5, 3,\nb, \"1002.25\", 4,\n",
        "# test,run_time,n\né,1.5,3\nb,1002.25,4\n",
    ];
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let binary = [gzip(clean), utf16(u16::to_le_bytes), gzip(utf16(u16::to_be_bytes))];
    for content in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain(binary) {
        let shown = String::from_utf8_lossy(&content).into_owned();
        let table = table(content).expect(&shown);
        assert_eq!(table.columns().count(), 3, "{shown}");
        assert!(table.column("test").expect(&shown).texts().eq(["é", "b"]), "{shown}");
        assert_eq!(table.column("run_time").unwrap().numbers().unwrap(), [1.5, 1002.25], "{shown}");
        assert_eq!(table.column("n").unwrap().integer(1).unwrap(), 4, "{shown}");
    }
}

#[test]
fn other_numbers_settle_what_a_comma_means() {
    assert_eq!(numbers("t;x\na;1,234\nb;0.5\n").unwrap(), [1234.0, 0.5]);
    assert_eq!(numbers("t;x\na;1,234\nb;0,5\n").unwrap(), [1.234, 0.5]);
    assert_eq!(numbers("t;x\na;1.234\nb;0,5\n").unwrap(), [1234.0, 0.5]);
    assert_eq!(numbers("y;x\n0,25;1,234\n").unwrap(), [1.234]);
    assert_eq!(numbers("t,x\na,1.234\n").unwrap(), [1.234]);
    assert_eq!(numbers("t;x\na;1.234\nb;0.500\n").unwrap(), [1.234, 0.5]);
    assert_refused(numbers("t;x\na;80\nb;1.000\n"), "decimals or thousands");
    assert_eq!(numbers("x\n0,5\n−1,5\n").unwrap(), [0.5, -1.5]);
    assert_refused(numbers("t;x\na;1,234\nb;7\n"), "decimals or thousands");
}

#[test]
fn integers_are_exact() {
    let table = table("x\n9007199254740993\n-9223372036854775808\n9007199254740993.0\n1.5\n1e30\n");
    let table = table.unwrap();
    let x = table.column("x").unwrap();
    let exact = [0, 1, 2].map(|row| x.integer(row).unwrap());
    assert_eq!(exact, [(1 << 53) + 1, i64::MIN, (1 << 53) + 1]);
    assert_refused(x.integer(3), "line 5, column `x`: found `1.5`; expected a whole number");
    assert_refused(x.integer(4), "whole number");
}

#[test]
fn errors_give_the_line_past_blank_rows_quoted_breaks_and_blocks() {
    assert_refused(numbers("t,x\r\n\r\n\"a\r\nb\",1\r\n\r\nc,oops\r\n"), "line 6, column `x`");
    let long = format!("t,x\n{}z,oops\n", "\"a\n5\"\" b\",1\n".repeat(200_000));
    assert_refused(numbers(&long), "line 400002, column `x`: found `oops`");
}

#[test]
fn bad_tables_are_refused_by_cause() {
    assert_refused(table(""), "empty");
    assert_refused(
        table("a,b\n1,2\n3\n4,5\n"),
        "line 3: this row has 1 cells but the header has 2",
    );
    assert_refused(table("a,b\n1,2,3\n4,5,6\n"), "line 2: this row has 3 cells");
    assert_refused(table("a,b\n1,x\n2,\"y\n3,z\n"), "line 3: a quote opens here");
    assert_refused(table(b"a,b\n1,x\n2,caf\xe9\n"), "line 3: this is not UTF-8");
    assert_refused(table(b"PK\x03\x04"), "archive is cut off");
    assert_refused(table(&gzip("a,b\n1,2\n")[..20]), "cut off");
    assert_refused(numbers("a,b\n1,2\n"), "no column `x`; the columns are `a`, `b`");
    assert_refused(numbers("x,x\n1,2\n"), "two columns");
    assert_refused(numbers("x\ninf\n"), "finite");
    assert_refused(numbers("1,2\n3,4\n"), "no header");
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(read_text(file("12345"), 4), "over the limit of 4 bytes");
    assert_refused(read_text(file(gzip("1".repeat(5000))), 4000), "over the limit");
    let bomb = gzip(vec![b'\n'; 1 << 20]).repeat(1000);
    assert_refused(read_text(file(bomb), u64::MAX), "200 times");
    assert_refused(table(vec![b'a'; 18 << 20]), "16 MiB");
    assert_refused(table("a,".repeat(300_000)), "262,144 columns");
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_text_causes_a_panic(text in r#"([,;\t\n\r" '#.:]|0|1|a|é|id|\u{feff}|\u{a0}){0,24}"#) {
        let file = file(text);
        if let Ok(table) = read_table(&file) {
            for column in table.columns().chain(table.index()) {
                prop_assert_eq!(column.texts().count(), table.rows());
                let _ = (column.numbers(), (0..table.rows()).map(|row| column.integer(row)).collect::<Vec<_>>());
            }
        }
        if let Ok(sheet) = read_sheet(&file, "values") {
            prop_assert_eq!(sheet.values.view().dim(), (sheet.ids.rows(), sheet.columns.len()));
        }
    }
}
