//! What people call the columns of each role. This is the one list of aliases.
//!
//! In each list the name that the manual uses comes first. Names match in any case, and with or
//! without spaces, hyphens and underscores.

/// Columns that identify a row. So does one whose name ends in `_id` or `Id`.
pub const ID: &[&str] = &["id", "index", "idx", "row"];

/// Columns that name or hold the input itself.
pub const INPUT: &[&str] = &[
    "image", "img", "file", "filename", "filepath", "path", "url", "clip", "video", "audio",
    "name", "sample", "input",
];

/// Columns that hold an input's text.
pub const TEXT: &[&str] = &["text", "sentence", "content", "review", "message", "body"];

/// Columns of true classes or targets. The last two are Label Studio's.
pub const LABEL: &[&str] = &[
    "label",
    "target",
    "relevance",
    "labels",
    "true_label",
    "y_true",
    "class",
    "y",
    "choice",
    "annotations.result.value.choices",
];

/// Columns that claim to hold the truth. Beside one, `label` may be a prediction or a first try.
pub const TRUTH: &[&str] = &["true_label", "y_true", "ground_truth", "truth"];

/// Columns that say which rows belong together.
pub const GROUP: &[&str] = &["group", "groups", "group_id", "query", "qid", "build"];

/// Columns that a classifier or a ranking fills in. They are neither labels nor ids.
pub const RESULT: &[&str] = &[
    "predicted",
    "prediction",
    "pred",
    "y_pred",
    "predicted_label",
    "suggested",
    "rank",
    "correct",
    "reasons",
    "why",
];

/// Columns that measure a prediction or a run, and are never negative.
pub const MEASURE: &[&str] = &[
    "score",
    "probability",
    "confidence",
    "conf",
    "max_prob",
    "uncertainty",
    "entropy",
    "margin",
    "loss",
    "timestamp",
    "time",
    "duration",
    "latency",
    "weight",
];

/// Columns that record how an experiment was run.
pub const BOOKKEEPING: &[&str] =
    &["fold", "kfold", "split", "epoch", "step", "batch", "seed", "run"];

/// Columns for a person to write in, which are often empty.
pub const REMARK: &[&str] = &["note", "notes", "remark", "remarks", "comment", "comments"];

/// Columns that only Label Studio writes. In its exports, `id` numbers the tasks.
pub const LABEL_STUDIO: &[&str] =
    &["annotation_id", "lead_time", "inner_id", "annotations.id", "annotations.result.type"];

/// A list of probabilities, or how the names of their columns start.
pub const PROBABILITIES: &[&str] =
    &["probabilities", "probability", "probs", "prob", "proba", "p", "softmax", "scores", "score"];

/// A list of logits, or how the names of their columns start.
pub const LOGITS: &[&str] = &["logits", "logit", "log_probs", "log_prob", "scores", "score"];

/// A list that describes an input, or how the names of its columns start.
pub const EMBEDDINGS: &[&str] = &["embeddings", "embedding", "emb", "vector", "hidden"];

/// A list of a clip's temporal features.
pub const TEMPORAL: &[&str] = &["temporal"];

/// A list of the user's own features.
pub const FEATURES: &[&str] = &["features"];

/// What a spreadsheet's last row is called if it sums the others.
pub const TOTALS: &[&str] = &["total", "totals", "sum", "grand total"];

/// What to look for in a file of several arrays or sheets, such as an `.npz` or a workbook.
pub mod arrays {
    /// True classes.
    pub const LABELS: &[&str] = &["labels", "label", "targets", "target", "y_true"];
    /// Which rows belong together.
    pub const GROUPS: &[&str] = &["groups", "group"];
    /// Each input's text.
    pub const TEXTS: &[&str] = &["text", "texts"];
    /// Facts about each input, to slice by.
    pub const METADATA: &[&str] = &["metadata"];
    /// A reviewer's verdicts.
    pub const ANSWERS: &[&str] = &["answers", "answer", "truth", "labels"];
}

/// The columns of a suite of numeric tests, and of answers about it.
pub mod suite {
    /// What identifies a test.
    pub const ID: &[&str] = &["id", "test_id", "test", "name"];
    /// Columns that are no input if they only number the rows.
    pub const COUNTER: &[&str] = &["row", "index", "order", "#"];
    /// The program's output.
    pub const OUTPUT: &[&str] = &["output", "actual", "out", "result"];
    /// Whether the test passes.
    pub const LABEL: &[&str] = &["label", "given_label", "verdict", "status"];
    /// The test that an answer is about.
    pub const ANSWERED: &[&str] = &["row", "id", "test_id", "test", "name"];
    /// A second opinion. Beside one, `label` holds the labels that are in doubt.
    pub const ANSWER: &[&str] = &["answer", "true_label"];
}

