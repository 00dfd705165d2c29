//! What every format builds on. Nothing here reads or writes any one of them.

pub(crate) mod access;
pub(crate) mod atomic;
pub(crate) mod atomic_folder;
pub(crate) mod channels;
pub(crate) mod column;
pub(crate) mod dataset;
pub(crate) mod decode;
pub(crate) mod error;
pub(crate) mod folder;
pub(crate) mod gathered;
pub(crate) mod genes;
pub(crate) mod identity;
pub(crate) mod indicators;
pub mod limits;
pub(crate) mod names;
pub(crate) mod options;
pub(crate) mod origin;
pub(crate) mod records;
pub(crate) mod roles;
pub(crate) mod scalar;
pub(crate) mod select;
pub(crate) mod source;
pub(crate) mod stack;
pub(crate) mod stamp;
pub(crate) mod stream;
pub(crate) mod text;
pub(crate) mod triplets;
pub(crate) mod values;
pub(crate) mod vectors;

pub use access::Access;
pub use atomic::AtomicFile;
pub use column::Column;
pub use dataset::{Content, Dataset, Format, Orientation, Part};
pub use error::{Error, Result};
pub use options::{ChooseMatrix, ReadOptions};
pub use values::{Categories, Values};
