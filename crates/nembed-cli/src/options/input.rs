//! How an input is read, and what is done to its values.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::BoolishValueParser;
use nembed::Metric;
use nembed::prepare::{Preparation, Preprocess};
use nembed_io::{Content, Dataset, Orientation, ReadOptions};

use super::choice;
use super::values::Transform;
use crate::report::Report;

/// The cofactor that is usual in mass cytometry, for input that names no instrument.
const COFACTOR: f64 = 5.0;

/// Which values of an input are read, and which way round.
#[derive(Debug, Args)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// Labels for the samples: a file with one per sample, or a column of the input (repeatable)
    #[arg(long, value_name = "FILE|COLUMN")]
    labels: Vec<String>,
    /// Which side of the stored matrix holds the samples [default: what the format or the names say, else rows]
    #[arg(long, value_name = "SIDE", value_parser = choice::<Orientation>())]
    samples: Option<Orientation>,
    /// One matrix of several: an h5ad's layer, raw or obsm key, a 10x genome or feature type, an npz's array
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// Keep only these features: names or positions from 1 between commas, or a file with a name per line. A
    /// file with one line per column names the features of a bare matrix
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// Leave out a column (repeatable)
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Whether a table's first row of numbers holds the column names [default: the table decides]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
}

impl Reading {
    /// The options for values that `metric` will compare.
    pub fn options(&self, metric: Metric) -> ReadOptions {
        ReadOptions {
            labels: self.labels.clone(),
            samples: self.samples,
            layer: self.layer.clone(),
            features: self.features.clone(),
            drop: self.drop.clone(),
            header: self.header,
            prefer_counts: metric.is_divergence(),
            distances: metric == Metric::Precomputed,
            ..ReadOptions::default()
        }
    }

    /// `inputs`, and whatever else may be a file that is read.
    pub fn files(&self, inputs: &[PathBuf]) -> Vec<PathBuf> {
        inputs.iter().cloned().chain(self.labels.iter().chain(&self.features).map(PathBuf::from)).collect()
    }
}

impl Report<'_> {
    /// Reads `inputs`, and says what they hold.
    pub fn read(&self, inputs: &[PathBuf], options: &ReadOptions) -> Result<Dataset> {
        self.busy("read");
        let dataset = nembed_io::read(inputs, options)?;
        self.line("read", dataset.describe());
        self.notes(&dataset.notes);
        Ok(dataset)
    }
}

/// What is done to the values.
#[derive(Debug, Args)]
#[command(next_help_heading = "Preprocessing")]
pub struct Preparing {
    /// Transform the values so, in place of the format's default: lognorm and PCA for raw counts from 10x, h5ad
    /// and loom, arcsinh for FCS, and nothing for other input or for a measure of counts such as p-SNE's
    #[arg(long, value_name = "HOW", value_parser = choice::<Transform>())]
    preprocess: Option<Transform>,
    #[arg(long, value_name = "C")]
    #[arg(help = format!("The C of arcsinh(x / C) [default: the instrument's usual one, else {COFACTOR}]"))]
    cofactor: Option<f64>,
    /// Then keep this many principal components; 0 for no PCA
    #[arg(long, value_name = "N")]
    pca: Option<usize>,
}

impl Preparing {
    /// Whether the format's defaults are left alone.
    pub fn is_automatic(&self) -> bool {
        self.preprocess.is_none() && self.cofactor.is_none() && self.pca.is_none()
    }

    /// `reading`'s options. To be log-normalized, an input gives its raw counts if it has them.
    pub fn read_options(&self, reading: &Reading, metric: Metric) -> ReadOptions {
        let options = reading.options(metric);
        let prefer_counts = options.prefer_counts || self.preprocess == Some(Transform::LogNorm);
        ReadOptions { prefer_counts, cofactor: self.cofactor, ..options }
    }

    /// What is done to `content` before `metric` compares it.
    pub fn resolve(&self, content: Content, metric: Metric) -> Result<Preparation> {
        let is_replaced = self.preprocess.is_some() || metric.needs_non_negative();
        let mut preparation = if is_replaced { Preparation::default() } else { content.preparation() };
        let usual = if let Content::Cytometry { cofactor } = content { cofactor } else { COFACTOR };
        preparation.preprocess = match self.preprocess {
            None => preparation.preprocess,
            Some(Transform::None) => Preprocess::None,
            Some(Transform::LogNorm) => Preprocess::LogNorm,
            Some(Transform::Arcsinh) => Preprocess::Arcsinh { cofactor: self.cofactor.unwrap_or(usual) },
        };
        if self.cofactor.is_some() && !matches!(preparation.preprocess, Preprocess::Arcsinh { .. }) {
            bail!("--cofactor belongs to the arcsinh transform; add --preprocess arcsinh, or leave it out");
        }
        preparation.pca = self.pca.or(preparation.pca).filter(|&components| components > 0);
        Ok(preparation)
    }

    /// [`Preparing::resolve`], with a line in the summary.
    pub fn announce(&self, content: Content, metric: Metric, report: &Report) -> Result<Preparation> {
        let preparation = self.resolve(content, metric)?;
        if preparation == Preparation::default() {
            report.line("prepare", "nothing: the values are used as they are");
        } else if self.is_automatic() {
            let input = if content == Content::RawCounts { "raw counts" } else { "this instrument" };
            report
                .line("prepare", format!("{preparation}, the default for {input}; --preprocess changes it"));
        } else {
            report.line("prepare", preparation);
        }
        Ok(preparation)
    }
}
