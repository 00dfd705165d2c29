//! Taking the differences between batches out of dense rows, after Harmony (Korsunsky et al. 2019).
//!
//! Rows are softly assigned to many small clusters by their direction, with a preference for clusters that lack
//! their batch. A batch's effect is measured within each cluster, so a batch's own mix of types does not count as
//! one. Our effect is a shift common to all clusters plus a local one, which is kept only as far as it exceeds its
//! sampling noise, and as far as the batches are really apart. What is learned is a function of a row and its batch, so
//! it can be saved and applied row by row.

mod admission;
mod alignment;
mod evidence;
mod learning;
mod mixture;
mod regression;
mod sums;

pub(crate) use self::admission::{WIDEST, check_metric, members_by_batch, narrowed};
pub(crate) use self::mixture::Effect;
use self::mixture::Mixture;
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::vectorized;
use crate::{Dense, Progress, Result, memory};

/// The effects are learned from about this many rows in all, but from at least so many of each batch that has them.
const LEARNED_ROWS: usize = 30_000;
const LEARNED_ROWS_OF_BATCH: usize = 1000;
/// A row this many times as far from the middle as nine in ten are would drag a mean away, and is not learned from.
const OUTLIER: f32 = 10.0;
/// Rows per task.
const BLOCK: usize = 256;

/// How well batches mix: the share of a sample's neighbors that are of other batches, over the share in the whole.
/// 0 is not at all, and 1 is perfectly.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Mixing {
    /// Without the correction.
    pub before: f32,
    /// With it.
    pub after: f32,
}

/// What was learned about some batches.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Correction {
    /// The point from which directions are taken. It has one coordinate more than a row, which is 0 there.
    pub origin: Vec<f32>,
    pub mixture: Mixture,
    /// One for each batch.
    pub effects: Vec<Effect>,
    pub mixing: Mixing,
}

impl Correction {
    /// Learns from `rows`, of which each batch has its `members`. With `has_origin`, their direction from 0 is
    /// what tells them apart, and a row at 0 has none.
    pub fn fit(
        rows: &Dense,
        members: &[Vec<u32>],
        has_origin: bool,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let quota = (LEARNED_ROWS / members.len()).max(LEARNED_ROWS_OF_BATCH);
        let chosen = choose(rows, members, quota, seed);
        let (all, width) = (chosen.concat(), rows.cols() + 1);
        let need = 4.0 * (mixture::MOST_CLUSTERS + 2 * width) as f64 * all.len() as f64
            + 32.0 * (mixture::MOST_CLUSTERS * width) as f64 * members.len() as f64;
        memory::require(
            need,
            format!("correcting {} batches", members.len()),
            "use fewer batches or features",
        )?;
        let mut origin = vec![0.0; width];
        if !has_origin {
            let each = 1.0 / all.len() as f64;
            let mean = |col: usize| {
                all.iter().map(|&row| each * f64::from(rows.row(row as usize)[col])).sum::<f64>()
            };
            (0..rows.cols()).for_each(|col| origin[col] = mean(col) as f32);
            // Seen from a little to the side, rows in few dimensions differ in direction if they differ at all.
            let square: f64 =
                all.iter().map(|&row| each * square_between(rows.row(row as usize), &origin)).sum();
            origin[rows.cols()] = -(square / rows.cols() as f64).sqrt() as f32;
        }
        let batches = Vec::from_iter(chosen.iter().map(|chosen| lifted(rows, chosen, &origin)));
        let (mixture, effects) = learning::learn(&batches, seed, progress)?;
        Ok(Self { origin, mixture, effects, mixing: Mixing::default() })
    }

    /// The effect of a batch that was not learned from, whose rows are these `members`.
    pub fn adapt(&self, rows: &Dense, members: &[u32], seed: u64, progress: &Progress) -> Result<Effect> {
        let chosen = choose(rows, &[members.to_vec()], LEARNED_ROWS, seed).concat();
        learning::adapt(&self.mixture, lifted(rows, &chosen, &self.origin), progress)
    }

