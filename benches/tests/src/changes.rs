//! The default method on histories with changed files: new failures, subsets and starting weights.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Context, Result};
use faultrank::Silent;
use faultrank::history::{
    Backtest, Build, Builds, Error, FailingBuilds, History, Memory, Method, Replayed,
    StartingWeights, SubsetScore, Verdict,
};
use faultrank::stats::mean;
use faultrank_bench::{Table, data, verdict};

/// A history, and its failing builds for others to learn from.
struct Project {
    name: String,
    history: History,
    failing: FailingBuilds,
}

fn projects(folder: &str) -> Result<Vec<Project>> {
    let mut files = Vec::new();
    for entry in data("ci")?.join(folder).read_dir()? {
        files.push(entry?.file_name().to_string_lossy().into_owned());
    }
    files.retain(|file| file != "baselines.csv");
    files.sort();
    let read = |file: &String| {
        let history = super::history(format!("{folder}/{file}"))?;
        let name = file.split('.').next().unwrap_or_default().to_owned();
        Ok(Project { name, failing: FailingBuilds::of(&history, &Silent)?, history })
    };
    files.iter().map(read).collect()
}

/// Prints the weights that crates/history/src/blend/starting.rs should have.
pub(crate) fn starting_weights() -> Result<()> {
    let (with_changes, older) = (projects("changes")?, projects("tidy")?);
    let all = Vec::from_iter(with_changes.iter().chain(&older).map(|project| &project.failing));
    println!("\n### Starting weights\n\n```text\n{}```", StartingWeights::fit(&all, &Silent)?);
    Ok(())
}

/// A history that starts from weights which were fitted without it.
struct HeldOut<'a> {
    history: &'a History,
    weights: StartingWeights,
}

impl<'a> HeldOut<'a> {
    fn new(project: &'a Project, all: &[&Project]) -> Result<Self> {
        let others = all.iter().filter(|other| other.name != project.name);
        let others = Vec::from_iter(others.map(|other| &other.failing));
        Ok(Self { history: &project.history, weights: StartingWeights::fit(&others, &Silent)? })
    }
}

impl Builds for HeldOut<'_> {
    fn ids(&self) -> &[String] {
        self.history.ids()
    }

    fn build(&self, position: usize) -> Result<Cow<'_, Build>, Error> {
        self.history.build(position)
    }

    fn checkpoint(&self, _count: usize) -> Result<Memory, Error> {
        Ok(Memory::starting_from(self.weights.clone()))
    }
}

/// The share of the builds that comes before the later half of those with a new failure.
fn warm_up(history: &History) -> f64 {
    let (mut failed_last, mut with_new_failure) = (HashMap::new(), Vec::new());
    for (position, build) in history.builds().iter().enumerate() {
        let mut failed_now = HashMap::new();
        for run in build.runs().iter().filter(|run| run.verdict != Verdict::Skipped) {
            *failed_now.entry(&run.test).or_insert(false) |= run.verdict == Verdict::Failed;
        }
        let is_new = |(test, &failed): (_, &bool)| failed && failed_last.get(test) != Some(&true);
        if failed_now.len() > 1 && failed_now.iter().any(is_new) {
            with_new_failure.push(position);
        }
        failed_last.extend(failed_now);
    }
    let first_scored = with_new_failure.get(with_new_failure.len() / 2).copied().unwrap_or(0);
    first_scored as f64 / history.ids().len() as f64
}

/// What one project scored.
struct Scores {
    name: String,
    apfdc: f64,
    first_release: f64,
    recently_failed: f64,
    subset: SubsetScore,
}

fn score(
    project: &Project,
    all: &[&Project],
    baselines: &faultrank::tables::Table,
) -> Result<Scores> {
    let backtest = Backtest {
        methods: vec![Method::default(), "recently_failed".parse()?],
        warm_up: warm_up(&project.history),
        confidence: Some("90%".parse()?),
        ..Backtest::default()
    };
    let replayed: Replayed = backtest.run(&HeldOut::new(project, all)?, &Silent)?;
    let apfdc = |method: usize| {
        replayed.cards[method].new.as_ref().map(|own| own.apfdc).context("no new failure to score")
    };
    let row = baselines.column("project")?.texts().position(|name| name == project.name);
    Ok(Scores {
        name: project.name.clone(),
        apfdc: apfdc(0)?,
        first_release: baselines.column("first_release")?.number(row.context("no baseline")?)?,
        recently_failed: apfdc(1)?,
        subset: *replayed.subset().context("no subset was scored")?,
    })
}

pub(crate) fn run() -> Result<()> {
    let (with_changes, older) = (projects("changes")?, projects("tidy")?);
    let all = Vec::from_iter(with_changes.iter().chain(&older));
    let baselines = faultrank::io::read_table(data("ci/changes/baselines.csv")?)?;
    let scores = with_changes.iter().map(|project| score(project, &all, &baselines));
    let scores = scores.collect::<Result<Vec<_>>>()?;

    let caught = |own: &Scores| own.subset.caught_share().unwrap_or(0.0);
    let time = |own: &Scores| own.subset.time_share.unwrap_or(1.0);
    let header = ["Project", "Builds", "Default", "0.1.0", "recently_failed", "Caught", "Time"];
    let mut table = Table::new(&header);
    for own in &scores {
        let apfdcs = [own.apfdc, own.first_release, own.recently_failed].map(|x| format!("{x:.3}"));
        let shares = [caught(own), time(own)].map(|share| format!("{:.0}%", 100.0 * share));
        let labels = [own.name.clone(), own.subset.builds.to_string()];
        table.row(labels.into_iter().chain(apfdcs).chain(shares));
    }
    table.print("APFDc of new failures, and --confidence 90%, with weights fitted to the others");

    let mut older_apfdcs = Vec::new();
    for project in &older {
        let backtest = Backtest { methods: vec![Method::default()], ..Backtest::default() };
        let replayed = backtest.run(&HeldOut::new(project, &all)?, &Silent)?;
        older_apfdcs.push(replayed.cards[0].all.as_ref().context("nothing to score")?.apfdc);
    }
    let each = |figure: &dyn Fn(&Scores) -> f64| Vec::from_iter(scores.iter().map(figure));
    let least = |figures: Vec<f64>| figures.into_iter().fold(f64::INFINITY, f64::min);
    let total = |figures: Vec<f64>| figures.into_iter().sum::<f64>();
    let seeded = scores.iter().filter(|own| own.name.starts_with("seeded")).map(|own| own.apfdc);
    let pooled =
        total(each(&|own| own.subset.caught as f64)) / total(each(&|own| own.subset.builds as f64));
    println!();
    for (what, found, target) in [
        ("Mean APFDc", mean(&each(&|own| own.apfdc))?, 0.855),
        ("Least gain on 0.1.0", least(each(&|own| own.apfdc - own.first_release)), -0.01),
        ("Mean APFDc of the seeded projects", mean(&Vec::from_iter(seeded))?, 0.81),
        ("Mean APFDc of the six older histories", mean(&older_apfdcs)?, 0.923),
        ("Builds caught, pooled", pooled, 0.88),
        ("Builds caught in the worst project", least(each(&caught)), 0.8),
        ("Mean share of the time saved", 1.0 - mean(&each(&time))?, 2.0 / 3.0),
    ] {
        println!(
            "{}",
            verdict(&format!("{what} at least {target:.3} ({found:.4})"), found >= target)
        );
    }
    Ok(())
}
