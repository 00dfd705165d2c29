//! Assigning rows to clusters and measuring the batches' effects, in turn.

use super::alignment;
use super::evidence::{Whitening, moments};
use super::mixture::{Effect, MOST_CLUSTERS, Mixture, NEGLIGIBLE, inverse_length};
use super::regression;
use super::sums::Sums;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::{add, vectorized};
use crate::{Dense, Progress, Result};

const ROWS_PER_CLUSTER: usize = 30;
/// Rounds that only move the clusters, and those that also correct. The clusters start on outlying rows, and with
/// few rounds those of different batches would stay together and pass for a shared type.
const FIRST_ROUNDS: usize = 15;
const ROUNDS: usize = 10;
/// θ: how strongly a row prefers the clusters that lack its batch.
const DIVERSITY: f64 = 2.0;
const BALANCING_STEPS: usize = 4;
/// Rows per task.
const BLOCK: usize = 512;

/// Some rows of one batch.
struct Block<'a> {
    batch: usize,
    rows: &'a [f32],
    corrected: Vec<f32>,
    /// The kernel's weights by row, and after [`Block::gather`] the row's shares.
    weights: Vec<f32>,
}

/// The clusters of some batches of rows, and each batch's effect.
pub(super) fn learn(batches: &[Dense], seed: u64, progress: &Progress) -> Result<(Mixture, Vec<Effect>)> {
    let mut blocks = blocks(batches);
    let (mut mixture, mut effects) =
        start(&mut blocks, &vec![vec![0.0; batches[0].cols()]; batches.len()], seed, progress)?;
    if let Some(shifts) = alignment::first_shifts(batches, &gather(&mut blocks, &effects))? {
        (mixture, effects) = start(&mut blocks, &shifts, seed, progress)?;
    }
    let moments = moments(batches)?;
    for _ in 0..ROUNDS {
        balance(&blocks, &mut effects, None);
        let sums = gather(&mut blocks, &effects);
        regression::fit(&sums, &Whitening::new(&moments, &sums)?, &mut mixture, &mut effects);
        recenter(&mut blocks, &effects, &mut mixture, progress)?;
    }
    Ok((mixture, effects))
}

/// Clusters of the rows less their batches' `shifts`, and those shifts as effects.
fn start(
    blocks: &mut [Block],
    shifts: &[Vec<f32>],
    seed: u64,
    progress: &Progress,
) -> Result<(Mixture, Vec<Effect>)> {
    blocks.iter_mut().for_each(|block| block.subtract(&shifts[block.batch]));
    let width = shifts[0].len();
    let mut mixture =
        scatter(&Vec::from_iter(blocks.iter().flat_map(|block| block.corrected.chunks(width))), width, seed);
    let effect = |shift: &Vec<f32>| Effect { common: shift.clone(), ..Effect::none(mixture.count(), width) };
    let effects = Vec::from_iter(shifts.iter().map(effect));
    weigh(blocks, &mixture, progress)?;
    for _ in 0..FIRST_ROUNDS {
        gather(blocks, &effects);
        recenter(blocks, &effects, &mut mixture, progress)?;
    }
    Ok((mixture, effects))
}

/// Corrects the rows, turns each cluster towards its own, and weighs them afresh.
fn recenter(
    blocks: &mut [Block],
    effects: &[Effect],
    mixture: &mut Mixture,
    progress: &Progress,
) -> Result<()> {
    let mut directions = vec![0.0; mixture.means.len()];
    for part in blocks.iter_mut().par_map(|block| block.correct(&effects[block.batch])) {
        directions.iter_mut().zip(part).for_each(|(sum, value)| *sum += f64::from(value));
    }
    directions
        .chunks(effects[0].common.len())
        .enumerate()
        .for_each(|(cluster, vector)| mixture.point(cluster, vector));
    weigh(blocks, mixture, progress)
}

/// The effect of a further batch on clusters that stay as they are.
pub(super) fn adapt(mixture: &Mixture, rows: Dense, progress: &Progress) -> Result<Effect> {
    let mut effects = [Effect::none(mixture.count(), rows.cols())];
    let mut blocks = blocks(std::slice::from_ref(&rows));
    if let Some(shift) = alignment::first_shift(&rows, mixture)? {
        blocks.iter_mut().for_each(|block| block.subtract(&shift));
        effects[0].common = shift;
    }
    let moments = moments(std::slice::from_ref(&rows))?;
    for _ in 0..ROUNDS {
        weigh(&mut blocks, mixture, progress)?;
        balance(&blocks, &mut effects, Some(&mixture.shares));
        let sums = gather(&mut blocks, &effects);
        regression::adapt(&sums[0], &Whitening::new(&moments, &sums)?, mixture, &mut effects[0]);
        blocks.iter_mut().par_for_each(|block| drop(block.correct(&effects[0])));
    }
    let [effect] = effects;
    Ok(effect)
}

fn blocks<'a>(batches: &'a [Dense]) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for (batch, dense) in batches.iter().enumerate() {
        for rows in dense.values().chunks(BLOCK * dense.cols()) {
            blocks.push(Block { batch, rows, corrected: rows.to_vec(), weights: Vec::new() });
        }
    }
    blocks
}

