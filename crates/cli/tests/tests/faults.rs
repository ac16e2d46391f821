//! Whatever goes wrong in a recording, the store is as it was.

use std::process::Stdio;
use std::time::Duration;

use super::*;

/// A store of one build, what it exports, and a report of many more tests.
fn prepared() -> (Project, String) {
    let project = Project::new();
    project.write("small.xml", report(["a", "!b"]));
    project.write(
        "large.xml",
        report((0..60_000).map(|test| format!("a_test_with_a_long_name_{test}"))),
    );
    project.run("record --history h.db --build 1 small.xml");
    let before = project.run("export --history h.db").0;
    (project, before)
}

#[test]
fn a_cut_off_report_records_none_of_the_others() {
    let (project, before) = prepared();
    project.write("cut.xml", &report(["a", "b", "c"])[..50]);
    assert!(
        project
            .refuse("record --history h.db --build 2 small.xml cut.xml")
            .contains("cut.xml, line 3")
    );
    assert_eq!(project.run("export --history h.db").0, before);
}

#[test]
fn a_full_disk_is_an_error() {
    let (project, before) = prepared();
    let script =
        r#"trap '' XFSZ; ulimit -f 200; exec "$0" tests record --history h.db --build 2 large.xml"#;
    let output =
        project.command("sh -c").args([script, env!("CARGO_BIN_EXE_faultrank")]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(texts(output).1.contains("the store is as it was"));
    assert_eq!(project.run("export --history h.db").0, before);
}

#[test]
fn a_kill_in_mid_write_leaves_the_file_untouched() {
    let (project, _) = prepared();
    let bytes = || std::fs::read(project.0.path().join("h.db")).unwrap();
    let before = bytes();
    // The system kills it at its first write past the limit, with part of the build written.
    let script =
        r#"ulimit -c 0; ulimit -f 200; exec "$0" tests record --history h.db --build 2 large.xml"#;
    let status =
        project.command("sh -c").args([script, env!("CARGO_BIN_EXE_faultrank")]).status().unwrap();
    assert!(status.code().is_none() && bytes() == before);
    assert!(project.run("record --history h.db --build 2 large.xml").0.contains("60000,60000"));
    assert_eq!(project.0.path().read_dir().unwrap().count(), 3, "no draft or lock is left");
}

#[test]
fn the_one_file_is_the_old_store_or_the_new_whenever_a_signal_comes() {
    let (project, before) = prepared();
    let path = |name: &str| project.0.path().join(name);
    let original = std::fs::read(path("h.db")).unwrap();
    for (signal, delay) in [("KILL", 0), ("TERM", 0), ("KILL", 60), ("TERM", 120), ("KILL", 240)] {
        project.write("h.db", &original);
        let _ = std::fs::remove_file(path(".h.db.new"));
        let mut command =
            project.command("faultrank tests record --history h.db --build 2 large.xml");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !path(".h.db.new").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_millis(delay));
        if child.try_wait().unwrap().is_none() {
            project
                .command("sh -c")
                .arg(format!("kill -{signal} {}", child.id()))
                .status()
                .unwrap();
        }
        child.wait().unwrap();
        std::fs::copy(path("h.db"), path("cached.db")).unwrap();
        let rows = project.run("export --history cached.db").0;
        assert!(rows == before || rows.lines().count() == before.lines().count() + 60_000);
    }
}
