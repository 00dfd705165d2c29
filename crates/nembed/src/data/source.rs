//! Rows that are read on request.

use std::ops::Range;
use std::sync::Arc;

use super::matrix::Data;
use super::stack::Stack;
use crate::Result;

/// Rows that lie so near each other are read together with those between them.
const SHORT_GAP: u32 = 256;

/// A matrix that is not in memory, such as one in a file. It must give the same values each time.
pub trait Source: Send + Sync {
    /// The numbers of samples and of features.
    fn shape(&self) -> (usize, usize);

    /// A block of at least one row that begins where `rows` do. It may end before or after them, wherever is cheapest.
    fn block(&self, rows: Range<usize>) -> Result<Data<'static>>;

    /// Hands the rising `rows` to `take`, a few at a time.
    fn select(&self, mut rows: &[u32], take: &mut dyn FnMut(Data<'static>) -> Result<()>) -> Result<()> {
        let mut end = 0;
        while let Some(&first) = rows.first() {
            if first >= end {
                let near = rows.chunk_by(|a, b| b - a <= SHORT_GAP).next().unwrap_or_default();
                end = near[near.len() - 1] + 1;
            }
            let block = checked_block(self, first as usize..end as usize)?;
            let inside = rows.partition_point(|&row| ((row - first) as usize) < block.rows());
            let places = rows.split_off(..inside).unwrap_or_default().iter().map(|row| row - first);
            take(block.gather(&Vec::from_iter(places)))?;
        }
        Ok(())
    }

    /// The points of the rows, if other machines hold the blocks and can reduce them there. They get the `space` for
    /// [`crate::space::Space::from_bytes`].
    fn reduced(&self, _space: &dyn Fn() -> Vec<u8>) -> Result<Option<Arc<dyn Source>>> {
        Ok(None)
    }
}

/// [`Source::block`], unless it breaks its promises.
pub(super) fn checked_block(source: &(impl Source + ?Sized), rows: Range<usize>) -> Result<Data<'static>> {
    let (first, (count, cols)) = (rows.start, source.shape());
    let block = source.block(rows)?;
    let fits = (1..=count - first).contains(&block.rows()) && block.cols() == cols;
    let found = format_args!("{} × {}", block.rows(), block.cols());
    ensure!(fits, "a block of {found} at row {first} does not fit the input of {count} × {cols}")
        .map(|()| block)
}

/// Some rising rows of another source.
pub(super) struct Subset(pub Arc<dyn Source>, pub Vec<u32>);

impl Source for Subset {
    fn shape(&self) -> (usize, usize) {
        (self.1.len(), self.0.shape().1)
    }

    fn block(&self, rows: Range<usize>) -> Result<Data<'static>> {
        let (first, rest) = (self.1[rows.start], &self.1[rows.start..]);
        let block = checked_block(&*self.0, first as usize..self.1[rows.end - 1] as usize + 1)?;
        let places = rest.iter().map(|row| row - first).take_while(|&place| (place as usize) < block.rows());
        Ok(block.gather(&Vec::from_iter(places)))
    }
}

/// What becomes of any rows, each by itself.
pub(super) type Change = dyn Fn(Data) -> Result<Data<'static>> + Send + Sync;

/// Another source, with its rows changed to so many columns.
pub(super) struct Changed(pub Arc<dyn Source>, pub usize, pub Box<Change>);

impl Source for Changed {
    fn shape(&self) -> (usize, usize) {
        (self.0.shape().0, self.1)
    }

    fn block(&self, rows: Range<usize>) -> Result<Data<'static>> {
        self.2(self.0.block(rows)?)
    }

    fn select(&self, rows: &[u32], take: &mut dyn FnMut(Data<'static>) -> Result<()>) -> Result<()> {
        self.0.select(rows, &mut |block| take(self.2(block)?))
    }
}

/// Sources one below the other, each with its first row.
pub(super) struct Joined {
    parts: Vec<(usize, Arc<dyn Source>)>,
    shape: (usize, usize),
}

impl Joined {
    pub fn new(parts: Vec<Arc<dyn Source>>, cols: usize) -> Self {
        let mut rows = 0;
        let place = |part: Arc<dyn Source>| {
            rows += part.shape().0;
            (rows - part.shape().0, part)
        };
        Self { parts: parts.into_iter().map(place).collect(), shape: (rows, cols) }
    }
}

impl Source for Joined {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn block(&self, rows: Range<usize>) -> Result<Data<'static>> {
        let (first, part) = &self.parts[self.parts.partition_point(|part| part.0 <= rows.start) - 1];
        checked_block(&**part, rows.start - first..part.shape().0.min(rows.end - first))
    }
}

impl Source for Data<'static> {
    fn shape(&self) -> (usize, usize) {
        (self.rows(), self.cols())
    }

    fn block(&self, rows: Range<usize>) -> Result<Data<'static>> {
        Ok(self.slice(rows.start..rows.end.min(self.block_end(rows.start))).into_owned())
    }
}

/// The `rows` of `source` as one matrix, each block after `change`.
pub(super) fn gathered(
    source: &dyn Source,
    rows: &[u32],
    change: &dyn Fn(Data<'static>) -> Result<Data<'static>>,
) -> Result<Data<'static>> {
    let mut stack = Stack::new(source.shape().1);
    source.select(rows, &mut |block| stack.push(change(block)?))?;
    ensure!(stack.rows() == rows.len(), "the input gave {} of {} rows", stack.rows(), rows.len())?;
    stack.finish()
}
