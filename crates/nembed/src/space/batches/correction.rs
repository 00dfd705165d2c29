//! What is learned about some batches, and what it does with rows.

use super::adapting::{self, Known};
use super::design::Group;
use super::identity::Fingerprints;
use super::learning;
use super::mixture::{self, Effect, Mixture, SOFTNESS};
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::{add, vectorized};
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
    pub fingerprints: Fingerprints,
    /// That of the fit, unless it had only one batch.
    pub mixing: Option<Mixing>,
}

impl Correction {
    /// Learns from `rows`, each of which has its code among so many `batches`, and perhaps one of the `conditions` that are
    /// preserved. With `has_origin`, their direction from 0 is what tells them apart, and a row at 0 has none.
    pub fn fit(
        rows: &Dense,
        (codes, batches): (&[u32], usize),
        conditions: Option<&[u32]>,
        has_origin: bool,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let key = |row: &u32| {
            (codes[*row as usize] as usize, conditions.map_or(0, |codes| codes[*row as usize] as usize))
        };
        let mut order = Vec::from_iter(0..rows.rows() as u32);
        order.sort_by_key(key);
        let members = Vec::from_iter(order.chunk_by(|a, b| key(a) == key(b)));
        let chosen = choose(rows, &members, (LEARNED_ROWS / members.len()).max(LEARNED_ROWS_OF_BATCH), seed);
        let (all, width) = (chosen.concat(), rows.cols() + 1);
        let count = mixture::MOST_CLUSTERS
            + conditions.and_then(|codes| codes.iter().max()).map_or(0, |&last| last as usize);
        let need = 4.0 * (count + 3 * width) as f64 * all.len() as f64
            + 16.0 * (count * width) as f64 * members.len() as f64;
        memory::require(need, format!("correcting {batches} batches"), "use fewer batches or features")?;
        let origin = origin(rows, &all, has_origin);
        let group = |(members, chosen): (&&[u32], &Vec<u32>)| {
            let (batch, condition) = key(&members[0]);
            Group { batch, condition, rows: lifted(rows, chosen, &origin) }
        };
        let groups = Vec::from_iter(members.iter().zip(&chosen).map(group));
        let (mixture, effects) = learning::learn(&groups, batches, seed, progress)?;
        let mut fingerprints = Fingerprints::default();
        fingerprints.add(rows, codes);
        Ok(Self { origin, mixture, effects, fingerprints, mixing: None })
    }

    /// `known`, with the effects of further batches, each of which has its `members` among `rows`. They are measured against
    /// the corrected `training` rows. Without a correction so far, those have so many `batches` of no effect.
    pub fn extended(
        known: Option<&Self>,
        (training, batches, has_origin): (&Dense, usize, bool),
        (rows, members): (&Dense, &[&[u32]]),
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let sample = |rows, members| choose(rows, &[members], adapting::ROWS, seed).concat();
        let everyone = Vec::from_iter(0..training.rows() as u32);
        let chosen = sample(training, &everyone);
        let origin =
            known.map_or_else(|| origin(training, &chosen, has_origin), |known| known.origin.clone());
        let reference = Known::new(&lifted(training, &chosen, &origin), seed, progress)?;
        let mut correction = known.cloned().unwrap_or_else(|| {
            let mixture = reference.mixture.clone();
            let effects = vec![Effect::none(mixture.count(), mixture.width()); batches];
            Self { origin, mixture, effects, fingerprints: Fingerprints::default(), mixing: None }
        });
        let effects = members.iter().par_try_map(|members| {
            reference.effect(
                &lifted(rows, &sample(rows, members), &correction.origin),
                &correction.mixture,
                progress,
            )
        })?;
        correction.effects.extend(effects);
        Ok(correction)
    }

