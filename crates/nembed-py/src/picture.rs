//! Figures and pages.

use std::path::PathBuf;

use nembed::Dense;
use nembed::layout::Cost;
use nembed_front::figures::{self, Overview, Scene, Shown};
use nembed_front::naming::Naming;
use nembed_plot::{Format, View};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::dense;
use crate::clusters::ClusterProfiles;
use crate::error::{exception, parse};
use crate::input::{Labels, Source, Timing};
use crate::model::Model;
use crate::settings::Settings;
use crate::watch::watched;

/// A column of labels under its name.
type Named<'py> = (String, Labels<'py>);

/// `_picture.Scene`.
#[derive(FromPyObject)]
pub struct Given<'py> {
    space: Settings<'py>,
    table: Option<Source<'py>>,
    feature_names: Option<Vec<String>>,
    title: String,
    maps: Vec<Map<'py>>,
    maps_per_row: Option<usize>,
    names: Option<Vec<String>>,
    labels: Vec<Named<'py>>,
    own_labels: Vec<Named<'py>>,
    stored_colors: Vec<(String, Vec<String>, Vec<String>)>,
    color: Vec<Pick<'py>>,
    split: Option<Pick<'py>>,
    group_by: Option<Pick<'py>>,
    clusters: Option<Bound<'py, ClusterProfiles>>,
    is_heatmap: bool,
    naming: Option<ClassNames<'py>>,
    as_classes: Vec<Pick<'py>>,
    as_numbers: Vec<Pick<'py>>,
    per_row: Option<i64>,
    look: Vec<(String, String)>,
    class_colors: Vec<(String, String)>,
    timing: Timing<'py>,
}

/// `_picture.Shown`.
#[derive(FromPyObject)]
struct Map<'py> {
    title: String,
    map: PyReadonlyArray2<'py, f32>,
    novelty: Option<PyReadonlyArray1<'py, f32>>,
    scores: Vec<(String, f64)>,
    space: String,
    history: String,
    settings: String,
    model: Option<Bound<'py, Model>>,
}

/// `_picture.Naming`.
#[derive(FromPyObject)]
enum ClassNames<'py> {
    Pairs(String, Vec<(String, String)>),
    Table(Vec<Named<'py>>),
    File(PathBuf),
}

impl ClassNames<'_> {
    fn naming(&self) -> PyResult<Naming> {
        match self {
            Self::Pairs(column, names) => Naming::new(column, names.clone()),
            Self::Table(columns) => {
                let columns = columns.iter().map(|(name, labels)| labels.column(name));
                Naming::of_table(&columns.collect::<PyResult<Vec<_>>>()?)
            }
            Self::File(path) => Naming::read(path),
        }
        .map_err(exception)
    }
}

/// `_picture.Pick`.
#[derive(FromPyObject)]
enum Pick<'py> {
    Name(String),
    Feature(usize),
    Values(Named<'py>),
}

impl Pick<'_> {
    fn name_in(&self, scene: &mut Scene) -> PyResult<String> {
        Ok(match self {
            Self::Name(name) => name.clone(),
            Self::Feature(col) => scene.feature_name(*col),
            Self::Values((name, labels)) => scene.add_values(labels.column(name)?),
        })
    }
}

impl Given<'_> {
    /// Calls `job` with the scene, which borrows from Python's arrays.
    fn with_scene<T>(&self, job: impl FnOnce(&Scene) -> PyResult<T>) -> PyResult<T> {
        let parts = self.maps.iter().map(|map| Ok((dense(&map.map)?, parse(&map.history)?)));
        let parts = parts.collect::<PyResult<Vec<(Dense, Vec<Cost>)>>>()?;
        let labels = self.labels.iter().map(|(name, labels)| labels.column(name));
        let mut scene = Scene::new(self.space.request()?, labels.collect::<PyResult<_>>()?);
        (scene.title, scene.maps_per_row, scene.names) =
            (self.title.clone(), self.maps_per_row, self.names.as_deref());
        for (map, (positions, history)) in self.maps.iter().zip(&parts) {
            let mut view = View::new(&map.title, positions);
            view.novelty = map.novelty.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
            (view.scores, view.space) = (map.scores.clone(), map.space.clone());
            (view.history, view.settings) = (history, map.settings.clone());
            scene.maps.push(Shown { view, model: map.model.as_ref().map(|model| model.get().model()) });
        }
        if let Some(table) = &self.table {
            scene.input.insert(table.input(scene.space.method.metric())?).feature_names =
                self.feature_names.as_deref();
        }

        let mut names =
            |picks: &[Pick]| picks.iter().map(|pick| pick.name_in(&mut scene)).collect::<PyResult<Vec<_>>>();
        let mut wishes = figures::Wishes::default();
        (wishes.color, wishes.split) = (names(&self.color)?, names(self.split.as_slice())?.pop());
        wishes.group_by = names(self.group_by.as_slice())?.pop();
        wishes.clusters = self.clusters.as_ref().map(|profiles| profiles.get().0.clone()).unwrap_or_default();
        (wishes.as_classes, wishes.as_numbers) = (names(&self.as_classes)?, names(&self.as_numbers)?);
        wishes.per_row = self.per_row.map(|count| count.try_into().unwrap_or(0));
        wishes.look = figures::look(&self.look).map_err(exception)?;
        for (class, color) in &self.class_colors {
            wishes.look.palette.set(class, color).map_err(exception)?;
        }
        wishes.naming = self.naming.as_ref().map(ClassNames::naming).transpose()?;
        let fitted = || scene.maps.iter().find_map(|shown| shown.model?.annotations().timeline.clone());
        wishes.timeline = self.timing.timeline()?.or_else(fitted);
        scene.input.iter_mut().for_each(|input| input.timeline.clone_from(&wishes.timeline));
        scene.wishes = wishes;
        scene.overview = if self.is_heatmap { Overview::Heatmap } else { Overview::DotPlot };

        for (name, labels) in &self.own_labels {
            scene.add_own_labels(labels.column(name)?);
        }
        if self.naming.is_some() {
            scene.add_model_clusters().map_err(exception)?;
        }
        for (name, levels, colors) in &self.stored_colors {
            scene.add_stored_colors(name.clone(), levels.clone(), colors);
        }
        job(&scene)
    }
}

fn format(extension: &str) -> PyResult<Format> {
    Format::from_extension(extension).ok_or_else(|| {
        PyValueError::new_err(format!(
            "a picture's extension must be png, svg, pdf or html, not {extension:?}"
        ))
    })
}

/// Refuses what cannot be drawn in a file with this extension, or in any. Returns whether the page suits the scene.
#[pyfunction]
pub fn check_scene(scene: Given, extension: Option<&str>) -> PyResult<bool> {
    let format = extension.map(format).transpose()?;
    scene.with_scene(|scene| scene.check(format).map(|()| scene.suits_page()).map_err(exception))
}

/// The bytes of a file with the given extension.
#[pyfunction]
pub fn draw<'py>(
    scene: Given<'py>,
    extension: &str,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let format = format(extension)?;
    let bytes = scene.with_scene(|scene| watched(watcher, |observer| scene.render(format, observer)))?;
    Ok(PyBytes::new(watcher.py(), &bytes))
}
