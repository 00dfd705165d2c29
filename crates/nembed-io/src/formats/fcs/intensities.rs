//! From stored values to the intensities of markers, with no step that another tool has already taken.

use super::channel::Scale;
use super::events::Events;
use super::markers::{self, Instrument};
use super::record::Record;
use super::spillover::{self, Compensation, Spillover};
use super::transformed;
use crate::base::error::listed;
use crate::base::{Content, Result};

/// Whether the stored spillover matrix is applied.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compensate {
    UnlessDone,
    Always,
    Never,
}

pub(super) struct Intensities {
    /// The channels that measure markers.
    pub markers: Vec<usize>,
    pub instrument: Instrument,
    /// For each channel, whether another tool has transformed it.
    pub transformed: Vec<bool>,
    pub content: Content,
    pub compensation: Option<Compensation>,
    /// The linear channels of a file that has transformed ones, and the cofactor of the arcsinh that they get.
    lagging: (Vec<usize>, f64),
    /// The instrument and the steps.
    pub note: String,
}

impl Intensities {
    /// The channels that are transformed already lose their gains in `events`.
    pub fn plan(
        events: &mut Events,
        mut sample: Vec<f64>,
        compensate: Compensate,
        cofactor: Option<f64>,
    ) -> Result<Self> {
        let width = events.channels.len();
        let record = sample.get(..width).and_then(|first_event| Record::read(&events.keywords, first_event));
        let (markers, history) = record.map_or((None, None), |record| (Some(record.markers), record.history));
        let instrument =
            history.as_ref().map_or_else(|| Instrument::of(events, &sample), |history| history.instrument);
        let cofactor = cofactor.unwrap_or(instrument.cofactor());
        let mut markers = markers.unwrap_or_else(|| markers::markers(events, instrument, &sample));
        let transformed = match &history {
            Some(history) => (0..width).map(|col| history.transformed.contains(&col)).collect(),
            None => transformed::channels(events, &markers, instrument, &sample),
        };
        let is_transformed = transformed.contains(&true);
        for (channel, _) in events.channels.iter_mut().zip(&transformed).filter(|(_, is)| **is) {
            channel.scale = Scale::AS_STORED;
        }
        events.linearize(&mut sample);

        let (keywords, channels) = (&events.keywords, &events.channels);
        let spillover = match compensate {
            Compensate::Never => Spillover::Leave("not compensated"),
            _ if is_transformed => {
                Spillover::Leave("already transformed, so neither compensated nor transformed again")
            }
            Compensate::UnlessDone if history.as_ref().is_some_and(|history| history.is_compensated) => {
                match Spillover::read(keywords, channels, None) {
                    Ok(Spillover::Leave(reason)) => Spillover::Leave(reason),
                    _ => Spillover::Leave("already compensated"),
                }
            }
            Compensate::UnlessDone if history.is_none() && !transformed::is_original(keywords) => {
                Spillover::read(keywords, channels, Some(&sample))?
            }
            _ => Spillover::read(keywords, channels, None)?,
        };
        let (compensation, outcome) = match spillover {
            Spillover::Apply(compensation) => {
                (Some(compensation), "compensated with the stored spillover matrix")
            }
            Spillover::Leave(reason) => (None, reason),
        };
        let has = |test: fn(Scale) -> bool| channels.iter().any(|channel| test(channel.scale));
        let steps = [
            has(Scale::is_logarithmic).then_some("log amplification undone"),
            has(|scale| !scale.is_logarithmic() && scale != Scale::AS_STORED).then_some("gain undone"),
            Some(outcome),
        ];
        let mut note =
            format!("{}: {}", instrument.name(), steps.into_iter().flatten().collect::<Vec<_>>().join(", "));

        let (mut content, mut lagging) = (Content::Cytometry { cofactor }, Vec::new());
        if is_transformed {
            content = Content::Transformed;
            lagging.extend(
                (0..channels.len())
                    .filter(|&col| !transformed[col] && !markers::is_bookkeeping(&channels[col])),
            );
            // A detector that was neither compensated nor transformed is not part of the panel.
            let panel = spillover::panel(keywords, channels);
            if panel.iter().any(|&col| transformed[col]) {
                markers.retain(|col| transformed[*col] || panel.contains(col));
            }
            let linear: Vec<_> =
                markers.iter().filter(|&&col| !transformed[col]).map(|&col| &channels[col].name).collect();
            if !linear.is_empty() {
                note +=
                    &format!("; arcsinh(x / {cofactor}) of the channels that were not: {}", listed(linear));
            }
        }
        Ok(Self {
            markers,
            instrument,
            transformed,
            content,
            compensation,
            lagging: (lagging, cofactor),
            note,
        })
    }

    /// Turns the stored `values` of whole events into intensities.
    pub fn apply(&self, events: &Events, values: &mut [f64]) {
        let (width, (lagging, cofactor)) = (events.channels.len(), &self.lagging);
        events.linearize(values);
        if let Some(compensation) = &self.compensation {
            compensation.apply(values, width);
        }
        for event in values.chunks_mut(width) {
            lagging.iter().for_each(|&col| event[col] = (event[col] / cofactor).asinh());
            // No detector resolves more than single precision does.
            event.iter_mut().for_each(|value| *value = f64::from(*value as f32));
        }
    }
}
