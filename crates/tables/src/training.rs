//! Features joined to their targets and groups, to train a ranker on.

use faultrank_core::{Examples, Features, Groups};

use crate::data::{Content, Data};
use crate::error::Error;
use crate::ids::Ids;
use crate::listing::{self, Listing, Role};
use crate::options::ColumnOptions;
use crate::reading::{Reading, Step};
use crate::sheet::Unsettled;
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
        let head = features.head();
        let apart =
            [Some(&targets), groups.as_ref()].into_iter().flatten().filter_map(Outcome::head);
        options.check_id_columns(&Vec::from_iter(head.clone().into_iter().chain(apart)))?;
        let targets = targets.find(&features, Role::Labels, options)?;
        let groups =
            groups.map(|groups| groups.find(&features, Role::Groups, options)).transpose()?;

        let outcomes = || std::iter::once(&targets).chain(&groups);
        let names: Vec<&str> = outcomes().map(Found::name).collect();
        let beside: Vec<usize> = outcomes().filter_map(Found::position).collect();
        let mut unsettled =
            Unsettled::features(features, names::FEATURES, &names, &beside, options)?;
        let rest = unsettled.rest.take();
        let expected = match &targets {
            Found::Apart(listing) => listing.certain_rows(),
            // A blank row has no target, so it is no example.
            Found::Column { .. } => unsettled.certain_rows(),
        };
        let mut sheet = unsettled.settle(expected, None)?;
        sheet
            .left_out
            .retain(|name| !outcomes().any(|own| own.position().is_some() && own.name() == name));

        let mut reading = Reading::default();
        reading.read(&sheet.ids, "rows", sheet.columns.len(), "features");
        reading.left_out(&sheet.left_out);
        let (ids, features) = sheet.into_features()?;
        let mut join =
            |found: Found, what| found.join(rest.as_ref(), &ids, what, options, &mut reading);
        let (listing, rows) = join(targets, "targets")?;
        let targets =
            rows.iter().map(|&row| listing.values().number(row)).collect::<Result<_, _>>()?;
        let groups = groups.map(|groups| join(groups, "groups")).transpose()?;
        let groups = groups
            .map(|(own, rows)| listing::groups(rows.iter().map(|&row| own.values().text(row))));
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
        let usual = || head.find_role(aliases, "in place of the file");
        let column = match name {
            Some(name) => head.column(&name)?,
            None => usual()?.ok_or_else(|| head.missing(aliases[0]))?,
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
