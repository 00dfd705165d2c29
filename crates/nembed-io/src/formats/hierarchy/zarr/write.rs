//! Writing zarr's groups, arrays and attributes, in the version that the folder has.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use zarrs::array::{Array, Element};
use zarrs::filesystem::FilesystemStore;

use super::entries::entries_of;
use super::read::{ARRAY, ATTRIBUTES, CONSOLIDATED, Folder, GROUP, NODE};
use crate::base::atomic::without_interruption;
use crate::base::error::bail;
use crate::base::stream::BLOCK_VALUES;
use crate::base::{Error, Result};
use crate::formats::hierarchy::store::{Attribute, Attributes, Elements, Filling, Sink, Store, is_within};

pub(crate) struct Writer<'a> {
    folder: Folder,
    /// The store that is added to, and the list of its entries that are outdated. The folder need not hold a copy.
    original: Option<(Folder, &'a mut Vec<PathBuf>)>,
    is_version_3: bool,
    /// The metadata written so far, under its keys in the consolidated copy.
    written: Map<String, Value>,
    /// The nodes that were taken out.
    removed: Vec<String>,
}

impl<'a> Writer<'a> {
    /// Makes the empty folder `root` a store of version 2, which every reader knows.
    pub fn open(root: &Path) -> Result<Self> {
        let folder = Folder::open(root)?;
        Ok(Self { folder, original: None, is_version_3: false, written: Map::new(), removed: Vec::new() })
    }

    /// Writes into `root` the files that the store at `original` gains, and those of its files that change. The
    /// entries that it loses are added to `outdated`.
    pub fn extend(root: &Path, original: &Path, outdated: &'a mut Vec<PathBuf>) -> Result<Self> {
        outdated.extend(Some(original.join(CONSOLIDATED)).filter(|path| path.exists()));
        let is_version_3 = original.join(NODE).exists();
        Ok(Self { original: Some((Folder::open(original)?, outdated)), is_version_3, ..Self::open(root)? })
    }

    fn is_removed(&self, path: &str) -> bool {
        self.removed.iter().any(|node| is_within(path, node))
    }

    /// A node's file of metadata as it is now: none if there is no such file, and null if it is not JSON.
    fn current(&self, path: &str, file: &str) -> Option<Value> {
        let original = self.original.as_ref().map(|(store, _)| store).filter(|_| !self.is_removed(path));
        let mut stores = std::iter::once(&self.folder).chain(original);
        stores.find(|store| store.root.join(path).join(file).exists()).map(|store| store.metadata(path, file))
    }

    fn put(&mut self, path: &str, file: &str, metadata: Value) -> Result<()> {
        let place = self.folder.root.join(path);
        without_interruption(|| {
            fs::create_dir_all(&place).and_then(|()| fs::write(place.join(file), metadata.to_string()))
        })?;
        let key = if self.is_version_3 { path.into() } else { format!("{path}/{file}") };
        self.written.insert(key.trim_start_matches('/').into(), metadata);
        Ok(())
    }

    /// Has `change` make a file of metadata from the one that is there, or from `empty`.
    fn update(
        &mut self,
        path: &str,
        file: &str,
        empty: Value,
        change: impl FnOnce(&mut Value),
    ) -> Result<()> {
        let old = self.current(path, file);
        let mut new = old.clone().unwrap_or(empty);
        if !new.is_object() {
            bail!(
                "the file {path}/{file} is not plain JSON, and would lose what it holds; write to another format"
            );
        }
        change(&mut new);
        if old.as_ref() == Some(&new) { Ok(()) } else { self.put(path, file, new) }
    }

