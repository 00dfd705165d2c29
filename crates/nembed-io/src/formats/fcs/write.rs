//! Writing a map as FCS: the inputs' events, with a channel for each axis and each label.

use std::collections::HashSet;
use std::io::Write;

use nembed::{Blocks, Data, Dense};

use super::channel::{LABEL, MAP, added_keyword, class_keyword};
use super::events::MAX_CHANNELS;
use super::keywords::Keywords;
use super::originals::Originals;
use super::ranges::Survey;
use super::record::Record;
use super::segments::{HEADER_BYTES, LARGEST_OFFSET};
use crate::base::column::{numbered, unused_name};
use crate::base::error::{bail, listed};
use crate::base::gathered::Gathered;
use crate::base::{AtomicFile, Categories, Column, Dataset, Result, Values};

/// A column with more classes than this holds names or texts, which FCS has no place for.
const MAX_CLASSES: usize = 1000;
/// Up to here, single precision holds every whole number.
const EXACT_SINGLES: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

/// Writes `map`, and returns notes. Samples from other formats bring the features of `dataset` as channels.
///
/// Any `markers` are names with compensated values, which replace the measured ones.
pub(crate) fn write(
    mut output: AtomicFile,
    map: &Gathered,
    dataset: Option<&Dataset>,
    markers: Option<(&[String], &Dense)>,
) -> Result<Vec<String>> {
    let originals = Originals::open(&map.origin, map.rows, markers.map(|markers| markers.0))?;
    let mut layout = originals.as_ref().map(Layout::of).unwrap_or_default();
    let features =
        dataset.filter(|_| originals.is_none()).map_or(Ok(None), |dataset| layout.add_features(dataset))?;
    let record = match &originals {
        Some(originals) => originals.record(),
        None => Record { markers: (0..layout.width).collect(), history: None },
    };
    let replaced = markers.map_or(Ok(Vec::new()), |(names, _)| layout.channels_of(names))?;
    let (added, is_double) = (layout.add_map(map), layout.is_double);
    let for_each_event = |visit: &mut dyn FnMut(&[f64]) -> Result<()>| {
        let (mut row, mut event) = (0, Vec::new());
        let mut complete = |values: &[f64]| {
            let values = values.iter().copied().chain(added.iter().map(|channel| channel[row]));
            event.clear();
            event.extend(values.map(|value| if is_double { value } else { f64::from(value as f32) }));
            for (&channel, &value) in
                replaced.iter().zip(markers.map_or(&[][..], |markers| markers.1.row(row)))
            {
                event[channel] = if value.is_nan() { event[channel] } else { value.into() };
            }
            row += 1;
            visit(&event)
        };
        match (&originals, features) {
            (Some(originals), _) => originals.for_each_event(complete),
            (None, Some(data)) => Ok(data.for_each(&mut |_, block| {
                (0..block.rows()).try_for_each(|row| Ok(complete(&dense_row(block, row))?))
            })?),
            (None, None) => (0..map.rows).try_for_each(|_| complete(&[])),
        }
    };

    // The keywords come first in the file and depend on the values, so the events are gone through twice.
    let mut survey = Survey::new(layout.width);
    for_each_event(&mut |event| {
        survey.add(event);
        Ok(())
    })?;
    survey.describe(&mut layout.keywords);
    record.write(&mut layout.keywords, &survey.first_event);
    layout.keywords.set("$FIL", output.path().file_name().unwrap_or_default().display());
    output.write_all(layout.header_and_text(map.rows)?.as_bytes())?;
    for_each_event(&mut |event| {
        Ok(event.iter().try_for_each(|&value| match is_double {
            true => output.write_all(&value.to_le_bytes()),
            false => output.write_all(&(value as f32).to_le_bytes()),
        })?)
    })?;
    // These stand for no checksum.
    output.write_all(b"00000000")?;
    output.commit().map(|()| layout.notes)
}

/// The output's channels so far.
#[derive(Default)]
struct Layout {
    keywords: Keywords,
    width: usize,
    /// Their names and stains.
    taken: HashSet<String>,
    is_double: bool,
    notes: Vec<String>,
}

