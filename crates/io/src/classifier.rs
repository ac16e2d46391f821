//! Loads what is known about a classifier's inputs from several files, and joins it by id.

use std::path::{Path, PathBuf};

use faultrank_core::{Columns, Features, Groups, Matrix};
use faultrank_inputs::{Error as InputsError, Inputs, Labels};
use faultrank_uncertainty::{Error as OutputError, Probabilities};

use crate::error::listed;
use crate::listing::{self, GROUP, LABEL, Listing};
use crate::sheet::Selection;
use crate::table::number::is_missing;
use crate::{Error, Ids, Place, Sheet, Table};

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
    /// The classifier's outputs, with the features and groups.
    pub inputs: Inputs<'static>,
    /// Each input's true class, where it is known.
    pub labels: Labels,
    /// Which inputs are related. One without a group is alone in its own.
    pub groups: Groups,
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
    /// An `embeddings.npy` or `temporal.npy` is joined by id too if the `clips.csv` that
    /// `faultrank video features` writes is beside it and has every input's id. A column with the
    /// name of the labels' is never a feature.
    ///
    /// # Errors
    /// If a file cannot be read, the outputs are not of their kind, the files disagree about which
    /// inputs there are, or a label is no class.
    pub fn read(&self) -> Result<ClassifierData, Error> {
        let (mut ids, columns, probabilities) = self.read_outputs()?;
        ids.check_distinct()?;
        let refused = |cause| Place::file(&self.outputs).content(cause);
        let mut inputs = Inputs::new(probabilities);
        if let Some(names) = &self.classes {
            inputs = inputs.with_class_names(names).map_err(refused)?;
        } else if columns.is_named() && columns.len() > 1 {
            inputs = inputs.with_class_names(columns.names()).map_err(refused)?;
        }
        let labels = self.labels.as_ref().map(|path| Listing::read(path, "labels", LABEL));
        let labels = labels.transpose()?;
        let label_column = labels.as_ref().and_then(Listing::name);
        let selection = Selection::AllBut(label_column.as_slice());
        let families: [(_, _, fn(_, _) -> _); 3] = [
            (&self.features, "features", Inputs::with_features),
            (&self.embeddings, "embeddings", Inputs::with_embeddings),
            (&self.temporal, "temporal", Inputs::with_temporal),
        ];
        for (path, what, add) in families {
            if let Some(path) = path {
                let features = joined(Sheet::open(path, what, selection)?, &mut ids)?;
                inputs = add(inputs, features).map_err(refused)?;
            }
        }
        let (labels, mut groups) = match &labels {
            Some(listing) => joined_labels(listing, &mut ids, inputs.classes())?,
            None => (Labels::none(ids.rows()), None),
        };
        if let Some(path) = &self.groups {
            groups = Some(Listing::read(path, "groups", GROUP)?.texts_of(&ids)?);
        }
        let Some(mut names) = groups else {
            return Ok(ClassifierData {
                groups: Groups::from_ids(0..ids.rows()),
                ids,
                inputs,
                labels,
            });
        };
        names.iter_mut().filter(|name| is_missing(name)).for_each(String::clear);
        let inputs = inputs.with_groups(&names).map_err(refused)?;
        Ok(ClassifierData { ids, inputs, labels, groups: listing::groups(&names) })
    }

    fn read_outputs(&self) -> Result<(Ids, Columns, Probabilities<'static>), Error> {
        let what = match self.kind {
            OutputKind::Probabilities => "probabilities",
            OutputKind::Logits => "logits",
            OutputKind::Sigmoid => "sigmoid",
        };
        let Sheet { ids, values, columns } = Sheet::open(&self.outputs, what, Selection::Classes)?;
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

/// A sheet's features in the order of `inputs`, which take its ids if they have none.
fn joined(sheet: Sheet, inputs: &mut Ids) -> Result<Features<'static>, Error> {
    let (ids, features) = sheet.into_features()?;
    let by_clip = clips_beside(&ids).and_then(|clips| inputs.locate_in(&clips).ok());
    let rows = by_clip.map_or_else(|| inputs.locate_in(&ids), Ok)?;
    let is_in_order = rows.iter().copied().eq(0..ids.rows());
    inputs.adopt(&ids)?;
    Ok(if is_in_order { features } else { features.select_rows(&rows) })
}

/// The ids of an array's rows, if `faultrank video features` wrote it.
fn clips_beside(array: &Ids) -> Option<Ids> {
    if !["embeddings.npy", "temporal.npy"].iter().any(|name| array.path().ends_with(name)) {
        return None;
    }
    let table = Table::read(array.path().with_file_name("clips.csv")).ok()?;
    let names = table.column("id").ok()?.texts().map(str::to_owned).collect();
    let is_its_list = table.columns().count() == 1 && table.rows() == array.rows();
    is_its_list.then(|| Ids::new(table.path(), table.rows(), Some(names), Vec::new()))
}

/// The labels in the order of `inputs`, and each input's group if the listing has groups.
fn joined_labels(
    listing: &Listing,
    inputs: &mut Ids,
    classes: &Columns,
) -> Result<(Labels, Option<Vec<String>>), Error> {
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
    let texts =
        rows.iter().map(|row| row.map_or("", |row| plain_label(&listing.values[row], classes)));
    let labels = Labels::from_names(texts, classes).map_err(|cause| {
        match wanted_label(&cause, classes) {
            Some((input, expected)) => listing.unexpected(rows[input].unwrap_or(0), expected),
            None => Place::file(listing.ids.path()).content(cause),
        }
    })?;
    let in_order = |names: &Vec<String>| {
        rows.iter().map(|row| row.map_or_else(String::new, |row| names[row].clone())).collect()
    };
    Ok((labels, listing.groups.as_ref().map(in_order)))
}

/// A label without the words that tables use for missing values and for 0 and 1, unless a class
/// has such a name.
fn plain_label<'a>(label: &'a str, classes: &Columns) -> &'a str {
    let plain = match label {
        _ if is_missing(label) => "",
        _ if label.eq_ignore_ascii_case("false") => "0",
        _ if label.eq_ignore_ascii_case("true") => "1",
        _ => return label,
    };
    if !label.is_empty() && classes.index(label).is_ok() { label } else { plain }
}

/// The input whose label was refused, and what the label should have been.
fn wanted_label(cause: &InputsError, classes: &Columns) -> Option<(usize, String)> {
    let index = |hint| format!("a class from 0 to {}{hint}", classes.len() - 1);
    Some(match *cause {
        InputsError::LabelOutOfRange { row, counted_from_one: true, .. } => {
            (row, index("; these seem to count from 1, so subtract 1"))
        }
        InputsError::LabelOutOfRange { row, .. } => (row, index(", or -1 for no label")),
        InputsError::UnknownLabel { row, .. } if classes.is_named() => {
            (row, format!("one of the classes {}", listed(&classes.names().collect::<Vec<_>>())))
        }
        InputsError::UnknownLabel { row, .. } => {
            (row, index("; to use names, give the outputs a header or list the classes"))
        }
        _ => return None,
    })
}
