//! Rows with their weights in the clusters, in blocks that are worked on in parallel.

use std::ops::Range;

use super::mixture::{Effect, Mixture, NEGLIGIBLE, inverse_length};
use super::sums::Sums;
use crate::parallel::Parallel;
use crate::simd::{add, vectorized};
use crate::{Dense, Progress, Result};

/// Rows per task.
const ROWS: usize = 512;

/// Some rows of one batch and condition.
pub(super) struct Block<'a> {
    pub batch: usize,
    /// The clusters of their condition.
    pub clusters: Range<usize>,
    pub rows: &'a [f32],
    pub corrected: Vec<f32>,
    /// The kernel's weights by row, and after [`assign`] or [`gather`] the row's shares.
    pub weights: Vec<f32>,
}

/// The `rows` of a `batch`, which may go to these `clusters`.
pub(super) fn split<'a>(rows: &'a Dense, batch: usize, clusters: Range<usize>) -> Vec<Block<'a>> {
    let block = |rows: &'a [f32]| Block {
        batch,
        clusters: clusters.clone(),
        rows,
        corrected: rows.to_vec(),
        weights: Vec::new(),
    };
    rows.values().chunks(ROWS * rows.cols()).map(block).collect()
}

/// Weighs the corrected rows afresh. `softness` gives a row's own, from its batch and its shares so far.
pub(super) fn weigh(
    blocks: &mut [Block],
    mixture: &Mixture,
    softness: &(dyn Fn(usize, &[f32]) -> f32 + Sync),
    progress: &Progress,
) -> Result<()> {
    let (count, width) = (mixture.count(), mixture.width());
    blocks.iter_mut().par_try_for_each(|block| {
        block.weights.resize(block.rows.len() / width * count, 0.0);
        vectorized!(simd => for (row, weights) in block.corrected.chunks(width).zip(block.weights.chunks_mut(count)) {
            let softness = softness(block.batch, weights);
            mixture.kernel(simd, row, (softness, block.clusters.start), &mut weights[block.clusters.clone()]);
        });
        progress.check()
    })
}

/// How many rows each batch has in each cluster under its preferences.
pub(super) fn sizes(blocks: &[Block], effects: &[Effect]) -> Vec<Vec<f64>> {
    let count = effects[0].preference.len();
    let parts = blocks.iter().par_map(|block| {
        let (mut sums, mut shares) = (vec![0.0; count], vec![0.0; count]);
        vectorized!(_ => for weights in block.weights.chunks(count) {
            shares.copy_from_slice(weights);
            effects[block.batch].assign(&mut shares);
            add(&mut sums, 1.0, &shares);
        });
        sums
    });
    let mut sizes = vec![vec![0.0; count]; effects.len()];
    for (block, part) in blocks.iter().zip(parts) {
        sizes[block.batch].iter_mut().zip(part).for_each(|(size, part)| *size += f64::from(part));
    }
    sizes
}

/// Turns the weights into shares.
pub(super) fn assign(blocks: &mut [Block], effects: &[Effect]) {
    blocks.iter_mut().par_for_each(|block| {
        let effect = &effects[block.batch];
        vectorized!(_ => block.weights.chunks_mut(effect.preference.len()).for_each(|weights| effect.assign(weights)));
    });
}

/// Turns the weights into shares, and returns each batch's sums over its uncorrected rows.
pub(super) fn gather(blocks: &mut [Block], effects: &[Effect]) -> Vec<Sums> {
    let mut sums = Vec::from_iter(effects.iter().map(|_| None::<Sums>));
    let parts = blocks.iter_mut().par_map(|block| block.gather(&effects[block.batch]));
    for (block, part) in blocks.iter().zip(parts) {
        match &mut sums[block.batch] {
            Some(sums) => sums.add(&part),
            none => *none = Some(part),
        }
    }
    let zeros = || Sums::zeros(effects[0].preference.len(), effects[0].common.len());
    sums.into_iter().map(|sums| sums.unwrap_or_else(zeros)).collect()
}

/// Corrects the rows and turns each cluster towards its own. Returns the sum of their cosines with it.
pub(super) fn recenter(blocks: &mut [Block], effects: &[Effect], mixture: &mut Mixture) -> f64 {
    /// So many blocks' sums are held at a time.
    const HELD: usize = 256;
    let (width, mut directions) = (mixture.width(), vec![0.0; mixture.means.len()]);
    for blocks in blocks.chunks_mut(HELD) {
        for part in blocks.iter_mut().par_map(|block| block.correct(&effects[block.batch])) {
            directions.iter_mut().zip(part).for_each(|(sum, value)| *sum += f64::from(value));
        }
    }
    directions.chunks(width).enumerate().map(|(cluster, vector)| mixture.point(cluster, vector)).sum()
}

impl Block<'_> {
    pub fn subtract(&mut self, shift: &[f32]) {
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
