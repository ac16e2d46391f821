//! Times every command from files to output, on small, usual and ten-times-usual data.
//!
//! Arguments choose kinds of data: `table`, `subject`, `history`, `reports`, `suite`,
//! `growing_suite`, `columns`, `program`, `clips` and `film`.

use std::path::Path;

use anyhow::Result;
use faultrank_bench::{Cost, Table, command, duration, peer, wanted};

/// A command's words, and the function of `peer.py` that does the same, if Python has the means.
type Job = (&'static str, Option<&'static str>);

/// Each kind of data of `data.py`, and the commands that take it, in the order that they need.
const JOBS: &[(&str, &[Job])] = &[
    (
        "table",
        &[
            ("model train features.csv --target failed --out model.json", Some("train")),
            ("model score lightgbm.txt features.csv", Some("score")),
            ("model explain lightgbm.txt tenth.csv", Some("explain")),
            ("model explain lightgbm.txt tenth.csv --method break-down --id 0", None),
        ],
    ),
    (
        "subject",
        &[
            (
                "inputs rank --logits logits.npy --embeddings embeddings.npy --labels some.npy \
                 --save-model model.json --report page.html",
                None,
            ),
            (
                "inputs rank --logits logits.npy --embeddings embeddings.npy --model model.json",
                None,
            ),
            ("inputs evaluate . --repeats 3 --report page.html", None),
        ],
    ),
    (
        "history",
        &[
            ("tests import runs.csv --history ci.db", Some("import")),
            ("tests export --history ci.db", Some("export")),
            ("tests order --history ci.db", None),
            ("tests backtest ci.db", None),
            ("tests explain ci.db --report page.html", None),
        ],
    ),
    ("reports", &[("tests record --history ci.db --build 1 reports", Some("record"))]),
    (
        "suite",
        &[
            ("labels rank suite.csv", None),
            ("labels check suite.csv --answers answers.csv", None),
            ("labels check suite.csv --answers answers.csv --method isonoise", None),
        ],
    ),
    (
        "growing_suite",
        &[
            ("labels rank suite.csv --method isonoise", None),
            ("labels check suite.csv --answers answers.csv", None),
        ],
    ),
    (
        "columns",
        &[
            ("tests import runs.csv --history ci.db @", None),
            ("tests order --history ci.db --tests list.csv", None),
            ("tests explain ci.db --build 29", None),
        ],
    ),
    ("program", &[("labels learn --program ./buggy --reference ./correct --failing 7,7 @", None)]),
    (
        "clips",
        &[
            ("video features clips --out features --backbone resnet18 --no-cache", None),
            ("video noise clips --kind shear --out noisy", None),
        ],
    ),
    ("film", &[("video features clips --out features --no-backbone --no-cache", None)]),
];

/// What `data.py` wrote.
#[derive(serde::Deserialize)]
struct Data {
    description: String,
    /// Takes the place of `@` in a command.
    #[serde(default)]
    options: String,
}

fn main() -> Result<()> {
    let mut table = Table::new(&["Command", "Data", "Time", "MB", "Python", "Its MB", "Speed-up"]);
    for &(kind, jobs) in JOBS.iter().filter(|(kind, _)| wanted(kind)) {
        let mut rows = vec![Vec::new(); jobs.len()];
        for size in ["0", "1", "2"] {
            let folder = tempfile::tempdir()?;
            let data = peer(script("data.py"), [kind.as_ref(), size.as_ref(), folder.path()])?;
            for (&job, rows) in jobs.iter().zip(&mut rows) {
                rows.push(time(job, &data, folder.path())?);
            }
        }
        rows.into_iter().flatten().for_each(|row| table.row(row));
    }
    table.print("Commands, each run once; Python's start-up and imports are not timed");
    Ok(())
}

fn time((words, function): Job, data: &Data, folder: &Path) -> Result<Vec<String>> {
    let ours = command(folder, &words.replace('@', &data.options))?;
    let words = words.trim_end_matches(" @");
    eprintln!("{words}; {}: {}", data.description, duration(ours.seconds));
    let mut row = vec![format!("`{words}`"), data.description.clone()];
    row.extend(ours.cells());
    if let Some(function) = function {
        let theirs: Cost = peer(script("peer.py"), [function.as_ref(), folder])?;
        row.extend(theirs.cells());
        row.push(format!("{:.1}×", theirs.seconds / ours.seconds));
    }
    Ok(row)
}

fn script(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}
