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

/// Tests that fail on two of six systems, and in one of three postcodes.
fn with_categories() -> Folder {
    let systems = ["linux", "windows", "macos", "bsd", "android", "ios"];
    let rows = (0..180).map(|row| {
        let (os, zip) = (systems[row % 6], ["01067", "10115", "80331"][row / 60]);
        format!(
            "{os},{zip},{},{}\n",
            row % 7,
            u8::from(["windows", "ios"].contains(&os) || zip == "10115")
        )
    });
    Folder::with(&[
        ("x.csv", &format!("os,zip,age,failed\n{}", rows.collect::<String>())),
        (
            "new.csv",
            "id,age,zip,os\na,1,1067,ios\nb,1,1067,bsd\nc,1,10115,bsd\nd,1,1067,haiku\ne,1,1067,\n",
        ),
    ])
}

#[test]
fn text_is_a_category_that_is_matched_and_shown_by_name() {
    let folder = with_categories();
    for ranker in ["lightgbm", "forest", "logistic"] {
        let line = format!(
            "model train x.csv --target failed --categorical zip --ranker {ranker} --out m"
        );
        assert!(folder.run(&line).notes.contains("categorical features: `os`"));
        let scored = folder.run("model score m new.csv --probability");
        let chances = scored.numbers("probability");
        assert!(chances[0] > 0.7 && chances[1] < 0.3 && chances[2] > 0.7, "{ranker}: {chances:?}");
        assert_eq!(chances[3], chances[4]);
        assert!(scored.notes.contains("such as `haiku`, in 1 of its rows"), "{}", scored.notes);
        let shown = folder.run("model explain m new.csv --id a --format table --report r.html").out;
        assert!(shown.contains(" ios ") && shown.contains(" 01067 "), "{shown}");
        assert!(folder.read("r.html").unwrap().contains(">ios<"));
    }
}

#[test]
fn a_category_whose_first_values_all_differ_is_no_id() {
    let rows = |count: usize| {
        (0..count)
            .map(|row| format!("s{},{},{}\n", row % 100, row % 7, row % 2))
            .collect::<String>()
    };
    let folder = Folder::with(&[("x.csv", &format!("shop,age,failed\n{}", rows(1000)))]);
    let notes = folder.run("model train x.csv --target failed --out m").notes;
    assert!(notes.contains("categorical features: `shop`"), "{notes}");
    folder.write("x.csv", &format!("shop,age,failed\n{}", rows(101)));
    folder.assert_refused("model train x.csv --target failed --out m", "--id-column");
}

/// A folder with these files from the importers' tests.
fn imported(files: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for file in files {
        let from = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../rankers/tests/import/reference")
            .join(file);
        std::fs::copy(&from, folder.0.path().join(from.file_name().unwrap())).unwrap();
    }
    folder
}

#[test]
fn pandas_categories_equal_lightgbm_and_positions_are_never_taken_for_postcodes() {
    for name in ["lightgbm-declared-category", "lightgbm-postcodes"] {
        let files = ["txt", "csv", "expected.csv"].map(|end| format!("reported/{name}.{end}"));
        let folder = imported(&files.each_ref().map(String::as_str));
        let found = folder.run(&format!("model score {name}.txt {name}.csv")).numbers("score");
        let expected = folder.read(&format!("{name}.expected.csv")).unwrap();
        assert_eq!(found.len() + 1, expected.lines().count());
        for (found, line) in found.iter().zip(expected.lines().skip(1)) {
            let expected: f64 = line.rsplit(',').next().unwrap().parse().unwrap();
            assert!((found - expected).abs() < 1e-12, "{name}");
        }
    }
    let folder = imported(&["reported/lightgbm-postcodes.txt"]);
    folder.write("codes.csv", "a,k,b b,c,d\n1,4,0,0,0\n1,0,0,0,0\n");
    folder.write("names.csv", "a,k,b b,c,d\n1,80331,0,0,0\n1,10115.0,0,0,0\n");
    folder.assert_refused("model score lightgbm-postcodes.txt codes.csv", "--category-positions");
    assert_eq!(
        folder.run("model score lightgbm-postcodes.txt codes.csv --category-positions").out,
        folder.run("model score lightgbm-postcodes.txt names.csv").out
    );
}

