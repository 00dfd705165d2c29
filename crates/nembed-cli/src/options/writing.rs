//! Where a map goes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use nembed_front::Request;
use nembed_io::{Column, Dataset, Format};

use crate::outputs::{Paths, Picture};

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// Write the map as csv, tsv, npy, parquet, h5ad, h5mu, zarr or fcs [default: CSV on standard output, unless there is a
    /// --plot]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the map as png, svg, pdf or an interactive html page (repeatable)
    #[arg(long, value_name = "FILE")]
    plot: Vec<PathBuf>,
}

/// Where a map's coordinates go.
pub enum Destination<'a> {
    File(&'a Path),
    StandardOutput,
    Nowhere,
}

impl Destination<'_> {
    /// Refuses, before the fit, the samples whose map could not be written here after it.
    pub fn check_samples(&self, dataset: &Dataset) -> Result<()> {
        match self {
            Self::File(path) => Ok(nembed_io::check_map_samples(path, dataset)?),
            Self::StandardOutput | Self::Nowhere => Ok(()),
        }
    }

    /// Refuses the columns that were asked for and that this output cannot hold.
    pub fn check_columns(
        &self,
        dataset: &Dataset,
        with_features: Option<bool>,
        request: &Request,
    ) -> Result<()> {
        if with_features == Some(true) && !self.is_table() {
            bail!("--with-features has no effect unless the map is written as csv, tsv or parquet");
        }
        if request.method.common().density.is_reported
            && self.extension().is_none_or(|extension| extension == "npy")
        {
            bail!(
                "--output-dens has no effect unless the map is written with its columns, such as by -o map.csv"
            );
        }
        self.has_features(dataset, with_features).map(drop)
    }

    /// It is empty for standard output.
    fn extension(&self) -> Option<String> {
        match self {
            Self::File(path) => Some(path.extension().unwrap_or_default().to_string_lossy().to_lowercase()),
            Self::StandardOutput => Some(String::new()),
            Self::Nowhere => None,
        }
    }

    fn is_table(&self) -> bool {
        self.extension().is_some_and(|extension| ["csv", "tsv", "parquet", ""].contains(&extension.as_str()))
    }

    /// Whether the output gets the features, which must then fit in memory.
    fn has_features(&self, dataset: &Dataset, asked: Option<bool>) -> Result<bool> {
        let has_features = self.is_table() && asked.unwrap_or(dataset.format == Format::Fcs);
        if has_features {
            let need = size_of::<f64>() as f64 * dataset.data.rows() as f64 * dataset.data.cols() as f64;
            nembed::memory::require(need, "a table with every feature", "use --with-features no")?;
        }
        Ok(has_features)
    }

    /// The features as columns, if they are `asked` for or are a cytometer's markers, and the output is a table.
    pub fn feature_columns(&self, dataset: &Dataset, asked: Option<bool>) -> Result<Vec<Column>> {
        if !self.has_features(dataset, asked)? {
            return Ok(Vec::new());
        }
        let (rows, cols) = (dataset.data.rows(), dataset.data.cols());
        let mut columns = vec![vec![0.0; rows]; cols];
        dataset.data.for_each_row(|row, block, own| {
            block.for_each_nonzero(own, |col, value| columns[col][row] = value)
        })?;
        let name = |col: usize| {
            dataset.feature_names.as_ref().map_or(format!("feature{col}"), |names| names[col].clone())
        };
        Ok(columns.into_iter().enumerate().map(|(col, values)| Column::numbers(name(col), values)).collect())
    }
}

impl Writing {
    /// Checks the paths for a map of `data`.
    pub fn check(&self, paths: &mut Paths, data: &[PathBuf]) -> Result<(Destination<'_>, Vec<Picture>)> {
        let destination = match &self.output {
            Some(path) if path != Path::new("-") => {
                paths.map(path, data).map(|()| Destination::File(path))?
            }
            None if !self.plot.is_empty() => Destination::Nowhere,
            _ => paths.standard_output().map(|()| Destination::StandardOutput)?,
        };
        Ok((destination, paths.pictures(&self.plot)?))
    }
}
