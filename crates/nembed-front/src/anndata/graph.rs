//! A fit's graph in the form that scanpy's tools take.

use std::collections::HashMap;

use nembed::graph::Affinity;
use nembed::samples::Copies;
use nembed::search::{Index, Search};
use nembed::{Csr, Fit, Graph, Method, Neighbors, Result, Silent, Umap};

/// The two matrices of `scanpy.pp.neighbors`, with a row and a column for each cell.
pub(super) struct CellGraph<'a> {
    /// The size of a neighborhood, which counts the cell itself.
    pub n_neighbors: usize,
    pub distances: Csr<'static>,
    pub connectivities: Csr<'a>,
}

impl<'a> CellGraph<'a> {
    /// `None` if all cells are alike.
    pub fn of(fit: &'a Fit) -> Result<Option<Self>> {
        let (points, lists) = (fit.neighborhood.points(), fit.neighborhood.neighbors());
        if points.count() < 2 {
            return Ok(None);
        }
        let (n_neighbors, copies) = (neighborhood_size(fit), points.copies());
        let lists = lists.truncated(n_neighbors - 1);
        let bridges = bridges(fit, &lists)?;
        let (mut offsets, mut ends, mut lengths) = (vec![0], Vec::new(), Vec::new());
        for (row, &point) in (0..).zip(copies.point_of_row()) {
            let (first, (others, distances)) =
                (copies.first_row()[point as usize], lists.row(point as usize));
            let others =
                others.iter().map(|&other| copies.first_row()[other as usize]).zip(distances.iter().copied());
            let edges = (first != row).then_some((first, 0.0)).into_iter().chain(others);
            let bridge = bridges.get(&row).copied();
            let edges = edges.take(lists.k() - usize::from(bridge.is_some())).chain(bridge);
            for (end, distance) in edges.filter(|edge| edge.1.is_finite()) {
                ends.push(end);
                lengths.push((f64::from(distance) * points.space().distance_unit()).abs() as f32);
            }
            offsets.push(ends.len() as u64);
        }
        Ok(Some(Self {
            n_neighbors,
            distances: Csr::keeping_zeros(points.samples(), offsets, ends, lengths)?,
            connectivities: connectivities(fit)?,
        }))
    }
}

fn neighborhood_size(fit: &Fit) -> usize {
    match &fit.method {
        Method::Umap(umap) => umap.n_neighbors,
        _ => Umap::default().n_neighbors.min(fit.neighborhood.points().count()),
    }
}

/// The weights between the samples of `fit`, for other tools to cluster.
///
/// Their defaults suit UMAP's weights on 15 neighbors. The affinities of t-SNE and p-SNE are on another scale and have six
/// times as many edges, so those methods give UMAP's weights on their own nearest neighbors.
pub fn connectivities<'a>(fit: &'a Fit) -> Result<Csr<'a>> {
    let weights = match &fit.method {
        Method::Tsne(_) | Method::Psne(_) if fit.graph.points() > 1 => {
            let lists = fit.neighborhood.neighbors().truncated(neighborhood_size(fit) - 1);
            Graph::from_neighbors(lists, &fuzzy(), &Silent)?.into_weights()
        }
        _ => fit.graph.weights().view(),
    };
    between_samples(weights, fit.neighborhood.points().copies(), 1.0)
}

/// Edges that join the separate parts of `lists`: from the first cell of each part to the nearest cell of an earlier
/// one, with their true distance. Each takes the place of that cell's farthest neighbor.
///
/// PAGA counts the entries of `distances` between groups, and stops with an error if there is none. One among thousands
/// still gives a connectivity near zero. The connectivities get no such edge, so pseudotime does not cross the gap.
fn bridges(fit: &Fit, lists: &Neighbors) -> Result<HashMap<u32, (u32, f32)>> {
    /// Each costs a pass over all points. A few are enough to give PAGA an edge.
    const MOST: usize = 50;
    let points = fit.neighborhood.points();
    // A union-find forest in which the root of a part is its first point.
    let mut parents = Vec::from_iter(0..points.count() as u32);
    let mut root = |mut point: u32, joined: Option<u32>| {
        while parents[point as usize] != point {
            parents[point as usize] = parents[parents[point as usize] as usize];
            point = parents[point as usize];
        }
        let other = joined.unwrap_or(point);
        parents[point.max(other) as usize] = point.min(other);
        point.min(other)
    };
    for point in 0..points.count() {
        let (others, distances) = lists.row(point);
        let others = others.iter().zip(distances).filter(|edge| edge.1.is_finite());
        let own = root(point as u32, None);
        others.fold(own, |own, (&other, _)| root(other, Some(own)));
    }
    let parts = Vec::from_iter((0..points.count() as u32).map(|point| root(point, None)));
    let firsts = Vec::from_iter(
        (1..).zip(&parts[1..]).filter(|(point, part)| point == *part).map(|pair| pair.0).take(MOST),
    );
    let (mut bridges, first_row) = (HashMap::new(), points.copies().first_row());
    if firsts.is_empty() {
        return Ok(bridges);
    }
    let index = Index::new(points, Search::Exact, fit.method.common().seed, &Silent)?;
    for first in firsts {
        let distances = index.dissimilarities(&[first], &Silent)?;
        let earlier = (0..parts.len())
            .filter(|&other| parts[other] < first)
            .map(|other| (first_row[other], distances.row(0)[other]));
        let nearest = earlier.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|edge| edge.1.is_finite());
        bridges.extend(nearest.map(|edge| (first_row[first as usize], edge)));
    }
    Ok(bridges)
}

/// UMAP's affinity with its default settings, which is also scanpy's.
pub(super) fn fuzzy() -> Affinity {
    Method::from(Umap::default()).affinity()
}

/// The `weights` between points, with a row for each sample. The first copy of a row has its point's edges, and each
/// later one an edge of `copy_weight` to the first.
pub fn between_samples<'a>(weights: Csr<'a>, copies: &Copies, copy_weight: f32) -> Result<Csr<'a>> {
    let (first_row, point_of_row) = (copies.first_row(), copies.point_of_row());
    if first_row.len() == point_of_row.len() {
        return Ok(weights);
    }
    let mut by_point = Vec::from_iter(point_of_row.iter().copied().zip(0u32..));
    by_point.sort_unstable();
    let mut groups = by_point.chunk_by(|a, b| a.0 == b.0);
    let (mut offsets, mut edges) = (vec![0], (Vec::new(), Vec::new()));
    for (row, &point) in (0..).zip(point_of_row) {
        let first = first_row[point as usize];
        if first == row {
            // Points are numbered in the order of their first rows, so the next group is this one's.
            edges.extend(groups.next().into_iter().flatten().skip(1).map(|&(_, copy)| (copy, copy_weight)));
            edges.extend(weights.entries(point as usize).map(|(other, weight)| (first_row[other], weight)));
        } else {
            edges.extend([(first, copy_weight)]);
        }
        offsets.push(edges.0.len() as u64);
    }
    Csr::new(point_of_row.len(), offsets, edges.0, edges.1)
}