/// The columns of a history of CI runs.
pub mod history {
    /// The build's id.
    pub const BUILD: &[&str] = &["build", "build_id", "build_number", "cycle"];
    /// The test's name.
    pub const TEST: &[&str] = &["test", "test_name", "test_id", "test_case", "name"];
    /// How the run ended.
    pub const VERDICT: &[&str] = &["verdict", "status", "result", "outcome", "failed", "passed"];
    /// Verdicts in which 0 is a pass.
    pub const COUNTS_FAILURES: &[&str] =
        &["failed", "fail", "failure", "failures", "errors", "exit_code", "is_failed"];
    /// Verdicts in which 0 is a failure.
    pub const COUNTS_PASSES: &[&str] = &["passed", "pass", "success", "ok", "is_passed"];
    /// How long the run took.
    pub const DURATION: &[&str] = &["duration", "duration_s", "duration_ms", "seconds", "elapsed"];
    /// How long it took or, just as often, when.
    pub const TIME: &[&str] = &["time"];
    /// The branch that was built.
    pub const BRANCH: &[&str] = &["branch"];
    /// The leg of a matrix.
    pub const VARIANT: &[&str] = &["variant"];
    /// The file that defines the test.
    pub const TEST_FILE: &[&str] = &["test_file"];
    /// The paths that changed for the build.
    pub const CHANGED_FILES: &[&str] = &["changed_files"];
    /// The identifiers in the build's diff.
    pub const CHANGED_WORDS: &[&str] = &["changed_words"];
    /// What a store keeps of them.
    pub const SIMILARITY: &[&str] = &["diff_similarity"];
    /// How the names of TCP-CI's features start.
    pub const TCP_CI: &[&str] = &["TES_", "REC_", "COV_", "COD_", "DET_"];
}

/// Whether two names differ only in case, spaces, hyphens and underscores.
pub fn are_alike(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// Whether a name is like one of `aliases`.
pub fn is_among(name: &str, aliases: &[&str]) -> bool {
    aliases.iter().any(|alias| are_alike(name, alias))
}

/// The characters of a name that [`are_alike`] compares.
pub(crate) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase)
}

/// Whether a name is one of [`ID`], or ends in the word "id" as `image_id` and `ImageId` do.
pub(crate) fn says_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    let ends_in_word = ["_id", " id", "-id", ".id"].iter().any(|end| lower.ends_with(end));
    is_among(name, ID) || ends_in_word || is_camel_case_id(name)
}

pub(crate) fn is_camel_case_id(name: &str) -> bool {
    let stem = name.strip_suffix("Id").or_else(|| name.strip_suffix("ID"));
    stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}

/// Whether a name says that its column identifies the inputs, by number or by name.
pub fn says_input(name: &str) -> bool {
    let last_part = name.rsplit('.').next().unwrap_or(name);
    says_id(name) || is_among(last_part, INPUT)
}

/// Whether a name is that of a role other than a class or a feature.
pub fn has_known_role(name: &str) -> bool {
    let roles = [LABEL, TRUTH, GROUP, RESULT, MEASURE, BOOKKEEPING];
    says_input(name) || roles.iter().any(|aliases| is_among(name, aliases))
}

/// `logit_cat` as `logit` and `cat`, or `p12` as `p` and `12`.
pub(crate) fn split_prefix(name: &str) -> (&str, &str) {
    let is_separator = |c: char| " _-.:".contains(c);
    let known = [PROBABILITIES, LOGITS, EMBEDDINGS].into_iter().flatten().find_map(|word| {
        let (prefix, rest) = name.split_at_checked(word.len())?;
        let rest = rest.strip_prefix(is_separator)?;
        prefix.eq_ignore_ascii_case(word).then_some((prefix, rest))
    });
    known.unwrap_or_else(|| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem.trim_end_matches(is_separator), &name[stem.len()..])
    })
}

/// Whether names are `0`, `1`, `2`, …, as pandas calls columns that have none.
pub(crate) fn count_from_zero<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    names.into_iter().zip(0_usize..).all(|(name, number)| name == number.to_string())
}
