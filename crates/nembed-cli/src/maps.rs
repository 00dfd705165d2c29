//! Maps that are read from files, and what a page shows beside a map.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use nembed::prepare::Preprocess;
use nembed::{Data, Map, Matrix, Metric, Neighborhood, Silent};
use nembed_io::{Dataset, ReadOptions};
use nembed_plot::{Column, Page, View};

use crate::wording::Names;

/// The coordinates in `file`, which [`nembed_io::read_map`] has read from `path`.
pub fn coordinates(file: &Dataset, path: &Path) -> Result<Map> {
    const MOST_AXES: usize = 1024;
    if file.data.cols() > MOST_AXES {
        let (path, cols) = (path.display(), file.data.cols());
        bail!(
            "{path}: with {cols} columns this is data, not a map; `nembed tsne` and the others make a map of it"
        );
    }
    let map = match file.data.to_matrix() {
        Matrix::Dense(dense) => dense.into_owned(),
        Matrix::Sparse(sparse) => sparse.to_dense(),
    };
    let Some(at) = map.values().iter().position(|value| !value.is_finite()) else { return Ok(map) };
    let (sample, feature, value) = (at / map.cols(), at % map.cols(), map.values()[at].into());
    let error =
        nembed::Error::Value { sample, feature, value, problem: "a map's coordinates must be finite" };
    Err(Names::of(file).locate(error).context(path.display().to_string()))
}

/// The map at `path`, with its rows in the order of the samples of `dataset`: by name if it names them all.
pub fn read_for(dataset: &Dataset, path: &Path, layer: Option<String>) -> Result<Map> {
    let file = nembed_io::read_map(path, &ReadOptions { layer, ..ReadOptions::default() })?;
    let (map, samples) = (coordinates(&file, path)?, dataset.data.rows());
    let names = file.sample_names.as_deref().unwrap_or_default();
    let mut rows: HashMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
    let is_keyed = rows.len() == map.rows() && (dataset.sample_names.is_some() || map.rows() == samples);
    let row_of = |sample: usize| match &dataset.sample_names {
        Some(names) => rows.remove(names[sample].as_str()),
        None => rows.remove(sample.to_string().as_str()),
    };
    match (0..samples).map(row_of).collect::<Option<Vec<_>>>().filter(|_| is_keyed) {
        Some(order) => Ok(map.select_rows(&order)),
        None if map.rows() == samples => Ok(map),
        None => bail!(
            "{}: the map has {} rows and the input has {samples} samples; it needs one row for each",
            path.display(),
            map.rows()
        ),
    }
}

/// The values by which features are shown and ranked. Intensities are only comparable after their arcsinh.
pub fn feature_values<'a>(data: &'a Data, preprocess: Preprocess) -> Data<'a> {
    let Preprocess::Arcsinh { cofactor } = preprocess else { return data.view() };
    let single = |value: f32| (f64::from(value) / cofactor).asinh() as f32;
    match data {
        Data::Double(dense) => Data::Double(dense.map(|value| (value / cofactor).asinh())),
        Data::Single(Matrix::Dense(dense)) => dense.map(single).into(),
        Data::Single(Matrix::Sparse(sparse)) => {
            sparse.with_values(sparse.values().iter().copied().map(single).collect()).into()
        }
    }
}

/// A page's heading: the name of the first input.
pub fn title(inputs: &[PathBuf]) -> String {
    let name = inputs.first().and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy();
    match inputs.len() {
        0 | 1 if name == "-" => String::new(),
        0 | 1 => name.into(),
        count => format!("{name} and {} more", count - 1),
    }
}

/// The interactive page of `views`, with the features and the true neighbors of the samples.
pub struct Explorer<'a> {
    pub title: String,
    pub views: Vec<View<'a>>,
    pub views_per_row: Option<usize>,
    pub dataset: &'a Dataset,
    pub columns: &'a [Column],
    pub preprocess: Preprocess,
    pub neighborhood: &'a Neighborhood<'a>,
    pub seed: u64,
}

impl Explorer<'_> {
    pub fn html(self) -> Result<Vec<u8>> {
        let Neighborhood { prepared, neighbors } = self.neighborhood;
        // Copies of a row would fill each other's neighborhoods, so the recall is that of the distinct rows.
        let recall = |view: &View| -> Result<Vec<f32>> {
            let map = view.map.select_rows(&prepared.copies.first_row);
            let recall = nembed::quality::recall_by_sample(neighbors, &map, self.seed, &Silent)?;
            Ok(prepared.copies.point_of_row.iter().map(|&point| recall[point as usize]).collect())
        };
        let recalls =
            self.views.iter().filter(|_| neighbors.k > 0).map(recall).collect::<Result<Vec<_>>>()?;
        let mut views = self.views;
        views.iter_mut().zip(&recalls).for_each(|(view, recall)| view.recall = Some(recall));
        let has_features = prepared.metric != Metric::Precomputed;
        let page = Page {
            title: self.title,
            views,
            views_per_row: self.views_per_row,
            names: self.dataset.sample_names.as_deref(),
            columns: self.columns,
            data: has_features.then(|| feature_values(&self.dataset.data, self.preprocess)),
            feature_names: self.dataset.feature_names.as_deref(),
            neighbors: Some(&nembed_plot::neighbors_by_row(self.neighborhood)),
            ..Page::default()
        };
        Ok(page.html().map_err(|error| Names::of(self.dataset).locate(error))?.into_bytes())
    }
}

/// The scores that have a value, as a [`View`] takes them.
pub fn defined<'a>(scores: impl IntoIterator<Item = (&'a str, Option<f64>)>) -> Vec<(String, f64)> {
    scores.into_iter().filter_map(|(name, score)| Some((name.into(), score?))).collect()
}
