//! Values in either layout and either precision.

use super::bounds::check_rows;
use super::csr::Csr;
use super::dense::Dense;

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
