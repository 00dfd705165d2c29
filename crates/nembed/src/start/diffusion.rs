//! Smoothing a layout over the graph, so that neighbors start together while the whole keeps its plan.

use std::array::from_fn;

use crate::graph::TASK_ROWS;
use crate::parallel::Parallel;
use crate::simd::LANES;
use crate::{Csr, Map, Progress, Result};

/// Replaces each point by the mean position at which a random walk of an even number of `steps` from it ends.
pub fn diffuse(map: &mut Map, weights: &Csr, steps: usize, progress: &Progress) -> Result<()> {
    if map.cols() <= 2 {
        by_axes::<2>(map, weights, steps, progress)
    } else {
        by_axes::<LANES>(map, weights, steps, progress)
    }
}

/// `N` axes at a time.
fn by_axes<const N: usize>(map: &mut Map, weights: &Csr, steps: usize, progress: &Progress) -> Result<()> {
    let dims = map.cols();
    for first in (0..dims).step_by(N) {
        let part = |point: &[f32]| from_fn(|axis| point.get(first + axis).copied().unwrap_or(0.0));
        let smooth = power::<N>(weights, steps, map.values().chunks(dims).map(part).collect(), progress)?;
        for (point, smooth) in map.values_mut().chunks_mut(dims).zip(smooth) {
            point[first..].iter_mut().zip(smooth).for_each(|(value, smooth)| *value = smooth);
        }
    }
    Ok(())
}

/// With P the walk and Chebyshev's Tₖ, Pᵗ = Σ Prob(a fair walk of t steps ends at ±k) · Tₖ(P). That k has a deviation of
/// √t, so the terms past 3.2 √t weigh about 0.1%.
fn power<const N: usize>(
    weights: &Csr,
    steps: usize,
    mut current: Vec<[f32; N]>,
    progress: &Progress,
) -> Result<Vec<[f32; N]>> {
    let (mut sum, mut previous) = (current.clone(), vec![[0.0; N]; current.len()]);
    let (mut share, mut total) = (2.0, 1.0);
    for degree in 1..=steps.min(2 * (1.6 * (steps as f64).sqrt()).round() as usize) {
        progress.check()?;
        let (factor, counts) = (if degree == 1 { 1.0 } else { 2.0 }, degree % 2 == 0);
        if counts {
            share *= (steps + 2 - degree) as f32 / (steps + degree) as f32;
            total += share;
        }
        let tasks = previous.chunks_mut(TASK_ROWS).zip(sum.chunks_mut(TASK_ROWS));
        tasks.enumerate().par_for_each(|(task, (terms, sums))| {
            for (term, row) in terms.iter_mut().zip(task * TASK_ROWS..) {
                let mean = neighbors_mean(weights, row, &current);
                *term = from_fn(|axis| factor * mean[axis] - term[axis]);
            }
            if counts {
                let terms = sums.as_flattened_mut().iter_mut().zip(terms.as_flattened());
                terms.for_each(|(sum, term)| *sum += share * term);
            }
        });
        std::mem::swap(&mut previous, &mut current);
    }
    sum.as_flattened_mut().iter_mut().for_each(|value| *value /= total);
    Ok(sum)
}

/// A point without edges stays.
fn neighbors_mean<const N: usize>(weights: &Csr, row: usize, points: &[[f32; N]]) -> [f32; N] {
    let (sums, total) = weights.entries(row).fold(([0.0; N], 0.0), |(sums, total), (other, weight)| {
        (from_fn(|axis| sums[axis] + weight * points[other][axis]), total + weight)
    });
    if total > 0.0 { sums.map(|sum| sum / total) } else { points[row] }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dense;
    use crate::random::Rng;

    #[test]
    fn the_series_agrees_with_taking_every_step() {
        // A band, and a last point without edges.
        let band = |a: usize, b: usize| a.max(b) < 200 && (1..4).contains(&a.abs_diff(b));
        let weights =
            Dense::from_fn(201, 201, |a, b| if band(a, b) { 1.0 + ((a + b) % 3) as f32 } else { 0.0 });
        let mut rng = Rng::new(0, 0);
        let noise = Map::from_fn(201, 3, |_, _| rng.normal() as f32);
        let mut plain = noise.clone();
        for steps in 0..=128 {
            if steps % 2 == 0 {
                let mut fast = noise.clone();
                diffuse(&mut fast, &Csr::from_dense(&weights), steps, &Progress::unwatched()).unwrap();
                assert!(
                    fast.values().iter().zip(plain.values()).all(|(fast, plain)| (fast - plain).abs() < 0.01)
                );
            }
            plain = Map::from_fn(201, 3, |row, axis| match weights.row(row).iter().sum::<f32>() {
                0.0 => plain.row(row)[axis],
                total => (0..201).map(|other| weights.row(row)[other] * plain.row(other)[axis] / total).sum(),
            });
        }
    }
}
