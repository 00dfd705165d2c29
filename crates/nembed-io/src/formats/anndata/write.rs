//! A map in AnnData's layout: as a new AnnData, or added to one.

use nembed::{Data, Dense};
use serde_json::Value;

use super::elements::{ExistingFrame, copy_graph, encoding, write_frame, write_matrix};
use super::maps::MapKeys;
use super::outline::{Change, Entry, Outline, Slot};
use super::read::AnnData;
use super::{mudata, plain};
use crate::base::column::{numbered, unused_name};
use crate::base::error::bail;
use crate::base::gathered::Gathered;
use crate::base::origin::Input;
use crate::base::{Column, Dataset, Format, Result};
use crate::formats::hierarchy::frame::Frame;
use crate::formats::hierarchy::store::{Sink, Store};

/// What goes into an AnnData beside a map's coordinates.
pub trait Companion {
    /// The columns of labels that the map's settings name.
    fn columns(&self) -> Vec<String>;

    /// The changes that store it, among them the map's record, and notes for the summary.
    fn changes(&self, destination: &Destination) -> nembed::Result<(Vec<Change<'_>>, Vec<String>)>;
}

/// The AnnData that is gaining a map.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Destination<'a> {
    /// What it held before.
    pub outline: &'a Outline,
    /// The map's keys.
    pub keys: &'a MapKeys,
    /// How many maps came before, in any modality.
    pub runs: u64,
    /// The matrix that was mapped: `X`, `raw`, `layers/NAME` or `obsm/NAME`.
    pub matrix: &'a str,
    /// The names in `var`, or the positions, of the features that were mapped; null if they are the usual ones.
    pub features: Value,
    /// The name of each new column, and its name in `obs`.
    pub columns: Vec<(&'a str, String)>,
}

/// The data of a map, and what goes with the map.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole<'a> {
    pub dataset: Option<&'a Dataset>,
    pub companion: Option<&'a dyn Companion>,
}

/// Fills the empty `sink`, and returns notes. The values of the dataset become `X`.
pub(super) fn write_new(mut sink: Box<dyn Sink + '_>, map: &Gathered, whole: Whole) -> Result<Vec<String>> {
    sink.group("", &encoding("anndata"))?;
    // anndata writes these even when they are empty, and its `concat_on_disk` relies on that.
    for group in ["layers", "obsm", "obsp", "uns", "varm", "varp"] {
        sink.group(group, &encoding("dict"))?;
    }
    let columns = Vec::from_iter(map.labels.iter().chain(&map.extra));
    let names = write_frame(&mut *sink, "obs", &map.names, &columns)?;
    match whole.dataset {
        Some(dataset) => {
            let names = dataset.feature_names.clone().unwrap_or_else(|| numbered(0..dataset.data.cols()));
            let name = if dataset.format == Format::Fcs { "channel" } else { "gene_ids" };
            let aliases = dataset.feature_aliases.clone().map(|aliases| Column::text(name, aliases));
            write_frame(
                &mut *sink,
                "var",
                &names,
                &Vec::from_iter(aliases.iter().chain(&dataset.feature_labels)),
            )?;
            write_matrix(&mut *sink, "X", &dataset.data)?;
        }
        None => drop(write_frame(&mut *sink, "var", &[], &[])?),
    }
    let (outline, keys) = (&Outline::default(), &MapKeys::new(&map.method, None));
    let columns = columns.iter().map(|column| column.name.as_str()).zip(names).collect();
    let destination = Destination { outline, keys, runs: 0, matrix: "X", features: Value::Null, columns };
    let mut notes = vec![format!("the map is obsm[\"{}\"]", keys.obsm)];
    notes.extend(store_map(&mut *sink, None, map, whole, &destination)?);
    sink.close().map(|()| notes)
}

