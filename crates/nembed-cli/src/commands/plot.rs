//! `nembed plot`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nembed::{Error, Map};
use nembed_front::compare::FEATURE_OPTIONS;
use nembed_front::join::Roster;
use nembed_front::labels::Columns;
use nembed_front::page::Truth;
use nembed_front::{Input, Request, counts};
use nembed_io::{Column, Dataset, Format, ReadOptions};
use nembed_plot::{Page, View};

use crate::input::fill_gaps;
use crate::maps;
use crate::options::{Figures, ForScore, Reading, Settings, TimeColumns, Timing};
use crate::outputs::{Paths, Writer};
use crate::report::Report;
use crate::wording::Names;

#[derive(Debug, Args)]
pub struct Plot {
    /// The map: a table, npy, Parquet or h5ad file, or - for standard input. Columns that are not axes are labels
    map: PathBuf,
    /// The picture: png, svg, pdf or an interactive html page (repeatable)
    #[arg(short, long, alias = "plot", required_unless_present_any = ["dot_plot", "heatmap"], value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The input that the map was made from, for its features and neighbors. The options under Input then apply
    /// to it [default: an AnnData map's own]
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    data: Vec<PathBuf>,
    /// Which map to read if MAP has several, such as an h5ad's obsm key
    #[arg(long, value_name = "NAME")]
    map_layer: Option<String>,
    /// A heading for the map
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    figures: Figures,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    settings: Settings<ForScore>,
}

impl Plot {
    pub fn run(&self, report: &Report) -> Result<()> {
        let (inputs, request) = (std::slice::from_ref(&self.map), self.settings.request()?);
        let mut paths = Paths::reading(
            self.reading
                .files(inputs)
                .iter()
                .chain(&self.data)
                .chain(&self.figures.files())
                .chain(&self.timing.files()),
        );
        let pictures = paths.pictures(&self.output)?;
        let mut drawing = self.figures.check(&mut paths, pictures)?;
        if self.title.is_some() && drawing.pictures.is_empty() {
            bail!(
                "--title is a heading for the map, and has no effect on a dot plot or a heatmap; add -o FILE"
            );
        }

        if self.timing.is_asked() && drawing.pictures.is_empty() {
            bail!(
                "--time and --track draw paths on the map, and have no effect on a dot plot or a heatmap; add -o FILE"
            );
        }

        let (file, time_columns, mut map) = self.read_map(report)?;
        let needs_data = drawing.has_overview() || drawing.wishes.need_features(Columns::of(&file));
        let data = match self.data[..] {
            [] if !matches!(file.format, Format::H5ad | Format::H5mu | Format::Zarr) => None,
            [] if needs_data => Some(self.read_own_data(&file, &request, report)?),
            // A page does without them if the file holds only a map.
            [] if drawing.has_page() => (self.read_own_data(&file, &request, report))
                .inspect_err(|error| report.line("note", format!("the page has no features: {error:#}")))
                .ok(),
            [] => None,
            _ => Some(self.read_data(&file, &mut map, &request, report)?),
        };
        let samples = data.as_ref().unwrap_or(&file);
        let (labels, mut input) = (Columns::of(samples), data.as_ref().map(Input::of));
        drawing.wishes.timeline = time_columns.timeline(samples)?;
        input.iter_mut().for_each(|input| input.timeline.clone_from(&drawing.wishes.timeline));
        let method =
            input.as_ref().map(|input| request.plan(input, report)).transpose()?.map(|plan| plan.method);
        let space = input.as_ref().zip(method.as_ref());
        let features = space.map_or(Ok(None), |(input, method)| drawing.features(labels, input, method))?;
        drawing.wishes.check(labels, &[], features.as_ref()).map_err(|error| match data {
            None if needs_data => anyhow::anyhow!("{error}; --data names it"),
            _ => error.into(),
        })?;
        self.check_space(data.is_some() && drawing.has_page(), features.is_some())?;
        drawing.named(labels, report)?;
        let coloring = drawing.wishes.resolve(labels, features.as_ref())?;

        let title = self.title.as_deref().unwrap_or_default();
        let html = |page: Page| {
            let (views, names) = (vec![View::new(title, &map)], samples.sample_names.as_deref());
            let mut page = Page { title: maps::title(inputs), views, names, ..page };
            let Some((input, method)) = space else { return Ok(page.html()?) };
            let locate = |error| Names::of(samples).locate(error);
            let truth = Truth::search(input, method, report).map_err(locate)?;
            truth.scores(&map, &drawing.wishes.scored(labels), report)?.show(&mut page.views[0]);
            truth.html(page, report).map_err(locate)
        };
        let mut writer = Writer::new(report).limited_to(paths.access());
        drawing.write(&mut writer, (title, &map), &coloring, features.as_ref(), &html);
        writer.finish()
    }

