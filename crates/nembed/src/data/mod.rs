//! Dense and sparse matrices that own or borrow their values. Samples are rows.

mod bounds;
mod columns;
mod csr;
mod dense;
mod matrix;

pub use bounds::MAX_SIDE;
pub(crate) use bounds::check_rows;
pub(crate) use columns::Occupied;
pub use csr::Csr;
pub(crate) use csr::by_rows;
pub use dense::Dense;
pub use matrix::{Data, Matrix};

/// A map: one row of coordinates per sample.
pub type Map = Dense<'static>;
