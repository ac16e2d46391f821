//! Running an ONNX model. Each run takes one thread: clips share the cores better than layers do,
//! and the sums then keep one order.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rten::{Dimension, ModelOptions, RunOptions, ThreadPool, ValueView};

use super::session::Session;
use crate::Error;

/// What runs a [`Network`](crate::Network). It parses from `rten`, `ort` or `ort-int8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// rten, which is pure Rust.
    #[default]
    Rten,
    /// ONNX Runtime, with a copy of the model for each thread. It needs the `ort` feature, and the
    /// shared library that `ORT_DYLIB_PATH` names or the system finds.
    Ort,
    /// As [`Ort`](Self::Ort), with a ResNet's products in 8 bits: the fastest, and approximate.
    OrtInt8,
}

impl Engine {
    /// Fails early if the engine cannot be used.
    pub(super) fn prepare(self) -> Result<(), Error> {
        match self {
            Self::Rten => Ok(()),
            #[cfg(feature = "ort")]
            _ => {
                super::ort::environment().map(drop).map_err(|reason| Error::OnnxRuntime { reason })
            }
            #[cfg(not(feature = "ort"))]
            _ => Err(Error::NoOnnxRuntime),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rten => "rten",
            Self::Ort => "ort",
            Self::OrtInt8 => "ort-int8",
        })
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_meant = |engine: &Self| text.eq_ignore_ascii_case(&engine.to_string());
        [Self::Rten, Self::Ort, Self::OrtInt8].into_iter().find(is_meant).ok_or_else(|| {
            Error::Parse { found: text.into(), expected: "an engine: choose rten, ort or ort-int8" }
        })
    }
}

/// A session that is checked to take frames and give a row for each.
pub(super) struct Runner {
    session: Box<dyn Session>,
    /// The number of frames, channels, rows and columns, where the model fixes them.
    pub(super) fixed_input: [Option<usize>; 4],
}

impl Runner {
    pub(super) fn new(engine: Engine, model: Vec<u8>) -> Result<Self, String> {
        let session: Box<dyn Session> = match engine {
            #[cfg(feature = "ort")]
            Engine::Ort | Engine::OrtInt8 => Box::new(super::ort::Sessions::new(model)?),
            _ => {
                let model = ModelOptions::with_all_ops().prepack_weights(true).load(model);
                Box::new(model.map_err(|error| error.to_string())?)
            }
        };
        match session.input_shape().as_deref() {
            Some(&[frames @ (None | Some(1..=1024)), None | Some(3), height, width]) => {
                Ok(Self { session, fixed_input: [frames, Some(3), height, width] })
            }
            _ => Err("it must have one input, of the shape [frames, 3, height, width]".into()),
        }
    }

    pub(super) fn run(&self, shape: [usize; 4], input: &[f32]) -> Result<Vec<f32>, String> {
        match self.session.run(shape, input)? {
            (rows, values) if rows == shape[0] && !values.is_empty() => Ok(values),
            _ => Err("its first output must have a row for each frame".into()),
        }
    }
}

impl Session for rten::Model {
    fn input_shape(&self) -> Option<Vec<Option<usize>>> {
        let fixed = |dimension| match dimension {
            Dimension::Fixed(size) => Some(size),
            Dimension::Symbolic(_) => None,
        };
        let shape = self.input_shape(0).filter(|_| self.input_ids().len() == 1)?;
        Some(shape.into_iter().map(fixed).collect())
    }

    fn run(&self, shape: [usize; 4], input: &[f32]) -> Result<(usize, Vec<f32>), String> {
        thread_local! {
            static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
        }
        let options = RunOptions::default().with_thread_pool(Some(POOL.with(Arc::clone)));
        let input = ValueView::from_shape(shape, input).map_err(|error| error.to_string())?;
        let output =
            self.run_one(input.into(), Some(options)).map_err(|error| error.to_string())?;
        let output = output.into_tensor::<f32>().ok_or("its first output must be float32")?;
        let rows = rten_tensor::Layout::shape(&output).first().copied().unwrap_or(0);
        Ok((rows, output.into_data()))
    }
}
