//! Search under the metrics that are neither a plain norm nor a product, and so are worked out pair by pair.
//!
//! The exact search measures every pair. The approximate one measures a shortlist, where one can be found quickly
//! that holds a row's neighbors. Else it scans nearby cells if the metric is a norm of dense rows, and
//! is a beam search on a graph if not.

mod beam;
mod formulas;
mod rows;
mod shortlists;
mod sliced;
mod tree;

use std::sync::{Arc, OnceLock};

use self::beam::{Beam, DEGREE, ProximityGraph};
use self::rows::{Probe, Rows};
use self::shortlists::{Proxy, Shortlists};
use super::calibration::{Calibrated, Calibration, efforts, least_effort};
use super::dense::DenseIndex;
use super::neighbors::Neighbors;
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
    graph: OnceLock<ProximityGraph<'a>>,
    plan: Calibrated<Plan<'a>>,
    seed: u64,
}

/// Which points a row is measured against.
#[derive(Clone)]
enum Plan<'a> {
    All,
    /// A list of this length.
    Shortlist(Arc<Shortlists<'a>>, usize),
    /// Those of the cells around its own. Wide rows are read much sooner by the cell than one here and one there.
    Cells(Arc<DenseIndex<'a>>),
    /// Those that a beam of this width meets.
    Beam(usize),
}

impl<'a> PairwiseIndex<'a> {
    /// Whether this search can take `points`.
    pub fn suits(points: &Matrix, metric: Metric) -> bool {
        metric.is_pairwise() || (metric == Metric::Manhattan && matches!(points, Matrix::Dense(_)))
    }

    pub fn new(points: &'a Matrix, metric: Metric, effort: Search, seed: u64) -> Self {
        let rows = Rows::new(points, &all(points.rows()), metric);
        Self { points, rows, effort, graph: OnceLock::new(), plan: Calibrated::new(), seed }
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

    fn calibrate(&self, k: usize, observer: &dyn Observer) -> Result<Plan<'a>> {
        let (count, progress) = (self.rows.len(), &Progress::polling(observer));
        if self.effort == Search::Exact || k >= count || !self.pays(LEAST_APPROXIMATE_COST) {
            return Ok(Plan::All);
        }
        let search = |k| RowSearch { k, seed: self.seed, own: false, progress };
        let exact = |sample: &[u32], k| self.scan(&search(k), &self.points.gather(sample));
        let sample = Calibration::new(&all(count), 1, k, self.seed, exact)?;
        if let Some((shortlists, length)) = self.shortest_list(&sample, k, progress)? {
            return Ok(Plan::Shortlist(shortlists.into(), length));
        }
        match (self.points, self.rows.metric) {
            (Matrix::Dense(dense), metric @ (Metric::Manhattan | Metric::Chebyshev)) => Ok(Plan::Cells(
                DenseIndex::new(dense.view(), metric, self.effort, self.seed, observer)?.into(),
            )),
            _ => self.narrowest_beam(&sample, k, observer),
        }
    }

    /// Whether to spend so many distances a point in place of the exact search.
    fn pays(&self, cost: f64) -> bool {
        self.effort == Search::Approximate || cost < self.rows.scan_cost()
    }

    /// The shortest lists by any proxy that hold the `k` nearest.
    fn shortest_list(
        &self,
        sample: &Calibration,
        k: usize,
        progress: &Progress,
    ) -> Result<Option<(Shortlists<'a>, usize)>> {
        let (lengths, queries, mut best) = (efforts(2 * k), self.points.gather(&sample.points), None);
        let search = RowSearch { k: k + 1, seed: self.seed, own: false, progress };
        for &proxy in Proxy::of(self.rows.metric) {
            let limit = best.as_ref().map_or(self.rows.len(), |&(_, length)| length);
            let shorter = lengths.into_iter().filter(|&length| length < limit && self.pays(length as f64));
            let Some(longest) = shorter.clone().max() else { break };
            let Some(shortlists) = Shortlists::new(self.points, proxy, self.effort, self.seed) else { break };
            let lists = shortlists.exact(&queries, longest + 1, progress)?;
            let trial = |length: usize| {
                let found = self.choose(&search, &queries, &lists.truncated(length + 1)).ok()?;
                Some(sample.outcome_of(&found, |distance| distance))
            };
            best = least_effort(shorter, lengths[2], trial).map(|length| (shortlists, length)).or(best);
        }
        progress.check().map(|()| best)
    }

    /// The narrowest beam that finds the `k` nearest, or else the widest, unless the exact search is quicker than that.
    fn narrowest_beam(&self, sample: &Calibration, k: usize, observer: &dyn Observer) -> Result<Plan<'a>> {
        let (graph, widths, progress) =
            (self.graph(observer)?, efforts(k.max(DEGREE)), Progress::polling(observer));
        let mut plan = Plan::All;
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
            let pays = self.pays(costs.iter().sum::<usize>() as f64 / costs.len() as f64);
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
        match plan {
            Plan::All => self.scan(search, rows),
            Plan::Shortlist(shortlists, length) => {
                self.choose(search, rows, &shortlists.of(queries, length, observer)?)
            }
            Plan::Cells(cells) => cells.nearest(queries, k, observer),
            // A query has no links of its own to start from, so it gets a wider beam.
            Plan::Beam(width) => {
                self.graph(observer)?.search(search, queries, if own { width } else { 2 * width })
            }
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
    fn rows(count: usize, largest: f64, seed: u64) -> Dense<'static> {
        let mut rng = Rng::new(0, 0);
        let axes = Dense::from_fn(100, 8, |_, _| rng.normal());
        Dense::from_rows(count, 100, |row, values| {
            let mut rng = Rng::new(seed, row as u64);
            let latent = [(); 8].map(|()| rng.normal());
            for (col, value) in values.iter_mut().enumerate() {
                let along: f64 = axes.row(col).iter().zip(latent).map(|(a, b)| a * b).sum();
                *value = if col < 4 { largest * rng.normal() } else { along } as f32;
            }
        })
    }

    #[test]
    fn a_small_group_that_differs_in_size_alone_keeps_its_neighbors_by_roots() {
        let mut points = rows(5000, 1.0, 1);
        points.values_mut()[..12 * 100].iter_mut().for_each(|value| *value *= 100.0);
        let points = Matrix::Dense(points);
        let shortlists = Shortlists::new(&points, Proxy::Roots, Search::Auto, 3).unwrap();
        let lists = shortlists.of(None, 11, &Silent).unwrap();
        assert!(lists.indices[..12 * 11].iter().all(|&point| point < 12));
    }

    #[test]
    fn a_beam_finds_the_same_once_its_marks_have_run_out() {
        let points = Matrix::Dense(Dense::from_fn(100, 2, |row, col| (row * (1 + 6 * col) % 101) as f32));
        let index = PairwiseIndex::new(&points, Metric::Canberra, Search::Approximate, 3);
        let mut beam = index.graph(&Silent).unwrap().beam(3);
        let found = Vec::from_iter((0..33_000).map(|turn| Vec::from_iter(beam.search(None, turn % 100))));
        assert!(found.chunks(100).all(|round| round == &found[..100]));
    }

    #[test]
    fn a_proxy_gives_the_shortlist_only_where_that_holds_the_true_neighbors() {
        // Where a proxy's lists pass by their distances alone, they hold fewer of the true neighbors.
        let cases = [
            (Metric::Manhattan, 1.0, Some(Proxy::Euclidean), 0.95),
            (Metric::Chebyshev, 1.0, Some(Proxy::Euclidean), 0.95),
            (Metric::Manhattan, 30.0, None, 0.95),
            (Metric::Canberra, 10.0, Some(Proxy::Roots), 0.85),
            (Metric::Canberra, 1e3, None, 0.95),
            (Metric::Jaccard, 1e3, Some(Proxy::Presence), 0.95),
        ];
        for (metric, largest, expected, least_recall) in cases {
            let least = if metric == Metric::Jaccard { 0.0 } else { f32::MIN };
            let [points, queries] = [(7000, 1), (200, 2)]
                .map(|(count, seed)| Matrix::Dense(rows(count, largest, seed).map(|value| value.max(least))));
            let search = |effort, threads| {
                with_threads(Some(threads), || {
                    let index = PairwiseIndex::new(&points, metric, effort, 3);
                    let found =
                        [index.nearest(None, 10, &Silent)?, index.nearest(Some(&queries), 10, &Silent)?];
                    let proxy = match index.plan.get(10, || Ok(Plan::All))? {
                        Plan::Shortlist(shortlists, _) => Some(shortlists.proxy),
                        _ => None,
                    };
                    Ok::<_, crate::Error>((found, proxy))
                })
                .unwrap()
            };
            let ((found, proxy), truth) = (search(Search::Approximate, 1), search(Search::Exact, 2).0);
            assert_eq!(proxy, expected, "{metric}");
            assert_eq!(found, search(Search::Approximate, 3).0);
            for (found, truth) in found.iter().zip(&truth) {
                let length = |lists: &Neighbors| lists.distances.iter().sum::<f32>();
                assert!(recall(found, truth) > least_recall, "{metric}: {}", recall(found, truth));
                assert!(length(found) < 1.01 * length(truth), "{metric}");
            }
        }
    }
}
