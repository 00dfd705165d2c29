//! The part of a fit that several fits can share.

use std::borrow::Cow;

use super::index::{Index, nearest};
use super::neighbors::Neighbors;
use super::points::Points;
use super::searcher::Search;
use crate::space::distances::to_points;
use crate::{Metric, Observer, Result};

/// Points and their neighbors.
#[derive(Debug, Clone)]
pub struct Neighborhood<'a> {
    pub(crate) points: Points<'a>,
    pub(crate) neighbors: Cow<'a, Neighbors>,
}

impl<'a> Neighborhood<'a> {
    /// Finds `k` neighbors of each point, or all the other points if there are fewer. Samples that were smoothed
    /// into each other are no neighbors.
    pub fn new(
        points: Points<'a>,
        k: usize,
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let search = |k| Index::new(&points, effort, seed, observer)?.neighbors(k, observer);
        let neighbors = at_most(k, &points, |k| points.unshared(k, search))?;
        Ok(Self { points, neighbors })
    }

    /// Takes the caller's neighbors of the input rows, in any order, with or without each row itself.
    ///
    /// An index past the last row marks a missing neighbor. Rows left with fewer than `k` neighbors are
    /// filled up with points at an infinite distance, which get no affinity.
    pub fn from_lists(
        points: Points<'a>,
        lists: &Neighbors,
        k: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let rows = points.samples();
        if lists.rows() != rows {
            bail!("the given neighbors must have one list for each of the {rows} samples");
        }
        let graph =
            to_points(points.copies.first_row.iter().map(|&row| lists.row(row as usize)), &points.copies)?
                .into();
        let neighbors =
            at_most(k, &points, |k| nearest(&graph, k, Metric::Precomputed, Search::Exact, seed, observer))?;
        Ok(Self { points, neighbors })
    }

    /// The points.
    pub fn points(&self) -> &Points<'a> {
        &self.points
    }

    /// One list for each point. Their distances are in units of [`crate::space::Space::distance_unit`].
    pub fn neighbors(&self) -> &Neighbors {
        &self.neighbors
    }

    /// One list for each sample, in which a point's first sample stands for it.
    pub fn neighbors_by_sample(&self) -> Neighbors {
        let copies = &self.points.copies;
        let lists = || copies.point_of_row.iter().map(|&point| self.neighbors.row(point as usize));
        Neighbors {
            k: self.neighbors.k,
            indices: lists()
                .flat_map(|(points, _)| points)
                .map(|&point| copies.first_row[point as usize])
                .collect(),
            distances: lists().flat_map(|(_, distances)| distances).copied().collect(),
        }
    }

    /// The same points and neighbors, borrowed.
    pub fn view(&self) -> Neighborhood<'_> {
        Neighborhood { points: self.points.view(), neighbors: Cow::Borrowed(&self.neighbors) }
    }
}

/// What `search` finds, with `k` lowered to the number of other points, which may be none.
fn at_most(
    k: usize,
    points: &Points,
    search: impl FnOnce(usize) -> Result<Neighbors>,
) -> Result<Cow<'static, Neighbors>> {
    match k.min(points.count() - 1) {
        0 => Ok(Neighbors::zeros(0, 0)),
        k => search(k),
    }
    .map(Cow::Owned)
}
