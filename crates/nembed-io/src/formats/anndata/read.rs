//! Choosing one of an AnnData's matrices, and reading it with its names and labels.

use std::sync::Arc;

use nembed::Csr;
use nembed::samples::Features;
use serde_json::Value;

use super::outline::{Outline, feature_list};
use super::{mudata, plain};
use crate::base::column::make_unique;
use crate::base::error::{bail, listed};
use crate::base::genes::gene_names;
use crate::base::limits::check_sides;
use crate::base::options::Purpose;
use crate::base::origin::Input;
use crate::base::source::Seekable;
use crate::base::stream::{Block, Stream};
use crate::base::{Content, Dataset, Format, ReadOptions, Result, Values};
use crate::formats::hierarchy::frame::{Frame, annotate};
use crate::formats::hierarchy::matrix::{Stored, default_layer, find_layer};
use crate::formats::hierarchy::store::Store;

/// The attribute by which versions 0.1.0 and 0.2.0 numbered the maps that they added.
const MAP_NUMBER: &str = "nembed-map";

/// The format of `store`, if it holds AnnData.
pub(crate) fn format_of(store: &dyn Store, is_zarr: bool) -> Option<Format> {
    let hdf5 = if store.is_group("mod") { Format::H5mu } else { Format::H5ad };
    store.has("obs").then_some(if is_zarr { Format::Zarr } else { hdf5 })
}

/// Opens the `store` that lies in `file`.
pub(crate) fn open(
    store: &dyn Store,
    file: Seekable,
    format: Format,
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<Stream> {
    if options.as_stored && options.layer.is_none() && has_no_matrix(store)? {
        return open_frames(store, format);
    }
    let mut notes = Vec::new();
    let (cells, choice) = choose(store, options, purpose, &mut notes)?;
    if (choice != "X" && notes.is_empty()) || cells.number > 0 {
        let others = if cells.number > 0 {
            format!(" (--layer chooses among {})", listed(mudata::modalities(store)))
        } else {
            String::new()
        };
        notes.insert(0, format!("read {}{others}", cells.shown(&choice)));
    }
    let (matrix, features) = cells.matrix(&choice)?;
    let mut obs = Frame::anndata(store, &cells.path("obs"))?;
    if let Some(modality) = cells.modality() {
        mudata::add_shared_labels(store, modality, &mut obs)?;
    }
    let (stored_rows, samples) = (matrix.rows, matrix.shape().0);
    let mut stream = matrix.into_stream(format, options)?;
    let about = &mut stream.about;
    about.content = if choice.starts_with("obsm/") { Content::Embedding } else { Content::Expression };
    about.origin = Some(Arc::new(Input { file, data_set: cells.number as u64, matrix: choice, samples }));
    about.notes = notes;
    let features = features.describe_genes(about)?;
    annotate(stream, stored_rows, obs, features)
}

fn has_no_matrix(store: &dyn Store) -> Result<bool> {
    Ok(mudata::modalities(store).is_empty() && AnnData::new(store, 0).choices()?.is_empty())
}

/// The cells and genes of an AnnData that has no values, which can still be described.
fn open_frames(store: &dyn Store, format: Format) -> Result<Stream> {
    let (obs, var) = (Frame::anndata(store, "obs")?, Frame::anndata(store, "var")?);
    let (rows, cols) = (obs.rows().unwrap_or(0), var.rows().unwrap_or(0));
    check_sides(rows, cols)?;
    let zeros = Csr::new(cols, vec![0; rows + 1], Vec::new(), Vec::new())?;
    let mut stream = Stream::whole(format, Block::new(zeros.into(), 1.0));
    stream.about.notes.push("it has no X and no other matrix, so it cannot be mapped".into());
    let var = var.describe_genes(&mut stream.about)?;
    annotate(stream, rows, obs, var)
}

/// The data set and the matrix in it that `options` ask for.
fn choose<'a>(
    store: &'a dyn Store,
    options: &ReadOptions,
    purpose: Purpose,
    notes: &mut Vec<String>,
) -> Result<(AnnData<'a>, String)> {
    let modalities = mudata::modalities(store);
    let mut layer = options.layer.as_deref();
    let named = layer.map(|layer| layer.strip_prefix("mod/").unwrap_or(layer)).and_then(|layer| {
        let (name, rest) = layer.split_once('/').map_or((layer, None), |(name, rest)| (name, Some(rest)));
        Some((modalities.iter().position(|modality| modality == name)? + 1, rest))
    });
    let numbers: Vec<_> = match named {
        Some((number, rest)) => {
            layer = rest;
            vec![number]
        }
        None if layer.is_none() && purpose == Purpose::Map => (0..=modalities.len()).collect(),
        None => mudata::main_modality(&modalities).into_iter().chain([0]).collect(),
    };
    let mut sets: Vec<_> = numbers.into_iter().map(|number| AnnData::new(store, number)).collect();
    if layer.is_none() && purpose == Purpose::Map {
        return choose_map(&sets);
    }
    let has_layer = |set: &AnnData| {
        layer.is_some_and(|layer| set.choices().is_ok_and(|choices| find_layer(&choices, layer).is_ok()))
    };
    let cells = sets.swap_remove(sets.iter().position(has_layer).unwrap_or(0));
    let mut choices = cells.choices()?;
    let choice = match layer {
        _ if !modalities.is_empty()
            && named.is_none()
            && !has_layer(&cells)
            && (layer.is_some() || cells.number == 0) =>
        {
            bail!(
                "choose one of its modalities with --layer, and any matrix of it after a slash: {}",
                listed(&modalities)
            )
        }
        Some(layer) => find_layer(&choices, layer)?,
        None if choices.is_empty() => {
            bail!("it has no matrix: no X, and no layer, raw or obsm that --layer could choose")
        }
        None if choices[0] != "X" => {
            bail!(
                "it has no X; choose a matrix with --layer: {}",
                listed(choices.iter().map(|choice| cells.shown(choice)))
            )
        }
        None => {
            choices.retain(|choice| !choice.starts_with("obsm/"));
            default_layer(&choices, options, notes, &|choice| Ok(cells.matrix(choice)?.0))?
        }
    };
    Ok((cells, choice.into()))
}

