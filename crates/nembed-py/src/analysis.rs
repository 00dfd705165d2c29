//! Neighbors, scores, studies and rankings of features.

use nembed::neighbors::search;
use nembed::prepare::{Preparation, prepare};
use nembed::study::{self, Compare};
use nembed::{Data, Dense, Metric, Neighbors, Observer, Result, quality as scores};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::json;

use crate::arrays::{Input, Table, dense, table};
use crate::error::parse;
use crate::model::method;
use crate::watch::watched;

/// The neighbors of every row in the space of `settings`, with distances in the input's units.
pub fn search_rows(
    data: &Data,
    settings: &scores::Settings,
    effort: nembed::neighbors::Search,
    observer: &dyn Observer,
) -> Result<Neighbors> {
    let scores::Settings { metric, preparation, neighbors, seed } = *settings;
    let prepared = prepare(data, &Preparation { keep_copies: true, ..preparation }, metric, seed, observer)?;
    let mut found = search(&prepared.points, neighbors, metric, effort, seed, observer)?;
    let unit = prepared.pipeline.distance_unit();
    found.distances.iter_mut().for_each(|distance| *distance = (f64::from(*distance) * unit) as f32);
    Ok(found)
}

#[pyfunction]
pub fn neighbors<'py>(
    input: Input<'py>,
    settings: &str,
    effort: &str,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<(Table<'py, u32>, Table<'py>)> {
    let (settings, effort): (scores::Settings, _) = (parse(settings)?, parse(effort)?);
    let data = input.data(settings.metric)?;
    let found = watched(watcher, |observer| search_rows(&data, &settings, effort, observer))?;
    let (py, shape) = (watcher.py(), [found.rows(), found.k]);
    Ok((
        PyArray1::from_vec(py, found.indices).reshape(shape)?,
        PyArray1::from_vec(py, found.distances).reshape(shape)?,
    ))
}

#[pyfunction]
pub fn quality(
    input: Input,
    map: PyReadonlyArray2<f32>,
    labels: Option<PyReadonlyArray1<u32>>,
    settings: &str,
    watcher: &Bound<PyAny>,
) -> PyResult<String> {
    let settings: scores::Settings = parse(settings)?;
    let (data, map) = (input.data(settings.metric)?, dense(&map)?);
    let labels = labels.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let scores = watched(watcher, |observer| scores::score(&data, &map, labels, &settings, observer))?;
    Ok(json!(scores).to_string())
}

/// Maps `input`, and then subsamples of it.
#[pyfunction]
pub fn reproducibility(
    settings: &str,
    input: Input,
    layout: Option<PyReadonlyArray2<f32>>,
    subsamples: &str,
    watcher: &Bound<PyAny>,
) -> PyResult<String> {
    let (method, subsamples) = (method(settings, layout)?, parse(subsamples)?);
    let data = input.data(method.metric())?;
    let curve = watched(watcher, |observer| {
        let map: Dense = method.fit(&data, observer)?.map;
        study::reproducibility(&method, &data, &map, &subsamples, observer)
    })?;
    Ok(json!(curve).to_string())
}

/// Returns the space of the scores, and each contender's results and map.
#[pyfunction]
pub fn compare<'py>(
    input: Input<'py>,
    labels: Option<PyReadonlyArray1<u32>>,
    settings: &str,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<(String, Vec<(String, Table<'py>)>)> {
    let settings: Compare = parse(settings)?;
    let data = input.data(settings.metric)?;
    let labels = labels.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let comparison = watched(watcher, |observer| settings.run(&data, labels, observer))?;
    let rows = comparison.contenders.into_iter().map(|contender| {
        let results = json!({
            "method": contender.method,
            "start": contender.start,
            "input": contender.input,
            "scores": contender.scores,
            "deviance_explained": contender.deviance_explained,
            "reproducibility": contender.reproducibility,
        });
        Ok((results.to_string(), table(watcher.py(), contender.map)?))
    });
    Ok((comparison.space, rows.collect::<PyResult<_>>()?))
}

#[pyfunction]
pub fn explain(
    input: Input,
    groups: PyReadonlyArray1<u32>,
    top: usize,
    watcher: &Bound<PyAny>,
) -> PyResult<String> {
    let (data, groups) = (input.data(Metric::Euclidean)?, groups.as_slice()?);
    let explanation = watched(watcher, |observer| nembed::explain::explain(&data, groups, top, observer))?;
    Ok(json!(explanation).to_string())
}

#[pyfunction]
pub fn is_counts(input: Input, watcher: &Bound<PyAny>) -> PyResult<bool> {
    let data = input.data(Metric::Euclidean)?;
    watched(watcher, |_| Ok(nembed::prepare::is_counts(&data)))
}
