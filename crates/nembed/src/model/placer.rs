//! Placing new samples on a frozen map.

use std::borrow::Cow;
use std::sync::Arc;

use super::labels::Ballots;
use super::objective::{Descent, Objective};
use super::tree::Tree;
use super::{Model, Transferred};
use crate::affinity::Kernel;
use crate::neighbors::{Index, finite_mean};
use crate::parallel::Parallel;
use crate::prepare::RowTable;
use crate::{
    Csr, Data, Dense, Map, Matrix, Metric, Neighbors, Observer, Progress, Result, Stage, with_threads,
};

/// The most neighbors, over all rows, that are held at a time.
const BATCH_NEIGHBORS: usize = 1 << 22;
/// Rows per task.
const TASK_ROWS: usize = 32;

/// Where new samples lie, and what their neighbors say about them. Each field has one entry per sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    /// The positions.
    pub map: Map,
    /// A sample's mean dissimilarity to its neighbors, divided by theirs to their own: near 1 for a sample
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
pub struct Placer {
    searchable: Searchable,
    rows: RowTable,
    tree: Tree,
    objective: Objective,
    kernel: Kernel,
    /// How many neighbors attract a sample.
    neighbors: usize,
    ballots: Vec<Ballots>,
}

impl Placer {
    /// Builds the search index and the tree of the map.
    pub fn new(model: impl Into<Arc<Model>>, observer: &dyn Observer) -> Result<Self> {
        let model: Arc<Model> = model.into();
        let (method, count) = (model.method(), model.points.rows());
        with_threads(None, || {
            Ok(Self {
                objective: Objective::new(&model)?,
                searchable: Searchable::try_new(Arc::clone(&model), |model| {
                    let common = method.common();
                    Index::new(&model.points, method.metric(), common.search, common.seed, observer)
                })?,
                rows: RowTable::new(&model.points),
                tree: Tree::new(&model.positions, &Progress::new(observer, Stage::Optimize, 0))?,
                kernel: method.kernel(),
                neighbors: method.affinity_neighbors().unwrap_or(count).clamp(1, count),
                ballots: model.labels.iter().map(|labels| Ballots::new(labels, &model.copies)).collect(),
            })
        })
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        self.searchable.borrow_owner()
    }

    /// Places the rows of `data`, whose features are the model's in the model's order (see
    /// [`Model::match_features`]). For [`Metric::Precomputed`], a row holds distances to the training samples.
    pub fn place(&self, data: &Data, observer: &dyn Observer) -> Result<Placement> {
        with_threads(None, || {
            let model = self.model();
            let points = self.to_point_columns(model.pipeline.apply(data, observer)?)?;
            // One more than novelty needs, since a training sample finds itself.
            let k = self.neighbors.max(model.header.novelty_neighbors + 1);
            let mut placed = Placed::new(self.ballots.len());
            let (rows, batch) = (points.rows(), BATCH_NEIGHBORS.div_ceil(k));
            for start in (0..rows).step_by(batch) {
                let part = if rows <= batch {
                    Cow::Borrowed(&points)
                } else {
                    let ids: Vec<u32> = (start as u32..rows.min(start + batch) as u32).collect();
                    Cow::Owned(points.select_rows(&ids))
                };
                let found = self.searchable.with_dependent(|_, index| index.query(&part, k, observer))?;
                let progress = Progress::new(observer, Stage::Optimize, part.rows());
                let tasks = (0..part.rows()).step_by(TASK_ROWS).par_try_map(|first| {
                    let rows = first..part.rows().min(first + TASK_ROWS);
                    progress.advance(rows.len()).map(|()| self.place_rows(&part, &found, rows))
                });
                tasks?.into_iter().for_each(|task| placed.append(task));
            }
            let Placed { coordinates, novelty, labels } = placed;
            Ok(Placement { map: Dense::new(rows, model.dims(), coordinates)?, novelty, labels })
        })
    }

