//! Figures and pages.

use nembed::neighbors::Search;
use nembed::optimize::Cost;
use nembed::quality::{self, Settings};
use nembed::{Data, Metric};
use nembed_plot::{Column, Figure, Format, Page, Values, View};
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::analysis::search_rows;
use crate::arrays::{Input, dense};
use crate::error::parse;
use crate::watch::watched;

/// `_plot.Scene`.
#[derive(FromPyObject)]
pub struct Scene<'py> {
    title: String,
    maps: Vec<Shown<'py>>,
    maps_per_row: Option<usize>,
    columns: Vec<(String, Labels<'py>)>,
    names: Option<Vec<String>>,
    data: Option<Input<'py>>,
    feature_names: Option<Vec<String>>,
    /// The [`Settings`] under which true neighbors are found.
    space: String,
}

/// `_plot.Shown`.
#[derive(FromPyObject)]
struct Shown<'py> {
    title: String,
    map: PyReadonlyArray2<'py, f32>,
    novelty: Option<PyReadonlyArray1<'py, f32>>,
    scores: Vec<(String, f64)>,
    space: String,
    history: String,
    settings: String,
}

#[derive(FromPyObject)]
enum Labels<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// The classes, each sample's code, and whether the classes are in the user's own order.
    Classes(Vec<String>, PyReadonlyArray1<'py, u32>, bool),
}

fn column(name: &str, labels: &Labels) -> PyResult<Column> {
    Ok(match labels {
        Labels::Numbers(numbers) => Column::from_numbers(name, numbers.to_vec()?),
        Labels::Classes(names, codes, true) => Column {
            name: name.into(),
            values: Values::Classes { names: names.clone(), codes: codes.to_vec()? },
        },
        Labels::Classes(names, codes, false) => {
            let text = |&code: &u32| names.get(code as usize).map_or("", String::as_str);
            Column::classes(name, &codes.as_slice()?.iter().map(text).collect::<Vec<_>>())
        }
    })
}

/// The bytes of a file with the given extension.
#[pyfunction]
pub fn draw<'py>(
    scene: Scene<'py>,
    extension: &str,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let format = Format::from_extension(extension).ok_or_else(|| {
        PyValueError::new_err(format!("a picture's extension must be png, svg or html, not {extension:?}"))
    })?;
    let space: Settings = parse(&scene.space)?;
    let data = scene.data.as_ref().filter(|_| format == Format::Html);
    let data = data.map(|input| input.data(space.metric)).transpose()?;
    let columns =
        scene.columns.iter().map(|(name, labels)| column(name, labels)).collect::<PyResult<Vec<_>>>()?;
    let histories =
        scene.maps.iter().map(|shown| parse(&shown.history)).collect::<PyResult<Vec<Vec<Cost>>>>()?;
    let mut views = Vec::new();
    for (shown, history) in scene.maps.iter().zip(&histories) {
        views.push(View {
            title: shown.title.clone(),
            map: dense(&shown.map)?,
            recall: None,
            novelty: shown.novelty.as_ref().map(PyReadonlyArray1::as_slice).transpose()?,
            scores: shown.scores.clone(),
            space: shown.space.clone(),
            history,
            settings: shown.settings.clone(),
        });
    }
    let page = Page {
        title: scene.title.clone(),
        views,
        views_per_row: scene.maps_per_row,
        names: scene.names.as_deref(),
        columns: &columns,
        // Distances are no features to color by.
        data: data.as_ref().filter(|_| space.metric != Metric::Precomputed).map(Data::view),
        feature_names: scene.feature_names.as_deref(),
        ..Page::default()
    };
    let bytes = watched(watcher, |observer| {
        if format != Format::Html {
            return Figure { title: page.title.clone(), ..page.figure() }.render(format);
        }
        let Some(data) = &data else { return page.render(format) };
        let space = Settings { neighbors: space.neighbors.min(data.rows().saturating_sub(1)), ..space };
        let neighbors = search_rows(data, &space, Search::Auto, observer)?;
        let recall = |view: &View| quality::recall_by_sample(&neighbors, &view.map, space.seed, observer);
        let recalls = page.views.iter().map(recall).collect::<nembed::Result<Vec<_>>>()?;
        let views = page.views.iter().zip(&recalls);
        let views = views.map(|(view, recall)| View { recall: Some(recall), ..view.clone() }).collect();
        Page { views, neighbors: Some(&neighbors), ..page }.render(format)
    })?;
    Ok(PyBytes::new(watcher.py(), &bytes))
}
