//! A progress bar that only long work gets to show.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use faultrank::{Cancelled, Progress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(700);

/// Draws on standard error if that is a terminal, and clears itself when dropped.
pub(crate) struct Bar {
    start: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Bar {
    pub(crate) fn new() -> Self {
        Self { start: Instant::now(), bar: OnceLock::new() }
    }
}

impl Progress for Bar {
    fn report(&self, stage: &str, done: usize, total: usize) -> Result<(), Cancelled> {
        if self.start.elapsed() < PATIENCE {
            return Ok(());
        }
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}");
            ProgressBar::no_length()
                .with_style(style.expect("the template is valid"))
                .with_elapsed(self.start.elapsed())
                .with_finish(ProgressFinish::AndClear)
        });
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        if bar.message() != stage {
            bar.set_message(stage.to_owned());
        }
        Ok(())
    }
}
