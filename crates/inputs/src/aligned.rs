//! Inputs with their classes and columns in the order of a [`Schema`].
//!
//! A saved prioritiser may meet inputs whose columns come in another order. Every method reads its
//! values through here, so none has to think of that.

use faultrank_core::{Features, MatrixView};
use faultrank_uncertainty::Metric;
use ndarray::{Array2, ArrayView1};

use crate::error::Error;
use crate::family::Family;
use crate::feature_store::FeatureStore;
use crate::inputs::Inputs;
use crate::matrices::{self, CHUNK};
use crate::parallel;
use crate::schema::Schema;

/// A class whose log-probability is this far below the highest is ruled out, however much further.
pub(crate) const RULED_OUT_GAP: f64 = 40.0;

pub(crate) struct AlignedInputs<'r, 'a> {
    pub(crate) schema: &'r Schema,
    pub(crate) inputs: &'r Inputs<'a>,
    families: Vec<AlignedFamily<'r>>,
    /// For each class of the schema, the inputs' number for it.
    input_classes: Vec<usize>,
    /// The reverse: for each class of the inputs, the schema's number for it.
    schema_classes: Vec<usize>,
}

/// One family that the caller supplied.
struct AlignedFamily<'r> {
    family: Family,
    values: Values<'r>,
    /// For each column of the schema, its place in `values`; `None` if they are the same.
    places: Option<Vec<usize>>,
}

enum Values<'r> {
    AllRows(Features<'r>),
    /// Those that were read on demand, ascending.
    SomeRows(Features<'static>, Vec<usize>),
}

impl<'r, 'a> AlignedInputs<'r, 'a> {
    /// All the rows.
    pub(crate) fn new(schema: &'r Schema, inputs: &'r Inputs<'a>) -> Result<Self, Error> {
        Self::for_rows(schema, inputs, &inputs.all_rows())
    }

    /// As [`new`](Self::new), but of embeddings that are read on demand only these rows may be used.
    pub(crate) fn for_rows(
        schema: &'r Schema,
        inputs: &'r Inputs<'a>,
        rows: &[usize],
    ) -> Result<Self, Error> {
        let mismatch = |cause| Error::Columns { family: Family::Prediction, cause };
        faultrank_core::Error::check_length(
            "classes",
            schema.class_count(),
            inputs.classes().len(),
        )
        .map_err(mismatch)?;
        let input_classes = schema.classes().locate_in(inputs.classes()).map_err(mismatch)?;
        let mut schema_classes = vec![0; input_classes.len()];
        for (schema_class, &input_class) in input_classes.iter().enumerate() {
            schema_classes[input_class] = schema_class;
        }
        let mut families = Vec::new();
        for family in schema.supplied() {
            families.push(AlignedFamily::new(schema, inputs, family, rows)?);
        }
        Ok(Self { schema, inputs, families, input_classes, schema_classes })
    }

    /// Moves on to other rows of any embeddings that are read on demand.
    pub(crate) fn load_rows(&mut self, rows: &[usize]) -> Result<(), Error> {
        for own in &mut self.families {
            if matches!(own.values, Values::SomeRows(..)) {
                *own = AlignedFamily::new(self.schema, self.inputs, own.family, rows)?;
            }
        }
        Ok(())
    }

    /// Each row's predicted class.
    pub(crate) fn predicted(&self, rows: &[usize]) -> Vec<usize> {
        let predicted = self.inputs.probabilities().predicted();
        rows.iter().map(|&row| self.schema_classes[predicted[row]]).collect()
    }

    /// The inputs' number for a class of the schema.
    pub(crate) fn input_class(&self, class: usize) -> usize {
        self.input_classes[class]
    }

    /// One column of a supplied family, at these rows.
    pub(crate) fn column(&self, family: Family, column: usize, rows: &[usize]) -> Vec<f64> {
        let Some(own) = self.family(family) else { return Vec::new() };
        let place = own.places.as_ref().map_or(column, |places| places[column]);
        let values = own.matrix();
        rows.iter().map(|&row| values.get(own.position(row), place)).collect()
    }

    /// A family as points between which distance makes sense. A category becomes a one-hot
    /// indicator, and a probability becomes the gap between its logarithm and the highest.
    pub(crate) fn coordinates(&self, family: Family, rows: &[usize]) -> Array2<f64> {
        if family == Family::Prediction {
            return self.log_probability_gaps(rows);
        }
        let values = self.concatenate(&[family], rows);
        let has_categories =
            self.schema.supplied_columns(family).is_some_and(|columns| columns.has_categories());
        if has_categories { self.one_hot(family, &values) } else { values }
    }

    fn log_probability_gaps(&self, rows: &[usize]) -> Array2<f64> {
        let mut gaps = self.log_probabilities(rows);
        for (position, predicted) in self.predicted(rows).into_iter().enumerate() {
            let logs = matrices::row_mut(&mut gaps, position);
            let highest = logs[predicted];
            for log in logs {
                *log = (highest - *log).min(RULED_OUT_GAP);
            }
        }
        gaps
    }

    fn one_hot(&self, family: Family, values: &Array2<f64>) -> Array2<f64> {
        let mut points = Array2::zeros((values.nrows(), self.schema.dimensions(family)));
        let mut first = 0;
        for column in 0..values.ncols() {
            let indicators = self.schema.indicator_count(family, column);
            for (row, value) in matrices::column(values, column).into_iter().enumerate() {
                match indicators {
                    None => points[(row, first)] = value,
                    Some(_) if value.is_nan() => {}
                    Some(count) => points[(row, first + value as usize % count)] = 1.0,
                }
            }
            first += indicators.unwrap_or(1);
        }
        points
    }

    /// By row and class.
    pub(crate) fn log_probabilities(&self, rows: &[usize]) -> Array2<f64> {
        let given = self.inputs.probabilities().select_rows(rows).to_log_array();
        Array2::from_shape_fn(given.dim(), |(row, class)| given[(row, self.input_classes[class])])
    }

    /// The families' columns side by side, with their names.
    pub(crate) fn features(
        &self,
        families: &[Family],
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        let columns = self.schema.columns(families, Vec::new())?;
        Ok(Features::new(self.concatenate(families, rows), columns)?)
    }

    /// The families' columns side by side.
    pub(crate) fn concatenate(&self, families: &[Family], rows: &[usize]) -> Array2<f64> {
        let width = families.iter().map(|&family| self.schema.width(family)).sum();
        let mut matrix = Array2::zeros((rows.len(), width));
        parallel::for_each_chunk(
            matrices::values_mut(&mut matrix),
            CHUNK * width,
            &|number, to| {
                let rows = &rows[number * CHUNK..][..to.len() / width];
                let mut first = 0;
                for &family in families {
                    let end = first + self.schema.width(family);
                    let mut cells = to.chunks_mut(width).map(|row| &mut row[first..end]);
                    self.write_family(family, rows, &mut cells);
                    first = end;
                }
            },
        );
        matrix
    }

    /// Writes a family's values, for each of the `rows` into the next of the `cells`.
    fn write_family(
        &self,
        family: Family,
        rows: &[usize],
        cells: &mut dyn Iterator<Item = &mut [f64]>,
    ) {
        let outputs = self.inputs.probabilities();
        if family == Family::Uncertainty {
            let scores = Metric::ALL.map(|metric| outputs.scores(metric));
            for (cells, &row) in cells.zip(rows) {
                cells.copy_from_slice(&scores.map(|of_metric| of_metric[row]));
            }
        } else if family == Family::Prediction {
            let probabilities = outputs.select_rows(rows).to_array();
            for (position, cells) in cells.enumerate() {
                copy_row(probabilities.row(position), Some(&self.input_classes), cells);
            }
        } else if let Some(own) = self.family(family) {
            let places = own.places.as_deref();
            for (cells, &row) in cells.zip(rows) {
                match own.matrix() {
                    MatrixView::F32(from) => copy_row(from.row(own.position(row)), places, cells),
                    MatrixView::F64(from) => copy_row(from.row(own.position(row)), places, cells),
                }
            }
        }
    }

    fn family(&self, family: Family) -> Option<&AlignedFamily<'r>> {
        self.families.iter().find(|own| own.family == family)
    }
}

