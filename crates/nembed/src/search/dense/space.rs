//! Turning each metric into a plain norm of differences.
//!
//! Between unit vectors |u − v|² = 2 (1 − ⟨u, v⟩), which covers the three angular metrics.

use super::kernel::Norm;
use crate::simd::vectorized;
use crate::{Dense, Metric};

/// The norm that `metric` becomes.
pub(super) fn norm(metric: Metric) -> Norm {
    match metric {
        Metric::Manhattan => Norm::Magnitudes,
        Metric::Chebyshev => Norm::Largest,
        _ => Norm::Squares,
    }
}

/// The vectors to search. Under an angular metric a row with no direction gets an axis of its own, the
/// last, which puts it at a right angle to every other row.
pub(in crate::search) fn vectors(points: Dense, metric: Metric) -> Dense {
    if !matches!(metric, Metric::Cosine | Metric::Correlation | Metric::Hellinger) {
        return points;
    }
    Dense::from_rows(points.rows(), points.cols() + 1, |row, vector| {
        let values = points.row(row);
        let mean = || values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64;
        let offset = if metric == Metric::Correlation { mean() } else { 0.0 };
        let coordinates = values.iter().map(|&value| match metric {
            Metric::Hellinger => f64::from(value).sqrt(),
            _ => f64::from(value) - offset,
        });
        let length = coordinates.clone().map(|value| value * value).sum::<f64>().sqrt();
        if length > 0.0 {
            vector.iter_mut().zip(coordinates).for_each(|(out, value)| *out = (value / length) as f32);
        } else {
            vector[values.len()] = 1.0;
        }
    })
}

/// Turns the `scores` from `vector` to other rows into dissimilarities.
pub(in crate::search) fn finish(metric: Metric, vector: &[f32], scores: &mut [f32]) {
    vectorized!(_ => match metric {
        Metric::Euclidean => scores.iter_mut().for_each(|score| *score = score.sqrt()),
        Metric::Manhattan | Metric::Chebyshev => {}
        _ if vector.last() == Some(&1.0) => scores.fill(1.0),
        Metric::Hellinger => scores.iter_mut().for_each(|score| *score = (0.5 * *score).sqrt()),
        _ => scores.iter_mut().for_each(|score| *score *= 0.5),
    });
}
