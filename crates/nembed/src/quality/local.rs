//! Scores of neighborhoods: recall, trustworthiness and continuity.

use super::check::{NEIGHBORS, check_map, check_neighbors};
use super::distances::{ByAxis, excess_rank, least, neighbors_in};
use crate::observer::Quiet;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::search::{Geometry, Index, Search};
use crate::{Dense, Neighbors, Observer, Points, Progress, Result, Stage};

/// How well a map keeps neighborhoods. The scores are those of [`super::Scores`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LocalScores {
    /// The size of a neighborhood, which is kept below half the number of samples.
    pub neighbors: usize,
    /// How many samples were scored, each against all samples.
    pub samples: usize,
    /// Neighbor recall.
    pub recall: f64,
    /// Trustworthiness, which a neighbor graph does not define.
    pub trustworthiness: Option<f64>,
    /// Continuity.
    pub continuity: f64,
}

/// Counts that add up over samples. They are whole numbers, so their sum has no order.
#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    true_neighbors: u64,
    kept: u64,
    /// How far past k the map's neighbors rank in the input.
    intrusion: u64,
    /// How far past k the true neighbors rank in the map.
    extrusion: u64,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            true_neighbors: self.true_neighbors + other.true_neighbors,
            kept: self.kept + other.kept,
            intrusion: self.intrusion + other.intrusion,
            extrusion: self.extrusion + other.extrusion,
        }
    }

    fn recall(self) -> f64 {
        self.kept as f64 / self.true_neighbors.max(1) as f64
    }

    /// The recall of one sample, from its known neighbors and its `k` nearest in the map.
    fn of_known((ids, distances): (&[u32], &[f32]), shown: &[u32]) -> Self {
        let count = distances[..shown.len()].iter().take_while(|distance| distance.is_finite()).count();
        let Some(last) = count.checked_sub(1) else { return Self::default() };
        let tied = distances[count..].iter().take_while(|&&distance| distance <= distances[last]).count();
        let kept = shown[..count].iter().filter(|id| ids[..count + tied].contains(id)).count();
        Self { true_neighbors: count as u64, kept: kept as u64, ..Self::default() }
    }

    /// Everything for one sample, from its distances to all samples in the input, the `k` least of those, and its distances
    /// in the map.
    fn of_distances(input: &[f32], truth: &[(u32, f32)], map: &[f32], k: usize, seed: u64, row: u32) -> Self {
        let shown = least(map, k, seed, row);
        let radius = truth.last().map_or(f32::NEG_INFINITY, |&(_, distance)| distance);
        let at = |values: &[f32], ids: &[(u32, f32)]| -> Vec<f32> {
            ids.iter().map(|&(id, _)| values[id as usize]).collect()
        };
        let shown = at(input, &shown);
        Self {
            true_neighbors: truth.len() as u64,
            kept: shown.iter().take(truth.len()).filter(|&&distance| distance <= radius).count() as u64,
            intrusion: excess_rank(input, shown, k),
            extrusion: excess_rank(map, at(map, truth), k),
        }
    }
}

fn sample_rows(rows: usize, count: usize, seed: u64) -> Vec<u32> {
    Rng::new(seed, u64::from_le_bytes(*b"scored  ")).sample(rows, count)
}

