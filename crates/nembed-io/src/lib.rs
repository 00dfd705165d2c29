//! The files that users have, read into [`nembed::Blocks`], and maps written back out.
//!
//! ```no_run
//! use std::path::Path;
//! use nembed_io::{ReadOptions, check_map_output, read, write_map};
//!
//! let (inputs, output) = (["filtered_feature_bc_matrix"], Path::new("map.csv"));
//! check_map_output(output, &inputs)?;
//! let dataset = read(&inputs, &ReadOptions::default())?;
//! let map = nembed::Map::zeros(dataset.data.rows(), 2);
//! write_map(Some(output), "psne", &map, &dataset, &[])?;
//! # Ok::<(), nembed_io::Error>(())
//! ```
//!
//! An input's format is told from its content, and an output's from its extension. Text is parsed on the
//! rayon pool that the call is made in.

mod base;
mod formats;
mod inputs;
mod read;
mod write;

pub use base::atomic::{AtomicFile, remove_unfinished_files, write_atomic, write_atomic_with};
pub use base::collector::Collector;
pub use base::control_features::control_features;
pub use base::genes::{GENE_COLUMNS, gene_names};
pub use base::identity::is_same_file;
pub use base::turning::Transposer;
pub use base::{
    Access, Categories, ChooseMatrix, Column, Content, Dataset, Error, Format, Orientation, Part, Progress,
    ReadOptions, Result, Values, limits,
};
pub use inputs::{check_output, spare_inputs};
pub use read::{
    Table, TableColumn, larger_chunks, read, read_chunks, read_columns, read_from, read_map, read_table,
};
pub use write::{
    MapWriter, check_map_output, check_map_samples, write_fcs_with_markers, write_map, write_map_with,
    write_table,
};

/// An AnnData's keys and maps as plain values, and what is stored beside a map.
pub mod anndata {
    pub use crate::formats::anndata::{
        Change, Companion, Destination, Entry, MapKeys, Outline, Slot, StoredMap, feature_list,
    };
}
