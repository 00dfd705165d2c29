//! What a model holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::samples::{Annotations, Copies, Features, Labels, require_one_each};
use crate::search::Isolation;
use crate::space::{Space, Table};
use crate::{Fit, Map, Method, Points, Result, Start};

/// Everything that placing new samples needs, the training points included.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// Clones of a model share them. Of the annotations, they have only those besides the names and labels, which never change.
    pub(super) points: Arc<Points<'static>>,
    pub(super) annotations: Arc<Annotations>,
    /// The map, one row per point.
    pub(super) positions: Map,
    pub(super) isolation: Isolation,
    pub(super) record: Record,
    pub(super) notes: BTreeMap<String, String>,
}

/// How the map was made.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Record {
    pub(super) method: Method,
    pub(super) start: Start,
    pub(super) iterations: usize,
    pub(super) loss: Option<f64>,
    /// Z, the sum of the map's kernel over all ordered pairs, if the loss has one.
    pub(super) partition: Option<f64>,
}

impl Model {
    /// The model of `fit`, with a copy of its points.
    pub fn new(fit: &Fit) -> Self {
        Self::with_points(fit, fit.neighborhood.points.view())
    }

    fn with_points(fit: &Fit, points: Points) -> Self {
        let mut method = fit.method.clone();
        // The first two belong to the run, not to its result, and the space holds the others.
        let common = method.common_mut();
        (common.layout, common.threads, common.preparation.mask, common.preparation.cofactors) =
            Default::default();

        let Fit { start, iterations, loss, partition, .. } = *fit;
        let record = Record { method, start, iterations, loss, partition };
        Self::from_parts(points, fit.positions.clone(), fit.isolation.clone(), record)
    }

    /// The model of `points`, with their annotations and no notes.
    pub(super) fn from_parts(
        mut points: Points,
        positions: Map,
        isolation: Isolation,
        record: Record,
    ) -> Self {
        let Annotations { features, batches, preserved, labels, target, timeline } = &*points.annotations;
        let of_points = Annotations {
            batches: batches.clone(),
            preserved: preserved.clone(),
            target: target.clone(),
            timeline: timeline.clone(),
            ..Annotations::default()
        };
        let annotations =
            Annotations { features: features.clone(), labels: labels.clone(), ..of_points.clone() }.into();
        points.annotations = of_points.into();
        Self {
            points: points.into_owned().into(),
            annotations,
            positions,
            isolation,
            record,
            notes: BTreeMap::new(),
        }
    }

    /// Names the input's features, so that new samples can be matched by name.
    pub fn with_features(mut self, features: Features) -> Result<Self> {
        require_one_each(features.names().len(), "names", self.features(), "features")?;
        self.annotations_mut().features = Some(features);
        Ok(self)
    }

    /// Makes the table that the input came from part of the space, so that new rows are treated alike.
    pub fn with_table(mut self, table: Table) -> Result<Self> {
        table.check(self.features())?;
        Arc::make_mut(&mut Arc::make_mut(&mut self.points).space).table = Some(table);
        Ok(self)
    }

    /// Adds a column of labels, which new samples then take from their neighbors.
    pub fn with_labels(mut self, labels: Labels) -> Result<Self> {
        labels.check(self.samples())?;
        self.annotations_mut().labels.push(labels);
        Ok(self)
    }

    /// Removes every column of labels.
    pub fn without_labels(mut self) -> Self {
        self.annotations_mut().labels.clear();
        self
    }

    /// Records something about the input that the engine does not use, such as how it was read.
    pub fn with_note(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.notes.insert(key.into(), value.into());
        self
    }

    /// The settings as they were used.
    pub fn method(&self) -> &Method {
        &self.record.method
    }

    /// The start that was really used.
    pub fn start(&self) -> Start {
        self.record.start
    }

    /// How many steps the fit took.
    pub fn iterations(&self) -> usize {
        self.record.iterations
    }

    /// The final KL divergence or Hellinger distance; `None` for UMAP.
    pub fn loss(&self) -> Option<f64> {
        self.record.loss
    }

    /// The training map, one row per training sample.
    pub fn map(&self) -> Map {
        self.copies().expand(&self.positions)
    }

    /// The training data as the stages saw it. Its labels and feature names are in [`Model::annotations`].
    pub fn points(&self) -> &Points<'static> {
        &self.points
    }

    /// Which training samples each point stands for.
    pub fn copies(&self) -> &Copies {
        self.points.copies()
    }

    /// The training samples' batches, labels and target, and the features' names.
    pub fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    /// How samples are compared.
    pub fn space(&self) -> &Space {
        self.points.space()
    }

    /// The map's dimension.
    pub fn dims(&self) -> usize {
        self.positions.cols()
    }

    /// How many samples the map was made from.
    pub fn samples(&self) -> usize {
        self.copies().point_of_row.len()
    }

    /// How many features a sample has before preprocessing.
    pub fn features(&self) -> usize {
        self.space().features()
    }

    /// The features' names, if they were given.
    pub fn feature_names(&self) -> Option<&[String]> {
        self.annotations().features.as_ref().map(Features::names)
    }

    /// The training samples' labels.
    pub fn labels(&self) -> &[Labels] {
        &self.annotations().labels
    }

    /// What [`Model::with_note`] recorded.
    pub fn notes(&self) -> &BTreeMap<String, String> {
        &self.notes
    }

    pub(super) fn seed(&self) -> u64 {
        self.method().common().seed
    }

    pub(super) fn annotations_mut(&mut self) -> &mut Annotations {
        Arc::make_mut(&mut self.annotations)
    }

    /// Fails unless the parts agree, as those of a file or of a fit that was tampered with may not.
    pub(super) fn check(&self) -> Result<()> {
        let (count, Annotations { batches, labels, .. }) = (self.points.count(), self.annotations());
        self.points().check()?;
        labels.iter().chain(batches).try_for_each(|labels| labels.check(self.samples()))?;
        self.annotations().target.iter().try_for_each(|target| target.check(self.samples()))?;
        let times = self.annotations().timeline.as_ref().map(|timeline| timeline.times().len());
        ensure!(times.is_none_or(|times| times == self.samples()), "its times do not fit its samples")?;
        self.isolation.check(count)?;
        ensure!(self.positions.rows() == count && self.dims() > 0, "its map does not fit its points")?;
        ensure!(
            self.feature_names().is_none_or(|names| names.len() == self.features()),
            "it lacks feature names",
        )?;
        crate::layout::forces::check_map(&self.positions)?;
        let mut method = self.method().clone();
        ensure!(method.metric() == self.space().metric(), "it names two metrics")?;
        // A given layout is not saved.
        method.common_mut().start = Start::Pca;
        method.check(self.samples())
    }
}

/// As [`Model::new`], but points that the fit owns are moved instead of copied.
impl From<Fit<'_>> for Model {
    fn from(mut fit: Fit) -> Self {
        fit.graph = crate::Graph::empty(0);
        let matrix = std::mem::replace(&mut fit.neighborhood.points.matrix, Map::zeros(0, 0).into());
        let counts = fit.neighborhood.points.counts.take();
        let points = Points { matrix, counts, ..fit.neighborhood.points.view() };
        Self::with_points(&fit, points)
    }
}
