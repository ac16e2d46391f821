//! The options that say where a classifier's outputs, labels and features are.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use faultrank::explain::tree_shap;
use faultrank::inputs::Ranked;
use faultrank::io::{ClassifierData, ClassifierFiles, OutputKind};
use faultrank::rankers::Model;
use faultrank::report::inputs::TopInput;
use faultrank::tables::{ColumnOptions, JoinedRows};

use crate::Context;
use crate::columns::Rows;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Input files (tables or arrays; FILE:NAME takes one array, sheet or column)"
)]
pub(crate) struct Source {
    /// The classifier's probabilities: a row for each input and a column for each class
    #[arg(long, value_name = "FILE", group = "outputs")]
    probabilities: Option<PathBuf>,
    /// Its logits or log-probabilities instead
    #[arg(long, value_name = "FILE", group = "outputs")]
    logits: Option<PathBuf>,
    /// A binary classifier's one column instead: the probability of class 1
    #[arg(long, value_name = "FILE", group = "outputs")]
    sigmoid: Option<PathBuf>,
    /// True classes: id,label[,group], or class indices in row order; blank or -1 if unknown. May be
    /// repeated
    #[arg(long, value_name = "FILE", requires = "outputs")]
    labels: Vec<PathBuf>,
    /// The classes' names in order, if the outputs have no header
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,
    /// Which inputs are related, if the labels do not say: id,group
    #[arg(long, value_name = "FILE", requires = "outputs")]
    groups: Option<PathBuf>,
    /// A vector that describes each input, such as the last hidden layer
    #[arg(long, value_name = "FILE", requires = "outputs")]
    embeddings: Option<PathBuf>,
    /// Temporal features, as `video features` writes them
    #[arg(long, value_name = "FILE", requires = "outputs")]
    temporal: Option<PathBuf>,
    /// Any features of your own
    #[arg(long, value_name = "FILE", requires = "outputs")]
    features: Option<PathBuf>,
    /// Compute embeddings and temporal features from the clips here; ids are paths below it
    #[cfg(feature = "video")]
    #[arg(long, value_name = "DIR", requires = "outputs", conflicts_with_all = ["embeddings", "temporal"])]
    clips: Option<PathBuf>,
    /// The column of the labels
    #[arg(long, value_name = "NAME", help_heading = "Columns and rows")]
    label_column: Option<String>,
    /// The columns of the outputs, in the classes' order: names, `first..last` or `prefix*`
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', help_heading = "Columns and rows")]
    class_columns: Vec<String>,
    #[command(flatten)]
    rows: Rows,
    #[cfg(feature = "video")]
    #[command(flatten)]
    clip_options: crate::video::ClipOptions,
}

impl Source {
    pub(super) fn files(&self) -> Result<ClassifierFiles> {
        let files = match (&self.probabilities, &self.logits, &self.sigmoid) {
            (Some(path), ..) => ClassifierFiles::new(path, OutputKind::Probabilities),
            (_, Some(path), _) => ClassifierFiles::new(path, OutputKind::Logits),
            (.., Some(path)) => ClassifierFiles::new(path, OutputKind::Sigmoid),
            _ => bail!("give the classifier's outputs with --probabilities, --logits or --sigmoid"),
        };
        Ok(self.with_others(files))
    }

    fn with_others(&self, mut files: ClassifierFiles) -> ClassifierFiles {
        files.more_labels = self.labels.clone();
        files.groups = self.groups.clone();
        files.embeddings = self.embeddings.clone();
        files.temporal = self.temporal.clone();
        files.features = self.features.clone();
        files.classes = self.classes.clone();
        files.columns = self.columns();
        files
    }

