//! A matrix with row ids, from a table or an array.

use faultrank_core::{Columns, Features, Matrix};
use ndarray::{Axis, Slice};

use crate::categorical::Finding;
use crate::data::{Content, Data, Source};
use crate::error::{Error, quoted};
use crate::ids::Ids;
use crate::options::ColumnOptions;
use crate::origin::Origin;
use crate::roles::choice::Choice;
use crate::roles::features;
use crate::table::{Header, Table};
use crate::values::{Texts, Values};
use crate::{header, matrix, names};

/// The numbers in a table or an array, with the ids of their rows.
///
/// Text is read into `f64`, and a missing value is NaN. Single precision stays single. Among
/// features, a column of text or a dictionary is categorical, and holds codes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet<'a> {
    /// What identifies each row.
    pub ids: Ids,
    /// The values.
    pub values: Matrix<'a>,
    /// The columns' names, or their count.
    pub columns: Columns,
    /// The names of the columns of numbers that are not among the values.
    pub left_out: Vec<String>,
}

/// A sheet that has been read, but whose first row and blank rows may still be in doubt.
/// [`settle`](Self::settle) decides them.
pub(crate) struct Unsettled<'a> {
    sheet: Sheet<'a>,
    /// The columns' names if the first row is a header after all.
    doubtful_names: Option<Vec<String>>,
    /// The table, with the further columns that were asked for.
    pub(crate) rest: Option<Table>,
    /// What matching a model's categories found, by column of the sheet.
    pub(crate) findings: Vec<(usize, Finding)>,
}

impl<'a> Sheet<'a> {
    /// Every column but the id. `what`, such as "embeddings", is the list to take among several.
    ///
    /// # Errors
    /// If there are no numbers, a cell is not a number, or a row or a column has two readings.
    pub fn new(data: Data<'a>, what: &str, options: &ColumnOptions) -> Result<Self, Error> {
        let data = apply_options(data, options)?;
        let aliases = match what {
            "embeddings" => names::EMBEDDINGS,
            "temporal" => names::TEMPORAL,
            "features" => names::FEATURES,
            _ => &[what],
        };
        Unsettled::features(data, aliases, &[], &[], options)?.settle(None, None)
    }

    /// The ids, and the values as features.
    ///
    /// # Errors
    /// If a value is infinite.
    pub fn into_features(self) -> Result<(Ids, Features<'a>), Error> {
        match Features::new(self.values, self.columns) {
            Ok(features) => Ok((self.ids, features)),
            Err(faultrank_core::Error::Infinite { row, column }) => {
                let expected = "a finite number, or an empty cell for a missing one";
                Err(self.ids.place(row).column(column).unexpected("infinity", expected))
            }
            Err(cause) => Err(self.ids.origin().whole().content(cause)),
        }
    }
}

/// Applies the options about the header and the ids to a table that is joined to no other.
pub(crate) fn apply_options<'a>(
    mut data: Data<'a>,
    options: &ColumnOptions,
) -> Result<Data<'a>, Error> {
    if let Content::Table(source) = &mut data.content {
        header::apply(&mut **source, options.header);
        options.check_id_columns(&[source.head()])?;
    }
    Ok(data)
}

impl<'a> Unsettled<'a> {
    /// All features but the `outcomes`. The columns at `others` are read too, into `rest`.
    pub(crate) fn features(
        data: Data<'a>,
        aliases: &[&str],
        outcomes: &[&str],
        others: &[usize],
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        let mut source = match data.content {
            Content::Array(origin, values) => return Self::of_array(origin, values, aliases[0]),
            Content::Table(source) => source,
        };
        if header::numbers_many_columns(&source.head()) {
            source.set_header(true);
        }
        let head = source.head();
        let choice = features::all(&head, data.column.as_deref(), aliases, outcomes, options)?;
        let texts = match aliases == names::FEATURES {
            true => Texts::Categories(options),
            false => Texts::Refused,
        };
        Self::read_with(source, &head, choice, others, texts, aliases[0])
    }

    pub(crate) fn of_array(origin: Origin, values: Matrix<'a>, what: &str) -> Result<Self, Error> {
        let (rows, width) = values.view().dim();
        check_filled(&origin, rows, width, what)?;
        let (ids, columns) = (Ids::numbered(origin, rows), Columns::unnamed(width));
        let sheet = Sheet { ids, values, columns, left_out: Vec::new() };
        Ok(Self { sheet, doubtful_names: None, rest: None, findings: Vec::new() })
    }

    /// Reads the chosen columns, which must be numbers. Errors call their values `what`.
    pub(crate) fn read(
        source: Box<dyn Source>,
        head: &Table,
        choice: Choice,
        others: &[usize],
        what: &str,
    ) -> Result<Self, Error> {
        Self::read_with(source, head, choice, others, Texts::Refused, what)
    }

