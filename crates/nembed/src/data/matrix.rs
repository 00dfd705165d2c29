//! Values in either layout and either precision.

use std::ops::Range;

use super::bounds::check_rows;
use super::csr::Csr;
use super::dense::Dense;

/// About how many values a block of rows holds: enough to share among threads, and too few to matter for memory.
pub const BLOCK_VALUES: usize = 1 << 22;

/// Single-precision values in either layout: what the stages work on.
#[derive(Debug, Clone, PartialEq)]
pub enum Matrix<'a> {
    /// Every value, row by row.
    Dense(Dense<'a>),
    /// The non-zero values, row by row.
    Sparse(Csr<'a>),
}

impl<'a> Matrix<'a> {
    /// The number of samples.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.rows(),
            Self::Sparse(sparse) => sparse.rows(),
        }
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.cols(),
            Self::Sparse(sparse) => sparse.cols(),
        }
    }

    /// The stored values, in row order.
    pub fn values(&self) -> &[f32] {
        match self {
            Self::Dense(dense) => dense.values(),
            Self::Sparse(sparse) => sparse.values(),
        }
    }

    /// Calls `visit(column, value)` for each non-zero value of `row`, in column order.
    #[inline]
    pub fn for_each_nonzero(&self, row: usize, mut visit: impl FnMut(usize, f32)) {
        match self {
            Self::Dense(dense) => dense.nonzeros(row).for_each(|(col, value)| visit(col, value)),
            Self::Sparse(sparse) => sparse.entries(row).for_each(|(col, value)| visit(col, value)),
        }
    }

    /// The same values, borrowed.
    pub fn view(&self) -> Matrix<'_> {
        match self {
            Self::Dense(dense) => Matrix::Dense(dense.view()),
            Self::Sparse(sparse) => Matrix::Sparse(sparse.view()),
        }
    }

    /// The same values, copied if they are borrowed.
    pub fn into_owned(self) -> Matrix<'static> {
        match self {
            Self::Dense(dense) => Matrix::Dense(dense.into_owned()),
            Self::Sparse(sparse) => Matrix::Sparse(sparse.into_owned()),
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[u32]) -> crate::Result<Matrix<'static>> {
        check_rows(rows, self.rows()).map(|()| self.gather(rows))
    }

    pub(crate) fn gather(&self, rows: &[u32]) -> Matrix<'static> {
        match self {
            Self::Dense(dense) => Matrix::Dense(dense.gather(rows)),
            Self::Sparse(sparse) => Matrix::Sparse(sparse.gather(rows)),
        }
    }

    /// These rows and then those of `below`, which has the same columns and layout.
    pub(crate) fn stacked(&self, below: &Matrix) -> crate::Result<Matrix<'static>> {
        let (rows, cols) = (self.rows() + below.rows(), self.cols());
        let bytes = 8.0 * (self.values().len() + below.values().len()) as f64;
        crate::memory::require(bytes, format!("a copy of {rows} samples"), "add fewer samples")?;
        if let (Self::Dense(top), Matrix::Dense(below)) = (self, below) {
            return Ok(Dense::new(rows, cols, [top.values(), below.values()].concat())?.into());
        }
        let (top, below) = (self.to_sparse(), below.to_sparse());
        let later = below.offsets()[1..].iter().map(|offset| offset + top.values().len() as u64);
        let offsets = Vec::from_iter(top.offsets().iter().copied().chain(later));
        Ok(Csr::new(
            cols,
            offsets,
            [top.indices(), below.indices()].concat(),
            [top.values(), below.values()].concat(),
        )?
        .into())
    }

    /// The values in sparse layout, borrowed if they already are.
    pub fn to_sparse(&self) -> Csr<'_> {
        self.view().into_sparse()
    }

    /// As [`Matrix::to_sparse`], but a matrix that is sparse already is moved.
    pub(crate) fn into_sparse(self) -> Csr<'a> {
        match self {
            Self::Dense(dense) => Csr::from_dense(&dense),
            Self::Sparse(sparse) => sparse,
        }
    }

    /// The same values with their zeros; borrowed if they are stored so.
    pub(crate) fn to_dense(&self) -> Dense<'_> {
        match self {
            Self::Dense(dense) => dense.view(),
            Self::Sparse(sparse) => sparse.to_dense(),
        }
    }
}

