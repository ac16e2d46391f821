//! The quality and speed of ranking a classifier's inputs. Parts: `quality`, `speed/SHAPE`.

mod quality;
mod speed;

fn main() -> anyhow::Result<()> {
    faultrank_bench::start()?;
    if faultrank_bench::wanted("quality") {
        quality::run()?;
    }
    speed::run()
}
