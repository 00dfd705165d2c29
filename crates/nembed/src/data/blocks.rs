//! An input's values, wherever they are. What is made of them depends neither on that nor on the size of the blocks.

use std::fmt;
use std::sync::Arc;

use super::bounds::{check_rows, check_sides};
use super::matrix::{Data, Matrix};
use super::source::{Changed, Joined, Source, Subset, checked_block, gathered};
use super::stack::Stack;
use crate::parallel::alongside;
use crate::random::Rng;
use crate::{Result, memory};

/// A glance takes so many runs of so many rows, which any source reads quickly.
const RUNS: usize = 64;
const RUN_ROWS: usize = 32;
/// A sample is one in so many rows, but has about so many values: those of 50,000 to 200,000 cells.
const ONE_IN: f64 = 16.0;
const SAMPLE_VALUES: [f64; 2] = [32e6, 128e6];
/// It comes in about so many runs, which spare most of a large file, and meet any stretch of one row in 2,000.
const SAMPLE_RUNS: usize = 4096;

/// Values that are read a block of rows at a time, from memory or from a [`Source`].
#[derive(Clone)]
pub struct Blocks<'a>(Place<'a>);

#[derive(Clone)]
enum Place<'a> {
    Held(Data<'a>),
    /// With its [`Blocks::glance`].
    Read(Arc<dyn Source>, Arc<Data<'static>>),
}

impl<'a> From<Data<'a>> for Blocks<'a> {
    fn from(data: Data<'a>) -> Self {
        Self(Place::Held(data))
    }
}

impl Blocks<'static> {
    /// The values of `source`. They are read at once if they have no more than [`Blocks::FEW_ROWS`].
    pub fn of(source: Arc<dyn Source>) -> Result<Self> {
        let (rows, cols) = source.shape();
        check_sides(rows, cols)?;
        Ok(Self(match rows <= Self::FEW_ROWS {
            true => Place::Held(read_whole(&*source)?),
            false => Place::Read(source.clone(), gathered(&*source, &glanced_rows(rows), &Ok)?.into()),
        }))
    }

    /// `parts` one below the other. Each has so many `cols`.
    pub fn joined(mut parts: Vec<Self>, cols: usize) -> Result<Self> {
        ensure!(parts.iter().all(|part| part.cols() == cols), "the parts do not all have {cols} features")?;
        match parts.pop_if(|_| true) {
            Some(only) if parts.is_empty() => Ok(only),
            last => {
                let source = |part: Self| match part.0 {
                    Place::Held(data) => Arc::new(data),
                    Place::Read(source, _) => source,
                };
                Self::of(Arc::new(Joined::new(parts.into_iter().chain(last).map(source).collect(), cols)))
            }
        }
    }
}

