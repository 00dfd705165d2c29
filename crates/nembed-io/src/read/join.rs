//! Several inputs, one below the other.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use nembed::samples::Features;

use crate::base::collector::Collector;
use crate::base::column::{append_columns, make_unique, numbered, unused_name};
use crate::base::error::{bail, listed};
use crate::base::limits::check_sides;
use crate::base::{Column, Dataset, Error, Format, Part, ReadOptions, Result, select};
use crate::formats::fcs;

/// The label that says which input a sample came from.
pub(super) const FILE: &str = "file";

/// Makes the parts of several inputs agree with the first.
pub(super) struct Joiner {
    inputs: Vec<PathBuf>,
    names: Vec<String>,
    stems: Vec<String>,
    /// Whether `--labels` asks for the column of file names.
    by_file: bool,
    /// Whether `--features` names the features, and so vouches that they are the same.
    are_named: bool,
    /// The first input's number of features and their names.
    features: Option<(usize, Option<Features>)>,
}

impl Joiner {
    pub fn new(inputs: &[PathBuf], options: &mut ReadOptions) -> Self {
        let by_file = options.labels.extract_if(.., |name| inputs.len() > 1 && name == FILE).count() > 0;
        Self {
            inputs: inputs.to_vec(),
            names: names(inputs),
            stems: stems(inputs),
            by_file,
            are_named: !options.features.is_empty(),
            features: None,
        }
    }

    pub fn align(&mut self, input: usize, mut part: Dataset) -> Result<Dataset> {
        if self.inputs.len() == 1 {
            return Ok(part);
        }
        self.align_features(input, &mut part).map_err(|error| error.at(&self.inputs[input]))?;
        let name = self.names[input].clone();
        let column = unused_name(FILE, |name| part.labels.iter().any(|known| known.name == name));
        part.labels.insert(part.chosen_labels, Column::text(column, vec![name.clone(); part.data.rows()]));
        part.chosen_labels += usize::from(self.by_file);
        let (stem, stored_names) = (self.stems[input].clone(), part.sample_names.clone());
        part.parts = vec![Part { name, stem, rows: 0..part.data.rows(), stored_names }];
        Ok(part)
    }

    /// Gives `part` the first input's features, in their order and under their names.
    fn align_features(&mut self, input: usize, part: &mut Dataset) -> Result<()> {
        let found = part.features()?;
        let (count, wanted) = self.features.get_or_insert_with(|| (part.data.cols(), found.clone()));
        let [first, this] = [0, input].map(|input| self.inputs[input].display());
        let differs =
            |how: String| Error::new(format!("{how}; name the features that they share with --features"));
        if let (Some(features), Some(own)) = (&*wanted, &found)
            && features != own
        {
            let (wanted, found) = (features.names(), own.names());
            let places = if part.format == Format::Fcs {
                fcs::match_channels(features, own)
            } else {
                features.find_in(own)
            };
            let missing: Vec<_> = wanted.iter().zip(&places).filter(|(_, place)| place.is_none()).collect();
            if !missing.is_empty() {
                let missing = listed(missing.into_iter().map(|(name, _)| name));
                return Err(differs(format!("it lacks features that {first} has: {missing}")));
            }
            let order: Vec<_> = places.into_iter().flatten().collect();
            let renamed: Vec<_> =
                order.iter().map(|&col| &found[col]).zip(wanted).filter(|(own, name)| own != name).collect();
            let is_other_panel = part.format == Format::Fcs && !self.are_named;
            if let Some((own, name)) =
                renamed.iter().find(|(own, name)| is_other_panel && fcs::are_different_antigens(own, name))
            {
                return Err(differs(format!("it has {own} on the detector where {first} has {name}")));
            }
            if !renamed.is_empty() {
                let by = if part.format == Format::Fcs { "marker or detector" } else { "id" };
                let pairs = listed(renamed.iter().map(|(own, name)| format!("{own} is {name}")));
                part.notes
                    .push(format!("{this} names features otherwise, so they were joined by {by}: {pairs}"));
            }
            if found.len() == *count {
                select::keep_features(part, &order)?;
                (part.feature_names, part.feature_aliases) =
                    (Some(wanted.into()), features.aliases().map(Into::into));
            }
        }
        match part.data.cols() {
            cols if cols != *count => Err(differs(format!("it has {cols} features and {first} has {count}"))),
            _ => Ok(()),
        }
    }
}

