//! Reading HDF5's groups, arrays and attributes, whatever their stored types.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use rust_hdf5::format::FormatError;
use rust_hdf5::{ByteOrder, DatatypeMessage as Type, H5Attribute, H5Dataset, H5File, H5Group, Hdf5Error};

use crate::base::decode::padded_cells;
use crate::base::error::bail;
use crate::base::scalar::{Kind, Scalar};
use crate::base::{Error, Result, Values};
use crate::formats::hierarchy::store::{
    Array, Element, Member, NUMBER_BYTES, STRING_BYTES, Store, decode, to_indices, to_singles,
};

impl From<Hdf5Error> for Error {
    fn from(error: Hdf5Error) -> Self {
        match error {
            Hdf5Error::Io(error) => error.into(),
            Hdf5Error::Unsupported(what) | Hdf5Error::Format(FormatError::UnsupportedFeature(what)) => {
                Self::new(format!(
                    "it uses an unsupported part of HDF5 ({what}); save it with gzip or no compression"
                ))
            }
            other => Self::new(format!("the HDF5 file is truncated or damaged ({other})")),
        }
    }
}

/// The signature is at the start, or after a user block of 512, 1024… bytes.
pub(crate) fn is_hdf5(head: &[u8]) -> bool {
    let places = std::iter::once(0).chain(std::iter::successors(Some(512), |place| Some(2 * place)));
    places.map_while(|place| head.get(place..)).any(|rest| rest.starts_with(b"\x89HDF\r\n\x1a\n"))
}

pub(crate) struct File(H5File);

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(H5File::options().best_effort_locking().open(path)?))
    }

    pub(super) fn dataset(&self, path: &str) -> Result<Dataset> {
        let dataset = self.0.dataset(path)?;
        let shape = dataset.shape()?.into_iter().map(|side| side as usize).collect();
        Ok(Dataset { shape, stored: dataset.datatype()?, dataset, fixed_text: OnceLock::new() })
    }

    fn attribute(&self, path: &str, name: &str) -> Option<H5Attribute> {
        match self.0.dataset(path) {
            Ok(dataset) => dataset.attr(name).ok(),
            Err(_) => group(&self.0, path).ok()?.attr(name).ok(),
        }
    }
}

pub(super) fn group(file: &H5File, path: &str) -> Result<H5Group> {
    Ok(if path.is_empty() { file.root_group() } else { file.root_group().group(path)? })
}

impl Store for File {
    fn is_array(&self, path: &str) -> bool {
        self.0.dataset(path).is_ok()
    }

    fn is_group(&self, path: &str) -> bool {
        group(&self.0, path).is_ok()
    }

    fn children(&self, path: &str) -> Vec<String> {
        group(&self.0, path).ok().and_then(|group| group.link_names().ok()).unwrap_or_default()
    }

    fn array(&self, path: &str) -> Result<Box<dyn Array>> {
        Ok(Box::new(self.dataset(path)?))
    }

    fn strings(&self, path: &str, name: &str) -> Vec<String> {
        self.attribute(path, name)
            .and_then(|attribute| attribute.read_strings_lossy().ok())
            .unwrap_or_default()
    }

    fn integers(&self, path: &str, name: &str) -> Option<Vec<u64>> {
        self.attribute(path, name)?.read_numeric_as().ok()
    }

    fn is_true(&self, path: &str, name: &str) -> bool {
        let bytes = self.attribute(path, name).and_then(|attribute| attribute.read_raw().ok());
        bytes.is_some_and(|bytes| bytes.iter().any(|&byte| byte != 0))
    }
}

pub(super) struct Dataset {
    shape: Vec<usize>,
    stored: Type,
    dataset: H5Dataset,
    /// The bytes of strings of a fixed width, which the library reads only whole.
    fixed_text: OnceLock<Vec<u8>>,
}

/// One of the library's ways to read the elements at these starts and counts.
type Read<T> = fn(&H5Dataset, &[u64], &[u64]) -> rust_hdf5::Result<Vec<T>>;

