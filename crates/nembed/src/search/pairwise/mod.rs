//! Search under the metrics that are neither a plain norm nor a product, and so are worked out pair by pair.
//!
//! The exact search measures every pair. The approximate one measures a row's Euclidean neighbors, where rounded rows
//! find those quickly and they hold its own. Else it is a beam search on a graph.

mod beam;
mod formulas;
mod rows;
mod sliced;
mod tree;

use std::sync::OnceLock;

use self::beam::{Beam, DEGREE, ProximityGraph};
use self::rows::{Probe, Rows};
use super::calibration::{Calibrated, Calibration, least_effort};
use super::neighbors::Neighbors;
use super::quantized::QuantizedIndex;
use super::searcher::{RowSearch, Search, Searcher, all};
use super::select::List;
use crate::parallel::{Parallel, once};
use crate::{Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// An approximate search takes at least as long as about this many distances a point.
const LEAST_APPROXIMATE_COST: f64 = 2048.0;

pub(super) struct PairwiseIndex<'a> {
    points: &'a Matrix<'a>,
    rows: Rows<'a>,
    effort: Search,
    euclidean: Option<QuantizedIndex<'a>>,
    graph: OnceLock<ProximityGraph<'a>>,
    plan: Calibrated<Plan>,
    seed: u64,
}

/// Which points a row is measured against.
#[derive(Clone, Copy)]
enum Plan {
    All,
    /// So many of its Euclidean neighbors.
    Shortlist(usize),
    /// Those that a beam of this width meets.
    Beam(usize),
}

/// The efforts to try, from the `least` to five times that. The limit keeps the time linear. The third is the usual one.
fn efforts(least: usize) -> [usize; 5] {
    [16, 24, 36, 54, 81].map(|sixteenths| least * sixteenths / 16)
}

impl<'a> PairwiseIndex<'a> {
    /// Whether this search can take `points`.
    pub fn suits(points: &Matrix, metric: Metric) -> bool {
        metric.is_pairwise() || (metric == Metric::Manhattan && matches!(points, Matrix::Dense(_)))
    }

    pub fn new(points: &'a Matrix, metric: Metric, effort: Search, seed: u64) -> Self {
        let euclidean = match points {
            Matrix::Dense(dense) if QuantizedIndex::suits(dense, Metric::Euclidean) => {
                Some(QuantizedIndex::new(dense.view(), Metric::Euclidean, effort, seed))
            }
            _ => None,
        };
        let rows = Rows::new(points, &all(points.rows()), metric);
        Self { points, rows, effort, euclidean, graph: OnceLock::new(), plan: Calibrated::new(), seed }
    }

    fn graph(&self, observer: &dyn Observer) -> Result<&ProximityGraph<'a>> {
        once(&self.graph, || ProximityGraph::new(self.points, &self.rows, self.seed, observer))
    }

    /// The exact search.
    fn scan(&self, search: &RowSearch, queries: &Matrix) -> Result<Neighbors> {
        let (sliced, points) = (self.rows.sliced(), all(self.rows.len()));
        search.run(
            &[all(queries.rows())],
            || self.rows.probe(),
            |probe, _, rows, lists| {
                let mut sets = Vec::new();
                for (&row, nearest) in rows.iter().zip(lists) {
                    probe.move_to(queries, row as usize);
                    match probe.set() {
                        Some(features) => sets.push(sliced::Query { features, nearest }),
                        None => _ = nearest.offer_all(probe.distances(&points)),
                    }
                    search.progress.check()?;
                }
                sliced.map_or(Ok(()), |sliced| sliced.scan(&mut sets, search.progress))
            },
        )
    }

    /// The nearest of each query's `shortlist`.
    fn choose(&self, search: &RowSearch, queries: &Matrix, shortlists: &Neighbors) -> Result<Neighbors> {
        search.run(
            &[all(queries.rows())],
            || self.rows.probe(),
            |probe, _, rows, lists| {
                for (&row, nearest) in rows.iter().zip(lists) {
                    probe.move_to(queries, row as usize);
                    let points = shortlists.row(row as usize).0;
                    points
                        .iter()
                        .zip(probe.distances(points))
                        .for_each(|(&point, &distance)| nearest.offer(distance, point));
                }
                Ok(())
            },
        )
    }

    fn calibrate(&self, k: usize, observer: &dyn Observer) -> Result<Plan> {
        let (count, progress) = (self.rows.len(), &Progress::polling(observer));
        let is_cheap = |cost: f64| self.effort == Search::Approximate || cost < self.rows.scan_cost();
        if self.effort == Search::Exact || k >= count || !is_cheap(LEAST_APPROXIMATE_COST) {
            return Ok(Plan::All);
        }
        let search = |k| RowSearch { k, seed: self.seed, own: false, progress };
        let exact = |sample: &[u32], k| self.scan(&search(k), &self.points.gather(sample));
        let sample = Calibration::new(&all(count), 1, k, self.seed, exact)?;

        let lengths = efforts(2 * k);
        if let Some(euclidean) = self.euclidean.as_ref().filter(|_| lengths[4] < count) {
            let queries = self.points.gather(&sample.points);
            let longest = euclidean.exact(&queries.to_dense(), lengths[4] + 1, progress)?;
            let trial = |length: usize| {
                let found = self.choose(&search(k + 1), &queries, &longest.truncated(length + 1)).ok()?;
                Some(sample.outcome_of(&found, |distance| distance))
            };
            if let Some(length) = least_effort(lengths.into_iter(), lengths[2], trial) {
                return Ok(Plan::Shortlist(length));
            }
        }

        let (graph, widths, mut plan) = (self.graph(observer)?, efforts(k.max(DEGREE)), Plan::All);
        least_effort(widths.into_iter(), widths[2], |width| {
            let mut found = Neighbors::zeros(sample.points.len(), k + 1);
            let search = |beam: &mut Beam, ((_, distances), &point): (List, &u32)| {
                distances[1..]
                    .iter_mut()
                    .zip(beam.search(None, point))
                    .for_each(|(out, found)| *out = found.1);
                progress.check().map(|()| beam.measured)
            };
            let costs =
                found.lists_mut().zip(&sample.points).par_try_map_init(|| graph.beam(width), search).ok()?;
            let pays = is_cheap(costs.iter().sum::<usize>() as f64 / costs.len() as f64);
            plan = if pays { Plan::Beam(width) } else { Plan::All };
            pays.then(|| sample.outcome_of(&found, |distance| distance))
        });
        progress.check().map(|()| plan)
    }
}

