//! Search under the metrics that are neither a plain norm nor a product, and so are worked out pair by pair.
//!
//! The exact search measures every pair. The approximate one is a beam search on a graph, of a calibrated width.

mod beam;
mod formulas;
mod rows;
mod sliced;
mod tree;

use self::beam::{DEGREE, ProximityGraph};
use self::rows::{Probe, Rows};
use super::calibration::{Calibrated, Calibration, Outcome, least_effort};
use super::neighbors::Neighbors;
use super::searcher::{RowSearch, Search, Searcher, all};
use crate::parallel::Parallel;
use crate::{Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// Making the graph and searching it take at least about this many distances a point.
const LEAST_GRAPH_COST: f64 = 2048.0;
/// A beam this wide costs several times as much as the graph did, so from here on a lower recall will do.
const USUAL_WIDTH: usize = 16 * DEGREE;

pub(super) struct PairwiseIndex<'a> {
    rows: Rows<'a>,
    effort: Search,
    /// `None` for the exact search.
    graph: Option<ProximityGraph>,
    /// The width of the beam; `None` where the exact search is quicker after all.
    width: Calibrated<Option<usize>>,
    seed: u64,
}

impl<'a> PairwiseIndex<'a> {
    pub fn new(
        points: &'a Matrix,
        metric: Metric,
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let rows = Rows::new(points, metric);
        let is_exact =
            effort == Search::Exact || (effort == Search::Auto && rows.scan_cost() <= LEAST_GRAPH_COST);
        let graph = if is_exact { None } else { Some(ProximityGraph::new(&rows, seed, observer)?) };
        Ok(Self { rows, effort, graph, width: Calibrated::new(), seed })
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

    fn calibrate(&self, graph: &ProximityGraph, k: usize, observer: &dyn Observer) -> Result<Option<usize>> {
        let (rows, progress) = (&self.rows, &Progress::polling(observer));
        let sample = Calibration::new(&all(rows.len()), 1, k, self.seed, |sample, k| {
            self.scan(&RowSearch { k, seed: self.seed, own: false, progress }, &rows.matrix.gather(sample))
        })?;
        let wider = |&width: &usize| (width < rows.len()).then_some(width * 3 / 2);
        let widths = std::iter::successors(Some(k.max(DEGREE)), wider);
        let width = least_effort(widths, USUAL_WIDTH, |width| {
            let trials = sample.points.iter().enumerate().par_try_map_init(
                || graph.beam(rows, width),
                |beam, (place, &point)| {
                    let found = Vec::from_iter(beam.search(None, point).take(k).map(|found| found.1));
                    // Ties are common, so any point within the true radius counts.
                    let hits = found.iter().filter(|&&distance| distance <= sample.radius(place)).count();
                    let excess =
                        sample.excess(place, found.into_iter().map(f64::from).sum(), |distance| distance);
                    progress.check().map(|()| [hits as f64 / k as f64, excess, beam.measured as f64])
                },
            );
            let trials = trials.ok()?;
            let [recall, excess, cost] = [0, 1, 2]
                .map(|part| trials.iter().map(|trial| trial[part]).sum::<f64>() / trials.len() as f64);
            (self.effort == Search::Approximate || cost <= rows.scan_cost())
                .then_some(Outcome { recall, excess })
        });
        progress.check().map(|()| width)
    }
}

impl Searcher for PairwiseIndex<'_> {
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let (count, own) = (queries.map_or(self.rows.len(), Matrix::rows), queries.is_none());
        let width = match &self.graph {
            Some(graph) if k < self.rows.len() => self.width.get(k, || self.calibrate(graph, k, observer))?,
            _ => None,
        };
        let progress = &Progress::new(observer, Stage::Neighbors, count);
        let search = RowSearch { k, seed: self.seed, own, progress };
        match self.graph.as_ref().zip(width) {
            // A query has no links of its own to start from, so it gets a wider beam.
            Some((graph, width)) => {
                graph.search(&search, &self.rows, queries, if own { width } else { 2 * width })
            }
            None => self.scan(&search, queries.unwrap_or(self.rows.matrix)),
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
