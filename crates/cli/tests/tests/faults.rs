//! Whatever goes wrong in a recording, the store is as it was.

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
fn a_kill_in_mid_write_is_undone() {
    let (project, before) = prepared();
    // The system kills it at its first write past the limit, with part of the build in the file.
    let script =
        r#"ulimit -c 0; ulimit -f 200; exec "$0" tests record --history h.db --build 2 large.xml"#;
    let status =
        project.command("sh -c").args([script, env!("CARGO_BIN_EXE_faultrank")]).status().unwrap();
    assert!(status.code().is_none() && project.0.path().join("h.db-journal").exists());
    assert_eq!(project.run("export --history h.db").0, before);
    assert!(project.run("record --history h.db --build 2 large.xml").0.contains("60000,60000"));
}
