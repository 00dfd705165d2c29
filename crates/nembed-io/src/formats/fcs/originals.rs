//! The channels that an FCS output takes from FCS inputs: their keywords and their events.

use std::fs::File;
use std::sync::Arc;

use super::channel::{Channel, Scale};
use super::keywords::{Keywords, SPILLOVER, is_about_a_channel};
use super::lineup::{self, Output, Source, Step};
use super::record::{History, Record};
use crate::base::Result;
use crate::base::channels::names;
use crate::base::error::listed;
use crate::base::layout::spans;
use crate::base::origin::Origin;
use crate::base::stream::BLOCK_VALUES;

pub(super) struct Originals<'a> {
    origin: &'a Origin,
    sources: Vec<Source>,
    outputs: Vec<Output>,
    /// The keywords that hold for every event.
    pub keywords: Keywords,
    pub notes: Vec<String>,
}

impl<'a> Originals<'a> {
    /// Nothing, unless each of the `samples` came from an FCS file.
    ///
    /// If the markers of some names are to be `replaced` by compensated values, every channel is compensated.
    pub fn open(origin: &'a Origin, samples: usize, replaced: Option<&[String]>) -> Result<Option<Self>> {
        if !origin.covers(samples) {
            return Ok(None);
        }
        let mut sources = Vec::new();
        for runs in origin.0.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)) {
            let Some(source) = Source::open(&runs[0].0)? else { return Ok(None) };
            sources.push(source);
        }
        let mut keywords = sources[0].events.keywords.clone();
        // A channel's number differs from file to file, and tools leave the keywords of channels that they drop.
        keywords.retain(|keyword, value| {
            !is_about_a_channel(keyword)
                && (keyword == "$TIMESTEP"
                    || sources.iter().all(|source| source.events.keywords.get(keyword) == Some(value)))
        });
        let in_seconds = lineup::clocks_to_seconds(&mut sources);
        if in_seconds {
            keywords.set("$TIMESTEP", 1);
        } else if sources.iter().any(|source| lineup::time_step(&source.events).is_none()) {
            keywords.remove("$TIMESTEP");
        }
        let mut outputs = lineup::line_up(&sources);
        for clock in
            outputs.iter_mut().filter(|output| in_seconds && output.channels(&sources).any(Channel::is_time))
        {
            clock.step = Step::Linear;
        }
        let mut notes = Vec::new();
        note_lineup(&sources, &outputs, &mut notes);
        if let Some(names) = replaced {
            SPILLOVER.iter().for_each(|keyword| keywords.remove(keyword));
            for output in &mut outputs {
                let is_replaced = output.stain.iter().chain([&output.name]).any(|name| names.contains(name));
                if is_replaced
                    || output.found(&sources).any(|(source, col)| source.compensated().contains(&col))
                {
                    output.step = Step::Compensated;
                }
            }
        } else if !lineup::share_a_matrix(&sources, &outputs) {
            SPILLOVER.iter().for_each(|keyword| keywords.remove(keyword));
            lineup::add_compensated(&sources, &mut outputs);
        }
        name_apart(&mut outputs);
        let mut say = |test: &dyn Fn(&Output) -> bool, words: &dyn Fn(String) -> String| {
            let names =
                Vec::from_iter(outputs.iter().filter(|output| test(output)).map(|output| &output.name));
            notes.extend((!names.is_empty()).then(|| words(listed(names))));
        };
        let is_amplified =
            |output: &Output| output.channels(&sources).any(|channel| channel.scale.is_logarithmic());
        say(&|output| output.step == Step::Linear && is_amplified(output), &|names| {
            format!("the log amplification of {names} is undone, so these are on their linear scale")
        });
        say(&|output| output.step == Step::Linear && !is_amplified(output), &|names| {
            format!(
                "the files differ in the time step or amplification of {names}, so these are on their linear scale"
            )
        });
        say(&|output| output.step == Step::Compensated && replaced.is_none(), &|names| {
            format!("no one spillover matrix fits all the files, so each one's own was applied in {names}")
        });
        for (output, number) in outputs.iter().zip(1..) {
            describe(output, number, &sources, &mut keywords);
        }
        Ok(Some(Self { origin, sources, outputs, keywords, notes }))
    }

    pub fn width(&self) -> usize {
        self.outputs.len()
    }

    pub fn fit_single_precision(&self) -> bool {
        self.sources.iter().all(|source| source.events.fits_single_precision())
    }

    /// What was found in the inputs, by the output's channels.
    pub fn record(&self) -> Record {
        let cols = |test: &dyn Fn(&Output) -> bool| {
            Vec::from_iter((0..self.width()).filter(|&col| test(&self.outputs[col])))
        };
        let is_marker = |output: &Output| {
            let is_twin = |other: &Output| other.step == Step::Compensated && other.cols == output.cols;
            (output.step == Step::Compensated || !self.outputs.iter().any(is_twin))
                && output.found(&self.sources).any(|(source, col)| source.intensities.markers.contains(&col))
        };
        // The zeros of a file that lacks a marker would set it apart.
        let shared = cols(&|output| is_marker(output) && !output.cols.contains(&None));
        let history = History {
            instrument: self.sources[0].intensities.instrument,
            transformed: cols(&|output| {
                output.found(&self.sources).any(|(source, col)| source.intensities.transformed[col])
            }),
            is_compensated: self.sources.iter().all(|source| source.is_compensated),
        };
        Record { markers: if shared.is_empty() { cols(&is_marker) } else { shared }, history: Some(history) }
    }

    /// Calls `write` with the values of each event in turn.
    pub fn for_each_event(&self, mut write: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        let by_source = self.origin.0.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)).zip(&self.sources);
        let reaches = |step: Step| self.outputs.iter().any(|output| output.step as usize >= step as usize);
        let (needs_linear, needs_compensated) = (reaches(Step::Linear), reaches(Step::Compensated));
        let mut event = Vec::new();
        for (place, (runs, Source { input, events, intensities, .. })) in by_source.enumerate() {
            let (file, width) = (File::open(input.file.path())?, events.channels.len());
            for (_, run) in runs {
                for (span, _) in spans(run.len(), BLOCK_VALUES.div_ceil(width)) {
                    let stored = events.read(&file, run.start + span.start..run.start + span.end)?;
                    let mut linear = if needs_linear { stored.clone() } else { Vec::new() };
                    events.linearize(&mut linear);
                    let mut compensated = if needs_compensated { linear.clone() } else { Vec::new() };
                    intensities.compensation.iter().for_each(|matrix| matrix.apply(&mut compensated, width));
                    for first in (0..stored.len()).step_by(width) {
                        let value = |output: &Output| {
                            output.cols[place].map_or(0.0, |col| {
                                [&stored, &linear, &compensated][output.step as usize][first + col]
                            })
                        };
                        event.clear();
                        event.extend(self.outputs.iter().map(value));
                        write(&event)?;
                    }
                }
            }
            input.file.check_unchanged()?;
        }
        Ok(())
    }
}

