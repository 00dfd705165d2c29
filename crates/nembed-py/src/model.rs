//! Fitting, and the fitted model.

use std::path::PathBuf;

use nembed::samples::Labels;
use nembed::{Csr, Method, Neighbors, Observer};
use nembed_front::anndata::between_samples;
use nembed_front::{Extras, Reference, Request, Wishes, counts, words};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde_json::json;

use crate::arrays::{Graph, Table, Vector, dense, graph, table};
use crate::error::exception;
use crate::files::replace_file;
use crate::frame::{Columns, Frame, Roles};
use crate::input::Source;
use crate::settings::{Settings, options_of};
use crate::watch::watched;

type Timings = Vec<(&'static str, f64)>;

/// Maps `input`. Returns the model, the cost history, for UMAP the graph, and the seconds by stage.
#[pyfunction]
pub fn fit<'py>(
    settings: Settings<'py>,
    source: Source<'py>,
    neighbors: Option<(PyReadonlyArray2<u32>, PyReadonlyArray2<f32>)>,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<(Model, String, Option<Graph<'py>>, Timings)> {
    let request = settings.request()?;
    let input = source.input(request.method.metric())?;
    let lists = match neighbors {
        Some((indices, distances)) => {
            let (ids, lengths) = (dense(&indices)?.into_values(), dense(&distances)?.into_values());
            Some(Neighbors::new(indices.shape()[1], ids, lengths).map_err(exception)?)
        }
        None => None,
    };
    let (model, history, kept, timings) = watched(watcher, |observer| {
        let extras = Extras { neighbors: lists.as_ref(), map: None };
        let fitted = nembed_front::fit(&request, &input, &extras, observer)?;
        let fit = &fitted.fit;
        let kept = matches!(fit.method, Method::Umap(_)).then(|| fit.graph.weights().view().into_owned());
        let history = json!(fit.history).to_string();
        let timings = fit.timings.iter().map(|(stage, time)| (stage.name(), time.as_secs_f64())).collect();
        Ok((Model(fitted.into_reference()?), history, kept, timings))
    })?;
    Ok((model, history, kept.map(|edges| graph(watcher.py(), edges)), timings))
}

/// A fitted map. It never changes, so any number of threads may use it.
#[pyclass(frozen, module = "nembed._core")]
pub struct Model(pub Reference);

impl From<nembed::Model> for Model {
    fn from(model: nembed::Model) -> Self {
        Self(model.into())
    }
}

/// The positions, the novelty, which samples are novel, the summary of that and whether it deserves a warning, and the codes
/// and the confidence for each column of labels.
type Placed<'py> =
    (Table<'py>, Vector<'py>, Vector<'py, bool>, (String, bool), Vec<(Vector<'py, u32>, Vector<'py>)>);

/// [`Graph`], on its way back.
pub type Edges<'py> = (PyReadonlyArray1<'py, u64>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f32>);

#[pymethods]
impl Model {
    /// The model in the contents of a model file.
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| nembed::Model::from_bytes(bytes)).map(Self::from).map_err(exception)
    }

    /// Replaces the file at `path`, or leaves it as it was.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        replace_file(py, &path, &|out| self.model().write(out))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        (py.get_type::<Self>(), (PyBytes::new(py, &py.detach(|| self.model().to_bytes())),))
    }

    /// Everything but the long arrays.
    fn describe(&self) -> String {
        let model = self.model();
        let request = Request::of_model(model);
        let learning_rate = match model.method() {
            Method::Tsne(tsne) => Some(tsne.final_learning_rate(model.copies().first_row().len())),
            _ => None,
        };
        let description = json!({
            "method": words::short_name(model.method().name()),
            "options": options_of(&request),
            "selected": request.method.common().preparation.mask.as_deref(),
            "takes_counts": counts::are_wanted_by(model),
            "learning_rate": learning_rate,
            "start": model.start(),
            "iterations": model.iterations(),
            "divergence": model.loss(),
            "mixing": model.space().mixing().map(|mixing| [mixing.before, mixing.after]),
            "smoothing": model.annotations().timeline.as_ref().map(|_| model.space().smoothing()),
            "features": model.features(),
            "left_out": model.space().table().map_or(0, |table| table.left_out.len()),
            "feature_names": model.feature_names(),
            "labels": Vec::from_iter(model.labels().iter().map(|labels| json!({"name": labels.name, "classes": labels.classes}))),
        });
        description.to_string()
    }

    fn map<'py>(&self, py: Python<'py>) -> PyResult<Table<'py>> {
        table(py, self.model().map())
    }

    /// A copy with these `(name, classes, codes)` as its labels.
    fn with_labels(&self, columns: Vec<(String, Vec<String>, PyReadonlyArray1<u32>)>) -> PyResult<Self> {
        let labels = |(name, classes, codes): (_, _, PyReadonlyArray1<u32>)| {
            Ok(Labels { name, classes, codes: codes.to_vec()? })
        };
        let columns = columns.into_iter().map(labels).collect::<PyResult<_>>()?;
        self.0.with_labels(columns).map(Self).map_err(exception)
    }

    /// A table as new samples for this model.
    fn read_frame(&self, py: Python, columns: Columns, roles: Roles) -> PyResult<Frame> {
        Frame::read(py, columns, roles, Some(self.model()), self.model().method().metric())
    }

    /// The places of the features of new samples that are no controls, or are the model's own; `None` for all.
    fn measured(&self, names: Vec<String>) -> Option<Vec<usize>> {
        nembed_front::controls::measured_for(&names, self.model())
    }

    fn transform<'py>(&self, source: Source<'py>, watcher: &Bound<'py, PyAny>) -> PyResult<Table<'py>> {
        let wishes = Wishes { positions_only: true, ..Wishes::default() };
        table(watcher.py(), self.placed(&source, wishes, watcher)?.map)
    }

    fn place<'py>(
        &self,
        source: Source<'py>,
        any_values: bool,
        false_alarms: Option<f64>,
        watcher: &Bound<'py, PyAny>,
    ) -> PyResult<Placed<'py>> {
        let (py, wishes) = (watcher.py(), Wishes { any_values, false_alarms, ..Wishes::default() });
        let placed = self.placed(&source, wishes, watcher)?;
        let labels = placed.labels.into_iter();
        let labels =
            labels.map(|own| (PyArray1::from_vec(py, own.codes), PyArray1::from_vec(py, own.confidence)));
        let (novelty, is_novel) =
            (PyArray1::from_vec(py, placed.novelty), PyArray1::from_vec(py, placed.is_novel));
        let summary = (placed.novel_count.to_string(), placed.novel_count.has_group());
        Ok((table(py, placed.map)?, novelty, is_novel, summary, labels.collect()))
    }

    /// A copy that `source`'s samples have joined, with these columns of `labels`.
    fn updated(
        &self,
        source: Source,
        labels: Vec<(String, crate::labels::Labels)>,
        any_values: bool,
        watcher: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let labels =
            &labels.iter().map(|(name, labels)| labels.column(name)).collect::<PyResult<Vec<_>>>()?;
        let wishes = Wishes { any_values, update: true, positions_only: true, labels, ..Wishes::default() };
        let placed = self.placed(&source, wishes, watcher)?;
        Ok(placed.grown.expect("an update gives a model").into())
    }

    /// The features at `positions`.
    fn inverse<'py>(
        &self,
        positions: PyReadonlyArray2<f32>,
        watcher: &Bound<'py, PyAny>,
    ) -> PyResult<Table<'py>> {
        let positions = dense(&positions)?.into_owned();
        table(watcher.py(), watched(watcher, |observer| self.model().inverse(&positions, observer))?)
    }

    /// Each sample's log radius in the data and in the map.
    fn radii<'py>(&self, watcher: &Bound<'py, PyAny>) -> PyResult<(Vector<'py>, Vector<'py>)> {
        let radii = watched(watcher, |observer| self.0.radii(observer))?;
        Ok((PyArray1::from_vec(watcher.py(), radii.input), PyArray1::from_vec(watcher.py(), radii.map)))
    }

    /// The affinities between the samples: from the fit's `edges` if Python has kept them, or else computed afresh.
    fn graph<'py>(&self, edges: Option<Edges>, watcher: &Bound<'py, PyAny>) -> PyResult<Graph<'py>> {
        let (model, edges) = (self.model(), edges.as_ref().map(|edges| self.kept(edges)).transpose()?);
        // In a fuzzy graph a copy is a certain neighbor. Probabilities must still sum to 1.
        let copy_weight = f32::from(matches!(model.method(), Method::Umap(_)));
        let edges = watched(watcher, |observer| {
            let edges = edges.map_or_else(|| model.graph(observer).map(nembed::Graph::into_weights), Ok)?;
            between_samples(edges, model.copies(), copy_weight).map(Csr::into_owned)
        })?;
        Ok(graph(watcher.py(), edges))
    }

    /// The table `"D"`, `"S"` or `"Q"` of all pairs of samples.
    fn pairs<'py>(&self, name: &str, watcher: &Bound<'py, PyAny>) -> PyResult<Table<'py>> {
        let compute: fn(&nembed::Model, &dyn Observer) -> _ = match name {
            "D" => |model, observer| model.dissimilarities(observer),
            "S" => |model, observer| model.affinities(observer),
            "Q" => |model, _| model.similarities(),
            _ => return Err(PyValueError::new_err(format!("there is no table {name:?}"))),
        };
        table(watcher.py(), watched(watcher, |observer| compute(self.model(), observer))?)
    }
}

