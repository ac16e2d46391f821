use faultrank_ci::{Change, Checkout, changed_in_git, read_changed};

use super::*;

#[test]
fn changed_paths_lose_git_s_quoting() {
    let list = [r#""src/caf\303\251 \"1\".rs""#, r"src\new.rs", r#""a\q""#].join("\r\n");
    let (_folder, path) = file("changed", list);
    assert_eq!(read_changed(path).unwrap(), [r#""a\q""#, "src/café \"1\".rs", r"src\new.rs"]);
}

#[test]
fn a_diff_gives_its_files_and_the_words_of_its_hunks() {
    let mut change = Change::default();
    change.add_text(
        "Subject: about logins\ndiff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n\
         @@ -1,2 +1 @@ fn checkout()\n--- refund\n cart\n\
         diff --git a/old b/new name\nrename from old\nrename to new name\n\
         diff --git a/a b.png b/a b.png\nBinary files differ\n\
         --- /dev/null\n+++ b/added.rs\t2024-01-01\n@@ -0,0 +1 @@\n+search\n",
    );
    assert_eq!(change.files(), ["a b.png", "added.rs", "new name", "old", "q.sql"]);
    let tests = ["checkout", "refund", "cart", "search", "login", "sql"].map(Into::into);
    assert_eq!(change.diff().similarity(&tests, &[]).unwrap(), [1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_checkout_knows_its_build_its_branch_and_its_change() {
    let folder = tempfile::tempdir().unwrap();
    let git = |line: &str| {
        let mut command = std::process::Command::new("git");
        command.current_dir(&folder).args(["-c", "user.name=t", "-c", "user.email=t@example.com"]);
        assert!(command.args(line.split(' ')).output().unwrap().status.success(), "{line}");
    };
    let add = |name: &str| {
        std::fs::write(folder.path().join(name), name).unwrap();
        git("add .");
    };
    let commit = |name: &str| {
        add(name);
        git("commit -m change");
    };
    let found = || Checkout::find_with(&folder, |_| None);
    let changed = || changed_in_git(&folder, &found().range.unwrap()).unwrap();
    assert_eq!(found(), Checkout::default());

    git("init -b main");
    ["a", "b"].into_iter().for_each(commit);
    assert_eq!(changed(), ["b"]);
    add("c");
    assert_eq!(changed(), ["c"]);
    git("checkout -b topic");
    ["c", "d"].into_iter().for_each(commit);
    add("e");
    assert_eq!(changed(), ["c", "d", "e"]);
    assert_eq!(found().branch.as_deref(), Some("topic"));

    let push = [("GITHUB_RUN_ID", "41"), ("GITHUB_HEAD_REF", ""), ("GITHUB_REF_NAME", "main")];
    let variable = |name: &str| push.iter().find(|set| set.0 == name).map(|set| set.1.to_owned());
    let on_github = Checkout::find_with(&folder, variable);
    assert_eq!((on_github.build.unwrap(), on_github.branch.unwrap()), ("41".into(), "main".into()));
}
