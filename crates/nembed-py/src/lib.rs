//! `nembed._core`: arrays and options in, arrays and JSON results out. `python/nembed` is the interface.

mod analysis;
mod anndata;
mod arrays;
mod batches;
mod blocks;
mod clusters;
mod error;
mod files;
mod frame;
mod input;
mod labels;
mod markers;
mod model;
mod picture;
mod settings;
mod watch;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: nembed_front::Allocator = nembed_front::Allocator;

#[pymodule]
mod _core {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::analysis::{compare, neighbors, quality, reproducibility};
    #[pymodule_export]
    use crate::anndata::{Job, Query, counts_layer};
    #[pymodule_export]
    use crate::batches::{batch_columns, join_sheet, latent, notice_erased};
    #[pymodule_export]
    use crate::blocks::{Blocks, Space};
    #[pymodule_export]
    use crate::clusters::{ClusterProfiles, Clustering};
    #[pymodule_export]
    use crate::frame::Frame;
    #[pymodule_export]
    use crate::input::{digest, genes, join, measured, read_frame};
    #[pymodule_export]
    use crate::markers::explain;
    #[pymodule_export]
    use crate::model::{Model, fit};
    #[pymodule_export]
    use crate::picture::{check_scene, draw};
    #[pymodule_export]
    use crate::settings::{needs_non_negative, parameters, takes_counts};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// How many cores the process may use, within `OMP_NUM_THREADS`.
    #[pyfunction]
    fn cores() -> usize {
        nembed_front::threads::available()
    }

    /// Runs the command line `args`, and returns the exit status.
    #[pyfunction]
    fn run(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| nembed_cli::run(args))
    }

    /// Replaces the file at `path` with `bytes`, or leaves it as it was.
    #[pyfunction]
    fn write(py: Python, path: PathBuf, bytes: &[u8]) -> PyResult<()> {
        crate::files::replace_file(py, &path, &|out| out.write_all(bytes))
    }
}
