//! Distances within a map, and scans of a row of distances.

use crate::observer::Quiet;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::samples::Copies;
use crate::search::select::Nearest;
use crate::search::{self, Search};
use crate::simd::{for_each_up_to, largest_magnitude, vectorized};
use crate::{Dense, Map, Matrix, Metric, Neighbors, Observer, Result, memory};

/// `map` times the power of two that brings its largest coordinate to about 2⁴⁰, and that factor. Squares then do
/// not overflow, nor vanish for the rest of a map that has one outlier.
pub fn rescaled(map: &Dense) -> (Map, f64) {
    let largest = largest_magnitude(map.values()).max(f32::MIN_POSITIVE);
    let factor = (40.0 - f64::from(largest).log2().round()).exp2();
    (map.map(|value| (f64::from(value) * factor) as f32), factor)
}

/// The `k` nearest other points of each point of a map, with distances on a scale of their own.
///
/// A search compares all the points that coincide with each other, so each spot is searched once.
pub fn neighbors_in(map: &Dense, k: usize, seed: u64, observer: &dyn Observer) -> Result<Neighbors> {
    let search =
        |map: &Matrix, k| search::nearest(map, k, Metric::Euclidean, Search::Auto, seed, &Quiet(observer));
    let (rows, map) = (map.rows(), Matrix::from(rescaled(map).0));
    let copies = Copies::find(&map, &[]);
    let spots = copies.first_row.len();
    if spots == rows || !(1..rows).contains(&k) {
        return search(&map, k);
    }
    let between = match k.min(spots - 1) {
        0 => Neighbors::zeros(0, 0),
        k => search(&map.gather(&copies.first_row), k)?,
    };
    // Each spot's points in a seeded order, since the order of rows often follows their labels.
    let (mut members, mut places) = (vec![Vec::new(); spots], vec![0; rows]);
    for row in Rng::new(seed, u64::from_le_bytes(*b"crowds  ")).permutation(rows) {
        let group = &mut members[copies.point_of_row[row as usize] as usize];
        places[row as usize] = group.len();
        group.push(row);
    }
    memory::require(8.0 * k as f64 * rows as f64, format!("{k} neighbors in the map"), "ask for fewer")?;
    let mut found = Neighbors::zeros(rows, k);
    found.lists_mut().enumerate().par_for_each(|(row, (ids, distances))| {
        let from = |spot: u32, first: usize, distance: f32| {
            let (before, after) = members[spot as usize].split_at(first % members[spot as usize].len());
            after.iter().chain(before).map(move |&id| (id, distance))
        };
        let spot = copies.point_of_row[row];
        let (others, lengths) = between.row(spot as usize);
        let first = (hash(seed, row as u64) >> 33) as usize;
        let farther = others.iter().zip(lengths).flat_map(|(&other, &length)| from(other, first, length));
        for (place, pair) in from(spot, places[row], 0.0).skip(1).chain(farther).take(k).enumerate() {
            (ids[place], distances[place]) = pair;
        }
    });
    Ok(found)
}

/// A strip of so many squares stays in the first-level cache while each axis is added to it.
const STRIP: usize = 2048;

/// A map stored axis by axis.
pub struct ByAxis {
    axes: Vec<Vec<f32>>,
    /// The length in the map of a unit of these axes.
    pub unit: f64,
}

impl ByAxis {
    pub fn new(map: &Dense) -> Self {
        let (map, factor) = rescaled(map);
        let axis = |axis| map.values().iter().skip(axis).step_by(map.cols()).copied().collect();
        Self { axes: (0..map.cols()).map(axis).collect(), unit: factor.recip() }
    }

    /// The squared distance from `point` to every point; to itself it is infinite.
    pub fn squares_from(&self, point: usize, squares: &mut Vec<f32>) {
        squares.resize(self.axes[0].len(), 0.0);
        (0..)
            .step_by(STRIP)
            .zip(squares.chunks_mut(STRIP))
            .for_each(|(first, out)| self.strip(point, first, out));
        squares[point] = f32::INFINITY;
    }

    /// The `k` nearest others of each of `points`, which share one pass over the map.
    pub fn nearest(&self, points: &[u32], k: usize, seed: u64) -> Vec<Vec<u32>> {
        let (len, mut squares) = (self.axes[0].len(), [0.0; STRIP]);
        let mut lists =
            Vec::from_iter(points.iter().map(|&point| Nearest::new(k).reset(seed, point).clone()));
        for first in (0..len).step_by(STRIP) {
            let squares = &mut squares[..STRIP.min(len - first)];
            for (&point, list) in points.iter().zip(&mut lists) {
                self.strip(point as usize, first, squares);
                list.offer_from(first, squares);
            }
        }
        lists.iter_mut().map(|list| list.sorted().map(|found| found.0).collect()).collect()
    }

    /// The squared distances from `point` to the points from `first` on.
    fn strip(&self, point: usize, first: usize, squares: &mut [f32]) {
        squares.fill(0.0);
        vectorized!(_ => for axis in &self.axes {
            let from = axis[point];
            for (square, to) in squares.iter_mut().zip(&axis[first..]) {
                *square += (to - from) * (to - from);
            }
        });
    }
}

/// The positions and values of the `k` least finite `values` but that of `row` itself, least first.
pub fn least(values: &[f32], k: usize, seed: u64, row: u32) -> Vec<(u32, f32)> {
    Nearest::new(k).reset(seed, row).limit(f32::MAX).offer_all(values).sorted().collect()
}

/// The sum over `limits` of how far past `k` each one's rank among `values` is. Ties share their best rank.
pub fn excess_rank(values: &[f32], mut limits: Vec<f32>, k: usize) -> u64 {
    limits.sort_by(f32::total_cmp);
    let Some(&highest) = limits.last() else { return 0 };
    // Most values are beyond every limit, and the rest are counted once for each.
    let mut within = Vec::new();
    vectorized!(simd => {
        for_each_up_to(simd, values, highest, |_, value| {
            within.push(value);
            highest
        });
        let mut excess = 0;
        for &limit in &limits {
            let below = within.iter().fold(0u32, |below, &value| below.wrapping_add(u32::from(value < limit)));
            excess += (u64::from(below) + 1).saturating_sub(k as u64);
        }
        excess
    })
}
