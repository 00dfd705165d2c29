//! A linear map for each batch, which makes its rows spread about their clusters as all rows do.
//!
//! Shifts leave a batch that is noisier than the others as a halo around them, and miss an effect that grows along a
//! gradient within a cluster. The map is the optimal transport between Gaussians: of all maps that turn the batch's scatter C
//! into the pooled scatter T of the same clusters, it moves the rows least. With T = L Lᵀ it is L (Lᵀ C L)^(−1/2) Lᵀ.

use super::admission::WIDEST;
use super::blocks::Block;
use super::evidence::Support;
use super::mixture::{Effect, Mixture};
use super::sums::TINY;
use crate::linalg::small::{self, Small};
use crate::linalg::{dot, quantile};
use crate::parallel::Parallel;
use crate::simd::{add, vectorized};
use crate::{Progress, Result};

/// A scatter says little unless the batch has this many rows for each coordinate.
const ROWS_PER_COORDINATE: usize = 2;
/// A batch whose shifts have less support than this is not worth a map.
const LEAST_SUPPORT: f64 = 0.01;
/// As in the scatter of Student's t, a row weighs 1 / (its square + this many median squares), so that a few noisy rows do
/// not set the map for the rest.
const DEGREES: f32 = 3.0;
/// The weights depend on the map, so it is refined in steps. Each takes this share of the target for the batch's own scatter,
/// so that it stretches nothing more than twofold.
const STEPS: usize = 5;
const DAMPING: f64 = 0.25;
/// This share of the mean variance is added to every variance, so that a constant coordinate is left as it is.
const FLOOR: f64 = 1e-3;

/// A batch's corrected rows as offsets from their clusters.
struct Offsets {
    values: Vec<f32>,
    /// Each row's main cluster.
    clusters: Vec<usize>,
    /// The batch's rows in each cluster.
    sizes: Vec<f64>,
}

/// Sets the maps of the batches that have enough rows and enough `supports`. The `blocks` hold the rows' shares.
pub(super) fn fit(
    blocks: &[Block],
    mixture: &Mixture,
    supports: &[Support],
    effects: &mut [Effect],
    progress: &Progress,
) -> Result<()> {
    let (count, width) = (mixture.count(), mixture.width());
    let mut by_batch = vec![Vec::new(); effects.len()];
    blocks.iter().for_each(|block| by_batch[block.batch].push(block));
    let rows = |batch: usize| by_batch[batch].iter().map(|block| block.rows.len() / width).sum::<usize>();
    let is_mapped =
        |batch: usize| rows(batch) >= ROWS_PER_COORDINATE * width && supports[batch].local >= LEAST_SUPPORT;
    if width > WIDEST + 1 || !(0..effects.len()).any(is_mapped) {
        return Ok(());
    }
    let mut batches = by_batch.iter().par_map(|blocks| Offsets::new(blocks, mixture));
    let (mut sizes, mut members) = (vec![TINY; count], vec![Vec::new(); count]);
    for (batch, offsets) in batches.iter().enumerate() {
        add(&mut sizes, 1.0, &offsets.sizes);
        offsets.clusters.iter().enumerate().for_each(|(row, &cluster)| members[cluster].push((batch, row)));
    }
    let mut maps = Vec::from_iter(
        (0..effects.len()).map(|batch| is_mapped(batch).then(|| Small::identity(width, width))),
    );
    for _ in 0..STEPS {
        let squares = batches.iter().flat_map(|batch| batch.values.chunks(width)).map(|row| dot(row, row));
        let usual = (DEGREES * quantile(squares.collect(), 0.5)).max(f32::MIN_POSITIVE);
        let row = |&(batch, row): &(usize, usize)| &batches[batch].values[row * width..][..width];
        let pooled = members.iter().par_map(|members| scatter(members.iter().map(row), width, usual));
        batches.iter_mut().zip(&mut maps).par_try_for_each(|(batch, map)| {
            let Some(map) = map else { return Ok(()) };
            let (mut target, mut total) = (vec![0.0; width * width], TINY);
            for cluster in 0..count {
                let share = batch.sizes[cluster] / sizes[cluster];
                add(&mut target, share as f32, &pooled[cluster]);
                total += share * members[cluster].len() as f64;
            }
            let (own, rows) =
                (scatter(batch.values.chunks(width), width, usual), batch.clusters.len() as f64);
            let mean = |sums: &[f32], rows: f64| {
                Small::from_fn(width, width, |a, b| f64::from(sums[a * width + b]) / rows)
            };
            let target = mean(&target, total);
            let step = transport(mean(&own, rows) * (1.0 - DAMPING) + &target * DAMPING, target)?;
            batch.multiply(&step);
            *map = &*map * step;
            progress.check()
        })?;
    }
    for ((effect, map), support) in effects.iter_mut().zip(maps).zip(supports) {
        let change = map.map(|map| (map - Small::identity(width, width)).transpose() * support.local);
        effect.linear = change.iter().flatten().map(|&value| value as f32).collect();
    }
    Ok(())
}

