//! Sets of labels whose errors are known.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use faultrank_core::{Features, Silent};
use faultrank_inputs::audit::{Audit, Settings, Sources, Verdict, find};
use faultrank_inputs::{Inputs, Labels};
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;
use npyz::NpyFile;

pub(crate) const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");

pub(crate) struct Set {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
    pub(crate) probabilities: Array2<f32>,
    pub(crate) embeddings: Option<Array2<f32>>,
    pub(crate) labels: Labels,
    /// A careful reviewer's answer for each row.
    pub(crate) truth: Vec<Verdict>,
    pub(crate) wrong: Vec<bool>,
}

impl Set {
    /// Every set under `labels/`, by name.
    pub(crate) fn all() -> Result<Vec<Self>> {
        let mut folders = Vec::new();
        for entry in std::fs::read_dir(faultrank_bench::data("labels")?)? {
            folders.push(entry?.path());
        }
        folders.sort();
        folders.iter().filter(|path| path.is_dir()).map(|path| Self::read(path)).collect()
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let optional = |name: &str| Some(folder.join(name)).filter(|path| path.exists());
        let probabilities = matrix(&folder.join("probabilities.npy"))?;
        let given = classes(&folder.join("given.npy"))?;
        let truth: Vec<Verdict> = match optional("truth.npy") {
            Some(path) => classes(&path)?.into_iter().map(Verdict::Class).collect(),
            None => {
                let pairs = classes(&folder.join("wrong.npy"))?.into_iter().zip(&given);
                let verdict = |(wrong, &given)| match wrong {
                    0 => Verdict::Class(given),
                    _ => Verdict::NoClass,
                };
                pairs.map(verdict).collect()
            }
        };
        Ok(Self {
            name: folder.file_name().context("a folder's name")?.to_string_lossy().into(),
            folder: folder.into(),
            embeddings: optional("embeddings.npy").map(|path| matrix(&path)).transpose()?,
            wrong: truth.iter().zip(&given).map(|(&t, &y)| t != Verdict::Class(y)).collect(),
            labels: Labels::from_indices(given, probabilities.ncols())?,
            probabilities,
            truth,
        })
    }

    /// The data that the set was made from, such as `cifar10`, which related sets share.
    pub(crate) fn source(&self) -> &str {
        match self.name.split('-').nth(1).unwrap_or(&self.name) {
            "cifar10h" | "cifar10n" => "cifar10",
            "hausa" | "yoruba" => "hausa, yoruba",
            source => source,
        }
    }

    pub(crate) fn wrong_count(&self) -> usize {
        self.wrong.iter().filter(|&&wrong| wrong).count()
    }

    /// Checks the arrays, as a caller must, and audits the labels.
    pub(crate) fn audit(&self, labels: &Labels, settings: &Settings) -> Result<Audit> {
        let mut inputs = Inputs::new(Probabilities::new(&self.probabilities)?);
        if let Some(embeddings) = &self.embeddings {
            inputs = inputs.with_embeddings(Features::unnamed(embeddings)?)?;
        }
        Ok(find(&Sources::new(&inputs), labels, settings, &Silent)?)
    }

    /// The same without the outputs, if there are embeddings.
    pub(crate) fn audit_by_embeddings(&self) -> Result<Option<Audit>> {
        let Some(embeddings) = &self.embeddings else { return Ok(None) };
        let embeddings = Features::unnamed(embeddings)?;
        let classes = faultrank_core::Columns::unnamed(self.probabilities.ncols());
        let sources =
            Sources::without_outputs(embeddings.rows(), classes).with_embeddings(&embeddings)?;
        Ok(Some(find(&sources, &self.labels, &Settings::default(), &Silent)?))
    }

    /// An audit's average precision and F1.
    pub(crate) fn measure(&self, audit: &Audit) -> Result<[f64; 2]> {
        let mut scores = vec![0.0; self.wrong.len()];
        let mut flags = vec![false; self.wrong.len()];
        for suspect in audit.suspects() {
            scores[suspect.row] = suspect.score;
            flags[suspect.row] = suspect.flagged;
        }
        Ok([faultrank_stats::average_precision(&self.wrong, &scores)?, self.f1(&flags)])
    }

    pub(crate) fn f1(&self, flags: &[bool]) -> f64 {
        let flagged = flags.iter().filter(|&&flag| flag).count();
        let found = flags.iter().zip(&self.wrong).filter(|&(&flag, &wrong)| flag && wrong).count();
        2.0 * found as f64 / (flagged + self.wrong_count()) as f64
    }
}

fn open(path: &Path) -> Result<(String, NpyFile<BufReader<File>>)> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let file = NpyFile::new(BufReader::new(file))?;
    Ok((file.dtype().descr().trim_matches(['\'', '<', '|']).to_owned(), file))
}

fn matrix(path: &Path) -> Result<Array2<f32>> {
    use ndarray::ShapeBuilder;
    let (kind, file) = open(path)?;
    let shape = (file.shape()[0] as usize, file.shape()[1] as usize);
    let shape = shape.set_f(file.order() == npyz::Order::Fortran);
    let values = match kind.as_str() {
        "f2" => file.into_vec::<npyz::half::f16>()?.into_iter().map(f32::from).collect(),
        "f4" => file.into_vec()?,
        _ => bail!("{} holds {kind}, not f16 or f32", path.display()),
    };
    Ok(Array2::from_shape_vec(shape, values)?)
}

fn classes(path: &Path) -> Result<Vec<usize>> {
    let (kind, file) = open(path)?;
    Ok(match kind.as_str() {
        "b1" => file.into_vec::<bool>()?.into_iter().map(usize::from).collect(),
        "u1" => file.into_vec::<u8>()?.into_iter().map(usize::from).collect(),
        "i1" => file.into_vec::<i8>()?.into_iter().map(|class| class as usize).collect(),
        "i8" => file.into_vec::<i64>()?.into_iter().map(|class| class as usize).collect(),
        _ => bail!("{} holds {kind}, not small whole numbers", path.display()),
    })
}
