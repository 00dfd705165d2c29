//! Numbering the columns that hold values, so that the empty ones cost nothing.

use super::csr::Csr;
use super::matrix::{Data, Matrix};
use crate::Result;
use crate::simd::members;

/// Empty columns are left out if there is more than one for this many values. Fewer cost less than the look-ups.
const VALUES_PER_EMPTY_COLUMN: usize = 1024;

/// The occupied columns of a matrix. Each has a *slot*, in order, and the empty ones share one more.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Occupied {
    columns: Vec<u32>,
    /// The first slot of each run of 2^`shift` columns. There are about as many runs as slots.
    starts: Vec<u32>,
    shift: u32,
}

impl Occupied {
    /// The given columns of so many.
    pub fn new(columns: Vec<u32>, of: usize) -> Result<Self> {
        let is_sound =
            columns.is_sorted_by(|a, b| a < b) && columns.last().is_some_and(|&last| (last as usize) < of);
        ensure!(is_sound, "the occupied columns are not among the input's")?;
        let shift = (of / columns.len()).ilog2();
        let start = |run: usize| columns.partition_point(|&column| (column as usize) >> shift < run) as u32;
        Ok(Self { starts: (0..(of >> shift) + 2).map(start).collect(), columns, shift })
    }

    /// `None` if too few columns are empty to matter, or all are.
    pub fn of(matrix: &Csr) -> Option<Self> {
        Self::marked(matrix.cols(), matrix.values().len(), |marks| {
            matrix.indices().iter().for_each(|&column| mark(marks, column as usize));
        })
    }

    /// As [`Occupied::of`], for data in any layout that has so many `nonzeros`.
    pub fn of_data(data: &Data, nonzeros: usize) -> Option<Self> {
        Self::marked(data.cols(), nonzeros, |marks| {
            (0..data.rows()).for_each(|row| data.for_each_nonzero(row, |column, _| mark(marks, column)));
        })
    }

    fn marked(cols: usize, values: usize, mark_all: impl FnOnce(&mut [u64])) -> Option<Self> {
        let matter = |empty: usize| empty > values / VALUES_PER_EMPTY_COLUMN;
        if !matter(cols) {
            return None;
        }
        let mut marks = vec![0; cols.div_ceil(64)];
        mark_all(&mut marks);
        let columns = Vec::from_iter(members(&marks).map(|column| column as u32));
        matter(cols - columns.len()).then(|| Self::new(columns, cols).ok())?
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// How many slots there are, with the shared one.
    pub fn slots(&self) -> usize {
        self.columns.len() + 1
    }

    #[inline]
    pub fn slot(&self, column: u32) -> u32 {
        let run = (column >> self.shift) as usize;
        let found = self.starts.get(run..run + 2).and_then(|span| {
            if self.shift == 0 {
                return (span[0] < span[1]).then_some(span[0]);
            }
            Some(
                span[0]
                    + self.columns[span[0] as usize..span[1] as usize].binary_search(&column).ok()? as u32,
            )
        });
        found.unwrap_or(self.columns.len() as u32)
    }

    /// `matrix` without the empty columns, in which it must have no value.
    pub fn squeeze<'a>(&self, matrix: &'a Csr) -> Csr<'a> {
        matrix.with_indices(
            self.columns.len(),
            matrix.indices().iter().map(|&column| self.slot(column)).collect(),
        )
    }
}

fn mark(marks: &mut [u64], column: usize) {
    marks[column / 64] |= 1 << (column % 64);
}

impl Matrix<'_> {
    /// The same values, without the empty columns if those are many.
    pub(crate) fn squeezed(&self) -> Matrix<'_> {
        let Self::Sparse(sparse) = self else { return self.view() };
        Occupied::of(sparse).map_or(self.view(), |occupied| occupied.squeeze(sparse).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn a_slot_is_a_column_s_rank() {
        for (cols, count) in [(1, 1), (100, 99), (5000, 7), (4096, 64)] {
            for columns in [Rng::new(0, 0).sample(cols, count), (0..count as u32).collect()] {
                let occupied = Occupied::new(columns.clone(), cols).unwrap();
                for column in 0..cols as u32 {
                    let rank = columns.iter().position(|&other| other == column).unwrap_or(count);
                    assert_eq!(occupied.slot(column) as usize, rank);
                }
            }
        }
    }
}
