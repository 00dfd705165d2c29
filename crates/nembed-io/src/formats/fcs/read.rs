//! An FCS file as a dataset.

use std::fs::File;
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::channel::{Channel, LABEL, MAP, classes};
use super::events::{Events, column};
use super::intensities::{Compensate, Intensities};
use super::segments::Segments;
use crate::base::channels::names;
use crate::base::column::unused_name;
use crate::base::error::{bail, listed};
use crate::base::layout::{compact, spans};
use crate::base::options::Purpose;
use crate::base::origin::Input;
use crate::base::source::Seekable;
use crate::base::stream::{BLOCK_VALUES, Block, Stream};
use crate::base::{Column, Format, ReadOptions, Result, Values};

/// The label that numbers the events of each file, from 0.
const EVENT: &str = "event";

pub(crate) fn open(source: Seekable, options: &ReadOptions, purpose: Purpose) -> Result<Stream> {
    let (number, compensate) = match options.layer.as_deref() {
        Some("uncompensated") => ("1", Compensate::Never),
        Some("compensated") => ("1", Compensate::Always),
        layer => (layer.unwrap_or("1"), Compensate::UnlessDone),
    };
    let (file, mut notes) = (File::open(source.path())?, Vec::new());
    let data_set = find_data_set(&file, number, &mut notes)?;
    let (mut events, sample) = Events::open(&file, data_set)?;
    notes.append(&mut events.keywords.notes);
    let intensities = match options.as_stored || purpose == Purpose::Map {
        true => None,
        false => Some(Intensities::plan(&mut events, sample, compensate, options.cofactor)?),
    };
    let (count, width, names) = (events.count, events.channels.len(), feature_names(&events.channels));

    let mut about = Stream::new(Format::Fcs, width, std::iter::empty()).about;
    if let Some(Intensities { markers, content, note, .. }) = &intensities {
        about.content = *content;
        notes.push(note.clone());
        if options.features.is_empty() {
            let others: Vec<_> =
                (0..width).filter(|col| !markers.contains(col)).map(|col| &names[col]).collect();
            if markers.is_empty() {
                bail!(
                    "it has only time, scatter and instrument channels; choose with --features among {}",
                    listed(others)
                );
            }
            if !others.is_empty() {
                notes.push(format!("left out the channels {} (--features chooses others)", listed(others)));
            }
            about.default_features = Some(markers.clone());
        }
    } else if purpose == Purpose::Map && options.features.is_empty() {
        about.default_features = Some(map_channels(&events.channels)?);
    }
    // A map has the numbers that its events had in their first files.
    let event = (purpose == Purpose::Data)
        .then(|| unused_name(EVENT, |name| names.iter().any(|known| known == name)));
    let added = if purpose == Purpose::Map { added_labels(&events) } else { Vec::new() };
    about.aliases = events.channels.iter().map(|channel| channel.name.clone()).collect();
    about.origin = Some(Arc::new(Input { file: source, data_set, matrix: String::new(), samples: count }));
    (about.col_names, about.notes) = (Some(names), notes);
    about.size = Some((count, 4.0 * count as f64 * width as f64));

    let blocks = spans(count, BLOCK_VALUES.div_ceil(width)).map(move |(span, done)| {
        let mut values = events.read(&file, span.clone())?;
        let numbers = || Values::Integers(span.clone().map(|event| Some(event as i64)).collect());
        let mut labels: Vec<_> = event.iter().map(|name| Column::new(name, numbers())).collect();
        labels.extend(added.iter().map(|label| label.read(&events, &values)));
        intensities.iter().for_each(|intensities| intensities.apply(&events, &mut values));
        Ok(Block { labels, ..Block::new(compact(span.len(), width, values)?, done) })
    });
    Ok(Stream { about, blocks: Box::new(blocks) })
}

/// Where the data set begins that `number` counts from 1.
fn find_data_set(file: &File, number: &str, notes: &mut Vec<String>) -> Result<u64> {
    let Ok(wanted) = number.parse::<NonZeroUsize>() else {
        bail!("--layer takes the number of an FCS data set, \"compensated\" or \"uncompensated\"");
    };
    let mut segments = Segments::read(file, 0)?;
    for _ in 1..wanted.get() {
        let Some(next) = segments.next() else { bail!("it has no data set {wanted} for --layer") };
        segments = Segments::read(file, next)?;
    }
    if segments.next().is_some() {
        notes
            .push(format!("read data set {wanted} of several (--layer {} reads the next)", wanted.get() + 1));
    }
    Ok(segments.start)
}

/// Each channel's stain where that tells it from the others, and otherwise its detector.
fn feature_names(channels: &[Channel]) -> Vec<String> {
    let is_distinctive = |stain: &&String| {
        channels.iter().filter(|other| other.stain.as_ref().unwrap_or(&other.name) == *stain).count() == 1
    };
    let name =
        |channel: &Channel| channel.stain.as_ref().filter(is_distinctive).unwrap_or(&channel.name).clone();
    channels.iter().map(name).collect()
}

/// The last run of channels that hold a map: one that was added here, or one named as other tools do.
fn map_channels(channels: &[Channel]) -> Result<Vec<usize>> {
    let method = |channel: &Channel| {
        let words = names::words(&channel.name);
        let named = words.into_iter().find(|word| word.ends_with("sne") || word == "umap");
        let method = named.or_else(|| channel.added.clone().filter(|added| added == MAP));
        method.filter(|_| channel.added.as_deref() != Some(LABEL))
    };
    let is_first_axis = |channel: &Channel| channel.name.ends_with('1') && !channel.name.ends_with("11");
    let Some(last) = channels.iter().rposition(|channel| method(channel).is_some()) else {
        bail!("it has no channels of a map, such as UMAP_1 and UMAP_2; name them with --features")
    };
    let mut first = last;
    while first > 0
        && !is_first_axis(&channels[first])
        && method(&channels[first - 1]) == method(&channels[last])
    {
        first -= 1;
    }
    Ok((first..=last).collect())
}

/// A channel that was added here as a label.
struct AddedLabel {
    col: usize,
    /// What the codes from 1 stand for; none if the values are numbers.
    classes: Vec<String>,
}

fn added_labels(events: &Events) -> Vec<AddedLabel> {
    let label = |col: usize| AddedLabel {
        col,
        classes: classes(&events.keywords, col).into_iter().map(String::from).collect(),
    };
    (0..events.channels.len())
        .filter(|&col| events.channels[col].added.as_deref() == Some(LABEL))
        .map(label)
        .collect()
}

impl AddedLabel {
    fn read(&self, events: &Events, values: &[f64]) -> Column {
        let (channel, values) = (&events.channels[self.col], column(values, events.channels.len(), self.col));
        let name = channel.stain.as_ref().unwrap_or(&channel.name);
        let class =
            |code: f64| self.classes.get((code as usize).wrapping_sub(1)).cloned().unwrap_or_default();
        match self.classes.is_empty() {
            true => Column::numbers(name, values.collect()),
            false => Column::text(name, values.map(class).collect()),
        }
    }
}
