//! The columns that a prioritiser was fitted on, and how to read them from any inputs.

use std::collections::BTreeMap;

use faultrank_core::{Columns, Features, MatrixView};
use faultrank_uncertainty::Metric;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
pub(crate) use crate::inputs::name_or_number;

/// The most coordinates that one categorical column gets. Further categories share them.
const MOST_INDICATORS: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Schema {
    classes: Columns,
    /// The families that the caller supplies.
    supplied: BTreeMap<Family, Columns>,
}

impl Schema {
    pub(crate) fn of(inputs: &Inputs<'_>, families: &[Family]) -> Self {
        let columns = |&family| Some((family, inputs.features(family)?.columns().clone()));
        Self {
            classes: inputs.classes().clone(),
            supplied: families.iter().filter_map(columns).collect(),
        }
    }

    /// Whether a loaded schema lists only families that a caller can supply.
    pub(crate) fn is_whole(&self) -> bool {
        !self
            .supplied()
            .any(|own| matches!(own, Family::Prediction | Family::Uncertainty | Family::Learned))
    }

    pub(crate) fn supplied(&self) -> impl Iterator<Item = Family> + '_ {
        self.supplied.keys().copied()
    }

    /// The number of columns in a family.
    pub(crate) fn width(&self, family: Family) -> usize {
        match family {
            Family::Prediction => self.classes.len(),
            Family::Uncertainty => Metric::ALL.len(),
            _ => self.supplied.get(&family).map_or(0, Columns::len),
        }
    }

    /// The number of columns that [`Reader::coordinates`] gives a family.
    pub(crate) fn dimensions(&self, family: Family) -> usize {
        let indicators = self.indicators(family);
        self.width(family) - indicators.len() + indicators.values().sum::<usize>()
    }

    /// How many indicators each categorical column of a family gets.
    pub(crate) fn indicators(&self, family: Family) -> BTreeMap<usize, usize> {
        let categorical = self.supplied.get(&family).into_iter().flat_map(Columns::categorical);
        categorical
            .map(|(column, categories)| {
                (column, categories.names().len().clamp(1, MOST_INDICATORS))
            })
            .collect()
    }

    /// The families' columns with their categories, and then some `more` numeric ones.
    pub(crate) fn columns(&self, families: &[Family], more: Vec<String>) -> Result<Columns, Error> {
        let mut categories = Vec::new();
        let mut first = 0;
        for family in families {
            for (column, own) in
                self.supplied.get(family).into_iter().flat_map(Columns::categorical)
            {
                categories.push((first + column, own.clone()));
            }
            first += self.width(*family);
        }
        Ok(Columns::named(self.names(families).into_iter().chain(more))?
            .with_categories(categories)?)
    }

    fn names(&self, families: &[Family]) -> Vec<String> {
        let name = |family: Family, column: usize| match family {
            Family::Prediction => family.column(name_or_number(&self.classes, column)),
            Family::Uncertainty => family.column(Metric::ALL[column]),
            _ => family.column(name_or_number(&self.supplied[&family], column)),
        };
        families
            .iter()
            .flat_map(|&family| (0..self.width(family)).map(move |column| name(family, column)))
            .collect()
    }

    pub(crate) fn read<'r, 'a>(&'r self, inputs: &'r Inputs<'a>) -> Result<Reader<'r, 'a>, Error> {
        let mismatch = |family| move |cause| Error::Columns { family, cause };
        let classes = faultrank_core::Error::check_length(
            "classes",
            self.classes.len(),
            inputs.classes().len(),
        )
        .and_then(|()| self.classes.locate_in(inputs.classes()))
        .map_err(mismatch(Family::Prediction))?;
        let mut own_class = vec![0; classes.len()];
        for (own, &given) in classes.iter().enumerate() {
            own_class[given] = own;
        }
        let mut places = BTreeMap::from([(Family::Prediction, classes)]);
        let mut supplied = BTreeMap::new();
        for (&family, columns) in &self.supplied {
            let features = inputs.features(family).ok_or(Error::MissingFamily { family })?;
            // Codes differ between tables, so categories have to be translated by name.
            let features = if columns.has_categories() || features.columns().has_categories() {
                features.align(columns).map_err(mismatch(family))?
            } else {
                features.view()
            };
            places.insert(family, columns.locate_in(features.columns()).map_err(mismatch(family))?);
            supplied.insert(family, features);
        }
        Ok(Reader { schema: self, inputs, supplied, places, own_class })
    }
}

/// Inputs seen through a [`Schema`]: classes and columns come in the order of fitting.
pub(crate) struct Reader<'r, 'a> {
    pub(crate) schema: &'r Schema,
    pub(crate) inputs: &'r Inputs<'a>,
    supplied: BTreeMap<Family, Features<'r>>,
    places: BTreeMap<Family, Vec<usize>>,
    own_class: Vec<usize>,
}

