//! Loads what is known about a classifier's inputs from several files, and joins it by id.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use faultrank_core::{Columns, Features, Groups, Matrix};
use faultrank_uncertainty::{Error as OutputError, Probabilities};

use crate::error::listed;
use crate::listing::{self, GROUP, LABEL, Listing};
use crate::table::number::is_missing;
use crate::{Error, Ids, Place, Sheet};

/// What a classifier's outputs are. This is never guessed from their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// A probability for each class.
    Probabilities,
    /// A logit or log-probability for each class, or one column with the logit of class 1.
    Logits,
    /// One column with the probability of class 1.
    Sigmoid,
}

/// The files about one classifier's inputs. Each is a [`Sheet`] but for the labels and groups.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassifierFiles {
    /// The classifier's outputs, which decide which inputs there are and in what order.
    pub outputs: PathBuf,
    /// What the outputs are.
    pub kind: OutputKind,
    /// The classes' names in order, in place of the header of the outputs.
    pub classes: Option<Vec<String>>,
    /// A table `id,label[,group]` or an array, of class names or indices. An absent row, a blank or
    /// −1 is unlabelled.
    pub labels: Option<PathBuf>,
    /// A table `id,group` or an array, in place of the groups among the labels.
    pub groups: Option<PathBuf>,
    /// An embedding of each input.
    pub embeddings: Option<PathBuf>,
    /// The temporal features of each clip.
    pub temporal: Option<PathBuf>,
    /// Your own features.
    pub features: Option<PathBuf>,
}

/// What [`ClassifierFiles`] hold, with every part in the order of the outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassifierData {
    /// Each input's id: from the outputs, or else from the first other file that names them all.
    pub ids: Ids,
    /// Each class's name, or its index.
    pub classes: Vec<String>,
    /// The classifier's outputs.
    pub probabilities: Probabilities<'static>,
    /// Each input's true class, if it is known.
    pub labels: Vec<Option<usize>>,
    /// Which inputs are related.
    pub groups: Option<Groups>,
    /// The embeddings.
    pub embeddings: Option<Features<'static>>,
    /// The temporal features.
    pub temporal: Option<Features<'static>>,
    /// Your own features.
    pub features: Option<Features<'static>>,
}

impl ClassifierFiles {
    /// Just the outputs. Set the other fields as you have files for them.
    pub fn new(outputs: impl Into<PathBuf>, kind: OutputKind) -> Self {
        Self {
            outputs: outputs.into(),
            kind,
            classes: None,
            labels: None,
            groups: None,
            embeddings: None,
            temporal: None,
            features: None,
        }
    }

