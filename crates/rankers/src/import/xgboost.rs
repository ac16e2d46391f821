//! XGBoost's JSON format.

use std::borrow::Cow;
use std::collections::HashMap;

use faultrank_core::Columns;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::categories::Categories;
use super::{ImportError, assemble, without_bom};
use crate::saved::MAX_COLUMNS;
use crate::{Link, Model, Node, NodeStats, Rule, Split, Tree};

const TOOL: &str = "XGBoost";

/// Reads the JSON that XGBoost 1 to 3 write with `save_model("name.json")`.
///
/// A model that stopped early keeps the trees up to its best iteration. Rows reach the same leaves
/// as in XGBoost; scores differ by its rounding, since it adds in single precision.
///
/// # Errors
/// If the text is cut off, damaged or in another format, or the model is multiclass, multi-output
/// or `gblinear`, or has an unknown objective or over 2²⁴ columns.
pub fn xgboost(text: &str) -> Result<Model, ImportError> {
    let text = without_bom(text);
    if text.starts_with("{L") {
        return Err(unsupported("the binary UBJSON encoding (save to a name that ends in .json)"));
    }
    if !is_model(text) {
        return Err(ImportError::Foreign { expected: "an XGBoost JSON model" });
    }
    let text = nan_as_null(text);
    let check_version = |version: &[u32]| match version {
        [1..=3, ..] => Ok(()),
        _ => {
            let found = version.iter().map(u32::to_string).collect::<Vec<_>>().join(".");
            Err(ImportError::Version { tool: TOOL, found, known: "1.0 to 3.x" })
        }
    };
    match parse::<File>(&text) {
        Ok(file) => check_version(&file.version).and_then(|()| file.learner.into_model()),
        // A later layout is better reported by its version than by the first field that differs.
        Err(error) => {
            parse::<Stamp>(&text).map_or(Ok(()), |stamp| check_version(&stamp.version))?;
            Err(error)
        }
    }
}

/// Either of its two keys may come first. In faultrank's own files, `version` is not a list.
pub(super) fn is_model(text: &str) -> bool {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(12).collect();
    [r#"{"learner""#, r#"{"version":["#, "{L\0"].iter().any(|known| start.starts_with(known))
}

fn unsupported(what: impl Into<String>) -> ImportError {
    ImportError::Unsupported { tool: TOOL, what: what.into() }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ImportError> {
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => ImportError::Truncated { line: error.line() },
        false => ImportError::damaged(error),
    })
}

/// Older releases write a bare `NaN`, which is not JSON, as the threshold of a categorical split.
fn nan_as_null(text: &str) -> Cow<'_, str> {
    const KEY: &str = "\"split_conditions\"";
    if !text.contains("NaN") {
        return text.into();
    }
    let mut pieces = text.split_inclusive(KEY);
    let mut mended = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (list, rest) = piece.split_at(piece.find([']', '"']).unwrap_or(0));
        mended.extend([&list.replace("NaN", "null"), rest]);
    }
    mended.into()
}

#[derive(Deserialize)]
struct Stamp {
    version: Vec<u32>,
}

#[derive(Deserialize)]
struct File {
    version: Vec<u32>,
    learner: Learner,
}

#[derive(Deserialize)]
struct Learner {
    #[serde(default)]
    attributes: Settings,
    #[serde(default)]
    feature_names: Vec<String>,
    gradient_booster: Booster,
    learner_model_param: Settings,
    objective: Objective,
}

#[derive(Deserialize)]
struct Objective {
    name: String,
}

