//! Clusters, and the table of their markers.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nembed::cluster::{COLUMN, check_resolution};
use nembed::samples::Labels;
use nembed::space::Preparation;
use nembed::{Clusters, Fit, Metric};
use nembed_front::{Request, clusters};
use nembed_io::{Column, Dataset};

use crate::input::unused_name;
use crate::markers;
use crate::outputs::{Paths, Writer};
use crate::report::Report;

#[derive(Debug, Args)]
#[command(next_help_heading = "Batches and clusters")]
pub struct Clustering {
    /// Cluster the neighbor graph, keep only the splits that the data support, and write a column `cluster`
    #[arg(long)]
    cluster: bool,
    /// Find plain Leiden clusters at this resolution instead. A higher resolution gives more clusters
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,
    /// Find clusters and write their marker features as csv or tsv
    #[arg(long, value_name = "FILE")]
    markers: Option<PathBuf>,
}

/// The clusters of a fit, and the columns that its pictures can show.
pub struct Found {
    pub labels: Labels,
    pub column: Column,
    /// The input's columns, with the clusters as the last of those that were asked for.
    pub columns: Vec<Column>,
    /// That of the fit, which sets the scale of the markers.
    preparation: Preparation,
}

impl Clustering {
    pub fn check(&self, paths: &mut Paths, request: &Request) -> Result<()> {
        self.resolution.map_or(Ok(()), check_resolution)?;
        let Some(path) = &self.markers else { return Ok(()) };
        anyhow::ensure!(
            request.method.metric() != Metric::Precomputed,
            "--markers needs features, not distances"
        );
        markers::check(path, paths)
    }

    /// The name of the clusters' column, if they are asked for. A column of the input keeps its own.
    pub fn name(&self, dataset: &Dataset) -> Option<String> {
        let is_asked = self.cluster || self.resolution.is_some() || self.markers.is_some();
        is_asked.then(|| unused_name(COLUMN, &dataset.labels))
    }

    pub fn find(&self, fit: &Fit, dataset: &Dataset, report: &Report) -> Result<Option<Found>> {
        let Some(name) = self.name(dataset) else { return Ok(None) };
        let (points, seed) = (fit.neighborhood.points(), fit.method.common().seed);
        let found = Clusters::find(points, &fit.graph, self.resolution, seed, report)?;
        report.line("clusters", clusters::describe(&found, self.resolution));
        if name != COLUMN {
            report.line("note", format!("the input has a column {COLUMN}, so these clusters are in {name}"));
        }
        let labels = Labels { name, ..found.labels() };
        let (column, mut columns) = (clusters::column(&labels)?, dataset.labels.clone());
        columns.insert(dataset.chosen_labels, column.clone());
        Ok(Some(Found { labels, column, columns, preparation: fit.method.common().preparation.clone() }))
    }

    pub fn write_markers(&self, writer: &mut Writer, found: &Found, dataset: &Dataset, report: &Report) {
        if let Some(path) = &self.markers {
            let access = writer.access();
            writer.file(path, |path| {
                let table = markers::table(dataset, &found.preparation, &found.labels, markers::TOP, report)?;
                Ok(nembed_io::write_table(Some(path), &table, access)?)
            });
        }
    }
}