    /// Refuses an option about the data that no picture heeds.
    fn check_space(&self, has_scores: bool, has_features: bool) -> Result<()> {
        let acts = |name: &&str| has_scores || (has_features && FEATURE_OPTIONS.contains(name));
        let Some(name) = self.settings.names().find(|name| !acts(name)) else { return Ok(()) };
        let needs = if FEATURE_OPTIONS.contains(&name) {
            "a page, a dot plot, a heatmap or colors by feature"
        } else {
            "a page"
        };
        Err(Error::setting(name, format!("has no effect without the map's --data and {needs}; leave it out"))
            .into())
    }

    fn read_map(&self, report: &Report) -> Result<(Dataset, TimeColumns, Map)> {
        report.busy("read");
        let mut options = if self.data.is_empty() { self.reading.options() } else { ReadOptions::default() };
        options.layer = self.map_layer.clone().or(options.layer);
        let mut file = nembed_io::read_map(&self.map, &self.timing.complete(&options))
            .map_err(|error| self.timing.blame(error.into()))?;
        if self.data.is_empty() {
            file = self.reading.add_labels(file)?;
        }
        let time_columns = self.timing.attach(&mut file, &options)?;
        let map = maps::coordinates(&file, &self.map)?;
        report.line("read", format!("a map of {} samples in {} dimensions", map.rows(), map.cols()));
        report.notes(&file.notes);
        Ok((file, time_columns, map))
    }

    /// The main matrix of the AnnData file that holds the map, with the map's labels.
    fn read_own_data(&self, file: &Dataset, request: &Request, report: &Report) -> Result<Dataset> {
        let mut options = ReadOptions::default();
        options.layer = self.reading.options().layer.filter(|_| self.map_layer.is_some());
        counts::take(&mut options, request.takes_counts());
        let mut dataset = nembed_io::read(std::slice::from_ref(&self.map), &options)?;
        report.line("read", dataset.describe());
        report.notes(&dataset.notes);
        (dataset.labels, dataset.chosen_labels) = (file.labels.clone(), file.chosen_labels);
        Ok(dataset)
    }

    /// The samples of `--data` that are on the map, with the labels of both. `map` is put in their order.
    fn read_data(
        &self,
        file: &Dataset,
        map: &mut Map,
        request: &Request,
        report: &Report,
    ) -> Result<Dataset> {
        let mut options = self.reading.options_for(request);
        let is_in_map = |name: &String| file.labels.iter().any(|column| column.name == *name);
        let (of_map, of_data): (Vec<String>, _) = options.labels.drain(..).partition(is_in_map);
        options.labels = of_data;
        let dataset = self.reading.read(&self.data, &options, report)?;
        let (samples, rows) = samples_on(file, &dataset, &self.map, report)?;
        let mut dataset =
            if samples.len() == dataset.data.rows() { dataset } else { dataset.select_samples(&samples)? };
        *map = map.select_rows(&Vec::from_iter(rows.iter().flatten().map(|&row| row as u32)))?;

        // A table of cytometry repeats the markers, which the data has on their proper scale.
        let features = dataset.feature_names.clone().unwrap_or_default();
        for column in file
            .labels
            .iter()
            .filter(|column| !features.contains(&column.name) || of_map.contains(&column.name))
        {
            let column = Column::new(&column.name, column.values.select(&rows));
            let known = dataset.labels.iter().position(|known| known.name == column.name);
            // A table has lost the order and the colors of classes that the data still has.
            let is_same = |known: &&Column| known.values.to_text() == column.values.to_text();
            let column = known.map(|place| &dataset.labels[place]).filter(is_same).cloned().unwrap_or(column);
            match known {
                Some(place) if place < dataset.chosen_labels => {}
                _ if of_map.contains(&column.name) => {
                    known.map(|place| dataset.labels.remove(place));
                    dataset.labels.insert(dataset.chosen_labels, column);
                    dataset.chosen_labels += 1;
                }
                Some(place) => dataset.labels[place] = column,
                None => dataset.labels.push(column),
            }
        }
        fill_gaps(dataset, &options, report)
    }
}

/// The samples of `dataset` that are on the map `file`, and the row of each there.
fn samples_on(
    file: &Dataset,
    dataset: &Dataset,
    path: &Path,
    report: &Report,
) -> Result<(Vec<usize>, Vec<Option<usize>>)> {
    let join = maps::with_listing(file, |listing| Roster::of(dataset).join(listing));
    let join = join.with_context(|| path.display().to_string())?;
    join.note.inspect(|note| report.line("note", format!("{}: {note}", path.display())));
    let (samples, rows): (Vec<_>, Vec<_>) =
        join.rows.into_iter().enumerate().filter(|(_, row)| row.is_some()).unzip();
    if rows.len() != file.data.rows() {
        bail!(
            "{}: the data has {} of the map's {} samples; give the input that the map was made from",
            path.display(),
            rows.len(),
            file.data.rows()
        );
    }
    Ok((samples, rows))
}
