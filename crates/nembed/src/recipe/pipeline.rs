//! The stages in order: prepare, neighbors, affinities, start, optimize.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::{Fit, Method, Neighborhood};
use crate::init::{self, Source, Start};
use crate::neighbors::{Index, Isolation, Search};
use crate::optimize::{Anchor, Optimized};
use crate::prepare::{Copies, Prepared, prepare};
use crate::{Csr, Data, Error, Map, Neighbors, Observer, Result, Stage, affinity, memory, with_threads};

/// How many neighbors of each point a fit keeps, for scores.
const KEPT_NEIGHBORS: usize = 15;

impl Method {
    /// How many neighbors [`Method::embed`] would like its neighborhood to have.
    pub fn neighbor_count(&self) -> usize {
        self.affinity_neighbors().unwrap_or(0).max(KEPT_NEIGHBORS)
    }

    /// Maps `data`.
    pub fn fit<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Fit<'a>> {
        let common = self.common();
        self.fit_by(data, observer, |prepared| {
            Neighborhood::new(prepared, self.neighbor_count(), common.search, common.seed, observer)
        })
    }

    /// Maps `data` by the caller's neighbors of its rows; see [`Neighborhood::from_lists`].
    pub fn fit_with_neighbors<'a>(
        &self,
        data: &'a Data,
        lists: &Neighbors,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        self.fit_by(data, observer, |prepared| {
            Neighborhood::from_lists(prepared, lists, self.neighbor_count(), self.common().seed, observer)
        })
    }

    fn fit_by<'a>(
        &self,
        data: &'a Data,
        observer: &dyn Observer,
        search: impl FnOnce(Prepared<'a>) -> Result<Neighborhood<'a>> + Send,
    ) -> Result<Fit<'a>> {
        self.check(data.rows())?;
        let common = self.common();
        with_threads(common.threads, || {
            let mut clock = Clock::new();
            let prepared = prepare(data, &common.preparation, self.metric(), common.seed, observer)?;
            clock.lap(Stage::Prepare);
            self.require_memory(&prepared)?;
            let neighborhood = search(prepared)?;
            clock.lap(Stage::Neighbors);
            self.finish(neighborhood, clock, observer)
        })
    }

    /// Maps points whose neighbors are known, so that several fits can share one search.
    pub fn embed<'a>(&self, neighborhood: Neighborhood<'a>, observer: &dyn Observer) -> Result<Fit<'a>> {
        let prepared = &neighborhood.prepared;
        self.check(prepared.copies.point_of_row.len())?;
        self.require_memory(prepared)?;
        let (points, neighbors) = (prepared.points.rows(), &neighborhood.neighbors);
        let needed = self.affinity_neighbors().unwrap_or(1).min(points.saturating_sub(1));
        if prepared.metric != self.metric()
            || neighbors.k < needed
            || neighbors.indices.len() != points * neighbors.k
        {
            return Err(Error::Input(format!(
                "{} needs {needed} neighbors of each point by the {} metric",
                self.name(),
                self.metric()
            )));
        }
        with_threads(self.common().threads, || self.finish(neighborhood, Clock::new(), observer))
    }

    /// An edge is held as a neighbor or in the packed graph, and in up to two directions in the graph.
    fn require_memory(&self, prepared: &Prepared) -> Result<()> {
        let points = prepared.points.rows();
        let (bytes_per_point, remedy) = match (self.affinity_neighbors(), self) {
            (Some(k), _) => {
                (24.0 * k.min(points) as f64, "use fewer neighbors, or fit on a sample and place the rest")
            }
            (None, Self::Psne(psne)) if psne.published => {
                (16.0 * points as f64, "use the default p-SNE in perplexity mode, which is sparse")
            }
            (None, Self::Psne(_)) => {
                (16.0 * points as f64, "use perplexity mode (s_mode \"perplexity\"), which is sparse")
            }
            (None, _) => (16.0 * points as f64, "use the automatic method, which is sparse"),
        };
        let need = points as f64 * (bytes_per_point + 64.0 * self.common().dims as f64)
            + 8.0 * prepared.points.values().len() as f64;
        let pairs = if self.affinity_neighbors().is_none() { " over all pairs" } else { "" };
        memory::require(need, format!("{}{pairs} of {points} samples", self.name()), remedy)
    }

    fn finish<'a>(
        &self,
        neighborhood: Neighborhood<'a>,
        mut clock: Clock,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        let Neighborhood { prepared, neighbors } = neighborhood;
        let kept = Cow::Owned(neighbors.truncated(KEPT_NEIGHBORS));
        let isolation = Isolation::new(&neighbors, prepared.points.rows());
        let mut method = self.clone();
        let (graph, start, optimized) = if prepared.points.rows() < 2 {
            method.recipe_mut().resolve(2, &crate::Silent)?;
            (Csr::from_dense(&Map::zeros(1, 1)), self.common().start, self.single_point())
        } else {
            method.recipe_mut().resolve(prepared.points.rows(), observer)?;
            let graph = method.affinities(&prepared, neighbors, observer)?;
            clock.lap(Stage::Affinities);
            let (start, optimized) = method.lay_out(&prepared, &graph, &mut clock, observer)?;
            (graph, start, optimized)
        };
        Ok(Fit {
            map: prepared.copies.expand(&optimized.map),
            method,
            start,
            iterations: optimized.iterations,
            divergence: optimized.divergence,
            history: optimized.history,
            partition: optimized.partition,
            graph,
            neighborhood: Neighborhood { prepared, neighbors: kept },
            isolation,
            timings: clock.laps,
        })
    }

    /// When every row is the same there is nothing to arrange.
    fn single_point(&self) -> Optimized {
        let zero = (!matches!(self, Self::Umap(_))).then_some(0.0);
        Optimized {
            map: Map::zeros(1, self.common().dims),
            iterations: 0,
            history: Vec::new(),
            divergence: zero,
            partition: zero,
        }
    }

    fn affinities(
        &self,
        prepared: &Prepared,
        neighbors: Cow<Neighbors>,
        observer: &dyn Observer,
    ) -> Result<Csr<'static>> {
        match self.affinity_neighbors() {
            Some(k) if k < neighbors.k => {
                let needed = neighbors.truncated(k);
                drop(neighbors);
                affinity::from_neighbors(needed, &self.kernel(), observer)
            }
            Some(_) => affinity::from_neighbors(neighbors.into_owned(), &self.kernel(), observer),
            None => {
                let index = Index::new(
                    &prepared.points,
                    prepared.metric,
                    Search::Exact,
                    self.common().seed,
                    observer,
                )?;
                let table = index
                    .dissimilarities(&(0..prepared.points.rows() as u32).collect::<Vec<_>>(), observer)?;
                affinity::from_all_pairs(table, &self.kernel(), observer)
            }
        }
    }

    fn lay_out(
        &self,
        prepared: &Prepared,
        graph: &Csr,
        clock: &mut Clock,
        observer: &dyn Observer,
    ) -> Result<(Start, Optimized)> {
        let (common, recipe) = (self.common(), self.recipe());
        let source = Source { points: &prepared.points, metric: prepared.metric, graph };
        let layout = |start| init::layout(start, &source, common.dims, common.seed, observer);
        let (start, used) = match (&common.layout, common.start) {
            (Some(given), Start::Given) => {
                (recipe.adopt(given.select_rows(&prepared.copies.first_row)), Start::Given)
            }
            (_, start) => {
                layout(start).map(|(unit, used)| (unit.map(|value| value * recipe.start_size()), used))?
            }
        };
        let reference = match used {
            _ if common.global_strength == 0.0 => None,
            Start::Pca => Some(start.clone()),
            _ => Some(layout(Start::Pca)?.0),
        };
        clock.lap(Stage::Start);
        let anchor = reference.as_ref().map(|layout| Anchor { layout, strength: common.global_strength });
        let optimized =
            recipe.optimize(graph, &start, anchor, &WithCopies { observer, copies: &prepared.copies })?;
        clock.lap(Stage::Optimize);
        Ok((used, optimized))
    }
}

struct Clock {
    last: Instant,
    laps: Vec<(Stage, Duration)>,
}

impl Clock {
    fn new() -> Self {
        Self { last: Instant::now(), laps: Vec::new() }
    }

    fn lap(&mut self, stage: Stage) {
        let now = Instant::now();
        self.laps.push((stage, now - std::mem::replace(&mut self.last, now)));
    }
}

/// Gives the caller's observer one row per input row.
struct WithCopies<'a> {
    observer: &'a dyn Observer,
    copies: &'a Copies,
}

impl Observer for WithCopies<'_> {
    fn progress(&self, stage: Stage, done: u64, total: u64) {
        self.observer.progress(stage, done, total);
    }

    fn notice(&self, message: &str) {
        self.observer.notice(message);
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }

    fn snapshot_interval(&self) -> Option<usize> {
        self.observer.snapshot_interval()
    }

    fn snapshot(&self, iteration: usize, map: &Map) -> ControlFlow<()> {
        self.observer.snapshot(iteration, &self.copies.expand(map))
    }
}
