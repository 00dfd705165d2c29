//! NumPy's arrays as the engine's matrices and back, without copies.

use nembed::{Csr, Data, Dense, Metric, Result};
use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::exception;

/// A dense array, or a CSR matrix as `(columns, offsets, indices, values)`.
#[derive(FromPyObject)]
pub enum Values<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
    Sparse(usize, PyReadonlyArray1<'py, u64>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f32>),
}

impl Values<'_> {
    /// The values, as `metric` reads them: a stored zero is an edge in a graph, and nothing elsewhere.
    pub fn data(&self, metric: Metric) -> PyResult<Data<'_>> {
        match self {
            Self::Single(array) => dense(array).map(Data::from),
            Self::Double(array) => dense(array).map(Data::Double),
            Self::Sparse(cols, offsets, indices, values) => {
                let py = values.py();
                let (offsets, indices, values) =
                    (offsets.as_slice()?, indices.as_slice()?, values.as_slice()?);
                let check = || -> Result<Csr> {
                    match metric {
                        Metric::Precomputed => Csr::keeping_zeros(*cols, offsets, indices, values),
                        _ => Csr::new(*cols, offsets, indices, values),
                    }
                };
                py.detach(check).map(Data::from).map_err(exception)
            }
        }
    }
}

pub fn dense<'a, T>(array: &'a PyReadonlyArray2<T>) -> PyResult<Dense<'a, T>>
where
    T: Element + Copy + Default + PartialEq,
{
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array must be in C order"));
    }
    Dense::new(array.shape()[0], array.shape()[1], array.as_slice()?).map_err(exception)
}

pub type Table<'py, T = f32> = Bound<'py, PyArray2<T>>;
pub type Vector<'py, T = f32> = Bound<'py, PyArray1<T>>;

pub fn table<'py>(py: Python<'py>, dense: Dense<'static>) -> PyResult<Table<'py>> {
    let shape = [dense.rows(), dense.cols()];
    PyArray1::from_vec(py, dense.into_values()).reshape(shape)
}

/// A square sparse matrix as `(offsets, indices, values)`.
pub type Graph<'py> = (Vector<'py, u64>, Vector<'py, u32>, Vector<'py>);

pub fn graph<'py>(py: Python<'py>, graph: Csr<'static>) -> Graph<'py> {
    let (offsets, indices, values) = graph.into_parts();
    (PyArray1::from_vec(py, offsets), PyArray1::from_vec(py, indices), PyArray1::from_vec(py, values))
}
