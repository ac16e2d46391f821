use crate::Folder;

const ROWS: usize = 300;

/// Every fifth input is misclassified. Only its `blur` gives it away, not the classifier's doubt.
fn subject() -> Folder {
    let table = |header: &str, rows: usize, row: &dyn Fn(usize) -> String| {
        format!("{header}\n{}", (0..rows).rev().map(row).collect::<String>())
    };
    let outputs: String = (0..ROWS)
        .map(|row| (row, 0.55 + (row * 37 % 101) as f64 / 250.0))
        .map(|(row, p)| format!("i{row},{p},{}\n", 1.0 - p))
        .collect();
    let label = |row| format!("i{row},{},g{}\n", if row % 5 == 0 { "dog" } else { "cat" }, row / 2);
    let blur = |row| format!("i{row},{}\n", row % 7 + if row % 5 == 0 { 10 } else { 0 });
    let folder = Folder::with(&[("some.csv", &table("id,label,group", 200, &label))]);
    for name in ["a", "b"] {
        folder.write(&format!("{name}/probabilities.csv"), &format!("id,cat,dog\n{outputs}"));
        folder.write(&format!("{name}/labels.csv"), &table("id,label,group", ROWS, &label));
    }
    folder.write("a/features.csv", &table("id,blur", ROWS, &blur));
    folder
}

const FILES: &str = "--probabilities a/probabilities.csv --features a/features.csv";

#[test]
fn the_unlabelled_mistakes_come_first() {
    let folder = subject();
    for method in ["default", "vrank", "VRank-X"] {
        let ranked =
            folder.run(&format!("inputs rank {FILES} --labels some.csv --method {method}"));
        assert_eq!(ranked.header(), "rank,id,score,predicted,suggested,probability");
        let rows: Vec<usize> =
            ranked.column("id").iter().map(|id| id[1..].parse().unwrap()).collect();
        assert!(rows.len() == 100 && rows.iter().all(|&row| row >= 200));
        assert!(rows[..20].iter().all(|row| row % 5 == 0), "{method}: {rows:?}");
        assert_eq!((ranked.column("rank")[0], ranked.column("predicted")[0]), ("1", "cat"));
    }
}

#[test]
fn without_labels_a_metric_ranks_and_says_so() {
    let folder = Folder::with(&[("p", "0.875,0.125\n0.375,0.625\n"), ("s", "0.125\n0.625\n")]);
    for outputs in ["--probabilities p", "--sigmoid s"] {
        let ranked = folder.run(&format!("inputs rank {outputs} --report r"));
        assert_eq!(
            ranked.out,
            "rank,id,score,predicted,suggested,probability\n1,1,0.75,1,1,\n2,0,0.25,0,0,\n"
        );
        assert!(
            ranked.notes.contains("no labels") && folder.read("r").unwrap().contains("no labels")
        );
    }
}

#[test]
fn a_saved_prioritiser_gives_the_same_bytes_on_any_threads() {
    let folder = subject();
    let rank =
        |options| folder.run(&format!("inputs rank {FILES} --labels some.csv {options}")).out;
    let fresh = rank("--save-model m --threads 1");
    assert_eq!(rank("--model m"), fresh);
    assert_eq!(
        (rank("--threads 3 --out o.csv"), folder.read("o.csv").unwrap()),
        (String::new(), fresh)
    );
    assert_eq!(folder.run(&format!("inputs rank {FILES} --model m")).column("id").len(), ROWS);
    folder.assert_refused(
        "inputs rank --probabilities a/probabilities.csv --model m",
        "own features",
    );
    folder.assert_refused("model score m a/features.csv", "faultrank-prioritiser");
}

