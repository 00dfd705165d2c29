//! The options that several commands share, and how they become the libraries' settings.

mod input;
mod methods;
mod values;

pub use input::{Preparing, Reading};
pub use methods::{MethodOptions, PsneOptions, TsneOptions, UmapOptions};
pub use values::{Choice, Init, choice};

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use nembed::Common;
use nembed::neighbors::Search;

use crate::outputs::{Paths, Picture};

/// The settings that every map has, but for its start.
#[derive(Debug, Args)]
#[command(next_help_heading = "Map")]
pub struct Mapping {
    /// The map's dimension
    #[arg(long, visible_alias = "n-components", value_name = "N", default_value_t = Common::default().dims)]
    dims: usize,
    /// The seed of every random choice
    #[arg(long, visible_alias = "random-state", value_name = "N", default_value_t = Common::default().seed)]
    seed: u64,
    /// From 0 to 1, how strongly the map is pulled towards the PCA layout; try 0.15
    #[arg(long, value_name = "S", default_value_t = Common::default().global_strength)]
    global_strength: f64,
    /// How neighbors are searched for
    #[arg(long, value_parser = choice::<Search>(), default_value = Common::default().search.word())]
    search: Search,
}

impl Mapping {
    pub fn apply(&self, common: Common) -> Common {
        let Self { dims, seed, global_strength, search } = *self;
        Common { dims, seed, global_strength, search, ..common }
    }
}

/// Where a map goes.
#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// Write the map as csv, tsv, npy, parquet or h5ad [default: CSV on standard output, unless there is a --plot]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the map as png, svg or an interactive html page (repeatable)
    #[arg(long, value_name = "FILE")]
    plot: Vec<PathBuf>,
}

/// Where a map's coordinates go.
pub enum Destination<'a> {
    File(&'a Path),
    StandardOutput,
    Nowhere,
}

impl Writing {
    /// Checks the paths for a map of `data`.
    pub fn check(&self, paths: &mut Paths, data: &[PathBuf]) -> Result<(Destination<'_>, Vec<Picture>)> {
        let destination = match &self.output {
            Some(path) if path != Path::new("-") => {
                paths.map(path, data).map(|()| Destination::File(path))?
            }
            None if !self.plot.is_empty() => Destination::Nowhere,
            _ => Destination::StandardOutput,
        };
        Ok((destination, paths.pictures(&self.plot)?))
    }
}
