//! Orders, selects and shards the next build's tests.

use std::fmt;
use std::path::Path;

use faultrank_core::Progress;
use faultrank_history::{
    Basis, Budget, Confidence, Granularity, Method, Order, Plan, Prioritiser, Selection, Shard,
    Subset, Suite, Unit,
};
use faultrank_tables::Records;
use faultrank_tables::history::plan_records;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::error::Error;
use super::note::{Note, Origin, withheld};
use super::source::Source;
use crate::{Change, Runner};

/// The build to order, and how much of it to run. The default orders every test of the history.
#[derive(Clone, Debug, Default)]
pub struct OrderRequest {
    /// The live list of tests, classes, files or packages.
    pub list: Option<Suite>,
    /// The build's id. If it has been recorded, it and later builds are ignored. Shards need it.
    pub build: Option<String>,
    /// The branch that is built.
    pub branch: Option<String>,
    /// The leg of a matrix.
    pub variant: Option<String>,
    /// What changed.
    pub change: Change,
    /// How to order.
    pub method: Method,
    /// The runner that is to follow the order. For pytest, no file is entered more than twice.
    pub runner: Option<Runner>,
    /// What runs as one; if `None`, what suits the runner.
    pub by: Option<Granularity>,
    /// As [`Selection::pins`].
    pub pins: Vec<String>,
    /// As [`Selection::confidence`].
    pub confidence: Option<Confidence>,
    /// As [`Selection::budget`].
    pub budget: Option<Budget>,
    /// As [`Selection::shard`].
    pub shard: Option<Shard>,
}

/// What to run, and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ordered {
    /// The method's name.
    pub method: String,
    /// Every test behind the list, ranked.
    pub order: Order,
    /// The units to run and to leave out.
    pub plan: Plan,
    /// What was read, and anything that makes the order rest on less than the user may think.
    pub notes: Vec<Note>,
}

impl OrderRequest {
    /// Orders the build from a history.
    ///
    /// # Errors
    /// If there is no test to order, a pin matches none, the history cannot be read, a shard cannot
    /// write to its store, or `progress` cancels.
    pub fn run(&self, mut source: Source, progress: &dyn Progress) -> Result<Ordered, Error> {
        if self.list.is_none() && self.runner.is_some_and(|runner| runner != Runner::List) {
            return Err(Error::RunnerNeedsList);
        }
        let build = self.build.as_deref().map(str::trim);
        if let Some(build) = build.filter(|_| self.shard.is_some()) {
            source = source.for_shards_of(build)?;
        }
        let source = source.of_variant(self.variant.as_deref());
        let builds = source.builds();
        let count = build.map_or(builds.ids().len(), |id| builds.count_before(id));
        let mut prioritiser = Prioritiser::after(builds, count, self.method.clone(), progress)?;

        let list = match &self.list {
            // Machines may list the same tests in different orders, and must still agree.
            Some(list) if self.shard.is_some() => list.sorted(),
            Some(list) => list.clone(),
            None => prioritiser.memory().suite(),
        };
        if list.tests().is_empty() {
            return Err(Error::NoTests);
        }
        let (suite, listed) = prioritiser.memory().expand(&list);
        let suite = self.change.apply_to(suite).with_branch(self.branch.as_deref());
        let order = prioritiser.order(&suite, progress)?;
        let plan = order.plan_list(&listed, &self.selection())?;

        let mut notes = vec![Note::ReadForOrder {
            history: Origin { builds: count, ..source.origin() },
            listed: list.tests().len(),
            new: order.new_tests(),
            changed: self.change.files().len(),
        }];
        notes.extend(source.remarks.iter().cloned());
        notes.extend(withheld(prioritiser.memory().withheld()));
        self.note_order(&order, count, &mut notes);
        self.note_plan(&plan, &mut notes);
        Ok(Ordered { method: self.method.name().into(), order, plan, notes })
    }

    fn selection(&self) -> Selection {
        Selection {
            by: self.by.or(self.runner.map(Runner::granularity)).unwrap_or_default(),
            pins: self.pins.clone(),
            confidence: self.confidence,
            budget: self.budget,
            shard: self.shard,
            is_live: self.list.is_some(),
            keep_files_together: self.runner == Some(Runner::Pytest),
        }
    }

    fn note_order(&self, order: &Order, builds: usize, notes: &mut Vec<Note>) {
        if builds > 0 && order.new_tests() == order.tests().len() {
            notes.push(Note::UnknownTests);
        }
        let missing = order.missing_columns();
        if !missing.is_empty() {
            notes.push(Note::MissingColumns(missing));
        }
        if matches!((&self.method, order.basis()), (Method::Learned(_), Basis::Experts(_))) {
            notes.push(Note::NothingToLearn { method: self.method.name().into() });
        }
        if order.has_constant_model() {
            notes.push(Note::ConstantModel);
        }
        if self.list.is_none() && order.idle_tests() > 0 {
            notes.push(Note::IdleTests(order.idle_tests()));
        }
    }

    fn note_plan(&self, plan: &Plan, notes: &mut Vec<Note>) {
        if self.shard.is_some() && self.build.is_none() {
            notes.push(Note::ShardsWithoutBuild);
        }
        if matches!(self.budget, Some(Budget::Time(_))) && plan.expected_duration.is_none() {
            notes.push(Note::TimeBudgetIgnored);
        }
        let mut confidence = None;
        match self.confidence.zip(plan.subset) {
            Some((confidence, Subset::TooLittleHistory(builds))) => {
                notes.push(Note::TooLittleHistory { confidence, builds });
            }
            Some((_, Subset::WholeSuiteDue)) => notes.push(Note::WholeSuiteDue),
            Some((asked, Subset::Calibrated(_))) => confidence = Some(asked),
            None => {}
        }
        if !plan.passed_over.is_empty() {
            let names = plan.passed_over.iter().map(|&place| plan.left_out[place].name.to_string());
            notes.push(Note::PassedOver(names.collect()));
        }
        if !plan.left_out.is_empty() {
            let left_out = plan.left_out.len();
            let total = left_out + plan.run.len() + plan.elsewhere;
            let by_budget = self.budget.is_some();
            notes.push(Note::LeftOut { left_out, total, confidence, by_budget });
        }
    }
}

impl Ordered {
    /// The listed names to run, the first to run first.
    pub fn to_run(&self) -> impl Iterator<Item = &str> {
        listed(&self.plan.run)
    }

    /// The listed names that no shard runs.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        listed(&self.plan.left_out)
    }

    /// The text that makes a runner follow the plan, in the project that holds `folder`.
    ///
    /// # Errors
    /// As [`Runner::follow`].
    pub fn hand_over(&self, runner: Runner, folder: &Path) -> Result<String, Error> {
        Ok(runner.follow(&self.plan, folder)?)
    }

    /// `rank,test,score,expected_duration,reason`.
    ///
    /// # Errors
    /// If the ranker fails.
    pub fn to_records(&self) -> Result<Records<'_>, Error> {
        Ok(plan_records(&self.order, &self.plan)?)
    }
}

fn listed(units: &[Unit]) -> impl Iterator<Item = &str> {
    units.iter().flat_map(|unit| &unit.listed).map(|name| &**name)
}

impl Serialize for Ordered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Ordered", 3)?;
        fields.serialize_field("method", &self.method)?;
        fields.serialize_field("plan", &self.plan)?;
        fields.serialize_field("notes", &self.notes)?;
        fields.end()
    }
}

impl fmt::Display for Ordered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.fmt(f)
    }
}
