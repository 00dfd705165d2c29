//! The stages in order, from wherever a caller joins them to the map.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::common::KEPT_NEIGHBORS;
use super::fit::Fit;
use super::method::Method;
use super::psne::Psne;
use super::tsne::Tsne;
use super::umap::Umap;
use crate::layout::{Layout, Run};
use crate::samples::Copies;
use crate::search::Isolation;
use crate::space::Preparation;
use crate::{
    Data, Graph, Map, Metric, Neighborhood, Neighbors, Observer, Points, Result, Samples, Stage, Start,
    with_threads,
};

impl Method {
    /// Maps `data`.
    pub fn fit<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Fit<'a>> {
        self.fit_samples(Samples::new(data.view()), observer)
    }

    /// Maps `samples`, whose names and labels pass on to the model.
    pub fn fit_samples<'a>(&self, samples: Samples<'a>, observer: &dyn Observer) -> Result<Fit<'a>> {
        self.fit_by(samples, None, None, observer)
    }

    /// Maps `samples` by the caller's neighbors of each; see [`Neighborhood::from_lists`].
    pub fn fit_with_neighbors<'a>(
        &self,
        samples: Samples<'a>,
        lists: &Neighbors,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        self.fit_by(samples, Some(lists), None, observer)
    }

    /// Maps samples whose values are their affinities to each other, as [`Graph::new`] takes them. Nothing else
    /// decides the positions. Scores and models see an edge as a distance of −ln(its weight / the heaviest).
    pub fn fit_graph(&self, weights: Samples, observer: &dyn Observer) -> Result<Fit<'static>> {
        let density = self.common().density;
        if density.has_effect() || density.is_reported {
            reject!("densmap", "and output_dens need distances, which a graph of affinities lacks");
        }
        let graph = Graph::new(&weights.data.whole()?.to_matrix().to_sparse())?;
        let mut method = self.clone();
        (*method.metric_mut(), method.common_mut().preparation) =
            (Metric::Precomputed, Preparation::default());
        method.check(graph.points())?;
        let points = Points::of_lengths(graph.lengths(), weights.annotations);
        with_threads(method.common().threads, || {
            let mut clock = Clock::new();
            let neighborhood = method.neighborhood(points, observer)?;
            clock.lap(Stage::Neighbors);
            method.finish(neighborhood, Some(method.recipe().adopt_graph(graph)), None, clock, observer)
        })
    }

    /// Maps points whose neighbors are known, so that several fits can share one search.
    pub fn embed<'a>(&self, neighborhood: Neighborhood<'a>, observer: &dyn Observer) -> Result<Fit<'a>> {
        with_threads(self.common().threads, || self.embed_with(neighborhood, None, observer))
    }

    /// As [`Method::embed`], with the caller's graph of the points, on any scale, in place of the method's.
    pub fn embed_graph<'a>(
        &self,
        neighborhood: Neighborhood<'a>,
        graph: Graph,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        with_threads(self.common().threads, || {
            self.embed_with(neighborhood, Some(self.recipe().adopt_graph(graph)), observer)
        })
    }

    /// As [`Method::embed`], with the `graph` of an unsupervised fit by the same affinity, if there is one.
    pub(crate) fn embed_with<'a>(
        &self,
        neighborhood: Neighborhood<'a>,
        graph: Option<Graph>,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        self.finish(neighborhood, graph, None, Clock::new(), observer)
    }

    pub(super) fn fit_by<'a>(
        &self,
        samples: Samples<'a>,
        lists: Option<&Neighbors>,
        existing: Option<&Map>,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        with_threads(self.common().threads, || {
            let mut clock = Clock::new();
            let points = self.points(samples, observer)?;
            clock.lap(Stage::Prepare);
            let neighborhood = match lists {
                Some(lists) => {
                    let k = self.neighbor_count_among(points.count());
                    Neighborhood::from_lists(points, lists, k, self.common().seed, observer)?
                }
                None => self.neighborhood(points, observer)?,
            };
            clock.lap(Stage::Neighbors);
            self.finish(neighborhood, None, existing, clock, observer)
        })
    }

    /// An `existing` map is measured, and takes the place of the descent.
    fn finish<'a>(
        &self,
        Neighborhood { points, neighbors }: Neighborhood<'a>,
        graph: Option<Graph>,
        existing: Option<&Map>,
        mut clock: Clock,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        let method = self.suited_to(&points, observer)?;
        let kept = Cow::Owned(neighbors.truncated(KEPT_NEIGHBORS));
        let isolation = Isolation::new(&neighbors, points.count());
        let graph = match graph {
            Some(graph) => graph,
            None => method.affinities(&points, neighbors, observer)?,
        };
        let graph = method.supervised(graph, &points, observer)?;
        clock.lap(Stage::Affinities);
        let neighborhood = Neighborhood { points, neighbors: kept };
        let points = &neighborhood.points;
        let (start, layout) = if let Some(map) = existing {
            let map = map.gather(&points.copies.first_row);
            let measured =
                Run::new(&graph, &map, &method.objective()?, &method.optimizer())?.stop(observer)?;
            (Start::Given, Layout { map, ..measured })
        } else if points.count() < 2 {
            let start = self.common().start;
            // When every row is the same there is nothing to arrange.
            let (map, zero) =
                (Map::zeros(1, self.common().dims), self.objective()?.is_normalized().then_some(0.0));
            let layout = Layout { map, iterations: 0, history: Vec::new(), loss: zero, partition: zero };
            (if start == Start::Auto { Start::Pca } else { start }, layout)
        } else {
            let (run, start) = method.run(&neighborhood, &graph, observer)?;
            clock.lap(Stage::Start);
            (start, run.complete(&WithCopies { observer, copies: &points.copies })?)
        };
        clock.lap(Stage::Optimize);
        if let Self::Psne(Psne { gamma, .. }) = self
            && *gamma > 0.0
            && existing.is_none()
            && points.count() > 1
            && layout.map.values().iter().all(|&value| value == 0.0)
        {
            observer.notice(&format!("gamma {gamma} removed every axis of the map; use a smaller one"));
        }
        let Layout { map: positions, iterations, history, loss, partition } = layout;
        Ok(Fit {
            map: points.copies.expand(&positions),
            method,
            start,
            iterations,
            loss,
            history,
            partition,
            graph,
            neighborhood,
            timings: clock.laps,
            positions,
            isolation,
        })
    }
}

macro_rules! fits {
    ($($name:ident),*) => {$(
        impl From<$name> for Method {
            fn from(method: $name) -> Self {
                Self::$name(method)
            }
        }

        impl $name {
            /// Maps `data`. [`Method`] has the other ways to fit.
            pub fn fit<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Fit<'a>> {
                Method::from(self.clone()).fit(data, observer)
            }
        }
    )*};
}
fits!(Psne, Tsne, Umap);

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
