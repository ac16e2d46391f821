//! `faultrank inputs evaluate`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use faultrank::inputs::{
    self, Comparison, Evaluation, Method, MethodSummary, SubjectResult, Summary,
};
use faultrank::io::{self, ClassifierData, ClassifierFiles};
use faultrank::report::{self, inputs::TopInput};
use faultrank::tables::{Records, Value};

use super::source::Source;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    /// A folder for each subject, with files named as the options are, such as logits.npy and labels.csv
    #[arg(value_name = "SUBJECT", conflicts_with = "outputs")]
    subjects: Vec<PathBuf>,
    #[arg(long = "method", value_name = "M,…", value_delimiter = ',', help = super::method_help("Compare only these, the first against the rest"))]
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
        let reference = &evaluation.methods[0];
        let subjects: Vec<ClassifierFiles> = match &self.subjects[..] {
            [] => vec![self.source.files()?],
            folders => folders
                .iter()
                .map(|folder| self.source.in_folder(folder))
                .collect::<Result<_, _>>()?,
        };
        let (mut results, mut tops) = (Vec::new(), Vec::new());
        for files in &subjects {
            let (name, data) = (name_of(&files.outputs), self.read(files, context)?);
            let result = evaluation.run(&name, &data.inputs, &data.labels, &context.progress());
            let result = result.with_context(|| format!("cannot evaluate {name}"))?;
            if result.skipped_splits > 0 {
                let count = result.skipped_splits;
                context.note(format!("{name}: {count} splits were left out, as one side had no mistakes or nothing else"));
            }
            results.push(result);
            if self.report.is_some() {
                tops.push(self.sample_order(&data, reference, context)?);
            }
        }
        let reference = reference.to_string();
        if let Some(path) = &self.report {
            io::write_text(
                path,
                &report::inputs::evaluation(&results, &reference, &tops)?.to_html(),
            )?;
        }
        context.print_or_save(&table(self.show, &results, &reference)?, self.out.as_deref())
    }

    fn evaluation(&self, seed: u64) -> Evaluation {
        let mut methods =
            if self.methods.is_empty() { Method::compared() } else { self.methods.clone() };
        let mut seen = std::collections::HashSet::new();
        methods.retain(|method| seen.insert(method.to_string()));
        let contributions =
            self.report.is_some() || matches!(self.show, Show::Ablation | Show::Features);
        Evaluation {
            methods,
            repeats: self.repeats,
            labelled_share: self.labelled_share,
            contributions,
            seed,
        }
    }

    fn read(&self, files: &ClassifierFiles, context: &Context) -> Result<ClassifierData> {
        let Some(labels) = files.labels.iter().chain(&files.more_labels).next() else {
            bail!(
                "{} has no labels; an evaluation needs one for every input",
                files.outputs.display()
            );
        };
        let data = self.source.read(files, context)?;
        if let Some(row) = data.labels.classes().iter().position(Option::is_none) {
            let (labels, id) = (labels.display(), data.ids.get(row));
            bail!(
                "{labels}: `{id}` has no label, and an evaluation needs them all; to rank the unlabelled inputs, use `faultrank inputs rank`"
            );
        }
        Ok(data)
    }

    /// The top of one order for the report, with the last three of every ten groups unlabelled.
    fn sample_order(
        &self,
        data: &ClassifierData,
        method: &Method,
        context: &Context,
    ) -> Result<Vec<TopInput>> {
        let seen = data.labels.only(|row| data.groups.of_rows()[row] % 10 < 7);
        let mut top =
            match inputs::rank(&data.inputs, &seen, method, context.seed, &context.progress()) {
                Err(inputs::Error::NothingToLearn { .. }) => Vec::new(),
                ranked => Source::top(data, &ranked?, 10)?,
            };
        self.source.illustrate(&mut top)?;
        Ok(top)
    }
}

/// A subject is called after the folder of its outputs.
fn name_of(outputs: &Path) -> String {
    let whole = outputs.canonicalize().ok();
    let folder =
        [outputs].into_iter().chain(whole.as_deref()).find_map(|path| path.parent()?.file_name());
    folder.unwrap_or(outputs.as_os_str()).to_string_lossy().into()
}

type Row = Vec<Value<'static>>;

/// With several subjects, a first column names them, and the methods' table ends with rows for `all`.
fn table(show: Show, results: &[SubjectResult], reference: &str) -> Result<Records<'static>> {
    let header = match show {
        Show::Methods => {
            "method,apfd,low,high,best_cases,improvement_percent,p_value,d_pooled,d_paired,magnitude"
        }
        Show::Times => "method,features_seconds,training_seconds,ranking_seconds",
        Show::Ablation => "without,apfd,change",
        Show::Features => "feature,family,cover",
    };
    let are_several = results.len() > 1;
    let mut records =
        Records::new(are_several.then_some("subject").into_iter().chain(header.split(',')));
    let mut add = |subject: &str, rows: Vec<Row>| {
        for row in rows {
            records.push(are_several.then(|| subject.to_owned().into()).into_iter().chain(row));
        }
    };
    for result in results {
        add(&result.name, subject_rows(show, result, reference)?);
    }
    if are_several && show == Show::Methods {
        let summary = Summary::of(results)?;
        let comparisons = summary.compare(reference)?;
        add("all", summary.methods.iter().map(|method| method_row(method, &comparisons)).collect());
    }
    Ok(records)
}

fn subject_rows(show: Show, result: &SubjectResult, reference: &str) -> Result<Vec<Row>> {
    let row = |name: &str, figures: &[f64]| -> Row {
        [name.to_owned().into()]
            .into_iter()
            .chain(figures.iter().map(|&figure| figure.into()))
            .collect()
    };
    let methods = result.methods.iter();
    Ok(match show {
        Show::Methods => {
            let comparisons = result.compare(reference)?;
            methods.map(|method| method_row(&method.summary, &comparisons)).collect()
        }
        Show::Times => methods
            .map(|own| {
                row(&own.summary.name, &[own.times.features, own.times.training, own.times.ranking])
            })
            .collect(),
        Show::Ablation => result
            .ablations
            .iter()
            .map(|own| row(own.without.name(), &[own.mean_apfd, own.change]))
            .collect(),
        Show::Features => result
            .top_features
            .iter()
            .map(|own| vec![own.name.clone().into(), own.family.name().into(), own.cover.into()])
            .collect(),
    })
}

fn method_row(method: &MethodSummary, comparisons: &[Comparison]) -> Row {
    let against = comparisons.iter().find(|comparison| comparison.method == method.name);
    vec![
        method.name.clone().into(),
        method.mean_apfd.into(),
        method.interval.map(|interval| interval.low).into(),
        method.interval.map(|interval| interval.high).into(),
        method.best_cases.into(),
        against.map(|against| against.improvement_percent).into(),
        against.and_then(|against| against.p_value).into(),
        against.and_then(|against| against.d_pooled).into(),
        against.and_then(|against| against.d_paired).into(),
        against.and_then(Comparison::magnitude).map(|word| word.to_string()).into(),
    ]
}
