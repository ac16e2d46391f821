//! The GitHub Action, as far as it can be tried without GitHub.

use super::recipes::{Ci, block};
use super::runners::CONFTEST;

const ACTION: &str = include_str!("../../../../action.yml");

#[test]
#[ignore = "needs actionlint"]
fn the_manual_s_workflow_passes_actionlint() {
    let ci = Ci::new("pytest");
    assert!(ci.command("git init -q").status().unwrap().success());
    ci.project.write("faultrank/action.yml", ACTION);
    let workflow = block("GitHub Actions", "yaml");
    for (workflow, is_valid) in
        [(workflow.to_owned(), true), (workflow.replace("reports:", "other:"), false)]
    {
        ci.project.write(".github/workflows/test.yml", workflow);
        let output = ci.command("actionlint").output().unwrap();
        assert_eq!(output.status.success(), is_valid, "{output:?}");
    }
}

/// The value that the manual's workflow, or else the action's default, gives an input.
fn input(name: &str) -> &'static str {
    let given = block("GitHub Actions", "yaml").split_once(&format!("          {name}: "));
    let default = || ACTION.split_once(&format!("\n  {name}:\n"))?.1.split_once("default: ");
    given.or_else(default).unwrap().1.lines().next().unwrap().trim_matches('"')
}

/// Runs the action's scripts as GitHub does. Returns whether they passed, and the job's summary.
fn run_steps(ci: &Ci, build: &str, failing: &str) -> (bool, String) {
    ci.project.write("temp/summary", "");
    let temp = ci.project.0.path().join("temp");
    let mut passed = true;
    for step in ACTION.split("\n    - name: ") {
        let Some((settings, script)) = step.split_once("      run: |\n") else { continue };
        let mut command = ci.command("bash --noprofile --norc -eo pipefail -c");
        command.arg(script).env("FAIL", failing).env("RUNNER_TEMP", &temp);
        command.env("GITHUB_STEP_SUMMARY", temp.join("summary")).env("GITHUB_RUN_ID", build);
        command.env("GITHUB_REF_NAME", "develop").env("FAULTRANK_TRUNK", "develop");
        for line in settings.lines().map(str::trim).filter(|line| line.starts_with("FAULTRANK_")) {
            if let Some((variable, name)) = line.split_once(": ${{ inputs.") {
                command.env(variable, input(name.trim_end_matches(" }}")));
            }
        }
        passed = passed && command.output().unwrap().status.success();
    }
    (passed, ci.project.read("temp/summary"))
}

#[test]
#[ignore = "needs pytest"]
fn the_action_orders_records_and_summarises() {
    let ci = Ci::new("pytest");
    ci.project.write("conftest.py", CONFTEST);
    ci.project.write("test_a.py", "def test_one(): pass\ndef test_two(): pass\n");
    ci.project.commit();
    ci.project.write("README", "");
    ci.project.commit();
    let (passed, summary) = run_steps(&ci, "1", "two");
    assert!(!passed && summary.contains("1 passed (0 flaky), 1 failed"), "{summary}");
    let (passed, summary) = run_steps(&ci, "2", "");
    assert!(passed && summary.contains("two` | ") && summary.contains("failed in its last run"));

    // The last build's report is still there.
    assert!(!run_steps(&ci, "3", "crash").0);
    assert!(ci.project.run("export --history temp/faultrank/ci.db").1.contains("2 builds"));
}
