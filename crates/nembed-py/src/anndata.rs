//! The jobs on an AnnData. Python shows its keys, fetches the arrays that a job names, and makes the changes.

use std::cell::RefCell;

use nembed::samples::{Features, Labels};
use nembed::{Data, Error, Metric, Neighbors};
use nembed_front::anndata::{self, Arrays, Cells, Change, Entry, Outline, Place, Purpose, Selection};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use serde_json::{Value as Json, json};

use crate::arrays::{Values, dense, graph, table};
use crate::error::{exception, parse};
use crate::input::Source;
use crate::settings::Settings;
use crate::watch::watched;

/// `_anndata.Cells`.
pub struct Shown<'py> {
    object: Bound<'py, PyAny>,
    outline: Outline,
    count: usize,
    /// The exception that a call of the object's raised.
    raised: RefCell<Option<PyErr>>,
}

impl<'py> Shown<'py> {
    fn new(object: Bound<'py, PyAny>) -> PyResult<Self> {
        let field = |name| object.getattr(name);
        let outline = Outline {
            features: field("n_vars")?.extract()?,
            has_x: field("has_x")?.extract()?,
            has_raw: field("has_raw")?.extract()?,
            layers: field("layers")?.extract()?,
            obs: field("obs")?.extract()?,
            obsm: field("obsm")?.extract()?,
            obsp: field("obsp")?.extract()?,
            varm: field("varm")?.extract()?,
            uns: parse(&field("uns")?.extract::<String>()?)?,
        };
        Ok(Self { count: field("n_obs")?.extract()?, object, outline, raised: RefCell::default() })
    }

    /// What `read` makes of the result of a method.
    fn ask<T>(
        &self,
        method: &str,
        arguments: impl PyCallArgs<'py>,
        read: impl FnOnce(Bound<'py, PyAny>) -> PyResult<T>,
    ) -> nembed::Result<T> {
        self.object.call_method1(method, arguments).and_then(read).map_err(|error| {
            let message = error.to_string();
            self.raised.replace(Some(error));
            Error::Input(message)
        })
    }

    /// Python's own exception if it caused `error`.
    fn exception(&self, error: Error) -> PyErr {
        self.raised.take().unwrap_or_else(|| exception(error))
    }
}

impl Cells for Shown<'_> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn count(&self) -> usize {
        self.count
    }

    fn rows(&self, place: Place, rows: &[u32]) -> nembed::Result<Data<'static>> {
        let (slot, key) = match place {
            Place::Layer(layer) => ("layers", layer),
            Place::Obsm(key) => ("obsm", Some(key)),
            Place::Obsp(key) => ("obsp", Some(key)),
            Place::Varm(key) => ("varm", Some(key)),
        };
        self.ask("rows", (slot, key, rows), |found| {
            Ok(match found.extract::<Values>()?.data(Metric::Euclidean)? {
                Data::Single(matrix) => Data::Single(matrix.into_owned()),
                Data::Double(dense) => Data::Double(dense.into_owned()),
            })
        })
    }

    fn features(&self, layer: Option<&str>) -> nembed::Result<Features> {
        let (names, aliases) = self.ask("features", (layer,), |found| found.extract())?;
        Features::new(names, aliases)
    }

    fn var_names(&self, layer: Option<&str>) -> nembed::Result<Vec<String>> {
        self.ask("var_names", (layer,), |found| found.extract())
    }

    fn var(&self, column: &str) -> nembed::Result<Option<Vec<f64>>> {
        self.ask("var", (column,), |found| found.extract())
    }
}

/// The layer with the raw counts if `X` lacks them, and the notices of that.
#[pyfunction]
pub fn counts_layer(cells: Bound<PyAny>) -> PyResult<(Option<String>, Vec<String>)> {
    let (cells, mut notices) = (Shown::new(cells)?, Vec::new());
    let layer = anndata::counts_layer(&cells, &mut notices).map_err(|error| cells.exception(error))?;
    Ok((layer, notices))
}

/// `_scanpy.Arrays`.
#[derive(FromPyObject)]
pub struct Fetched<'py> {
    values: Option<Source<'py>>,
    distances: Option<Source<'py>>,
    weights: Option<Source<'py>>,
    lists: Option<(PyReadonlyArray2<'py, u32>, PyReadonlyArray2<'py, f32>)>,
}

impl Fetched<'_> {
    fn arrays(&self, metric: Metric) -> PyResult<Arrays<'_>> {
        let lists = self.lists.as_ref().map(|(indices, distances)| {
            let (ids, lengths) = (dense(indices)?.into_values(), dense(distances)?.into_values());
            Neighbors::new(indices.shape()[1], ids, lengths).map_err(exception)
        });
        Ok(Arrays {
            values: self.values.as_ref().map(|source| source.input(metric)).transpose()?,
            distances: self.distances.as_ref().map(|source| source.input(Metric::Precomputed)).transpose()?,
            weights: self.weights.as_ref().map(|source| source.input(Metric::Euclidean)).transpose()?,
            lists: lists.transpose()?,
        })
    }
}

/// A job whose settings are known, and which waits for its arrays.
#[pyclass(frozen, module = "nembed._core")]
pub struct Job {
    selection: Selection,
    outline: Outline,
}

/// What is read of a query, and what is done to it.
#[pyclass(frozen, module = "nembed._core")]
pub struct Query {
    query: anndata::Query,
    outline: Outline,
}

/// What to do, the slot, the key, and the value or the new key.
type Changes<'py> = Vec<(&'static str, &'static str, String, Bound<'py, PyAny>)>;

