//! A data set in list mode: its channels, and the events of its DATA segment.

use std::fs::File;
use std::ops::Range;

use super::channel::{Channel, Scale};
use super::field::Field;
use super::keywords::Keywords;
use super::segments::{Segments, read_bytes};
use crate::base::Result;
use crate::base::error::{TRUNCATED, bail};
use crate::base::layout::spans;

/// Far more than any instrument has.
pub(super) const MAX_CHANNELS: usize = 2000;

const NOT_DIGITS: &str = "its events are stored as text, and one of their values is not a whole number";

pub(super) struct Events {
    pub keywords: Keywords,
    pub channels: Vec<Channel>,
    pub count: usize,
    fields: Vec<Field>,
    data: Data,
}

enum Data {
    /// Events of `size` bytes each, from byte `start` of the file.
    Placed { start: u64, size: usize },
    /// All values. Between separators, an event has no place that could be computed.
    Parsed(Vec<f64>),
}

impl Events {
    /// The data set whose HEADER is at byte `start`, and a [`Events::sample`] of it.
    pub fn open(file: &File, start: u64) -> Result<(Self, Vec<f64>)> {
        let segments = Segments::read(file, start)?;
        let keywords = &segments.keywords;
        if keywords.get("$MODE").is_some() && !keywords.is("$MODE", "L") {
            bail!("it holds histograms, not a list of events");
        }
        let width: usize = keywords.require("$PAR")?;
        if !(1..=MAX_CHANNELS).contains(&width) {
            bail!("it claims {width} channels, and the limits are 1 and {MAX_CHANNELS}");
        }
        let (mut channels, mut fields) = (Vec::new(), Vec::new());
        for number in 1..=width {
            let field = Field::read(keywords, number)?;
            channels.push(Channel::read(keywords, number, !field.is_float())?);
            fields.push(field);
        }
        let size: usize = fields.iter().map(|field| field.size()).sum();
        let (data, count) = if size == 0 {
            let values = separated(&segments, &fields)?;
            let count = values.len() / width;
            (Data::Parsed(values), count)
        } else if fields.iter().any(|field| field.size() == 0) {
            bail!("only some of its channels have a fixed width, so its events cannot be told apart");
        } else {
            let (start, count) = segments.events(size as u64)?;
            (Data::Placed { start, size }, count as usize)
        };
        let mut events = Self { keywords: segments.keywords, channels, count, fields, data };
        let sample = events.sample(file)?;
        events.drop_stale_amplifiers(&sample);
        Ok((events, sample))
    }

    /// Stretches of events from all through the file, in their order.
    fn sample(&self, file: &File) -> Result<Vec<f64>> {
        const STRETCHES: usize = 16;
        const EVENTS: usize = 1024;
        let mut sample = Vec::new();
        for (part, _) in spans(self.count, self.count.div_ceil(STRETCHES)) {
            sample.extend(self.read(file, part.start..part.end.min(part.start + EVENTS))?);
        }
        Ok(sample)
    }

    /// A tool that writes floats may keep `$PnE`. It still holds only if they are the converter's steps.
    fn drop_stale_amplifiers(&mut self, sample: &[f64]) {
        let width = self.channels.len();
        for (col, channel) in self.channels.iter_mut().enumerate() {
            if let Scale::Logarithmic { steps, .. } = channel.scale
                && self.fields[col].is_float()
                && column(sample, width, col)
                    .any(|value| value.fract() != 0.0 || !(0.0..=steps).contains(&value))
            {
                channel.scale = Scale::AS_STORED;
            }
        }
    }

    /// Whether channel `col` is stored as floating-point numbers.
    pub fn holds_floats(&self, col: usize) -> bool {
        self.fields[col].is_float()
    }

    /// Whether single precision holds every value that a channel can have.
    pub fn fits_single_precision(&self) -> bool {
        self.fields.iter().all(|field| field.fits_single_precision())
    }

    /// The stored values of `events`, one event after the other.
    pub fn read(&self, file: &File, events: Range<usize>) -> Result<Vec<f64>> {
        let width = self.fields.len();
        let (start, size) = match &self.data {
            Data::Placed { start, size } => (*start, *size),
            Data::Parsed(values) => return Ok(values[events.start * width..events.end * width].to_vec()),
        };
        let place = |event: usize| start + event as u64 * size as u64;
        let bytes = read_bytes(file, place(events.start)..place(events.end))?;
        if bytes.len() != events.len() * size {
            bail!("{TRUNCATED}");
        }
        let mut values = Vec::with_capacity(events.len() * width);
        for mut rest in bytes.chunks_exact(size) {
            for field in &self.fields {
                let stored;
                (stored, rest) = rest.split_at(field.size());
                let Some(value) = field.decode(stored) else { bail!("{NOT_DIGITS}") };
                values.push(value);
            }
        }
        Ok(values)
    }

    /// Undoes the amplifiers and gains of stored values.
    pub fn linearize(&self, values: &mut [f64]) {
        for (value, channel) in values.iter_mut().zip(self.channels.iter().cycle()) {
            *value = channel.scale.intensity(*value);
        }
    }
}

/// The values of events in the standard's free format, in which a run of separators counts as one.
fn separated(segments: &Segments, fields: &[Field]) -> Result<Vec<f64>> {
    let (text, total) = (segments.data()?, segments.keywords.parse::<usize>("$TOT"));
    let words = text.split(|byte| b" \t,\r\n".contains(byte)).filter(|word| !word.is_empty());
    let words = words.take(total.map_or(usize::MAX, |total| total.saturating_mul(fields.len())));
    let values = words.zip(fields.iter().cycle()).map(|(word, field)| field.decode(word));
    let Some(values) = values.collect::<Option<Vec<_>>>() else { bail!("{NOT_DIGITS}") };
    if values.len() % fields.len() != 0 || total.is_some_and(|total| values.len() / fields.len() < total) {
        bail!("{TRUNCATED}");
    }
    Ok(values)
}

/// Channel `col` of events that have `width` values each.
pub(super) fn column(values: &[f64], width: usize, col: usize) -> impl Iterator<Item = f64> + Clone {
    values.iter().skip(col).step_by(width).copied()
}
