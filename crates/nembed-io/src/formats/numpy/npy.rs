//! NumPy's npy format, versions 1 to 3.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use nembed::{Blocks, Data};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use crate::base::decode::padded_cells;
use crate::base::error::{bail, shortened};
use crate::base::layout::{compact, spans};
use crate::base::limits::{check_dense, require_memory};
use crate::base::scalar::{Kind, Scalar};
use crate::base::source::Source;
use crate::base::stream::{BLOCK_VALUES, Block, Stream};
use crate::base::{Error, Format, Orientation, ReadOptions, Result, Values};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
const NAMED_FIELDS: &str = "the array has named fields; save a plain array of numbers";

/// An array whose header has been read.
pub(crate) struct Array<R> {
    pub shape: Vec<usize>,
    fortran_order: bool,
    element: Element,
    reader: R,
}

#[derive(Clone, Copy)]
enum Element {
    Number(Scalar, TypeChar),
    /// So many code points, of one byte or four.
    Text(usize, Scalar),
}

impl<R: Read> Array<R> {
    pub fn open(mut reader: R) -> Result<Self> {
        let header = read_header(&mut reader)?;
        let DType::Plain(stored) = header.dtype() else { bail!("{NAMED_FIELDS}") };
        let shape = header.shape().iter().map(|&side| side.try_into().unwrap_or(usize::MAX)).collect();
        Ok(Self {
            shape,
            fortran_order: header.order() == Order::Fortran,
            element: element(&stored)?,
            reader,
        })
    }

    pub fn holds_numbers(&self) -> bool {
        matches!(self.element, Element::Number(..))
    }

    /// The number of elements, or the most that a `usize` holds.
    pub fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &side| count.saturating_mul(side))
    }

    /// The next `count` numbers.
    pub fn numbers(&mut self, count: usize) -> Result<Vec<f64>> {
        let Element::Number(scalar, _) = self.element else { bail!("the array holds text, not numbers") };
        Ok(scalar.decode_all(&read_bytes(&mut self.reader, count.saturating_mul(scalar.size()))?))
    }

    /// Every number, passed through `convert`.
    pub fn converted<T>(mut self, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        require_memory(self.count() as f64 * size_of::<T>() as f64)?;
        let mut all = Vec::new();
        for (span, _) in spans(self.count(), BLOCK_VALUES) {
            all.extend(self.numbers(span.len())?.into_iter().map(&convert));
        }
        self.finish()?;
        Ok(all)
    }

    /// Every element, exactly.
    pub fn into_values(mut self) -> Result<Values> {
        let size = match self.element {
            Element::Number(scalar, _) => scalar.size(),
            Element::Text(length, unit) => length.saturating_mul(unit.size()),
        };
        require_memory(self.count() as f64 * (2.0 * size as f64 + 56.0))?;
        let length = self.count().saturating_mul(size);
        let bytes = read_bytes(&mut self.reader, length)?;
        self.finish()?;
        let cells = bytes.chunks(size);
        Ok(match self.element {
            Element::Number(scalar, TypeChar::Bool) => {
                Values::Booleans(cells.map(|cell| Some(scalar.bits(cell) != 0)).collect())
            }
            Element::Number(scalar, TypeChar::Uint) => {
                Values::Unsigned(cells.map(|cell| Some(scalar.bits(cell))).collect())
            }
            Element::Number(scalar, TypeChar::Int) => {
                let unused = 64 - 8 * size;
                Values::Integers(
                    cells.map(|cell| Some((scalar.bits(cell) << unused) as i64 >> unused)).collect(),
                )
            }
            Element::Number(scalar, _) => Values::Numbers(scalar.decode_all(&bytes)),
            Element::Text(_, unit) if unit.size() == 1 => Values::Text(padded_cells(cells)),
            Element::Text(_, unit) => {
                let text = |cell: &[u8]| -> String {
                    cell.chunks(4).filter_map(|point| char::from_u32(unit.bits(point) as u32)).collect()
                };
                Values::Text(cells.map(|cell| text(cell).trim_end_matches('\0').to_owned()).collect())
            }
        })
    }

    /// Reads past the last element, which makes gzip and zip verify their checksums.
    fn finish(&mut self) -> io::Result<()> {
        self.reader.read(&mut [0]).map(drop)
    }

    /// The width of the stored rows, whether they are the array's columns, and the rows in blocks.
    pub fn into_blocks(mut self) -> Result<(usize, bool, impl Iterator<Item = Result<Block>>)> {
        let (rows, cols) = match self.shape[..] {
            [rows] => (rows, 1),
            [rows, cols] => (rows, cols),
            _ => bail!("the array has the shape {:?}; reshape it to samples × features", self.shape),
        };
        check_dense(rows, cols)?;
        if rows == 0 || cols == 0 {
            bail!("the array of {rows} × {cols} is empty");
        }
        let (rows, cols) = if self.fortran_order { (cols, rows) } else { (rows, cols) };
        crate::base::limits::check_sides(0, cols)?;
        let turned = self.fortran_order;
        let blocks = spans(rows, BLOCK_VALUES / cols).map(move |(span, done)| {
            let values = self.numbers(span.len() * cols)?;
            if span.end == rows {
                self.finish()?;
            }
            Ok(Block::new(compact(span.len(), cols, values)?, done))
        });
        Ok((cols, turned, blocks))
    }
}