    /// Finds the files in a folder by their names: `probabilities`, `logits` or `sigmoid`, and any
    /// of `labels`, `groups`, `embeddings`, `temporal` and `features`, each ending in `.npy`,
    /// `.npz`, `.csv`, `.tsv` or `.csv.gz`.
    ///
    /// # Errors
    /// If there is not just one file of outputs, or two files have one name.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        folder.read_dir().map_err(|cause| Error::read(folder, cause))?;
        let find = |stem: &str| {
            let paths = ["npy", "npz", "csv", "tsv", "csv.gz"]
                .map(|end| folder.join(format!("{stem}.{end}")));
            let mut present = paths.into_iter().filter(|path| path.exists());
            match (present.next(), present.next()) {
                (only, None) => Ok(only),
                _ => Err(Place::file(folder).invalid(format!("two files hold `{stem}`; keep one"))),
            }
        };
        let mut files = match (find("probabilities")?, find("logits")?, find("sigmoid")?) {
            (Some(path), None, None) => Self::new(path, OutputKind::Probabilities),
            (None, Some(path), None) => Self::new(path, OutputKind::Logits),
            (None, None, Some(path)) => Self::new(path, OutputKind::Sigmoid),
            _ => {
                let message =
                    "expected just one .npy or .csv file called probabilities, logits or sigmoid";
                return Err(Place::file(folder).invalid(message));
            }
        };
        (files.labels, files.groups) = (find("labels")?, find("groups")?);
        (files.embeddings, files.temporal) = (find("embeddings")?, find("temporal")?);
        files.features = find("features")?;
        Ok(files)
    }

    /// Reads the files and joins them: two tables with ids by id, and anything else by row order.
    /// Labels may also name the rows of outputs that have no ids by their numbers from 0.
    ///
    /// # Errors
    /// If a file cannot be read, the outputs are not of their kind, the files disagree about which
    /// inputs there are, or a label is no class.
    pub fn read(&self) -> Result<ClassifierData, Error> {
        let (mut ids, columns, probabilities) = self.read_outputs()?;
        ids.check_distinct()?;
        let classes = self.class_names(&columns, probabilities.classes())?;
        let mut join = |path: &Option<PathBuf>, what| {
            path.as_deref().map(|path| joined(path, what, &mut ids)).transpose()
        };
        let features = join(&self.features, "features")?;
        let embeddings = join(&self.embeddings, "embeddings")?;
        let temporal = join(&self.temporal, "temporal")?;
        let (labels, mut groups) = match &self.labels {
            Some(path) => read_labels(path, &mut ids, &classes)?,
            None => (vec![None; ids.rows()], None),
        };
        if let Some(path) = &self.groups {
            groups = Some(Listing::read(path, "groups", GROUP)?.groups_of(&ids)?);
        }
        Ok(ClassifierData {
            ids,
            classes,
            probabilities,
            labels,
            groups,
            embeddings,
            temporal,
            features,
        })
    }

    fn read_outputs(&self) -> Result<(Ids, Columns, Probabilities<'static>), Error> {
        let what = match self.kind {
            OutputKind::Probabilities => "probabilities",
            OutputKind::Logits => "logits",
            OutputKind::Sigmoid => "sigmoid",
        };
        let Sheet { ids, values, columns } = Sheet::read(&self.outputs, what)?;
        let checked = match (self.kind, columns.len(), values) {
            (OutputKind::Sigmoid, 1, values) => {
                Probabilities::from_sigmoid(values.view().to_f64().column(0))
            }
            (OutputKind::Logits, 1, values) => {
                Probabilities::from_binary_logits(values.view().to_f64().column(0))
            }
            (OutputKind::Sigmoid, count, _) => {
                let message = format!("there are {count} columns; sigmoid outputs are just one");
                return Err(Place::file(&self.outputs).invalid(message));
            }
            (OutputKind::Logits, _, Matrix::F32(values)) => Probabilities::from_logits(values),
            (OutputKind::Logits, _, Matrix::F64(values)) => Probabilities::from_logits(values),
            (_, _, Matrix::F32(values)) => Probabilities::new(values),
            (_, _, Matrix::F64(values)) => Probabilities::new(values),
        };
        let probabilities =
            checked.map_err(|cause| output_place(&cause, &ids, &columns).content(cause))?;
        Ok((ids, columns, probabilities))
    }

    fn class_names(&self, columns: &Columns, count: usize) -> Result<Vec<String>, Error> {
        let place = Place::file(&self.outputs);
        match &self.classes {
            Some(names) if names.len() != count => {
                Err(place.invalid(format!("there are {count} classes, but {} names", names.len())))
            }
            Some(names) => {
                Columns::named(names).map(|_| names.clone()).map_err(|e| place.content(e))
            }
            None if columns.is_named() && columns.len() == count => {
                Ok(columns.names().map(Into::into).collect())
            }
            None => Ok((0..count).map(|class| class.to_string()).collect()),
        }
    }
}