/// Says which channels some files lack, and which they have on another detector.
fn note_lineup(sources: &[Source], outputs: &[Output], notes: &mut Vec<String>) {
    let named = |test: &dyn Fn(&Output) -> bool| {
        let found = outputs.iter().filter(|output| test(output));
        let names = Vec::from_iter(found.map(|output| output.stain.as_ref().unwrap_or(&output.name)));
        (!names.is_empty()).then(|| listed(names))
    };
    let lacking = named(&|output| output.cols.contains(&None));
    notes.extend(lacking.map(|names| format!("some files lack {names}, and have 0 there")));
    let moved = named(&|output| output.channels(sources).any(|channel| channel.name != output.name));
    notes.extend(moved.map(|names| {
        format!(
            "the files have {names} on different detectors; each has one channel, named as in the first file"
        )
    }));
}

/// FCS 3.1 asks for names that differ and have no comma. A repeat of `APC-A` becomes `APC_2-A`, which is still an area.
fn name_apart(outputs: &mut [Output]) {
    let mut taken = std::collections::HashSet::new();
    for output in outputs {
        let name = output.name.replace(',', " ");
        let (detector, pulse) =
            name.split_at(names::pulse(&name).map_or(name.len(), |(detector, _)| detector.len()));
        let mut spellings =
            std::iter::once(name.clone()).chain((2..).map(|count| format!("{detector}_{count}{pulse}")));
        output.name = spellings.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

/// Sets the keywords of `output`, which is channel `number`.
fn describe(output: &Output, number: usize, sources: &[Source], keywords: &mut Keywords) {
    let Some((Source { events, .. }, col)) = output.found(sources).next() else { return };
    let is_stored = output.step == Step::Stored;
    for (prefix, ending, value) in events.keywords.of_channel(col + 1) {
        let agrees = |(source, col): (&Source, usize)| {
            source.events.keywords.get(&format!("{prefix}{}{ending}", col + 1).to_ascii_uppercase())
                == Some(value)
        };
        // What the values are is the same in every file, even if one does not say it.
        let is_shared = ["TYPE", "FEATURE"].contains(&ending) || output.found(sources).all(agrees);
        let is_stored_range = ending.eq_ignore_ascii_case("Rmin") || ending.eq_ignore_ascii_case("Rmax");
        if is_shared && (is_stored || !is_stored_range) {
            keywords.set(&format!("{prefix}{number}{ending}"), value);
        }
    }
    let keyword = |ending: &str| format!("$P{number}{ending}");
    keywords.set(&keyword("N"), &output.name);
    let repeats_name = events.keywords.get(&format!("$P{}S", col + 1)) == Some(&output.name);
    keywords.set(
        &keyword("S"),
        output.stain.as_ref().or(repeats_name.then_some(&output.name)).map_or("", |stain| stain),
    );
    keywords.set(&keyword("E"), "0,0");
    let top = |channel: &Channel| {
        channel.range.map(|range| if is_stored { range } else { channel.scale.intensity(range) })
    };
    let tops = output.channels(sources).filter_map(top).filter(|top| top.is_finite());
    keywords.set(&keyword("R"), tops.fold(1.0, f64::max).ceil());
    match events.channels[col].scale {
        Scale::Linear { gain }
            if is_stored && (gain != 1.0 || keywords.parse(&keyword("G")) == Some(gain)) =>
        {
            keywords.set(&keyword("G"), gain)
        }
        _ => keywords.remove(&keyword("G")),
    }
    if let Scale::Logarithmic { decades, zero, .. } = events.channels[col].scale {
        // Viewers then still draw it on a logarithmic axis.
        keywords.set(&keyword("D"), format!("Logarithmic,{decades},{zero}"));
    }
}
