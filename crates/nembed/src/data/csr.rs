//! Compressed sparse rows.

use std::borrow::Cow;
use std::ops::Range;

use super::dense::Dense;
use crate::Result;
use crate::parallel::{Parallel, owned};
use crate::simd::vectorized;

/// A sparse matrix whose rows hold ascending, distinct columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Csr<'a> {
    cols: usize,
    offsets: Cow<'a, [u64]>,
    indices: Cow<'a, [u32]>,
    values: Cow<'a, [f32]>,
}

impl<'a> Csr<'a> {
    /// Wraps SciPy's three arrays: row `i` is entries `offsets[i]..offsets[i + 1]`.
    ///
    /// Unsorted columns are sorted, repeated ones summed and stored zeros dropped. Borrowed arrays are
    /// copied only when they need that.
    pub fn new(
        cols: usize,
        offsets: impl Into<Cow<'a, [u64]>>,
        indices: impl Into<Cow<'a, [u32]>>,
        values: impl Into<Cow<'a, [f32]>>,
    ) -> Result<Self> {
        Self { cols, offsets: offsets.into(), indices: indices.into(), values: values.into() }.tidied(false)
    }

    /// As [`Csr::new`], but stored zeros stay: in a graph of distances they are edges of length zero.
    pub fn keeping_zeros(
        cols: usize,
        offsets: impl Into<Cow<'a, [u64]>>,
        indices: impl Into<Cow<'a, [u32]>>,
        values: impl Into<Cow<'a, [f32]>>,
    ) -> Result<Self> {
        Self { cols, offsets: offsets.into(), indices: indices.into(), values: values.into() }.tidied(true)
    }

