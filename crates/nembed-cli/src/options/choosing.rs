//! Which samples of an input are used.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nembed_front::join::Roster;
use nembed_front::subset;
use nembed_io::{Dataset, ReadOptions};

use crate::input::{fill_gaps, read_table};
use crate::report::Report;

#[derive(Debug, Args)]
#[command(next_help_heading = "Samples")]
pub struct Choosing {
    /// Use at most this many samples of each input, drawn at random
    #[arg(long, value_name = "N")]
    subsample: Option<NonZeroUsize>,
    /// Use only the samples of these classes (repeatable; a sample must meet every condition)
    #[arg(long = "where", value_name = "COLUMN=A,B")]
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
        if self.subsample.is_none() && self.conditions.is_empty() && self.keep.is_none() {
            return fill_gaps(dataset, options, report);
        }
        if options.distances {
            bail!(
                "samples cannot be chosen from precomputed distances; give the distances of those that you want"
            );
        }
        let all = dataset.data.rows();
        let mut wanted = match &self.keep {
            Some(file) => named_in(file, &dataset, report)?,
            None => vec![true; all],
        };
        for condition in &self.conditions {
            let meets = subset::meeting(&dataset, condition).context("--where")?;
            wanted.iter_mut().zip(meets).for_each(|(wanted, meets)| *wanted &= meets);
        }
        let rows = subset::draw(&dataset, &wanted, self.subsample.map(usize::from), seed);
        if rows.is_empty() {
            bail!("none of the {all} samples meets every --where and --keep");
        }
        let chosen = if rows.len() == all { dataset } else { dataset.select_samples(&rows)? };
        let parts: Vec<_> =
            chosen.parts.iter().map(|part| format!("{} from {}", part.rows.len(), part.name)).collect();
        let parts = if parts.is_empty() {
            String::new()
        } else {
            format!(" ({})", nembed_front::words::listed(parts))
        };
        report.line("chose", format!("{} of the {all} samples{parts}", rows.len()));
        fill_gaps(chosen, options, report)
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
