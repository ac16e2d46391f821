//! The default oracle, and its failure condition as rules.

use std::fmt;

use faultrank_core::{Columns, Silent};
use faultrank_rankers::MAX_DEPTH;
use faultrank_rankers::exact::{Grown, Sample};
use serde::{Serialize, Serializer};

use super::{Oracle, OracleLearner, check_width};
use crate::{Error, Label, Number, Suite, Test};

/// Learn2Fix's oracle learner: an unpruned Gini tree on a test's inputs and output.
///
/// It is [`ExactTree`](faultrank_rankers::exact::ExactTree) on exact [`Number`]s. A tied leaf
/// means fail.
#[derive(Clone, Copy, Debug, Default)]
pub struct TreeLearner;

impl OracleLearner for TreeLearner {
    fn train(&self, examples: &[(&Test, Label)]) -> Result<Box<dyn Oracle>, Error> {
        let Some((first, _)) = examples.first() else { return Ok(Box::new(Label::Fail)) };
        check_width(first.values().len(), examples.iter().map(|&(test, _)| test))?;
        Ok(Box::new(FailureCondition::grow(examples, Columns::unnamed(first.inputs().len()))))
    }

    fn predict_with_each(
        &self,
        examples: &[(&Test, Label)],
        extras: &[(Test, Label)],
        test: &Test,
    ) -> Result<Vec<Label>, Error> {
        let width = test.values().len();
        check_width(width, examples.iter().map(|&(test, _)| test))?;
        check_width(width, extras.iter().map(|(test, _)| test))?;
        let mut sample = sample(examples, width);
        let predict = |(extra, label): &(Test, Label)| {
            verdict(sample.share_with(extra.values(), label.is_fail(), test.values()))
        };
        Ok(extras.iter().map(predict).collect())
    }
}

fn sample(examples: &[(&Test, Label)], width: usize) -> Sample<Number> {
    let classes = examples.iter().map(|(_, label)| (label.is_fail(), 1.0));
    Sample::new(classes, width, |row, column| examples[row].0.values()[column])
}

fn verdict(failing_share: f64) -> Label {
    Label::failing_if(failing_share >= 0.5)
}

/// The oracle that [`TreeLearner`] trains. It prints as rules:
///
/// ```text
/// fails if 3 < width <= 10 and output <= 0
///       or height > 99
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FailureCondition {
    inputs: Columns,
    nodes: Vec<Grown<Number>>,
}

/// The range of one value in a rule: `above` < value ≤ `at_most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bound {
    /// The value's position in [`Test::values`].
    pub column: usize,
    /// The value must exceed this.
    pub above: Option<Number>,
    /// The value must not exceed this.
    pub at_most: Option<Number>,
}

impl FailureCondition {
    /// The condition that separates a suite's failing tests from its passing ones.
    pub fn learn(suite: &Suite) -> Self {
        Self::grow(&suite.examples(), suite.inputs().clone())
    }

    fn grow(examples: &[(&Test, Label)], inputs: Columns) -> Self {
        let nodes = sample(examples, inputs.len() + 1).grow(MAX_DEPTH, &Silent);
        Self { inputs, nodes: nodes.expect("`Silent` never cancels") }
    }

    /// A test fails if it is within every bound of some rule. No two rules overlap, and those that
    /// cover more of the suite come first.
    pub fn rules(&self) -> Vec<Vec<Bound>> {
        let mut rules = Vec::new();
        let mut open = vec![(&self.nodes[0], Vec::new())];
        while let Some((node, rule)) = open.pop() {
            match node.split {
                Some((cut, [left, right])) => {
                    let (column, threshold) = (cut.column, Some(cut.threshold));
                    let above = Bound { column, above: threshold, at_most: None };
                    let at_most = Bound { column, above: None, at_most: threshold };
                    open.push((&self.nodes[right], narrowed(rule.clone(), above)));
                    open.push((&self.nodes[left], narrowed(rule, at_most)));
                }
                None if verdict(node.share).is_fail() => rules.push((node.weight, rule)),
                None => {}
            }
        }
        rules.sort_by(|a, b| b.0.total_cmp(&a.0));
        rules.into_iter().map(|(_, rule)| rule).collect()
    }

    fn describe(&self, bound: &Bound) -> String {
        let is_input = bound.column < self.inputs.len();
        let name = if is_input { self.inputs.name(bound.column) } else { "output".into() };
        match (bound.above, bound.at_most) {
            (Some(low), Some(high)) => format!("{low} < {name} <= {high}"),
            (Some(low), None) => format!("{name} > {low}"),
            (None, Some(high)) => format!("{name} <= {high}"),
            (None, None) => format!("any {name}"),
        }
    }
}

/// Adds a bound from further down the tree, which is tighter than any on the same side before it.
fn narrowed(mut rule: Vec<Bound>, bound: Bound) -> Vec<Bound> {
    match rule.binary_search_by_key(&bound.column, |old| old.column) {
        Ok(at) => {
            rule[at].above = bound.above.or(rule[at].above);
            rule[at].at_most = bound.at_most.or(rule[at].at_most);
        }
        Err(at) => rule.insert(at, bound),
    }
    rule
}

impl Oracle for FailureCondition {
    fn predict(&self, test: &Test) -> Result<Label, Error> {
        faultrank_core::Error::check_length("inputs", self.inputs.len(), test.inputs().len())?;
        let mut node = &self.nodes[0];
        while let Some((cut, children)) = &node.split {
            node = &self.nodes[children[cut.side(test.values())]];
        }
        Ok(verdict(node.share))
    }
}

/// As its [`rules`](FailureCondition::rules).
impl Serialize for FailureCondition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rules().serialize(serializer)
    }
}

impl fmt::Display for FailureCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |rule: &Vec<Bound>| {
            rule.iter().map(|bound| self.describe(bound)).collect::<Vec<_>>().join(" and ")
        };
        match self.rules().iter().map(describe).collect::<Vec<_>>().as_slice() {
            [] => f.write_str("never fails"),
            [only] if only.is_empty() => f.write_str("always fails"),
            rules => write!(f, "fails if {}", rules.join("\n      or ")),
        }
    }
}