    /// As [`Csr::keeping_zeros`], from the `(column, value)` pairs of each row.
    pub(crate) fn of_rows(
        cols: usize,
        rows: impl Iterator<Item: IntoIterator<Item = (u32, f32)>>,
    ) -> Result<Self> {
        let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len() as u64);
        }
        Self::keeping_zeros(cols, offsets, entries.0, entries.1)
    }

    /// Not generic, so that it is compiled with this crate's optimization and not with the caller's.
    pub(super) fn tidied(mut self, keeps_zeros: bool) -> Result<Self> {
        self.check()?;
        // A loop with no early exit vectorizes.
        let is_tidy = vectorized!(_ => (0..self.rows()).all(#[inline(always)] |row| {
            let ((cols, values), mut is_tidy) = (self.row(row), true);
            for (col, next) in cols.iter().zip(cols.get(1..).unwrap_or_default()) {
                is_tidy &= col < next;
            }
            for &value in values {
                is_tidy &= keeps_zeros | (value != 0.0);
            }
            is_tidy
        }));
        if !is_tidy {
            self.tidy(|value| keeps_zeros || value != 0.0);
        }
        Ok(self)
    }

    /// Wraps arrays that a stage built in order, without the checks of [`Csr::new`].
    pub(crate) fn from_sorted(cols: usize, offsets: Vec<u64>, indices: Vec<u32>, values: Vec<f32>) -> Self {
        let csr = Self { cols, offsets: offsets.into(), indices: indices.into(), values: values.into() };
        debug_assert_eq!(csr.check(), Ok(()));
        csr
    }

    /// The non-zero values of `dense`.
    pub fn from_dense(dense: &Dense) -> Self {
        let count = dense.values().iter().filter(|&&value| value != 0.0).count();
        let (mut offsets, mut indices, mut values) =
            (vec![0], Vec::with_capacity(count), Vec::with_capacity(count));
        for row in 0..dense.rows() {
            for (col, value) in dense.nonzeros(row) {
                indices.push(col as u32);
                values.push(value);
            }
            offsets.push(indices.len() as u64);
        }
        Self::from_sorted(dense.cols(), offsets, indices, values)
    }

    fn check(&self) -> Result<()> {
        let broken = |problem: String| bail!("the sparse matrix is malformed: {problem}");
        let entries = self.values.len();
        if self.indices.len() != entries {
            return broken(format!("it has {} indices for {entries} values", self.indices.len()));
        }
        let ends = (self.offsets.first(), self.offsets.last());
        if ends != (Some(&0), Some(&(entries as u64))) || !self.offsets.is_sorted() {
            return broken(format!("its offsets do not rise from 0 to its {entries} entries"));
        }
        match vectorized!(_ => self.indices.iter().fold(0, |largest, &index| index.max(largest))) {
            index if entries > 0 && index as usize >= self.cols => {
                broken(format!("index {index} is outside its {} columns", self.cols))
            }
            _ => super::bounds::check_sides(self.rows(), self.cols),
        }
    }

    /// Sorts each row in place, sums repeated columns and drops the sums that fail `keep`.
    fn tidy(&mut self, keep: impl Fn(f32) -> bool) {
        let (indices, values) = (self.indices.to_mut(), self.values.to_mut());
        let (mut start, mut kept, mut entries) = (0, 0, Vec::new());
        for end in &mut self.offsets.to_mut()[1..] {
            entries.clear();
            entries.extend((start..*end as usize).map(|entry| (indices[entry], values[entry])));
            entries.sort_by_key(|&(col, _)| col);
            for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
                let sum = repeats.iter().map(|&(_, value)| value).sum();
                if keep(sum) {
                    (indices[kept], values[kept]) = (repeats[0].0, sum);
                    kept += 1;
                }
            }
            start = std::mem::replace(end, kept as u64) as usize;
        }
        indices.truncate(kept);
        values.truncate(kept);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Where each row's entries begin, and where the last row's end.
    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    /// Each entry's column.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Each entry's value.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The offsets, indices and values.
    pub fn into_parts(self) -> (Vec<u64>, Vec<u32>, Vec<f32>) {
        (self.offsets.into_owned(), self.indices.into_owned(), self.values.into_owned())
    }

    /// The positions of `row`'s entries in [`Csr::indices`] and [`Csr::values`]; none past the last row.
    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        if row < self.rows() { self.offsets[row] as usize..self.offsets[row + 1] as usize } else { 0..0 }
    }

    /// The columns and values of one row.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        (&self.indices[self.span(row)], &self.values[self.span(row)])
    }

    /// The `(column, value)` pairs of one row.
    #[inline]
    pub fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let (indices, values) = self.row(row);
        indices.iter().zip(values).map(|(&col, &value)| (col as usize, value))
    }

    /// The same matrix, borrowed.
    pub fn view(&self) -> Csr<'_> {
        Csr {
            cols: self.cols,
            offsets: self.offsets().into(),
            indices: self.indices().into(),
            values: self.values().into(),
        }
    }

    /// Some rows that are known to exist, with their entries borrowed.
    pub(super) fn slice(&self, rows: Range<usize>) -> Csr<'_> {
        let offsets = &self.offsets[rows.start..=rows.end];
        let entries = offsets[0] as usize..offsets[rows.len()] as usize;
        Csr {
            cols: self.cols,
            offsets: offsets.iter().map(|offset| offset - offsets[0]).collect(),
            indices: self.indices[entries.clone()].into(),
            values: self.values[entries].into(),
        }
    }

    /// The same pattern, borrowed, with `convert` applied to every stored value.
    pub fn map(&self, convert: impl Fn(f32) -> f32) -> Csr<'_> {
        self.with_values(self.values.iter().map(|&value| convert(value)).collect())
    }

    /// The same pattern, borrowed, with other values.
    pub(crate) fn with_values(&self, values: Vec<f32>) -> Csr<'_> {
        assert_eq!(values.len(), self.values.len(), "one value per entry");
        Csr { values: values.into(), ..self.view() }
    }

    /// The same values, borrowed, in other columns of so many. They must keep their order.
    pub(crate) fn with_indices(&self, cols: usize, indices: Vec<u32>) -> Csr<'_> {
        assert_eq!(indices.len(), self.indices.len(), "one column per entry");
        Csr { cols, indices: indices.into(), ..self.view() }
    }

    /// The same pattern, owned or borrowed as it was, with other values. Zeros among them are dropped.
    pub(crate) fn replacing_values(self, values: Vec<f32>) -> Result<Self> {
        Self::new(self.cols, self.offsets, self.indices, values)
    }

    /// The same matrix, copied if it is borrowed.
    pub fn into_owned(self) -> Csr<'static> {
        Csr::from_sorted(self.cols, self.offsets.into_owned(), owned(self.indices), owned(self.values))
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[u32]) -> Result<Csr<'static>> {
        super::bounds::check_rows(rows, self.rows()).map(|()| self.gather(rows))
    }

    pub(crate) fn gather(&self, rows: &[u32]) -> Csr<'static> {
        let mut offsets = vec![0];
        offsets.extend(rows.iter().scan(0, |end, &row| {
            *end += self.span(row as usize).len() as u64;
            Some(*end)
        }));
        let count = offsets[rows.len()] as usize;
        let (mut indices, mut values) = (vec![0; count], vec![0.0; count]);
        by_rows(&offsets, &mut indices).zip(by_rows(&offsets, &mut values)).zip(rows).par_for_each_if_pooled(
            |((indices, values), &row)| {
                indices.copy_from_slice(self.row(row as usize).0);
                values.copy_from_slice(self.row(row as usize).1);
            },
        );
        Csr::from_sorted(self.cols, offsets, indices, values)
    }

    /// The transpose, which also turns compressed columns into compressed rows.
    pub fn transposed(&self) -> Csr<'static> {
        let mut offsets = vec![0u64; self.cols + 1];
        self.indices.iter().for_each(|&col| offsets[col as usize + 1] += 1);
        (0..self.cols).for_each(|col| offsets[col + 1] += offsets[col]);
        let mut next = offsets.clone();
        let (mut indices, mut values) = (vec![0; self.indices.len()], vec![0.0; self.values.len()]);
        for row in 0..self.rows() {
            for (col, value) in self.entries(row) {
                (indices[next[col] as usize], values[next[col] as usize]) = (row as u32, value);
                next[col] += 1;
            }
        }
        Csr::from_sorted(self.rows(), offsets, indices, values)
    }

    /// Every value, zeros included.
    pub fn to_dense(&self) -> Dense<'static> {
        let mut dense = Dense::zeros(self.rows(), self.cols);
        for (row, values) in dense.values_mut().chunks_mut(self.cols.max(1)).enumerate() {
            self.entries(row).for_each(|(col, value)| values[col] = value);
        }
        dense
    }
}

/// One number for each entry of a matrix with these `offsets`, cut into its rows.
pub(crate) fn by_rows<'a, T: Send>(
    offsets: &'a [u64],
    mut entries: &'a mut [T],
) -> impl ExactSizeIterator<Item = &'a mut [T]> + Send {
    offsets
        .windows(2)
        .map(move |span| entries.split_off_mut(..(span[1] - span[0]) as usize).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_rows_are_sorted_summed_and_pruned_in_a_copy() {
        let (indices, values) = ([2, 0, 2, 1, 1, 0], [1.0, 5.0, 2.0, 4.0, -4.0, 0.0]);
        let csr = Csr::new(3, vec![0, 3, 6], &indices[..], &values[..]).unwrap();
        assert_eq!(csr.transposed().transposed(), csr);
        assert_eq!(csr.into_parts(), (vec![0, 2, 2], vec![0, 2], vec![5.0, 3.0]));
    }

    #[test]
    fn malformed_arrays_are_refused() {
        assert!(Csr::new(2, vec![0, 1], vec![2], vec![1.0]).is_err());
        assert!(Csr::new(2, vec![0, 2, 1], vec![0], vec![1.0]).is_err());
        assert!(Csr::new(2, vec![], vec![], vec![]).is_err());
    }
}
