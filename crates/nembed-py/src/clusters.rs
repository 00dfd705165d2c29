//! Clusters, and their table.

use nembed::Hierarchy;
use nembed::cluster::COLUMN;
use nembed::samples::Labels;
use nembed_front::clusters::{self, Profiles, Review};
use nembed_io::{Column, Values};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::arrays::Vector;
use crate::error::exception;
use crate::input::Source;
use crate::model::{Edges, Model};

/// The clusters of a model.
#[pyclass(frozen, module = "nembed._core")]
pub struct Clustering(Hierarchy);

/// What a page says about each of them.
#[pyclass(frozen, module = "nembed._core")]
pub struct ClusterProfiles(pub Profiles);

/// A level's name, its column, each sample's cluster, whether each cluster is an island, and the modularity.
type Level<'py> = (&'static str, String, Vector<'py, u32>, Vec<bool>, f64);

#[pymethods]
impl Clustering {
    #[new]
    fn new(
        model: &Model,
        edges: Option<Edges>,
        resolution: Option<f64>,
        watcher: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let (points, seed) = (model.model().points(), model.model().method().common().seed);
        model
            .with_graph(edges, watcher, |graph, observer| {
                Hierarchy::find(points, graph, resolution, seed, observer)
            })
            .map(Self)
    }

    /// A copy of `model` that has the levels among its labels.
    fn labeled(&self, model: &Model) -> PyResult<Model> {
        model.0.with_clusters(&self.0).map(Model).map_err(exception)
    }

    fn levels<'py>(&self, py: Python<'py>) -> Vec<Level<'py>> {
        let level = |own: &nembed::Clusters| {
            let codes = PyArray1::from_slice(py, &own.codes);
            (own.level.name(), own.level.column(COLUMN), codes, own.is_island.clone(), own.modularity)
        };
        self.0.levels().iter().map(level).collect()
    }

    fn summary(&self, model: &Model, edges: Option<Edges>, watcher: &Bound<PyAny>) -> PyResult<Vec<String>> {
        let points = model.model().points();
        model.with_graph(edges, watcher, |graph, observer| {
            Ok(Review::new(&self.0, (points, graph), &[], observer)?.lines())
        })
    }

    fn profiles(
        &self,
        model: &Model,
        edges: Option<Edges>,
        watcher: &Bound<PyAny>,
    ) -> PyResult<ClusterProfiles> {
        let (points, method) = (model.model().points(), model.model().method());
        model.with_graph(edges, watcher, |graph, observer| {
            let review = Review::new(&self.0, (points, graph), &[], observer)?;
            Ok(ClusterProfiles(review.profiles(&review.table(
                &own_labels(model),
                (None, method),
                observer,
            )?)))
        })
    }

    /// The table's columns with their names. `source` is what `model` was fitted on.
    fn table(
        &self,
        model: &Model,
        edges: Option<Edges>,
        source: Option<Source>,
        watcher: &Bound<PyAny>,
    ) -> PyResult<Vec<(String, Py<PyAny>)>> {
        let (points, method) = (model.model().points(), model.model().method());
        let input = source.as_ref().map(|source| source.input(method.metric())).transpose()?;
        let labels = own_labels(model);
        let table = model.with_graph(edges, watcher, |graph, observer| {
            Review::new(&self.0, (points, graph), &[], observer)?.table(
                &labels,
                (input.as_ref(), method),
                observer,
            )
        })?;
        let cells = |Column { name, values }| {
            let cells = match values {
                Values::Numbers(numbers) => numbers.into_py_any(watcher.py()),
                Values::Integers(numbers) => numbers.into_py_any(watcher.py()),
                Values::Booleans(truths) => truths.into_py_any(watcher.py()),
                texts => texts.to_text().into_py_any(watcher.py()),
            };
            Ok((name, cells?))
        };
        table.into_iter().map(cells).collect()
    }
}

/// The labels of `model` that are no clusters.
fn own_labels(model: &Model) -> Vec<Labels> {
    model
        .model()
        .labels()
        .iter()
        .filter(|labels| !clusters::is_level(&labels.name, COLUMN))
        .cloned()
        .collect()
}
