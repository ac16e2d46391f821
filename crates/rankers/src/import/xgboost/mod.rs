//! XGBoost's models, in JSON or UBJSON.

mod file;
mod trees;
mod ubjson;

use faultrank_core::{Categories, Columns};

pub(super) use self::file::Content;
use self::file::{Booster, Encoding, File, Learner, Settings, Trees};
use super::categories::SavedCategories;
use super::ensemble::{ClassLink, Ensemble};
use super::error::ImportError;
use super::note::Note;
use super::options::{Options, Preview};
use crate::saved::MAX_COLUMNS;
use crate::{Link, Rule, Tree};

fn unsupported(what: impl Into<String>) -> ImportError {
    ImportError::Unsupported { tool: "XGBoost", what: what.into() }
}

/// Either of its two keys may come first. In faultrank's own files, `version` is not a list.
pub(super) fn is_json(text: &str) -> bool {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(12).collect();
    [r#"{"learner""#, r#"{"version":["#].iter().any(|known| start.starts_with(known))
}

pub(super) fn is_ubjson(bytes: &[u8]) -> bool {
    ubjson::is_object(bytes)
}

pub(super) fn read(
    content: Content<'_>,
    options: &Options,
    table: &dyn Preview,
) -> Result<Ensemble, ImportError> {
    if options.category_columns.is_some() {
        let reason = "only applies to LightGBM's models; leave it out".into();
        return Err(ImportError::Option { option: "--category-columns", reason });
    }
    let File { version, learner } = File::parse(content)?;
    let Learner { attributes, feature_names, gradient_booster, learner_model_param, objective } =
        learner;
    if let Some(targets @ 2..) = learner_model_param.get::<u32>("num_target")? {
        return Err(unsupported(format!("multiple outputs ({targets} targets)")));
    }
    let (saved, trees) = read_trees(&gradient_booster)?;
    let classes = learner_model_param.get("num_class")?.unwrap_or(1).max(1);
    let (link, bases) =
        link_and_bases(&objective.name, &learner_model_param, classes, trees.len())?;
    let best_round = attributes.get::<usize>("best_iteration")?.map(|best| best.saturating_add(1));
    let mut ensemble = Ensemble {
        columns: columns(feature_names, learner_model_param.require("num_feature")?)?,
        link,
        bases,
        classes: tree_classes(saved, classes)?,
        round_ends: round_ends(saved, &attributes, classes)?,
        best_round,
        is_averaged: false,
        trees,
        categories: Vec::new(),
        notes: Vec::new(),
    };
    if options.category_positions {
        return Ok(ensemble);
    }
    for (column, encoding) in saved.cats.enc.iter().enumerate().take(ensemble.columns.len()) {
        if let Some(categories) = categories(encoding, &ensemble.columns, column, table)? {
            ensemble.categories.push((column, categories));
        }
    }
    if let Some(column) = first_without_categories(&ensemble) {
        let column = ensemble.columns.name(column).into_owned();
        if version[..] < [3, 1][..] {
            return Err(ImportError::UnsavedCategories { column });
        }
        ensemble.notes.push(Note::CategoriesAreCodes { column });
    }
    Ok(ensemble)
}

fn columns(names: Vec<String>, count: usize) -> Result<Columns, ImportError> {
    match names.len() {
        0 if count > MAX_COLUMNS => Err(unsupported(format!("over {MAX_COLUMNS} columns"))),
        0 => Ok(Columns::unnamed(count)),
        named if named == count => Columns::named(names).map_err(ImportError::damaged),
        named => Err(ImportError::damaged(format!("it has {named} names for {count} features"))),
    }
}

/// The trees as they are saved, and as faultrank's.
fn read_trees(booster: &Booster) -> Result<(&Trees, Vec<Tree>), ImportError> {
    let saved = match (booster.name.as_str(), &booster.gbtree) {
        ("gbtree", _) => &booster.model,
        ("dart", Some(inner)) => &inner.model,
        (other, _) => return Err(unsupported(format!("the booster `{other:.40}`"))),
    };
    if saved.trees.iter().any(|tree| tree.has_vector_leaves()) {
        return Err(unsupported("vector leaves (`multi_output_tree`)"));
    }
    let count: usize = saved.gbtree_model_param.require("num_trees")?;
    let weights = booster.weight_drop.as_deref().or(saved.weight_drop.as_deref());
    if saved.trees.len() != count || weights.is_some_and(|all| all.len() != count) {
        return Err(ImportError::damaged(format!("it does not hold its {count} trees")));
    }
    let trees = saved.trees.iter().enumerate();
    let trees = trees.map(|(at, tree)| tree.read(at, weights.map_or(1.0, |all| all[at])));
    Ok((saved, trees.collect::<Result<_, _>>()?))
}

fn tree_classes(saved: &Trees, classes: usize) -> Result<Vec<usize>, ImportError> {
    let listed = &saved.tree_info;
    if classes == 1 {
        Ok(vec![0; saved.trees.len()])
    } else if listed.len() == saved.trees.len() && listed.iter().all(|&class| class < classes) {
        Ok(listed.clone())
    } else {
        Err(ImportError::damaged("`tree_info` does not give each tree a class"))
    }
}

/// The number of trees after each round. A round of a forest has many trees for each class.
fn round_ends(
    saved: &Trees,
    attributes: &Settings,
    classes: usize,
) -> Result<Vec<usize>, ImportError> {
    let count = saved.trees.len();
    if let [0, ends @ ..] = &saved.iteration_indptr[..] {
        if !ends.is_sorted() || ends.last().is_some_and(|&last| last != count) {
            return Err(ImportError::damaged("`iteration_indptr` does not fit the trees"));
        }
        return Ok(ends.to_vec());
    }
    let per_class = match saved.gbtree_model_param.get("num_parallel_tree")? {
        Some(stated) => stated,
        // Before release 1.6 the number is not saved. A round's trees are listed class by class.
        None if classes > 1 => saved.tree_info.iter().take_while(|&&class| class == 0).count(),
        None => {
            let best_trees: usize = attributes.get("best_ntree_limit")?.unwrap_or(0);
            let best_round: usize = attributes.get("best_iteration")?.unwrap_or(usize::MAX);
            best_trees / best_round.saturating_add(1)
        }
    };
    let per_round = per_class.max(1).saturating_mul(classes);
    Ok((1..=count.div_ceil(per_round))
        .map(|round| count.min(round.saturating_mul(per_round)))
        .collect())
}

/// How scores become probabilities, and where each class's score starts.
fn link_and_bases(
    objective: &str,
    settings: &Settings,
    classes: usize,
    trees: usize,
) -> Result<(ClassLink, Vec<f64>), ImportError> {
    // `base_score` is stored on the scale of predictions, which depends on the objective.
    let (link, to_raw): (_, fn(f32) -> f32) = match objective {
        "binary:logistic" | "reg:logistic" => (ClassLink::Each(Link::LOG_ODDS), log_odds),
        "binary:logitraw" => (ClassLink::Each(Link::LOG_ODDS), f32::from),
        "multi:softprob" | "multi:softmax" => (ClassLink::Softmax { slope: 1.0 }, f32::from),
        "count:poisson" | "reg:gamma" | "reg:tweedie" | "survival:cox" | "survival:aft" => {
            (ClassLink::Each(Link::None), f32::ln)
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
        | "reg:quantileerror" => (ClassLink::Each(Link::None), f32::from),
        other => return Err(unsupported(format!("the objective `{other:.40}`"))),
    };
    let stored: Vec<f32> = settings.list("base_score")?;
    let bases: Vec<f64> = stored.into_iter().map(|base| to_raw(base).into()).collect();
    match bases[..] {
        _ if bases.len() == classes => Ok((link, bases)),
        // Before release 3.1, all classes share one. Each class has a tree, which bounds their number.
        [shared] if classes <= trees => Ok((link, vec![shared; classes])),
        _ => Err(ImportError::damaged(format!(
            "`base_score` and the trees do not fit {classes} classes"
        ))),
    }
}

/// In XGBoost's own arithmetic. It keeps 0 and 1, from labels of only one class, off the infinities.
fn log_odds(probability: f32) -> f32 {
    const MARGIN: f32 = 1e-6;
    match probability {
        0.0..=1.0 => -(1.0 / probability.clamp(MARGIN, 1.0 - MARGIN) - 1.0).ln(),
        _ => f32::NAN,
    }
}

/// A column's saved categories; `None` if it has none.
fn categories(
    encoding: &Encoding,
    columns: &Columns,
    column: usize,
    table: &dyn Preview,
) -> Result<Option<SavedCategories>, ImportError> {
    if encoding.r#type.is_some() {
        let numbers = Categories::numbers(encoding.values.iter().map(ToString::to_string))
            .map_err(ImportError::damaged)?;
        return Ok(Some(SavedCategories::new(numbers)));
    }
    if encoding.offsets.len() < 2 {
        return Ok(None);
    }
    let garbled = || ImportError::GarbledCategories { column: columns.name(column).into() };
    let bytes: Vec<u8> =
        encoding.values.iter().map(|byte| byte.as_i64().unwrap_or(-1) as u8).collect();
    if !encoding.offsets.is_sorted() || encoding.offsets.last() > Some(&bytes.len()) {
        return Err(ImportError::damaged("the `offsets` of some categories do not fit their text"));
    }
    let names = encoding.offsets.windows(2).map(|ends| str::from_utf8(&bytes[ends[0]..ends[1]]));
    let names: Vec<&str> = names.collect::<Result<_, _>>().map_err(|_| garbled())?;
    let categories = Categories::texts(names).map_err(|_| garbled())?;
    // From pandas, XGBoost counts characters where it should count bytes, which cuts and shifts the
    // names and can still leave valid text. A name that the table has too shows that all is well.
    let is_intact = |name: &String| !name.is_ascii() && categories.code(name).is_some();
    if !bytes.is_ascii() && !table.distinct_values(columns, column).iter().any(is_intact) {
        return Err(garbled());
    }
    Ok(Some(SavedCategories::new(categories)))
}

/// The first column that has a categorical split but no saved categories.
fn first_without_categories(ensemble: &Ensemble) -> Option<usize> {
    let has_saved =
        |column| ensemble.categories.binary_search_by_key(&column, |&(at, _)| at).is_ok();
    let splits = ensemble.trees.iter().flat_map(Tree::splits).map(|(split, _)| split);
    let categorical = splits.filter(|split| matches!(split.rule, Rule::OneOf(_)));
    categorical
        .map(|split| split.column)
        .filter(|&column| column < ensemble.columns.len() && !has_saved(column))
        .min()
}
