//! The table of the features that mark each group.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail};
use nembed::Method;
use nembed::samples::Labels;
use nembed_front::Input;
use nembed_front::markers::{By, Comparison, Marking};
use nembed_io::{Column, Dataset};

use crate::outputs::Paths;
use crate::report::Report;
use crate::wording::Names;

/// How many features are listed for each group by default.
pub const TOP: NonZeroUsize = NonZeroUsize::new(10).unwrap();

/// Checks the table's path.
pub fn check(path: &Path, paths: &mut Paths) -> Result<()> {
    if !path.extension().is_some_and(|extension| extension == "csv" || extension == "tsv") {
        bail!("{}: the extension picks the table's format, and must be csv or tsv", path.display());
    }
    paths.file(path)
}

/// The `top` markers of each class of `labels`, on the scale of the map that `method` has made of `dataset`.
pub fn of_map(
    dataset: &Dataset,
    method: &Method,
    labels: &Labels,
    top: NonZeroUsize,
    report: &Report,
) -> Result<Vec<Column>> {
    let input = Input::of(dataset);
    let marking = Marking::of(&input, method, By::Auto, report)?;
    let found = Comparison::default().run(&marking, labels, top.get(), report);
    let found = found.map_err(|error| Names::of(dataset).locate(error))?;
    report.line("explain", found.describe());
    Ok(found.table())
}
