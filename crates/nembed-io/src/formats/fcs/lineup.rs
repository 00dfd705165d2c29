//! Which channel of each FCS input goes into which channel of an FCS output.

use std::fs::File;
use std::sync::Arc;

use super::channel::{Channel, Scale, classes};
use super::events::Events;
use super::intensities::{Compensate, Intensities};
use super::panels::{Entry, pair};
use super::segments::{HEADER_BYTES, is_fcs, read_bytes};
use super::spillover;
use crate::base::Result;
use crate::base::channels::names;
use crate::base::origin::Input;

pub(super) struct Source {
    pub input: Arc<Input>,
    pub events: Events,
    pub intensities: Intensities,
    /// Whether its spillover matrix has nothing left to do.
    pub is_compensated: bool,
}

impl Source {
    /// Nothing, unless `input` is an FCS file.
    pub fn open(input: &Arc<Input>) -> Result<Option<Self>> {
        input.file.check_unchanged()?;
        if input.file.path().is_dir() {
            return Ok(None);
        }
        let file = File::open(input.file.path())?;
        if !is_fcs(&read_bytes(&file, 0..HEADER_BYTES)?) {
            return Ok(None);
        }
        let (mut events, sample) = Events::open(&file, input.data_set)?;
        let mut plan = |compensate| Intensities::plan(&mut events, sample.clone(), compensate, None);
        let planned = plan(Compensate::UnlessDone);
        let is_compensated = planned.as_ref().is_ok_and(|planned| planned.compensation.is_none());
        // A matrix that cannot be applied was passed over with `--layer` when the file was read.
        let intensities = planned.or_else(|_| plan(Compensate::Never))?;
        Ok(Some(Self { input: input.clone(), events, intensities, is_compensated }))
    }

    /// The channels that its matrix changes.
    pub fn compensated(&self) -> &[usize] {
        self.intensities.compensation.as_ref().map_or(&[], |compensation| &compensation.channels)
    }
}

/// A channel of the output.
#[derive(Clone)]
pub(super) struct Output {
    pub name: String,
    pub stain: Option<String>,
    /// Its place in each source.
    pub cols: Vec<Option<usize>>,
    pub step: Step,
}

/// How far from its stored values a channel is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Stored,
    Linear,
    Compensated,
}

impl Output {
    /// The sources that have it, each with its place there.
    pub fn found<'a>(&'a self, sources: &'a [Source]) -> impl Iterator<Item = (&'a Source, usize)> + Clone {
        sources.iter().zip(&self.cols).filter_map(|(source, col)| Some((source, (*col)?)))
    }

    pub fn channels<'a>(&'a self, sources: &'a [Source]) -> impl Iterator<Item = &'a Channel> + Clone {
        self.found(sources).map(|(source, col)| &source.events.channels[col])
    }
}

/// The first file's channels, and then those that only later ones have. Each holds one marker in all files.
pub(super) fn line_up(sources: &[Source]) -> Vec<Output> {
    let mut outputs: Vec<Output> = Vec::new();
    for (place, Source { events, .. }) in sources.iter().enumerate() {
        let known = outputs.iter().map(|output| Entry::new(&output.name, output.stain.as_deref()));
        let own = events.channels.iter().map(|channel| Entry::new(&channel.name, channel.stain.as_deref()));
        let partners = pair(&Vec::from_iter(own), &Vec::from_iter(known));
        for (col, (channel, partner)) in events.channels.iter().zip(partners).enumerate() {
            // The labels of two earlier outputs may give one code to different classes.
            let has_same_codes = |&known: &usize| {
                let own = classes(&events.keywords, col);
                outputs[known]
                    .found(sources)
                    .all(|(source, col)| classes(&source.events.keywords, col) == own)
            };
            let known = partner.filter(has_same_codes).unwrap_or_else(|| {
                let cols = vec![None; sources.len()];
                outputs.push(Output { name: channel.name.clone(), stain: None, cols, step: Step::Stored });
                outputs.len() - 1
            });
            let output = &mut outputs[known];
            output.cols[place] = Some(col);
            output.stain = output.stain.take().or_else(|| channel.stain.clone());
        }
    }
    for output in &mut outputs {
        // The output holds floats. FCS 3.1 allows them no amplifier, and flowCore would not undo one.
        let scales = Vec::from_iter(output.channels(sources).map(|channel| channel.scale));
        if scales.iter().any(|scale| scale.is_logarithmic() || *scale != scales[0]) {
            output.step = Step::Linear;
        }
    }
    outputs
}

/// One file has one `$TIMESTEP`. Where those of the inputs differ, this takes their clocks to seconds and says so.
pub(super) fn clocks_to_seconds(sources: &mut [Source]) -> bool {
    let steps: Option<Vec<_>> = sources.iter().map(|source| time_step(&source.events)).collect();
    let Some(steps) = steps.filter(|steps| steps.iter().any(|step| *step != steps[0])) else { return false };
    for (source, step) in sources.iter_mut().zip(steps) {
        let clocks = source.events.channels.iter_mut().filter(|channel| channel.is_time());
        clocks.for_each(|clock| clock.scale = Scale::Linear { gain: step.recip() });
    }
    true
}

pub(super) fn time_step(events: &Events) -> Option<f64> {
    events.keywords.parse("$TIMESTEP").filter(|step: &f64| step.is_normal() && *step > 0.0)
}

/// Whether one spillover matrix serves all sources: they have the same, and no channel of it has moved.
pub(super) fn share_a_matrix(sources: &[Source], outputs: &[Output]) -> bool {
    let matrix = |place: usize| {
        let (source, Events { keywords, channels, .. }) = (&sources[place], &sources[place].events);
        let output = |col: usize| outputs.iter().position(|output| output.cols[place] == Some(col));
        let panel = Vec::from_iter(spillover::panel(keywords, channels).into_iter().map(output));
        (spillover::keyword(keywords), source.is_compensated, panel)
    };
    (1..sources.len()).all(|place| matrix(place) == matrix(0))
}

/// Gives each channel that a matrix changes a compensated twin, named as FlowJo does, which takes over its stain.
pub(super) fn add_compensated(sources: &[Source], outputs: &mut Vec<Output>) {
    let mut twins = Vec::new();
    for output in outputs.iter_mut() {
        if !output.found(sources).any(|(source, col)| source.compensated().contains(&col)) {
            continue;
        }
        if names::compensated_detector(&output.name).is_some() {
            output.step = Step::Compensated;
        } else {
            let (name, stain) = (format!("Comp-{}", output.name), output.stain.take());
            twins.push(Output { name, stain, cols: output.cols.clone(), step: Step::Compensated });
        }
    }
    outputs.extend(twins);
}