/// The latest map if that is known, or else the only entry of `obsm` that is a map.
fn choose_map<'a>(sets: &[AnnData<'a>]) -> Result<(AnnData<'a>, String)> {
    let outlines = sets.iter().map(AnnData::outline).collect::<Result<Vec<_>>>()?;
    let counted = sets.iter().zip(&outlines).filter(|(_, outline)| outline.runs() > 0);
    if let Some((set, outline)) = counted.max_by_key(|(_, outline)| outline.runs())
        && let [latest] = &outline.latest_maps()[..]
    {
        return Ok((set.clone(), format!("obsm/{}", latest.obsm_key)));
    }
    let mut entries = Vec::new();
    for set in sets {
        entries.extend(set.obsm_keys()?.into_iter().map(|key| (set.clone(), format!("obsm/{key}"))));
    }
    let number = |(set, entry): &(AnnData, String)| set.store.integers(&set.path(entry), MAP_NUMBER);
    if let Some(latest) =
        entries.iter().filter(|entry| number(entry).is_some()).max_by_key(|entry| number(entry))
    {
        return Ok(latest.clone());
    }
    entries
        .retain(|(set, entry)| set.matrix(entry).is_ok_and(|(matrix, _)| matches!(matrix.shape().1, 2 | 3)));
    match &entries[..] {
        [only] => Ok(only.clone()),
        [] => bail!("its obsm holds no map of 2 or 3 columns"),
        _ => bail!(
            "it holds several maps; choose one with --layer: {}",
            listed(entries.iter().map(|(set, entry)| set.shown(entry)))
        ),
    }
}

/// The AnnData at a store's root, or that of a modality.
#[derive(Clone)]
pub(super) struct AnnData<'a> {
    pub store: &'a dyn Store,
    number: usize,
    prefix: String,
}

impl<'a> AnnData<'a> {
    pub fn new(store: &'a dyn Store, number: usize) -> Self {
        Self { store, number, prefix: mudata::prefix(store, number) }
    }

    pub fn path(&self, part: &str) -> String {
        format!("{}{part}", self.prefix)
    }

    pub fn modality(&self) -> Option<&str> {
        self.prefix.strip_prefix("mod/")?.strip_suffix('/')
    }

    /// A matrix as `--layer` names it.
    fn shown(&self, choice: &str) -> String {
        self.modality().map_or(choice.into(), |modality| format!("{modality}/{choice}"))
    }