impl<'r> AlignedFamily<'r> {
    /// Of a family that is read on demand, it reads these `rows`.
    fn new(
        schema: &Schema,
        inputs: &'r Inputs<'_>,
        family: Family,
        rows: &[usize],
    ) -> Result<Self, Error> {
        let (Some(wanted), Some(store)) = (schema.supplied_columns(family), inputs.store(family))
        else {
            return Err(Error::MissingFamily { family });
        };
        let mismatch = |cause| Error::Columns { family, cause };
        // Codes differ between tables, so categories have to be translated by name.
        let must_translate = wanted.has_categories() || store.columns().has_categories();
        let (places, values) = match store {
            FeatureStore::InMemory(features) if must_translate => {
                (None, Values::AllRows(features.align(wanted).map_err(mismatch)?))
            }
            FeatureStore::InMemory(features) => {
                let places = wanted.locate_in(features.columns()).map_err(mismatch)?;
                let is_in_order = places.iter().copied().eq(0..features.columns().len());
                ((!is_in_order).then_some(places), Values::AllRows(features.view()))
            }
            FeatureStore::OnDemand(_) => {
                let mut rows = rows.to_vec();
                rows.sort_unstable();
                rows.dedup();
                let mut features = store.read_rows(&rows)?;
                if features.columns() != wanted {
                    let translated = features.align(wanted).map_err(mismatch)?.values().to_f64();
                    features = Features::new(translated, wanted.clone())?;
                }
                (None, Values::SomeRows(features, rows))
            }
        };
        Ok(Self { family, values, places })
    }

    fn matrix(&self) -> MatrixView<'_> {
        match &self.values {
            Values::AllRows(features) => features.values(),
            Values::SomeRows(features, _) => features.values(),
        }
    }

    /// Where a row of the inputs is in the matrix.
    fn position(&self, row: usize) -> usize {
        match &self.values {
            Values::AllRows(_) => row,
            Values::SomeRows(_, rows) => rows.binary_search(&row).expect("the row was loaded"),
        }
    }
}

fn copy_row<T: Copy + Into<f64>>(
    from: ArrayView1<'_, T>,
    places: Option<&[usize]>,
    to: &mut [f64],
) {
    if let (Some(from), None) = (from.as_slice(), places) {
        // The usual case, which vectorises.
        for (to, &value) in to.iter_mut().zip(from) {
            *to = value.into();
        }
        return;
    }
    for (column, to) in to.iter_mut().enumerate() {
        *to = from[places.map_or(column, |places| places[column])].into();
    }
}