    fn place_rows(&self, points: &Matrix, found: &Neighbors, rows: std::ops::Range<usize>) -> Placed {
        let model = self.model();
        let mut placed = Placed::new(self.ballots.len());
        let mut descent = Descent::new(self.objective, &model.positions, &self.tree);
        let (mut affinities, mut scratch, mut tally) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            let (ids, distances) = found.row(row);
            let touches = model.pipeline.metric() == Metric::Precomputed && distances[0] == 0.0;
            let twin = self.rows.find(&model.points, points, row).or(touches.then_some(ids[0]));
            placed.novelty.push(self.novelty(ids, distances, twin));

            let ids = &ids[..self.neighbors];
            distances[..self.neighbors].clone_into(&mut affinities);
            self.kernel.weigh(&mut affinities, &mut scratch);
            for (ballots, labels) in self.ballots.iter().zip(&mut placed.labels) {
                let (code, confidence) = ballots.vote(ids, &affinities, &mut tally);
                labels.codes.push(code);
                labels.confidence.push(confidence);
            }
            match twin {
                Some(point) => placed.coordinates.extend(model.positions.row(point as usize)),
                None => placed.coordinates.extend(descent.place(ids, normalized(&mut affinities))),
            }
        }
        placed
    }

    /// A training sample is not its own neighbor, so that it scores as a new sample like it would.
    fn novelty(&self, ids: &[u32], distances: &[f32], twin: Option<u32>) -> f32 {
        let model = self.model();
        let others =
            ids.iter().zip(distances).filter(|(id, distance)| Some(**id) != twin && distance.is_finite());
        let nearest = others.take(model.header.novelty_neighbors);
        let own = finite_mean(nearest.clone().map(|(_, &distance)| distance));
        let theirs = finite_mean(nearest.map(|(&id, _)| model.isolation[id as usize]));
        match own / theirs {
            ratio if !ratio.is_nan() => ratio,
            _ if own == 0.0 || twin.is_some() => 1.0,
            _ => f32::INFINITY,
        }
    }

    /// Turns distances to the training rows into distances to the points, of which some rows are copies.
    fn to_point_columns<'a>(&self, rows: Matrix<'a>) -> Result<Matrix<'a>> {
        let model = self.model();
        let (copies, count) = (&model.copies, model.points.rows());
        if model.pipeline.metric() != Metric::Precomputed || count == model.samples() {
            return Ok(rows);
        }
        Ok(match rows {
            Matrix::Dense(dense) => {
                let distance = |row, point: usize| dense.row(row)[copies.first_row[point] as usize];
                Dense::from_fn(dense.rows(), count, distance).into()
            }
            Matrix::Sparse(graph) => {
                let (mut offsets, mut edges) = (vec![0], Vec::new());
                for row in 0..graph.rows() {
                    let mut own: Vec<_> =
                        graph.entries(row).map(|(col, d)| (copies.point_of_row[col], d)).collect();
                    own.sort_by_key(|edge| edge.0);
                    own.dedup_by_key(|edge| edge.0);
                    edges.append(&mut own);
                    offsets.push(edges.len() as u64);
                }
                let (points, distances): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
                Csr::keeping_zeros(count, offsets, points, distances)?.into()
            }
        })
    }
}

/// Scaled to sum to 1. A sample that is infinitely far from every point is drawn to its neighbors evenly.
fn normalized(affinities: &mut [f32]) -> &[f32] {
    let (total, even) = (affinities.iter().sum::<f32>(), 1.0 / affinities.len() as f32);
    affinities.iter_mut().for_each(|affinity| *affinity = if total > 0.0 { *affinity / total } else { even });
    affinities
}

/// The results for some consecutive rows.
struct Placed {
    coordinates: Vec<f32>,
    novelty: Vec<f32>,
    labels: Vec<Transferred>,
}

impl Placed {
    fn new(label_columns: usize) -> Self {
        Self {
            coordinates: Vec::new(),
            novelty: Vec::new(),
            labels: vec![Transferred::default(); label_columns],
        }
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