/// A user's input. Double precision is kept until an offset or a scale has been taken out, since
/// values such as 1e6 + x do not survive a plain cast.
#[derive(Debug, Clone, PartialEq)]
pub enum Data<'a> {
    /// Single-precision values, dense or sparse.
    Single(Matrix<'a>),
    /// Dense double-precision values.
    Double(Dense<'a, f64>),
}

impl Data<'_> {
    /// The number of samples.
    pub fn rows(&self) -> usize {
        match self {
            Self::Single(matrix) => matrix.rows(),
            Self::Double(dense) => dense.rows(),
        }
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        match self {
            Self::Single(matrix) => matrix.cols(),
            Self::Double(dense) => dense.cols(),
        }
    }

    /// Calls `visit(column, value)` for each non-zero value of `row`, in column order.
    #[inline]
    pub fn for_each_nonzero(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Single(matrix) => matrix.for_each_nonzero(row, |col, value| visit(col, value.into())),
            Self::Double(dense) => dense.nonzeros(row).for_each(|(col, value)| visit(col, value)),
        }
    }

    /// The same values, borrowed.
    pub fn view(&self) -> Data<'_> {
        match self {
            Self::Single(matrix) => Data::Single(matrix.view()),
            Self::Double(dense) => Data::Double(dense.view()),
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[u32]) -> crate::Result<Data<'static>> {
        check_rows(rows, self.rows()).map(|()| self.gather(rows))
    }

    /// The same values, copied if they are borrowed.
    pub fn into_owned(self) -> Data<'static> {
        match self {
            Self::Single(matrix) => Data::Single(matrix.into_owned()),
            Self::Double(dense) => Data::Double(dense.into_owned()),
        }
    }

    /// The same values. Stored zeros are edges in a graph of distances, and nothing elsewhere.
    pub fn without_stored_zeros(self) -> crate::Result<Self> {
        match self {
            Self::Single(Matrix::Sparse(sparse)) if sparse.values().contains(&0.0) => {
                sparse.tidied(false).map(Self::from)
            }
            data => Ok(data),
        }
    }

    /// One value; 0 outside the matrix.
    pub fn value(&self, row: usize, col: usize) -> f64 {
        match self {
            Self::Double(dense) => dense.row(row).get(col).copied().unwrap_or(0.0),
            Self::Single(Matrix::Dense(dense)) => dense.row(row).get(col).map_or(0.0, |&value| value.into()),
            Self::Single(Matrix::Sparse(sparse)) => {
                let (indices, values) = sparse.row(row);
                let found = indices.binary_search_by_key(&col, |&own| own as usize);
                found.map_or(0.0, |entry| values[entry].into())
            }
        }
    }

    /// Those of `rows` that exist, borrowed.
    pub fn slice(&self, rows: Range<usize>) -> Data<'_> {
        let rows = rows.start.min(rows.end).min(self.rows())..rows.end.min(self.rows());
        match self {
            Self::Single(Matrix::Dense(dense)) => dense.slice(rows).into(),
            Self::Single(Matrix::Sparse(sparse)) => sparse.slice(rows).into(),
            Self::Double(dense) => Data::Double(dense.slice(rows)),
        }
    }

    /// The rows in blocks of about [`BLOCK_VALUES`], each after the number of its first row.
    pub fn slices(&self) -> impl Iterator<Item = (usize, Data<'_>)> {
        let firsts = std::iter::successors(Some(0), |&first| Some(self.block_end(first)));
        firsts
            .take_while(|&first| first < self.rows())
            .map(|first| (first, self.slice(first..self.block_end(first))))
    }

    /// Where a block of about [`BLOCK_VALUES`] ends that begins at row `first`.
    pub(super) fn block_end(&self, first: usize) -> usize {
        let rows = match self {
            Self::Single(Matrix::Sparse(sparse)) if first < sparse.rows() => {
                let offsets = &sparse.offsets()[first..];
                offsets[1..].partition_point(|end| end - offsets[0] <= BLOCK_VALUES as u64)
            }
            _ => BLOCK_VALUES / self.cols().max(1),
        };
        first + rows.max(1)
    }

    /// The memory that the values take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Double(dense) => size_of_val(dense.values()),
            Self::Single(Matrix::Dense(dense)) => size_of_val(dense.values()),
            Self::Single(Matrix::Sparse(sparse)) => {
                size_of_val(sparse.offsets()) + 2 * size_of_val(sparse.values())
            }
        }
    }

    /// How many values are not zero.
    pub fn nonzeros(&self) -> usize {
        match self {
            Self::Single(matrix) => matrix.values().iter().filter(|&&value| value != 0.0).count(),
            Self::Double(dense) => dense.values().iter().filter(|&&value| value != 0.0).count(),
        }
    }

    /// How many values are stored.
    pub(crate) fn stored(&self) -> usize {
        match self {
            Self::Single(matrix) => matrix.values().len(),
            Self::Double(dense) => dense.values().len(),
        }
    }

    /// As [`Data::select_rows`], for rows that are known to exist.
    pub(crate) fn gather(&self, rows: &[u32]) -> Data<'static> {
        match self {
            Self::Single(matrix) => Data::Single(matrix.gather(rows)),
            Self::Double(dense) => Data::Double(dense.gather(rows)),
        }
    }

    /// The values in single precision, by a plain cast where they are double.
    pub fn to_matrix(&self) -> Matrix<'_> {
        match self {
            Self::Single(matrix) => matrix.view(),
            Self::Double(dense) => Matrix::Dense(dense.map(|value| value as f32)),
        }
    }
}

impl<'a> From<Dense<'a>> for Matrix<'a> {
    fn from(dense: Dense<'a>) -> Self {
        Self::Dense(dense)
    }
}

impl<'a> From<Csr<'a>> for Matrix<'a> {
    fn from(sparse: Csr<'a>) -> Self {
        Self::Sparse(sparse)
    }
}

impl<'a, M: Into<Matrix<'a>>> From<M> for Data<'a> {
    fn from(matrix: M) -> Self {
        Self::Single(matrix.into())
    }
}