    /// Every matrix with a row per cell; `X` is first.
    fn choices(&self) -> Result<Vec<String>> {
        let is_there = |part: &str| {
            let path = self.path(part);
            self.store.has(&path) && self.store.string(&path, "encoding-type").as_deref() != Some("null")
        };
        let mut choices: Vec<String> = is_there("X").then(|| "X".into()).into_iter().collect();
        choices.extend(self.store.children(&self.path("layers")).iter().map(|name| format!("layers/{name}")));
        choices.extend((is_there("raw/X") || is_there("raw.X")).then(|| "raw".into()));
        choices.extend(self.obsm_keys()?.iter().map(|name| format!("obsm/{name}")));
        Ok(choices)
    }

    /// Before AnnData 0.7, `obsm` was one array of records.
    fn obsm_keys(&self) -> Result<Vec<String>> {
        match self.store.array(&self.path("obsm")) {
            Ok(records) => Ok(records.members()?.into_iter().map(|member| member.name).collect()),
            Err(_) => Ok(self.store.children(&self.path("obsm"))),
        }
    }

    /// What a writer needs to know: the keys of `obsm`, `obsp` and `uns`, and the records of maps and graphs.
    pub fn outline(&self) -> Result<Outline> {
        let width = |key: &str| {
            let array = self.store.array(&self.path(&format!("obsm/{key}"))).ok();
            array.and_then(|array| array.shape().get(1).copied()).unwrap_or_default()
        };
        Ok(Outline {
            obsm: self
                .obsm_keys()?
                .into_iter()
                .map(|key| (width(&key), key))
                .map(|(width, key)| (key, width))
                .collect(),
            obsp: self.store.children(&self.path("obsp")),
            uns: plain::read_uns(self.store, &self.path("uns")),
            ..Outline::default()
        })
    }

    /// The [`feature_list`] of those features of the matrix `choice` that are in `dataset`. Null if they are all there
    /// in their order, or have no names to be told by.
    pub fn chosen_features(&self, choice: &str, dataset: &Dataset) -> Result<Value> {
        let mut frame = self.matrix(choice)?.1;
        let (Some(rows), Some(chosen)) = (frame.rows(), &dataset.feature_names) else {
            return Ok(Value::Null);
        };
        let (index, var) = frame.read(0..rows)?;
        let index = index.unwrap_or_default();
        let mut names = gene_names(index.clone(), &var).0;
        make_unique(&mut names);
        let columns =
            Vec::from_iter(Features::from(chosen.clone()).find_in(&names.into()).into_iter().flatten());
        Ok(if columns.iter().copied().eq(0..rows) { Value::Null } else { feature_list(&index, &columns) })
    }

    /// A matrix and the frame of its features.
    fn matrix(&self, choice: &str) -> Result<(Stored, Frame)> {
        let (store, path) = (self.store, self.path(choice));
        let Some(key) = choice.strip_prefix("obsm/") else {
            let (matrix, features) = match choice {
                "raw" if store.has(&self.path("raw.X")) => ("raw.X", "raw.var"),
                "raw" => ("raw/X", "raw/var"),
                _ => (choice, "var"),
            };
            return Ok((
                Stored::open(store, &self.path(matrix))?,
                Frame::anndata(store, &self.path(features))?,
            ));
        };
        if let Ok(records) = store.array(&self.path("obsm")) {
            let member = records.members()?.into_iter().find(|member| member.name == key);
            let Some((width, values)) =
                member.and_then(|member| Some((member.width, member.values.to_numbers()?)))
            else {
                bail!("{choice} does not hold numbers")
            };
            return Ok((Stored::loaded(records.rows(), width, values), Frame::default()));
        }
        if store.string(&path, "encoding-type").as_deref() != Some("dataframe") {
            return Ok((Stored::open(store, &path)?, Frame::default()));
        }
        let mut frame = Frame::anndata(store, &path)?;
        let rows = frame.rows().unwrap_or(0);
        frame.check(rows)?;
        let columns =
            frame.read(0..rows)?.1.into_iter().filter(|column| !matches!(column.values, Values::Booleans(_)));
        let (names, columns): (Vec<_>, Vec<_>) =
            columns.filter_map(|column| Some((column.name, column.values.to_numbers()?))).unzip();
        let values = (0..rows).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
        Ok((Stored::loaded(rows, names.len(), values), Frame::of_names(names)))
    }
}
