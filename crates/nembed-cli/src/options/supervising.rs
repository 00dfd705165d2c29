//! The labels that guide a map.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use nembed::samples::Target;
use nembed_front::labels::only_column;
use nembed_front::{Request, supervision};
use nembed_io::{Dataset, ReadOptions};

use super::reading::is_file;
use crate::input::join_file;

#[derive(Debug, Args)]
pub struct Supervising {
    /// Make a supervised map from these classes or numbers: a file with one label per sample, or a column of
    /// the input. The class -1 or an empty cell means no label
    #[arg(long, value_name = "FILE|COLUMN", help_heading = "Supervision")]
    supervise: Option<String>,
}

impl Supervising {
    /// Fails if `request` says how labels are to guide the map, and there are none.
    pub fn check(&self, request: &Request, defaults: &Request) -> Result<()> {
        let [own, usual] = [request, defaults].map(|request| request.method.common().supervision);
        let changed = [
            ("target_weight", own.weight != usual.weight),
            ("target_metric", own.metric != usual.metric),
            ("target_n_neighbors", own.neighbors != usual.neighbors),
        ];
        match changed.into_iter().find(|option| option.1 && self.supervise.is_none()) {
            Some((name, _)) => Err(nembed::Error::setting(
                name,
                "has no effect without --supervise; set that, or leave it out",
            )
            .into()),
            None => Ok(()),
        }
    }

    /// What may be a file that is read.
    pub fn file(&self) -> Option<PathBuf> {
        self.supervise.as_ref().filter(|name| is_file(name)).map(PathBuf::from)
    }

    /// `options`, with a column of the input read as labels and not as a feature.
    pub fn complete(&self, mut options: ReadOptions) -> ReadOptions {
        if let Some(name) =
            self.supervise.as_ref().filter(|name| !is_file(name) && !options.labels.contains(name))
        {
            options.labels.push(name.clone());
        }
        options
    }

    /// Makes the labels one of `dataset`'s chosen columns, and returns its place among them.
    pub fn attach(&self, dataset: &mut Dataset) -> Result<Option<usize>> {
        let Some(name) = &self.supervise else { return Ok(None) };
        if !is_file(name) {
            // A column that was given by its position is the last that was asked for.
            let named = dataset.labels.iter().position(|column| column.name == *name);
            return named
                .or(dataset.chosen_labels.checked_sub(1))
                .context("--supervise names no column")
                .map(Some);
        }
        let mut column = only_column("supervise", name, join_file(Path::new(name), dataset)?)?;
        let is_same = |known: &nembed_io::Column| known.values.to_text() == column.values.to_text();
        if let Some(place) = dataset.labels[..dataset.chosen_labels].iter().position(is_same) {
            return Ok(Some(place));
        }
        while dataset.labels.iter().any(|known| known.name == column.name) {
            column.name += "_target";
        }
        dataset.labels.insert(dataset.chosen_labels, column);
        dataset.chosen_labels += 1;
        Ok(Some(dataset.chosen_labels - 1))
    }

    /// The target in the column at `place`, once the samples are chosen.
    pub fn target(dataset: &Dataset, place: Option<usize>) -> Option<Target> {
        dataset.labels.get(place?).map(supervision::target)
    }
}
