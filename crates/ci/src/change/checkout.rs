//! Finds which build a checkout is, for a runner's plugin that has no options to tell it.

use std::path::Path;

use super::git::Git;

/// The variables that hold an id which all jobs of a build share: on GitHub Actions, GitLab,
/// CircleCI, Buildkite, Azure Pipelines and Jenkins.
const BUILD_VARIABLES: [&str; 6] = [
    "GITHUB_RUN_ID",
    "CI_PIPELINE_ID",
    "CIRCLE_WORKFLOW_ID",
    "BUILDKITE_BUILD_ID",
    "BUILD_BUILDID",
    "BUILD_TAG",
];

/// The same services' variables for the branch. A pull request's own comes before its merge's.
const BRANCH_VARIABLES: [&str; 9] = [
    "GITHUB_HEAD_REF",
    "GITHUB_REF_NAME",
    "CI_COMMIT_REF_NAME",
    "CIRCLE_BRANCH",
    "BUILDKITE_BRANCH",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",
    "BUILD_SOURCEBRANCH",
    "CHANGE_BRANCH",
    "BRANCH_NAME",
];

/// What the main branch may be called, surest first.
const MAIN_BRANCHES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// What a CI service and git say about a checkout. Each part is `None` if they do not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkout {
    /// The id that the build's shards and retries share.
    pub build: Option<String>,
    /// The branch that is built.
    pub branch: Option<String>,
    /// The change, for [`Change::add_git_range`](super::Change::add_git_range): everything since
    /// the main branch or, on that branch, the uncommitted edits or else the last commit.
    pub range: Option<String>,
}

impl Checkout {
    /// Asks this process's environment, and the git repository that holds `folder`.
    pub fn find(folder: impl AsRef<Path>) -> Self {
        Self::find_with(folder, |name| std::env::var(name).ok())
    }

    /// As [`find`](Self::find), with the environment that `variable` gives.
    pub fn find_with(folder: impl AsRef<Path>, variable: impl Fn(&str) -> Option<String>) -> Self {
        let git = Git { folder: folder.as_ref(), range: "HEAD" };
        let first_set = |names: &[&str]| {
            names.iter().filter_map(|name| variable(name)).find(|value| !value.is_empty())
        };
        let branch = first_set(&BRANCH_VARIABLES).or_else(|| git.answer(&["symbolic-ref", "HEAD"]));
        Self {
            build: first_set(&BUILD_VARIABLES),
            branch: branch.map(|name| name.trim_start_matches("refs/heads/").to_owned()),
            range: range(git),
        }
    }
}

fn range(git: Git<'_>) -> Option<String> {
    let head = git.answer(&["rev-parse", "--verify", "HEAD"])?;
    let fork = MAIN_BRANCHES.iter().find_map(|main| git.answer(&["merge-base", main, "HEAD"]));
    if let Some(fork) = fork.filter(|fork| *fork != head) {
        return Some(fork);
    }
    if git.answer(&["status", "--porcelain", "--untracked-files=no"]).is_some() {
        return Some(head);
    }
    // A shallow clone may lack the parent. A merge is compared with the branch that it went into.
    git.answer(&["rev-parse", "--verify", "HEAD^"])
}
