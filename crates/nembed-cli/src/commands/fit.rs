//! `nembed psne`, `tsne` and `umap`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::BoolishValueParser;
use nembed::objective::Radii;
use nembed::{Method, Observer, Silent, Start};
use nembed_front::anndata::{Source, Stored};
use nembed_front::labels::Columns;
use nembed_front::page::Truth;
use nembed_front::{Extras, batches, clusters, supervision, time, words};
use nembed_io::{Column, write_map_with};
use nembed_plot::{Page, View};

use crate::maps;
use crate::options::{
    Choosing, Clustering, Correcting, Destination, Exporting, Figures, INPUT, Reading, Settings, Subject,
    Supervising, Timing, Writing,
};
use crate::outputs::{Paths, Writer};
use crate::report::{Report, seconds};
use crate::training::Training;
use crate::wording::Names;

#[derive(Debug, Args)]
pub struct Fit<M: Subject> {
    #[arg(required = true, value_name = "INPUT", help = INPUT)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    /// Whether the output table also holds the values of the features [default: only for FCS input]
    #[arg(long, value_name = "yes|no", help_heading = "Output", hide_possible_values = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    with_features: Option<bool>,
    /// Save a model for `nembed transform`. It holds each sample's values, or for p-SNE of cells a sketch of them
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    figures: Figures,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    correcting: Correcting,
    #[command(flatten)]
    exporting: Exporting,
    #[command(flatten)]
    clustering: Clustering,
    #[command(flatten)]
    supervising: Supervising,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    settings: Settings<M>,
}

impl<M: Subject> Fit<M> {
    pub fn run(&self, report: &Report) -> Result<()> {
        let (request, start_file) = (self.settings.request()?, &self.settings.start_file);
        self.supervising.check(&request, &M::defaults())?;
        let files = [
            self.reading.files(&self.inputs),
            self.correcting.files(),
            self.timing.files(),
            Vec::from_iter(self.supervising.file()),
            self.figures.files(),
        ]
        .concat();
        let mut paths = Paths::reading(files.iter().chain(start_file).chain(&self.choosing.keep));
        let (destination, pictures) = self.writing.check(&mut paths, &self.inputs)?;
        let mut drawing = self.figures.check(&mut paths, pictures)?;
        self.save_model.iter().try_for_each(|path| paths.file(path))?;
        self.exporting.check(&mut paths, &request.method)?;
        self.clustering.check(&mut paths, &request)?;

        let read_options = self.supervising.complete(self.reading.options_for(&request));
        let (mut dataset, batch_columns) = self
            .correcting
            .read(&self.reading, &self.inputs, &self.timing.complete(&read_options), report)
            .map_err(|error| self.timing.blame(error))?;
        let time_columns = self.timing.attach(&mut dataset, &read_options)?;
        let guide = self.supervising.attach(&mut dataset)?;
        report.notes(&std::mem::take(&mut dataset.notes));
        let dataset = self.choosing.apply(dataset, &read_options, request.method.common().seed, report)?;
        destination.check_samples(&dataset)?;
        destination.check_columns(&dataset, self.with_features, &request)?;
        let (mut input, labels, reading_time) =
            (batch_columns.input(&dataset)?, Columns::of(&dataset), report.elapsed());
        input.target = Supervising::target(&dataset, guide);
        input.timeline = time_columns.timeline(&dataset)?;
        drawing.wishes.timeline.clone_from(&input.timeline);
        let mut plan = report.plan(&request, &input)?;
        // The plan may have added a PCA.
        self.exporting.corrected.iter().try_for_each(|path| batches::export::check(path, &plan.method))?;
        if let Some(path) = start_file {
            let common = plan.method.common_mut();
            (common.start, common.layout) =
                (Start::Given, Some(maps::read_for(&dataset, path, None, report)?));
        }
        drawing.name_clusters(self.clustering.name(&dataset));
        let features = drawing.features(labels, &input, &plan.method)?;
        drawing.wishes.check(
            labels,
            &Vec::from_iter(self.clustering.names(&dataset).iter().map(String::as_str)),
            features.as_ref(),
        )?;
        plan.dominance(&input).inspect(|notice| report.notice(notice));
        let fitted = plan
            .run(&input, &Extras::default(), report)
            .map_err(|error| Names::of(&dataset).locate(error))?;
        let fit = &fitted.fit;
        report.line("method", describe(fit));
        time::summary(fit.neighborhood.points()).inspect(|summary| report.line("tracks", summary));
        batches::summary(&fit.neighborhood, &dataset.parts)?
            .inspect(|summary| report.line("batches", summary));
        let found = self.clustering.find(fit, (&input, &dataset), drawing.has_page(), report)?;

        drawing.wishes.clusters = found.as_ref().map(|found| found.profiles.clone()).unwrap_or_default();

        let (mut writer, name) = (Writer::new(report).limited_to(paths.access()), fit.method.name());
        let heading = &supervision::heading(name, fit.neighborhood.points().annotations());
        let mut extra = Vec::from_iter(found.iter().flat_map(|found| found.levels.clone()));
        let clustered =
            found.as_ref().map_or(labels, |found| Columns { all: &found.columns, chosen: labels.chosen + 1 });
        // Names that fit none of the clusters must not cost the map.
        let named = drawing.named(clustered, report);
        extra.extend(named.iter().flatten().cloned());
        extra.extend(self.choosing.depths(&dataset)?);
        extra.extend(fitted.radii.iter().flat_map(radius_columns));
        let results = extra.len();
        extra.extend(destination.feature_columns(&dataset, self.with_features)?);
        let supervise = input.target.as_ref().map(|target| target.name().into());
        let stored = Stored::new(
            fit,
            &input,
            Source {
                batch_key: batch_columns.batch,
                preserve_key: batch_columns.preserve,
                supervise,
                time_key: time_columns.time,
                track_key: time_columns.track,
                ..Source::default()
            },
        )
        .with_clusters(found.as_ref().map_or(&[], |found| &found.records));
        let write = |path| {
            Ok(write_map_with(path, &words::short_name(name), &fit.map, &dataset, &extra, Some(&stored))?)
        };
        match destination {
            Destination::File(path) => {
                writer.file(path, |_| write(Some(path)).map(|notes| report.notes(&notes)))
            }
            Destination::StandardOutput => writer.standard_output(|| write(None).map(drop)),
            Destination::Nowhere => {}
        }
        if let Some(path) = &self.exporting.corrected {
            let (points, key) = ((fit.neighborhood.points(), input.feature_names), words::short_name(name));
            writer.file(path, |_| {
                let notes =
                    batches::export::write(path, points, &dataset, (&key, &fit.map, &extra[..results]));
                Ok(notes.map(|notes| report.notes(&notes))?)
            });
        }
        if let Some(path) = &self.save_model {
            writer.model(path, || {
                let model = Training::new(&self.inputs, &dataset, &read_options).record(fitted.model()?)?;
                let names = named.iter().flatten().filter_map(nembed_front::labels::classes);
                Ok(found
                    .iter()
                    .flat_map(|found| found.labels.clone())
                    .chain(names)
                    .try_fold(model, clusters::relabeled)?)
            });
        }
        found
            .iter()
            .for_each(|found| self.clustering.write_tables(&mut writer, found, (fit, &dataset), report));
        let truth = Truth { input: &input, method: &fit.method, neighborhood: fit.neighborhood.view() };
        let scores = (drawing.has_page() || !report.is_quiet)
            .then(|| truth.scores(&fit.map, &drawing.wishes.scored(labels), report));
        let html = |page: Page| {
            let mut view = View::of_fit(words::title(heading, fit.start), fit);
            view.settings.clone_from(&report.invocation.command_line);
            scores.iter().flatten().for_each(|scores| scores.show(&mut view));
            let page = Page { title: maps::title(&self.inputs), views: vec![view], ..page };
            truth.html(page, &Silent).map_err(|error| Names::of(&dataset).locate(error))
        };
        if !drawing.is_empty() {
            let coloring = drawing.wishes.resolve(clustered, features.as_ref())?;
            drawing.write(&mut writer, (heading, &fit.map), &coloring, features.as_ref(), &html);
        }
        writer.finish()?;
        named?;
        report.line("time", describe_time(fit, reading_time, report.elapsed()));
        scores
            .transpose()?
            .iter()
            .flat_map(|scores| scores.lines())
            .for_each(|(topic, line)| report.line(topic, line));
        Ok(())
    }
}