fn output_place(cause: &OutputError, ids: &Ids, columns: &Columns) -> Place {
    match *cause {
        OutputError::NotProbability { row, column, .. }
        | OutputError::NotFinite { row, column, .. }
            if columns.is_named() && column < columns.len() =>
        {
            ids.place(row).column(columns.name(column))
        }
        OutputError::NotProbability { row, .. }
        | OutputError::NotFinite { row, .. }
        | OutputError::Sum { row, .. }
        | OutputError::NoClassPossible { row } => ids.place(row),
        _ => Place::file(ids.path()),
    }
}

/// A file's features in the order of `inputs`, which take the file's ids if they have none.
fn joined(path: &Path, what: &str, inputs: &mut Ids) -> Result<Features<'static>, Error> {
    let (ids, features) = Sheet::read(path, what)?.into_features()?;
    let rows = inputs.locate_in(&ids)?;
    let is_in_order = rows.iter().copied().eq(0..ids.rows());
    inputs.adopt(&ids)?;
    Ok(if is_in_order { features } else { features.select_rows(&rows) })
}

type Labels = (Vec<Option<usize>>, Option<Groups>);

fn read_labels(path: &Path, inputs: &mut Ids, classes: &[String]) -> Result<Labels, Error> {
    let listing = Listing::read(path, "labels", LABEL)?;
    let rows = listing.rows_for(inputs)?;
    // A label that matches no input is more likely a slip in its id than a spare.
    let mut is_used = vec![false; listing.values.len()];
    rows.iter().flatten().for_each(|&row| is_used[row] = true);
    if let Some(row) = is_used.iter().position(|used| !used) {
        return Err(listing.ids.absent_from(row, inputs));
    }
    if !listing.goes_by_id(inputs) {
        inputs.adopt(&listing.ids)?;
    }
    let known = classes_of(&listing, classes)?;
    let groups = listing.groups.as_ref().map(|names| {
        listing::groups(rows.iter().map(|row| row.map_or("", |row| names[row].as_str())))
    });
    Ok((rows.iter().map(|&row| known[row?]).collect(), groups))
}

/// Each row's class. If any label is a class's name then all must be; otherwise they are indices.
fn classes_of(listing: &Listing, classes: &[String]) -> Result<Vec<Option<usize>>, Error> {
    let exact: HashMap<&str, usize> = classes.iter().map(String::as_str).zip(0..).collect();
    let mut folded = HashMap::new();
    for (class, name) in classes.iter().enumerate() {
        folded.entry(name.to_lowercase()).and_modify(|only| *only = None).or_insert(Some(class));
    }
    let by_name = |row: usize| {
        let label = listing.values[row].as_str();
        let as_number = || exact.get(listing.integer(row)?.to_string().as_str()).copied();
        exact.get(label).copied().or_else(|| *folded.get(&label.to_lowercase())?).or_else(as_number)
    };
    let rows = 0..listing.values.len();
    let is_numbered = classes.iter().zip(0..).all(|(name, class)| *name == class.to_string());
    let uses_names = !is_numbered && rows.clone().any(|row| by_name(row).is_some());
    let last = classes.len() - 1;
    let class = |row: usize| match (by_name(row), listing.integer(row)) {
        (Some(class), _) => Ok(Some(class)),
        (_, Some(-1)) => Ok(None),
        _ if is_missing(&listing.values[row]) => Ok(None),
        (_, Some(index)) if !uses_names => match usize::try_from(index) {
            Ok(class) if class <= last => Ok(Some(class)),
            Ok(class) if class == last + 1 => {
                Err(format!("a class from 0 to {last}; if your classes count from 1, subtract 1"))
            }
            _ => Err(format!("a class from 0 to {last}, or -1 for an unlabelled input")),
        },
        _ if is_numbered => Err(format!(
            "a class from 0 to {last}; to use names, give the outputs a header or list the classes"
        )),
        _ => Err(format!("one of the classes {}", listed(classes))),
    };
    rows.map(|row| class(row).map_err(|expected| listing.unexpected(row, expected))).collect()
}
