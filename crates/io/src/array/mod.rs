//! Arrays: NumPy's `.npy` and `.npz`, and safetensors.

pub(crate) mod column;
mod member;
pub(crate) mod npy;
pub(crate) mod npz;
mod on_disk;
pub(crate) mod safetensors;
mod values;

pub(crate) use member::Member;
pub(crate) use on_disk::OnDiskMatrix;
pub(crate) use values::Array;
