//! Every method on every tidy history, with one set of settings.

use anyhow::{Context, Result};
use faultrank::Silent;
use faultrank::history::{Backtest, Method, Quality, Scorecard, replay_orders};
use faultrank_bench::{Table, data, verdict};

pub(crate) fn run() -> Result<()> {
    let mut files = Vec::new();
    for entry in data("ci/tidy")?.read_dir()? {
        files.push(entry?.path());
    }
    files.sort();
    let (mut names, mut projects, mut newcomers) = (Vec::new(), Vec::new(), Vec::new());
    for file in &files {
        let history = super::history(file)?;
        names.push(file.file_stem().unwrap_or_default().to_string_lossy());
        projects.push(Backtest::default().run(&history, &Silent)?.cards);
        replay_orders(&history, Method::default(), &Silent, |_, order| {
            let count = order.tests().len();
            let rows = order.ranking().order().iter().enumerate();
            let new = rows.filter(|&(_, &row)| order.is_new(row));
            if 10 * order.new_tests() <= count {
                newcomers.extend(new.map(|(position, _)| (position as f64 + 0.5) / count as f64));
            }
            Ok(())
        })?;
    }

    let header: Vec<&str> =
        ["Method"].into_iter().chain(names.iter().map(|name| &**name)).chain(["Mean"]).collect();
    print("APFDc", &header, &projects, |card| Some(card.all.as_ref()?.apfdc));
    print("APFD", &header, &projects, |card| Some(card.all.as_ref()?.apfd));
    print("APFDc of newly failing tests", &header, &projects, |card| {
        Some(card.new.as_ref()?.apfdc)
    });

    let apfdc = |cards: &[Scorecard], method: &str| {
        let quality: Option<&Quality> =
            cards.iter().find(|card| card.method == method).and_then(|card| card.all.as_ref());
        quality.map(|own| own.apfdc).context("a project has nothing to score")
    };
    let (mut own, mut least_lead) = (Vec::new(), f64::INFINITY);
    for cards in &projects {
        let rival = apfdc(cards, "recently_failed")?.max(apfdc(cards, "paper_lambdarank")?);
        own.push(apfdc(cards, "default")?);
        least_lead = least_lead.min(apfdc(cards, "default")? - rival);
    }
    println!(
        "\n{}",
        verdict(&format!("Mean APFDc at least 0.92 ({:.4})", mean(&own)), mean(&own) >= 0.92)
    );
    let target =
        format!("No project over 0.01 below recently_failed or the paper ({least_lead:+.4})");
    println!("{}", verdict(&target, least_lead >= -0.01));
    println!("Mean relative position of {} new tests: {:.2}", newcomers.len(), mean(&newcomers));
    Ok(())
}

fn print(
    title: &str,
    header: &[&str],
    projects: &[Vec<Scorecard>],
    figure: fn(&Scorecard) -> Option<f64>,
) {
    let mut table = Table::new(header);
    for method in 0..projects.first().map_or(0, Vec::len) {
        let figures: Vec<Option<f64>> =
            projects.iter().map(|cards| figure(&cards[method])).collect();
        let overall = mean(&Vec::from_iter(figures.iter().flatten().copied()));
        let cells = figures
            .into_iter()
            .chain([Some(overall)])
            .map(|own| own.map_or("-".into(), |own| format!("{own:.4}")));
        table.row([projects[0][method].method.clone()].into_iter().chain(cells));
    }
    table.print(&format!("{title}, over the last 30% of builds"));
}

fn mean(values: &[f64]) -> f64 {
    faultrank::stats::mean(values).unwrap_or(f64::NAN)
}
