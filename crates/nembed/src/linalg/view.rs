//! Rows transformed on the fly, so that Euclidean distance between them resembles a metric.

use super::quantile::quantile;
use crate::Matrix;
use crate::parallel::Parallel;

/// Up to this many features, a sparse row is written out in full, and both layouts give the same bits.
pub const NARROW: usize = 128;

/// What is done to each row, in this order. The default is nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowTransform {
    /// Take the square root of each value.
    pub roots: bool,
    /// Subtract the row's mean. This needs `unit`, and excludes `roots`.
    pub centered: bool,
    /// Scale the row to unit length.
    pub unit: bool,
}

/// A matrix as PCA should see it under a metric. It stores two numbers per row at most.
pub struct View<'a> {
    matrix: &'a Matrix<'a>,
    roots: bool,
    /// Per row, what is subtracted from each value and what the result is multiplied by; empty for neither.
    adjustments: Vec<(f32, f32)>,
}

/// One row of a view.
pub enum Row<'a> {
    /// Every value, less the center.
    Dense(&'a [f32]),
    /// `values` at `indices`, plus `offset` everywhere. The center is not subtracted.
    Sparse { indices: &'a [u32], values: &'a [f32], offset: f32 },
}

impl<'a> View<'a> {
    pub fn new(matrix: &'a Matrix<'a>, RowTransform { roots, centered, unit }: RowTransform) -> Self {
        let adjust = |row| {
            let (values, cols) = (stored(matrix, row).1, matrix.cols() as f64);
            let sum = || values.iter().map(|&value| f64::from(value)).sum::<f64>();
            let mean = if centered { sum() / cols } else { 0.0 };
            let squares = if roots {
                sum()
            } else {
                let zeros = cols - values.len() as f64;
                values.iter().map(|&value| (f64::from(value) - mean).powi(2)).sum::<f64>()
                    + zeros * mean * mean
            };
            let factor = squares.sqrt().recip() as f32;
            (mean as f32, if factor.is_finite() { factor } else { 0.0 })
        };
        let adjustments = if unit { (0..matrix.rows()).par_map(adjust) } else { Vec::new() };
        Self { matrix, roots, adjustments }
    }

    pub fn rows(&self) -> usize {
        self.matrix.rows()
    }

    pub fn cols(&self) -> usize {
        self.matrix.cols()
    }

    /// The mean number of stored values in a row, rounded up.
    pub fn row_len(&self) -> usize {
        self.matrix.values().len().div_ceil(self.rows().max(1)).max(1)
    }

    /// Whether rows come as [`Row::Sparse`].
    pub fn is_sparse(&self) -> bool {
        matches!(self.matrix, Matrix::Sparse(_)) && self.cols() > NARROW
    }

    /// One row, written to `buffer`. An empty `center` is the origin.
    #[inline(always)]
    pub fn row<'b>(&'b self, row: usize, center: &[f32], buffer: &'b mut Vec<f32>) -> Row<'b> {
        if !self.is_sparse() {
            return Row::Dense(self.full_row(row, center, buffer));
        }
        let (indices, values) = stored(self.matrix, row);
        if !self.roots && self.adjustments.is_empty() {
            return Row::Sparse { indices, values, offset: 0.0 };
        }
        buffer.clear();
        buffer.extend_from_slice(values);
        self.take_roots(buffer);
        let Some(&(mean, factor)) = self.adjustments.get(row) else {
            return Row::Sparse { indices, values: buffer, offset: 0.0 };
        };
        buffer.iter_mut().for_each(|value| *value *= factor);
        Row::Sparse { indices, values: buffer, offset: -mean * factor }
    }

    /// Every value of one row, less `center`, whatever the layout.
    #[inline(always)]
    pub fn full_row<'b>(&self, row: usize, center: &[f32], buffer: &'b mut Vec<f32>) -> &'b [f32] {
        buffer.clear();
        match self.matrix {
            Matrix::Dense(dense) => buffer.extend_from_slice(dense.row(row)),
            Matrix::Sparse(sparse) => {
                buffer.resize(sparse.cols(), 0.0);
                sparse.entries(row).for_each(|(col, value)| buffer[col] = value);
            }
        }
        self.take_roots(buffer);
        if let Some(&(mean, factor)) = self.adjustments.get(row) {
            buffer.iter_mut().for_each(|value| *value = (*value - mean) * factor);
        }
        buffer.iter_mut().zip(center).for_each(|(value, center)| *value -= center);
        buffer
    }

    #[inline(always)]
    fn take_roots(&self, values: &mut [f32]) {
        if self.roots {
            values.iter_mut().for_each(|value| *value = value.max(0.0).sqrt());
        }
    }

    /// The distance of each of `rows` from a center that no few rows can move: the median of a sample
    /// of them, or the origin for sparse rows.
    pub fn distances_from_center(&self, rows: &[u32]) -> Vec<f32> {
        // The median of this many is off by a sixth of a standard deviation.
        const SAMPLE: usize = 63;
        let mut center = Vec::new();
        if !self.is_sparse() && !rows.is_empty() {
            let full = |&row: &u32| self.full_row(row as usize, &[], &mut Vec::new()).to_vec();
            let sample: Vec<Vec<f32>> = rows.iter().step_by(rows.len().div_ceil(SAMPLE)).map(full).collect();
            let median = |col: usize| quantile(sample.iter().map(|row| row[col]).collect(), 0.5);
            center.extend((0..self.cols()).map(median));
        }
        let length = |buffer: &mut Vec<f32>, &row: &u32| {
            let (Row::Dense(values) | Row::Sparse { values, .. }) = self.row(row as usize, &center, buffer);
            values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt() as f32
        };
        rows.iter().par_map_init(Vec::new, length)
    }
}

/// The columns (none for a dense row) and values that a row stores.
#[inline(always)]
fn stored<'a>(matrix: &'a Matrix, row: usize) -> (&'a [u32], &'a [f32]) {
    match matrix {
        Matrix::Dense(dense) => (&[], dense.row(row)),
        Matrix::Sparse(sparse) => sparse.row(row),
    }
}
