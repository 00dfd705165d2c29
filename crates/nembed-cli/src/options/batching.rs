//! The batches whose differences are taken out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use nembed::samples::Labels;
use nembed_front::batches;
use nembed_front::labels::only_column;
use nembed_io::{Column, Dataset, ReadOptions};

use super::reading::is_file;
use crate::input::join_file;

/// The column that says which input a sample is from.
const FILE: &str = "file";

#[derive(Debug, Args)]
pub struct Batching {
    /// Correct batch effects. Give a file with one column of batch names, a column of the input, or `file` to
    /// make each input a batch (repeatable; each combination of values is a batch)
    #[arg(long, value_name = "FILE|COLUMN", help_heading = "Batches and clusters")]
    batch: Vec<String>,
}

impl Batching {
    pub fn is_asked(&self) -> bool {
        !self.batch.is_empty()
    }

    /// The files that are read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.batch.iter().filter(|name| is_table(name)).map(PathBuf::from).collect()
    }

    /// `options`, with the batches' columns read as labels and not as features.
    pub fn complete(&self, mut options: ReadOptions) -> ReadOptions {
        let columns = Vec::from_iter(self.columns(&options).cloned());
        options.labels.extend(columns);
        options
    }

    /// `error`, which may blame `--labels` for a column that [`Batching::complete`] asked for.
    pub fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        let message = format!("{error:#}");
        let is_ours =
            |name: &String| message.contains(&format!("--labels: there is no file or column {name:?}"));
        if self.batch.iter().any(is_ours) {
            anyhow::anyhow!(message.replace("--labels", "--batch"))
        } else {
            error
        }
    }

    /// Makes the batches label columns of `dataset`, so that they stay with their samples, and returns their names.
    /// `options` are those before [`Batching::complete`].
    pub fn attach(
        &self,
        dataset: &mut Dataset,
        options: &ReadOptions,
        inputs: &[PathBuf],
    ) -> Result<Vec<String>> {
        // A batch is no class to score the map by, unless it was also asked for as one.
        for name in self.columns(options) {
            if let Some(place) =
                dataset.labels[..dataset.chosen_labels].iter().position(|column| column.name == *name)
            {
                dataset.labels[place..dataset.chosen_labels].rotate_left(1);
                dataset.chosen_labels -= 1;
            }
        }
        let mut names = Vec::new();
        for name in &self.batch {
            let mut column = if is_table(name) {
                only_column("batch", name, join_file(Path::new(name), dataset)?)?
            } else if name == FILE && dataset.labels.iter().all(|column| column.name != FILE) {
                Column::text(FILE, vec![name_of(&inputs[0]); dataset.data.rows()])
            } else {
                names.push(name.clone());
                continue;
            };
            if column.name == "label" {
                column.name = "batch".into();
            }
            let is_same = |known: &&Column| known.values.to_text() == column.values.to_text();
            if let Some(known) = dataset.labels.iter().find(is_same) {
                names.push(known.name.clone());
                continue;
            }
            column.name = crate::input::unused_name(&column.name, &dataset.labels);
            names.push(column.name.clone());
            dataset.labels.push(column);
        }
        Ok(names)
    }

    /// The batches in the columns of these `names`, once the samples are chosen.
    pub fn batches(dataset: &Dataset, names: &[String]) -> Result<Option<Labels>> {
        let column = |name: &String| {
            let found = dataset.labels.iter().find(|column| column.name == *name).cloned();
            found.with_context(|| {
                format!("--batch {name}: there is no such file, and the input has no such column")
            })
        };
        Ok(batches::of(&names.iter().map(column).collect::<Result<Vec<_>>>()?)?)
    }

    /// The columns of the input that `options` do not already ask for.
    fn columns<'a>(&'a self, options: &'a ReadOptions) -> impl Iterator<Item = &'a String> {
        self.batch.iter().filter(|name| *name != FILE && !is_file(name) && !options.labels.contains(name))
    }
}

fn is_table(name: &str) -> bool {
    name != FILE && is_file(name)
}

/// What the column `file` would call the only input.
fn name_of(input: &Path) -> String {
    input.file_name().unwrap_or(input.as_os_str()).to_string_lossy().into()
}