    /// Each of `rows` without the effect of its batch in `codes`. A result does not depend on the other rows.
    pub fn apply(&self, rows: &Dense, codes: &[u32], progress: &Progress) -> Result<Dense<'static>> {
        let (mut results, cols) = (Dense::zeros(rows.rows(), rows.cols()), rows.cols());
        results.values_mut().chunks_mut(BLOCK * cols).enumerate().par_try_for_each(|(block, results)| {
            let [mut row, mut shift, mut corrected] = [(); 3].map(|()| vec![0.0; cols + 1]);
            let mut weights = vec![0.0; self.mixture.count()];
            vectorized!(simd => for (number, out) in (block * BLOCK..).zip(results.chunks_mut(cols)) {
                out.copy_from_slice(rows.row(number));
                lift(out, &self.origin, &mut row);
                if row.iter().all(|&value| value == 0.0) {
                    continue;
                }
                let effect = &self.effects[codes[number] as usize];
                shift.copy_from_slice(&effect.common);
                // The clusters are those of the corrected row, so a second pass starts nearer to them.
                for _ in 0..2 {
                    corrected.iter_mut().zip(&row).zip(&shift).for_each(|((out, value), shift)| *out = value - shift);
                    self.mixture.kernel(simd, &corrected, (SOFTNESS, 0), &mut weights);
                    effect.assign(&mut weights);
                    effect.shift(&weights, &mut shift);
                }
                add(out, -1.0, &shift);
                if !effect.linear.is_empty() {
                    add(&mut row, -1.0, &shift);
                    self.mixture.subtract_mean(&weights, &mut row);
                    row.iter().zip(effect.linear.chunks(cols + 1)).for_each(|(&offset, line)| add(out, offset, line));
                }
            });
            progress.check()
        })?;
        Ok(results)
    }

    /// Corrected `rows` with the shifts of their batches in `codes` put back, which is about where they were.
    pub fn undo(&self, rows: &Dense, codes: &[u32]) -> Dense<'static> {
        Dense::from_rows(rows.rows(), rows.cols(), |number, out| {
            let [mut row, mut shift] = [(); 2].map(|()| vec![0.0; out.len() + 1]);
            let (mut weights, effect) =
                (vec![0.0; self.mixture.count()], self.effects.get(codes[number] as usize));
            out.copy_from_slice(rows.row(number));
            lift(out, &self.origin, &mut row);
            vectorized!(simd => self.mixture.kernel(simd, &row, (SOFTNESS, 0), &mut weights));
            if let Some(effect) = effect {
                effect.assign(&mut weights);
                effect.shift(&weights, &mut shift);
                add(out, 1.0, &shift);
            }
        })
    }

    /// For each of `rows`, the batch that it was learned from, or else the one that has the nearest mean in any cluster.
    pub fn likeliest(&self, rows: &Dense, progress: &Progress) -> Result<Vec<u32>> {
        let width = self.origin.len();
        (0..rows.rows()).par_try_map_init(
            || vec![0.0; width],
            |row, number| {
                progress.check()?;
                if let Some(batch) = self.fingerprints.batches_of(rows.row(number)).next() {
                    return Ok(batch);
                }
                let mut nearest = (f32::INFINITY, 0);
                vectorized!(_ => for (batch, effect) in (0..).zip(&self.effects) {
                    lift(rows.row(number), &self.origin, row);
                    add(row, -1.0, &effect.common);
                    let square = effect.least_square(row, &self.mixture);
                    nearest = if square < nearest.0 { (square, batch) } else { nearest };
                });
                Ok(nearest.1)
            },
        )
    }
}

/// The point from which the directions of the `chosen` rows are taken.
fn origin(rows: &Dense, chosen: &[u32], has_origin: bool) -> Vec<f32> {
    let mut origin = vec![0.0; rows.cols() + 1];
    if !has_origin {
        let each = 1.0 / chosen.len() as f64;
        let mean =
            |col: usize| chosen.iter().map(|&row| each * f64::from(rows.row(row as usize)[col])).sum::<f64>();
        (0..rows.cols()).for_each(|col| origin[col] = mean(col) as f32);
        // Seen from a little to the side, rows in few dimensions differ in direction if they differ at all.
        let square: f64 =
            chosen.iter().map(|&row| each * square_between(rows.row(row as usize), &origin)).sum();
        origin[rows.cols()] = -(square / rows.cols() as f64).sqrt() as f32;
    }
    origin
}

/// At most `quota` members of each batch, without the outliers.
fn choose(rows: &Dense, members: &[&[u32]], quota: usize, seed: u64) -> Vec<Vec<u32>> {
    let mut rng = Rng::new(seed, u64::from_le_bytes(*b"batches "));
    let sample = |members: &&[u32]| {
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
