//! Reading zarr's groups, arrays and attributes.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use zarrs::array::{ArrayBytes, ArrayShardedExt, ArraySubset, DataType, ElementOwned, data_type};
use zarrs::filesystem::FilesystemStore;

use crate::base::error::bail;
use crate::base::limits::require_memory;
use crate::base::scalar::{Kind, Scalar};
use crate::base::{Error, Result, Values};
use crate::formats::hierarchy::store::{Array, Element, NUMBER_BYTES, STRING_BYTES, Store, decode};

/// A node's metadata in version 3.
pub(super) const NODE: &str = "zarr.json";
/// In version 2, each of these has its own file.
pub(super) const GROUP: &str = ".zgroup";
pub(super) const ARRAY: &str = ".zarray";
pub(super) const ATTRIBUTES: &str = ".zattrs";
/// Version 2's copy of all metadata. Version 3 keeps its own in the root's.
pub(super) const CONSOLIDATED: &str = ".zmetadata";

/// The memory for one entry of a shard's index, which is two offsets, as stored and as decoded.
const INDEX_BYTES: f64 = 32.0;

pub(crate) fn is_zarr(folder: &Path) -> bool {
    [NODE, GROUP, ARRAY].iter().any(|name| folder.join(name).is_file())
}

pub(crate) struct Folder {
    pub(super) root: PathBuf,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        if root.to_str().is_none() {
            bail!("the path of a zarr folder must be UTF-8; rename it");
        }
        Ok(Self { root: root.into() })
    }

    /// Opens an array as the root of a store of its own, since the library refuses names such as `__score` that
    /// zarr-python writes.
    pub(super) fn open_array(&self, path: &str) -> Result<zarrs::array::Array<FilesystemStore>> {
        let storage = FilesystemStore::new(self.root.join(path)).map_err(|error| unreadable(path, error))?;
        zarrs::array::Array::open(Arc::new(storage), "/").map_err(|error| unreadable(path, error))
    }

    /// A node's folder. A name that the store itself gives must not lead out of it.
    fn place(&self, path: &str) -> Option<PathBuf> {
        Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
            .then(|| self.root.join(path))
    }

    /// A node's file of metadata; null if it has none that can be read.
    pub(super) fn metadata(&self, path: &str, file: &str) -> Value {
        let bytes = self.place(path).and_then(|place| std::fs::read(place.join(file)).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn attribute(&self, path: &str, name: &str) -> Value {
        match self.metadata(path, NODE) {
            Value::Null => self.metadata(path, ATTRIBUTES)[name].clone(),
            node => node["attributes"][name].clone(),
        }
    }

    /// The items of an attribute that is a list, or the attribute by itself.
    fn items(&self, path: &str, name: &str) -> Vec<Value> {
        match self.attribute(path, name) {
            Value::Array(items) => items,
            item => vec![item],
        }
    }
}

impl Store for Folder {
    fn is_array(&self, path: &str) -> bool {
        self.place(path).is_some_and(|place| is_zarr(&place)) && !self.is_group(path)
    }

    fn is_group(&self, path: &str) -> bool {
        self.place(path).is_some_and(|place| place.join(GROUP).is_file())
            || self.metadata(path, NODE)["node_type"] == "group"
    }

    fn children(&self, path: &str) -> Vec<String> {
        let entries = self.place(path).into_iter().flat_map(|place| place.read_dir()).flatten().flatten();
        let nodes = entries.filter(|entry| is_zarr(&entry.path()));
        let mut names: Vec<_> = nodes.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    fn array(&self, path: &str) -> Result<Box<dyn Array>> {
        if !self.is_array(path) {
            bail!("the zarr folder lacks the array {path}");
        }
        let array = self.open_array(path)?;
        let shape: Vec<_> = array.shape().iter().map(|&side| side as usize).collect();
        let file = array.chunk_shape_usize(&vec![0; shape.len()]).unwrap_or_default();
        // A shard is a file of many chunks, with an index by which each can be read alone.
        let inner = array.subchunk_shape().filter(|_| array.is_exclusively_sharded());
        let chunk =
            inner.map_or(file.clone(), |sides| sides.iter().map(|side| side.get() as usize).collect());
        let [in_file, in_chunk] =
            [&file, &chunk].map(|sides| sides.iter().map(|&side| side as f64).product::<f64>());
        // Each chunk is unpacked whole, whatever part of it is wanted.
        let value_bytes = NUMBER_BYTES.max(array.data_type().fixed_size().unwrap_or(0)) as f64;
        require_memory(value_bytes * in_chunk + INDEX_BYTES * in_file / in_chunk)?;
        let chunk_rows = chunk.first().copied().unwrap_or(1);
        Ok(Box::new(Chunked {
            path: path.into(),
            shape,
            chunk_rows,
            number: number_type(array.data_type()),
            array,
        }))
    }

    fn strings(&self, path: &str, name: &str) -> Vec<String> {
        self.items(path, name).iter().filter_map(Value::as_str).map(Into::into).collect()
    }

    fn integers(&self, path: &str, name: &str) -> Option<Vec<u64>> {
        self.items(path, name).iter().map(Value::as_u64).collect()
    }

    fn is_true(&self, path: &str, name: &str) -> bool {
        self.attribute(path, name) == true
    }
}

struct Chunked {
    path: String,
    shape: Vec<usize>,
    chunk_rows: usize,
    number: Option<(Element, Scalar)>,
    array: zarrs::array::Array<FilesystemStore>,
}

impl Chunked {
    /// The bytes of each string, if they are NumPy's of a fixed length.
    fn text_width(&self) -> Option<usize> {
        let stored = self.array.data_type();
        stored.fixed_size().filter(|_| stored.is::<data_type::FixedLengthUTF32DataType>())
    }

    fn read(&self, rows: &Range<usize>, bytes: usize) -> Result<ArrayBytes<'static>> {
        let (starts, counts) = self.slab(rows, bytes)?;
        let subset = ArraySubset::new_with_start_shape(starts, counts)
            .map_err(|error| unreadable(&self.path, error))?;
        self.array.retrieve_array_subset(&subset).map_err(|error| unreadable(&self.path, error))
    }

    /// `decode` of the numbers of `rows`.
    fn read_numbers<T>(&self, rows: Range<usize>, decode: fn(Element, Scalar, &[u8]) -> T) -> Result<T> {
        match (self.number, self.read(&rows, NUMBER_BYTES)?.into_fixed()) {
            (Some((element, scalar)), Ok(bytes)) => Ok(decode(element, scalar, &bytes)),
            _ => bail!("the array {} does not hold numbers", self.path),
        }
    }
}

impl Array for Chunked {
    fn path(&self) -> String {
        self.path.clone()
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn element(&self) -> Element {
        let is_text = *self.array.data_type() == data_type::string() || self.text_width().is_some();
        self.number.map_or(if is_text { Element::Text } else { Element::Other }, |(element, _)| element)
    }

    fn chunk_rows(&self) -> usize {
        self.chunk_rows
    }

    fn numbers(&self, rows: Range<usize>) -> Result<Vec<f64>> {
        self.read_numbers(rows, |_, scalar, bytes| scalar.decode_all(bytes))
    }

    fn values(&self, rows: Range<usize>) -> Result<Values> {
        if self.element() != Element::Text {
            return self.read_numbers(rows, decode);
        }
        let (stored, width) = (self.array.data_type(), self.text_width());
        let bytes = self.read(&rows, STRING_BYTES + 2 * width.unwrap_or(0))?;
        let text = match width {
            Some(_) => Vec::<char>::from_array_bytes(stored, bytes)
                .map(|all| all.iter().map(String::from_iter).collect()),
            None => String::from_array_bytes(stored, bytes),
        };
        text.map(Values::Text).map_err(|error| unreadable(&self.path, error))
    }
}

/// The library hands over numbers in this machine's byte order.
fn number_type(stored: &DataType) -> Option<(Element, Scalar)> {
    use data_type::*;
    let kinds = [
        (Kind::Signed, vec![int8(), int16(), int32(), int64()]),
        (Kind::Unsigned, vec![uint8(), uint16(), uint32(), uint64(), bool()]),
        (Kind::Float, vec![float16(), float32(), float64()]),
    ];
    let (kind, _) = kinds.into_iter().find(|(_, types)| types.contains(stored))?;
    let element = if *stored == bool() { Element::Truth } else { Element::Number(kind) };
    Some((element, Scalar::new(kind, stored.fixed_size()?, cfg!(target_endian = "big"))?))
}

fn unreadable(path: &str, error: impl Display) -> Error {
    Error::new(format!("the zarr array {path} is damaged, or stored in an unsupported way ({error})"))
}
