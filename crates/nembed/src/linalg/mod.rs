//! Principal components and Laplacian eigenvectors.

pub(crate) mod laplacian;
pub(crate) mod panel;
mod pca;
mod quantile;
pub(crate) mod small;
mod view;

pub(crate) use pca::Pca;
pub(crate) use quantile::quantile;
pub(crate) use view::{RowTransform, View};

/// A dot product in eight running parts, which become one vector.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a), (b_blocks, b), mut parts) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        (0..8).for_each(|lane| parts[lane] += a[lane] * b[lane]);
    }
    parts.into_iter().chain(a.iter().zip(b).map(|(a, b)| a * b)).sum()
}

#[inline]
pub(crate) fn square_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The distance of points whose squares may be too large for single precision.
pub(crate) fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a - b).powi(2)).sum::<f64>().sqrt() as f32
}
