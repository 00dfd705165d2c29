//! Count matrices with their barcodes and features, from Cell Ranger and the pipelines that follow its layout.

mod companions;
mod droplets;
mod features;
mod folder;
mod h5;
mod list;

pub(crate) use companions::{Companions, companion_files};
pub(crate) use folder::{find_matrix, is_matrix};
pub(crate) use h5::open_h5;
