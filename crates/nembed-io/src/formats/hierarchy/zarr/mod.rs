//! Zarr folders of versions 2 and 3. No other module knows the zarr library.

mod entries;
mod read;
mod write;

pub(crate) use entries::own_entries;
pub(crate) use read::{Folder, is_zarr};
pub(crate) use write::Writer;
