//! How an input is read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::BoolishValueParser;
use nembed::Metric;
use nembed_front::{HIGHLY_VARIABLE, Request, counts};
use nembed_io::{Dataset, Format, Orientation, ReadOptions};

use super::words::choice;
use crate::input::{join_file, unused_name};
use crate::report::Report;

/// Which values of an input are read, and which way round.
#[derive(Debug, Args)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// Labels for the samples: a column of the input, a file with one label per sample, or a sheet with a row
    /// for each input or for each class of a column (repeatable)
    #[arg(long, value_name = "FILE|COLUMN")]
    labels: Vec<String>,
    /// Whether the samples are the file's rows or its columns [default: rows, unless the format or the names
    /// show otherwise]
    #[arg(long, value_name = "SIDE", value_parser = choice::<Orientation>())]
    samples: Option<Orientation>,
    /// Which matrix to read if the input has several: an AnnData's layer, raw or obsm key, a modality, a 10x
    /// genome or feature type, a sheet, or an npz's array
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// Use only these features: comma-separated names or positions (from 1), or a file with one name per
    /// line. If the features have no names, a file with one line for each gives them names
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// Leave out a column (repeatable)
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Whether a table's first row of numbers holds the column names [default: detected]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
}

impl Reading {
    /// The options for values as they come. Files of labels are left to [`Reading::add_labels`].
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            labels: self.labels.iter().filter(|name| !is_file(name)).cloned().collect(),
            samples: self.samples,
            header: self.header,
            layer: self.layer.clone(),
            features: self.features.clone(),
            drop: self.drop.clone(),
            ..ReadOptions::default()
        }
    }

    /// The options for the values that `request` will map.
    pub fn options_for(&self, request: &Request) -> ReadOptions {
        let mut options = self.options();
        options.distances = request.method.metric() == Metric::Precomputed;
        counts::take(&mut options, request.takes_counts());
        options
    }

    /// `inputs`, and whatever else may be a file that is read.
    pub fn files(&self, inputs: &[PathBuf]) -> Vec<PathBuf> {
        let others = self.labels.iter().chain(&self.features).filter(|name| is_file(name));
        inputs.iter().cloned().chain(others.map(PathBuf::from)).collect()
    }

    pub fn has_label_files(&self) -> bool {
        self.labels.iter().any(|name| is_file(name))
    }

    /// Reads `inputs` with their labels, and says what they hold.
    pub fn read(&self, inputs: &[PathBuf], options: &ReadOptions, report: &Report) -> Result<Dataset> {
        let mut dataset = report.reading(options, |options| self.labeled(inputs, options))?;
        if !self.features.is_empty() {
            // The user's own choice of features replaces the file's.
            dataset.feature_labels.retain(|column| column.name != HIGHLY_VARIABLE);
        }
        report.line("read", dataset.describe());
        report.notes(&std::mem::take(&mut dataset.notes));
        Ok(dataset)
    }

    /// Reads `inputs` with their labels. A column that `options` ask for may come from a file of labels.
    pub fn labeled(&self, inputs: &[PathBuf], options: &ReadOptions) -> Result<Dataset> {
        self.add_labels(nembed_io::read(inputs, &self.without_supplied(options))?)
    }

    /// `options` without the columns that a file of labels has.
    pub fn without_supplied(&self, options: &ReadOptions) -> ReadOptions {
        let mut options = options.clone();
        // A pipe cannot be read twice.
        for file in self.labels.iter().map(Path::new).filter(|file| file.is_file()) {
            if options.labels.is_empty() {
                break;
            }
            // The first column is the key, which the input has too. A faulty file is reported when it is joined.
            let columns =
                nembed_io::read_table(file, 0, &|_| false).map(|table| table.columns).unwrap_or_default();
            options.labels.retain(|name| columns.iter().skip(1).all(|column| column.name != *name));
        }
        options
    }

    /// `dataset` with the columns of each file of labels, ahead of its own.
    pub fn add_labels(&self, mut dataset: Dataset) -> Result<Dataset> {
        let has_rows = matches!(dataset.format, Format::Table | Format::Xlsx | Format::WordVectors);
        if self.header.is_some() && !has_rows && dataset.parts.is_empty() {
            bail!("--header has no effect on this {}, only on text and xlsx; leave it out", dataset.format);
        }
        let files: Vec<&Path> = self.labels.iter().filter(|name| is_file(name)).map(Path::new).collect();
        for file in files.iter().rev() {
            for mut column in join_file(file, &mut dataset)?.into_iter().rev() {
                if column.name == "label" && files.len() > 1 {
                    column.name = file.file_stem().unwrap_or_default().to_string_lossy().into();
                }
                column.name = unused_name(&column.name, &dataset.labels);
                let missing = (0..column.values.len()).filter(|&row| column.values.is_missing(row)).count();
                if missing > 0 {
                    let (file, name) = (file.display(), &column.name);
                    dataset.notes.push(format!("{file} gives no {name} for {missing} of the samples"));
                }
                dataset.labels.insert(0, column);
                dataset.chosen_labels += 1;
            }
        }
        Ok(dataset)
    }
}

pub(super) fn is_file(name: &str) -> bool {
    Path::new(name).metadata().is_ok_and(|metadata| !metadata.is_dir())
}