/// Adds to `sink`, which is a copy of `store`. What the input held keeps its name, but for a graph of our own.
pub(super) fn add_map(
    mut sink: Box<dyn Sink + '_>,
    store: &dyn Store,
    input: &Input,
    map: &Gathered,
    whole: Whole,
) -> Result<Vec<String>> {
    let cells = AnnData::new(store, input.data_set as usize);
    let (obs, obsm, outline) = (cells.path("obs"), cells.path("obsm"), &cells.outline()?);
    if store.is_array(&obsm) {
        // An old file's records cannot grow, so they become the group that AnnData now writes.
        sink.split_records(&obsm, &encoding("dict"), &encoding("array"))?;
    }
    for group in ["obsm", "obsp", "uns"].map(|name| cells.path(name)).iter().filter(|path| !store.has(path)) {
        sink.group(group, &encoding("dict"))?;
    }
    let (keys, usual) = (&outline.unused_keys(&map.method), MapKeys::new(&map.method, None).obsm);
    let place = cells.modality().map_or(String::new(), |modality| format!(" of the modality {modality}"));
    let kept =
        if keys.obsm == usual { String::new() } else { format!(", since the input's {usual} is kept") };
    let mut notes = vec![format!("the map is obsm[\"{}\"]{place}{kept}", keys.obsm)];

    // A modality's map names its batches in the modality's own `obs`, so it gets those of the root's that it needs.
    let frames = [Frame::anndata(store, &obs)?, Frame::anndata(store, "obs")?];
    let needed = whole.companion.map(Companion::columns).unwrap_or_default();
    let is_new = |column: &&Column| {
        let frames = if needed.contains(&column.name) { &frames[..1] } else { &frames[..] };
        !frames.iter().any(|frame| frame.has_column(&column.name))
    };
    let columns: Vec<_> = map.labels.iter().filter(is_new).chain(&map.extra).collect();
    let mut names = Vec::new();
    if !columns.is_empty() && store.is_array(&obs) {
        let name = unused_name(&format!("{}_columns", keys.obsm), |name| outline.has(Slot::Obsm, name));
        write_frame(&mut *sink, &format!("{obsm}/{name}"), &map.names, &columns)?;
        notes.push(format!("the input's obs is too old to extend, so the new columns are obsm[\"{name}\"]"));
    } else if !columns.is_empty() {
        let takes_groups = store.string(&obs, "encoding-version").is_some_and(|version| version != "0.1.0");
        let (members, order) = (store.children(&obs), store.strings(&obs, "column-order"));
        names = ExistingFrame { path: &obs, members, order, takes_groups }.append(&mut *sink, &columns)?;
    }

    let mut runs = 0;
    for number in 0..=mudata::modalities(store).len() {
        runs = runs.max(AnnData::new(store, number).outline()?.runs());
    }
    let features = whole.dataset.map(|dataset| cells.chosen_features(&input.matrix, dataset)).transpose()?;
    let destination = Destination {
        outline,
        keys,
        runs,
        matrix: &input.matrix,
        features: features.unwrap_or_default(),
        columns: columns.iter().map(|column| column.name.as_str()).zip(names).collect(),
    };
    notes.extend(store_map(&mut *sink, Some(&cells), map, whole, &destination)?);
    sink.close().map(|()| notes)
}

/// Writes the coordinates and what goes with them, where `sink` began as a copy of the `original`. Returns notes.
fn store_map(
    sink: &mut dyn Sink,
    original: Option<&AnnData>,
    map: &Gathered,
    whole: Whole,
    destination: &Destination,
) -> Result<Vec<String>> {
    let Destination { outline, keys, runs, .. } = *destination;
    let (mut changes, notes) = match whole.companion {
        Some(companion) => companion.changes(destination)?,
        None => {
            let record = Entry::Plain(outline.new_record(&map.method, keys, runs).into());
            (vec![Change::Put(Slot::Uns, keys.uns.clone(), record)], Vec::new())
        }
    };
    let coordinates = Dense::new(map.rows, map.dims, &map.coordinates[..])?;
    changes.push(Change::Put(Slot::Obsm, keys.obsm.clone(), Entry::Dense(coordinates)));

    let mut removed = Vec::new();
    for change in changes {
        let (Change::Put(slot, key, _) | Change::Move(slot, key, _) | Change::Remove(slot, key)) = &change;
        let group = original.map_or(slot.name().into(), |cells| cells.path(slot.name()));
        let path = format!("{group}/{key}");
        if outline.has(*slot, key) && !removed.contains(&path) {
            sink.remove(&path)?;
            removed.push(path.clone());
        }
        match (change, original) {
            (Change::Remove(..), _) => {}
            (Change::Put(_, _, Entry::Plain(value)), _) => plain::write(sink, &path, &value)?,
            (Change::Put(_, _, Entry::Dense(dense)), _) => {
                write_matrix(sink, &path, &Data::from(dense).into())?
            }
            (Change::Put(_, _, Entry::Sparse(graph)), _) => {
                write_matrix(sink, &path, &Data::from(graph).into())?
            }
            (Change::Move(Slot::Obsp, _, to), Some(cells)) => {
                copy_graph(sink, cells.store, &path, &format!("{group}/{to}"))?;
            }
            _ => bail!("{path} cannot be written together with a map"),
        }
    }
    Ok(notes)
}
