//! The files about a classifier's inputs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use faultrank_inputs::RowReader;
use faultrank_tables::{
    ClassifierData, ClassifierTables, ColumnOptions, Data, Error, FeatureTable, Ids, JoinedRows,
    OutputKind, Place, names,
};
use ndarray::Array2;

use crate::array::OnDiskMatrix;
use crate::open::{Opened, open, open_any, read_table, split_member};

/// What the files in a subject's folder are called, and how their names may end.
const STEMS: [&str; 8] = [
    "probabilities",
    "logits",
    "sigmoid",
    "labels",
    "groups",
    "embeddings",
    "temporal",
    "features",
];
const ENDINGS: [&str; 12] = [
    "npy",
    "npz",
    "safetensors",
    "csv",
    "tsv",
    "csv.gz",
    "jsonl",
    "jsonl.gz",
    "parquet",
    "arrow",
    "feather",
    "xlsx",
];

/// The files about one classifier's inputs. Each is a table or an array, in any format.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassifierFiles {
    /// The classifier's outputs, which decide which inputs there are and in what order.
    pub outputs: PathBuf,
    /// The outputs of an ensemble's other members, or of further passes of dropout. Any of the
    /// files may also hold several passes, as an array by pass, input and class.
    pub more_passes: Vec<PathBuf>,
    /// What the outputs are.
    pub kind: OutputKind,
    /// The classes' names in order, if the outputs do not give them.
    pub classes: Option<Vec<String>>,
    /// A table `id,label[,group]` or an array, of class names or indices. An absent row, a blank,
    /// −1 and −100 are unlabelled.
    pub labels: Option<PathBuf>,
    /// Further files of labels, such as those of later rounds.
    pub more_labels: Vec<PathBuf>,
    /// A table `id,group` or an array, in place of the groups among the labels.
    pub groups: Option<PathBuf>,
    /// An embedding of each input.
    pub embeddings: Option<PathBuf>,
    /// The temporal features of each clip.
    pub temporal: Option<PathBuf>,
    /// Your own features.
    pub features: Option<PathBuf>,
    /// What the files leave open.
    pub columns: ColumnOptions,
}

impl ClassifierFiles {
    /// Just the outputs. Set the other fields as you have files for them.
    pub fn new(outputs: impl Into<PathBuf>, kind: OutputKind) -> Self {
        Self {
            outputs: outputs.into(),
            more_passes: Vec::new(),
            kind,
            classes: None,
            labels: None,
            more_labels: Vec::new(),
            groups: None,
            embeddings: None,
            temporal: None,
            features: None,
            columns: ColumnOptions::default(),
        }
    }

