use crate::{Folder, STUMP};

/// Sixty tests, of which those younger than 20 fail.
fn examples() -> Folder {
    let rows = |cells: fn(usize) -> String| (0..60).map(cells).collect::<String>();
    let features = rows(|row| format!("t{row},{row},{}\n", row * 7 % 11));
    let targets = rows(|row| format!("t{},{},b{}\n", 59 - row, u8::from(59 - row < 20), row % 3));
    Folder::with(&[
        ("x.csv", &format!("test,age,noise\n{features}")),
        ("y.csv", &format!("test,target,group\n{targets}")),
        ("new.csv", "noise,id,age\n1,old,50\n1,young,3\n"),
    ])
}

#[test]
fn every_ranker_trains_scores_and_explains() {
    let folder = examples();
    for ranker in ["lightgbm", "xgboost", "lambdamart --groups y.csv", "forest", "logistic"] {
        folder.run(&format!("model train x.csv --target y.csv --ranker {ranker} --out m.json"));
        let scored = folder.run("model score m.json new.csv");
        assert_eq!((scored.header(), scored.column("id")), ("id,score", vec!["old", "young"]));
        let scores = scored.numbers("score");
        assert!(scores[1] > scores[0], "{ranker}: {scores:?}");
        for method in ["shap", "break-down", "shap --background x.csv"] {
            let parts = folder.run(&format!("model explain m.json new.csv --method {method}"));
            assert_eq!(parts.header(), "id,baseline,age,noise");
            let sum: f64 =
                ["baseline", "age", "noise"].iter().map(|name| parts.numbers(name)[1]).sum();
            assert!((sum - scores[1]).abs() < 1e-9, "{ranker} {method}");
        }
    }
}

#[test]
fn the_seed_changes_a_forest_and_threads_do_not() {
    let folder = examples();
    let train = |options| {
        folder.run(&format!("model train x.csv --target y.csv --ranker forest --out m {options}"));
        folder.read("m")
    };
    assert_eq!(train("--threads 1"), train("--threads 3"));
    assert_ne!(train("--seed 1"), train("--seed 2"));
}

#[test]
fn an_imported_model_is_scored_and_explained() {
    let folder = Folder::with(&[("m.txt", STUMP), ("x.csv", "Run Time;age\n0,5;5\n0,5;5,5\n")]);
    assert_eq!(folder.run("model score m.txt x.csv").out, "id,score\n0,-1.0\n1,2.0\n");
    let probability = folder.run("model score m.txt x.csv --probability").numbers("probability");
    assert!((probability[1] - 0.880_797_077_977_882).abs() < 1e-12);
    let explained = folder.run("model explain m.txt x.csv --id 1 --report r.html");
    assert_eq!(explained.out, "id,baseline,age,run_time\n1,-0.25,2.25,0.0\n");
    assert!(folder.read("r.html").unwrap().contains("<svg"));
    assert!(folder.run("model explain m.txt x.csv --format table").out.starts_with("Row 1\n"));
}

#[test]
fn a_fit_without_a_split_says_so() {
    let folder = Folder::with(&[("x.csv", "a,failed\n1,0\n1,1\n1,0\n")]);
    assert!(folder.run("model train x.csv --target failed --out m").notes.contains("no split"));
    assert!(folder.run("model score m x.csv").notes.contains("no split"));
}

#[test]
fn bad_input_is_named_and_leaves_old_files_alone() {
    let folder = examples();
    folder.write("m", "old");
    folder.write("same.csv", &"1\n".repeat(60));
    folder.write("cut.txt", &STUMP[..STUMP.len() / 2]);
    folder.write("m.txt", STUMP);
    folder.assert_refused("model train x.csv --target same.csv --out m", "nothing to learn");
    folder.assert_refused("model train x.csv --target z.csv --out m", "cannot read z.csv");
    folder.assert_refused(
        "model train x.csv --target y.csv --ranker logistic --trees 3 --out m",
        "--trees",
    );
    folder.assert_refused("model score m x.csv", "m: this is not a model");
    folder.assert_refused("model score cut.txt x.csv --out m", "cut off");
    folder.assert_refused("model score m.txt x.csv --out m", "no column `run_time`");
    assert_eq!(folder.read("m").unwrap(), "old");
}
