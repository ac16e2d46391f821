//! Models trained by LightGBM and XGBoost.
//!
//! An imported [`Model`] gives its tool's *raw* score (`raw_score=True`, `output_margin=True`), and
//! its [`Link`](crate::Link) gives the tool's probability. A model that was trained without feature
//! names has unnamed columns, which go by position.
//!
//! [`read`] takes any file, multiclass ones included. [`any`], [`lightgbm()`] and [`xgboost()`] are
//! short ways to the one model in a text file.
//!
//! A data frame's categories are matched by value. Those that are whole numbers from 0 up leave
//! their column numeric; any others make it [categorical](faultrank_core::Categories).

mod assemble;
mod categories;
mod ensemble;
mod error;
mod imported;
mod lightgbm;
mod note;
mod options;
mod xgboost;

pub use self::error::ImportError;
pub use self::imported::Imported;
pub use self::note::Note;
pub use self::options::{Options, Preview, Rounds};
use self::xgboost::Content;
use crate::{LoadError, Model};

const ANY_MODEL: &str =
    "a model saved by faultrank, by LightGBM as text or by XGBoost as JSON or UBJSON";

/// Reads a file of LightGBM 2 to 4, XGBoost 1 to 3 or faultrank, whichever it is.
///
/// `table` is the table that the model will score, or `&()`. It settles what the file leaves open
/// about its categories.
///
/// The score of a LightGBM forest (`boosting=rf`) is the sum of its trees, as its raw score is.
/// LightGBM saves a space in a feature's name as `_`. Rows reach the same leaves as in XGBoost, but
/// scores differ by its rounding, since it adds in single precision.
///
/// # Errors
/// If the file is of another kind, cut off or damaged, or an option does not apply. If the model has
/// linear trees, `gblinear`, several targets, vector leaves or an unknown objective. If its
/// categories cannot be matched with certainty.
pub fn read(bytes: &[u8], options: &Options, table: &dyn Preview) -> Result<Imported, ImportError> {
    if xgboost::is_ubjson(bytes) {
        return Imported::new(xgboost::read(Content::Ubjson(bytes), options, table)?, options);
    }
    let text = without_bom(str::from_utf8(bytes).map_err(|_| unrecognised(bytes))?);
    if lightgbm::is_model(text) {
        return Imported::new(lightgbm::read(text, options, table)?, options);
    }
    if xgboost::is_json(text) {
        return Imported::new(xgboost::read(Content::Json(text), options, table)?, options);
    }
    let model = Model::from_json(text).map_err(|error| match error {
        LoadError::Foreign { found: None, .. } => unrecognised(bytes),
        other => other.into(),
    })?;
    check_none_given(options)?;
    Ok(model.into())
}

/// Reads the one model in a text of LightGBM, XGBoost or faultrank, with the default [`Options`].
///
/// # Errors
/// As [`read`], or if the model is multiclass.
pub fn any(text: &str) -> Result<Model, ImportError> {
    read(text.as_bytes(), &Options::default(), &())?.into_model()
}

/// Reads the text that LightGBM writes with `save_model`.
///
/// # Errors
/// As [`any`], or if the text is another tool's.
pub fn lightgbm(text: &str) -> Result<Model, ImportError> {
    match lightgbm::is_model(without_bom(text)) {
        true => any(text),
        false => Err(ImportError::Foreign { expected: "a LightGBM text model" }),
    }
}

/// Reads the JSON that XGBoost writes with `save_model("name.json")`.
///
/// # Errors
/// As [`any`], or if the text is another tool's.
pub fn xgboost(text: &str) -> Result<Model, ImportError> {
    match xgboost::is_json(without_bom(text)) {
        true => any(text),
        false => Err(ImportError::Foreign { expected: "an XGBoost JSON model" }),
    }
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The error for a file that no reader takes, naming what it is where its first bytes tell.
fn unrecognised(bytes: &[u8]) -> ImportError {
    match bytes {
        [0x80, ..] => ImportError::OtherEncoding { what: "a pickle" },
        [b'b', b'i', b'n', b'f', ..] => {
            ImportError::OtherEncoding { what: "XGBoost's old binary format" }
        }
        _ => ImportError::Foreign { expected: ANY_MODEL },
    }
}

/// faultrank's own files leave nothing open.
fn check_none_given(options: &Options) -> Result<(), ImportError> {
    let Options { rounds, missing, category_positions, category_columns } = options;
    let given = [
        ("--rounds", matches!(rounds, Rounds::First(_))),
        ("--missing", missing.is_some()),
        ("--category-positions", *category_positions),
        ("--category-columns", category_columns.is_some()),
    ];
    match given.into_iter().find(|&(_, is_given)| is_given) {
        Some((option, _)) => {
            let reason = "only applies to imported models; leave it out".into();
            Err(ImportError::Option { option, reason })
        }
        None => Ok(()),
    }
}
