//! Python's input and labels as nembed-front takes them.

use std::hash::{DefaultHasher, Hash, Hasher};

use nembed::Metric;
use nembed::samples::{Target, Timeline};
use nembed_front::join::{Listing, Roster};
use nembed_front::{Input, batches, controls, labels, supervision};
use nembed_io::{Column, Content};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{Values, dense};
use crate::blocks::Blocks;
use crate::error::exception;
use crate::frame::{Columns, Frame, Roles};
pub use crate::labels::Labels;
use crate::labels::{Named, columns};
use crate::settings::Settings;

/// `_arrays.Table`.
#[derive(FromPyObject)]
pub struct Source<'py> {
    values: Held<'py>,
    feature_names: Option<Vec<String>>,
    feature_aliases: Option<Vec<String>>,
    variable: Option<Vec<bool>>,
    is_expression: bool,
    is_graph: bool,
    batch: Option<Named<'py>>,
    preserve: Option<Named<'py>>,
    watched: Option<Watched>,
    timing: Timing<'py>,
    target: Option<(String, Guide<'py>)>,
}

/// The columns of the times and of the tracks.
#[derive(FromPyObject)]
pub struct Timing<'py>(Option<Labels<'py>>, Option<Labels<'py>>);

impl Timing<'_> {
    pub fn timeline(&self) -> PyResult<Option<Timeline>> {
        let [time, track] = [("time", &self.0), ("track", &self.1)]
            .map(|(name, labels)| labels.as_ref().map(|labels| labels.column(name)).transpose());
        nembed_front::time::of(time?.as_ref(), track?.as_ref()).map_err(exception)
    }
}

/// Labels that a batch correction may mix, and how many of the first the user gave.
struct Watched(Vec<Column>, usize);

impl<'py> FromPyObject<'_, 'py> for Watched {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (named, chosen): (Named, usize) = object.extract()?;
        Ok(Self(columns(&named)?, chosen))
    }
}

/// A matrix that Python holds or reads on request, or a table that was read for it.
#[derive(FromPyObject)]
enum Held<'py> {
    Frame(Bound<'py, Frame>),
    Blocks(Bound<'py, Blocks>),
    Matrix(Values<'py>),
}

/// The values of `y`.
#[derive(FromPyObject)]
enum Guide<'py> {
    Columns(PyReadonlyArray2<'py, f64>),
    Column(Labels<'py>),
}

impl Source<'_> {
    /// The input, as `metric` reads it.
    pub fn input(&self, metric: Metric) -> PyResult<Input<'_>> {
        let mut input = match &self.values {
            Held::Frame(frame) => frame.get().0.input(),
            Held::Blocks(blocks) => Input::of_blocks(blocks.get().read_by(metric)?),
            Held::Matrix(values) => Input::new(values.data(metric)?),
        };
        input.feature_names = self.feature_names.as_deref();
        input.feature_aliases = self.feature_aliases.as_deref();
        (input.variable, input.is_graph) = (self.variable.as_deref().map(Into::into), self.is_graph);
        if self.is_expression {
            input.content = Content::Expression;
        }
        let [batch, preserve] =
            [&self.batch, &self.preserve].map(|named| columns(named.as_deref().unwrap_or_default()));
        input.batches = batches::of(&batch?).map_err(exception)?.or(input.batches);
        input.preserved = batches::conditions(&preserve?).map_err(exception)?.or(input.preserved);
        input.timeline = self.timing.timeline()?;
        input.watched =
            self.watched.as_ref().map(|Watched(all, chosen)| labels::Columns { all, chosen: *chosen });
        input.target = match &self.target {
            Some((name, Guide::Columns(numbers))) => {
                Some(Target::numbers(name, dense(numbers)?.into_owned()))
            }
            Some((name, Guide::Column(labels))) => Some(supervision::target(&labels.column(name)?)),
            None => input.target,
        };
        Ok(input)
    }
}

/// A digest of a few of the values of `source`, which tells if they were changed in place.
#[pyfunction]
pub fn digest(source: Source) -> PyResult<u64> {
    const SAMPLED: usize = 64;
    let (mut hasher, spaced) = (DefaultHasher::new(), |len: usize| (0..len).step_by(len / SAMPLED + 1));
    // As an input, a sparse matrix would be checked whole.
    if let Held::Matrix(Values::Sparse(.., values)) = &source.values {
        let values = values.as_slice()?;
        let runs = spaced(values.len()).flat_map(|start| values[start..].iter().take(SAMPLED));
        runs.for_each(|value| value.to_bits().hash(&mut hasher));
    } else {
        let blocks = source.input(Metric::Euclidean)?.data;
        let data = blocks.held().map_or_else(|| blocks.glance(), nembed::Data::view);
        spaced(data.rows()).for_each(|row| {
            data.for_each_nonzero(row, |col, value| (col, value.to_bits()).hash(&mut hasher))
        });
    }
    Ok(hasher.finish())
}

/// A table as the input of a job with `settings`, or of one that compares no samples.
#[pyfunction]
pub fn read_frame(py: Python, columns: Columns, roles: Roles, settings: Option<Settings>) -> PyResult<Frame> {
    let request = settings.map(|settings| settings.request()).transpose()?;
    Frame::read(
        py,
        columns,
        roles,
        None,
        request.map_or(Metric::Euclidean, |request| request.method.metric()),
    )
}

/// The places of the features that are no controls, and a notice of the others, for a job with `settings`.
#[pyfunction]
pub fn measured(names: Vec<String>, settings: Option<Settings>) -> PyResult<Option<(Vec<usize>, String)>> {
    let request = settings.map(|settings| settings.request()).transpose()?;
    Ok(controls::measured(&names, request.map_or(Metric::Euclidean, |request| request.method.metric())))
}

/// The row among `keys` of each sample of `names`, and a note on what was assumed.
#[pyfunction]
pub fn join(
    names: Vec<String>,
    keys: Vec<String>,
    needs_all: bool,
) -> PyResult<(Vec<Option<usize>>, Option<String>)> {
    let (rows, roster) = (keys.len(), Roster { count: names.len(), names: Some(&names), parts: &[] });
    // No two rows may stand for each other.
    let columns =
        [Column::text("index", keys), Column::numbers("", (0..rows).map(|row| row as f64).collect())];
    let listing = Listing { rows, columns: &columns, keys: vec![0], counter: None };
    if needs_all {
        roster.join_all(&listing).map_err(exception)?;
    }
    roster.join(&listing).map(|join| (join.rows, join.note)).map_err(exception)
}

/// The symbols, the ids and the mask of highly variable genes in an AnnData's `var`.
type Genes = (Vec<String>, Option<Vec<String>>, Option<Vec<bool>>);

/// The genes of a `var` with this `index`. `column(name)` gives one of its columns as text, if it has it.
#[pyfunction]
pub fn genes(index: Vec<String>, column: &Bound<PyAny>) -> PyResult<Genes> {
    let mut var = Vec::new();
    for &name in nembed_io::GENE_COLUMNS.iter().chain(&[nembed_front::HIGHLY_VARIABLE]) {
        let cells: Option<Vec<String>> = column.call1((name,))?.extract()?;
        var.extend(cells.map(|cells| Column::text(name, cells)));
    }
    let (symbols, ids) = nembed_io::gene_names(index, &var);
    Ok((symbols, ids, nembed_front::variable(&var).map(|mask| mask.to_vec())))
}
