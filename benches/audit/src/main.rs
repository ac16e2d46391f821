//! Finding wrong labels in a classifier's data, beside cleanlab.
//! Parts: `quality`, `clean`, `review`, `tuning`, `speed`, `growth`.

mod quality;
mod review;
mod sets;
mod speed;
mod tuning;

type Part = fn() -> anyhow::Result<()>;

fn main() -> anyhow::Result<()> {
    faultrank_bench::start()?;
    let parts: [(&str, Part); 6] = [
        ("quality", quality::run),
        ("clean", quality::on_clean_labels),
        ("review", review::run),
        ("tuning", tuning::run),
        ("speed", speed::run),
        ("growth", speed::growth),
    ];
    for (name, run) in parts {
        if faultrank_bench::wanted(name) {
            run()?;
        }
    }
    Ok(())
}
