//! Placing new samples on a frozen map.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::assessor::{Assessor, BATCH_NEIGHBORS, Findings, Scratch};
use super::attraction;
use super::fitted::Model;
use super::novelty::Visits;
use super::votes::Transferred;
use crate::graph::Affinity;
use crate::layout::place::{FreePoint, FrozenLoss, Tree};
use crate::parallel::{Parallel, once};
use crate::samples::{Labels, RowTable};
use crate::search::{Geometry, Index};
use crate::{Data, Dense, Map, Neighbors, Observer, Points, Progress, Result, Stage, with_threads};

/// The share of ordinary samples that are called novel, unless the caller chooses another.
pub const FALSE_ALARMS: f64 = 0.05;
/// Rows per task. Each takes a whole descent, so tasks are short.
const TASK_ROWS: usize = 32;

/// Where new samples lie, and what their neighbors say about them. Each field has one entry per sample.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The positions.
    pub map: Map,
    /// A sample's mean dissimilarity to its neighbors, over the mean of the same for those neighbors: near 1 for a sample
    /// like the training data, and higher for a novel one.
    pub novelty: Vec<f32>,
    /// Whether the sample seems to be of a kind that the model lacks, by its novelty and by the samples that came with it.
    /// [`Placer::with_false_alarms`] says how often that is wrong.
    pub is_novel: Vec<bool>,
    /// Whether it is one of a group of novel samples that lie together, which false alarms seldom do.
    pub is_in_novel_group: Vec<bool>,
    /// The transferred labels, for each of [`Model::labels`].
    pub labels: Vec<Transferred>,
}

self_cell::self_cell!(
    struct Searchable {
        owner: Arc<Model>,
        #[not_covariant]
        dependent: Index,
    }
);

/// A model that is ready to place any number of chunks, from any number of threads.
///
/// A sample's position, novelty and labels do not depend on the samples that come with it, but those are evidence for
/// [`Placement::is_novel`] and the confidence. Nothing depends on the number of threads. A training sample gets its fitted
/// position. Calls use every core unless they are made inside [`with_threads`].
#[derive(Clone)]
pub struct Placer {
    parts: Arc<Parts>,
    checks_kind: bool,
    false_alarms: f64,
}

struct Parts {
    searchable: Searchable,
    /// How many neighbors attract a sample, and how they are weighed.
    neighbors: usize,
    affinity: Affinity,
    rows: RowTable,
    tree: Tree,
    loss: FrozenLoss,
    assessor: OnceLock<Assessor>,
}

impl Placer {
    /// Builds the search index and the tree of the map.
    pub fn new(model: impl Into<Arc<Model>>, observer: &dyn Observer) -> Result<Self> {
        let model: Arc<Model> = model.into();
        model.check()?;
        let (method, count) = (model.method(), model.points().count());
        with_threads(None, || {
            let parts = Parts {
                neighbors: method.affinity_neighbors_among(count).unwrap_or(count).min(count).max(1),
                affinity: method.affinity(),
                loss: FrozenLoss::new(&method.objective()?, count, model.record.partition)?,
                searchable: Searchable::try_new(Arc::clone(&model), |model| {
                    Index::new(model.points(), model.method().common().search, model.seed(), observer)
                })?,
                assessor: OnceLock::new(),
                rows: RowTable::new(&model.points().matrix, method.metric().compares_sets(), &[]),
                tree: Tree::new(&model.positions, &Progress::polling(observer))?,
            };
            Ok(Self { parts: parts.into(), checks_kind: true, false_alarms: FALSE_ALARMS })
        })
    }

    /// A placer that shares this one's index, and never fails with [`crate::Error::Kind`].
    pub fn any_values(&self) -> Self {
        Self { checks_kind: false, ..self.clone() }
    }

    /// A placer that shares this one's index, and calls at most about this `rate` of ordinary samples novel.
    pub fn with_false_alarms(&self, rate: f64) -> Result<Self> {
        if !(rate > 0.0 && rate < 1.0) {
            reject!(
                "false_alarms",
                "must be a share above 0 and below 1, such as {FALSE_ALARMS}, not {rate}"
            );
        }
        Ok(Self { false_alarms: rate, ..self.clone() })
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        self.parts.searchable.borrow_owner()
    }

    /// Places the rows of `data`, whose features are the model's in the model's order (see
    /// [`Model::match_features`]). For [`crate::Metric::Precomputed`], a row holds distances to the training samples.
    pub fn place(&self, data: &Data, observer: &dyn Observer) -> Result<Placement> {
        self.place_batches(data, None, observer)
    }

    /// As [`Placer::place`], after taking out the effects of the rows' `batches`. A batch of the model's has its
    /// saved effect. Another's is measured on its rows here, whose results therefore depend on each other.
    pub fn place_batches(
        &self,
        data: &Data,
        batches: Option<&Labels>,
        observer: &dyn Observer,
    ) -> Result<Placement> {
        with_threads(None, || {
            let (assessor, points) = (self.assessor(observer)?, self.locate(data, batches, observer)?);
            let mut visits = Visits::new(self.model().points(), &points);
            let (map, findings) =
                self.place_points(data, &points, Some((assessor, &mut visits)), observer)?;
            let verdicts = assessor.verdicts(&points, &findings, &visits, self.false_alarms, observer)?;
            Ok(Placement {
                map,
                is_novel: verdicts.iter().map(|verdict| verdict.is_novel).collect(),
                is_in_novel_group: verdicts.iter().map(|verdict| verdict.is_in_group).collect(),
                labels: findings.labels_given(&verdicts),
                novelty: findings.novelty,
            })
        })
    }