    /// As [`read`](Self::read), where `texts` says what becomes of a column that is not numbers.
    pub(crate) fn read_with(
        source: Box<dyn Source>,
        head: &Table,
        choice: Choice,
        others: &[usize],
        texts: Texts<'_>,
        what: &str,
    ) -> Result<Self, Error> {
        check_filled(head.origin(), head.rows(), choice.values.len(), what)?;
        let first_row = choice.values.iter().map(|&position| head.at(position).text(0).to_owned());
        let doubtful_names = (head.header() == Header::Doubtful).then(|| first_row.collect());
        let read = Values::read(source, head, &choice, others, texts)?;
        let Values { ids, matrix, positions, categories, findings, table } = read;
        let columns = column_names(head, &positions, matrix.view().dim().1)?
            .with_categories(categories)
            .map_err(|cause| head.origin().whole().content(cause))?;
        let sheet =
            Sheet { ids, values: matrix::shorten(matrix), columns, left_out: choice.left_out };
        Ok(Self { sheet, doubtful_names, rest: Some(table), findings })
    }

    /// Decides what is in doubt by the `expected` number of rows, if another table gives one, or
    /// else by `--header` or `--no-header`.
    pub(crate) fn settle(
        self,
        expected: Option<usize>,
        has_header: Option<bool>,
    ) -> Result<Sheet<'a>, Error> {
        let mut sheet = self.sheet;
        if let Some(names) = self.doubtful_names
            && header::settle(sheet.ids.origin(), sheet.ids.rows(), expected, has_header)?
        {
            let renamed = named(names, sheet.ids.origin())?.with_categories_of(&sheet.columns);
            sheet.columns = renamed.map_err(|cause| sheet.ids.origin().whole().content(cause))?;
            sheet.ids = sheet.ids.without_first_row();
            match &mut sheet.values {
                Matrix::F32(values) => values.slice_axis_inplace(Axis(0), Slice::from(1..)),
                Matrix::F64(values) => values.slice_axis_inplace(Axis(0), Slice::from(1..)),
            }
        }
        if sheet.ids.names().is_none() && expected != Some(sheet.ids.rows()) {
            check_no_blank_row(&sheet)?;
        }
        check_no_totals(&sheet)?;
        Ok(sheet)
    }

    /// The number of rows, if every line that was read is certainly one.
    pub(crate) fn certain_rows(&self) -> Option<usize> {
        self.doubtful_names.is_none().then(|| self.sheet.ids.rows())
    }

    /// Whether blank lines have rows below them, whose numbers would change if they were rows.
    pub(crate) fn has_inner_blanks(&self) -> bool {
        !self.sheet.ids.origin().inner_blank_lines().is_empty()
    }
}

fn check_filled(origin: &Origin, rows: usize, columns: usize, what: &str) -> Result<(), Error> {
    match (rows, columns) {
        (0, _) | (_, 0) => Err(origin.whole().invalid(format!("there are no {what} in it"))),
        _ => Ok(()),
    }
}

/// A lone list has no names, and one among other columns has `name[0]`, `name[1]` and so on.
fn column_names(head: &Table, positions: &[usize], width: usize) -> Result<Columns, Error> {
    let mut names = Vec::new();
    for column in positions.iter().map(|&position| head.at(position)) {
        match matrix::list_width(column) {
            _ if !head.has_header() => return Ok(Columns::unnamed(width)),
            Some(_) if positions.len() == 1 => return Ok(Columns::unnamed(width)),
            Some(items) => {
                names.extend((0..items).map(|item| format!("{}[{item}]", column.name())))
            }
            None => names.push(column.name().to_owned()),
        }
    }
    named(names, head.origin())
}

/// The columns with these names. `0,1,2,…` are positions, and no names.
fn named(names: Vec<String>, origin: &Origin) -> Result<Columns, Error> {
    if names::count_from_zero(names.iter().map(String::as_str)) {
        return Ok(Columns::unnamed(names.len()));
    }
    Columns::named(names).map_err(|cause| origin.whole().content(cause))
}

/// Without ids, passing over a row would renumber those below it.
fn check_no_blank_row(sheet: &Sheet<'_>) -> Result<(), Error> {
    let origin = sheet.ids.origin();
    // An empty line at the end of a file is only how the file ends.
    let is_one_column = sheet.columns.len() == 1;
    let lines = if is_one_column { origin.inner_blank_lines() } else { origin.blank_lines() };
    lines.first().map_or(Ok(()), |&line| {
        Err(origin.whole().line(line as usize).invalid(
            "this row is empty, and may be a gap or an item with no values; delete it, write NA \
             in its cells, or add a column of ids (--id-column)",
        ))
    })
}

/// A spreadsheet's row of totals is no item, but an item may be called `sum`.
fn check_no_totals(sheet: &Sheet<'_>) -> Result<(), Error> {
    let Some([above @ .., name]) = sheet.ids.names() else { return Ok(()) };
    let last = above.len();
    if last > 1 && names::is_among(name, names::TOTALS) && has_column_summed_in(sheet, last) {
        return Err(sheet.ids.place(last).invalid(format!(
            "the row {} sums the rows above it; delete it if it is a total, or move it up if it \
             is an item",
            quoted(name)
        )));
    }
    Ok(())
}

/// Whether a numeric column's value in the row `last` is the sum of those above, but for rounding.
fn has_column_summed_in(sheet: &Sheet<'_>, last: usize) -> bool {
    let values = sheet.values.view();
    let mut numeric =
        (0..values.dim().1).filter(|&column| sheet.columns.categories(column).is_none());
    numeric.any(|column| {
        let above = (0..last).map(|row| values.get(row, column));
        let sum: f64 = above.filter(|value| !value.is_nan()).sum();
        let total = values.get(last, column);
        (sum - total).abs() < 1e-3 * total.abs()
    })
}
