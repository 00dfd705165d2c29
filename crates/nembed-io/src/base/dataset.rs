//! What an input holds.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use nembed::samples::Features;
use nembed::{Blocks, Data, Dense};

use super::access::Access;
use super::column::{Column, numbered};
use super::error::{Result, bail};
use super::origin::Origin;

/// An input, with its samples as rows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dataset {
    /// The values, with NaN for each that is missing. Those of a large input are not in memory.
    pub data: Blocks<'static>,
    /// A name for each sample, where the input has them.
    pub sample_names: Option<Vec<String>>,
    /// The input's own heading of the one column that names the samples, such as `id`.
    pub names_heading: Option<String>,
    /// A distinct name for each feature, where the input has them.
    pub feature_names: Option<Vec<String>>,
    /// A second name for each feature, such as a gene's id beside its symbol.
    pub feature_aliases: Option<Vec<String>>,
    /// What the input says about each feature.
    pub feature_labels: Vec<Column>,
    /// The names of the features that are 1 for one class of a column of text, and 0 for the rest.
    pub indicators: Vec<String>,
    /// The columns that [`Dataset::leave_out`] has dropped, by the places that they had.
    pub left_out: Vec<u32>,
    /// Every column of labels. Those that [`crate::ReadOptions::labels`] asked for come first.
    pub labels: Vec<Column>,
    /// How many of `labels` were asked for.
    pub chosen_labels: usize,
    /// What the format says the values are.
    pub content: Content,
    /// The format of the first input.
    pub format: Format,
    /// Whether the samples are the rows or the columns of the stored matrix.
    pub orientation: Orientation,
    /// What was chosen, left out or done to the values, a line each, for the summary.
    pub notes: Vec<String>,
    /// The paths that [`crate::read`] was given.
    pub inputs: Vec<PathBuf>,
    /// The inputs that were joined, in order; none if there was only one.
    pub parts: Vec<Part>,
    /// Who may read the inputs, and so an output that holds their data.
    pub access: Access,
    /// The columns of `labels` that are yet to become features.
    pub(crate) wanted: Vec<Wanted>,
    /// Where the samples lie in the inputs that an output may copy.
    pub(crate) origin: Origin,
}

/// A column of labels that is to become features.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wanted {
    pub column: String,
    /// The one class that was asked for, as `column=class`.
    pub class: Option<String>,
}

/// One of several joined inputs.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What the label column `file` calls it.
    pub name: String,
    /// What tells its path from the others', which leads its samples' names if inputs share a name.
    pub stem: String,
    /// Its samples.
    pub rows: Range<usize>,
    /// Their names as the file has them.
    pub stored_names: Option<Vec<String>>,
}

impl Dataset {
    /// Values that came from no file.
    pub fn new(data: Data<'static>) -> Self {
        Self::of_blocks(data.into())
    }

    /// As [`Dataset::new`], for values that need not be in memory.
    pub fn of_blocks(data: Blocks<'static>) -> Self {
        Self {
            data,
            sample_names: None,
            names_heading: None,
            feature_names: None,
            feature_aliases: None,
            feature_labels: Vec::new(),
            indicators: Vec::new(),
            left_out: Vec::new(),
            inputs: Vec::new(),
            parts: Vec::new(),
            access: Access::default(),
            wanted: Vec::new(),
            labels: Vec::new(),
            chosen_labels: 0,
            content: Content::Unknown,
            format: Format::Npy,
            orientation: Orientation::Rows,
            notes: Vec::new(),
            origin: Origin::default(),
        }
    }

    /// The samples at `rows`, which must rise. Those without names are named by the rows that they had.
    pub fn select_samples(&self, rows: &[usize]) -> Result<Self> {
        if !rows.is_sorted_by(|a, b| a < b) || rows.last().is_some_and(|&last| last >= self.data.rows()) {
            bail!("the chosen rows must rise, and lie below {}", self.data.rows());
        }
        let pick = |names: &[String], rows: &[usize], first: usize| -> Vec<String> {
            rows.iter().map(|row| names.get(row - first).cloned().unwrap_or_default()).collect()
        };
        let part = |part: &Part| {
            let [from, to] =
                [part.rows.start, part.rows.end].map(|end| rows.partition_point(|&row| row < end));
            let kept = rows.get(from..to).unwrap_or_default();
            let stored_names = part.stored_names.as_ref().map(|names| pick(names, kept, part.rows.start));
            Part { name: part.name.clone(), stem: part.stem.clone(), rows: from..to, stored_names }
        };
        let chosen: Vec<_> = rows.iter().copied().map(Some).collect();
        let names = self.sample_names.clone().unwrap_or_else(|| numbered(0..self.data.rows()));
        Ok(Self {
            data: self.data.subset(&rows.iter().map(|&row| row as u32).collect::<Vec<_>>())?,
            sample_names: Some(pick(&names, rows, 0)),
            names_heading: self.names_heading.clone(),
            left_out: self.left_out.clone(),
            feature_names: self.feature_names.clone(),
            feature_aliases: self.feature_aliases.clone(),
            feature_labels: self.feature_labels.clone(),
            indicators: self.indicators.clone(),
            labels: self.labels.iter().map(|column| column.select(&chosen)).collect(),
            notes: self.notes.clone(),
            inputs: self.inputs.clone(),
            parts: self.parts.iter().map(part).collect(),
            wanted: Vec::new(),
            origin: self.origin.select(rows, self.data.rows()),
            ..*self
        })
    }

