//! AnnData from version 0.5 on, as h5ad or zarr, and the AnnData of a MuData's modalities.

mod elements;
mod mudata;
mod output;
mod read;
mod write;

pub(crate) use output::{Output, check_inputs, is_in_place, plan};
pub(crate) use read::{format_of, open};
