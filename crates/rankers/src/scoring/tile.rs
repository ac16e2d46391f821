//! The bytes that a tile of rows is reduced to, and how a split reads them.

/// The rows scored together.
pub(super) const TILE: usize = 512;

/// One byte for each row of a tile.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Codes(pub(super) [u8; TILE]);

impl Codes {
    pub(super) const ZERO: Self = Self([0; TILE]);
}

/// A split in terms of bytes: a row goes right if its byte in `codes`, masked, is above `limit`.
///
/// A numeric split compares the whole byte. A categorical one owns a single bit of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub(super) codes: u32,
    pub(super) mask: u8,
    pub(super) limit: u8,
}