#[derive(Deserialize)]
struct Booster {
    name: String,
    #[serde(default)]
    model: Ensemble,
    /// Before release 3.3, DART wraps an ordinary booster and weights its trees from outside.
    gbtree: Option<Box<Booster>>,
    weight_drop: Option<Vec<f32>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ensemble {
    gbtree_model_param: Settings,
    trees: Vec<Arrays>,
    weight_drop: Option<Vec<f32>>,
    cats: Encodings,
}

#[derive(Default, Deserialize)]
struct Encodings {
    enc: Vec<Encoding>,
}

/// A column's categories: numbers if they have a `type`, and otherwise the bytes of texts.
#[derive(Deserialize)]
struct Encoding {
    r#type: Option<u32>,
    values: Vec<f64>,
}

/// XGBoost writes its settings as strings.
#[derive(Default, Deserialize)]
struct Settings(HashMap<String, String>);

impl Settings {
    fn get<T: std::str::FromStr>(&self, key: &str) -> Result<Option<T>, ImportError> {
        let parse = |text: &String| {
            let number = text.trim_matches(['[', ']']).parse();
            number.map_err(|_| ImportError::damaged(format!("`{key}` cannot be `{text:.40}`")))
        };
        self.0.get(key).map(parse).transpose()
    }

    fn require<T: std::str::FromStr>(&self, key: &str) -> Result<T, ImportError> {
        self.get(key)?.ok_or_else(|| ImportError::damaged(format!("`{key}` is missing")))
    }
}

impl Learner {
    fn into_model(self) -> Result<Model, ImportError> {
        let settings = &self.learner_model_param;
        if let Some(classes @ 2..) = settings.get::<u32>("num_class")? {
            return Err(unsupported(format!("a multiclass objective ({classes} classes)")));
        }
        if let Some(targets @ 2..) = settings.get::<u32>("num_target")? {
            return Err(unsupported(format!("multiple outputs ({targets} targets)")));
        }
        let (link, base) = link_and_base(&self.objective.name, settings.require("base_score")?)?;
        let trees = self.gradient_booster.trees(self.attributes.get("best_iteration")?)?;
        let columns = columns(self.feature_names, settings.require("num_feature")?)?;
        Ok(Model::new(columns, link, base, Vec::new(), trees)?)
    }
}

fn columns(names: Vec<String>, count: usize) -> Result<Columns, ImportError> {
    match names.len() {
        0 if count > MAX_COLUMNS => Err(unsupported(format!("over {MAX_COLUMNS} columns"))),
        0 => Ok(Columns::unnamed(count)),
        named if named == count => Columns::named(names).map_err(ImportError::damaged),
        named => Err(ImportError::damaged(format!("it has {named} names for {count} features"))),
    }
}

/// `base_score` is stored on the scale of predictions, which depends on the objective.
fn link_and_base(objective: &str, base_score: f32) -> Result<(Link, f64), ImportError> {
    let base = f64::from(base_score);
    Ok(match objective {
        "binary:logistic" | "reg:logistic" => (Link::LOG_ODDS, (base / (1.0 - base)).ln()),
        "binary:logitraw" => (Link::LOG_ODDS, base),
        "count:poisson" | "reg:gamma" | "reg:tweedie" | "survival:cox" | "survival:aft" => {
            (Link::None, base.ln())
        }
        "rank:ndcg"
        | "rank:map"
        | "rank:pairwise"
        | "binary:hinge"
        | "reg:squarederror"
        | "reg:linear"
        | "reg:squaredlogerror"
        | "reg:pseudohubererror"
        | "reg:absoluteerror"
        | "reg:quantileerror" => (Link::None, base),
        other => return Err(unsupported(format!("the objective `{other:.40}`"))),
    })
}

impl Booster {
    fn trees(&self, best_iteration: Option<usize>) -> Result<Vec<Tree>, ImportError> {
        let ensemble = match (self.name.as_str(), &self.gbtree) {
            ("gbtree", _) => &self.model,
            ("dart", Some(inner)) => &inner.model,
            (other, _) => return Err(unsupported(format!("the booster `{other:.40}`"))),
        };
        let count: usize = ensemble.gbtree_model_param.require("num_trees")?;
        let weights = self.weight_drop.as_deref().or(ensemble.weight_drop.as_deref());
        if ensemble.trees.len() != count || weights.is_some_and(|all| all.len() != count) {
            return Err(ImportError::damaged(format!("it does not hold its {count} trees")));
        }
        let per_round = ensemble.gbtree_model_param.get("num_parallel_tree")?.unwrap_or(1);
        let rounds = best_iteration.map_or(usize::MAX, |best| best.saturating_add(1));
        let mut categories = Categories::default();
        for (column, encoding) in ensemble.cats.enc.iter().enumerate() {
            if encoding.r#type.is_some() {
                categories.insert(TOOL, column, &encoding.values)?;
            }
        }
        let kept = ensemble.trees.iter().take(rounds.saturating_mul(per_round)).enumerate();
        kept.map(|(at, tree)| tree.read(at, weights.map_or(1.0, |all| all[at]), &categories))
            .collect()
    }
}

