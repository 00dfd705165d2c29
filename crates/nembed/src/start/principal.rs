//! The leading principal components of points, or of their distances.

use super::finish::{BULK, FAR};
use crate::linalg::small::{self, Small};
use crate::linalg::{Pca, View, quantile};
use crate::random::Rng;
use crate::search::Geometry;
use crate::{Dense, Map, Points, Progress, Result};

/// A sample of this many rows fixes well-separated axes to about a percent.
const FITTED_ROWS: usize = 30_000;

/// The PCA layout at the data's own scale, or `None` if the input is only a graph.
pub fn layout(points: &Points, dims: usize, seed: u64, progress: &Progress) -> Result<Option<Map>> {
    let mut rng = Rng::new(seed, u64::from_le_bytes(*b"fit rows"));
    match points.geometry() {
        Geometry::Graph => Ok(None),
        Geometry::Distances(distances) => of_distances(distances, dims, &mut rng),
        Geometry::Features(matrix) => {
            let (matrix, transform) = match points.space.divergence.as_ref().and_then(|_| points.latent()) {
                Some(sketches) => (sketches.into(), Default::default()),
                None => (matrix.squeezed(), points.space.metric().row_transform()),
            };
            let view = View::new(&matrix, transform);
            let sample = rng.sample(view.rows(), FITTED_ROWS);
            let rows = without_far(&sample, &view.distances_from_center(&sample));
            let scores = Pca::fit_view(&view, &rows, dims, seed, progress)?.project_view(&view, progress)?;
            Ok(Some(Map::from_fn(view.rows(), dims, |row, axis| *scores.row(row).get(axis).unwrap_or(&0.0))))
        }
    }
}

/// The rows that are not so far out that they would take an axis for themselves.
fn without_far(rows: &[u32], distances: &[f32]) -> Vec<u32> {
    let limit = FAR * quantile(distances.to_vec(), BULK);
    let far = |distance: f32| limit > 0.0 && distance > limit;
    rows.iter().zip(distances).filter(|&(_, &distance)| !far(distance)).map(|(&row, _)| row).collect()
}

/// Landmark MDS (de Silva and Tenenbaum): classical scaling of a sample, and each point placed by its
/// distances to that sample. `None` if most distances are infinite.
fn of_distances(distances: &Dense, dims: usize, rng: &mut Rng) -> Result<Option<Map>> {
    /// Far more than the axes need, while their eigenproblem still takes milliseconds.
    const LANDMARKS: usize = 200;
    /// Two landmarks that are not far lie within about 2 · `FAR` of each other, and this is twice that.
    const OUTLIER: f32 = 4.0 * FAR;
    let rows = distances.rows();
    let from = |row: u32, to: &[u32]| -> Vec<f32> {
        to.iter()
            .map(|&col| if col == row { 0.0 } else { distances.row(row as usize)[col as usize] })
            .collect()
    };
    let sample = rng.sample(rows, LANDMARKS);
    let medians: Vec<f32> = sample.iter().map(|&row| quantile(from(row, &sample), 0.5)).collect();
    if !quantile(medians.clone(), 0.5).is_finite() {
        return Ok(None);
    }
    let landmarks = without_far(&sample, &medians);
    let count = landmarks.len();
    // No metric has a distance this long between two landmarks, so one such entry is taken as missing.
    let longest = OUTLIER * quantile(medians, BULK);
    let to_landmarks = |row: u32| {
        let mut direct = from(row, &landmarks);
        if longest > 0.0 && landmarks.binary_search(&row).is_ok() {
            direct
                .iter_mut()
                .filter(|distance| **distance > longest)
                .for_each(|distance| *distance = f32::INFINITY);
        }
        direct
    };
    let between: Vec<Vec<f32>> = landmarks.iter().map(|&row| to_landmarks(row)).collect();
    let finite = between.iter().flatten().filter(|distance| distance.is_finite());
    let longest = finite.fold(f32::MIN_POSITIVE, |longest, &distance| longest.max(distance));
    // A missing distance is the shortest way through another landmark, and no more than the longest.
    let squares = |row: u32| -> Vec<f64> {
        let direct = to_landmarks(row);
        let detour =
            |to: usize| direct.iter().zip(&between[to]).fold(longest, |best, (a, b)| best.min(a + b));
        let known = |to: usize| if direct[to].is_finite() { direct[to] } else { detour(to) };
        (0..count).map(|to| (f64::from(known(to)) / f64::from(longest)).powi(2)).collect()
    };

    let block = Small::from_iterator(count, count, landmarks.iter().flat_map(|&row| squares(row)));
    let means: Vec<f64> =
        (0..count).map(|at| (block.row(at).mean() + block.column(at).mean()) / 2.0).collect();
    let mean = block.mean();
    let inner =
        |a: usize, b: usize| (means[a] + means[b] - mean - (block[(a, b)] + block[(b, a)]) / 2.0) / 2.0;
    let (values, vectors) = small::eigen(Small::from_fn(count, count, inner))?;
    let axes: Vec<Vec<f64>> = (0..dims.min(count))
        .take_while(|&axis| values[axis] > 1e-6 * values[0].abs())
        .map(|axis| {
            let sign = small::sign_of_largest(vectors.column(axis).iter().copied());
            vectors.column(axis).iter().map(|value| sign * value / (2.0 * values[axis].sqrt())).collect()
        })
        .collect();
    Ok(Some(Map::from_rows(rows, dims, |row, point| {
        let squares = squares(row as u32);
        for (value, axis) in point.iter_mut().zip(&axes) {
            let sum: f64 = (0..count).map(|at| axis[at] * (means[at] - squares[at])).sum();
            *value = sum.clamp(-1e30, 1e30) as f32;
        }
    })))
}