/// Each sample's log radius in the data and in the map.
fn radius_columns(radii: &Radii) -> [Column; 2] {
    let column = |name, radii: &[f32]| Column::numbers(name, radii.iter().copied().map(f64::from).collect());
    [column("rad_orig", &radii.input), column("rad_emb", &radii.map)]
}

fn describe(fit: &nembed::Fit) -> String {
    let (name, start) = (fit.method.name(), words::start_name(fit.start));
    let (steps, cost) = match fit.method {
        Method::Psne(_) => ("iterations", "Hellinger distance"),
        Method::Tsne(_) => ("iterations", "KL divergence"),
        _ => ("epochs", ""),
    };
    let cost = fit.loss.map(|value| format!(", {cost} {value:.3}")).unwrap_or_default();
    let points = fit.neighborhood.points().count();
    let copies = if (2..fit.map.rows()).contains(&points) {
        format!(", {points} distinct samples")
    } else {
        String::new()
    };
    format!("{name} from the {start} start{copies}, {} {steps}{cost}", fit.iterations)
}

/// The whole time, and the stages that took a good part of it.
fn describe_time(fit: &nembed::Fit, reading: Duration, total: Duration) -> String {
    let stages = fit.timings.iter().map(|&(stage, time)| (stage.name(), time));
    let slow = std::iter::once(("read", reading)).chain(stages).filter(|stage| stage.1 >= total / 20);
    let parts: Vec<_> = slow.map(|(name, time)| format!("{name} {}", seconds(time))).collect();
    if parts.is_empty() { seconds(total) } else { format!("{} ({})", seconds(total), parts.join(", ")) }
}
