//! When each sample was taken, and in which track.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use nembed::samples::Timeline;
use nembed_front::time::{self, ROWS};
use nembed_io::{Column, Dataset, ReadOptions, Values};

use super::batching::Given;
use crate::input::unused_name;

#[derive(Debug, Args)]
#[command(next_help_heading = "Time")]
pub struct Timing {
    /// When each sample was taken: a column or a file of numbers, or `rows` for the order of the rows. Counts are then
    /// smoothed, figures draw the path, and scores hold out blocks of time
    #[arg(long, value_name = "FILE|COLUMN|rows")]
    time: Option<String>,
    /// The trial or subject of each sample, or `file` to make each input a track. Smoothing stays within a track, and
    /// scores hold out whole tracks. Without --time, a track's rows are in order
    #[arg(long, value_name = "FILE|COLUMN")]
    track: Option<String>,
}

/// The columns of a dataset that hold its times and its tracks.
#[derive(Debug, Default)]
pub struct TimeColumns {
    pub time: Option<String>,
    pub track: Option<String>,
}

impl Timing {
    pub fn is_asked(&self) -> bool {
        self.time.is_some() || self.track.is_some()
    }

    /// The files that are read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.given().into_iter().flat_map(Given::files).collect()
    }

    /// `options`, with the columns read as labels and not as features.
    pub fn complete(&self, options: &ReadOptions) -> ReadOptions {
        self.given().into_iter().fold(options.clone(), |options, given| given.complete(options))
    }

    /// `error` of reading with those options, with the right option blamed.
    pub fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        self.given().into_iter().fold(error, |error, given| given.blame(error))
    }

    /// Makes the values columns of `dataset`, so that they stay with their samples when some are chosen. `options` are those
    /// before [`Timing::complete`].
    pub fn attach(&self, dataset: &mut Dataset, options: &ReadOptions) -> Result<TimeColumns> {
        let [time, track] = self.given().map(|given| given.attach(dataset, options));
        let mut columns = TimeColumns { time: time?.pop(), track: track?.pop() };
        if self.time.as_deref() == Some(ROWS) {
            let (name, rows) = (unused_name("time", &dataset.labels), 0..dataset.data.rows() as i64);
            dataset.labels.push(Column::new(&name, Values::Integers(rows.map(Some).collect())));
            columns.time = Some(name);
        }
        Ok(columns)
    }

    fn given(&self) -> [Given<'_>; 2] {
        let time = if self.time.as_deref() == Some(ROWS) { &[] } else { self.time.as_slice() };
        [Given { option: "time", names: time }, Given { option: "track", names: self.track.as_slice() }]
    }
}

impl TimeColumns {
    /// The timeline of `dataset`, once the samples are chosen.
    pub fn timeline(&self, dataset: &Dataset) -> Result<Option<Timeline>> {
        let [time, track] = [("time", &self.time), ("track", &self.track)].map(|(option, name)| {
            let column = |name: &String| {
                let found = dataset.labels.iter().find(|column| column.name == *name);
                found.with_context(|| {
                    format!("--{option} {name}: there is no such file, and the input has no such column")
                })
            };
            name.as_ref().map(column).transpose()
        });
        Ok(time::of(time?, track?)?)
    }
}
