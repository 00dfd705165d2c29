//! The part of a fit that several fits can share.

use std::borrow::Cow;

use crate::neighbors::{Search, search};
use crate::prepare::Prepared;
use crate::{Error, Matrix, Metric, Neighbors, Observer, Result};

/// Prepared points and their neighbors: the part of a fit that several fits can share.
#[derive(Debug, Clone)]
pub struct Neighborhood<'a> {
    /// The points.
    pub prepared: Prepared<'a>,
    /// Their neighbors.
    pub neighbors: Cow<'a, Neighbors>,
}

impl<'a> Neighborhood<'a> {
    /// Finds `k` neighbors of each point, or all the other points if there are fewer.
    pub fn new(
        prepared: Prepared<'a>,
        k: usize,
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let neighbors = nearest(&prepared.points, k, prepared.metric, effort, seed, observer)?;
        Ok(Self { prepared, neighbors: Cow::Owned(neighbors) })
    }

    /// Takes the caller's neighbors of the input rows, in any order, with or without each row itself.
    ///
    /// An index past the last row marks a missing neighbor. Rows left with fewer than `k` neighbors are
    /// filled up with points at an infinite distance, which get no affinity.
    pub fn from_lists(
        prepared: Prepared<'a>,
        lists: &Neighbors,
        k: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let copies = &prepared.copies;
        let (rows, points) = (copies.point_of_row.len(), copies.first_row.len());
        if lists.k == 0
            || lists.indices.len() != rows * lists.k
            || lists.distances.len() != lists.indices.len()
        {
            return Err(Error::Input(format!(
                "the given neighbors must have one list for each of the {rows} samples"
            )));
        }
        if lists.distances.iter().any(|distance| distance.is_nan() || *distance < 0.0) {
            return Err(Error::Input("the given neighbors have a negative or NaN distance".into()));
        }
        let (mut offsets, mut indices, mut distances, mut entries) =
            (vec![0], Vec::new(), Vec::new(), Vec::new());
        for &row in &copies.first_row {
            let (ids, lengths) = lists.row(row as usize);
            entries.extend(
                ids.iter()
                    .zip(lengths)
                    .filter_map(|(&id, &length)| Some((*copies.point_of_row.get(id as usize)?, length))),
            );
            entries.sort_by_key(|&(point, _)| point);
            entries.dedup_by_key(|&mut (point, _)| point);
            indices.extend(entries.iter().map(|entry| entry.0));
            distances.extend(entries.drain(..).map(|entry| entry.1));
            offsets.push(indices.len() as u64);
        }
        let graph = crate::Csr::keeping_zeros(points, offsets, indices, distances)?.into();
        let neighbors = nearest(&graph, k, Metric::Precomputed, Search::Exact, seed, observer)?;
        Ok(Self { prepared, neighbors: Cow::Owned(neighbors) })
    }

    /// The same points and neighbors, borrowed.
    pub fn view(&self) -> Neighborhood<'_> {
        Neighborhood { prepared: self.prepared.view(), neighbors: Cow::Borrowed(&self.neighbors) }
    }
}

/// As [`search`], with `k` lowered to the number of other points, which may be none.
fn nearest(
    points: &Matrix,
    k: usize,
    metric: Metric,
    effort: Search,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Neighbors> {
    match k.min(points.rows().saturating_sub(1)) {
        0 => Ok(Neighbors { k: 0, indices: Vec::new(), distances: Vec::new() }),
        k => search(points, k, metric, effort, seed, observer),
    }
}
