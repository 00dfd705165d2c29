//! `nembed transform`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nembed::model::FALSE_ALARMS;
use nembed::{Model, Observer, Silent};
use nembed_front::batches::export;
use nembed_front::figures::Overlay;
use nembed_front::{Input, Placed, Placing, Reference, Wishes, batches, labels};
use nembed_io::{Column, Dataset, MapWriter};

use crate::maps;
use crate::options::{BasicFigures, Batching, Destination, Exporting, Reading, Timing, Writing};
use crate::outputs::{Paths, Writer, is_broken_pipe};
use crate::report::Report;
use crate::training::Training;
use crate::wording::{self, Names};

/// The samples of a chunk are the evidence that some of them are novel, so it holds thousands even of wide ones.
const CHUNK_SAMPLES: usize = 1 << 16;
const CHUNK_BYTES: usize = 64 << 20;

#[derive(Debug, Args)]
pub struct Transform {
    /// A model from --save-model, or from Python's save
    model: PathBuf,
    /// The new samples, in any format. They are read in chunks, with the options that the model's input was
    /// read with
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    batching: Batching,
    #[command(flatten)]
    exporting: Exporting,
    #[command(flatten)]
    timing: Timing,
    /// Allow normalized values on a map of raw counts, or raw counts on a map of normalized values
    #[arg(long, help_heading = "Input")]
    any_values: bool,
    /// The share of ordinary samples that may be called novel in the column is_novel
    #[arg(long, value_name = "RATE", default_value_t = FALSE_ALARMS, allow_negative_numbers = true)]
    false_alarms: f64,
    /// Let the new samples attract each other, so that a new kind of sample forms its own island. The old
    /// samples do not move, and the model learns any --labels and --batch. All new samples are read into memory
    #[arg(long)]
    update: bool,
    /// With --update, save the model of the old and the new samples
    #[arg(long, value_name = "FILE", requires = "update", help_heading = "Output")]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    figures: BasicFigures,
}

impl Transform {
    pub fn run(&self, report: &Report) -> Result<()> {
        let mut paths = Paths::reading(
            [
                self.reading.files(&self.inputs),
                self.batching.files(),
                self.timing.files(),
                vec![self.model.clone()],
            ]
            .concat(),
        );
        let (destination, pictures) = self.writing.check(&mut paths, &self.inputs)?;
        let drawing = self.figures.check(&mut paths, pictures)?;
        self.save_model.iter().try_for_each(|path| paths.file(path))?;
        report.busy("read");
        let reference = Reference::from(load(&self.model).with_context(|| self.model.display().to_string())?);
        let (model, method) = (reference.model(), reference.model().method());
        self.exporting.check(&mut paths, method)?;
        let (samples, features, steps) = (model.samples(), model.features(), &method.common().preparation);
        report.line(
            "model",
            format!("{} of {samples} samples × {features} features, on {steps}", method.name()),
        );

        let key = wording::short_name(method.name());
        let mut output = match destination {
            Destination::File(path) => Some(MapWriter::create(Some(path), &key, paths.access())?),
            Destination::StandardOutput => Some(MapWriter::create(None, &key, paths.access())?),
            Destination::Nowhere => None,
        };
        let mut overlay = (!drawing.is_empty()).then(|| Overlay::new(model, drawing.wishes.clone()));
        let mut writer = Writer::new(report).limited_to(paths.access());
        let updated = self.place(&reference, report, |placement, chunk, input| {
            overlay.iter_mut().try_for_each(|overlay| overlay.push(placement, chunk, report))?;
            let findings = placement.columns(model);
            if let Some(path) = &self.exporting.corrected {
                let points = (&batches::new_points(model, input, &Silent)?, model.feature_names());
                let write =
                    |_: &Path| Ok(export::write(path, points, chunk, (&key, &placement.map, &findings))?);
                writer.file(path, |path| write(path).map(|notes| report.notes(&notes)));
            }
            let Some(writer) = &mut output else { return Ok(()) };
            match report.aside(|| writer.write(&placement.map, chunk, &findings)).map_err(Into::into) {
                Err(error) if is_broken_pipe(&error) && overlay.is_some() => output = None,
                outcome => outcome?,
            }
            Ok(())
        })?;

        match (output, destination) {
            (Some(output), Destination::File(path)) => {
                writer.file(path, |_| Ok(output.finish().map(|notes| report.notes(&notes))?));
            }
            (Some(output), _) => writer.standard_output(|| Ok(output.finish().map(drop)?)),
            (None, _) => {}
        }
        if let Some((path, model)) = self.save_model.as_ref().zip(updated) {
            writer.model(path, || Ok(model));
        }
        if let Some(overlay) = overlay {
            for picture in drawing.pictures {
                writer.bytes(picture.path, || Ok(overlay.render(picture.format, maps::title(&self.inputs))?));
            }
        }
        writer.finish().map(|()| report.time())
    }