impl<'a> Blocks<'a> {
    /// So many rows are always in memory, since a fit learns from all of them.
    pub const FEW_ROWS: usize = 1 << 14;

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.shape().0
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        self.shape().1
    }

    fn shape(&self) -> (usize, usize) {
        match &self.0 {
            Place::Held(data) => (data.rows(), data.cols()),
            Place::Read(source, _) => source.shape(),
        }
    }

    /// The same values, borrowed.
    pub fn view(&self) -> Blocks<'_> {
        Blocks(match &self.0 {
            Place::Held(data) => Place::Held(data.view()),
            Place::Read(source, glance) => Place::Read(source.clone(), glance.clone()),
        })
    }

    /// The values, if they are in memory.
    pub fn held(&self) -> Option<&Data<'a>> {
        if let Place::Held(data) = &self.0 { Some(data) } else { None }
    }

    /// Enough rows to tell what kind of values these are: all if they are few, or else 2,048 from all over.
    pub fn glance(&self) -> Data<'_> {
        match &self.0 {
            Place::Held(data) if data.rows() <= Self::FEW_ROWS => data.view(),
            Place::Held(data) => data.gather(&glanced_rows(data.rows())),
            Place::Read(_, glance) => glance.view(),
        }
    }

    /// All the values at once, which are borrowed if they are in memory.
    pub fn whole(&self) -> Result<Data<'_>> {
        self.view().into_whole()
    }

    /// As [`Blocks::whole`], but values that are in memory are moved.
    pub fn into_whole(self) -> Result<Data<'a>> {
        let need = self.unread_bytes();
        match self.0 {
            Place::Held(data) => Ok(data),
            Place::Read(source, _) => {
                let job = format!("holding all values of {} samples", source.shape().0);
                memory::require(need, job, "reduce them with `pca`, or use fewer samples")?;
                read_whole(&*source)
            }
        }
    }

    /// About how much more memory [`Blocks::whole`] takes.
    pub(crate) fn unread_bytes(&self) -> f64 {
        match &self.0 {
            Place::Held(_) => 0.0,
            Place::Read(_, glance) => glance.bytes() as f64 * self.rows() as f64 / glance.rows() as f64,
        }
    }

    /// Calls `visit` with each block in turn, after the number of its first row, while the next one is read. Values
    /// that are in memory are one block.
    pub fn for_each(&self, visit: &mut dyn FnMut(usize, &Data) -> Result<()>) -> Result<()> {
        match &self.0 {
            Place::Held(data) => visit(0, data),
            Place::Read(source, _) => for_each_block(&**source, &mut |first, block| visit(first, &block)),
        }
    }

    /// Calls `visit` for each row in turn: with its number, its block, and its place in that.
    pub fn for_each_row(&self, mut visit: impl FnMut(usize, &Data, usize)) -> Result<()> {
        self.for_each(&mut |first, block| {
            (0..block.rows()).for_each(|place| visit(first + place, block, place));
            Ok(())
        })
    }

    /// The rising `rows`.
    pub fn subset(&self, rows: &[u32]) -> Result<Blocks<'static>> {
        check_rows(rows, self.rows())?;
        ensure!(rows.is_sorted_by(|a, b| a < b), "the chosen rows must rise")?;
        match &self.0 {
            Place::Held(data) => Ok(data.gather(rows).into()),
            Place::Read(source, _) if rows.len() <= Self::FEW_ROWS => {
                gathered(&**source, rows, &Ok).map(Blocks::from)
            }
            Place::Read(source, _) => Blocks::of(Arc::new(Subset(source.clone(), rows.into()))),
        }
    }

    /// The values after `change`, which treats each row by itself. Blocks that are not in memory change as they are read.
    pub fn changed(
        self,
        change: impl Fn(Data) -> Result<Data<'static>> + Send + Sync + 'static,
    ) -> Result<Blocks<'static>> {
        Ok(Blocks(match self.0 {
            Place::Held(data) => Place::Held(change(data)?),
            Place::Read(source, glance) => {
                let glance = change(glance.view())?;
                Place::Read(Arc::new(Changed(source, glance.cols(), Box::new(change))), glance.into())
            }
        }))
    }

    /// The rows that stand for all where something is learned, unless those are all of them.
    pub(crate) fn sampled_rows(&self, seed: u64) -> Option<Vec<u32>> {
        let rows = Some(self.rows()).filter(|&rows| rows > Self::FEW_ROWS)?;
        let (glance, [fewest, most]) = (self.glance(), SAMPLE_VALUES);
        let row_len = glance.nonzeros().max(1) as f64 / glance.rows() as f64;
        let count = (rows as f64 / ONE_IN).clamp(fewest / row_len, most / row_len) as usize;
        let count = Some(count.max(Self::FEW_ROWS)).filter(|&count| count < rows)?;
        let len = count / SAMPLE_RUNS;
        Some(runs(rows, count / len, len, Rng::new(seed, u64::from_le_bytes(*b"learning"))))
    }

    /// A random part of the rows that stands for all, or all if they have up to 32 million values that are not zero.
    pub fn sample(&self, seed: u64) -> Result<Data<'_>> {
        self.sampled_rows(seed).map_or_else(|| self.whole(), |rows| self.gather(&rows, &|_| Ok(())))
    }

    /// A copy of the rising `rows`. It is sparse if they are mostly zero, and single precision rounds nothing. `advance`
    /// hears of the rows that come from a source.
    pub(crate) fn gather(
        &self,
        rows: &[u32],
        advance: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Data<'static>> {
        let glance = self.glance();
        let is_exact = match &glance {
            Data::Double(dense) => dense.values().iter().all(|&value| f64::from(value as f32) == value),
            Data::Single(_) => true,
        };
        let is_thin = is_exact && 4 * glance.nonzeros() < glance.rows() * glance.cols();
        let change: fn(Data) -> Data = if is_thin { sparse } else { |own| own };
        match &self.0 {
            Place::Held(data @ Data::Single(Matrix::Sparse(_))) => Ok(data.gather(rows)),
            Place::Held(data) => {
                let mut stack = Stack::new(data.cols());
                rows.chunks(data.block_end(0)).try_for_each(|rows| stack.push(change(data.gather(rows))))?;
                stack.finish()
            }
            Place::Read(source, _) => {
                gathered(&**source, rows, &|block| advance(block.rows()).map(|()| change(block)))
            }
        }
    }

    /// [`Source::reduced`].
    pub(crate) fn reduced(&self, space: &dyn Fn() -> Vec<u8>) -> Result<Option<Arc<dyn Source>>> {
        if let Place::Read(source, _) = &self.0 { source.reduced(space) } else { Ok(None) }
    }
}

