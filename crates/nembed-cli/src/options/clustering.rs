//! Clusters, their table, and that of their markers.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nembed::cluster::{COLUMN, Level, check_resolution};
use nembed::samples::Labels;
use nembed::{Fit, Hierarchy, Metric};
use nembed_front::clusters::{self, Profiles, Record, Review};
use nembed_front::{Input, Request, labels};
use nembed_io::{Column, Dataset, write_table};

use crate::markers;
use crate::outputs::{Paths, Writer};
use crate::report::Report;

#[derive(Debug, Args)]
#[command(next_help_heading = "Batches and clusters")]
pub struct Clustering {
    /// Cluster the neighbor graph at three nested levels, and write the columns `cluster`, `cluster_coarse` and `cluster_fine`
    #[arg(long)]
    cluster: bool,
    /// Find one level of plain Leiden clusters at this resolution instead. A higher resolution gives more clusters
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,
    /// Find clusters and write a row for each as csv or tsv: its size, parent, stability, shares and top features
    #[arg(long, value_name = "FILE")]
    cluster_table: Option<PathBuf>,
    /// Find clusters and write their marker features as csv or tsv
    #[arg(long, value_name = "FILE")]
    markers: Option<PathBuf>,
}

/// The clusters of a fit, and the columns that its pictures can show.
pub struct Found {
    /// Those of each level, the default one first.
    pub labels: Vec<Labels>,
    pub levels: Vec<Column>,
    /// The input's columns, with the default level as the last of those that were asked for, and then the other levels.
    pub columns: Vec<Column>,
    pub records: Vec<Record>,
    /// A row for each cluster, if it was asked for or a page shows it.
    pub table: Vec<Column>,
    pub profiles: Profiles,
}

impl Clustering {
    pub fn check(&self, paths: &mut Paths, request: &Request) -> Result<()> {
        self.resolution.map_or(Ok(()), check_resolution)?;
        anyhow::ensure!(
            self.markers.is_none() || request.method.metric() != Metric::Precomputed,
            "--markers needs features, not distances"
        );
        self.markers.iter().chain(&self.cluster_table).try_for_each(|path| markers::check(path, paths))
    }

    /// The name of the default level's column, if clusters are asked for. A column of the input keeps its own.
    pub fn name(&self, dataset: &Dataset) -> Option<String> {
        let is_asked = self.cluster
            || self.resolution.is_some()
            || self.markers.is_some()
            || self.cluster_table.is_some();
        is_asked.then(|| clusters::unused_name(&dataset.labels))
    }

    /// The names of the columns that the clusters will have, the default level's first.
    pub fn names(&self, dataset: &Dataset) -> Vec<String> {
        let levels = [Level::Default, Level::Coarse, Level::Fine];
        let levels = &levels[..if self.resolution.is_some() { 1 } else { levels.len() }];
        self.name(dataset).iter().flat_map(|name| levels.iter().map(|level| level.column(name))).collect()
    }

    pub fn find(
        &self,
        fit: &Fit,
        (input, dataset): (&Input, &Dataset),
        has_page: bool,
        report: &Report,
    ) -> Result<Option<Found>> {
        let Some(name) = self.name(dataset) else { return Ok(None) };
        let (points, seed) = (fit.neighborhood.points(), fit.method.common().seed);
        let hierarchy = Hierarchy::find(points, &fit.graph, self.resolution, seed, report)?;
        let review = Review::new(&hierarchy, (points, &fit.graph), &dataset.parts, report)?;
        review.lines().iter().for_each(|line| report.line("clusters", line));
        if name != COLUMN {
            report.line("note", format!("the input has a column of clusters, so these are in {name}"));
        }
        let table = (self.cluster_table.is_some() || has_page)
            .then(|| review.table(&labels::to_predict(dataset), (Some(input), &fit.method), report));
        let table = table.transpose()?.unwrap_or_default();
        let labels = clusters::labels(&hierarchy, &name);
        let levels: Vec<Column> = labels.iter().map(clusters::column).collect::<nembed::Result<_>>()?;
        let (chosen, others) = dataset.labels.split_at(dataset.chosen_labels);
        let columns = [chosen, &levels, others].concat();
        Ok(Some(Found {
            labels,
            levels,
            columns,
            records: review.records(&name),
            profiles: review.profiles(&table),
            table,
        }))
    }

    pub fn write_tables(
        &self,
        writer: &mut Writer,
        found: &Found,
        (fit, dataset): (&Fit, &Dataset),
        report: &Report,
    ) {
        let access = writer.access();
        if let Some(path) = &self.cluster_table {
            writer.file(path, |path| Ok(write_table(Some(path), &found.table, access)?));
        }
        if let Some(path) = &self.markers {
            writer.file(path, |path| {
                let table = markers::of_map(dataset, &fit.method, &found.labels[0], markers::TOP, report)?;
                Ok(write_table(Some(path), &table, access)?)
            });
        }
    }
}
