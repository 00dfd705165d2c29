//! Placing new samples on a frozen map.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::attraction;
use super::fitted::Model;
use super::novelty::{FEWEST_NEIGHBORS, Novelty, off_axes};
use super::votes::{Ballots, Transferred, counted, twin_first};
use crate::graph::Affinity;
use crate::layout::place::{FreePoint, FrozenLoss, Tree};
use crate::parallel::{Parallel, once};
use crate::samples::{Labels, RowTable};
use crate::search::{Geometry, Index, Isolation};
use crate::{Data, Dense, Map, Neighbors, Observer, Points, Progress, Result, Stage, with_threads};

/// The most neighbors, over all rows, that are held at a time. They take 32 MB.
const BATCH_NEIGHBORS: usize = 1 << 22;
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
/// A sample's result does not depend on the samples that come with it, or on the number of threads. A
/// training sample gets its fitted position. Calls use every core unless they are made inside
/// [`with_threads`].
#[derive(Clone)]
pub struct Placer {
    parts: Arc<Parts>,
    checks_kind: bool,
}

struct Parts {
    searchable: Searchable,
    /// How many neighbors attract a sample, how they are weighed, and on how many its novelty is measured.
    neighbors: usize,
    affinity: Affinity,
    novelty_neighbors: usize,
    rows: RowTable,
    tree: Tree,
    loss: FrozenLoss,
    ballots: Vec<Ballots>,
    /// How many samples each point stands for.
    copies: Vec<u32>,
    novelty: OnceLock<Novelty>,
}

impl Placer {
    /// Builds the search index and the tree of the map.
    pub fn new(model: impl Into<Arc<Model>>, observer: &dyn Observer) -> Result<Self> {
        let model: Arc<Model> = model.into();
        model.check()?;
        let (method, count) = (model.method(), model.points().count());
        with_threads(None, || {
            let parts = Parts {
                neighbors: method.affinity_neighbors().unwrap_or(count).min(count).max(1),
                affinity: method.affinity(),
                novelty_neighbors: Isolation::reach(method.neighbor_count().max(FEWEST_NEIGHBORS), count),
                loss: FrozenLoss::new(&method.objective()?, count, model.record.partition)?,
                searchable: Searchable::try_new(Arc::clone(&model), |model| {
                    Index::new(model.points(), model.method().common().search, model.seed(), observer)
                })?,
                copies: model.copies().counts(),
                novelty: OnceLock::new(),
                rows: RowTable::new(&model.points().matrix, &[]),
                tree: Tree::new(&model.positions, &Progress::polling(observer))?,
                ballots: model.labels().iter().map(|labels| Ballots::new(labels, model.copies())).collect(),
            };
            Ok(Self { parts: parts.into(), checks_kind: true })
        })
    }

    /// A placer that shares this one's index, and never fails with [`crate::Error::Kind`].
    pub fn any_values(&self) -> Self {
        Self { checks_kind: false, ..self.clone() }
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
        with_threads(None, || self.place_with(data, batches, Some(self.novelty(observer)?), observer))
    }

    /// The map of [`Placer::place_batches`] alone. For UMAP this is quicker, since it needs fewer neighbors than novelty does.
    pub fn transform(&self, data: &Data, batches: Option<&Labels>, observer: &dyn Observer) -> Result<Map> {
        with_threads(None, || Ok(self.place_with(data, batches, None, observer)?.map))
    }

    /// Measured outside any lock, so that neither Ctrl-C nor a fork finds a thread waiting for another.
    fn novelty(&self, observer: &dyn Observer) -> Result<&Novelty> {
        once(&self.parts.novelty, || {
            self.parts.searchable.with_dependent(|model, index| {
                Novelty::new(model.points(), index, &model.isolation, self.parts.novelty_neighbors, observer)
            })
        })
    }

