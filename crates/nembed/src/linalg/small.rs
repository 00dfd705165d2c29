//! Matrices small enough to be factored whole, in double precision.

use crate::{Error, Result};

pub type Small = nalgebra::DMatrix<f64>;

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn eigen(mut matrix: Small) -> Result<(Vec<f64>, Small)> {
    let size = matrix.nrows();
    if size == 0 {
        return Ok((Vec::new(), matrix));
    }
    let finite = matrix.iter().all(|value| value.is_finite());
    // On rows of zeros, the library's reflections shrink until they underflow and give NaN. A shift keeps them in range.
    let shift = f64::EPSILON.sqrt() * matrix.amax();
    (0..size).for_each(|index| matrix[(index, index)] += shift);
    let found = finite.then(|| matrix.try_symmetric_eigen(f64::EPSILON, 100 * size)).flatten();
    let found = found.ok_or_else(out_of_range)?;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| found.eigenvalues[b].total_cmp(&found.eigenvalues[a]));
    let values = order.iter().map(|&index| found.eigenvalues[index] - shift).collect();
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
    let is_finite = matrix.iter().all(|value| value.is_finite());
    let found =
        is_finite.then(|| matrix.clone().try_svd(true, true, f64::EPSILON, 1000 * matrix.nrows())).flatten();
    found.and_then(|svd| Some(svd.u? * svd.v_t?)).ok_or_else(out_of_range)
}

fn out_of_range() -> Error {
    Error::Input("the values are not finite, or too large; rescale them".into())
}

/// The sign that makes the entry of largest magnitude positive.
pub fn sign_of_largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0f64, |best, value| if value.abs() > best.abs() { value } else { best }).signum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn a_covariance_with_many_constant_features_has_its_eigenvectors() {
        for seed in 0..500 {
            let mut rng = Rng::new(seed, 0);
            let values =
                Small::from_fn(20, 42, |_, col| if (2..40).contains(&col) { 0.0 } else { rng.normal() });
            let matrix = values.tr_mul(&values);
            let (values, vectors) = eigen(matrix.clone()).unwrap();
            let error =
                |axis: usize| (&matrix * vectors.column(axis) - vectors.column(axis) * values[axis]).norm();
            assert!((0..42).all(|axis| error(axis) < 1e-6 * values[0]), "seed {seed}");
        }
    }
}
