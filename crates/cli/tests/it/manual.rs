//! Runs the shell commands of the walk-throughs, as they stand on their pages.

use std::path::Path;
use std::process::Command;

/// Separates what one command prints from the next.
const MARK: &str = "--- next command ---";

/// A command of a `console` block, and the first line that the page shows below it.
struct Step {
    command: String,
    shown: Option<String>,
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| *line != "```") {
            match (line.strip_prefix("$ "), steps.last_mut()) {
                (Some(command), _) => steps.push(Step { command: command.into(), shown: None }),
                (None, Some(step)) if step.command.ends_with('\\') => {
                    step.command += &format!("\n{line}")
                }
                (None, Some(step)) => step.shown = step.shown.take().or(Some(line.into())),
                (None, None) => panic!("a console block must start with a command"),
            }
        }
    }
    steps
}

/// A line without its figures, which may differ from one processor to another, or its spacing.
fn words(line: &str) -> String {
    line.chars().filter(|character| character.is_alphabetic()).collect()
}

/// Runs a page's commands in one shell, in what looks like a clone of the repository.
fn follow(name: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let steps = steps(&std::fs::read_to_string(root.join("docs").join(name)).unwrap());
    assert!(steps.len() > 3, "{name} has no walk-through");
    let clone = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root.join("crates"), clone.path().join("crates")).unwrap();

    let mut script = String::from("exec 2>&1\nfaultrank() { \"$PROGRAM\" \"$@\"; }\n");
    for step in &steps {
        script += &format!("{}\necho '{MARK}'\n", step.command);
    }
    let mut shell = Command::new("sh");
    shell.args(["-e", "-c", &script]).env("PROGRAM", env!("CARGO_BIN_EXE_faultrank"));
    let output = shell.current_dir(&clone).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}");

    for (step, printed) in steps.iter().zip(printed.split(MARK)) {
        if let Some(shown) = &step.shown {
            let is_printed = printed.lines().any(|line| words(line) == words(shown));
            assert!(is_printed, "`{}` does not print `{shown}`, but:\n{printed}", step.command);
        }
    }
}

#[test]
fn the_walk_through_for_inputs_runs() {
    follow("walk-inputs.md");
}

#[test]
fn the_walk_through_for_tests_runs() {
    follow("walk-tests.md");
}

#[test]
fn the_walk_through_for_labels_runs() {
    follow("walk-labels.md");
}
