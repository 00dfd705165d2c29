//! Gaps in a map that the data do not have.

use super::distances::rescaled;
use crate::observer::Quiet;
use crate::random::Rng;
use crate::samples::Copies;
use crate::search::{Index, Search};
use crate::{Dense, Matrix, Metric, Neighbors, Observer, Points, Result};

/// How many samples' links are followed. Their share of gaps then has a standard error of about 0.01 at most.
const SAMPLES: usize = 2000;
/// A place on a link is empty if its nearest point is farther away than this many points are from each end of the
/// link. With fewer, the chance holes of a random scatter would count.
const NEIGHBORS: usize = 8;
/// Where along a link emptiness is looked for.
const PROBES: [f32; 5] = [1.0 / 6.0, 2.0 / 6.0, 0.5, 4.0 / 6.0, 5.0 / 6.0];

/// The rows whose links are followed.
pub(super) fn sample(rows: usize, seed: u64) -> Vec<u32> {
    Rng::new(seed, u64::from_le_bytes(*b"gaps    ")).sample(rows, SAMPLES)
}

/// The links from each of `rows` to its `k` nearest others. `list_of` its place in `rows` is its row of `lists`.
pub(super) fn links(
    rows: &[u32],
    lists: &Neighbors,
    k: usize,
    list_of: impl Fn(usize) -> usize,
) -> Vec<[u32; 2]> {
    let from = |(place, &row): (usize, &u32)| {
        let (ids, distances) = lists.row(list_of(place));
        let others =
            ids.iter().zip(distances).filter(move |(id, distance)| **id != row && distance.is_finite());
        others.take(k).map(move |(&id, _)| [row, id])
    };
    rows.iter().enumerate().flat_map(from).collect()
}

/// The share of `links` between rows of `map` that cross empty space. Groups that no link joins cost nothing, however
/// far apart they lie.
pub(super) fn false_gaps(links: &[[u32; 2]], map: &Dense, seed: u64, observer: &dyn Observer) -> Result<f64> {
    let (quiet, map) = (Quiet(observer), Matrix::Dense(rescaled(map).0));
    // Samples that share a position would make their surroundings look crowded.
    let places =
        Points::as_given(map.gather(&Copies::find(&map, &[]).first_row), Metric::Euclidean, seed, &quiet)?;
    if links.is_empty() || places.count() <= NEIGHBORS {
        return Ok(0.0);
    }
    let (index, dims) = (Index::new(&places, Search::Auto, seed, &quiet)?, map.cols());
    let ends = map.gather(links.as_flattened());
    let around = index.query(&places.beside(ends.view()), NEIGHBORS + 1, &quiet)?;
    let (mut radii, mut probes) = (Vec::new(), Vec::new());
    for (link, ends) in ends.values().chunks(2 * dims).enumerate() {
        let radius = around.row(2 * link).1[NEIGHBORS].max(around.row(2 * link + 1).1[NEIGHBORS]);
        let (from, to) = ends.split_at(dims);
        // No place on a shorter link is that far from both its ends.
        if crate::linalg::square_distance(from, to) > 4.0 * radius * radius {
            radii.push(radius);
            probes.extend(
                PROBES.iter().flat_map(|share| from.iter().zip(to).map(move |(a, b)| a + share * (b - a))),
            );
        }
    }
    let nearest = index
        .query(&places.beside(Dense::new(probes.len() / dims, dims, probes)?.into()), 1, &quiet)?
        .distances;
    let crosses =
        |&(distances, &radius): &(&[f32], &f32)| distances.iter().any(|&distance| distance > radius);
    Ok(nearest.chunks(PROBES.len()).zip(&radii).filter(crosses).count() as f64 / links.len() as f64)
}
