//! Arrays: NumPy's `.npy` and `.npz`, and safetensors.

pub(crate) mod column;
mod member;
pub(crate) mod npy;
pub(crate) mod npz;
pub(crate) mod safetensors;
mod values;

pub(crate) use member::Member;
pub(crate) use values::Array;