impl fmt::Debug for Blocks<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Place::Held(data) => data.fmt(formatter),
            Place::Read(source, _) => formatter.debug_tuple("Source").field(&source.shape()).finish(),
        }
    }
}

/// Values that are not in memory are equal only if they have one source.
impl PartialEq for Blocks<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Place::Held(own), Place::Held(other)) => own == other,
            (Place::Read(own, _), Place::Read(other, _)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }
}

/// Hands each block of `source` to `visit`, after the number of its first row, while the next one is read.
pub(crate) fn for_each_block(
    source: &dyn Source,
    visit: &mut dyn FnMut(usize, Data<'static>) -> Result<()>,
) -> Result<()> {
    let rows = source.shape().0;
    let read = |first: usize| (first < rows).then(|| checked_block(source, first..rows)).transpose();
    let (mut first, mut next) = (0, read(0)?);
    while let Some(block) = next {
        let end = first + block.rows();
        let (later, visited) = alongside(|| read(end), || visit(first, block));
        (first, next) = (end, visited.and(later)?);
    }
    Ok(())
}

fn read_whole(source: &dyn Source) -> Result<Data<'static>> {
    let mut stack = Stack::new(source.shape().1);
    for_each_block(source, &mut |_, block| stack.push(block))?;
    stack.finish()
}

fn glanced_rows(rows: usize) -> Vec<u32> {
    runs(rows, RUNS, RUN_ROWS, Rng::new(0, u64::from_le_bytes(*b"a glance")))
}

/// A run of `len` from a random place in each of `count` equal parts of so many `rows`. At the end of its part a run goes
/// on from the beginning, so that every row has the same chance.
fn runs(rows: usize, count: usize, len: usize, mut rng: Rng) -> Vec<u32> {
    let run = |part: usize| {
        let (first, end) = (part * rows / count, (part + 1) * rows / count);
        let start = first + rng.below(end - first);
        (first..first + (start + len).saturating_sub(end)).chain(start..end.min(start + len))
    };
    (0..count).flat_map(run).map(|row| row as u32).collect()
}

fn sparse(data: Data) -> Data {
    match data {
        Data::Single(matrix) => matrix.into_sparse().into(),
        data => data.to_matrix().to_sparse().into_owned().into(),
    }
}
