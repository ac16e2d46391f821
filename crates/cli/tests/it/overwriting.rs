//! No command writes over a file that it reads.

use crate::{Folder, STUMP};

const HISTORY: &str = "build,test,verdict\n1,a,fail\n1,b,pass\n2,a,fail\n2,b,pass\n";
const FILES: [(&str, &str); 8] = [
    ("h.csv", HISTORY),
    ("m", STUMP),
    ("x.csv", "age,run_time,y\n1,0,1\n9,0,0\n"),
    ("s/probabilities.csv", "a,b\n0.5,0.5\n0.25,0.75\n"),
    ("s/labels.csv", "label\n0\n0\n"),
    ("suite.csv", "x,output,label\n1,0,fail\n2,0,pass\n"),
    ("answers.csv", "row,label\n1,pass\n"),
    ("list.txt", "a\nb\n"),
];

#[test]
fn an_output_that_is_an_input_is_refused_before_any_work() {
    let folder = Folder::with(&FILES);
    folder.run("tests import h.csv --history ci.db");
    let store = std::fs::read(folder.0.path().join("ci.db")).unwrap();
    let lines = [
        "tests order --history ci.db --out ci.db",
        "tests order --history ci.db --report s/../ci.db",
        "tests order --history ci.db --budget 1 --left-out ./ci.db",
        "tests order --history ci.db --tests list.txt --out list.txt",
        "tests order --history new.db --tests list.txt --out s/../new.db",
        "tests order --history ci.db --out o --report o",
        "tests backtest ci.db --orders ci.db",
        "tests backtest h.csv --curves h.csv",
        "tests explain ci.db --report ci.db",
        "tests export --history ci.db ci.db",
        "model score m x.csv --out m",
        "model explain m x.csv --report x.csv",
        "model train x.csv --target y --out x.csv",
        "inputs rank --logits x.csv:age --save-model x.csv",
        "inputs rank --probabilities s/probabilities.csv --labels s/labels.csv --out s/labels.csv",
        "inputs evaluate s --out s/labels.csv",
        "labels check suite.csv --answers answers.csv --out answers.csv",
        "labels check suite.csv --answers answers.csv --report suite.csv",
        "labels check suite.csv --exchange suite.csv",
        "labels learn --program m --failing 1 --out m",
    ];
    for line in lines {
        folder.assert_refused(line, "would replace a file of");
    }
    assert!(FILES.iter().all(|(name, content)| folder.read(name).as_deref() == Some(content)));
    assert_eq!(std::fs::read(folder.0.path().join("ci.db")).unwrap(), store);
    assert_eq!((folder.read("o"), folder.read("new.db")), (None, None));
}

#[cfg(unix)]
#[test]
fn links_and_redirections_do_not_hide_an_input() {
    let folder = Folder::with(&FILES);
    let path = |name| folder.0.path().join(name);
    std::os::unix::fs::symlink("x.csv", path("soft")).unwrap();
    std::os::unix::fs::symlink(".", path("here")).unwrap();
    std::fs::hard_link(path("x.csv"), path("hard")).unwrap();
    for name in ["soft", "hard", "here/x.csv"] {
        folder.assert_refused(&format!("model score m x.csv --out {name}"), "would replace");
    }
    let mut redirected = folder.command("model score m - --out x.csv");
    assert!(
        !redirected
            .stdin(std::fs::File::open(path("x.csv")).unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
    folder.run("model explain m x.csv --out /dev/null --report /dev/null");
}

#[test]
fn an_earlier_result_is_replaced() {
    let folder = Folder::with(&FILES);
    for _ in 0..2 {
        folder.run("inputs rank --probabilities s/probabilities.csv --out s/ranking.parquet");
        folder.run("labels check suite.csv --answers answers.csv --out suite.csv");
    }
    assert!(std::fs::read(folder.0.path().join("s/ranking.parquet")).unwrap().starts_with(b"PAR1"));
}