impl Layout {
    fn of(originals: &Originals) -> Self {
        let (keywords, width) = (originals.keywords.clone(), originals.width());
        let names = (1..=width)
            .flat_map(|number| ["N", "S"].map(|ending| keywords.get(&format!("$P{number}{ending}"))));
        let taken = names.flatten().map(String::from).collect();
        Self {
            keywords,
            width,
            taken,
            is_double: !originals.fit_single_precision(),
            notes: originals.notes.clone(),
        }
    }

    /// The channel of each of `names`, which is its stain or else its name.
    fn channels_of(&self, names: &[String]) -> Result<Vec<usize>> {
        let channel = |name: &String| {
            let by = |ending| {
                (0..self.width).find(|col| self.keywords.get(&format!("$P{}{ending}", col + 1)) == Some(name))
            };
            let Some(channel) = by("S").or_else(|| by("N")) else {
                bail!(
                    "no channel is called {name:?}, so its values have no place in FCS; write them as a table"
                )
            };
            Ok(channel)
        };
        names.iter().map(channel).collect()
    }

    /// Adds a linear channel, and returns the name that it gets. Its stain is `wanted`, if no other channel has that.
    fn add(&mut self, wanted: &str) -> String {
        let is_taken = |name: &str| name.is_empty() || self.taken.contains(name);
        let stain = unused_name(wanted.replace(char::is_control, " ").trim(), is_taken);
        // Readers multiply a channel called `time` by the time step.
        let is_clock =
            |name: &str| name.eq_ignore_ascii_case("time") && self.keywords.get("$TIMESTEP").is_some();
        // The spillover keyword lists names between commas, so the standard allows none in them.
        let name = unused_name(stain.replace(',', " ").trim(), |name| is_taken(name) || is_clock(name));
        self.width += 1;
        for (ending, value) in [("N", &*name), ("S", &stain), ("E", "0,0")] {
            self.keywords.set(&format!("$P{}{ending}", self.width), value);
        }
        self.taken.extend([name.clone(), stain]);
        name
    }

