use faultrank_ci::{Change, read_changed};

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