impl Searcher for PairwiseIndex<'_> {
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let (plan, own) = (self.plan.get(k, || self.calibrate(k, observer))?, queries.is_none());
        let rows = queries.unwrap_or(self.points);
        let progress = &Progress::new(observer, Stage::Neighbors, rows.rows());
        let search = &RowSearch { k, seed: self.seed, own, progress };
        match (plan, &self.euclidean) {
            (Plan::Shortlist(length), Some(euclidean)) => {
                self.choose(search, rows, &euclidean.nearest(queries, length, observer)?)
            }
            // A query has no links of its own to start from, so it gets a wider beam.
            (Plan::Beam(width), _) => {
                self.graph(observer)?.search(search, queries, if own { width } else { 2 * width })
            }
            _ => self.scan(search, rows),
        }
    }

    fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        let (progress, points) =
            (Progress::new(observer, Stage::Neighbors, rows.len()), all(self.rows.len()));
        let mut table = Dense::zeros(rows.len(), points.len());
        let measure = |probe: &mut Probe, (distances, &point): (&mut [f32], &u32)| {
            probe.move_to_point(point);
            distances.copy_from_slice(probe.distances(&points));
            progress.advance(1)
        };
        table
            .values_mut()
            .chunks_mut(points.len())
            .zip(rows)
            .par_try_for_each_init(|| self.rows.probe(), measure)?;
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;
    use crate::search::tests::recall;
    use crate::{Silent, with_threads};

    /// Rows along eight directions. A few features are far larger than the others, which only a norm notices.
    fn rows(count: usize, largest: f64, seed: u64) -> Matrix<'static> {
        let mut rng = Rng::new(0, 0);
        let axes = Dense::from_fn(100, 8, |_, _| rng.normal());
        Matrix::Dense(Dense::from_rows(count, 100, |row, values| {
            let mut rng = Rng::new(seed, row as u64);
            let latent = [(); 8].map(|()| rng.normal());
            for (col, value) in values.iter_mut().enumerate() {
                let along: f64 = axes.row(col).iter().zip(latent).map(|(a, b)| a * b).sum();
                *value = if col < 4 { largest * rng.normal() } else { along } as f32;
            }
        }))
    }

    #[test]
    fn euclidean_neighbors_are_the_shortlist_only_where_they_hold_the_true_ones() {
        for (metric, largest, is_listed) in [(Metric::Manhattan, 1.0, true), (Metric::Canberra, 1e3, false)] {
            let (points, queries) = (rows(7000, largest, 1), rows(200, largest, 2));
            let search = |effort, threads| {
                with_threads(Some(threads), || {
                    let index = PairwiseIndex::new(&points, metric, effort, 3);
                    let found =
                        [index.nearest(None, 10, &Silent)?, index.nearest(Some(&queries), 10, &Silent)?];
                    Ok::<_, crate::Error>((found, index.calibrate(10, &Silent)?))
                })
                .unwrap()
            };
            let ((found, plan), truth) = (search(Search::Auto, 1), search(Search::Exact, 2).0);
            assert!(
                matches!((plan, is_listed), (Plan::Shortlist(_), true) | (Plan::Beam(_), false)),
                "{metric}"
            );
            assert_eq!(found, search(Search::Auto, 3).0);
            for (found, truth) in found.iter().zip(&truth) {
                assert!(recall(found, truth) > 0.95, "{metric}: {}", recall(found, truth));
            }
        }
    }
}
