//! Whether two features go together in short samples, as under counting noise none do.
//!
//! A sample of a few counts, such as a title, says less than it takes to name its cluster, so no split of such samples
//! has enough deviance. This test knows nothing of the clusters, and so owes nothing to how they were chosen.

use crate::Csr;
use crate::random::Rng;

/// Samples are short up to this mean depth.
const SHORT: f64 = 20.0;
/// Among at most so many samples, so many of the features that most of them have are paired.
const SAMPLES: usize = 20_000;
const FEATURES: usize = 128;
/// The deviance that a pair must reach: about twice what the best of all pairs does by chance, since a product of
/// counts has a longer tail than a count.
const CLEAR: f64 = 60.0;

/// Whether the rows of `counts` have few counts, and two of their features depend on each other. One count is `unit`.
pub(super) fn are_short_but_structured(counts: &Csr, unit: f64) -> bool {
    let (rows, features) = (Rng::new(0, 0).sample(counts.rows(), SAMPLES), counts.cols());
    let entries = |row: u32| counts.entries(row as usize);
    let depth = |row: u32| entries(row).map(|entry| f64::from(entry.1) / unit).sum::<f64>();
    if rows.iter().map(|&row| depth(row)).sum::<f64>() > SHORT * rows.len() as f64 {
        return false;
    }
    let mut seen = vec![0; features];
    rows.iter().flat_map(|&row| entries(row)).for_each(|(col, _)| seen[col] += 1);
    let mut common = Vec::from_iter((0..features).filter(|&col| seen[col] > 0));
    common.sort_by_key(|&col| std::cmp::Reverse(seen[col]));
    common.truncate(FEATURES);
    let mut slots = vec![None; features];
    common.iter().enumerate().for_each(|(slot, &col)| slots[col] = Some(slot));

    // Σ x, Σ x d and Σ x y over the samples, where d is a sample's depth; and Σ d and Σ d².
    let (mut totals, mut by_depth, mut products) =
        ([0.0; FEATURES], [0.0; FEATURES], vec![[0.0; FEATURES]; FEATURES]);
    let (mut depths, mut squares, mut own) = (0.0, 0.0, Vec::new());
    for &row in &rows {
        let depth = depth(row);
        own.clear();
        own.extend(entries(row).filter_map(|(col, count)| Some((slots[col]?, f64::from(count) / unit))));
        for &(slot, count) in &own {
            totals[slot] += count;
            by_depth[slot] += count * depth;
            own.iter().for_each(|&(other, times)| products[slot][other] += count * times);
        }
        (depths, squares) = (depths + depth, squares + depth * depth);
    }
    let rates = totals.map(|total| total / depths);
    let is_clear = |(a, b): (usize, usize)| {
        // Σ (x − rate · d)(y − rate · d) has about this variance, and no positive mean.
        let variance = 1.0 + rates[a] * rates[b] * squares;
        let excess = products[a][b] - rates[a] * by_depth[b] - rates[b] * by_depth[a] + variance - 1.0;
        excess > 0.0 && 2.0 * ((variance + excess) * (excess / variance).ln_1p() - excess) > CLEAR
    };
    (0..common.len()).flat_map(|a| (0..a).map(move |b| (a, b))).any(is_clear)
}
