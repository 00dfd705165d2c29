//! A map in AnnData's layout: as a new AnnData, or added to one.

use super::elements::{ExistingFrame, encoding, write_frame, write_matrix};
use super::read::{AnnData, MAP_NUMBER};
use crate::base::column::{numbered, unused_name};
use crate::base::gathered::Gathered;
use crate::base::origin::Input;
use crate::base::{Column, Dataset, Format, Result};
use crate::formats::hierarchy::frame::Frame;
use crate::formats::hierarchy::store::{Attribute, Elements, Sink, Store};

/// Fills the empty `sink`, and returns notes. The values of `dataset` become `X`.
pub(super) fn write_new(
    mut sink: Box<dyn Sink + '_>,
    map: &Gathered,
    dataset: Option<&Dataset>,
) -> Result<Vec<String>> {
    sink.group("", &encoding("anndata"))?;
    write_frame(&mut *sink, "obs", &map.names, &map.labels.iter().chain(&map.extra).collect::<Vec<_>>())?;
    match dataset {
        Some(dataset) => {
            let names = dataset.feature_names.clone().unwrap_or_else(|| numbered(0..dataset.data.cols()));
            let name = if dataset.format == Format::Fcs { "channel" } else { "gene_ids" };
            let aliases = dataset.feature_aliases.clone().map(|aliases| Column::text(name, aliases));
            write_frame(
                &mut *sink,
                "var",
                &names,
                &aliases.iter().chain(&dataset.feature_labels).collect::<Vec<_>>(),
            )?;
            write_matrix(&mut *sink, "X", &dataset.data)?;
        }
        None => write_frame(&mut *sink, "var", &[], &[])?,
    }
    sink.group("obsm", &encoding("dict"))?;
    write_coordinates(&mut *sink, &format!("obsm/X_{}", map.method), map, 0)?;
    sink.close()?;
    Ok(vec![format!("the map is obsm[\"X_{}\"]", map.method)])
}

/// Adds to `sink`, which is a copy of `store`. What the input held keeps its name.
pub(super) fn add_map(
    mut sink: Box<dyn Sink + '_>,
    store: &dyn Store,
    input: &Input,
    map: &Gathered,
) -> Result<Vec<String>> {
    let cells = AnnData::new(store, input.data_set as usize);
    let (obs, obsm, keys) = (cells.path("obs"), cells.path("obsm"), cells.obsm_keys()?);
    if store.is_array(&obsm) {
        // An old file's records cannot grow, so they become the group that AnnData now writes.
        sink.split_records(&obsm, &encoding("dict"), &encoding("array"))?;
    } else if !store.has(&obsm) {
        sink.group(&obsm, &encoding("dict"))?;
    }
    let new_key =
        |name: &str| unused_name(name, |name| keys.iter().any(|key| key.eq_ignore_ascii_case(name)));
    let wanted = format!("X_{}", map.method);
    let key = new_key(&wanted);
    write_coordinates(&mut *sink, &format!("{obsm}/{key}"), map, keys.len())?;
    let place = cells.modality().map_or(String::new(), |modality| format!(" of the modality {modality}"));
    let kept = if key == wanted { String::new() } else { format!(", since the input's {wanted} is kept") };
    let mut notes = vec![format!("the map is obsm[\"{key}\"]{place}{kept}")];

    let frames = [Frame::anndata(store, &obs)?, Frame::anndata(store, "obs")?];
    let is_new = |column: &&Column| !frames.iter().any(|frame| frame.has_column(&column.name));
    let columns: Vec<_> = map.labels.iter().filter(is_new).chain(&map.extra).collect();
    if !columns.is_empty() && store.is_array(&obs) {
        let name = new_key(&format!("{key}_columns"));
        write_frame(&mut *sink, &format!("{obsm}/{name}"), &map.names, &columns)?;
        notes.push(format!("the input's obs is too old to extend, so the new columns are obsm[\"{name}\"]"));
    } else if !columns.is_empty() {
        let takes_groups = store.string(&obs, "encoding-version").is_some_and(|version| version != "0.1.0");
        let (members, order) = (store.children(&obs), store.strings(&obs, "column-order"));
        ExistingFrame { path: &obs, members, order, takes_groups }.append(&mut *sink, &columns)?;
    }
    sink.close().map(|()| notes)
}

fn write_coordinates(sink: &mut dyn Sink, path: &str, map: &Gathered, number: usize) -> Result<()> {
    let [kind, version] = encoding("array");
    let attributes = [kind, version, (MAP_NUMBER, Attribute::Integer(number as i64))];
    sink.array(path, &[map.rows, map.dims], Elements::Single(&map.coordinates), &attributes)
}
