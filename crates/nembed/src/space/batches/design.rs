//! Which batches are compared with each other: those of one condition.
//!
//! Each cluster belongs to one condition and takes only its rows, so no shift is ever measured across conditions. Without a
//! condition to preserve, all rows have the same one.

use std::ops::Range;

use super::sums::TINY;
use crate::Dense;

/// The rows of one batch under one condition.
pub(super) struct Group {
    pub batch: usize,
    pub condition: usize,
    pub rows: Dense<'static>,
}

/// How batches, conditions and clusters belong together.
pub(super) struct Design {
    /// The clusters of each condition.
    pub clusters: Vec<Range<usize>>,
    /// For each batch, the first of those that a chain of shared conditions links it to. Only these have comparable shifts.
    pub families: Vec<usize>,
}

impl Design {
    /// About `count` clusters, which the conditions of `groups` share by their sizes.
    pub fn new(groups: &[Group], batches: usize, count: usize) -> Self {
        let conditions = groups.iter().map(|group| group.condition + 1).max().unwrap_or(1);
        let (mut sizes, mut firsts) = (vec![0; conditions], vec![None; conditions]);
        let mut families = Vec::from_iter(0..batches);
        let root = |families: &[usize], mut batch: usize| {
            while families[batch] != batch {
                batch = families[batch];
            }
            batch
        };
        for group in groups.iter().filter(|group| group.rows.rows() > 0) {
            sizes[group.condition] += group.rows.rows();
            let first = *firsts[group.condition].get_or_insert(group.batch);
            let (own, other) = (root(&families, group.batch), root(&families, first));
            families[own.max(other)] = own.min(other);
        }
        (0..batches).for_each(|batch| families[batch] = families[families[batch]]);
        let (rows, mut end) = (sizes.iter().sum::<usize>().max(1), 0);
        let clusters = sizes.iter().map(|size| {
            let start = end;
            end += (count * size / rows).max(1);
            start..end
        });
        Self { clusters: clusters.collect(), families }
    }

    /// How many clusters there are.
    pub fn count(&self) -> usize {
        self.clusters.last().map_or(0, |clusters| clusters.end)
    }

    /// The rows that a batch with its `own` sizes would have in clusters of these `sizes`, if each condition's batches mixed.
    pub fn expected(&self, own: &[f64], sizes: &[f64]) -> Vec<f64> {
        let of_condition = |clusters: &Range<usize>| {
            let [own, all] = [own, sizes].map(|sizes| sizes[clusters.clone()].iter().sum::<f64>());
            sizes[clusters.clone()].iter().map(move |size| size * own / all.max(TINY))
        };
        self.clusters.iter().flat_map(of_condition).collect()
    }
}