    /// The map of [`Placer::place_batches`] alone, which is quicker.
    pub fn transform(&self, data: &Data, batches: Option<&Labels>, observer: &dyn Observer) -> Result<Map> {
        with_threads(None, || {
            Ok(self.place_points(data, &self.locate(data, batches, observer)?, None, observer)?.0)
        })
    }

    fn locate<'d>(
        &self,
        data: &'d Data,
        batches: Option<&Labels>,
        observer: &dyn Observer,
    ) -> Result<Points<'d>> {
        self.model().points().locate(data, batches, !self.checks_kind, self.model().seed(), observer)
    }

    /// Made outside any lock, so that neither Ctrl-C nor a fork finds a thread waiting for another.
    fn assessor(&self, observer: &dyn Observer) -> Result<&Assessor> {
        once(&self.parts.assessor, || {
            self.parts.searchable.with_dependent(|model, index| {
                Assessor::new(Arc::clone(model), index, self.parts.neighbors, observer)
            })
        })
    }

    /// The positions of `points`, which were made of `data`, and what an assessor finds of each by itself.
    fn place_points(
        &self,
        data: &Data,
        points: &Points,
        assessing: Option<(&Assessor, &mut Visits)>,
        observer: &dyn Observer,
    ) -> Result<(Map, Findings)> {
        let (model, (assessor, mut visits)) = (self.model(), assessing.unzip());
        // One more than a mean is over, since a training sample finds itself.
        let k = self.parts.neighbors.max(model.isolation.neighbors + 1);
        let wide = assessor.map(Assessor::neighbors).filter(|&wide| wide > k);
        let (mut coordinates, mut findings) = (Vec::new(), Findings::new(model.labels().len()));
        let (rows, batch) = (points.count(), BATCH_NEIGHBORS.div_ceil(k + wide.unwrap_or(0)));
        for first in (0..rows).step_by(batch) {
            let part = match rows <= batch {
                true => Cow::Borrowed(points),
                false => {
                    Cow::Owned(points.gather(&Vec::from_iter(first as u32..rows.min(first + batch) as u32)))
                }
            };
            let query = |k| self.parts.searchable.with_dependent(|_, index| index.query(&part, k, observer));
            let (near, wide) = (query(k)?, wide.map(query).transpose()?);
            let wide = wide.as_ref().unwrap_or(&near);
            visits.iter_mut().for_each(|visits| visits.add(wide));
            let batch = Batch { data, first, points: &part, near: &near, wide, assessor };
            let progress = Progress::new(observer, Stage::Optimize, part.count());
            let tasks = (0..part.count()).step_by(TASK_ROWS).par_try_map(|start| {
                let rows = start..part.count().min(start + TASK_ROWS);
                progress.advance(rows.len()).map(|()| self.place_rows(&batch, rows))
            });
            for (placed, found) in tasks? {
                coordinates.extend(placed);
                findings.append(found);
            }
        }
        Ok((Dense::new(rows, model.dims(), coordinates)?, findings))
    }

    fn place_rows(&self, batch: &Batch, rows: Range<usize>) -> (Vec<f32>, Findings) {
        let (model, Parts { rows: table, tree, loss, affinity, .. }) = (self.model(), &*self.parts);
        let (k, mut findings) = (self.parts.neighbors, Findings::new(model.labels().len()));
        let (mut free_point, mut room) = (FreePoint::new(loss, &model.positions, tree), Scratch::default());
        let [mut coordinates, mut weights, mut affinities, mut scratch] = [const { Vec::new() }; 4];
        for row in rows {
            let (ids, distances) = batch.near.row(row);
            let touches = !matches!(model.points().geometry(), Geometry::Features(_)) && distances[0] == 0.0;
            let twin = model.points().find(table, batch.points, row).or(touches.then_some(ids[0]));
            match twin {
                Some(point) => coordinates.extend(model.positions.row(point as usize)),
                None => {
                    distances[..k].clone_into(&mut weights);
                    affinity.weigh(&mut weights, &mut scratch);
                    attraction::weigh(model, affinity, (ids, distances), &weights, &mut affinities);
                    coordinates.extend(free_point.place(&ids[..k], &affinities));
                }
            }
            if let Some(assessor) = batch.assessor {
                let shallowness = model.space().shallowness(batch.data, batch.first + row);
                let neighbors = batch.wide.row(row);
                assessor.assess((batch.points, row), neighbors, twin, shallowness, &mut room, &mut findings);
            }
        }
        (coordinates, findings)
    }
}

/// Consecutive new samples with their neighbors.
struct Batch<'a> {
    /// All the new samples, and the first of these among them.
    data: &'a Data<'a>,
    first: usize,
    points: &'a Points<'a>,
    /// As many neighbors as the position needs, and as many as the assessor does.
    near: &'a Neighbors,
    wide: &'a Neighbors,
    assessor: Option<&'a Assessor>,
}
