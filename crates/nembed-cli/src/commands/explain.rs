//! `nembed explain`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{ArgAction, Args};
use nembed::Silent;
use nembed_front::labels::Columns;
use nembed_front::markers::{By, Comparison, Marking};
use nembed_front::{Input, subset};
use nembed_io::write_table;

use crate::input::fill_gaps;
use crate::markers;
use crate::options::{Choosing, ForScale, INPUT, Reading, Settings, choice};
use crate::outputs::{Paths, Writer};
use crate::report::Report;
use crate::wording::Names;

#[derive(Debug, Args)]
#[command(mut_arg("labels", |labels| labels.required(true).action(ArgAction::Set).help("The groups: a file with one per sample, or a column")))]
pub struct Explain {
    #[arg(required = true, value_name = "INPUT", help = INPUT)]
    inputs: Vec<PathBuf>,
    /// List the markers of these classes only
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    group: Option<String>,
    /// Compare each group with these classes [default: all other samples]
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    against: Option<String>,
    /// Whether to rank the features or the words of the texts [default: words if the features are an embedding or have no names]
    #[arg(long, value_name = "KIND", value_parser = choice::<By>())]
    by: Option<By>,
    /// How many features to list for each group
    #[arg(long, value_name = "N", default_value_t = markers::TOP)]
    top: std::num::NonZeroUsize,
    /// Write the table as csv or tsv [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    settings: Settings<ForScale>,
}

impl Explain {
    pub fn run(&self, report: &Report) -> Result<()> {
        let request = self.settings.request()?;
        let mut paths = Paths::reading(self.reading.files(&self.inputs).iter().chain(&self.choosing.keep));
        self.output.iter().try_for_each(|path| markers::check(path, &mut paths))?;
        if self.output.is_none() {
            paths.standard_output()?;
        }
        let options = self.reading.options_for(&request);
        let dataset = self.reading.read(&self.inputs, &options, report)?;
        let rows = self.choosing.rows(&dataset, &options, request.method.common().seed, report)?;
        let among = rows
            .map(|rows| Vec::from_iter((0..dataset.data.rows()).map(|row| rows.binary_search(&row).is_ok())));
        let dataset = fill_gaps(dataset, &options, report)?;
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
        let codes = |option: &'static str, list: &Option<String>| -> Result<Vec<u32>> {
            let places = list.as_ref().map(|list| subset::classes_in(list, &labels.classes).context(option));
            Ok(places.transpose()?.into_iter().flatten().map(|place| place as u32).collect())
        };
        let (groups, against) = (codes("--group", &self.group)?, codes("--against", &self.against)?);
        let input = Input::of(&dataset);
        let method = request.plan(&input, &Silent)?.method;
        let marking = Marking::of(&input, &method, self.by.unwrap_or_default(), report)?;
        let found = Comparison { groups, against, among: among.as_deref() }.run(
            &marking,
            &labels,
            self.top.get(),
            report,
        );
        let found = found.map_err(|error| Names::of(&dataset).locate(error))?.require_others()?;
        report.line("explain", found.describe());
        let columns = found.table();
        let mut writer = Writer::new(report).limited_to(paths.access());
        match &self.output {
            Some(path) => writer.table(path, &columns),
            None => writer.standard_output(|| Ok(write_table(None, &columns, paths.access())?)),
        }
        writer.finish()
    }
}