/// A tree, as an array for each property of its nodes.
#[derive(Deserialize)]
struct Arrays {
    left_children: Vec<i32>,
    right_children: Vec<i32>,
    split_indices: Vec<usize>,
    /// A split's threshold, or a leaf's value.
    split_conditions: Vec<Option<f32>>,
    default_left: Vec<Flag>,
    loss_changes: Vec<f32>,
    sum_hessian: Vec<f32>,
    /// The categorical splits, ascending.
    #[serde(default)]
    categories_nodes: Vec<usize>,
    /// How many of `categories` belong to each of them in turn.
    #[serde(default)]
    categories_sizes: Vec<usize>,
    #[serde(default)]
    categories: Vec<u32>,
}

/// Releases differ in how they write one.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Flag {
    Number(u8),
    Bool(bool),
}

impl Arrays {
    fn read(&self, tree: usize, weight: f32, categories: &Categories) -> Result<Tree, ImportError> {
        let fault = |node| ImportError::Tree { tree, node, reason: "lacks some of its values" };
        let sets = self.category_sets().ok_or_else(|| {
            ImportError::damaged(format!("tree {tree} lacks some of its categories"))
        })?;
        assemble(tree, self.left_children.len(), |node| {
            self.node(node, weight, sets.get(&node).copied(), categories).ok_or_else(|| fault(node))
        })
    }

    fn category_sets(&self) -> Option<HashMap<usize, &[u32]>> {
        let mut rest = self.categories.as_slice();
        let set =
            |(at, &node)| Some((node, rest.split_off(..*self.categories_sizes.get::<usize>(at)?)?));
        self.categories_nodes.iter().enumerate().map(set).collect()
    }

    fn node(
        &self,
        at: usize,
        weight: f32,
        set: Option<&[u32]>,
        categories: &Categories,
    ) -> Option<(Node, NodeStats)> {
        let (condition, cover) = (*self.split_conditions.get(at)?, *self.sum_hessian.get(at)?);
        let stats = |gain: f32| NodeStats { cover: cover.into(), gain: gain.into() };
        if self.left_children[at] == -1 {
            return Some((Node::Leaf(f64::from(condition?) * f64::from(weight)), stats(0.0)));
        }
        let child = |id: i32| usize::try_from(id).unwrap_or(usize::MAX);
        let (left, right) = (child(self.left_children[at]), child(*self.right_children.get(at)?));
        let column = *self.split_indices.get(at)?;
        let missing_left = match *self.default_left.get(at)? {
            Flag::Number(number) => number != 0,
            Flag::Bool(flag) => flag,
        };
        let split = match set {
            None => Split { column, rule: below(condition?), missing_left, left, right },
            // XGBoost sends the listed categories right, so the sides change places.
            Some(set) => {
                let rule = categories.rule(column, set.iter().copied());
                Split { column, rule, missing_left: !missing_left, left: right, right: left }
            }
        };
        Some((Node::Split(split), stats(*self.loss_changes.get(at)?)))
    }
}

/// The rule for XGBoost's `value as f32 < threshold`: up to the last `f64` that rounds below it.
fn below(threshold: f32) -> Rule {
    let halfway = f64::from(threshold.next_down()).midpoint(threshold.into());
    let last = if (halfway as f32) < threshold { halfway } else { halfway.next_down() };
    Rule::AtMost(last.max(f64::MIN))
}