/// The neighborhood scores of `map` against `points`, by exact distances.
///
/// Up to 10,000 samples all are scored; beyond that, a seeded sample that shrinks to 1,000.
pub fn local_scores(
    points: &Points,
    map: &Dense,
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<LocalScores> {
    check_map(map, points.count())?;
    let index = Index::new(points, Search::Auto, seed, &Quiet(observer))?;
    Ok(local_scores_of_each((points, &index), &[map], neighbors, seed, observer)?[0])
}

/// The [`local_scores`] of several checked maps, which share the distances in the input.
pub(super) fn local_scores_of_each(
    (points, index): (&Points, &Index),
    maps: &[&Dense],
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<LocalScores>> {
    let rows = points.count();
    check_neighbors(neighbors)?;
    let (quiet, maps) = (Quiet(observer), Vec::from_iter(maps.iter().map(|map| ByAxis::new(map))));
    let k = neighbors.min((rows - 1) / 2).max(1);
    // Each scored sample is compared with all others, so this holds the work at 400 million pairs.
    let sample = sample_rows(rows, (400_000_000 / rows).clamp(1000, 10_000), seed);
    let progress = Progress::new(observer, Stage::Score, sample.len());
    let batches =
        sample.chunks(super::pairs::batch_rows(rows)).par_try_map_init(Vec::new, |squares, batch| {
            let (mut table, mut tallies) =
                (index.dissimilarities(batch, &quiet)?, vec![Tally::default(); maps.len()]);
            for (&row, input) in batch.iter().zip(table.values_mut().chunks_mut(rows)) {
                input[row as usize] = f32::INFINITY;
                let truth = least(input, k, seed, row);
                for (axes, tally) in maps.iter().zip(&mut tallies) {
                    axes.squares_from(row as usize, squares);
                    *tally = tally.plus(Tally::of_distances(input, &truth, squares, k, seed, row));
                }
            }
            progress.advance(batch.len()).map(|()| tallies)
        })?;
    // Venna and Kaski's normalization: the worst neighbor has, on average, this excess rank.
    let worst = ((2.0 * rows as f64 - 3.0 * k as f64 - 1.0) / 2.0).max(1.0);
    let is_graph = matches!(points.geometry(), Geometry::Graph);
    let scores = |map: usize| {
        let tally = batches.iter().map(|tallies| tallies[map]).fold(Tally::default(), Tally::plus);
        LocalScores {
            neighbors: k,
            samples: sample.len(),
            recall: tally.recall(),
            trustworthiness: (!is_graph)
                .then(|| 1.0 - tally.intrusion as f64 / (worst * (sample.len() * k) as f64)),
            continuity: 1.0 - tally.extrusion as f64 / (worst * tally.true_neighbors.max(1) as f64),
        }
    };
    Ok((0..maps.len()).map(scores).collect())
}

/// The neighborhood size for scoring `map` against known `neighbors`.
fn size_for(neighbors: &Neighbors, map: &Dense) -> Result<usize> {
    check_map(map, neighbors.rows())?;
    if !(1..map.rows()).contains(&neighbors.k) {
        bail!("each sample needs from one neighbor to all others, with their distances");
    }
    Ok(NEIGHBORS.min(neighbors.k))
}

/// For each row of `map`, the share of its first ten `neighbors` that are among its ten nearest in the map.
pub fn recall_by_sample(
    neighbors: &Neighbors,
    map: &Dense,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let shown = neighbors_in(map, size_for(neighbors, map)?, seed, observer)?;
    let recall = |row| Tally::of_known(neighbors.row(row), shown.row(row).0).recall() as f32;
    Ok((0..map.rows()).par_map(recall))
}

/// The mean of [`recall_by_sample`] over `count` samples.
pub fn sampled_recall(
    neighbors: &Neighbors,
    map: &Dense,
    count: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<f64> {
    let (k, axes, sample) =
        (size_for(neighbors, map)?, ByAxis::new(map), sample_rows(map.rows(), count, seed));
    let progress = Progress::new(observer, Stage::Score, sample.len());
    let tallies = sample.chunks(32).par_try_map(|rows| {
        let tally = |(&row, shown): (&u32, Vec<u32>)| Tally::of_known(neighbors.row(row as usize), &shown);
        let tallies = rows.iter().zip(axes.nearest(rows, k, seed)).map(tally);
        progress.advance(rows.len()).map(|()| tallies.fold(Tally::default(), Tally::plus))
    });
    Ok(tallies?.into_iter().fold(Tally::default(), Tally::plus).recall())
}
