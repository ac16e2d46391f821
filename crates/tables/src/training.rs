//! Features joined to their targets and groups, to train a ranker on.

use faultrank_core::{Examples, Features, Groups};

use crate::data::{Content, Data};
use crate::error::Error;
use crate::ids::Ids;
use crate::listing::{self, Listing, Role};
use crate::options::ColumnOptions;
use crate::reading::{Reading, Step};
use crate::sheet::{Sheet, Unsettled};
use crate::table::Table;
use crate::{header, names};

/// Where the targets or the groups are.
#[derive(Debug)]
pub enum Outcome<'a> {
    /// In an array, or a table `[id,]value` of their own.
    Apart(Data<'a>),
    /// In the column of the features that has this name.
    Column(String),
    /// In the column of the features that has a usual name, such as `target` or `group`.
    UsualColumn,
}

/// Features with a target for each row, and perhaps a group.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainingData<'a> {
    /// What identifies each row.
    pub ids: Ids,
    /// The features. A column with the name of the targets' or the groups' is not among them.
    pub features: Features<'a>,
    /// The targets.
    pub targets: Vec<f64>,
    /// The groups. A row whose group is blank is alone in its own.
    pub groups: Option<Groups>,
    /// What was read and joined.
    pub reading: Reading,
}

/// An [`Outcome`] that has been found.
enum Found {
    Apart(Listing),
    Column { position: usize, name: String },
}

impl<'a> TrainingData<'a> {
    /// Joins the targets and groups to the features.
    ///
    /// # Errors
    /// If a row has no target or group, a target is not a finite number, or a column's role or a
    /// join is not certain.
    pub fn new<'b>(
        mut features: Data<'a>,
        targets: Outcome<'b>,
        groups: Option<Outcome<'b>>,
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        if let Content::Table(source) = &mut features.content {
            header::apply(&mut **source, options.header);
        }
        let heads = [features.head(), targets.head(), groups.as_ref().and_then(Outcome::head)];
        options.check_id_columns(&Vec::from_iter(heads.into_iter().flatten()))?;

        // The outcomes are found first, so that their columns do not become features.
        let targets = targets.find(&features, Role::Labels, options)?;
        let groups =
            groups.map(|groups| groups.find(&features, Role::Groups, options)).transpose()?;
        let (sheet, table) = read_features(features, &targets, groups.as_ref(), options)?;

        let mut reading = Reading::default();
        reading.read(&sheet.ids, "rows", sheet.columns.len(), "features");
        reading.left_out(&sheet.left_out);
        let (ids, features) = sheet.into_features()?;

        let (listing, rows) =
            targets.join(table.as_ref(), &ids, "targets", options, &mut reading)?;
        let targets =
            rows.iter().map(|&row| listing.values().number(row)).collect::<Result<_, _>>()?;
        let groups = match groups {
            Some(groups) => {
                let (listing, rows) =
                    groups.join(table.as_ref(), &ids, "groups", options, &mut reading)?;
                Some(listing::groups(rows.iter().map(|&row| listing.values().text(row))))
            }
            None => None,
        };
        Ok(Self { ids, features, targets, groups, reading })
    }

    /// The rows as examples to fit.
    ///
    /// # Errors
    /// If the fields have been changed to disagree.
    pub fn examples(&self) -> Result<Examples<'_>, faultrank_core::Error> {
        let examples = Examples::new(&self.features, &self.targets)?;
        self.groups.iter().try_fold(examples, Examples::with_groups)
    }
}

/// Every column but the outcomes. Also the table, with those of the outcomes that are its columns.
fn read_features<'a>(
    data: Data<'a>,
    targets: &Found,
    groups: Option<&Found>,
    options: &ColumnOptions,
) -> Result<(Sheet<'a>, Option<Table>), Error> {
    let outcomes: Vec<&Found> = std::iter::once(targets).chain(groups).collect();
    let outcome_names: Vec<&str> = outcomes.iter().map(|outcome| outcome.name()).collect();
    let positions: Vec<usize> = outcomes.iter().filter_map(|outcome| outcome.position()).collect();
    let mut unsettled =
        Unsettled::features(data, names::FEATURES, &outcome_names, &positions, options)?;
    let table = unsettled.rest.take();
    let expected_rows = match targets {
        Found::Apart(listing) => listing.certain_rows(),
        // A blank row has no target, so it is no example.
        Found::Column { .. } => unsettled.certain_rows(),
    };
    let mut sheet = unsettled.settle(expected_rows, None)?;
    // An outcome's own column is used, so it is not reported as left out.
    for outcome in outcomes {
        if let Found::Column { name, .. } = outcome {
            sheet.left_out.retain(|left_out| left_out != name);
        }
    }
    Ok((sheet, table))
}

impl Outcome<'_> {
    fn head(&self) -> Option<Table> {
        match self {
            Self::Apart(data) => data.head(),
            Self::Column(_) | Self::UsualColumn => None,
        }
    }

    fn find(
        self,
        features: &Data<'_>,
        role: Role,
        options: &ColumnOptions,
    ) -> Result<Found, Error> {
        let name = match self {
            Self::Apart(data) => {
                return Listing::read(data, role, &|_| false, &|_| false, options)
                    .map(Found::Apart);
            }
            Self::Column(name) => Some(name),
            Self::UsualColumn => options.label_column.clone().filter(|_| role == Role::Labels),
        };
        let head = match &features.content {
            Content::Table(source) => source.head(),
            Content::Array(origin, _) => {
                let message = "an array has no named columns; give the targets and groups apart";
                return Err(origin.whole().invalid(message));
            }
        };
        let aliases = if role == Role::Labels { names::LABEL } else { names::GROUP };
        let column = match name {
            Some(name) => head.column(&name)?,
            None => head
                .find_role(aliases, "in place of the file")?
                .ok_or_else(|| head.missing(aliases[0]))?,
        };
        Ok(Found::Column { position: column.position(), name: column.name().into() })
    }
}

impl Found {
    fn name(&self) -> &str {
        match self {
            Self::Apart(listing) => listing.values().name(),
            Self::Column { name, .. } => name,
        }
    }

    fn position(&self) -> Option<usize> {
        match self {
            Self::Apart(_) => None,
            Self::Column { position, .. } => Some(*position),
        }
    }

    /// The listing, and its row for each of `ids`. `features` is the table that a column is in.
    fn join(
        self,
        features: Option<&Table>,
        ids: &Ids,
        what: &'static str,
        options: &ColumnOptions,
        reading: &mut Reading,
    ) -> Result<(Listing, Vec<usize>), Error> {
        match self {
            Self::Column { position, name } => {
                reading.steps.push(Step::Beside { what, column: name });
                let table = features.expect("only a table has a named column").clone();
                Ok((Listing::of_column(table, position), (0..ids.rows()).collect()))
            }
            Self::Apart(listing) => {
                let listing = listing.settle(ids.rows(), options)?;
                let matched = listing::join(&listing, ids)?;
                let rows = matched.row_of_each(listing.values(), ids)?;
                reading.joined(rows.len(), what, matched.join);
                Ok((listing, rows))
            }
        }
    }
}
