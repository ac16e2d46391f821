//! The quality and speed of ranking a classifier's inputs, and of the labelling loop.
//!
//! Parts: `quality`, `baselines`, `rounds`, `worth`, `coverage/plan/LABELS`, `coverage/random/LABELS`,
//! `risk/fixed`, `risk/learned`, `planted`, `speed/SHAPE`. `FAULTRANK_SUBJECTS` may list some of the
//! subjects, between commas, and `FAULTRANK_SEEDS` may set the number of seeds.

mod estimates;
mod planted;
mod quality;
mod risk;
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
        ("risk/fixed", risk::run_fixed),
        ("risk/learned", risk::run_learned),
        ("planted", planted::run),
    ];
    for (name, run) in parts {
        if faultrank_bench::wanted(name) {
            run()?;
        }
    }
    estimates::run_coverage()?;
    speed::run()
}