    /// The features by both their names, where they have names.
    pub fn features(&self) -> Result<Option<Features>> {
        Ok(self
            .feature_names
            .clone()
            .map(|names| Features::new(names, self.feature_aliases.clone()))
            .transpose()?)
    }

    /// What was read and which way round, as in "80 samples × 230 features (table, samples in columns)".
    pub fn describe(&self) -> String {
        let (rows, cols) = (self.data.rows(), self.data.cols());
        format!("{rows} samples × {cols} features ({}, samples in {})", self.format, self.orientation)
    }

    /// Changes the values as [`Blocks::changed`] does.
    pub fn change_values(
        &mut self,
        change: impl Fn(Data) -> nembed::Result<Data<'static>> + Send + Sync + 'static,
    ) -> Result<()> {
        let nothing = Data::from(Dense::zeros(0, 0)).into();
        self.data = std::mem::replace(&mut self.data, nothing).changed(change)?;
        Ok(())
    }

    /// Each sample's value of the feature `col`.
    pub fn feature(&self, col: usize) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.data.rows());
        self.data.for_each_row(|_, block, row| values.push(block.value(row, col)))?;
        Ok(values)
    }

    /// The number of values that are neither zero nor missing, and their sum.
    pub fn nonzeros_and_sum(&self) -> Result<(u64, f64)> {
        let (mut nonzeros, mut sum) = (0, 0.0);
        self.data.for_each_row(|_, block, row| {
            block.for_each_nonzero(row, |_, value| {
                if value != 0.0 && !value.is_nan() {
                    (nonzeros, sum) = (nonzeros + 1, sum + value);
                }
            });
        })?;
        Ok((nonzeros, sum))
    }
}

/// What a format says its values are.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// It does not say, or they are already processed.
    Unknown,
    /// Cells × genes, in whole numbers that are not negative.
    RawCounts,
    /// Cells × genes in other numbers: normalized or scaled values, or counts with fractions.
    Expression,
    /// Cytometry that another tool has put on an arcsinh, logicle or like scale.
    Transformed,
    /// Coordinates in one space, such as word vectors or a column of lists.
    Embedding,
    /// How many copies of an allele a sample has at each variant.
    Genotypes,
    /// Linear, compensated intensities. The arcsinh is left to the engine, so that a saved model repeats it.
    Cytometry {
        /// The cofactor of the arcsinh.
        cofactor: f64,
    },
}

/// Which side of a stored matrix holds the samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Orientation {
    /// Each row is a sample.
    Rows,
    /// Each column is a sample.
    Columns,
}

impl fmt::Display for Orientation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::Rows { "rows" } else { "columns" })
    }
}

/// The formats that can be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// CSV, TSV and their relatives.
    Table,
    /// A sheet of an Excel workbook.
    Xlsx,
    /// A series matrix from NCBI's Gene Expression Omnibus.
    GeoSeries,
    /// The text format of word2vec, GloVe and fastText.
    WordVectors,
    /// One NumPy array.
    Npy,
    /// NumPy arrays or a SciPy sparse matrix in a zip file.
    Npz,
    /// Matrix Market.
    MatrixMarket,
    /// A Cell Ranger folder or h5 file.
    TenX,
    /// AnnData in an HDF5 file.
    H5ad,
    /// MuData in an HDF5 file.
    H5mu,
    /// AnnData or MuData in a zarr folder.
    Zarr,
    /// Loom.
    Loom,
    /// Parquet.
    Parquet,
    /// The Flow Cytometry Standard.
    Fcs,
    /// A record of JSON on each line.
    JsonLines,
    /// PLINK 1's bed, bim and fam.
    Plink,
    /// A table in memory.
    DataFrame,
}

impl Format {
    /// Whether only the user can know which side holds the samples.
    pub fn may_be_either_way_round(self) -> bool {
        !matches!(
            self,
            Self::TenX | Self::H5ad | Self::H5mu | Self::Zarr | Self::Loom | Self::Fcs | Self::Plink
        )
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Table => "table",
            Self::Xlsx => "xlsx sheet",
            Self::GeoSeries => "GEO series matrix",
            Self::WordVectors => "file of word vectors",
            Self::Npy => "npy file",
            Self::Npz => "npz file",
            Self::MatrixMarket => "Matrix Market file",
            Self::TenX => "10x matrix",
            Self::H5ad => "h5ad file",
            Self::H5mu => "h5mu file",
            Self::Zarr => "zarr folder",
            Self::Loom => "loom file",
            Self::Parquet => "Parquet file",
            Self::Fcs => "FCS file",
            Self::JsonLines => "JSON Lines file",
            Self::Plink => "PLINK file",
            Self::DataFrame => "data frame",
        })
    }
}