    fn place_with(
        &self,
        data: &Data,
        batches: Option<&Labels>,
        novelty: Option<&Novelty>,
        observer: &dyn Observer,
    ) -> Result<Placement> {
        let model = self.model();
        let points = model.points().locate(data, batches, !self.checks_kind, model.seed(), observer)?;
        // One more than a mean is over, since a training sample finds itself.
        let k = self.parts.neighbors.max(model.isolation.neighbors + 1);
        let wide = novelty.map(|_| self.parts.novelty_neighbors + 1).filter(|&wide| wide > k);
        let mut placed = Placed::new(self.parts.ballots.len());
        let (rows, batch) = (points.count(), BATCH_NEIGHBORS.div_ceil(k + wide.unwrap_or(0)));
        for first in (0..rows).step_by(batch) {
            let part = match rows <= batch {
                true => Cow::Borrowed(&points),
                false => {
                    Cow::Owned(points.gather(&Vec::from_iter(first as u32..rows.min(first + batch) as u32)))
                }
            };
            let query = |k| self.parts.searchable.with_dependent(|_, index| index.query(&part, k, observer));
            let (near, wide) = (query(k)?, wide.map(query).transpose()?);
            let batch = Batch {
                data,
                first,
                points: &part,
                near: &near,
                wide: wide.as_ref().unwrap_or(&near),
                novelty,
            };
            let progress = Progress::new(observer, Stage::Optimize, part.count());
            let tasks = (0..part.count()).step_by(TASK_ROWS).par_try_map(|start| {
                let rows = start..part.count().min(start + TASK_ROWS);
                progress.advance(rows.len()).map(|()| self.place_rows(&batch, rows))
            });
            tasks?.into_iter().for_each(|task| placed.append(task));
        }
        let Placed { coordinates, novelty, labels } = placed;
        Ok(Placement { map: Dense::new(rows, model.dims(), coordinates)?, novelty, labels })
    }

    fn place_rows(&self, batch: &Batch, rows: Range<usize>) -> Placed {
        let (model, Parts { rows: table, tree, loss, ballots, copies, .. }) = (self.model(), &*self.parts);
        let (k, mut placed) = (self.parts.neighbors, Placed::new(ballots.len()));
        let mut free_point = FreePoint::new(loss, &model.positions, tree);
        let [mut weights, mut affinities, mut scratch, mut tally] = [const { Vec::new() }; 4];
        for row in rows {
            let (ids, distances) = batch.near.row(row);
            let touches = !matches!(model.points().geometry(), Geometry::Features(_)) && distances[0] == 0.0;
            let twin = model.points().find(table, batch.points, row).or(touches.then_some(ids[0]));
            distances[..k].clone_into(&mut weights);
            self.parts.affinity.weigh(&mut weights, &mut scratch);
            match twin {
                Some(point) => placed.coordinates.extend(model.positions.row(point as usize)),
                None => {
                    attraction::weigh(
                        model,
                        &self.parts.affinity,
                        (ids, distances),
                        &weights,
                        &mut affinities,
                    );
                    placed.coordinates.extend(free_point.place(&ids[..k], &affinities));
                }
            }

            let Some(scale) = batch.novelty else { continue };
            let shallowness =
                model.space().shallowness(batch.data, batch.first + row).filter(|_| twin.is_none());
            let off_axes = off_axes(model.points(), batch.wide.row(row).0, batch.points, row);
            let novelty =
                (scale.of(batch.wide.row(row), twin, copies) * off_axes).max(shallowness.unwrap_or(0.0));
            placed.novelty.push(novelty);
            let nearest = twin_first(ids.iter().copied().zip(distances.iter().copied()), twin);
            let voters: Vec<u32> = nearest.map(|(id, _)| id).take(k).collect();
            let times = counted(voters.iter().map(|&id| copies[id as usize]), k);
            weights.iter_mut().zip(times).for_each(|(weight, times)| *weight *= times as f32);
            for (ballots, labels) in ballots.iter().zip(&mut placed.labels) {
                let (code, share) = ballots.vote(&voters, &weights, &mut tally);
                labels.codes.push(code);
                labels.confidence.push(share * scale.trust(novelty));
            }
        }
        placed
    }
}

/// Consecutive new samples with their neighbors.
struct Batch<'a> {
    /// All the new samples, and the first of these among them.
    data: &'a Data<'a>,
    first: usize,
    points: &'a Points<'a>,
    /// As many neighbors as the position needs, and as many as the novelty does.
    near: &'a Neighbors,
    wide: &'a Neighbors,
    novelty: Option<&'a Novelty>,
}

/// The results for some consecutive rows.
#[derive(Default)]
struct Placed {
    coordinates: Vec<f32>,
    novelty: Vec<f32>,
    labels: Vec<Transferred>,
}

impl Placed {
    fn new(label_columns: usize) -> Self {
        Self { labels: vec![Transferred::default(); label_columns], ..Self::default() }
    }

    fn append(&mut self, other: Self) {
        self.coordinates.extend(other.coordinates);
        self.novelty.extend(other.novelty);
        for (own, other) in self.labels.iter_mut().zip(other.labels) {
            own.codes.extend(other.codes);
            own.confidence.extend(other.confidence);
        }
    }
}
