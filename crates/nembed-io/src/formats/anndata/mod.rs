//! AnnData from version 0.5 on, as h5ad or zarr, and the AnnData of a MuData's modalities.

mod elements;
mod maps;
mod mudata;
mod outline;
mod output;
mod plain;
mod read;
mod write;

pub use maps::{MapKeys, StoredMap};
pub use outline::{Change, Entry, Outline, Slot, feature_list};
pub(crate) use output::{Output, check_inputs, is_in_place, plan};
pub(crate) use read::{format_of, open};
pub(crate) use write::Whole;
pub use write::{Companion, Destination};