    fn add_features<'a>(&mut self, dataset: &'a Dataset) -> Result<Option<&'a Blocks<'static>>> {
        let data = &dataset.data;
        if data.cols() > MAX_CHANNELS / 2 {
            self.notes.push(format!("the {} features are too many for FCS, and are left out", data.cols()));
            return Ok(None);
        }
        let names = dataset.feature_names.clone().unwrap_or_else(|| numbered(1..data.cols() + 1));
        (0..data.cols()).for_each(|col| drop(self.add(names.get(col).map_or("", String::as_str))));
        data.for_each(&mut |_, block| {
            self.is_double |= matches!(block, Data::Double(_));
            Ok(())
        })?;
        Ok(Some(data))
    }

    /// Adds the axes and the columns, and returns their values.
    fn add_map(&mut self, map: &Gathered) -> Vec<Vec<f64>> {
        let (mut channels, mut names, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        let stem = unused_name(&map.method, |stem| self.taken.contains(&format!("{stem}_1")));
        let axes = (0..map.dims).map(|axis| {
            let values = map.coordinates.iter().skip(axis).step_by(map.dims).map(|&value| value.into());
            (format!("{stem}_{}", axis + 1), MAP, Some((values.collect(), Vec::new())))
        });
        let columns =
            map.labels.iter().chain(&map.extra).map(|column| (column.name.clone(), LABEL, coded(column)));
        for (name, role, values) in axes.chain(columns) {
            let Some((values, classes)) = values.filter(|_| self.width < MAX_CHANNELS) else {
                left_out.push(name);
                continue;
            };
            let name = self.add(&name);
            self.keywords.set(&added_keyword(self.width), role);
            let is_blank = |char: char| char.is_whitespace() || char.is_control();
            for (class, code) in classes.iter().zip(1..) {
                self.keywords.set(
                    &class_keyword(self.width, code),
                    if class.trim_matches(is_blank).is_empty() { "-" } else { class },
                );
            }
            if !classes.is_empty() {
                let key = classes.iter().zip(1..).map(|(class, code)| format!("{code} = {class}"));
                self.notes.push(format!("in the channel {name}, {}", listed(key)));
            }
            self.is_double |= role == LABEL && values.iter().any(needs_double);
            channels.push(values);
            names.push(name);
        }
        self.notes.insert(0, format!("the new channels are {}", listed(names)));
        if !left_out.is_empty() {
            self.notes.push(format!("FCS holds only numbers, so it has no channel for {}", listed(left_out)));
        }
        channels
    }

    fn header_and_text(&mut self, events: usize) -> Result<String> {
        let (keywords, bytes) = (&mut self.keywords, if self.is_double { 8 } else { 4 });
        keywords.retain(|keyword, _| !keyword.ends_with("DATATYPE") && keyword != "$UNICODE");
        (1..=self.width).for_each(|number| keywords.set(&format!("$P{number}B"), 8 * bytes));
        for keyword in ["$BEGINANALYSIS", "$ENDANALYSIS", "$BEGINSTEXT", "$ENDSTEXT", "$NEXTDATA"] {
            keywords.set(keyword, 0);
        }
        let datatype = if self.is_double { "D" } else { "F" };
        for (keyword, value) in [
            ("$BYTEORD", "1,2,3,4"),
            ("$DATATYPE", datatype),
            ("$MODE", "L"),
            ("$ORIGINALITY", "DataModified"),
        ] {
            keywords.set(keyword, value);
        }
        keywords.set("$PAR", self.width);
        keywords.set("$TOT", events);
        // With a fixed number of digits, TEXT is as long whatever the offsets are.
        let mut text_with = |[start, end]: [u64; 2]| {
            keywords.set("$BEGINDATA", format!("{start:020}"));
            keywords.set("$ENDDATA", format!("{end:020}"));
            keywords.to_segment()
        };
        let start = HEADER_BYTES + text_with([0, 0]).len() as u64;
        if start > LARGEST_OFFSET {
            bail!("the keywords take {start} bytes, and FCS has room for {LARGEST_OFFSET}");
        }
        let data = [start, start + (events * self.width * bytes) as u64 - 1];
        let in_header = if data[1] > LARGEST_OFFSET { [0, 0] } else { data };
        let offsets =
            [HEADER_BYTES, start - 1, in_header[0], in_header[1], 0, 0].map(|offset| format!("{offset:8}"));
        Ok(format!("FCS3.1    {}{}", offsets.concat(), text_with(data)))
    }
}

/// A column as numbers, and the classes that its codes from 1 stand for. A sample in no class gets 0.
fn coded(column: &Column) -> Option<(Vec<f64>, Vec<String>)> {
    let is_exact = column.values.fits_doubles() || matches!(column.values, Values::Booleans(_));
    if is_exact {
        return Some((column.values.to_numbers()?, Vec::new()));
    }
    let text = column.values.to_text();
    // Classes that are numbered, as clusters are, keep their numbers.
    if let Some(numbers) = text
        .iter()
        .map(|cell| cell.parse::<i32>().ok().filter(|number| number.to_string() == *cell).map(f64::from))
        .collect()
    {
        return Some((numbers, Vec::new()));
    }
    let levels = match &column.values {
        Values::Categories(categories) => categories.levels().to_vec(),
        _ => Vec::new(),
    };
    let classes = Categories::encode(levels, text, false);
    // Without a key, nothing would say that 0 stands for no class.
    let none = if classes.levels().is_empty() { f64::NAN } else { 0.0 };
    let codes = classes.codes().iter().map(|code| code.map_or(none, |code| f64::from(code) + 1.0));
    (classes.levels().len() <= MAX_CLASSES).then(|| (codes.collect(), classes.levels().to_vec()))
}

/// Whether single precision would round `value` to another whole number, or to nothing.
fn needs_double(value: &f64) -> bool {
    value.is_normal() && !(f64::from(f32::MIN_POSITIVE)..=EXACT_SINGLES).contains(&value.abs())
}

fn dense_row(data: &Data, row: usize) -> Vec<f64> {
    let mut values = vec![0.0; data.cols()];
    data.for_each_nonzero(row, |col, value| values[col] = value);
    values
}