    /// Reads the files, of which the outputs may be absent if there are embeddings.
    pub(crate) fn join(&self, context: &Context) -> Result<JoinedRows<'static>> {
        let rows = match (self.files(), &self.embeddings) {
            (Ok(files), _) => files.join()?,
            (Err(_), Some(path)) => {
                // The outputs are never opened, so any path stands in for them.
                let files = self.with_others(ClassifierFiles::new(path, OutputKind::Logits));
                files.open_others()?.join()?
            }
            _ => bail!("give --embeddings, or outputs with --probabilities, --logits or --sigmoid"),
        };
        context.note(&rows.reading);
        #[cfg(feature = "video")]
        if let Some(clips) = self.clip_features(&rows.ids, context)? {
            let mut rows = rows;
            rows.embeddings = Some(clips.embeddings).filter(|values| !values.columns().is_empty());
            rows.temporal = Some(clips.temporal);
            return Ok(rows);
        }
        Ok(rows)
    }

    /// The files of a subject that has a folder of its own.
    pub(super) fn in_folder(&self, folder: &Path) -> Result<ClassifierFiles> {
        let mut files = ClassifierFiles::in_folder(folder)?;
        files.classes = self.classes.clone();
        files.columns = self.columns();
        Ok(files)
    }

    pub(crate) fn columns(&self) -> ColumnOptions {
        let (label_column, class_columns) = (self.label_column.clone(), self.class_columns.clone());
        ColumnOptions { label_column, class_columns, ..self.rows.options() }
    }

    /// Reads the files, and computes the features of any clips.
    pub(super) fn read(
        &self,
        files: &ClassifierFiles,
        context: &Context,
    ) -> Result<ClassifierData> {
        let data = files.read()?;
        context.note(&data.reading);
        self.with_clips(data, context)
    }

    /// The first `count` inputs of an order, with their reasons if its ranker has any.
    pub(super) fn top(
        data: &ClassifierData,
        ranked: &Ranked,
        count: usize,
    ) -> Result<Vec<TopInput>> {
        let Ranked { prioritiser, order, .. } = ranked;
        let first = &order[..count.min(order.len())];
        let describe = |entry: &faultrank::inputs::RankedInput| {
            let mut input =
                TopInput::new(data.ids.get(entry.row), entry, prioritiser.scale(), &data.inputs);
            input.actual =
                data.labels.classes()[entry.row].map(|class| data.inputs.class_name(class));
            input
        };
        let mut top: Vec<_> = first.iter().map(describe).collect();
        if let Some(model) = prioritiser.ranker().and_then(Model::of).filter(|_| !first.is_empty())
        {
            let rows: Vec<usize> = first.iter().map(|entry| entry.row).collect();
            let explanations = tree_shap(model, &prioritiser.features(&data.inputs, &rows)?)?;
            top.iter_mut().zip(explanations).for_each(|(input, why)| input.explanation = Some(why));
        }
        Ok(top)
    }
}

#[cfg(feature = "video")]
impl Source {
    fn with_clips(&self, mut data: ClassifierData, context: &Context) -> Result<ClassifierData> {
        if let Some(clips) = self.clip_features(&data.ids, context)? {
            data.inputs = clips.add_to(data.inputs)?;
        }
        Ok(data)
    }

    fn clip_features(
        &self,
        ids: &faultrank::tables::Ids,
        context: &Context,
    ) -> Result<Option<faultrank::video::Extraction>> {
        let Some(folder) = &self.clips else { return Ok(None) };
        let Some(ids) = ids.names() else {
            bail!(
                "--clips needs each input's path below {}; give the outputs or the labels an id column",
                folder.display()
            );
        };
        Ok(Some(self.clip_options.features(context, folder, ids)?))
    }

    /// Gives each of some clips a strip of its frames.
    pub(super) fn illustrate(&self, top: &mut [TopInput]) -> Result<()> {
        if let Some(folder) = self.clips.as_ref().filter(|_| !top.is_empty()) {
            let ids: Vec<String> = top.iter().map(|input| input.id.clone()).collect();
            let strips = self.clip_options.strips(folder, &ids)?;
            top.iter_mut().zip(strips).for_each(|(input, strip)| input.picture = Some(strip));
        }
        Ok(())
    }
}

#[cfg(not(feature = "video"))]
impl Source {
    fn with_clips(&self, data: ClassifierData, _: &Context) -> Result<ClassifierData> {
        Ok(data)
    }

    pub(super) fn illustrate(&self, _: &mut [TopInput]) -> Result<()> {
        Ok(())
    }
}
