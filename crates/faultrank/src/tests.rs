//! `?` takes each of our errors into [`Error`].

use std::path::Path;

use crate::{Cancelled, Error, explain, history, inputs, isonoise, rankers, stats, uncertainty};

/// The name of an error type, and of its crate. It compiles only if `?` converts the type.
fn convertible<E: std::error::Error + Into<Error>>() -> &'static str {
    std::any::type_name::<E>()
}

fn convertible_errors() -> Vec<&'static str> {
    vec![
        convertible::<Error>(),
        convertible::<Cancelled>(),
        convertible::<explain::Error>(),
        convertible::<history::Error>(),
        convertible::<inputs::Error>(),
        convertible::<inputs::audit::Error>(),
        convertible::<isonoise::Error>(),
        convertible::<rankers::LoadError>(),
        convertible::<rankers::ModelError>(),
        convertible::<rankers::SettingsError>(),
        convertible::<rankers::adapters::LinfaError>(),
        convertible::<rankers::adapters::MissingValue>(),
        convertible::<rankers::import::ImportError>(),
        convertible::<stats::Error>(),
        convertible::<stats::Undefined>(),
        convertible::<uncertainty::Error>(),
        #[cfg(feature = "tables")]
        convertible::<crate::tables::Error>(),
        #[cfg(feature = "io")]
        convertible::<crate::io::suite::RunError>(),
        #[cfg(feature = "io")]
        convertible::<crate::ci::Error>(),
        #[cfg(feature = "io")]
        convertible::<crate::ci::HandOverError>(),
        #[cfg(feature = "video")]
        convertible::<crate::video::Error>(),
    ]
}

/// The public types below a folder of sources that derive `thiserror::Error`.
fn count_public_errors(folder: &Path) -> usize {
    let mut count = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            count += count_public_errors(&path);
            continue;
        }
        let source = std::fs::read_to_string(path).unwrap_or_default();
        for after_derive in source.split("thiserror::Error)]").skip(1) {
            let item = after_derive
                .lines()
                .find(|line| line.contains("enum ") || line.contains("struct "));
            count += usize::from(item.is_some_and(|line| line.starts_with("pub ")));
        }
    }
    count
}

#[test]
fn every_public_error_converts() {
    let mut crates =
        vec!["core", "explain", "history", "inputs", "isonoise", "rankers", "stats", "uncertainty"];
    crates.extend(cfg!(feature = "tables").then_some("tables"));
    crates.extend(cfg!(feature = "io").then_some(["io", "ci"]).into_iter().flatten());
    crates.extend(cfg!(feature = "video").then_some("video"));
    for name in crates {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
        let prefix = format!("faultrank_{name}::");
        let listed = convertible_errors().iter().filter(|path| path.starts_with(&prefix)).count();
        assert_eq!(listed, count_public_errors(&sources), "list each error of {name} above");
    }
}

#[test]
fn a_converted_error_keeps_its_message_and_its_type() {
    let original = stats::apfd(&[false, false], &[0.1, 0.2]).unwrap_err();
    let converted = Error::from(original);
    assert_eq!(converted.to_string(), original.to_string());
    assert_eq!(converted.downcast_ref::<stats::Error>(), Some(&original));
    assert!(!converted.is_cancelled());
}

#[test]
fn a_cancellation_stays_one() {
    let converted: Vec<Error> = vec![
        explain::Error::from(Cancelled).into(),
        history::Error::from(Cancelled).into(),
        inputs::Error::from(explain::Error::from(Cancelled)).into(),
        inputs::audit::Error::from(Cancelled).into(),
        isonoise::Error::custom(Cancelled).into(),
        rankers::adapters::LinfaError::from(Error::from(Cancelled)).into(),
        #[cfg(feature = "tables")]
        crate::tables::Place::file("a.csv").content(Cancelled).into(),
        #[cfg(feature = "io")]
        crate::ci::Error::from(history::Error::from(Cancelled)).into(),
        #[cfg(feature = "video")]
        crate::video::Error::from(Cancelled).into(),
    ];
    assert!(converted.iter().all(Error::is_cancelled));
}
