//! Matrices that Python reads on request, and the space that it sends to its workers.

use std::ops::Range;
use std::sync::Arc;

use nembed::{Data, Error, Metric, Silent, Source, with_threads};
use nembed_io::Transposer;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::arrays::{Table, Values, table};
use crate::error::exception;

/// Values that need not be in memory. Those of a reader lack their stored zeros, so that its workers can reduce them as they are.
#[pyclass(frozen, module = "nembed._core")]
pub struct Blocks(nembed::Blocks<'static>, Option<Py<PyAny>>);

#[pymethods]
impl Blocks {
    /// Those that a `_lazy.Reader` reads.
    #[new]
    fn new(reader: Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(Reader::new(&reader, Metric::Euclidean)?.blocks(reader.py())?, Some(reader.unbind())))
    }

    /// Those whose `blocks` of features each have a column for so many `samples`.
    #[staticmethod]
    fn by_feature(samples: usize, blocks: Bound<PyAny>) -> PyResult<Self> {
        let mut transposer = Transposer::new(samples, None);
        for block in blocks.try_iter()? {
            let values: Values = block?.extract()?;
            transposer.push(&values.data(Metric::Precomputed)?).map_err(|error| exception(error.into()))?;
        }
        transposer.finish().map(|blocks| Self(blocks, None)).map_err(|error| exception(error.into()))
    }
}

impl Blocks {
    /// The values, as `metric` reads them.
    pub fn read_by(&self, metric: Metric) -> PyResult<nembed::Blocks<'_>> {
        if let (Metric::Precomputed, Some(reader)) = (metric, &self.1) {
            return Python::attach(|py| Reader::new(reader.bind(py), metric)?.blocks(py));
        }
        match (metric == Metric::Precomputed || self.1.is_some(), self.0.held()) {
            (true, _) => Ok(self.0.view()),
            (_, Some(data)) => data.view().without_stored_zeros().map(Into::into),
            _ => self.0.clone().changed(|block| block.without_stored_zeros().map(Data::into_owned)),
        }
        .map_err(exception)
    }
}

struct Reader {
    object: Py<PyAny>,
    shape: (usize, usize),
    metric: Metric,
}

impl Reader {
    fn new(object: &Bound<PyAny>, metric: Metric) -> PyResult<Self> {
        Ok(Self { shape: object.getattr("shape")?.extract()?, object: object.clone().unbind(), metric })
    }

    fn blocks(self, py: Python) -> PyResult<nembed::Blocks<'static>> {
        py.detach(|| nembed::Blocks::of(Arc::new(self))).map_err(exception)
    }

    fn owned(&self, block: Bound<PyAny>) -> PyResult<Data<'static>> {
        Ok(block.extract::<Values>()?.data(self.metric)?.into_owned())
    }

    fn ask<T>(&self, question: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> nembed::Result<T> {
        Python::attach(|py| question(self.object.bind(py)))
            .map_err(|error| Error::Input(format!("a block of X could not be read: {error}")))
    }
}

impl Source for Reader {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn block(&self, rows: Range<usize>) -> nembed::Result<Data<'static>> {
        self.ask(|reader| self.owned(reader.call_method1("block", (rows.start, rows.end))?))
    }

    fn select(
        &self,
        rows: &[u32],
        take: &mut dyn FnMut(Data<'static>) -> nembed::Result<()>,
    ) -> nembed::Result<()> {
        let blocks = self.ask(|reader| {
            Ok(reader.call_method1("select", (PyArray1::from_slice(reader.py(), rows),))?.unbind())
        })?;
        let next = |reader: &Bound<PyAny>| {
            blocks.bind(reader.py()).try_iter()?.next().map(|block| self.owned(block?)).transpose()
        };
        while let Some(block) = self.ask(next)? {
            take(block)?;
        }
        Ok(())
    }

    fn reduced(&self, space: &dyn Fn() -> Vec<u8>) -> nembed::Result<Option<Arc<dyn Source>>> {
        let space = space();
        let points = self.ask(|reader| {
            let points = reader.call_method1("reduced", (PyBytes::new(reader.py(), &space),))?;
            (!points.is_none()).then(|| Self::new(&points, self.metric)).transpose()
        })?;
        Ok(points.map(|points| Arc::new(points) as _))
    }
}

/// What turns blocks of rows into points.
#[pyclass(frozen, module = "nembed._core")]
pub struct Space(nembed::space::Space, Py<PyBytes>);

#[pymethods]
impl Space {
    #[new]
    fn new(bytes: Bound<PyBytes>) -> PyResult<Self> {
        Ok(Self(nembed::space::Space::from_bytes(bytes.as_bytes()).map_err(exception)?, bytes.unbind()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Py<PyBytes>,)) {
        (py.get_type::<Self>(), (self.1.clone_ref(py),))
    }

    /// How many numbers a point has.
    #[getter]
    fn width(&self) -> usize {
        self.0.reduced_width()
    }

    /// The points of a `block` that begins at row `first`, on one thread.
    fn reduce<'py>(&self, py: Python<'py>, block: Values, first: usize) -> PyResult<Table<'py>> {
        let block = block.data(Metric::Euclidean)?;
        let points = py.detach(|| with_threads(Some(1), || self.0.reduce(&block, first, &Silent)));
        table(py, points.map_err(exception)?)
    }
}