#[test]
fn a_multiclass_model_is_explained_by_class_and_feeds_inputs_rank() {
    let folder = imported(&["frames/multiclass.ubj", "frames/one-against-all.txt"]);
    folder.write("x.csv", "id,amount,kind\na,-1,red\nb,1,blue\nc,0.5,\n");
    let scores = folder.run("model score multiclass.ubj x.csv");
    assert_eq!(scores.header(), "id,0,1,2");
    folder.write("logits.csv", &scores.out);
    assert_eq!(folder.run("inputs rank --logits logits.csv").column("id")[0], "c");

    let parts = folder.run("model explain multiclass.ubj x.csv --id b --report r.html");
    assert_eq!(
        (parts.header(), parts.column("class")),
        ("id,class,baseline,amount,kind", vec!["0", "1", "2"])
    );
    let sum: f64 = ["baseline", "amount", "kind"].iter().map(|name| parts.numbers(name)[2]).sum();
    assert!((sum - scores.numbers("2")[1]).abs() < 1e-9);
    assert_eq!(
        folder.run("model explain multiclass.ubj x.csv --class 1").column("class"),
        ["1"; 3]
    );
    assert!(folder.run("model score one-against-all.txt x.csv").notes.contains("not logits"));

    // Where no category is a number, numbers can only be positions.
    folder.write("codes.csv", "id,amount,kind\na,-1,0\nb,1,2\nc,0.5,-1\n");
    assert_eq!(folder.run("model score multiclass.ubj codes.csv").out, scores.out);
}

#[test]
fn rounds_and_the_missing_value_are_options() {
    let folder = imported(&["frames/continued.json", "frames/missing.json"]);
    folder.write("x.csv", "amount,kind\n-999,red\n,red\n");
    assert!(folder.run("model score continued.json x.csv").notes.contains("using 1 of 2 trees"));
    assert!(
        folder.run("model score continued.json x.csv --rounds all").notes.contains("using 2 of 2")
    );
    let scores = folder.run("model score missing.json x.csv --missing -999").numbers("score");
    assert_eq!(scores[0], scores[1]);
}

#[test]
fn dictionaries_that_pandas_saved_as_parquet_get_the_tools_scores() {
    for (model, table) in
        [("booleans.txt", "booleans.parquet"), ("postcodes.json", "postcodes.parquet")]
    {
        let expected = format!("{model}.expected.json");
        let files = [model, table, &expected].map(|name| format!("frames/{name}"));
        let folder = imported(&files.each_ref().map(String::as_str));
        let expected: serde_json::Value =
            serde_json::from_str(&folder.read(&expected).unwrap()).unwrap();
        let found = folder.run(&format!("model score {model} {table}")).numbers("score");
        assert_eq!(found.len(), 16);
        for (row, found) in found.iter().enumerate() {
            assert!((found - expected["raw"][row].as_f64().unwrap()).abs() < 1e-6, "{model}");
        }
    }
}

#[test]
fn categories_that_a_table_cannot_tell_apart_are_refused() {
    let folder = imported(&["frames/multiclass.txt"]);
    let model = folder.read("multiclass.txt").unwrap();
    folder.write("x.csv", "amount,kind\n1,red\n1,\n");
    for (category, words) in
        [("\"\"", "empty text as a category"), ("\"red \"", "spaces around a cell")]
    {
        folder.write("m.txt", &model.replace("\"green\"", category));
        folder.assert_refused("model score m.txt x.csv", words);
    }
    folder.write("m.txt", &model.replace("\"red\"", "\" red\""));
    assert_eq!(
        folder.run("model score m.txt x.csv").out,
        folder.run("model score multiclass.txt x.csv").out
    );
}