impl Reader<'_, '_> {
    pub(crate) fn predicted(&self, rows: &[usize]) -> Vec<usize> {
        let predicted = self.inputs.probabilities().predicted();
        rows.iter().map(|&row| self.own_class[predicted[row]]).collect()
    }

    /// The inputs' number for a class of the schema.
    pub(crate) fn given_class(&self, class: usize) -> usize {
        self.places[&Family::Prediction][class]
    }

    /// One column of a supplied family, at these rows.
    pub(crate) fn column(
        &self,
        family: Family,
        column: usize,
        rows: &[usize],
    ) -> impl Iterator<Item = f64> {
        let (values, place) = (self.supplied[&family].values(), self.places[&family][column]);
        rows.iter().map(move |&row| values.get(row, place))
    }

    /// A family as points between which distance makes sense: a category becomes an indicator, and
    /// a probability becomes its logarithm's gap to the highest.
    pub(crate) fn coordinates(&self, family: Family, rows: &[usize]) -> Array2<f64> {
        /// Wider gaps are all alike: the class is ruled out.
        const WIDEST_GAP: f64 = 12.0;
        if family == Family::Prediction {
            let mut logs = self.log_probabilities(rows);
            for (mut logs, predicted) in logs.rows_mut().into_iter().zip(self.predicted(rows)) {
                let highest = logs[predicted];
                logs.mapv_inplace(|log| (highest - log).min(WIDEST_GAP));
            }
            return logs;
        }
        let values = self.concatenate(&[family], rows);
        let indicators = self.schema.indicators(family);
        if indicators.is_empty() {
            return values;
        }
        let mut points = Array2::zeros((rows.len(), self.schema.dimensions(family)));
        let mut first = 0;
        for (column, values) in values.columns().into_iter().enumerate() {
            let Some(&count) = indicators.get(&column) else {
                points.column_mut(first).assign(&values);
                first += 1;
                continue;
            };
            for (row, &code) in values.iter().enumerate().filter(|(_, code)| !code.is_nan()) {
                points[(row, first + code as usize % count)] = 1.0;
            }
            first += count;
        }
        points
    }

    pub(crate) fn log_probabilities(&self, rows: &[usize]) -> Array2<f64> {
        let given = self.inputs.probabilities().select_rows(rows).to_log_array();
        let places = &self.places[&Family::Prediction];
        Array2::from_shape_fn(given.dim(), |(row, class)| given[(row, places[class])])
    }

    /// The families' columns, side by side.
    pub(crate) fn concatenate(&self, families: &[Family], rows: &[usize]) -> Array2<f64> {
        const CHUNK: usize = 256;
        let width = families.iter().map(|&family| self.schema.width(family)).sum();
        let mut values = Array2::zeros((rows.len(), width));
        let chunks = values.axis_chunks_iter_mut(Axis(0), CHUNK).into_par_iter();
        chunks.zip(rows.par_chunks(CHUNK)).for_each(|(mut values, rows)| {
            let mut start = 0;
            for &family in families {
                let end = start + self.schema.width(family);
                self.write(family, rows, values.slice_mut(s![.., start..end]));
                start = end;
            }
        });
        values
    }

    pub(crate) fn features(
        &self,
        families: &[Family],
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        Ok(Features::new(
            self.concatenate(families, rows),
            self.schema.columns(families, Vec::new())?,
        )?)
    }

    fn write(&self, family: Family, rows: &[usize], mut to: ArrayViewMut2<'_, f64>) {
        let probabilities = self.inputs.probabilities();
        match (family, self.supplied.get(&family).map(Features::values)) {
            (Family::Uncertainty, _) => {
                for (mut column, metric) in to.columns_mut().into_iter().zip(Metric::ALL) {
                    let scores = probabilities.scores(metric);
                    column.iter_mut().zip(rows).for_each(|(to, &row)| *to = scores[row]);
                }
            }
            (Family::Prediction, _) => {
                let selected = probabilities.select_rows(rows).to_array();
                copy(selected.view(), 0..rows.len(), &self.places[&family], to);
            }
            _ if to.is_empty() => {}
            (_, Some(MatrixView::F32(from))) => {
                copy(from, rows.iter().copied(), &self.places[&family], to)
            }
            (_, Some(MatrixView::F64(from))) => {
                copy(from, rows.iter().copied(), &self.places[&family], to)
            }
            (_, None) => {}
        }
    }
}

fn copy<T: Copy + Into<f64>>(
    from: ArrayView2<'_, T>,
    rows: impl Iterator<Item = usize>,
    columns: &[usize],
    mut to: ArrayViewMut2<'_, f64>,
) {
    for (to, row) in to.rows_mut().into_iter().zip(rows) {
        let from = from.row(row);
        ndarray::Zip::from(to).and(columns).for_each(|to, &column| *to = from[column].into());
    }
}