/// Clusters that point at rows far from each other, as k-means++ picks them.
fn scatter(all: &[&[f32]], width: usize, seed: u64) -> Mixture {
    let mut mixture = Mixture::blank((all.len() / ROWS_PER_CLUSTER).clamp(1, MOST_CLUSTERS), width);
    let mut rng = Rng::new(seed, u64::from_le_bytes(*b"mixture "));
    let unit = |row: u32| {
        let factor = inverse_length(all[row as usize]);
        Vec::from_iter(all[row as usize].iter().map(|value| f64::from(value * factor)))
    };
    let candidates =
        Vec::from_iter(rng.sample(all.len(), ROWS_PER_CLUSTER * MOST_CLUSTERS).into_iter().map(unit));
    let mut gaps = vec![4.0; candidates.len()];
    for cluster in (0..mixture.count()).filter(|_| !candidates.is_empty()) {
        let mut left = rng.uniform() * gaps.iter().sum::<f64>();
        let passes = |gap: &f64| {
            left -= gap;
            left <= 0.0
        };
        let chosen = &candidates[gaps.iter().position(passes).unwrap_or(0)];
        mixture.point(cluster, chosen);
        for (gap, candidate) in gaps.iter_mut().zip(&candidates) {
            *gap = gap.min(candidate.iter().zip(chosen).map(|(a, b)| (a - b).powi(2)).sum());
        }
    }
    mixture
}

fn weigh(blocks: &mut [Block], mixture: &Mixture, progress: &Progress) -> Result<()> {
    let (count, width) = (mixture.count(), mixture.means.len() / mixture.count());
    blocks.iter_mut().par_try_for_each(|block| {
        block.weights.resize(block.rows.len() / width * count, 0.0);
        vectorized!(simd => for (row, weights) in block.corrected.chunks(width).zip(block.weights.chunks_mut(count)) {
            mixture.kernel(simd, row, weights);
        });
        progress.check()
    })
}

/// Sets each preference to ((2E + 1) / (O + E + 1))^θ, where a batch has O rows in a cluster and would have E if all
/// mixed. It is at most 2^θ, so a cluster that is far from a whole batch stays without it.
fn balance(blocks: &[Block], effects: &mut [Effect], fixed_shares: Option<&[f32]>) {
    let count = effects[0].preference.len();
    for _ in 0..BALANCING_STEPS {
        let parts = blocks.iter().par_map(|block| {
            let (mut sums, mut shares) = (vec![0.0; count], vec![0.0; count]);
            vectorized!(_ => for weights in block.weights.chunks(count) {
                shares.copy_from_slice(weights);
                effects[block.batch].assign(&mut shares);
                add(&mut sums, 1.0, &shares);
            });
            sums
        });
        let (mut observed, mut sizes) = (vec![vec![0.0; count]; effects.len()], vec![0.0; count]);
        for (block, part) in blocks.iter().zip(parts) {
            add(&mut observed[block.batch], 1.0, &part);
            add(&mut sizes, 1.0, &part);
        }
        let sizes = fixed_shares.unwrap_or(&sizes);
        let total = f64::from(sizes.iter().sum::<f32>()).max(f64::MIN_POSITIVE);
        for (effect, observed) in effects.iter_mut().zip(&observed) {
            let share = f64::from(observed.iter().sum::<f32>()) / total;
            for ((preference, &observed), &size) in effect.preference.iter_mut().zip(observed).zip(sizes) {
                let expected = share * f64::from(size);
                let wanted =
                    ((2.0 * expected + 1.0) / (f64::from(observed) + expected + 1.0)).powf(DIVERSITY);
                // A whole step would overshoot.
                let present = f64::from(*preference);
                *preference = (present * (wanted / present).powf(1.0 / (1.0 + DIVERSITY))) as f32;
            }
        }
    }
}

/// Each batch's sums over its uncorrected rows.
fn gather(blocks: &mut [Block], effects: &[Effect]) -> Vec<Sums> {
    let (count, width) = (effects[0].preference.len(), effects[0].common.len());
    let mut sums = vec![Sums::zeros(count, width); effects.len()];
    let parts = blocks.iter_mut().par_map(|block| block.gather(&effects[block.batch]));
    blocks.iter().zip(parts).for_each(|(block, part)| sums[block.batch].add(&part));
    sums
}

impl Block<'_> {
    fn subtract(&mut self, shift: &[f32]) {
        self.corrected =
            self.rows.iter().zip(shift.iter().cycle()).map(|(value, shift)| value - shift).collect();
    }

    fn gather(&mut self, effect: &Effect) -> Sums {
        let (count, width) = (effect.preference.len(), effect.common.len());
        let (mut sums, mut totals) = (Sums::zeros(count, width), vec![0.0; count * width]);
        vectorized!(_ => for (row, shares) in self.rows.chunks(width).zip(self.weights.chunks_mut(count)) {
            effect.assign(shares);
            let square = f64::from(inverse_length(row)).max(1e-100).powi(-2);
            for (cluster, &share) in shares.iter().enumerate().filter(|pair| *pair.1 > NEGLIGIBLE) {
                add(&mut totals[cluster * width..][..width], share, row);
                sums.sizes[cluster] += f64::from(share);
                sums.squared_shares[cluster] += f64::from(share * share);
                sums.squares[cluster] += f64::from(share) * square;
            }
        });
        sums.totals = totals.into_iter().map(f64::from).collect();
        sums
    }

    /// Corrects the rows, and returns the sum of their directions in each cluster.
    fn correct(&mut self, effect: &Effect) -> Vec<f32> {
        let (count, width) = (effect.preference.len(), effect.common.len());
        let mut directions = vec![0.0; count * width];
        let rows = self.rows.chunks(width).zip(self.corrected.chunks_mut(width));
        vectorized!(_ => for ((row, corrected), shares) in rows.zip(self.weights.chunks(count)) {
            effect.shift(shares, corrected);
            corrected.iter_mut().zip(row).for_each(|(shift, value)| *shift = value - *shift);
            let factor = inverse_length(corrected);
            for (sums, &share) in directions.chunks_exact_mut(width).zip(shares) {
                if share > NEGLIGIBLE {
                    add(sums, share * factor, corrected);
                }
            }
        });
        directions
    }
}
