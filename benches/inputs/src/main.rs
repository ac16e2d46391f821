//! The quality and speed of ranking a classifier's inputs, and of the labelling loop.
//!
//! Parts: `quality`, `baselines`, `rounds`, `worth`, `coverage`, `risk`, `planted`, `speed/SHAPE`.

mod estimates;
mod planted;
mod quality;
mod rounds;
mod speed;
mod subject;

use anyhow::Result;

fn main() -> Result<()> {
    faultrank_bench::start()?;
    let parts = [
        ("quality", quality::run as fn() -> Result<()>),
        ("baselines", quality::run_baselines),
        ("rounds", rounds::run),
        ("worth", estimates::run_worth),
        ("coverage", estimates::run_coverage),
        ("risk", estimates::run_risk),
        ("planted", planted::run),
    ];
    for (name, run) in parts {
        if faultrank_bench::wanted(name) {
            run()?;
        }
    }
    speed::run()
}