impl Model {
    /// The weights between the distinct rows that Python has kept.
    fn kept<'a>(&self, (offsets, ends, weights): &'a Edges) -> PyResult<Csr<'a>> {
        let points = self.model().copies().first_row().len();
        Csr::new(points, offsets.as_slice()?, ends.as_slice()?, weights.as_slice()?).map_err(exception)
    }

    /// Runs `job` on the fit's graph. `edges` are those of the fit, if Python has kept them.
    pub fn with_graph<T: Send>(
        &self,
        edges: Option<Edges>,
        watcher: &Bound<PyAny>,
        job: impl FnOnce(&nembed::Graph, &dyn Observer) -> nembed::Result<T> + Send,
    ) -> PyResult<T> {
        let edges = edges.as_ref().map(|edges| self.kept(edges)).transpose()?;
        let stored =
            || edges.as_ref().filter(|edges| !edges.values().is_empty()).map(nembed::Graph::new).transpose();
        watched(watcher, |observer| job(self.0.graph(stored, observer)?, observer))
    }

    pub fn model(&self) -> &nembed::Model {
        self.0.model()
    }

    fn placed(
        &self,
        source: &Source,
        wishes: Wishes,
        watcher: &Bound<PyAny>,
    ) -> PyResult<nembed_front::Placed> {
        let input = source.input(self.model().method().metric())?;
        watched(watcher, |observer| nembed_front::place(&self.0, &input, wishes, observer))
    }
}
