//! Row-major storage.

use std::borrow::Cow;

use crate::Result;
use crate::parallel::{Parallel, owned};

/// A row-major matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Dense<'a, T: Clone = f32> {
    rows: usize,
    cols: usize,
    values: Cow<'a, [T]>,
}

impl<'a, T: Copy + Default + PartialEq + Send + Sync> Dense<'a, T> {
    /// Wraps a `Vec` or a slice of `rows × cols` values.
    pub fn new(rows: usize, cols: usize, values: impl Into<Cow<'a, [T]>>) -> Result<Self> {
        let values = values.into();
        super::bounds::check_sides(rows, cols)?;
        if rows.checked_mul(cols) != Some(values.len()) {
            bail!("{} values do not make a {rows} × {cols} matrix", values.len());
        }
        Ok(Self { rows, cols, values })
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, cols: usize) -> Self {
        Self { rows, cols, values: vec![T::default(); rows * cols].into() }
    }

    /// The matrix of `value(row, col)`, called in row order.
    pub fn from_fn(rows: usize, cols: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * cols);
        for row in 0..rows {
            values.extend((0..cols).map(|col| value(row, col)));
        }
        Self { rows, cols, values: values.into() }
    }

    /// The matrix whose rows, zero at first, are written in parallel by `fill(row, values)`.
    pub fn from_rows(rows: usize, cols: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut dense = Self::zeros(rows, cols);
        dense
            .values_mut()
            .chunks_mut(cols.max(1))
            .enumerate()
            .par_for_each(|(row, values)| fill(row, values));
        dense
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Every value, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Every value, row by row. Borrowed values are copied first, so the caller's stay as they were.
    pub fn values_mut(&mut self) -> &mut [T] {
        self.values.to_mut()
    }

    /// Every value, row by row.
    pub fn into_values(self) -> Vec<T> {
        self.values.into_owned()
    }

    /// One row; empty past the last.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        if row < self.rows { &self.values[row * self.cols..][..self.cols] } else { &[] }
    }

    /// The `(column, value)` pairs of `row` whose value is not zero.
    pub fn nonzeros(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        self.row(row).iter().copied().enumerate().filter(|&(_, value)| value != T::default())
    }

    /// The same values, borrowed.
    pub fn view(&self) -> Dense<'_, T> {
        Dense { rows: self.rows, cols: self.cols, values: Cow::Borrowed(&self.values) }
    }

    /// Some rows that are known to exist, borrowed.
    pub(super) fn slice(&self, rows: std::ops::Range<usize>) -> Dense<'_, T> {
        let values = Cow::Borrowed(&self.values[rows.start * self.cols..rows.end * self.cols]);
        Dense { rows: rows.len(), cols: self.cols, values }
    }

    /// The same values, copied if they are borrowed.
    pub fn into_owned(self) -> Dense<'static, T> {
        Dense { rows: self.rows, cols: self.cols, values: owned(self.values).into() }
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[u32]) -> Result<Dense<'static, T>> {
        super::bounds::check_rows(rows, self.rows).map(|()| self.gather(rows))
    }

    /// As [`Dense::select_rows`], for rows that are known to exist.
    pub(crate) fn gather(&self, rows: &[u32]) -> Dense<'static, T> {
        let mut values = Vec::with_capacity(rows.len() * self.cols);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row as usize)));
        values.resize(rows.len() * self.cols, T::default());
        Dense { rows: rows.len(), cols: self.cols, values: values.into() }
    }

    /// The given rows and the same columns of a square matrix.
    pub(crate) fn gather_square(&self, ids: &[u32]) -> Dense<'static, T> {
        Dense::from_rows(ids.len(), ids.len(), |place, values| {
            let row = self.row(ids[place] as usize);
            values.iter_mut().zip(ids).for_each(|(value, &col)| *value = row[col as usize]);
        })
    }

    /// A copy with `convert` applied to every value.
    pub fn map<U: Clone>(&self, convert: impl Fn(T) -> U) -> Dense<'static, U> {
        Dense {
            rows: self.rows,
            cols: self.cols,
            values: self.values.iter().map(|&value| convert(value)).collect(),
        }
    }
}
