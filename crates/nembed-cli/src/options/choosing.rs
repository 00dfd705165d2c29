//! Which samples of an input are used.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nembed_front::join::Roster;
use nembed_front::subset::{self, Subsets};
use nembed_front::words::listed;
use nembed_io::{Column, Dataset, ReadOptions};

use crate::input::{fill_gaps, read_table};
use crate::report::Report;

#[derive(Debug, Args)]
#[command(next_help_heading = "Samples")]
pub struct Choosing {
    /// Use at most this many samples of each input, drawn at random
    #[arg(long, value_name = "N")]
    subsample: Option<NonZeroUsize>,
    /// Use only the samples that meet a condition on a label or a feature: type=A,B, type!=A or 'depth>500'. Counts
    /// also have the columns depth and features_detected (repeatable; a sample must meet every condition)
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Use only the samples that a file names, such as a selection saved from the interactive page
    #[arg(long, value_name = "FILE")]
    pub keep: Option<PathBuf>,
}

impl Choosing {
    /// The chosen samples of `dataset` in input order, ready to be mapped.
    pub fn apply(
        &self,
        dataset: Dataset,
        options: &ReadOptions,
        seed: u64,
        report: &Report,
    ) -> Result<Dataset> {
        let chosen = match self.rows(&dataset, options, seed, report)? {
            Some(rows) if rows.len() < dataset.data.rows() => dataset.select_samples(&rows)?,
            _ => dataset,
        };
        fill_gaps(chosen, options, report)
    }

    /// The rows of the chosen samples; `None` if no option chooses any.
    pub fn rows(
        &self,
        dataset: &Dataset,
        options: &ReadOptions,
        seed: u64,
        report: &Report,
    ) -> Result<Option<Vec<usize>>> {
        if self.subsample.is_none() && self.conditions.is_empty() && self.keep.is_none() {
            return Ok(None);
        }
        if options.distances {
            bail!(
                "samples cannot be chosen from precomputed distances; give the distances of those that you want"
            );
        }
        let all = dataset.data.rows();
        let mut wanted = match &self.keep {
            Some(file) => named_in(file, dataset, report)?,
            None => vec![true; all],
        };
        let subsets = Subsets::new(dataset, options.choose_matrix.is_some());
        for condition in &self.conditions {
            let meets = subsets.meeting(condition).context("--where")?;
            wanted.iter_mut().zip(meets).for_each(|(wanted, meets)| *wanted &= meets);
        }
        let rows = subset::draw(dataset, &wanted, self.subsample.map(usize::from), seed);
        if rows.is_empty() {
            bail!("none of the {all} samples meets every --where and --keep");
        }
        let counts = dataset
            .parts
            .iter()
            .map(|part| (rows.iter().filter(|row| part.rows.contains(row)).count(), part));
        let parts = listed(counts.map(|(count, part)| format!("{count} from {}", part.name)));
        let parts = if parts.is_empty() { parts } else { format!(" ({parts})") };
        report.line("chose", format!("{} of the {all} samples{parts}", rows.len()));
        Ok(Some(rows))
    }

    /// The columns of depths that the output gets, because the samples of `dataset` were chosen by one.
    pub fn depths(&self, dataset: &Dataset) -> Result<Vec<Column>> {
        Ok(Subsets::new(dataset, true).depths_in(&self.conditions)?)
    }
}

/// Which samples `file` names.
fn named_in(file: &Path, dataset: &Dataset, report: &Report) -> Result<Vec<bool>> {
    let table = read_table(file, dataset)?;
    let (kept, unknown) = Roster::of(dataset).named_in(&table).with_context(|| file.display().to_string())?;
    if unknown > 0 {
        report
            .line("note", format!("{}: {unknown} of its names are not those of any sample", file.display()));
    }
    Ok(kept)
}
