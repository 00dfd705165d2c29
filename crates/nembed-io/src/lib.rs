//! The files that users have, read into [`nembed::Data`], and maps written back out.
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

mod column;
mod dataset;
mod error;
mod fcs;
mod hdf5;
mod labels;
pub mod limits;
mod mtx;
mod npy;
mod npz;
mod options;
mod output;
mod parquet;
mod read;
mod roles;
mod scalar;
mod select;
mod source;
mod stack;
mod stream;
mod table;
mod tenx;
mod text;
mod triplets;

pub use column::{Column, Values};
pub use dataset::{Content, Dataset, Format, Orientation};
pub use error::{Error, Result};
pub use labels::read_labels;
pub use options::ReadOptions;
pub use output::{
    AtomicFile, MapWriter, check_map_output, check_output, remove_unfinished_files, write_atomic, write_map,
    write_table,
};
pub use read::{read, read_chunks, read_from, read_map};
