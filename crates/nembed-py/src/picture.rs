//! Figures and pages.

use nembed::layout::Cost;
use nembed_front::figures::{self, Features, Wishes};
use nembed_front::labels::Columns;
use nembed_front::page::Truth;
use nembed_front::{Input, Request, words};
use nembed_io::Column;
use nembed_plot::{Format, Page, View};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::dense;
use crate::error::{exception, parse};
use crate::input::{Labels, Source};
use crate::model::Model;
use crate::settings::Settings;
use crate::watch::watched;

/// `_picture.Scene`.
#[derive(FromPyObject)]
pub struct Scene<'py> {
    title: String,
    maps: Vec<Shown<'py>>,
    maps_per_row: Option<usize>,
    columns: Vec<(String, Labels<'py>)>,
    /// How many of the first columns were given as labels.
    chosen: usize,
    names: Option<Vec<String>>,
    table: Option<Source<'py>>,
    feature_names: Option<Vec<String>>,
    /// The space in which true neighbors are found.
    space: Settings<'py>,
    asked: Asked,
}

/// `_picture.Asked`.
#[derive(FromPyObject)]
struct Asked {
    color: Vec<String>,
    split: Option<String>,
    /// The rows of a dot plot, which the scene then is.
    group_by: Option<String>,
    as_classes: Vec<String>,
    as_numbers: Vec<String>,
    per_row: Option<usize>,
    look: Vec<(String, String)>,
}

impl Scene<'_> {
    fn wishes(&self) -> PyResult<Wishes> {
        let (asked, mut wishes) = (&self.asked, Wishes::default());
        (wishes.color, wishes.split, wishes.group_by) =
            (asked.color.clone(), asked.split.clone(), asked.group_by.clone());
        (wishes.as_classes, wishes.as_numbers) = (asked.as_classes.clone(), asked.as_numbers.clone());
        (wishes.per_row, wishes.look) = (asked.per_row, figures::look(&asked.look).map_err(exception)?);
        Ok(wishes)
    }

    fn columns(&self) -> PyResult<Vec<Column>> {
        self.columns.iter().map(|(name, labels)| labels.column(name)).collect()
    }

    /// The data, if it was given and `is_needed`.
    fn input(&self, request: &Request, is_needed: bool) -> PyResult<Option<Input<'_>>> {
        let Some(table) = self.table.as_ref().filter(|_| is_needed) else { return Ok(None) };
        let mut input = table.input(request.method.metric())?;
        input.feature_names = self.feature_names.as_deref();
        Ok(Some(input))
    }
}

/// Refuses an unknown name or a wrong option, without drawing.
#[pyfunction]
pub fn check_scene(scene: Scene) -> PyResult<()> {
    let (request, wishes, columns) = (scene.space.request()?, scene.wishes()?, scene.columns()?);
    let labels = Columns { all: &columns, chosen: scene.chosen };
    let input = scene.input(&request, wishes.need_features(labels))?;
    let features = input.as_ref().and_then(|input| Features::of(input, &request.method));
    wishes.check(labels, &[], features.as_ref()).map_err(exception)
}

/// `_picture.Shown`.
#[derive(FromPyObject)]
struct Shown<'py> {
    title: String,
    map: PyReadonlyArray2<'py, f32>,
    novelty: Option<PyReadonlyArray1<'py, f32>>,
    scores: Vec<(String, f64)>,
    space: String,
    history: String,
    settings: String,
    model: Option<Bound<'py, Model>>,
}

/// The bytes of a file with the given extension.
#[pyfunction]
pub fn draw<'py>(
    scene: Scene<'py>,
    extension: &str,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let format = Format::from_extension(extension).ok_or_else(|| {
        PyValueError::new_err(format!(
            "a picture's extension must be png, svg, pdf or html, not {extension:?}"
        ))
    })?;
    let (request, wishes, columns) = (scene.space.request()?, scene.wishes()?, scene.columns()?);
    let labels = Columns { all: &columns, chosen: scene.chosen };
    let needs_features = wishes.group_by.is_some() || wishes.need_features(labels);
    let input = scene.input(&request, needs_features || format == Format::Html)?;
    let histories =
        scene.maps.iter().map(|shown| parse(&shown.history)).collect::<PyResult<Vec<Vec<Cost>>>>()?;
    let maps = scene.maps.iter().map(|shown| dense(&shown.map)).collect::<PyResult<Vec<_>>>()?;
    let mut views = Vec::new();
    for ((shown, history), map) in scene.maps.iter().zip(&histories).zip(&maps) {
        let mut view = View::new(&shown.title, map);
        let model = shown.model.as_ref().map(|model| &model.get().model);
        if let Some(model) = model {
            view.title = nembed_front::supervision::heading(&shown.title, model.annotations());
            if format == Format::Html && shown.title == model.method().name() {
                view.title = words::title(&view.title, model.start());
            }
        }
        view.novelty = shown.novelty.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        (view.scores, view.space) = (shown.scores.clone(), shown.space.clone());
        (view.history, view.settings) = (history, shown.settings.clone());
        views.push(view);
    }
    let (title, per_row) = (&scene.title, scene.maps_per_row);
    let (names, feature_names) = (scene.names.as_deref(), scene.feature_names.as_deref());
    let bytes = watched(watcher, |observer| {
        let method =
            input.as_ref().map(|input| request.plan(input, observer)).transpose()?.map(|plan| plan.method);
        let space = input.as_ref().zip(method.as_ref());
        let features =
            space.filter(|_| needs_features).and_then(|(input, method)| Features::of(input, method));
        let coloring = wishes.resolve(labels, features.as_ref())?;
        if wishes.group_by.is_some() {
            let mut plot = figures::dot_plot(&coloring, features.as_ref(), observer)?;
            if !title.is_empty() {
                plot.title.clone_from(title);
            }
            return plot.render(format);
        }
        let mut page = Page {
            title: title.clone(),
            views,
            views_per_row: per_row,
            names,
            feature_names,
            ..Page::default()
        };
        if format != Format::Html {
            let maps: Vec<_> = page.views.iter().map(|view| (view.title.as_str(), &view.map)).collect();
            let figure = coloring.figure(&maps, page.figure().columns)?;
            return if title.is_empty() { figure } else { figure.with_title(title) }.render(format);
        }
        let columns = coloring.page_columns();
        (page.columns, page.look) = (&columns[..], coloring.look.clone());
        let Some((input, method)) = space else { return page.render(format) };
        let (truth, scored) = (Truth::search(input, method, observer)?, labels.scored());
        for view in page.views.iter_mut().filter(|view| view.scores.is_empty()) {
            truth.scores(&view.map, &scored, observer)?.show(view);
        }
        truth.html(page, observer).map(String::into_bytes)
    })?;
    Ok(PyBytes::new(watcher.py(), &bytes))
}
