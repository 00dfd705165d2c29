//! Neighbors, scores and studies.

use nembed::study;
use nembed_front::Request;
use nembed_front::compare::{self as front, Named, named_scores};
use nembed_front::labels::Scored;
use nembed_io::Column;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::json;

use crate::arrays::{Table, dense, table};
use crate::error::parse;
use crate::input::{Labels, Source};
use crate::settings::{Settings, options_of};
use crate::watch::watched;

fn scored(labels: &Option<Column>) -> Vec<Scored<'_>> {
    labels.iter().map(|column| Scored { column, declared: None }).collect()
}

/// The `k` neighbors of every row in the space of `settings`, with distances in the input's units.
#[pyfunction]
pub fn neighbors<'py>(
    source: Source<'py>,
    settings: Settings<'py>,
    k: usize,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<(Table<'py, u32>, Table<'py>)> {
    let method = settings.request()?.method;
    let input = source.input(method.metric())?;
    let found = watched(watcher, |observer| nembed_front::neighbors(&method, &input, k, observer))?;
    let (py, shape, (indices, distances)) = (watcher.py(), [found.rows(), found.k()], found.into_parts());
    Ok((PyArray1::from_vec(py, indices).reshape(shape)?, PyArray1::from_vec(py, distances).reshape(shape)?))
}

#[pyfunction]
pub fn quality(
    source: Source,
    map: PyReadonlyArray2<f32>,
    labels: Option<Labels>,
    settings: Settings,
    k: usize,
    watcher: &Bound<PyAny>,
) -> PyResult<Named> {
    let request = settings.request()?;
    let (input, map) = (source.input(request.method.metric())?, dense(&map)?);
    let labels = labels.map(|labels| labels.column("labels")).transpose()?;
    watched(watcher, |observer| {
        let method = request.plan(&input, observer)?.method;
        let (scores, agreements) = front::score(&method, &input, &map, &scored(&labels), k, observer)?;
        Ok(named_scores(&scores, &agreements))
    })
}

/// Maps the input, and then subsamples of it.
#[pyfunction]
pub fn reproducibility(
    settings: Settings,
    source: Source,
    subsamples: &str,
    watcher: &Bound<PyAny>,
) -> PyResult<String> {
    let (request, subsamples) = (settings.request()?, parse(subsamples)?);
    let input = source.input(request.method.metric())?;
    let curve = watched(watcher, |observer| {
        let plan = request.plan(&input, observer)?;
        let map = plan.method.fit_samples(input.samples()?, observer)?.map;
        study::reproducibility(&plan.method, &input.data.whole()?, &map, &subsamples, observer)
    })?;
    Ok(json!(curve).to_string())
}

/// The space of the scores in words and as options with their mask, and each contender's results and map.
type Compared<'py> = (String, String, Vec<(String, Named, Table<'py>)>);

#[pyfunction]
pub fn compare<'py>(
    source: Source<'py>,
    labels: Option<Labels>,
    settings: Settings<'py>,
    counts: Option<bool>,
    subsamples: &str,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<Compared<'py>> {
    let (request, subsamples) = (settings.request()?, parse(subsamples)?);
    let input = source.input(request.method.metric())?;
    let labels = labels.map(|labels| labels.column("labels")).transpose()?;
    let (comparison, results) = watched(watcher, |observer| {
        front::compare(&request, counts, subsamples, &input, &scored(&labels), observer)
    })?;
    let space = Request::of(&front::space(&request, &comparison));
    let options = json!([options_of(&space), space.method.common().preparation.mask.as_deref()]).to_string();
    let rows = comparison.contenders.into_iter().zip(results).map(|(contender, scores)| {
        let about = json!({
            "method": contender.method,
            "start": contender.start,
            "title": front::title(&contender),
            "global_strength": contender.global_strength,
            "input": contender.input,
            "reproducibility": contender.reproducibility,
        });
        Ok((about.to_string(), scores, table(watcher.py(), contender.map)?))
    });
    Ok((comparison.space, options, rows.collect::<PyResult<_>>()?))
}
