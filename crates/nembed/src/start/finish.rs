//! What every start ends with: far points pulled in, a standard scale, and jitter.

use rayon::slice::ParallelSliceMut;

use crate::Map;
use crate::linalg::distance;
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};

/// The share of the points whose extent sets the scale on which others count as far. Up to a tenth may be outliers.
pub const BULK: f64 = 0.9;
/// How many times the bulk's radius a point must be from the middle to count as far. Even in one
/// dimension, a Gaussian cloud reaches that only at 6.6 standard deviations.
pub const FAR: f32 = 4.0;

/// Brings any layout to the form that [`super::layout`] promises.
pub fn finish(map: &mut Map, seed: u64) {
    let near = pull_in(map);
    standardize(map, &near);
    jitter(map, seed);
    // Again, for a layout that had no extent but its jitter.
    standardize(map, &near);
}

/// Moves far points towards the median, to less than 1.5 times the radius at which they count as far.
/// Returns which points were near enough to stay.
pub fn pull_in(map: &mut Map) -> Vec<bool> {
    let (dims, middle) = (map.cols(), middle(map));
    let radii = radii(map, &middle);
    let limit = if radii.len() > 2 { FAR * quantile(radii.clone(), BULK) } else { f32::INFINITY };
    let near: Vec<bool> = radii.iter().map(|&radius| radius <= limit || limit == 0.0).collect();
    for (row, point) in map.values_mut().chunks_mut(dims).enumerate() {
        // The new radius rises with the old one, and with the same slope at the limit.
        let ratio = if near[row] { 1.0 } else { limit / radii[row] };
        let factor = ratio * (1.5 - 0.5 * ratio * ratio);
        point.iter_mut().zip(&middle).for_each(|(value, middle)| *value = (*value - middle) * factor);
    }
    near
}

/// Each axis's median.
pub fn middle(map: &Map) -> Vec<f32> {
    (0..map.cols())
        .par_map(|axis| quantile(map.values()[axis..].iter().step_by(map.cols()).copied().collect(), 0.5))
}

/// Each point's distance from `middle`.
pub fn radii(map: &Map, middle: &[f32]) -> Vec<f32> {
    map.values().chunks(map.cols()).par_map(|point| distance(point, middle))
}

/// Centers the layout and gives the widest axis of the `near` points a standard deviation of 1.
fn standardize(map: &mut Map, near: &[bool]) {
    let (rows, dims) = (map.rows(), map.cols());
    let axis = |axis| map.values()[axis..].iter().step_by(dims).map(|&value| f64::from(value));
    let center: Vec<f64> = (0..dims).map(|index| axis(index).sum::<f64>() / rows as f64).collect();
    let count = near.iter().filter(|&&near| near).count() as f64;
    let deviation = |index| {
        let bulk = || axis(index).zip(near).filter(|(_, near)| **near).map(|(value, _)| value);
        let mean = bulk().sum::<f64>() / count;
        (bulk().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
    };
    let deviation = (0..dims).map(deviation).fold(0.0, f64::max);
    let factor = if deviation > 0.0 { deviation.recip() } else { 1.0 };
    for point in map.values_mut().chunks_mut(dims) {
        point
            .iter_mut()
            .zip(&center)
            .for_each(|(value, center)| *value = ((f64::from(*value) - center) * factor) as f32);
    }
}

/// Adds uniform noise: a hundredth of the spacing that the points would have on a line, and for points
/// that share a spot, more the more of them there are.
fn jitter(map: &mut Map, seed: u64) {
    /// Nearer points share a spot: this is about 30 steps of single precision in a layout of size 1.
    const SPOT: f32 = 4e-6;
    /// More noise would blur the layout.
    const LARGEST: f32 = 0.02;
    let (rows, dims) = (map.rows(), map.cols());
    let spot = |point: &[f32]| point.iter().fold(0, |key, value| hash(key, (value / SPOT) as i64 as u64));
    let mut spots: Vec<(u64, u32)> =
        map.values().chunks(dims).enumerate().par_map(|(row, point)| (spot(point), row as u32));
    spots.par_sort_unstable_by_key(|&(spot, _)| spot);
    let mut sharing = vec![0.0f32; rows];
    for group in spots.chunk_by(|a, b| a.0 == b.0) {
        group.iter().for_each(|&(_, row)| sharing[row as usize] = group.len() as f32);
    }
    let (least, seed) = ((0.035 / rows as f32).max(SPOT), hash(seed, u64::from_le_bytes(*b"jitter  ")));
    map.values_mut().chunks_mut(dims).enumerate().par_for_each(|(row, point)| {
        let (mut rng, size) =
            (Rng::new(seed, row as u64), (least * sharing[row] * sharing[row].sqrt()).min(LARGEST));
        point.iter_mut().for_each(|value| *value += size * (2.0 * rng.uniform() as f32 - 1.0));
    });
}
