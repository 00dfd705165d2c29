//! The batches whose differences are taken out, the condition that is left, and the corrected coordinates.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use nembed::space::FILE_COLUMN as FILE;
use nembed::{Method, Model};
use nembed_front::Input;
use nembed_front::batches::{self, export};
use nembed_front::labels::only_column;
use nembed_io::{Column, Dataset, ReadOptions};

use super::reading::{Reading, is_file};
use crate::input::{join_file, unused_name};
use crate::outputs::Paths;
use crate::report::Report;

#[derive(Debug, Args)]
pub struct Batching {
    /// Correct batch effects. Give a column, a file or a sheet with one column of batch names, or `file` to make
    /// each input a batch (repeatable; each combination of values is a batch)
    #[arg(long, value_name = "FILE|COLUMN", help_heading = "Batches and clusters")]
    batch: Vec<String>,
}

/// The batches of a fit or a score, which may preserve a condition.
#[derive(Debug, Args)]
pub struct Correcting {
    #[command(flatten)]
    batching: Batching,
    /// A condition that the correction must leave, such as a treatment, given as --batch is. Batches are then
    /// compared only within a condition (repeatable)
    #[arg(long, value_name = "FILE|COLUMN", requires = "batch", help_heading = "Batches and clusters")]
    preserve: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Exporting {
    /// Write the coordinates in which neighbors are found, after any correction, as csv, tsv, npy or parquet. As
    /// fcs, write the input's events with their corrected markers
    #[arg(long, value_name = "FILE", help_heading = "Batches and clusters")]
    pub corrected: Option<PathBuf>,
}

/// The columns of a dataset that hold its batches and its preserved condition.
#[derive(Debug, Default)]
pub struct BatchColumns {
    pub batch: Vec<String>,
    pub preserve: Vec<String>,
}

/// What was given to one option.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub option: &'static str,
    pub names: &'a [String],
}

impl Batching {
    /// The files that are read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.given().files().collect()
    }

    /// The batches of new samples for `model`: those that were asked for, or else the model's own columns if `inputs` have them.
    pub fn or_as_in(
        &self,
        model: &Model,
        reading: &Reading,
        inputs: &[PathBuf],
        options: &ReadOptions,
    ) -> Self {
        let own = Self { batch: batches::columns_of(model) };
        if self.is_asked() || !own.is_asked() {
            return Self { batch: self.batch.clone() };
        }
        let wanted = reading.without_supplied(&own.given().complete(options.clone()));
        // A pipe cannot be read twice.
        let can_look = inputs.iter().all(|path| path.is_file() || path.is_dir());
        let has_columns = || {
            nembed_io::read_chunks(inputs, &wanted)
                .is_ok_and(|mut chunks| matches!(chunks.next(), Some(Ok(_))))
        };
        let is_there = own.given().files().next().is_none()
            && (wanted.labels == options.labels || (can_look && has_columns()));
        if is_there { own } else { Self { batch: Vec::new() } }
    }

    pub fn is_asked(&self) -> bool {
        !self.batch.is_empty()
    }

    /// Reads all of `inputs` with their labels and batches.
    pub fn read(
        &self,
        reading: &Reading,
        inputs: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<(Dataset, BatchColumns)> {
        let given = self.given();
        let mut dataset =
            reading.labeled(inputs, &given.complete(options.clone())).map_err(|error| given.blame(error))?;
        let batch = given.attach(&mut dataset, options)?;
        Ok((dataset, BatchColumns { batch, preserve: Vec::new() }))
    }

    fn given(&self) -> Given<'_> {
        Given { option: "batch", names: &self.batch }
    }
}

impl Correcting {
    /// The files that are read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.given().into_iter().flat_map(Given::files).collect()
    }

    /// Reads `inputs` with their labels, batches and conditions, and says what they hold.
    pub fn read(
        &self,
        reading: &Reading,
        inputs: &[PathBuf],
        options: &ReadOptions,
        report: &Report,
    ) -> Result<(Dataset, BatchColumns)> {
        let [batch, preserve] = self.given();
        let complete = preserve.complete(batch.complete(options.clone()));
        let mut dataset =
            reading.read(inputs, &complete, report).map_err(|error| preserve.blame(batch.blame(error)))?;
        let columns = BatchColumns {
            batch: batch.attach(&mut dataset, options)?,
            preserve: preserve.attach(&mut dataset, options)?,
        };
        report.notes(&std::mem::take(&mut dataset.notes));
        Ok((dataset, columns))
    }

    fn given(&self) -> [Given<'_>; 2] {
        [self.batching.given(), Given { option: "preserve", names: &self.preserve }]
    }
}

