//! `faultrank inputs evaluate`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use faultrank::inputs::{Evaluation, Method};
use faultrank::io::{self, ClassifierFiles};
use faultrank::report;
use faultrank::tables::results::inputs_evaluation as tables;

use super::looks::Looks;
use super::source::{Source, method_help};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    /// A folder for each subject, with files named as the options are, such as logits.npy and labels.csv
    #[arg(value_name = "SUBJECT", conflicts_with_all = ["outputs", "images", "text"])]
    subjects: Vec<PathBuf>,
    #[arg(long = "method", value_name = "M,…", value_delimiter = ',', help = method_help("Compare only these, the first against the rest"))]
    methods: Vec<Method>,
    /// The number of random splits
    #[arg(long, value_name = "N", default_value_t = Evaluation::default().repeats)]
    repeats: usize,
    /// The share of inputs whose labels the methods see
    #[arg(long, value_name = "X", default_value_t = Evaluation::default().labelled_share)]
    labelled_share: f64,
    /// Which table to print; the report has them all
    #[arg(long, value_enum, ignore_case = true, default_value_t = Show::Methods)]
    show: Show,
    /// Write the table to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Write an HTML page with curves, the comparison, the ablation and the top inputs
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    looks: Looks,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Show {
    /// Mean APFD with its interval, and the first method's lead with its p-value and effect size
    Methods,
    /// Seconds for each step
    Times,
    /// VRank without each family of features
    Ablation,
    /// The ten features with the most cover
    Features,
}

impl Evaluate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let evaluation = self.evaluation(context.seed);
        let reference = evaluation.methods[0].to_string();
        let subjects: Vec<ClassifierFiles> = match &self.subjects[..] {
            [] => vec![self.source.files()?],
            folders => folders
                .iter()
                .map(|folder| self.source.in_folder(folder))
                .collect::<Result<_, _>>()?,
        };
        let (mut results, mut tops) = (Vec::new(), Vec::new());
        for files in &subjects {
            let name = name_of(&files.outputs);
            let mut data = self.source.read(files, context)?.with_ids()?;
            let texts = self.looks.texts(&self.source, &mut data)?;
            context.note(&data.reading);
            let result = evaluation.run(&name, &data.inputs, &data.labels, &context.progress());
            let result = result.with_context(|| format!("cannot evaluate {name}"))?;
            result.note().into_iter().for_each(|note| context.note(format!("{name}: {note}")));
            results.push(result);
            if self.report.is_some() {
                let explained =
                    evaluation.sample_order(&data.inputs, &data.labels, 10, &context.progress())?;
                tops.push(self.looks.top(&explained, &self.source, &data, &texts)?);
            }
        }
        if let Some(path) = &self.report {
            io::write_text(
                path,
                &report::inputs::evaluation(&results, &reference, &tops)?.to_html(),
            )?;
        }
        let records = match self.show {
            Show::Methods => tables::methods(&results, &reference)?,
            Show::Times => tables::times(&results),
            Show::Ablation => tables::ablation(&results),
            Show::Features => tables::features(&results),
        };
        context.print_or_save(&records, self.out.as_deref())
    }

    fn evaluation(&self, seed: u64) -> Evaluation {
        Evaluation {
            methods: if self.methods.is_empty() {
                Method::compared()
            } else {
                self.methods.clone()
            },
            repeats: self.repeats,
            labelled_share: self.labelled_share,
            contributions: self.report.is_some()
                || matches!(self.show, Show::Ablation | Show::Features),
            seed,
        }
    }
}

/// A subject is called after the folder of its outputs.
fn name_of(outputs: &Path) -> String {
    let whole = outputs.canonicalize().ok();
    let folder =
        [outputs].into_iter().chain(whole.as_deref()).find_map(|path| path.parent()?.file_name());
    folder.unwrap_or(outputs.as_os_str()).to_string_lossy().into()
}
