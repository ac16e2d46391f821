//! The options that say where a classifier's outputs, labels and features are.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use faultrank::inputs::Method;
use faultrank::io::{ClassifierData, ClassifierFiles, OutputKind};
use faultrank::tables::{ColumnOptions, JoinedRows};

use crate::Context;
use crate::columns::Rows;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Input files (tables or arrays; FILE:NAME takes one array, sheet or column)"
)]
pub(crate) struct Source {
    /// The classifier's probabilities: a row for each input and a column for each class. For an
    /// ensemble or dropout, repeat it for each pass, or give one array by pass, input and class
    #[arg(long, value_name = "FILE", group = "outputs")]
    probabilities: Vec<PathBuf>,
    /// Its logits or log-probabilities instead
    #[arg(long, value_name = "FILE", group = "outputs")]
    logits: Vec<PathBuf>,
    /// A binary classifier's one column instead: the probability of class 1
    #[arg(long, value_name = "FILE", group = "outputs")]
    sigmoid: Vec<PathBuf>,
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
        let mut files =
            match (self.probabilities.first(), self.logits.first(), self.sigmoid.first()) {
                (Some(path), ..) => ClassifierFiles::new(path, OutputKind::Probabilities),
                (_, Some(path), _) => ClassifierFiles::new(path, OutputKind::Logits),
                (.., Some(path)) => ClassifierFiles::new(path, OutputKind::Sigmoid),
                _ => bail!(
                    "give the classifier's outputs with --probabilities, --logits or --sigmoid"
                ),
            };
        let outputs = self.probabilities.iter().chain(&self.logits).chain(&self.sigmoid);
        files.more_passes = outputs.skip(1).cloned().collect();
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
        self.with_clips(files.read()?, context)
    }
}

#[cfg(feature = "video")]
impl Source {
    pub(super) fn with_clips(
        &self,
        mut data: ClassifierData,
        context: &Context,
    ) -> Result<ClassifierData> {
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

    /// A strip of frames for each of these clips, if there are clips.
    pub(super) fn strips(&self, ids: &[String]) -> Result<Vec<Vec<u8>>> {
        let folder = self.clips.as_ref().filter(|_| !ids.is_empty());
        folder.map_or(Ok(Vec::new()), |folder| self.clip_options.strips(folder, ids))
    }
}

#[cfg(not(feature = "video"))]
impl Source {
    pub(super) fn with_clips(&self, data: ClassifierData, _: &Context) -> Result<ClassifierData> {
        Ok(data)
    }

    pub(super) fn strips(&self, _: &[String]) -> Result<Vec<Vec<u8>>> {
        Ok(Vec::new())
    }
}

/// The help of `--method`, with the names that the library knows.
pub(super) fn method_help(what: &str) -> String {
    format!("{what}: {}", Method::names().join(", "))
}