/// A large file that is stored by sample is one block, which stays in the file.
pub(crate) fn open(source: Source, options: &ReadOptions) -> Result<Stream> {
    let path = source.file().map(Path::to_path_buf);
    let array = Array::open(source)?;
    let need = 4.0 * array.count() as f64;
    if let (Some(path), &[rows, _]) = (path, &array.shape[..])
        && !array.fortran_order
        && options.samples != Some(Orientation::Columns)
        && options.is_too_large(rows, need)
    {
        return Ok(Stream::whole(Format::Npy, Block::of(Blocks::of(Arc::new(InPlace::open(&path)?))?, 1.0)));
    }
    let count = array.count();
    let (cols, turned, blocks) = array.into_blocks()?;
    let mut stream = Stream::new(Format::Npy, cols, blocks);
    (stream.about.transposed, stream.about.size) = (turned, Some((count / cols, need)));
    Ok(stream)
}

/// A matrix in C order that is read where it lies.
struct InPlace {
    array: Mutex<Array<File>>,
    shape: (usize, usize),
    /// Where in the file the values begin.
    start: u64,
}

impl InPlace {
    fn open(path: &Path) -> Result<Self> {
        let mut array = Array::open(File::open(path)?)?;
        let &[rows, cols] = &array.shape[..] else { bail!("the array is no matrix") };
        let start = array.reader.stream_position()?;
        check_dense(rows, cols)?;
        let in_place = Self { array: array.into(), shape: (rows, cols), start };
        // A file that is cut short is refused at once.
        in_place.read(rows - 1..rows).map(|_| in_place)
    }

    fn read(&self, rows: Range<usize>) -> Result<Data<'static>> {
        let (array, cols) = (&mut *self.array.lock().unwrap_or_else(PoisonError::into_inner), self.shape.1);
        let count = rows.len().min(nembed::BLOCK_VALUES.div_ceil(cols));
        let size = if let Element::Number(scalar, _) = array.element { scalar.size() } else { 0 };
        array.reader.seek(SeekFrom::Start(self.start + (rows.start * cols * size) as u64))?;
        compact(count, cols, array.numbers(count * cols)?)
    }
}

impl nembed::Source for InPlace {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn block(&self, rows: Range<usize>) -> nembed::Result<Data<'static>> {
        Ok(self.read(rows)?)
    }
}

/// Hands npyz a header that it can parse in little time and memory.
fn read_header(reader: &mut impl Read) -> Result<NpyHeader> {
    /// NumPy's own limit.
    const LONGEST: usize = 10_000;
    /// The parser's time doubles with each level of brackets. A plain array has two pairs.
    const MOST_BRACKETS: usize = 4;
    let mut start = read_bytes(reader, MAGIC.len() + 2)?;
    let length = read_bytes(reader, if start[MAGIC.len()] == 1 { 2 } else { 4 })?;
    start.extend(&length);
    let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > LONGEST {
        bail!("the npy header claims {length} bytes and the limit is {LONGEST}");
    }
    let mut text = read_bytes(reader, length)?;
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
        bail!("{NAMED_FIELDS}");
    }
    // Python 2 wrote its long integers with an L.
    text.iter_mut().filter(|byte| **byte == b'L').for_each(|byte| *byte = b' ');
    NpyHeader::from_reader((&start[..]).chain(&text[..])).map_err(|_| {
        Error::new(format!("the npy header is malformed: {}", shortened(&String::from_utf8_lossy(&text))))
    })
}

fn element(stored: &TypeStr) -> Result<Element> {
    let (size, big_endian) =
        (stored.size_field().try_into().unwrap_or(0), stored.endianness() == Endianness::Big);
    let number =
        |kind| Scalar::new(kind, size, big_endian).map(|scalar| Element::Number(scalar, stored.type_char()));
    let text =
        |unit| Some(Element::Text(size, Scalar::new(Kind::Unsigned, unit, big_endian).filter(|_| size > 0)?));
    let element = match stored.type_char() {
        TypeChar::Float => number(Kind::Float),
        TypeChar::Int => number(Kind::Signed),
        TypeChar::Uint | TypeChar::Bool => number(Kind::Unsigned),
        TypeChar::ByteStr => text(1),
        TypeChar::UnicodeStr => text(4),
        TypeChar::Object => bail!(
            "the array holds pickled Python objects, which are never loaded; save it with astype(float) or astype(str)"
        ),
        _ => None,
    };
    element.ok_or_else(|| {
        Error::new(format!("the array's type {stored} is not a real number; save it with astype(float)"))
    })
}

/// Exactly `count` bytes. Memory is taken only as they arrive, since a header may lie.
fn read_bytes(reader: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count.min(8 * BLOCK_VALUES));
    reader.take(count as u64).read_to_end(&mut bytes)?;
    if bytes.len() == count { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