/// A member's name, the type and shape of its elements, and their bytes.
type RawMember<'a> = (&'a str, &'a Type, Vec<usize>, Vec<u8>);

impl Dataset {
    fn all_bytes(&self) -> Result<Vec<u8>> {
        self.slab(&(0..self.rows()), 2 * self.dataset.element_size())?;
        Ok(self.dataset.read_raw_bytes()?)
    }

    /// What `read` gives for `rows`. The library unpacks one chunk after another, so each thread asks for its own.
    fn read<T: Copy + Send>(&self, rows: &Range<usize>, read: Read<T>) -> Result<Vec<T>> {
        /// Enough values to repay finding their chunks.
        const TASK: usize = 1 << 16;
        let (dataset, (starts, counts)) = (&self.dataset, self.slab(rows, NUMBER_BYTES)?);
        if counts.contains(&0) {
            return Ok(Vec::new());
        }
        if dataset.filters()?.is_empty() {
            return Ok(read(dataset, &starts, &counts)?);
        }
        let step = TASK.div_ceil(self.shape[1..].iter().product()).next_multiple_of(self.chunk_rows());
        let tasks = (rows.start / step..rows.end.div_ceil(step)).into_par_iter().map(|task| {
            let (first, end) = (rows.start.max(task * step), rows.end.min((task + 1) * step));
            let (mut starts, mut counts) = (starts.clone(), counts.clone());
            (starts[0], counts[0]) = (first as u64, (end - first) as u64);
            read(dataset, &starts, &counts)
        });
        Ok(tasks.collect::<rust_hdf5::Result<Vec<_>>>()?.concat())
    }

    /// The members of an array of records; none for any other array.
    pub fn raw_members(&self) -> Result<Vec<RawMember<'_>>> {
        let (Type::Compound { size: size @ 1.., members }, [rows]) = (&self.stored, &self.shape[..]) else {
            return Ok(Vec::new());
        };
        let (bytes, mut parts) = (self.all_bytes()?, Vec::new());
        for member in members {
            let span =
                member.offset as usize..member.offset as usize + member.datatype.element_size() as usize;
            let cells: Option<Vec<_>> =
                bytes.chunks(*size as usize).map(|record| record.get(span.clone())).collect();
            let Some(cells) = cells else { bail!("the records of {} are malformed", self.path()) };
            let (stored, sides) = match &member.datatype {
                Type::Array { base, dims } => (&**base, &dims[..]),
                stored => (stored, &[][..]),
            };
            let shape = std::iter::once(*rows).chain(sides.iter().map(|&side| side as usize)).collect();
            parts.push((member.name.as_str(), stored, shape, cells.concat()));
        }
        Ok(parts)
    }
}

