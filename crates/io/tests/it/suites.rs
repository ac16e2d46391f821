//! Suites, answers, trials and saved exchanges.

use faultrank_io::Error;
use faultrank_io::suite::{
    Answers, SuiteFile, SuiteOptions, read_trials, resume_exchange, save_exchange,
};
use faultrank_isonoise::{Exchange, Label, Posterior, Suite};
use faultrank_tables::suite::suite_records;

use crate::{csv, file};

const CLEAN: &str =
    "a,b,output,label\n1500,2.5,18446744073709551615,fail\n-3,0.25,7,pass\n4,1,0,pass\n";

fn read(text: &str) -> Result<SuiteFile, Error> {
    SuiteFile::read(file(text).path(), &SuiteOptions::default())
}

fn suite(text: &str) -> Suite {
    read(text).unwrap().suite().clone()
}

#[test]
fn a_suite_is_written_back_with_every_digit() {
    assert_eq!(csv(&suite_records(&suite(CLEAN))), CLEAN);
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let saved = [
        "\u{feff}My tests\r\n\r\na;b;Output;LABEL\r\n1.500;2,5;18.446.744.073.709.551.615;Failed\r\n-3;0,25;7;PASS\r\n4;1;0;ok\r\n",
        ",a,b,output,label\n0,1500.0,2.5,18446744073709551615,fail\n1,-3.0,0.25,7,pass\n2,4.0,1.0,0,pass\n",
        "label,row,a,output,b\nfail,1,\"1,500\",18446744073709551615,2.5\npass,2,-3,7,.25\npass,3,4,0,1\n",
    ];
    for text in saved {
        assert_eq!(suite(text), suite(CLEAN), "{text}");
    }
    let packed = suite(
        "inputs,output,label\n1500 2.5,18446744073709551615,fail\n-3 0.25,7,pass\n4 1,0,pass\n",
    );
    assert_eq!(packed.examples(), suite(CLEAN).examples());
}

#[test]
fn an_index_that_does_not_count_the_rows_is_an_input() {
    assert_eq!(suite("index,output,label\n5,0,fail\n2,0,pass\n").inputs().name(0), "index");
}

#[test]
fn the_inputs_can_be_named() {
    let options = SuiteOptions { trusted: None, inputs: vec!["B".into()] };
    let file = SuiteFile::read(file(CLEAN).path(), &options).unwrap();
    assert_eq!(file.suite().tests()[2].inputs(), [1.into()]);
}

#[test]
fn each_fault_is_named_with_its_place() {
    let faults = [
        (CLEAN.replace("-3,", ""), "line 3: this row has 3 cells"),
        (CLEAN.replace("-3", "three"), "line 3, column `a`: found `three`; expected a number"),
        (CLEAN.replace(",7,", ",,"), "line 3, column `output`: found nothing"),
        (CLEAN.replace(",7,", &format!(",{},", "9".repeat(40))), "too large to hold exactly"),
        (
            CLEAN.replace("7,pass", "7,maybe"),
            "column `label`: found `maybe`; expected `pass` or `fail`",
        ),
        (CLEAN.replace("fail", "pass"), "line 2: row 0 is the trusted failing test"),
        (CLEAN.replace("output", "y"), "no column `output`"),
        ("a,output,label\n".into(), "from 1 to 20000 tests"),
        ("output,label\n1,fail\n".into(), "from 1 to 100 inputs"),
        ("inputs,output,label\n1 2,0,fail\n3,0,pass\n".into(), "line 3: row 1 has 1 inputs"),
        ("id,a,output,label\nt,1,0,fail\nt,2,0,pass\n".into(), "an id that no earlier row has"),
    ];
    for (text, message) in faults {
        let error = read(&text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn answers_apply_only_to_the_rows_asked_about() {
    let (suite, isolator) =
        (read(CLEAN).unwrap(), Posterior { threshold: 0.0, ..Posterior::default() });
    let answers = |text| Answers::read(file(text).path(), &suite);
    let mut contrary = answers("Row;Label\n0;pass\n1.0;fail\n2;FAIL\n").unwrap();
    let mut exchange = Exchange::new(suite.suite().clone(), &isolator).with_budget(1);
    exchange.run(&mut contrary, |_| Ok(())).unwrap();
    assert_eq!(exchange.transcript().corrections().count(), 1);

    let faults = [
        ("row,label\n3,pass\n", "rows go from `0` to `2`"),
        ("row,label\n1,pass\n1,fail\n", "line 3: row `1` already has a different answer"),
        ("row,label\n1,yes\n", "expected `pass` or `fail`"),
    ];
    for (text, message) in faults {
        assert!(answers(text).unwrap_err().to_string().contains(message), "{text}");
    }
}

#[test]
fn answers_go_by_the_suite_s_own_rows_and_by_the_second_opinion() {
    let suite = read("row,a,output,label\n1,5,0,fail\n2,6,0,pass\n3,7,0,pass\n").unwrap();
    let answers = file("row,label,true_label\n2,pass,fail\n3,pass,pass\n");
    let isolator = Posterior { threshold: 0.0, ..Posterior::default() };
    let mut exchange = Exchange::new(suite.suite().clone(), &isolator);
    exchange.run(&mut Answers::read(answers.path(), &suite).unwrap(), |_| Ok(())).unwrap();
    assert_eq!(exchange.transcript().corrected().labels(), [Label::Fail, Label::Fail, Label::Pass]);
}

#[test]
fn an_exchange_resumes_only_on_its_own_suite() {
    let (saved, isolator) = (file(""), Posterior::default());
    assert!(resume_exchange(saved.path(), &suite(CLEAN)).is_err());
    let mut exchange = Exchange::new(suite(CLEAN), &isolator);
    exchange.answer(1, Label::Fail).unwrap();
    save_exchange(saved.path(), exchange.transcript()).unwrap();

    for own in [suite(CLEAN), exchange.transcript().corrected()] {
        assert_eq!(&resume_exchange(saved.path(), &own).unwrap(), exchange.transcript());
    }
    for other in [CLEAN.replace("-3", "-4"), CLEAN.replace("0,pass", "0,fail")] {
        assert!(resume_exchange(saved.path(), &suite(&other)).is_err());
    }
}

#[test]
fn trials_are_grouped_by_subject_noise_and_run() {
    let text = "subject,noise,run,inputs,output,given_label,true_label\n\
                p,0.5,0,1 2,0,fail,fail\nq,0.5,0,7,0,fail,fail\np,0.5,0,3 4,1,fail,pass\n";
    let trials = read_trials(file(text).path()).unwrap();
    let shapes: Vec<_> =
        trials.iter().map(|t| (t.subject(), t.suite().inputs().len(), t.truth())).collect();
    assert_eq!(shapes, [("p", 2, &[Label::Fail, Label::Pass][..]), ("q", 1, &[Label::Fail])]);
    let ragged = read_trials(file(text.replace("3 4", "3")).path());
    assert!(ragged.unwrap_err().to_string().contains("line 4"));
}
