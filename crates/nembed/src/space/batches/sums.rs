//! What a batch contributes to each cluster.

use crate::simd::add;

pub(super) const TINY: f64 = 1e-12;

/// For each cluster, sums over one batch's rows x with their shares r in it.
#[derive(Clone)]
pub(super) struct Sums {
    /// Σ r.
    pub sizes: Vec<f64>,
    /// Σ r².
    pub squared_shares: Vec<f64>,
    /// Σ r x.
    pub totals: Vec<f64>,
    /// Σ r |x|².
    pub squares: Vec<f64>,
}

impl Sums {
    pub fn zeros(count: usize, width: usize) -> Self {
        let each = vec![0.0; count];
        Self {
            sizes: each.clone(),
            squared_shares: each.clone(),
            totals: vec![0.0; count * width],
            squares: each,
        }
    }

    /// The sums over all of `batches`, of which there is at least one.
    pub fn total(batches: &[Self]) -> Self {
        let mut all = batches[0].clone();
        batches[1..].iter().for_each(|sums| all.add(sums));
        all
    }

    pub fn add(&mut self, other: &Self) {
        add(&mut self.sizes, 1.0, &other.sizes);
        add(&mut self.squared_shares, 1.0, &other.squared_shares);
        add(&mut self.totals, 1.0, &other.totals);
        add(&mut self.squares, 1.0, &other.squares);
    }
}
