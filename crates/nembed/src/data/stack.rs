//! Joining blocks of rows into one matrix, in little more memory than the matrix takes.

use std::ops::Range;

use super::csr::Csr;
use super::dense::Dense;
use super::matrix::{Data, Matrix};
use crate::{Result, memory};

/// A matrix that grows by blocks of rows in any layout.
#[derive(Debug)]
pub struct Stack {
    rows: usize,
    cols: usize,
    store: Store,
}

#[derive(Debug)]
enum Store {
    Single(Vec<f32>),
    Double(Vec<f64>),
    Sparse(Sparse),
}

impl Stack {
    /// No rows of so many `cols`.
    pub fn new(cols: usize) -> Self {
        Self { rows: 0, cols, store: Store::Single(Vec::new()) }
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Appends the rows of `block`.
    pub fn push(&mut self, block: Data) -> Result<()> {
        ensure!(block.cols() == self.cols, "a block has {} features, not {}", block.cols(), self.cols)?;
        if self.rows > 0 {
            return self.push_columns(&block, 0);
        }
        self.rows = block.rows();
        self.store = match block {
            Data::Double(dense) => Store::Double(dense.into_values()),
            Data::Single(Matrix::Dense(dense)) => Store::Single(dense.into_values()),
            Data::Single(Matrix::Sparse(sparse)) => {
                let (offsets, indices, values) = sparse.into_parts();
                Store::Sparse(Sparse { offsets, indices, values })
            }
        };
        Ok(())
    }

    /// Appends the columns of `block` from `first` on, as many as there is room for.
    pub fn push_columns(&mut self, block: &Data, first: usize) -> Result<()> {
        /// A sparse block up to this size is a stretch of zeros in a dense input.
        const STRETCH: usize = 8 << 20;
        let (rows, span) = (0..block.rows(), first..first.saturating_add(self.cols));
        ensure!(span.end <= block.cols(), "a block of {} features lacks column {}", block.cols(), span.end)?;
        self.make_room(block, span.len())?;
        match (&mut self.store, block) {
            (Store::Sparse(sparse), _) => sparse.push(block, span),
            (_, Data::Single(Matrix::Sparse(sparse)))
                if self.rows > 0 && rows.len() * span.len() <= STRETCH =>
            {
                let mut part = Sparse::default();
                part.push(&sparse.view().into(), span);
                let part = Csr::keeping_zeros(self.cols, part.offsets, part.indices, part.values)?;
                return self.push(part.to_dense().into());
            }
            (_, Data::Single(Matrix::Sparse(_))) => {
                let mut sparse = Sparse::default();
                sparse.push(&std::mem::replace(self, Self::new(self.cols)).finish()?, 0..self.cols);
                *self =
                    Self { rows: sparse.offsets.len() - 1, cols: self.cols, store: Store::Sparse(sparse) };
                return self.push_columns(block, first);
            }
            (Store::Single(values), Data::Single(Matrix::Dense(dense))) => {
                rows.for_each(|row| values.extend_from_slice(&dense.row(row)[span.clone()]));
            }
            (Store::Single(values), Data::Double(_)) => {
                require(8.0 * values.len() as f64)?;
                self.store = Store::Double(values.iter().map(|&value| value.into()).collect());
                return self.push_columns(block, first);
            }
            (Store::Double(values), Data::Single(Matrix::Dense(dense))) => {
                rows.for_each(|row| {
                    values.extend(dense.row(row)[span.clone()].iter().map(|&value| f64::from(value)))
                });
            }
            (Store::Double(values), Data::Double(dense)) => {
                rows.for_each(|row| values.extend_from_slice(&dense.row(row)[span.clone()]));
            }
        }
        self.rows += block.rows();
        Ok(())
    }

    /// Makes room for so many `cols` of `block`. For a sparse store that is their even share of its values.
    fn make_room(&mut self, block: &Data, cols: usize) -> Result<()> {
        let (whole, stored) = (block.rows() * cols, block.bytes() / 8 * cols / block.cols().max(1));
        match (&mut self.store, block) {
            (Store::Sparse(Sparse { indices, values, .. }), _) => {
                grow(indices, stored).and(grow(values, stored))
            }
            (_, Data::Single(Matrix::Sparse(_))) => Ok(()),
            (Store::Single(values), _) => grow(values, whole),
            (Store::Double(values), _) => grow(values, whole),
        }
    }

    /// The matrix.
    pub fn finish(self) -> Result<Data<'static>> {
        match self.store {
            Store::Single(values) => Ok(Dense::new(self.rows, self.cols, values)?.into()),
            Store::Double(values) => Ok(Data::Double(Dense::new(self.rows, self.cols, values)?)),
            Store::Sparse(sparse) => sparse.finish(self.cols),
        }
    }
}

/// Makes room for `more` values, in steps of a quarter. A `Vec` by itself doubles, and aborts past `ulimit -v`.
fn grow<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    if values.capacity() - values.len() < more {
        let more = more.max(values.len() / 4);
        require((more * size_of::<T>()) as f64)?;
        values.reserve_exact(more);
    }
    Ok(())
}

#[derive(Debug)]
struct Sparse {
    offsets: Vec<u64>,
    indices: Vec<u32>,
    values: Vec<f32>,
}

impl Default for Sparse {
    fn default() -> Self {
        Self { offsets: vec![0], indices: Vec::new(), values: Vec::new() }
    }
}

impl Sparse {
    fn push(&mut self, block: &Data, span: Range<usize>) {
        for row in 0..block.rows() {
            match block {
                Data::Double(dense) => {
                    self.push_dense(dense.row(row)[span.clone()].iter().map(|&value| value as f32))
                }
                Data::Single(Matrix::Dense(dense)) => {
                    self.push_dense(dense.row(row)[span.clone()].iter().copied())
                }
                Data::Single(Matrix::Sparse(sparse)) => {
                    let (indices, values) = sparse.row(row);
                    let [from, to] =
                        [span.start, span.end].map(|col| indices.partition_point(|&at| (at as usize) < col));
                    self.indices.extend(indices[from..to].iter().map(|&col| col - span.start as u32));
                    self.values.extend_from_slice(&values[from..to]);
                }
            }
            self.offsets.push(self.values.len() as u64);
        }
    }

    fn push_dense(&mut self, row: impl Iterator<Item = f32>) {
        for (col, value) in row.enumerate().filter(|&(_, value)| value != 0.0) {
            self.indices.push(col as u32);
            self.values.push(value);
        }
    }

    fn finish(self, cols: usize) -> Result<Data<'static>> {
        Ok(Csr::keeping_zeros(cols, self.offsets, self.indices, self.values)?.into())
    }
}

/// Asks for `bytes`, and for what decoding the next block takes meanwhile.
fn require(bytes: f64) -> Result<()> {
    let remedy = "check that the input is sound, or fit on a part of it and place the rest";
    memory::require(bytes + (4.0 * bytes).min(160e6), "reading it", remedy)
}
