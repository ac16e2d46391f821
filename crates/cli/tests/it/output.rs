use std::process::Stdio;

use crate::{Folder, STUMP};

fn hostile() -> Folder {
    let rows = "id,age,run_time\n=1+1,1,0\n\"<b>\u{1b}[2J\n\"\"x\",9,0\n";
    Folder::with(&[("m", STUMP), ("x", rows)])
}

#[test]
fn ids_stay_text_in_every_format() {
    let folder = hostile();
    let print = |format| folder.run(&format!("model score m x --format {format}")).out;
    assert_eq!(print("csv"), "id,score\n'=1+1,-1.0\n\"<b>\u{1b}[2J\n\"\"x\",2.0\n");
    let json: serde_json::Value = serde_json::from_str(&print("json")).unwrap();
    assert_eq!(
        json,
        serde_json::json!([{"id": "=1+1", "score": -1.0}, {"id": "<b>\u{1b}[2J\n\"x", "score": 2.0}])
    );
    let table = "id                  score\n────────────────  ───────\n\
                 =1+1              -1.0000\n<b>\\u{1b}[2J\\n\"x   2.0000\n";
    assert_eq!(print("table"), table);
    let text = folder.run("model explain m x --format table --report r").out;
    assert!(!text.contains('\u{1b}') && !folder.read("r").unwrap().contains("<b>"));
}

#[test]
fn an_error_cannot_steer_the_terminal() {
    let folder = Folder::with(&[("m", STUMP), ("x", "age,run_time\n\u{1b}[2J,1\n")]);
    folder.assert_refused("model score m x", "x, line 2, column `age`: found `\\u{1b}[2J`");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = Folder::with(&[("m", STUMP), ("x", &"1.5,2\n".repeat(100_000))]);
    for format in ["csv", "json", "table"] {
        let mut command = folder.command(&format!("model score m x --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = hostile();
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = folder.command("model score m x").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
}

#[test]
fn completions_know_the_commands() {
    assert!(Folder::with(&[]).run("completions bash").out.contains("--background"));
}

#[test]
fn a_format_that_is_asked_for_outranks_the_files_name() {
    let folder = Folder::with(&[("m", STUMP), ("x", "age,run_time\n1,0\n")]);
    folder.run("model score m x --format csv --out o.json");
    assert_eq!(folder.read("o.json").unwrap(), "id,score\n0,-1.0\n");
}

#[test]
fn a_feature_called_baseline_keeps_a_column_of_its_own() {
    let model = STUMP.replace("run_time", "baseline");
    let folder = Folder::with(&[("m", &model), ("x", "age,baseline\n1,0\n")]);
    assert_eq!(folder.run("model explain m x").header(), "id,baseline,age,feature.baseline");
}
