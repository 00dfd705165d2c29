//! `nembed explain`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgAction, Args};
use nembed_front::labels::Columns;
use nembed_front::{Input, page};
use nembed_io::write_table;

use crate::input::fill_gaps;
use crate::markers;
use crate::options::{INPUT, Reading};
use crate::outputs::{Paths, Writer};
use crate::report::Report;

#[derive(Debug, Args)]
#[command(mut_arg("labels", |labels| labels.required(true).action(ArgAction::Set).help("The groups: a file with one per sample, or a column")))]
pub struct Explain {
    #[arg(required = true, value_name = "INPUT", help = INPUT)]
    inputs: Vec<PathBuf>,
    /// How many features to list for each group
    #[arg(long, value_name = "N", default_value_t = markers::TOP)]
    top: std::num::NonZeroUsize,
    /// Write the table as csv or tsv [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Explain {
    pub fn run(&self, report: &Report) -> Result<()> {
        let mut paths = Paths::reading(self.reading.files(&self.inputs));
        self.output.iter().try_for_each(|path| markers::check(path, &mut paths))?;
        if self.output.is_none() {
            paths.standard_output()?;
        }
        let options = self.reading.options();
        let dataset = fill_gaps(self.reading.read(&self.inputs, &options, report)?, &options, report)?;
        let Some(labels) = Columns::of(&dataset).main_classes().into_iter().next() else {
            bail!("--labels gives measurements, not groups; give a name or a whole number for each sample");
        };
        if dataset.chosen_labels > 1 {
            let (count, name) = (dataset.chosen_labels, &labels.name);
            report.line(
                "note",
                format!("the file of labels has {count} columns; the groups are those of {name}"),
            );
        }
        let preparation = page::usual_scale(&Input::of(&dataset))?;
        let columns = markers::table(&dataset, &preparation, &labels, self.top, report)?;
        let mut writer = Writer::new(report).limited_to(paths.access());
        match &self.output {
            Some(path) => writer.table(path, &columns),
            None => writer.standard_output(|| Ok(write_table(None, &columns, paths.access())?)),
        }
        writer.finish()
    }
}
