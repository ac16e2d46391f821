//! LightGBM's models.

mod pandas;
mod text;
mod trees;

use faultrank_core::Columns;

use self::text::{File, Section};
use self::trees::read_tree;
use super::ensemble::{ClassLink, Ensemble};
use super::error::ImportError;
use super::options::{Options, Preview};
use crate::Link;

pub(super) fn is_model(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|first| first.trim_end() == "tree")
}

pub(super) fn read(
    text: &str,
    options: &Options,
    table: &dyn Preview,
) -> Result<Ensemble, ImportError> {
    if options.missing.is_some() {
        let reason = "only applies to XGBoost's models; leave it out".into();
        return Err(ImportError::Option { option: "--missing", reason });
    }
    let file = File::parse(text)?;
    let (header, count) = (&file.header, file.trees.len());
    check_version(header)?;
    if header.get("tree_sizes").is_some() {
        header.list::<u64>("tree_sizes", count)?;
    }
    // Each round has a tree for each class, in order.
    let classes = header.count("num_class")?;
    if classes == 0 || classes > count.max(1) || count % classes != 0 {
        return Err(header.fault("num_class", "does not fit the number of trees"));
    }
    let trees = file.trees.iter().enumerate().map(|(number, tree)| read_tree(number, tree));
    let trees = trees.collect::<Result<_, _>>()?;
    let columns = columns(header)?;
    let categories = match options.category_positions {
        true => Vec::new(),
        false => pandas::categories(&file, &columns, options.category_columns.as_deref(), table)?,
    };
    Ok(Ensemble {
        columns,
        link: link(header)?,
        bases: vec![0.0; classes],
        trees,
        classes: (0..count).map(|tree| tree % classes).collect(),
        round_ends: (classes..=count).step_by(classes).collect(),
        // LightGBM saves only the trees up to its best round.
        best_round: None,
        is_averaged: header.get("average_output").is_some(),
        categories,
        notes: Vec::new(),
    })
}

fn check_version(header: &Section<'_>) -> Result<(), ImportError> {
    match header.get("version").ok_or_else(|| header.fault("version", "is missing"))? {
        "v2" | "v3" | "v4" => Ok(()),
        found => {
            Err(ImportError::Version { tool: "LightGBM", found: found.into(), known: "v2 to v4" })
        }
    }
}

fn columns(header: &Section<'_>) -> Result<Columns, ImportError> {
    let names: Vec<String> = header.list("feature_names", header.count("max_feature_idx")? + 1)?;
    if names.iter().enumerate().all(|(column, name)| *name == format!("Column_{column}")) {
        return Ok(Columns::unnamed(names.len()));
    }
    Columns::named(names).map_err(ImportError::damaged)
}

fn link(header: &Section<'_>) -> Result<ClassLink, ImportError> {
    let mut words = header.words("objective");
    Ok(match words.next() {
        Some("binary" | "multiclassova") => {
            let slope = words
                .find_map(|word| word.strip_prefix("sigmoid:")?.parse().ok())
                .filter(|slope: &f64| slope.is_finite() && *slope > 0.0)
                .ok_or_else(|| header.fault("objective", "lacks a positive `sigmoid`"))?;
            ClassLink::Each(Link::Sigmoid { slope })
        }
        Some("cross_entropy" | "xentropy") => ClassLink::Each(Link::LOG_ODDS),
        Some("multiclass") => ClassLink::Softmax { slope: 1.0 },
        _ => ClassLink::Each(Link::None),
    })
}
