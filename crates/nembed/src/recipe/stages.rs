//! Each stage of a method by itself. They run on the thread pool that they are called in.

use std::borrow::Cow;

use super::common::KEPT_NEIGHBORS;
use super::estimate::Done;
use super::method::Method;
use super::radii::density_target;
use super::regions::regions;
use crate::graph::Supervision;
use crate::layout::Run;
use crate::objective::Penalty;
use crate::search::{Index, Search};
use crate::space::Size;
use crate::{Graph, Neighborhood, Neighbors, Observer, Points, Result, Samples, Silent, Start, start};

impl Method {
    /// The most neighbors that [`Method::neighborhood`] looks for.
    pub fn neighbor_count(&self) -> usize {
        self.affinity_neighbors().unwrap_or(0).max(KEPT_NEIGHBORS)
    }

    /// How many it looks for among so many `points`.
    pub(crate) fn neighbor_count_among(&self, points: usize) -> usize {
        self.affinity_neighbors_among(points).unwrap_or(0).max(KEPT_NEIGHBORS)
    }

    /// The distinct `samples` in the method's space, which is learned from them.
    pub fn points<'a>(&self, mut samples: Samples<'a>, observer: &dyn Observer) -> Result<Points<'a>> {
        let common = self.common();
        self.check(samples.data.rows())?;
        if let Some(target) = samples.annotations.target.take() {
            samples.annotations.target = common.supervision.admit(target, observer)?;
        }
        let admit = |size| self.require_memory(size, Done::Points);
        Points::fit_if(samples, &common.preparation, self.metric(), common.seed, observer, &admit)
    }

    /// The `points` with as many neighbors as the method needs.
    pub fn neighborhood<'a>(&self, points: Points<'a>, observer: &dyn Observer) -> Result<Neighborhood<'a>> {
        let common = self.common();
        self.require_memory(Size::of(&points.matrix), Done::Points)?;
        let k = self.neighbor_count_among(points.count());
        Neighborhood::new(points, k, common.search, common.seed, observer)
    }

    /// The method's affinities between the points.
    pub fn graph(&self, neighborhood: &Neighborhood, observer: &dyn Observer) -> Result<Graph> {
        let Neighborhood { points, neighbors } = neighborhood.view();
        let method = self.suited_to(&points, observer)?;
        method.supervised(method.affinities(&points, neighbors, observer)?, &points, observer)
    }

    /// A run from the method's start that has taken no step, and the start that was really used.
    ///
    /// A graph from elsewhere must first be [`Graph::normalized`], or for UMAP [`Graph::saturated`].
    pub fn run<'g>(
        &self,
        neighborhood: &Neighborhood,
        graph: &'g Graph,
        observer: &dyn Observer,
    ) -> Result<(Run<'g>, Start)> {
        let points = &neighborhood.points;
        let method = self.suited_to(points, &Silent)?;
        method.require_memory(Size::of(&points.matrix), Done::Graph)?;
        let (common, recipe) = (method.common(), method.recipe());
        let layout = |kind| start::layout(kind, points, graph, common.dims, common.seed, observer);
        let sized = |kind| -> Result<_> {
            let (unit, used) = layout(kind)?;
            let size = match used {
                Start::Spectral => recipe.spectral_start_size(graph, observer)?,
                _ => recipe.start_size(),
            };
            Ok((unit.map(|value| value * size), used))
        };
        let (start, used) = match (&common.layout, common.start) {
            (Some(given), Start::Given) => {
                match recipe.adopt_layout(given.gather(&points.copies.first_row), graph, common.seed) {
                    Some(start) => (start, Start::Given),
                    None => {
                        observer
                            .notice("the given start is all one point, so the map has the automatic start");
                        sized(Start::Auto)?
                    }
                }
            }
            // Labels are in the graph alone, so a PCA start knows nothing of them.
            (_, Start::Auto) if points.annotations.target.is_some() => sized(Start::Spectral)?,
            (_, kind) => sized(kind)?,
        };
        let mut objective = recipe.objective()?;
        if common.global_strength > 0.0 {
            let spectral =
                || Ok(if used == Start::Spectral { start.clone() } else { layout(Start::Spectral)?.0 });
            let regions = regions(neighborhood, &spectral, common.seed, observer)?;
            objective = objective
                .with(Penalty::Global { regions, strength: common.global_strength * recipe.global_factor() });
        }
        if common.density.has_effect() {
            let target = density_target(neighborhood, observer)?;
            objective = objective.with(Penalty::Density { target, settings: common.density });
        }
        Ok((Run::new(graph, &start, &objective, &recipe.optimizer_from(used))?, used))
    }

    /// The settings as they are used on `points`, if they can be.
    pub(super) fn suited_to(&self, points: &Points, observer: &dyn Observer) -> Result<Self> {
        self.check(points.samples())?;
        let mut method = self.resolved(points.count(), observer)?;
        if points.annotations.target.is_some() {
            method.common_mut().supervision.weight.get_or_insert(Supervision::WEIGHT);
        }
        Ok(method)
    }

    /// `graph` as the points' target shapes it, if they have one.
    pub(super) fn supervised(&self, graph: Graph, points: &Points, observer: &dyn Observer) -> Result<Graph> {
        let Some(target) = &points.annotations.target else { return Ok(graph) };
        let (common, k) =
            (self.common(), self.affinity_neighbors_among(points.count()).unwrap_or(KEPT_NEIGHBORS));
        let target = target.gather(&points.copies.first_row);
        graph.supervised(&target, &common.supervision, (&self.affinity(), k), common.seed, observer)
    }

    /// For settings that are resolved.
    pub(super) fn affinities(
        &self,
        points: &Points,
        neighbors: Cow<Neighbors>,
        observer: &dyn Observer,
    ) -> Result<Graph> {
        self.require_memory(Size::of(&points.matrix), Done::Neighbors)?;
        let wanted = self.affinity_neighbors_among(points.count());
        let needed = wanted.unwrap_or(1).min(points.count() - 1);
        if points.space.metric() != self.metric() || neighbors.k < needed {
            let (name, metric) = (self.name(), self.metric());
            bail!("{name} needs {needed} neighbors of each point by the {metric} metric");
        }
        match wanted {
            _ if needed == 0 => Ok(Graph::empty(points.count())),
            Some(k) if k < neighbors.k => {
                let nearest = neighbors.truncated(k);
                drop(neighbors);
                Graph::from_neighbors(nearest, &self.affinity(), observer)
            }
            Some(_) => Graph::from_neighbors(neighbors.into_owned(), &self.affinity(), observer),
            None => {
                let index = Index::new(points, Search::Exact, self.common().seed, observer)?;
                let table = index.dissimilarities(&Vec::from_iter(0..points.count() as u32), observer)?;
                Graph::from_all_pairs(table, &self.affinity(), observer)
            }
        }
    }
}