    /// What to subtract from each of `rows`, given its batch's effect. It does not depend on the other rows.
    pub fn shifts<'e>(
        &self,
        rows: &Dense,
        effect_of: &(dyn Fn(usize) -> &'e Effect + Sync),
        progress: &Progress,
    ) -> Result<Dense<'static>> {
        let (mut shifts, cols) = (Dense::zeros(rows.rows(), rows.cols()), rows.cols());
        shifts.values_mut().chunks_mut(BLOCK * cols).enumerate().par_try_for_each(|(block, shifts)| {
            let [mut row, mut shift, mut corrected] = [(); 3].map(|()| vec![0.0; cols + 1]);
            let mut weights = vec![0.0; self.mixture.count()];
            vectorized!(simd => for (number, out) in (block * BLOCK..).zip(shifts.chunks_mut(cols)) {
                lift(rows.row(number), &self.origin, &mut row);
                if row.iter().all(|&value| value == 0.0) {
                    continue;
                }
                let effect = effect_of(number);
                shift.copy_from_slice(&effect.common);
                // The clusters are those of the corrected row, so a second pass starts nearer to them.
                for _ in 0..2 {
                    corrected.iter_mut().zip(&row).zip(&shift).for_each(|((out, value), shift)| *out = value - shift);
                    self.mixture.kernel(simd, &corrected, &mut weights);
                    effect.assign(&mut weights);
                    effect.shift(&weights, &mut shift);
                }
                out.copy_from_slice(&shift[..cols]);
            });
            progress.check()
        })?;
        Ok(shifts)
    }

    /// Every number, in the order that [`Correction::from_values`] reads.
    pub fn values(&self) -> Vec<f32> {
        let Mixture { directions, means, shares, spreads } = &self.mixture;
        let first =
            [&[self.mixing.before, self.mixing.after][..], &self.origin, directions, means, shares, spreads];
        let effects =
            self.effects.iter().flat_map(|effect| [&effect.common[..], &effect.local, &effect.preference]);
        first.into_iter().chain(effects).flatten().copied().collect()
    }

    /// The correction of so many `batches` in rows of `cols` values. Fails unless it keeps every result finite.
    pub fn from_values(values: &[f32], cols: usize, batches: usize) -> Result<Self> {
        let width = cols.saturating_add(1);
        let sizes = || {
            let fixed = width.checked_mul(batches.checked_add(1)?)?.checked_add(2)?;
            Some((values.len().checked_sub(fixed)?, (width + 1).checked_mul(batches + 2)?))
        };
        let count = sizes().filter(|(rest, each)| rest % each == 0).map_or(0, |(rest, each)| rest / each);
        let is_sound = count > 0 && values.iter().all(|value| value.abs() <= 1e36);
        ensure!(is_sound, "its batch correction is unusable")?;
        let mut rest = values.iter().copied();
        let mut take = |len: usize| Vec::from_iter(rest.by_ref().take(len));
        let (mixing, origin) = (take(2), take(width));
        let mixture = Mixture {
            directions: take(count * width),
            means: take(count * width),
            shares: take(count),
            spreads: take(count),
        };
        let effect = |_| Effect { common: take(width), local: take(count * width), preference: take(count) };
        let effects = (0..batches).map(effect).collect();
        Ok(Self { origin, mixture, effects, mixing: Mixing { before: mixing[0], after: mixing[1] } })
    }
}

/// At most `quota` members of each batch, without the outliers.
fn choose(rows: &Dense, members: &[Vec<u32>], quota: usize, seed: u64) -> Vec<Vec<u32>> {
    let mut rng = Rng::new(seed, u64::from_le_bytes(*b"batches "));
    let sample = |members: &Vec<u32>| {
        Vec::from_iter(rng.sample(members.len(), quota).into_iter().map(|place| members[place as usize]))
    };
    let mut chosen = Vec::from_iter(members.iter().map(sample));
    let all = chosen.concat();
    let median = |col: usize| quantile(all.iter().map(|&row| rows.row(row as usize)[col]).collect(), 0.5);
    let middle = (0..rows.cols()).par_map(median);
    let distance = |row: &u32| square_between(rows.row(*row as usize), &middle).sqrt() as f32;
    let limit = OUTLIER * quantile(all.iter().map(distance).collect(), 0.9);
    chosen.iter_mut().for_each(|chosen| chosen.retain(|row| limit == 0.0 || distance(row) <= limit));
    chosen
}

fn square_between(first: &[f32], second: &[f32]) -> f64 {
    first.iter().zip(second).map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2)).sum()
}

/// Writes `row` as it is seen from `origin`.
#[inline(always)]
fn lift(row: &[f32], origin: &[f32], lifted: &mut [f32]) {
    lifted.iter_mut().zip(row).zip(origin).for_each(|((out, value), origin)| *out = value - origin);
    lifted[row.len()] = -origin[row.len()];
}

/// Those of the `chosen` rows that have a direction, as they are seen from `origin`.
fn lifted(rows: &Dense, chosen: &[u32], origin: &[f32]) -> Dense<'static> {
    let has_direction =
        |row: &u32| origin[rows.cols()] != 0.0 || rows.row(*row as usize) != &origin[..rows.cols()];
    let kept = Vec::from_iter(chosen.iter().copied().filter(has_direction));
    Dense::from_rows(kept.len(), origin.len(), |place, out| lift(rows.row(kept[place] as usize), origin, out))
}
