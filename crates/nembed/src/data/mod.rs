//! Dense and sparse matrices that own or borrow their values. Samples are rows.

mod blocks;
mod bounds;
mod columns;
mod csr;
mod dense;
mod matrix;
mod source;
mod stack;
#[cfg(test)]
mod tests;

pub use blocks::Blocks;
pub(crate) use blocks::for_each_block;
pub use bounds::MAX_SIDE;
pub(crate) use bounds::check_rows;
pub(crate) use columns::Occupied;
pub use csr::Csr;
pub(crate) use csr::by_rows;
pub use dense::Dense;
pub use matrix::{BLOCK_VALUES, Data, Matrix};
pub use source::Source;
pub use stack::Stack;

/// A map: one row of coordinates per sample.
pub type Map = Dense<'static>;