impl Offsets {
    fn new(blocks: &[&Block], mixture: &Mixture) -> Self {
        let (count, width) = (mixture.count(), mixture.width());
        let mut values = Vec::from_iter(blocks.iter().flat_map(|block| block.corrected.iter().copied()));
        let (mut clusters, mut sizes) = (Vec::new(), vec![0.0; count]);
        let shares = blocks.iter().flat_map(|block| block.weights.chunks(count));
        vectorized!(_ => for (offset, shares) in values.chunks_mut(width).zip(shares) {
            mixture.subtract_mean(shares, offset);
            clusters.push((0..count).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0));
            sizes.iter_mut().zip(shares).for_each(|(size, &share)| *size += f64::from(share));
        });
        Self { values, clusters, sizes }
    }

    /// Multiplies each row by the symmetric `map`.
    fn multiply(&mut self, map: &Small) {
        let (width, map) = (map.nrows(), Vec::from_iter(map.iter().map(|&value| value as f32)));
        let mut before = vec![0.0; width];
        vectorized!(_ => for row in self.values.chunks_mut(width) {
            before.copy_from_slice(row);
            row.fill(0.0);
            before.iter().zip(map.chunks(width)).for_each(|(&value, line)| add(row, value, line));
        });
    }
}

/// Σ x xᵀ / (|x|² + `usual`) over `rows`.
fn scatter<'a>(rows: impl Iterator<Item = &'a [f32]>, width: usize, usual: f32) -> Vec<f32> {
    let mut sums = vec![0.0; width * width];
    vectorized!(_ => for row in rows {
        let weight = (dot(row, row) + usual).recip();
        sums.chunks_mut(width).zip(row).for_each(|(sums, value)| add(sums, weight * value, row));
    });
    sums
}

/// The map from the `own` scatter to the `target`.
fn transport(own: Small, target: Small) -> Result<Small> {
    let width = own.nrows();
    let floor = Small::identity(width, width) * (FLOOR * target.trace() / width as f64);
    let own = own + &floor;
    let Some(lower) = (target + floor).cholesky().map(|factors| factors.unpack()) else {
        return Ok(Small::identity(width, width));
    };
    let (values, vectors) = small::eigen(lower.tr_mul(&own) * &lower)?;
    let mut half = lower * vectors;
    let least = f64::EPSILON * values[0];
    half.column_iter_mut().zip(values).for_each(|(mut column, value)| column *= value.max(least).powf(-0.25));
    Ok(&half * half.transpose())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn the_map_turns_one_scatter_into_the_other() {
        for seed in 0..20 {
            let mut rng = Rng::new(seed, 0);
            let [own, target] =
                [(); 2].map(|()| Small::from_fn(40, 6, |_, col| rng.normal() * (1 + col) as f64));
            let (own, target) = (own.tr_mul(&own), target.tr_mul(&target));
            let map = transport(own.clone(), target.clone()).unwrap();
            assert!((&map * own * &map - &target).norm() < 0.01 * target.norm(), "seed {seed}");
            assert!((&map - map.transpose()).norm() < 1e-9);
        }
    }
}