    /// An array for elements like these, and how many of them each chunk holds.
    fn create(
        &mut self,
        path: &str,
        shape: &[usize],
        elements: Elements,
        attributes: &Attributes,
    ) -> Result<(Array<FilesystemStore>, usize)> {
        let (dtype, data_type, fill) = match elements {
            Elements::Single(_) => ("<f4", "float32", json!(0.0)),
            Elements::Double(_) => ("<f8", "float64", json!(0.0)),
            Elements::Indices(_) | Elements::Codes(_) => ("<i4", "int32", json!(0)),
            Elements::Integers(_) => ("<i8", "int64", json!(0)),
            Elements::Unsigned(_) => ("<u8", "uint64", json!(0)),
            Elements::Truths(_) => ("|b1", "bool", json!(false)),
            Elements::Text(_) => ("|O", "string", json!("")),
        };
        let is_text = matches!(elements, Elements::Text(_));
        let mut chunk: Vec<_> = shape.iter().map(|&side| side.max(1)).collect();
        let row: usize = chunk.iter().skip(1).product();
        chunk.iter_mut().take(1).for_each(|rows| *rows = BLOCK_VALUES.div_ceil(row).min(*rows));
        if self.is_version_3 {
            let bytes = match is_text {
                true => json!({"name": "vlen-utf8", "configuration": {}}),
                false => json!({"name": "bytes", "configuration": {"endian": "little"}}),
            };
            let node = json!({
                "zarr_format": 3, "node_type": "array", "shape": shape, "data_type": data_type, "fill_value": fill,
                "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunk}},
                "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
                "codecs": [bytes, {"name": "zstd", "configuration": {"level": 0, "checksum": false}}],
                "attributes": with(Value::Null, attributes),
            });
            self.put(path, NODE, node)?;
        } else {
            let node = json!({
                "zarr_format": 2, "shape": shape, "chunks": chunk, "dtype": dtype, "fill_value": fill, "order": "C",
                "filters": is_text.then(|| json!([{"id": "vlen-utf8"}])), "compressor": {"id": "zstd", "level": 0},
            });
            self.put(path, ARRAY, node)?;
            self.put(path, ATTRIBUTES, with(Value::Null, attributes))?;
        }
        Ok((self.folder.open_array(path)?, chunk.iter().product()))
    }
}

impl Sink for Writer<'_> {
    fn group(&mut self, path: &str, attributes: &Attributes) -> Result<()> {
        let set = |old: &mut Value| *old = with(old.take(), attributes);
        if self.is_version_3 {
            let empty = json!({"zarr_format": 3, "node_type": "group"});
            return self.update(path, NODE, empty, |node| set(&mut node["attributes"]));
        }
        self.update(path, GROUP, json!({"zarr_format": 2}), |_| {})?;
        self.update(path, ATTRIBUTES, json!({}), set)
    }

    fn array(
        &mut self,
        path: &str,
        shape: &[usize],
        elements: Elements,
        attributes: &Attributes,
    ) -> Result<()> {
        let (array, size) = self.create(path, shape, elements, attributes)?;
        match elements {
            Elements::Single(values) => store(&array, (0, size), values, |&value| value),
            Elements::Double(values) => store(&array, (0, size), values, |&value| value),
            Elements::Indices(values) => store(&array, (0, size), values, |&value| value as i32),
            Elements::Codes(values) => store(&array, (0, size), values, |&value| value),
            Elements::Integers(values) => store(&array, (0, size), values, |&value| value),
            Elements::Unsigned(values) => store(&array, (0, size), values, |&value| value),
            Elements::Truths(values) => store(&array, (0, size), values, |&value| value),
            Elements::Text(values) => store(&array, (0, size), values, String::as_str),
        }
    }

    fn begin(
        &mut self,
        path: &str,
        shape: &[usize],
        like: Elements,
        attributes: &Attributes,
    ) -> Result<Filling> {
        let (array, size) = self.create(path, shape, like, attributes)?;
        let mut chunks = Chunks { array, size, stored: 0, left: shape.iter().product() };
        let mut waiting = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Ok(Box::new(move |elements| match elements {
            Elements::Single(values) => chunks.add(&mut waiting.0, values.iter().copied()),
            Elements::Double(values) => chunks.add(&mut waiting.1, values.iter().copied()),
            Elements::Indices(values) => chunks.add(&mut waiting.2, values.iter().map(|&value| value as i32)),
            Elements::Integers(values) => chunks.add(&mut waiting.3, values.iter().copied()),
            _ => bail!("only a matrix's numbers are written in parts"),
        }))
    }

    fn remove(&mut self, path: &str) -> Result<()> {
        for entry in entries_of(&self.folder.root.join(path)).iter().filter(|entry| entry.exists()) {
            if entry.is_dir() { fs::remove_dir_all(entry) } else { fs::remove_file(entry) }?;
        }
        if !self.is_removed(path)
            && let Some((store, outdated)) = self.original.as_mut().filter(|(store, _)| store.has(path))
        {
            let entries = entries_of(&store.root.join(path));
            outdated.retain(|known| !entries.iter().any(|entry| known.starts_with(entry)));
            outdated.extend(entries);
        }
        self.written.retain(|key, _| !is_within(key, path));
        self.removed.push(path.into());
        Ok(())
    }

    /// Readers trust the consolidated metadata, and would not see what it lacks.
    fn close(mut self: Box<Self>) -> Result<()> {
        let (file, pointer) = if self.is_version_3 {
            (NODE, "/consolidated_metadata/metadata")
        } else {
            (CONSOLIDATED, "/metadata")
        };
        let mut root = match self.original {
            Some(_) => self.current("", file).unwrap_or_default(),
            None => json!({"zarr_consolidated_format": 1, "metadata": {}}),
        };
        let path = self.folder.root.join(file);
        match root.pointer_mut(pointer) {
            Some(Value::Object(nodes)) => {
                self.written.remove("");
                nodes.retain(|key, _| !self.is_removed(key));
                nodes.extend(self.written);
                // zarr-python needs each group's members side by side.
                nodes.sort_keys();
                without_interruption(|| fs::write(path, root.to_string()))?;
            }
            _ if !self.is_version_3 && path.exists() => fs::remove_file(path)?,
            _ => {}
        }
        Ok(())
    }
}