/// `all`, and below it the `parts`, which a [`Joiner`] has aligned.
pub(super) fn join(
    mut all: Dataset,
    parts: &mut dyn Iterator<Item = Result<Dataset>>,
    most_held: Option<usize>,
) -> Result<Dataset> {
    let mut parts = parts.peekable();
    if parts.peek().is_none() {
        return Ok(all);
    }
    let (mut rows, mut collector) = (all.data.rows(), Collector::new(all.data.cols(), most_held));
    collector.push(all.data)?;
    for part in parts {
        let part = part?;
        let end = rows + part.data.rows();
        check_sides(end, 0)?;
        if part.content != all.content {
            bail!(
                "the inputs hold different kinds of values ({:?} and {:?}), which cannot share a map",
                all.content,
                part.content
            );
        }
        if all.sample_names.is_some() || part.sample_names.is_some() {
            let names = all.sample_names.get_or_insert_with(|| numbered(0..rows));
            names.extend(part.sample_names.unwrap_or_else(|| numbered(rows..end)));
        }
        all.names_heading.take_if(|heading| part.names_heading.as_ref() != Some(heading));
        append_columns(&mut all.labels, rows, part.labels, end - rows);
        let new_notes: Vec<_> = part.notes.into_iter().filter(|note| !all.notes.contains(note)).collect();
        all.notes.extend(new_notes);
        all.parts.extend(part.parts.into_iter().map(|part| Part { rows: rows..end, ..part }));
        all.origin.append(&part.origin);
        // What one input says of its genes, such as which vary most, need not hold for several.
        all.feature_labels.retain(|column| part.feature_labels.contains(column));
        collector.push(part.data)?;
        rows = end;
    }
    all.data = collector.finish()?;
    Ok(all)
}

/// If two samples of joined inputs share a name, leads every name with its input's stem.
pub(super) fn make_names_unique(dataset: &mut Dataset) {
    let Some(names) = dataset.sample_names.as_mut().filter(|_| !dataset.parts.is_empty()) else { return };
    let mut seen = HashSet::new();
    let Some(shared) = names.iter().find(|&name| !seen.insert(name)).map(|name| listed([name])) else {
        return;
    };
    for part in &dataset.parts {
        names[part.rows.clone()].iter_mut().for_each(|name| *name = prefixed(part, name));
    }
    make_unique(names);
    let example = listed(&names[..1]);
    dataset.notes.push(format!(
        "samples share the name {shared}, so each name begins with its input's, as in {example}"
    ));
}

/// Keeps the names of chunks unique. What is written cannot change, so only the repeats get their input's stem.
#[derive(Default)]
pub(super) struct Namer(HashSet<String>);

impl Namer {
    pub fn rename(&mut self, chunk: &mut Dataset) {
        let (Some(names), [part]) = (&mut chunk.sample_names, &chunk.parts[..]) else { return };
        for name in names {
            if self.0.contains(name) {
                *name = unused_name(&prefixed(part, name), |name| self.0.contains(name));
            }
            self.0.insert(name.clone());
        }
    }
}

fn prefixed(part: &Part, name: &str) -> String {
    format!("{}_{name}", part.stem)
}

/// Each file's name, or its path if another has that name.
fn names(inputs: &[PathBuf]) -> Vec<String> {
    let mut counts = HashMap::<_, usize>::new();
    inputs.iter().for_each(|path| *counts.entry(path.file_name()).or_default() += 1);
    let name = |path: &PathBuf| {
        let own = path.file_name().filter(|&name| counts[&Some(name)] == 1);
        own.unwrap_or(path.as_os_str()).to_string_lossy().into()
    };
    inputs.iter().map(name).collect()
}

/// The files' names without extensions or, if those repeat, the nearest folders above them that all differ.
fn stems(inputs: &[PathBuf]) -> Vec<String> {
    let stem = |path: &Path, up: usize| {
        let above = path.ancestors().nth(up)?;
        let name = Path::new(above.file_name()?);
        let name =
            if name.extension().is_some_and(|last| last == "gz") { name.file_stem()?.as_ref() } else { name };
        Some(if above.is_dir() { name.as_os_str() } else { name.file_stem()? }.to_string_lossy().into_owned())
    };
    let levels = (0..).map_while(|up| inputs.iter().map(|path| stem(path, up)).collect::<Option<Vec<_>>>());
    let mut distinct = levels.filter(|stems| stems.iter().collect::<HashSet<_>>().len() == stems.len());
    distinct.next().unwrap_or_else(|| numbered(1..inputs.len() + 1))
}
