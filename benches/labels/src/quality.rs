//! How many wrong labels each method finds, with how many questions.

use std::collections::BTreeMap;

use anyhow::Result;
use faultrank_bench::{Table, data, verdict};
use faultrank_core::{Silent, seeded};
use faultrank_isonoise::{
    Counts, Evaluation, Isolator, Isonoise, Label, Number, Posterior, Suite, Test, Trial, evaluate,
};
use rand::Rng;

pub(crate) fn on_suites(trials: &[Trial]) -> Result<()> {
    let lenient = Isonoise { threshold: 10, ..Isonoise::default() };
    let methods: [(&str, &dyn Isolator); 3] = [
        ("isonoise", &Isonoise::default()),
        ("isonoise, D = 10", &lenient),
        ("default", &Posterior::default()),
    ];
    let evaluation = evaluate(trials, &methods, &Silent)?;
    print(&evaluation, "Wrong labels found in Learn2Fix's suites");
    let found = evaluation.noisy("isonoise").share_found().unwrap_or(0.0);
    println!("\n{}", verdict("isonoise finds 60-72%", (0.60..=0.72).contains(&found)));
    print_verdicts(&evaluation, "default");
    Ok(())
}

/// Suites ten times larger than those that the default was tuned on.
pub(crate) fn on_pools(trials: &[Trial]) -> Result<()> {
    let table = faultrank_io::read_table(data("suites/pool.csv")?)?;
    let [subject, inputs, output, label] =
        ["subject", "inputs", "output", "true_label"].map(|c| table.column(c));
    let (subject, inputs, output, label) = (subject?, inputs?, output?, label?);

    let trusted = |trial: &Trial| vec![(trial.suite().tests()[0].clone(), Label::Fail)];
    let mut pools: BTreeMap<_, _> = trials.iter().map(|t| (t.subject(), trusted(t))).collect();
    for row in 0..table.rows() {
        let words = inputs.text(row).split(' ').chain([output.text(row)]);
        let test = Test::try_from(words.map(str::parse).collect::<Result<Vec<Number>, _>>()?)?;
        pools.entry(subject.text(row)).or_default().push((test, label.text(row).parse()?));
    }

    let rng = &mut seeded(0, 0);
    let mut noisy = |(subject, mut rows): (&str, Vec<(Test, Label)>)| {
        let truth = rows.iter().map(|&(_, label)| label).collect();
        rows[1..].iter_mut().filter(|_| rng.random_bool(0.05)).for_each(|row| row.1 = !row.1);
        Trial::new(subject, 0.05, Suite::new(rows, 0)?, truth)
    };
    let trials = pools.into_iter().step_by(3).map(&mut noisy).collect::<Result<Vec<_>, _>>()?;
    let methods: [(&str, &dyn Isolator); 2] =
        [("isonoise", &Isonoise::default()), ("default", &Posterior::default())];
    print(&evaluate(&trials, &methods, &Silent)?, "Wrong labels found in pools of 201 tests");
    Ok(())
}

pub(crate) fn print(evaluation: &Evaluation, title: &str) {
    let mut table = Table::new(&[
        "Method",
        "Noise",
        "Suites",
        "Found",
        "Failing",
        "Passing",
        "Questions",
        "Hit rate",
    ]);
    let mut add = |method: &str, noise: String, counts: Counts| {
        let percent =
            |share: Option<f64>| share.map_or("-".into(), |s| format!("{:.1}%", 100.0 * s));
        table.row([
            method.to_owned(),
            noise,
            counts.suites.to_string(),
            percent(counts.share_found()),
            percent(counts.share_found_failing()),
            percent(counts.share_found_passing()),
            format!("{:.2}", questions(counts)),
            percent(counts.hit_rate()),
        ]);
    };
    for levels in evaluation.levels.chunk_by(|a, b| a.method == b.method) {
        let method = &levels[0].method;
        levels.iter().for_each(|l| add(method, format!("{:.0}%", 100.0 * l.noise), l.total()));
        if levels.len() > 1 {
            add(method, "above 0".into(), evaluation.noisy(method));
        }
    }
    table.print(title);
}

pub(crate) fn print_verdicts(evaluation: &Evaluation, method: &str) {
    let finds = |counts: Counts, least| counts.share_found().is_some_and(|found| found >= least);
    let levels = evaluation.levels.iter().filter(|level| level.method == method);
    let (noisy, clean): (Vec<_>, Vec<_>) = levels.partition(|level| level.noise > 0.0);
    let targets = [
        ("finds 93% overall", finds(evaluation.noisy(method), 0.93)),
        ("finds 89% at each level", noisy.iter().all(|level| finds(level.total(), 0.89))),
        ("asks at most 3.8 a noisy suite", questions(evaluation.noisy(method)) <= 3.8),
        (
            "asks at most 1.5 a clean suite",
            clean.iter().all(|level| questions(level.total()) <= 1.5),
        ),
    ];
    for (target, met) in targets {
        println!("{}", verdict(&format!("{method} {target}"), met));
    }
}

fn questions(counts: Counts) -> f64 {
    counts.questions_per_suite().unwrap_or(0.0)
}