    /// Finds the files in a folder by their names: `probabilities`, `logits` or `sigmoid`, and any
    /// of `labels`, `groups`, `embeddings`, `temporal` and `features`, each with the usual ending of
    /// its format.
    ///
    /// # Errors
    /// If there is not just one file of outputs, or two files have one name.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        folder.read_dir().map_err(|cause| Error::read(folder, cause))?;
        let find = |stem: &str| {
            let paths = ENDINGS.map(|end| folder.join(format!("{stem}.{end}")));
            let mut present = paths.into_iter().filter(|path| path.exists());
            match (present.next(), present.next()) {
                (only, None) => Ok(only),
                _ => Err(Place::file(folder).invalid(format!("two files hold `{stem}`; keep one"))),
            }
        };
        let files = match (find("probabilities")?, find("logits")?, find("sigmoid")?) {
            (Some(path), None, None) => Self::new(path, OutputKind::Probabilities),
            (None, Some(path), None) => Self::new(path, OutputKind::Logits),
            (None, None, Some(path)) => Self::new(path, OutputKind::Sigmoid),
            _ => {
                let message =
                    "expected just one table or array called probabilities, logits or sigmoid";
                return Err(Place::file(folder).invalid(message));
            }
        };
        Ok(Self {
            labels: find("labels")?,
            groups: find("groups")?,
            embeddings: find("embeddings")?,
            temporal: find("temporal")?,
            features: find("features")?,
            ..files
        })
    }

    /// Reads the files, and joins them as [`ClassifierTables::join`] does.
    ///
    /// # Errors
    /// If a file cannot be read, or as that does.
    pub fn read(&self) -> Result<ClassifierData<'static>, Error> {
        self.join()?.into_classifier_data()
    }

    /// As [`read`](Self::read), but embeddings in a plain `.npy` file stay there, and a fitted
    /// prioritiser [reads them in blocks](faultrank_inputs::Inputs::with_embeddings_from). The file
    /// must not change meanwhile, and an infinite value is refused only once its row is read.
    ///
    /// # Errors
    /// As that.
    pub fn read_on_demand(&self) -> Result<ClassifierData<'static>, Error> {
        let Some(path) = self.embeddings.as_deref() else { return self.read() };
        let Some(matrix) = OnDiskMatrix::open(path) else { return self.read() };

        // The rows' numbers stand in for the embeddings, and so are joined by the same rules.
        let row_numbers = Array2::from_shape_fn((matrix.rows(), 1), |(row, _)| row as f64);
        let mut tables = Self { embeddings: None, ..self.clone() }.open_all()?;
        tables.embeddings =
            Some(FeatureTable { data: Data::array(path, row_numbers), ids: clip_ids(path) });
        let mut joined = tables.join()?;
        let row_numbers = joined.embeddings.take().map_or_else(Vec::new, |own| own.column(0));
        let matrix = matrix.with_file_rows(row_numbers.iter().map(|&row| row as usize).collect());

        let mut data = joined.into_classifier_data()?;
        let inputs = data.inputs.with_embeddings_from(Arc::new(matrix));
        data.inputs = inputs.map_err(|cause| Place::file(path).content(cause))?;
        Ok(data)
    }

    /// As [`read`](Self::read), with the parts kept apart and the cells that the labels came from.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn join(&self) -> Result<JoinedRows<'static>, Error> {
        self.open_all()?.join()
    }

    fn open_all(&self) -> Result<ClassifierTables<'static>, Error> {
        let mut more_passes = self.open_passes()?;
        let outputs = Some((more_passes.remove(0), self.kind));
        Ok(ClassifierTables { outputs, more_passes, ..self.open_others()? })
    }

    /// The outputs of each pass; there is one at least.
    fn open_passes(&self) -> Result<Vec<Data<'static>>, Error> {
        let mut passes = Vec::new();
        for path in [&self.outputs].into_iter().chain(&self.more_passes) {
            match open_any(path, &output_aliases(self.kind))? {
                Opened::Array(array) => passes.extend(array.into_passes(split_member(path).0)?),
                Opened::Table(table) => passes.push(table),
            }
        }
        Ok(passes)
    }

    /// Opens every file but the outputs.
    ///
    /// An `embeddings.npy` or `temporal.npy` takes its ids from the `clips.csv` that `faultrank video
    /// features` writes, if that is beside it.
    ///
    /// # Errors
    /// If a file cannot be read.
    pub fn open_others(&self) -> Result<ClassifierTables<'static>, Error> {
        let features = |path: &Option<PathBuf>, aliases| {
            let table = |path| Ok(FeatureTable { data: open(path, aliases)?, ids: clip_ids(path) });
            path.as_deref().map(table).transpose()
        };
        let labels = self
            .labels
            .iter()
            .chain(&self.more_labels)
            .map(|path| open(path, names::arrays::LABELS));
        Ok(ClassifierTables {
            outputs: None,
            more_passes: Vec::new(),
            classes: self.classes.clone(),
            labels: labels.collect::<Result<_, _>>()?,
            groups: self
                .groups
                .as_ref()
                .map(|path| open(path, names::arrays::GROUPS))
                .transpose()?,
            embeddings: features(&self.embeddings, names::EMBEDDINGS)?,
            temporal: features(&self.temporal, names::TEMPORAL)?,
            features: features(&self.features, names::FEATURES)?,
            columns: self.columns.clone(),
        })
    }
}

fn output_aliases(kind: OutputKind) -> Vec<&'static str> {
    [&[kind.name()], kind.aliases()].concat()
}

pub(crate) fn is_subject_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split_once('.').is_some_and(|(stem, _)| STEMS.contains(&stem) || stem == "clips")
}

/// Where the ids of an array would be, if `faultrank video features` wrote it.
pub(crate) fn clip_list_beside(array: &Path) -> Option<PathBuf> {
    let is_named_so = ["embeddings.npy", "temporal.npy"].iter().any(|name| array.ends_with(name));
    is_named_so.then(|| array.with_file_name("clips.csv"))
}

/// The ids of an array's rows, from the `clips.csv` that `video features` wrote beside it. A file
/// of that name with any other content is the user's own, and gives none.
pub fn clip_ids(array: &Path) -> Option<Ids> {
    let table = read_table(clip_list_beside(array)?).ok()?;
    let ids = table.column("id").ok()?;
    (table.columns().count() == 1).then(|| Ids::of_column(ids))
}
