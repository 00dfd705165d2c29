//! HDF5 files. No other module knows the HDF5 library.

mod read;
mod write;

pub(crate) use read::{File, is_hdf5};
pub(crate) use write::Writer;
