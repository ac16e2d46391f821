//! The command line on a store of 20,000 tests, as it grows to 1,000 builds.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use faultrank::ci::Store;
use faultrank::history::{Build, Builds, Error, Name, Run, Verdict};
use faultrank::io::{write_text, write_whole};
use faultrank::{Silent, seeded};
use faultrank_bench::{Cost, Table, command, verdict};
use rand::Rng;

const TESTS: usize = 20_000;
const SIZES: [usize; 3] = [10, 100, 1000];

/// The builds that are timed at each size: a whole cycle of checkpoints.
const TIMED: usize = 4;

/// Made-up builds. Every one has failures and changed files, which is the most work.
struct Synthetic {
    ids: Vec<String>,
    names: Vec<std::sync::Arc<str>>,
}

impl Synthetic {
    fn make(&self, id: &str) -> Result<Build, Error> {
        let mut random = seeded(0, id.parse().expect("the ids are numbers"));
        let changed = [(); 8].map(|()| format!("src/module{}.rs", random.random_range(0..400)));
        let runs = self.names.iter().enumerate().map(|(test, name)| {
            let failed = random.random_bool(if test % 500 == 0 { 0.2 } else { 0.0005 });
            let time = (1 + test * 7919 % 3000) as f64 * random.random_range(0.8..1.2);
            Run::new(
                name.clone(),
                if failed { Verdict::Failed } else { Verdict::Passed },
                time.round() / 1e3,
            )
        });
        Ok(Build::new(id, runs)?.with_changed(changed))
    }
}

impl Builds for Synthetic {
    fn ids(&self) -> &[String] {
        &self.ids
    }

    fn build(&self, position: usize) -> Result<Cow<'_, Build>, Error> {
        self.make(&self.ids[position]).map(Cow::Owned)
    }
}

pub(crate) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let name = |test| {
        format!(
            "com.example.shop.module{}.Feature{}Test::handles_case_{test}",
            test / 50,
            test / 10
        )
    };
    let mut builds =
        Synthetic { ids: Vec::new(), names: (0..TESTS).map(|test| name(test).into()).collect() };
    let [store, list, report, changed] =
        ["h.db", "list", "r.xml", "changed"].map(|name| folder.path().join(name));
    write_text(&list, &builds.names.join("\n"))?;
    write_sources(folder.path(), &builds.names)?;
    let time = |words: &str| command(folder.path(), &format!("tests {words}"));

    let mut table = Table::new(&["Builds", "order", "its MB", "record", "its MB", "Store"]);
    let (mut stored, mut worst) = (0, [Cost::default(); 2]);
    for size in SIZES {
        builds.ids = (stored + 1..=size).map(|id| id.to_string()).collect();
        Store::open_or_create(&store)?.import(&builds, &Silent)?;
        worst = Default::default();
        for id in size + 1..=size + TIMED {
            let build = builds.make(&id.to_string())?;
            write_report(&report, &build)?;
            write_text(&changed, &diff_of(&build))?;
            let order = time("order --history h.db --diff changed --tests list")?;
            let record = time(&format!("record --history h.db --diff changed --build {id} r.xml"))?;
            for (worst, cost) in worst.iter_mut().zip([order, record]) {
                *worst = Cost {
                    seconds: worst.seconds.max(cost.seconds),
                    megabytes: worst.megabytes.max(cost.megabytes),
                };
            }
        }
        stored = size + TIMED;
        let cells = worst.into_iter().flat_map(Cost::cells);
        table.row(
            [size.to_string()]
                .into_iter()
                .chain(cells)
                .chain([format!("{} MB", store.metadata()?.len() / 1_000_000)]),
        );
    }
    table.print("20,000 tests with their sources, and a diff: the slowest of four builds in a row");
    let is_light = worst[0].seconds < 0.5 && worst[0].megabytes < 300.0;
    println!("\n{}", verdict("order in under 0.5 s and 300 MB", is_light));
    println!("{}", verdict("record in under 0.5 s", worst[1].seconds < 0.5));
    Ok(())
}

/// A diff of 50 lines in each changed file.
fn diff_of(build: &Build) -> String {
    let mut diff = String::new();
    for (number, file) in build.changed().iter().enumerate() {
        diff += &format!("--- a/{file}\n+++ b/{file}\n@@ -1,0 +1,50 @@\n");
        for line in 0..50 {
            diff += &format!(
                "+    let total{line} = feature{}.handle_case(item{number});\n",
                line * 37
            );
        }
    }
    diff
}

/// A file for each class, with six lines for each of its tests.
fn write_sources(folder: &Path, tests: &[std::sync::Arc<str>]) -> Result<()> {
    let class = |test: &str| Name::of(test).class.replace('.', "/");
    for tests in tests.chunk_by(|a, b| class(a) == class(b)) {
        let mut source = String::new();
        for (number, test) in tests.iter().enumerate() {
            source += &format!(
                "    @Test void {}() {{\n        var cart = new ShoppingCart(customer);\n        \
                 cart.add(item{number}, quantity);\n        var total{number} = cart.totalPrice();\n        \
                 assertEquals(expectedTotal, total{number});\n    }}\n",
                Name::of(test).function
            );
        }
        let path = folder.join(format!("src/test/java/{}.java", class(&tests[0])));
        std::fs::create_dir_all(path.with_file_name(""))?;
        std::fs::write(path, source)?;
    }
    Ok(())
}

fn write_report(path: &Path, build: &Build) -> Result<()> {
    Ok(write_whole(path, |out| {
        writeln!(out, "<testsuite>")?;
        for run in build.runs() {
            let (class, name) = run.test.split_once("::").unwrap_or_default();
            let failure = if run.verdict == Verdict::Failed { "<failure/>" } else { "" };
            let time = run.duration.unwrap_or_default();
            writeln!(
                out,
                r#"<testcase classname="{class}" name="{name}" time="{time}">{failure}</testcase>"#
            )?;
        }
        writeln!(out, "</testsuite>")
    })?)
}