    /// Places the inputs chunk by chunk, and hands each to `keep`. Returns the model that an update makes.
    fn place(
        &self,
        reference: &Reference,
        report: &Report,
        mut keep: impl FnMut(&Placed, &Dataset, &Input) -> Result<()>,
    ) -> Result<Option<Model>> {
        let (model, mut options) = (reference.model(), self.reading.options());
        let repeated = Training::of(model)?.complete(&mut options, model, &self.inputs[0]);
        if !repeated.is_empty() {
            report.line("note", format!("reading as the model's input was read: {}", repeated.join(", ")));
        }
        let (batching, mut batches) =
            (self.batching.or_as_in(model, &self.reading, &self.inputs, &options), None);
        let mut timeline = None;
        // A file of labels is joined to all the samples at once, and a batch or a track needs all of its own.
        let is_whole = self.update
            || self.reading.has_label_files()
            || batching.is_asked()
            || self.timing.is_asked()
            || self.exporting.corrected.is_some();
        let mut chunks: Box<dyn Iterator<Item = Result<Dataset>>> = if is_whole {
            let read = batching.read(&self.reading, &self.inputs, &self.timing.complete(&options));
            let (mut all, columns) = read.map_err(|error| self.timing.blame(error))?;
            timeline = self.timing.attach(&mut all, &options)?.timeline(&all)?;
            let input = columns.input(&all)?;
            if input.batches.is_some() {
                batches::treatment(model, Some(&input)).inspect(|words| report.line("batches", words));
            }
            batches = input.batches;
            Box::new(std::iter::once(Ok(all)))
        } else {
            let chunks = nembed_io::read_chunks(&self.inputs, &options)?;
            Box::new(nembed_io::larger_chunks(chunks, CHUNK_SAMPLES, CHUNK_BYTES).map(|chunk| Ok(chunk?)))
        };
        let Some(mut first) = chunks.next().transpose()?.filter(|chunk| chunk.data.rows() > 0) else {
            bail!("the input has no samples to place");
        };
        report.notes(&std::mem::take(&mut first.notes));
        let layout =
            format!("{} features ({}, samples in {})", first.data.cols(), first.format, first.orientation);
        // A column of measurements may be there to color the picture.
        let is_learned = |column: &&Column| self.update && labels::distinct(column).is_some();
        let labels = &Vec::from_iter(first.labels[..first.chosen_labels].iter().filter(is_learned).cloned());
        let (any_values, false_alarms) = (self.any_values, Some(self.false_alarms));
        let wishes = Wishes { any_values, update: self.update, positions_only: false, false_alarms, labels };
        let mut placing = Placing::new(reference, &Input::of(&first).in_batches(&batches), wishes, report)?;
        // The stages of one chunk after another are no progress to show.
        let observer: &dyn Observer = if self.update { report } else { &Silent };
        let (mut earlier, mut grown) = (0, None);
        for chunk in std::iter::once(Ok(first)).chain(chunks) {
            let chunk = chunk?;
            report.notes(&chunk.notes);
            let mut input = Input::of(&chunk).in_batches(&batches);
            input.timeline.clone_from(&timeline);
            let placed = placing
                .block(&input, observer)
                .map_err(|error| Names { earlier, ..Names::of(&chunk) }.locate(error))?;
            keep(&placed, &chunk, &input)?;
            (earlier, grown) = (earlier + chunk.data.rows(), placed.grown);
            report.count("place", earlier);
        }
        placing.filling().inspect(|words| report.line("missing", words));
        report.line(if self.update { "added" } else { "placed" }, format!("{earlier} samples × {layout}"));
        report.line("novel", placing.novel_count());
        Ok(grown)
    }
}

fn load(path: &Path) -> Result<Model> {
    let size = path.metadata()?.len() as f64;
    nembed::memory::require(2.0 * size, "loading it", "the model comes first, and then the new samples")?;
    Ok(Model::from_bytes(&std::fs::read(path)?)?)
}
