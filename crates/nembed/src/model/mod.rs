//! A fitted map that can be saved, and on which new samples can be placed.

mod cloud;
mod features;
mod file;
mod labels;
mod objective;
mod placer;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use features::FeatureMatch;
pub use labels::{Labels, Transferred};
pub use placer::{Placement, Placer};

use crate::prepare::{Copies, Pipeline, Prepared};
use crate::{Error, Fit, Map, Matrix, Method, Result, Start};

/// Everything that placing new samples needs, the prepared training data included.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    header: Header,
    pipeline: Arc<Pipeline>,
    points: Matrix<'static>,
    copies: Copies,
    /// The map, one row per point.
    positions: Map,
    /// Each point's mean dissimilarity to its `header.novelty_neighbors` nearest.
    isolation: Vec<f32>,
    labels: Vec<Labels>,
}

/// The part of a model that is not a long array.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Header {
    method: Method,
    start: Start,
    iterations: usize,
    divergence: Option<f64>,
    partition: Option<f64>,
    novelty_neighbors: usize,
    feature_names: Option<Vec<String>>,
    notes: BTreeMap<String, String>,
}

impl Model {
    /// The model of `fit`, with a copy of its points.
    pub fn new(fit: &Fit) -> Self {
        Self::with_points(fit, fit.neighborhood.prepared.points.view().into_owned())
    }

    fn with_points(fit: &Fit, points: Matrix<'static>) -> Self {
        let prepared = &fit.neighborhood.prepared;
        let mut method = fit.method.clone();
        // These belong to the run, not to its result, and are not saved.
        (method.common_mut().layout, method.common_mut().threads) = (None, None);
        Self {
            header: Header {
                method,
                start: fit.start,
                iterations: fit.iterations,
                divergence: fit.divergence,
                partition: fit.partition,
                novelty_neighbors: fit.isolation.neighbors,
                feature_names: None,
                notes: BTreeMap::new(),
            },
            pipeline: Arc::clone(&prepared.pipeline),
            points,
            copies: prepared.copies.clone(),
            positions: fit.map.select_rows(&prepared.copies.first_row),
            isolation: fit.isolation.means.clone(),
            labels: Vec::new(),
        }
    }

    /// Names the input's features, so that new samples can be matched by name.
    pub fn with_feature_names(mut self, names: Vec<String>) -> Result<Self> {
        if names.len() != self.features() {
            return Err(Error::Input(format!(
                "there are {} names for {} features",
                names.len(),
                self.features()
            )));
        }
        self.header.feature_names = Some(names);
        Ok(self)
    }

    /// Adds a column of labels, which new samples then take from their neighbors.
    pub fn with_labels(mut self, labels: Labels) -> Result<Self> {
        labels.check(self.samples())?;
        self.labels.push(labels);
        Ok(self)
    }

    /// Removes every column of labels.
    pub fn without_labels(self) -> Self {
        Self { labels: Vec::new(), ..self }
    }

    /// Records something about the input that the engine does not use, such as how it was read.
    pub fn with_note(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.header.notes.insert(key.into(), value.into());
        self
    }

    /// The settings as they were used.
    pub fn method(&self) -> &Method {
        &self.header.method
    }

    /// The start that was really used.
    pub fn start(&self) -> Start {
        self.header.start
    }

    /// How many steps the fit took.
    pub fn iterations(&self) -> usize {
        self.header.iterations
    }

    /// The final KL divergence or Hellinger distance; `None` for UMAP.
    pub fn divergence(&self) -> Option<f64> {
        self.header.divergence
    }

    /// The training map, one row per training sample.
    pub fn map(&self) -> Map {
        self.copies.expand(&self.positions)
    }

    /// The training data as the stages saw it.
    pub fn prepared(&self) -> Prepared<'_> {
        Prepared {
            points: self.points.view(),
            metric: self.pipeline.metric(),
            copies: self.copies.clone(),
            pipeline: Arc::clone(&self.pipeline),
        }
    }

    /// The map's dimension.
    pub fn dims(&self) -> usize {
        self.positions.cols()
    }

    /// How many samples the map was made from.
    pub fn samples(&self) -> usize {
        self.copies.point_of_row.len()
    }

    /// How many features a sample has before preprocessing.
    pub fn features(&self) -> usize {
        self.pipeline.features()
    }

    /// The features' names, if they were given.
    pub fn feature_names(&self) -> Option<&[String]> {
        self.header.feature_names.as_deref()
    }

    /// The training samples' labels.
    pub fn labels(&self) -> &[Labels] {
        &self.labels
    }

    /// What [`Model::with_note`] recorded.
    pub fn notes(&self) -> &BTreeMap<String, String> {
        &self.header.notes
    }
}

/// As [`Model::new`], but points that the fit owns are moved instead of copied.
impl From<Fit<'_>> for Model {
    fn from(mut fit: Fit) -> Self {
        let points = std::mem::replace(&mut fit.neighborhood.prepared.points, Map::zeros(0, 0).into());
        Self::with_points(&fit, points.into_owned())
    }
}