/// An array that is written in parts.
struct Chunks {
    array: Array<FilesystemStore>,
    size: usize,
    /// How many chunks are stored, and how many elements are not.
    stored: u64,
    left: usize,
}

impl Chunks {
    /// Adds `more` elements to the `waiting` ones, and stores the chunks that are complete.
    fn add<E: Element + Default + Copy>(
        &mut self,
        waiting: &mut Vec<E>,
        more: impl Iterator<Item = E>,
    ) -> Result<()> {
        waiting.extend(more);
        let ready =
            if waiting.len() >= self.left { self.left } else { waiting.len() / self.size * self.size };
        store(&self.array, (self.stored, self.size), &waiting[..ready], |&value| value)?;
        waiting.drain(..ready);
        (self.stored, self.left) = (self.stored + (ready / self.size) as u64, self.left - ready);
        Ok(())
    }
}

/// Writes `values` from the chunk `first` on, in chunks of `size`, which are whole rows. The last one is filled up.
fn store<'a, T, E: Element + Default>(
    array: &Array<FilesystemStore>,
    (first, size): (u64, usize),
    values: &'a [T],
    convert: fn(&'a T) -> E,
) -> Result<()> {
    let mut place = vec![0; array.dimensionality()];
    place.iter_mut().take(1).for_each(|chunk| *chunk = first);
    for values in values.chunks(size) {
        let mut chunk: Vec<_> = values.iter().map(convert).collect();
        chunk.resize_with(size, E::default);
        let bytes = E::into_array_bytes(array.data_type(), chunk).map_err(failure)?;
        without_interruption(|| array.store_chunk(&place, bytes)).map_err(failure)?;
        place.iter_mut().take(1).for_each(|chunk| *chunk += 1);
    }
    Ok(())
}

/// The attributes `old`, with the `new` ones set.
fn with(old: Value, new: &Attributes) -> Value {
    let mut all = if let Value::Object(old) = old { old } else { Map::new() };
    for &(name, value) in new {
        let value = match value {
            Attribute::Text(text) => text.into(),
            Attribute::Texts(texts) => texts.into(),
            Attribute::Integers(integers) => integers.into(),
            Attribute::Truth(truth) => truth.into(),
        };
        all.insert(name.into(), value);
    }
    all.into()
}

fn failure(error: impl Display) -> Error {
    Error::new(error.to_string())
}