#[test]
fn the_top_inputs_get_reasons() {
    let folder = subject();
    let line = format!(
        "inputs rank {FILES} --labels some.csv --method vrank --top 3 --reasons 2 --report r"
    );
    let ranked = folder.run(&line);
    let reasons = ranked.column("reasons");
    assert!(reasons[1].contains("its blur is 1") && reasons[2..] == [""], "{reasons:?}");
    let page = folder.read("r").unwrap();
    assert!(page.contains("its blur is") && page.contains(ranked.column("id")[0]));
}

#[test]
fn an_evaluation_has_a_row_per_method_and_a_full_report() {
    let folder = subject();
    let line = format!("inputs evaluate {FILES} --labels a/labels.csv --repeats 3");
    let table = folder.run(&format!("{line} --report r"));
    let (methods, apfds) = (table.column("method"), table.numbers("apfd"));
    assert_eq!((methods.len(), methods[0], methods[9]), (10, "default", "random"));
    assert!(apfds[0] > 0.85 && apfds[9] < 0.7, "{apfds:?}");
    assert_eq!(folder.run(&line).out, table.out);
    let page = folder.read("r").unwrap();
    for heading in
        ["Fault detection", "Comparison", "Ablation", "Top features", "Top-ranked inputs"]
    {
        assert!(page.contains(&format!("<h2>{heading}</h2>")), "{heading}");
    }
    let ablation = folder.run(&format!("{line} --method vrank --show ablation"));
    assert!(ablation.column("without")[2] == "own" && ablation.numbers("change")[2] < -0.2);
}

#[test]
fn several_subjects_are_summarised() {
    let folder = subject();
    let table = folder.run("inputs evaluate a b --method vrank,deep_gini --repeats 2 --report r");
    assert_eq!(table.column("subject"), ["a", "a", "b", "b", "all", "all"]);
    let apfds = table.numbers("apfd");
    assert!((apfds[4] - apfds[0].midpoint(apfds[2])).abs() < 1e-12);
    assert!(folder.read("r").unwrap().contains("Over all subjects"));
}

#[test]
fn bad_input_names_the_fix_and_writes_nothing() {
    let folder = subject();
    folder.write("logits.csv", "a,b,c\n2,1,-1\n");
    folder.write("one.csv", "p\n0.5\n");
    let refused = |line: &str, words| {
        folder.assert_refused(&format!("inputs {line} --out o --report r"), words)
    };
    refused("rank --probabilities logits.csv", "--logits");
    refused("rank --probabilities logits.csv", "logits.csv, line 2");
    refused("rank --probabilities one.csv", "--sigmoid");
    refused("rank", "--probabilities");
    refused("rank --probabilities one.csv --logits one.csv", "cannot be used with");
    refused(&format!("rank {FILES} --method best"), "vrank");
    refused(&format!("rank {FILES} --labels a/labels.csv"), "none is left to rank");
    refused(&format!("evaluate {FILES} --labels some.csv"), "`i200` has no label");
    assert_eq!((folder.read("o"), folder.read("r")), (None, None));
}

#[cfg(feature = "video")]
#[test]
#[ignore = "needs ffmpeg"]
fn clips_are_ranked_and_shown_in_the_report() {
    let folder = Folder::with(&[("p.csv", "clip,a,b\nx.mp4,0.9,0.1\ny.mp4,0.4,0.6\n")]);
    for clip in ["x.mp4", "y.mp4"] {
        let arguments = ["-v", "error", "-f", "lavfi", "-i", "testsrc=d=0.2:s=64x64", clip];
        let made =
            std::process::Command::new("ffmpeg").current_dir(&folder.0).args(arguments).status();
        assert!(made.unwrap().success());
    }
    let line =
        "inputs rank --probabilities p.csv --clips . --no-backbone --no-cache --report r.html";
    assert_eq!(folder.run(line).column("id"), ["y.mp4", "x.mp4"]);
    assert_eq!(folder.read("r.html").unwrap().matches("data:image/jpeg").count(), 2);
    folder.write("y.mp4", "not a clip");
    folder.assert_refused(line, "y.mp4");
}
