//! Finding mislabelled tests. The parts are `quality`, `pools`, `speed`, `growth`, `tree` and `tuning`.

mod quality;
mod speed;
mod tuning;

use anyhow::Result;
use faultrank_bench::{data, start, wanted};
use faultrank_io::suite::read_trials;

const SUITES: &str = "suites/suites.csv";

fn main() -> Result<()> {
    start()?;
    let trials = read_trials(data(SUITES)?)?;
    if wanted("quality") {
        quality::on_suites(&trials)?;
    }
    if wanted("pools") {
        quality::on_pools(&trials)?;
    }
    if wanted("speed") {
        speed::isonoise(&trials)?;
        speed::next_question(&trials)?;
    }
    if wanted("growth") {
        speed::growth()?;
    }
    if wanted("tree") {
        speed::exact_tree()?;
    }
    if wanted("tuning") {
        tuning::cross_validate(&trials)?;
    }
    Ok(())
}