impl Exporting {
    /// Checks the path, and that a map by `method` has coordinates for it.
    pub fn check(&self, paths: &mut Paths, method: &Method) -> Result<()> {
        self.corrected.iter().try_for_each(|path| {
            export::check(path, method).map_err(Into::into).and_then(|()| paths.file(path))
        })
    }
}

impl BatchColumns {
    /// `dataset` as an input with its batches and conditions, once the samples are chosen.
    pub fn input<'d>(&self, dataset: &'d Dataset) -> Result<Input<'d>> {
        let columns = |option: &str, names: &[String]| {
            let column = |name: &String| {
                let found = dataset.labels.iter().find(|column| column.name == *name).cloned();
                found.with_context(|| {
                    format!("--{option} {name}: there is no such file, and the input has no such column")
                })
            };
            names.iter().map(column).collect::<Result<Vec<_>>>()
        };
        let mut input = Input::of(dataset);
        input.batches = batches::of(&columns("batch", &self.batch)?)?;
        input.preserved = batches::conditions(&columns("preserve", &self.preserve)?)?;
        Ok(input)
    }
}

impl<'a> Given<'a> {
    pub fn files(self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().filter(|name| is_table(name)).map(PathBuf::from)
    }

    /// `options`, with the columns read as labels and not as features.
    pub fn complete(self, mut options: ReadOptions) -> ReadOptions {
        let columns = Vec::from_iter(self.columns(&options).cloned());
        options.labels.extend(columns);
        options
    }

    /// `error`, which may blame `--labels` for a column that [`Given::complete`] asked for.
    pub fn blame(self, error: anyhow::Error) -> anyhow::Error {
        let message = format!("{error:#}");
        let is_ours =
            |name: &String| message.contains(&format!("--labels: there is no file or column {name:?}"));
        if self.names.iter().any(is_ours) {
            anyhow::anyhow!(message.replace("--labels", &format!("--{}", self.option)))
        } else {
            error
        }
    }

    /// Makes the values label columns of `dataset`, so that they stay with their samples, and returns their names.
    /// `options` are those before [`Given::complete`].
    pub fn attach(self, dataset: &mut Dataset, options: &ReadOptions) -> Result<Vec<String>> {
        // Such a column is no class to score the map by, unless it was also asked for as one.
        for name in self.columns(options) {
            if let Some(place) =
                dataset.labels[..dataset.chosen_labels].iter().position(|column| column.name == *name)
            {
                dataset.labels[place..dataset.chosen_labels].rotate_left(1);
                dataset.chosen_labels -= 1;
            }
        }
        let unnamed = if self.option == "preserve" { "condition" } else { self.option };
        let mut names = Vec::new();
        for name in self.names {
            let mut column = if is_table(name) {
                // Of several columns, one may say by its heading that it is meant.
                let mut columns = join_file(Path::new(name), dataset)?;
                if columns.iter().any(|column| column.name == unnamed) {
                    columns.retain(|column| column.name == unnamed);
                }
                only_column(self.option, name, columns)?
            } else if name == FILE && dataset.labels.iter().all(|column| column.name != FILE) {
                let name = dataset
                    .inputs
                    .first()
                    .map(|input| input.file_name().unwrap_or(input.as_os_str()).to_string_lossy());
                Column::text(FILE, vec![name.unwrap_or_default().into(); dataset.data.rows()])
            } else {
                names.push(name.clone());
                continue;
            };
            if column.name == "label" {
                column.name = unnamed.into();
            }
            let cells = column.values.to_text();
            if let Some(known) = dataset.labels.iter().find(|known| known.values.to_text() == cells) {
                names.push(known.name.clone());
                continue;
            }
            column.name = unused_name(&column.name, &dataset.labels);
            names.push(column.name.clone());
            dataset.labels.push(column);
        }
        Ok(names)
    }

    /// The columns of the input that `options` do not already ask for.
    fn columns(self, options: &ReadOptions) -> impl Iterator<Item = &'a String> {
        self.names.iter().filter(|name| *name != FILE && !is_file(name) && !options.labels.contains(name))
    }
}

fn is_table(name: &str) -> bool {
    name != FILE && is_file(name)
}
