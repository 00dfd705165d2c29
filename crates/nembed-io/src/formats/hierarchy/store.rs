//! What HDF5 and zarr have in common. A path has slashes between its names, and the root's is empty.

use std::ops::Range;

use crate::base::error::bail;
use crate::base::limits::require_memory;
use crate::base::scalar::{Kind, Scalar, to_index};
use crate::base::{Result, Values};

/// A hierarchy that is open for reading.
pub(crate) trait Store {
    fn is_array(&self, path: &str) -> bool;

    fn is_group(&self, path: &str) -> bool;

    /// The names in a group; none if there is no such group.
    fn children(&self, path: &str) -> Vec<String>;

    fn array(&self, path: &str) -> Result<Box<dyn Array>>;

    /// The strings of an attribute; none if it is absent.
    fn strings(&self, path: &str, name: &str) -> Vec<String>;

    fn integers(&self, path: &str, name: &str) -> Option<Vec<u64>>;

    fn is_true(&self, path: &str, name: &str) -> bool;

    fn has(&self, path: &str) -> bool {
        self.is_array(path) || self.is_group(path)
    }

    fn string(&self, path: &str, name: &str) -> Option<String> {
        self.strings(path, name).pop()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Element {
    Number(Kind),
    Truth,
    Text,
    Other,
}

pub(crate) trait Array: Send + Sync {
    fn path(&self) -> String;

    fn shape(&self) -> &[usize];

    fn element(&self) -> Element;

    /// How many rows are stored, and compressed, together.
    fn chunk_rows(&self) -> usize;

    /// The numbers of `rows`, row by row.
    fn numbers(&self, rows: Range<usize>) -> Result<Vec<f64>>;

    /// [`Array::numbers`] in single precision.
    fn singles(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        self.numbers(rows).map(to_singles)
    }

    /// [`Array::numbers`] as [`to_index`] takes them.
    fn indices(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        self.numbers(rows).map(to_indices)
    }

    /// The text, numbers or truth values of `rows`, each kept exactly.
    fn values(&self, rows: Range<usize>) -> Result<Values>;

    /// The members of an array of records that hold numbers or text of a fixed width.
    fn members(&self) -> Result<Vec<Member>> {
        Ok(Vec::new())
    }

    fn rows(&self) -> usize {
        self.shape().first().copied().unwrap_or(0)
    }

    fn holds_numbers(&self) -> bool {
        matches!(self.element(), Element::Number(_) | Element::Truth)
    }

    /// Whether it is a vector that [`Array::values`] can read.
    fn is_column(&self) -> bool {
        self.shape().len() == 1 && self.element() != Element::Other
    }

    /// Every element of a vector, as text.
    fn text(&self) -> Result<Vec<String>> {
        if !self.is_column() {
            bail!("the array {} is not a list of names", self.path());
        }
        Ok(self.values(0..self.rows())?.into_text())
    }

    /// The starts and counts that select `rows`, once it is known that they fit in memory at `bytes` an element.
    fn slab(&self, rows: &Range<usize>, bytes: usize) -> Result<(Vec<u64>, Vec<u64>)> {
        if self.shape().is_empty() && *rows == (0..1) {
            // A scalar has no sides, and is read as its one row.
            return Ok(Default::default());
        }
        if self.shape().is_empty() || rows.start > rows.end || rows.end > self.rows() {
            bail!("the array {} is shorter than the rest of the file says", self.path());
        }
        let mut counts: Vec<u64> = self.shape().iter().map(|&side| side as u64).collect();
        let mut starts = vec![0; counts.len()];
        (starts[0], counts[0]) = (rows.start as u64, rows.len() as u64);
        require_memory(counts.iter().fold(bytes as f64, |bytes, &count| bytes * count as f64))?;
        Ok((starts, counts))
    }
}

pub(super) fn to_singles(numbers: Vec<f64>) -> Vec<f32> {
    numbers.iter().map(|&number| number as f32).collect()
}

pub(super) fn to_indices(numbers: Vec<f64>) -> Vec<u32> {
    numbers.iter().copied().map(to_index).collect()
}

/// About the memory that one number, or one string, takes while it is read.
pub(super) const NUMBER_BYTES: usize = 24;
pub(super) const STRING_BYTES: usize = 64;

/// One member of an array of records, with `width` values in each record.
pub(crate) struct Member {
    pub name: String,
    pub width: usize,
    pub values: Values,
}

/// The values in `bytes`, which hold numbers or truth values of the type `scalar`.
pub(super) fn decode(element: Element, scalar: Scalar, bytes: &[u8]) -> Values {
    let (bits, unused) =
        (bytes.chunks_exact(scalar.size()).map(|cell| scalar.bits(cell)), 64 - 8 * scalar.size());
    match element {
        Element::Truth => Values::Booleans(bits.map(|bits| Some(bits != 0)).collect()),
        Element::Number(Kind::Unsigned) if unused == 0 => Values::Unsigned(bits.map(Some).collect()),
        Element::Number(Kind::Unsigned) => Values::Integers(bits.map(|bits| Some(bits as i64)).collect()),
        Element::Number(Kind::Signed) => {
            Values::Integers(bits.map(|bits| Some((bits << unused) as i64 >> unused)).collect())
        }
        _ => Values::Numbers(scalar.decode_all(bytes)),
    }
}

/// A hierarchy that is open for writing. A group must be there before what is in it.
pub(crate) trait Sink {
    /// Makes a group, unless it is there, and sets these of its attributes.
    fn group(&mut self, path: &str, attributes: &Attributes) -> Result<()>;

    fn array(
        &mut self,
        path: &str,
        shape: &[usize],
        elements: Elements,
        attributes: &Attributes,
    ) -> Result<()>;

    /// Begins an array of numbers that are too many to hold. They are of the type of `like`.
    fn begin(
        &mut self,
        path: &str,
        shape: &[usize],
        like: Elements,
        attributes: &Attributes,
    ) -> Result<Filling>;

    /// Takes out the array or the group at `path`, with all that is below it. The path is then free again.
    fn remove(&mut self, path: &str) -> Result<()>;

    /// Replaces the array of records at `path` by a group with an array for each member, bit for bit.
    fn split_records(&mut self, path: &str, _group: &Attributes, _members: &Attributes) -> Result<()> {
        bail!("{path} is too old to extend; write to another format")
    }

    fn close(self: Box<Self>) -> Result<()>;
}

/// Takes the next rows of an array.
pub(crate) type Filling = Box<dyn FnMut(Elements) -> Result<()>>;

pub(crate) type Attributes<'a> = [(&'a str, Attribute<'a>)];

#[derive(Clone, Copy)]
pub(crate) enum Attribute<'a> {
    Text(&'a str),
    Texts(&'a [String]),
    Integers(&'a [i64]),
    Truth(bool),
}

#[derive(Clone, Copy)]
pub(crate) enum Elements<'a> {
    Single(&'a [f32]),
    Double(&'a [f64]),
    /// Below 2³¹, and stored as signed, as SciPy wants them.
    Indices(&'a [u32]),
    Codes(&'a [i32]),
    Integers(&'a [i64]),
    Unsigned(&'a [u64]),
    Truths(&'a [bool]),
    Text(&'a [String]),
}

impl Elements<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
            Self::Indices(values) => values.len(),
            Self::Codes(values) => values.len(),
            Self::Integers(values) => values.len(),
            Self::Unsigned(values) => values.len(),
            Self::Truths(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }
}

/// Whether `path` is `node` or lies below it.
pub(super) fn is_within(path: &str, node: &str) -> bool {
    path.strip_prefix(node).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The parent of `path` and its last name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
