//! Matrices small enough to be factored whole, in double precision.

use crate::{Error, Result};

pub type Small = nalgebra::DMatrix<f64>;

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn eigen(matrix: Small) -> Result<(Vec<f64>, Small)> {
    let size = matrix.nrows();
    if size == 0 {
        return Ok((Vec::new(), matrix));
    }
    let finite = matrix.iter().all(|value| value.is_finite());
    let found = finite.then(|| matrix.try_symmetric_eigen(f64::EPSILON, 100 * size)).flatten();
    let found =
        found.ok_or_else(|| Error::Input("the values are not finite, or too large; rescale them".into()))?;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| found.eigenvalues[b].total_cmp(&found.eigenvalues[a]));
    let values = order.iter().map(|&index| found.eigenvalues[index]).collect();
    Ok((values, found.eigenvectors.select_columns(&order)))
}

/// Gram-Schmidt on vectors that are known by their inner products alone.
///
/// Returns, as columns, combinations of the vectors that are orthonormal, and the smallest share of a
/// vector's squared length that was new. A vector with no more than `least` of that is left out.
pub fn orthonormal_combinations(gram: &Small, least: f64) -> (Small, f64) {
    let size = gram.nrows();
    let (mut basis, mut kept, mut smallest) = (Small::zeros(size, size), 0, 1.0f64);
    for vector in 0..size {
        let overlaps = basis.tr_mul(&gram.column(vector));
        let rest = gram[(vector, vector)] - overlaps.norm_squared();
        let share = if rest > 0.0 { rest / gram[(vector, vector)] } else { 0.0 };
        smallest = smallest.min(share);
        if share > least {
            let mut combination = -(&basis * overlaps);
            combination[vector] += 1.0;
            basis.set_column(kept, &(combination / rest.sqrt()));
            kept += 1;
        }
    }
    (basis.columns(0, kept).into_owned(), smallest)
}

/// The orthogonal matrix nearest to a square one, which solves the Procrustes problem.
pub fn nearest_rotation(matrix: &Small) -> Result<Small> {
    let size = matrix.nrows();
    let (_, right) = eigen(matrix.tr_mul(matrix))?;
    // The left singular vectors, completed from the identity where the matrix has no full rank.
    let mut images = (matrix * &right).resize_horizontally(2 * size, 0.0);
    images.columns_mut(size, size).fill_with_identity();
    let left = &images * orthonormal_combinations(&images.tr_mul(&images), 1e-6).0;
    Ok(left.resize_horizontally(size, 0.0) * right.transpose())
}

/// The sign that makes the entry of largest magnitude positive.
pub fn sign_of_largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0f64, |best, value| if value.abs() > best.abs() { value } else { best }).signum()
}
