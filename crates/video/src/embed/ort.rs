//! ONNX Runtime, loaded from its shared library.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ort::environment::Environment;
use ort::session::Session;
use ort::value::TensorRef;

use super::session;

/// Loads the library by hand, since ort panics if its own attempt fails.
pub(super) fn environment() -> Result<Environment, String> {
    static ENVIRONMENT: OnceLock<Result<Environment, String>> = OnceLock::new();
    let load = || {
        let usual = || format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}").into();
        let library = ort::init_from(std::env::var_os("ORT_DYLIB_PATH").unwrap_or_else(usual));
        let builder = library.map_err(|error| error.to_string())?;
        builder.with_telemetry(false).build().map_err(|error| error.to_string())
    };
    ENVIRONMENT.get_or_init(load).clone()
}

/// A session serves one run at a time, so there are as many as there have been runs at once.
pub(super) struct Sessions {
    model: Vec<u8>,
    idle: Mutex<Vec<Session>>,
}

impl Sessions {
    pub(super) fn new(model: Vec<u8>) -> Result<Self, String> {
        Ok(Self { idle: Mutex::new(vec![open(&model)?]), model })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Session>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl session::Session for Sessions {
    fn input_shape(&self) -> Option<Vec<Option<usize>>> {
        let idle = self.idle();
        let [input] = idle.first()?.inputs() else { return None };
        Some(input.dtype().tensor_shape()?.iter().map(|&size| size.try_into().ok()).collect())
    }

    fn run(&self, shape: [usize; 4], input: &[f32]) -> Result<(usize, Vec<f32>), String> {
        let idle = self.idle().pop();
        let mut session = idle.map_or_else(|| open(&self.model), Ok)?;
        let output = first_output(&mut session, shape, input).map_err(|error| error.to_string());
        self.idle().push(session);
        output
    }
}

fn open(model: &[u8]) -> Result<Session, String> {
    let environment = environment()?;
    let open = || Session::builder(&environment)?.with_intra_threads(1)?.commit_from_memory(model);
    open().map_err(|error: ort::Error| error.to_string())
}

fn first_output(
    session: &mut Session,
    shape: [usize; 4],
    input: &[f32],
) -> ort::Result<(usize, Vec<f32>)> {
    let outputs = session.run(ort::inputs![TensorRef::from_array_view((shape, input))?])?;
    let Some(output) = outputs.values().next() else { return Ok((0, Vec::new())) };
    let (shape, values) = output.try_extract_tensor::<f32>()?;
    Ok((shape.first().map_or(0, |&rows| rows as usize), values.to_vec()))
}