#[pymethods]
impl Job {
    /// For a new map. `source` is the JSON of the arguments that name its input, and `given` are the others' names.
    #[staticmethod]
    fn for_map(cells: Bound<PyAny>, settings: Settings, source: &str, given: Vec<String>) -> PyResult<Self> {
        let (cells, source) = (Shown::new(cells)?, anndata::Source::of(&parse(source)?));
        let selection = Selection::for_map(&cells, settings.request()?, source, &given);
        Ok(Self { selection: selection.map_err(|error| cells.exception(error))?, outline: cells.outline })
    }

    /// For the clusters of a stored map, or if it `places` for new cells on it.
    #[staticmethod]
    fn for_stored(cells: Bound<PyAny>, key: Option<&str>, places: bool) -> PyResult<Self> {
        let (cells, purpose) = (Shown::new(cells)?, if places { Purpose::Place } else { Purpose::Cluster });
        let selection = Selection::for_stored(&cells, key, purpose);
        Ok(Self { selection: selection.map_err(|error| cells.exception(error))?, outline: cells.outline })
    }

    /// The JSON of what must be fetched.
    fn needs(&self) -> String {
        let Selection { source, reads_values, distances, weights, keys, .. } = &self.selection;
        let (source, map) = (source.params(), keys.as_ref().map(|keys| &keys.obsm));
        json!({"source": source, "values": reads_values, "distances": distances, "weights": weights, "map": map})
            .to_string()
    }

    fn map<'py>(
        &self,
        fetched: Fetched,
        key_added: Option<&str>,
        watcher: &Bound<'py, PyAny>,
    ) -> PyResult<Changes<'py>> {
        let (arrays, place) = (fetched.arrays(self.selection.metric())?, (&self.outline, key_added));
        changes(
            watcher.py(),
            watched(watcher, |observer| anndata::map(&self.selection, &arrays, place, observer))?,
        )
    }

    fn cluster<'py>(
        &self,
        fetched: Fetched,
        key_added: &str,
        resolution: Option<f64>,
        watcher: &Bound<'py, PyAny>,
    ) -> PyResult<Changes<'py>> {
        let (arrays, place) = (fetched.arrays(self.selection.metric())?, (&self.outline, key_added));
        let found = watched(watcher, |observer| {
            anndata::cluster(&self.selection, &arrays, place, resolution, observer)
        });
        changes(watcher.py(), found?)
    }

    /// How the cells of `query` go on this map of `reference`. `asked` is the JSON of any layer and batches.
    fn query(&self, query: Bound<PyAny>, reference: Bound<PyAny>, asked: &str) -> PyResult<Query> {
        let (query, reference, asked) =
            (Shown::new(query)?, Shown::new(reference)?, anndata::Source::of(&parse(asked)?));
        let found = anndata::Query::new(&query, &reference, &self.selection, asked);
        let found =
            found.map_err(|error| reference.raised.take().unwrap_or_else(|| query.exception(error)))?;
        Ok(Query { query: found, outline: query.outline })
    }

    /// Places the cells that come with `query` on the `map`, and hands on the `labels`, each as `(name, classes, codes)`.
    fn ingest<'py>(
        &self,
        fetched: Fetched,
        map: PyReadonlyArray2<f32>,
        labels: Vec<(String, Vec<String>, PyReadonlyArray1<u32>)>,
        query: (Bound<Query>, Source),
        false_alarms: f64,
        watcher: &Bound<'py, PyAny>,
    ) -> PyResult<Changes<'py>> {
        let (selection, Query { query, outline }, cells) = (&self.selection, query.0.get(), &query.1);
        let (arrays, cells) = (fetched.arrays(selection.metric())?, cells.input(selection.metric())?);
        let map = dense(&map)?.into_owned();
        let labels = labels
            .into_iter()
            .map(|(name, classes, codes)| Ok(Labels { name, classes, codes: codes.to_vec()? }));
        let labels = labels.collect::<PyResult<_>>()?;
        let placed = watched(watcher, |observer| {
            let model = anndata::restore(selection, &arrays, &map, observer)?;
            anndata::ingest(model, labels, (query, outline), &cells, Some(false_alarms), observer)
        });
        changes(watcher.py(), placed?)
    }
}

#[pymethods]
impl Query {
    /// The JSON of what must be fetched.
    fn source(&self) -> String {
        Json::from(self.query.source.params()).to_string()
    }
}

fn changes<'py>(py: Python<'py>, changes: Vec<Change<'static>>) -> PyResult<Changes<'py>> {
    let entry = |entry| {
        PyResult::Ok(match entry {
            Entry::Plain(value) => ("json", value.to_string().into_bound_py_any(py)?),
            Entry::Dense(dense) => ("array", table(py, dense)?.into_any()),
            Entry::Numbers(numbers) => ("array", PyArray1::from_vec(py, numbers).into_any()),
            Entry::Truths(truths) => ("array", PyArray1::from_vec(py, truths).into_any()),
            Entry::Classes(labels) => {
                ("classes", (PyArray1::from_vec(py, labels.codes), labels.classes).into_bound_py_any(py)?)
            }
            Entry::Sparse(edges) => ("graph", graph(py, edges).into_bound_py_any(py)?),
        })
    };
    let change = |change| {
        let ((action, value), slot, key) = match change {
            Change::Put(slot, key, value) => (entry(value)?, slot, key),
            Change::Move(slot, key, to) => (("move", to.into_bound_py_any(py)?), slot, key),
            Change::Remove(slot, key) => (("remove", py.None().into_bound(py)), slot, key),
        };
        Ok((action, slot.name(), key, value))
    };
    changes.into_iter().map(change).collect()
}