impl Array for Dataset {
    fn path(&self) -> String {
        self.dataset.name().to_string()
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn element(&self) -> Element {
        match self.stored {
            Type::FixedString { size: 1.., .. } | Type::VarLenString { .. } => Element::Text,
            _ => number_type(&self.stored).map_or(Element::Other, |(element, _)| element),
        }
    }

    fn chunk_rows(&self) -> usize {
        self.dataset.chunk_dims().and_then(|sides| sides.first().copied()).unwrap_or(1).max(1) as usize
    }

    fn numbers(&self, rows: Range<usize>) -> Result<Vec<f64>> {
        Ok(match self.stored {
            Type::FloatingPoint { .. } => self.read(&rows, H5Dataset::read_numeric_slice_as)?,
            Type::FixedPoint { signed: false, .. } => {
                let values = self.read::<u64>(&rows, H5Dataset::read_numeric_slice_as)?;
                values.into_iter().map(|value| value as f64).collect()
            }
            Type::FixedPoint { .. } => {
                let values = self.read::<i64>(&rows, H5Dataset::read_numeric_slice_as)?;
                values.into_iter().map(|value| value as f64).collect()
            }
            Type::Enum { .. } => {
                self.read::<u8>(&rows, H5Dataset::read_slice)?.into_iter().map(f64::from).collect()
            }
            _ => bail!("the array {} does not hold numbers", self.path()),
        })
    }

    fn singles(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        match self.stored == Type::f32_type() {
            true => self.read(&rows, H5Dataset::read_slice),
            false => self.numbers(rows).map(to_singles),
        }
    }

    fn indices(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        // A negative index is read as one that is too large.
        match [Type::i32_type(), Type::u32_type()].contains(&self.stored) {
            true => self.read(&rows, H5Dataset::read_slice),
            false => self.numbers(rows).map(to_indices),
        }
    }

    fn values(&self, rows: Range<usize>) -> Result<Values> {
        let (dataset, (starts, counts)) = (&self.dataset, self.slab(&rows, STRING_BYTES)?);
        Ok(match self.stored {
            // The library takes no slice of a scalar.
            _ if counts.is_empty() => match number_type(&self.stored) {
                Some((element, scalar)) => decode(element, scalar, &dataset.read_raw_bytes()?),
                None => Values::Text(dataset.read_strings()?),
            },
            _ if counts.contains(&0) => Values::Text(Vec::new()),
            Type::VarLenString { .. } => Values::Text(dataset.read_strings_slice(&starts, &counts)?),
            Type::FixedString { size: size @ 1.., .. } => {
                if self.fixed_text.get().is_none() {
                    drop(self.fixed_text.set(self.all_bytes()?));
                }
                let span = rows.start * size as usize..rows.end * size as usize;
                let Some(bytes) = self.fixed_text.get().and_then(|bytes| bytes.get(span)) else {
                    bail!("the array {} is shorter than its shape", self.path())
                };
                fixed_text(bytes, size as usize)
            }
            Type::FixedPoint { signed: false, size: 8, .. } => Values::Unsigned(
                dataset.read_numeric_slice_as(&starts, &counts)?.into_iter().map(Some).collect(),
            ),
            Type::FixedPoint { .. } => Values::Integers(
                dataset.read_numeric_slice_as(&starts, &counts)?.into_iter().map(Some).collect(),
            ),
            _ if self.element() == Element::Truth => {
                Values::Booleans(self.numbers(rows)?.into_iter().map(|value| Some(value != 0.0)).collect())
            }
            _ => Values::Numbers(self.numbers(rows)?),
        })
    }

    fn members(&self) -> Result<Vec<Member>> {
        let members = self.raw_members()?.into_iter().filter_map(|(name, stored, _, bytes)| {
            let values = match stored {
                Type::FixedString { size: size @ 1.., .. } => fixed_text(&bytes, *size as usize),
                _ => number_type(stored).map(|(element, scalar)| decode(element, scalar, &bytes))?,
            };
            Some(Member { name: name.into(), width: values.len() / self.rows().max(1), values })
        });
        Ok(members.collect())
    }
}

fn number_type(stored: &Type) -> Option<(Element, Scalar)> {
    let (kind, size, order) = match stored {
        Type::FloatingPoint { size, byte_order, .. } => (Kind::Float, size, byte_order),
        Type::FixedPoint { size, byte_order, signed: true, .. } => (Kind::Signed, size, byte_order),
        Type::FixedPoint { size, byte_order, .. } => (Kind::Unsigned, size, byte_order),
        Type::Enum { base, members } => {
            let (element, scalar) = number_type(base).filter(|(_, scalar)| scalar.size() == 1)?;
            // h5py stores truth values as an enumeration.
            return Some((if members.len() == 2 { Element::Truth } else { element }, scalar));
        }
        _ => return None,
    };
    Some((Element::Number(kind), Scalar::new(kind, *size as usize, *order == ByteOrder::BigEndian)?))
}

/// Strings of `width` bytes each. Writers call UTF-8 ASCII, so the declared character set is ignored.
fn fixed_text(bytes: &[u8], width: usize) -> Values {
    Values::Text(padded_cells(bytes.chunks(width)).iter().map(|cell| cell.trim_end().into()).collect())
}
