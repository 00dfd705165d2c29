//! Scoring a map of counts by how well it predicts counts that it never saw.
//!
//! Dealing each count of a Poisson variable to one of two halves by a coin gives two independent Poisson
//! variables with the same rate. A map of one half can predict the other only through real structure.

use std::ops::Range;

use crate::parallel::{Parallel, join};
use crate::random::{Rng, hash};
use crate::simd::vectorized;
use crate::{Csr, Data, Dense, Error, Observer, Progress, Result, Stage};

/// How many map neighbors predict a sample. Their pooled counts have a thirtieth of the variance of its own.
const NEIGHBORS: usize = 30;
/// About how many non-zero counts are predicted; above that, a sample of the rows is. They are held in 32 MB.
const ENTRIES: usize = 4_000_000;
/// Rows that are dealt in one task.
const PART_ROWS: usize = 256;

fn is_count(value: f64) -> bool {
    value >= 0.0 && value.fract() == 0.0 && (value as f32).is_finite()
}

/// Deals every count to one of two halves by a fair coin: the first to embed, the second to hold out.
pub fn split(data: &Data, seed: u64) -> Result<[Csr<'static>; 2]> {
    let (seed, rows) = (hash(seed, u64::from_le_bytes(*b"thinning")), data.rows());
    let parts = (0..rows)
        .step_by(PART_ROWS)
        .par_try_map(|first| deal(data, first..rows.min(first + PART_ROWS), seed))?;
    let joined = |half: usize| {
        let (mut offsets, count) = (vec![0], parts.iter().map(|part| part[half].values.len()).sum());
        let (mut indices, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for part in parts.iter().map(|part| &part[half]) {
            offsets.extend(part.ends.iter().map(|end| (values.len() + end) as u64));
            indices.extend(&part.indices);
            values.extend(&part.values);
        }
        Csr::from_sorted(data.cols(), offsets, indices, values)
    };
    Ok(join(|| joined(0), || joined(1)).into())
}

/// Some rows of one half.
#[derive(Default)]
struct Part {
    ends: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f32>,
}

fn deal(data: &Data, samples: Range<usize>, seed: u64) -> Result<[Part; 2]> {
    let mut halves = [Part::default(), Part::default()];
    for sample in samples {
        let (mut rng, mut fault) = (Rng::new(seed, sample as u64), None);
        vectorized!(_ => data.for_each_nonzero(sample, #[inline(always)] |feature, value| {
            if !is_count(value) {
                let problem = "thinning needs whole counts; pass the raw ones";
                fault.get_or_insert(Error::Value { sample, feature, value, problem });
                return;
            }
            let first = heads(value, &mut rng);
            // A branch on the coin could not be predicted, so a zero is written too, and then dropped.
            for (Part { indices, values, .. }, count) in halves.iter_mut().zip([first, value - first]) {
                let len = values.len() + usize::from(count > 0.0);
                indices.push(feature as u32);
                values.push(count as f32);
                indices.truncate(len);
                values.truncate(len);
            }
        }));
        fault.map_or(Ok(()), Err)?;
        halves.iter_mut().for_each(|half| half.ends.push(half.values.len()));
    }
    Ok(halves)
}

/// A draw from Binomial(`coins`, ½); from its normal limit where there are too many coins to toss.
fn heads(coins: f64, rng: &mut Rng) -> f64 {
    if coins > 4096.0 {
        return ((coins + coins.sqrt() * rng.normal()) / 2.0).round().clamp(0.0, coins);
    }
    let coins = coins as u32;
    let toss = |done: u32| (rng.bits() >> (64 - (coins - done).min(64))).count_ones();
    (0..coins).step_by(64).map(toss).sum::<u32>().into()
}

/// The share of the Poisson deviance of `held_out` that each sample's 30 nearest in `map` explain.
///
/// The null model gives a sample its own depth and the overall feature frequencies. The map's model mixes
/// those frequencies with the pooled ones of the sample's neighbors, in the one proportion that fits all
/// samples best. A random map scores 0. Counting noise is most of the deviance, so good maps score far
/// below 1: compare maps of the same split.
pub fn deviance_explained(held_out: &Csr, map: &Dense, seed: u64, observer: &dyn Observer) -> Result<f64> {
    HeldOut::new(held_out, seed).explained_by(map, observer)
}

/// Counts on which maps are scored, with their null model.
pub(crate) struct HeldOut<'a> {
    counts: &'a Csr<'a>,
    /// Each feature's share of all counts, and each sample's total.
    shares: Vec<f64>,
    depths: Vec<f64>,
    /// The samples that are predicted, and half the null model's deviance on them.
    rows: Vec<u32>,
    null: f64,
    seed: u64,
}

impl<'a> HeldOut<'a> {
    pub fn new(counts: &'a Csr, seed: u64) -> Self {
        let (mut shares, mut depths) = (vec![0.0; counts.cols()], vec![0.0; counts.rows()]);
        for (row, depth) in depths.iter_mut().enumerate() {
            for (col, x) in counts.entries(row) {
                shares[col] += f64::from(x);
                *depth += f64::from(x);
            }
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        let wanted = ENTRIES as f64 * counts.rows() as f64 / counts.values().len().max(1) as f64;
        let rows = Rng::new(seed, u64::from_le_bytes(*b"held out"))
            .sample(counts.rows(), (wanted as usize).max(1000));
        let null = rows.iter().map(|&row| row as usize).par_sum(|row| {
            let deviance =
                |(col, x): (usize, f32)| f64::from(x) * (f64::from(x) / (depths[row] * shares[col])).ln();
            counts.entries(row).map(deviance).sum()
        });
        Self { counts, shares, depths, rows, null, seed }
    }

    /// As [`deviance_explained`].
    pub fn explained_by(&self, map: &Dense, observer: &dyn Observer) -> Result<f64> {
        let count = self.counts.rows();
        if map.rows() != count || count < 2 {
            let rows = map.rows();
            bail!("the counts have {count} samples and the map {rows}; they must have the same two or more");
        }
        let neighbors = super::distances::neighbors_in(map, NEIGHBORS.min(count - 1), self.seed, observer)?;
        let progress = Progress::new(observer, Stage::Score, self.rows.len());
        let predict = |pool: &mut Vec<f64>, &row: &u32| {
            let lifts = self.lifts(row as usize, neighbors.row(row as usize).0, pool);
            progress.advance(1).map(|()| lifts)
        };
        let predictions = self.rows.iter().par_try_map_init(|| vec![0.0; self.shares.len()], predict)?;
        // The gain in log-likelihood, Σ x log(1 + mix · lift), is concave in the mix.
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..16 {
            let mix = (low + high) / 2.0;
            let slope = weighted_sum(&predictions, |lift| lift / (1.0 + mix * lift));
            *(if slope > 0.0 { &mut low } else { &mut high }) = mix;
            progress.check()?;
        }
        let gain = weighted_sum(&predictions, |lift| (low * lift).ln_1p());
        Ok(if self.null > 0.0 { (gain / self.null).clamp(0.0, 1.0) } else { 0.0 })
    }

    /// Each count of a `row`, with its feature's frequency among the `neighbors` over its overall one, less 1.
    fn lifts(&self, row: usize, neighbors: &[u32], pool: &mut [f64]) -> Vec<(f32, f32)> {
        // Only the row's own features are read, so the others need not be cleared.
        self.counts.entries(row).for_each(|(col, _)| pool[col] = 0.0);
        for &other in neighbors {
            self.counts.entries(other as usize).for_each(|(col, x)| pool[col] += f64::from(x));
        }
        let pooled: f64 = neighbors.iter().map(|&other| self.depths[other as usize]).sum();
        let lift =
            |col: usize| if pooled > 0.0 { pool[col] / (pooled * self.shares[col]) - 1.0 } else { 0.0 };
        self.counts.entries(row).map(|(col, x)| (x, lift(col) as f32)).collect()
    }
}

/// Σ x · term(lift).
fn weighted_sum(rows: &[Vec<(f32, f32)>], term: impl Fn(f64) -> f64 + Sync) -> f64 {
    rows.iter().par_sum(|row| row.iter().map(|&(x, lift)| f64::from(x) * term(lift.into())).sum())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Silent;

    #[test]
    fn halves_add_up_and_are_binomial() {
        let sizes = [1.0, 5.0, 64.0, 200.0, 1e5];
        let counts = Dense::from_fn(4000, sizes.len(), |_, col| sizes[col]);
        let [first, second] = split(&counts.into(), 3).unwrap().map(|half| half.to_dense());
        for (col, size) in sizes.into_iter().enumerate() {
            assert!((0..4000).all(|row| first.row(row)[col] + second.row(row)[col] == size));
            let standard = |row: usize| (2.0 * first.row(row)[col] - size) / size.sqrt();
            let moment = |power| (0..4000).map(|row| standard(row).powi(power)).sum::<f32>() / 4000.0;
            assert!(moment(1).abs() < 0.06 && (moment(2) - 1.0).abs() < 0.08, "{size} coins");
        }
    }

    #[test]
    fn only_counts_can_be_split() {
        for bad in [0.5, -1.0, f32::NAN, f32::INFINITY] {
            let data = Dense::new(2, 2, vec![1.0, 0.0, bad, 2.0]).unwrap().into();
            assert!(!crate::samples::is_counts(&data));
            assert!(matches!(split(&data, 0), Err(Error::Value { sample: 1, feature: 0, .. })));
        }
    }

    #[test]
    fn the_score_is_the_share_of_the_deviance_that_the_map_knows() {
        // Two equal sources of deviance: which of features 0 and 1 a row has, and which of 2 and 3.
        let counts = Dense::from_fn(2000, 4, |row, col| f32::from(col == row % 2 || col == 2 + row / 2 % 2));
        let score = |groups: usize| {
            let mut rng = Rng::new(0, 0);
            let map = Dense::from_fn(2000, 2, |row, _| (100 * (row % groups)) as f32 + rng.normal() as f32);
            deviance_explained(&Csr::from_dense(&counts), &map, 0, &Silent).unwrap()
        };
        assert!(score(1) < 0.005, "{}", score(1));
        assert!((score(2) - 0.49).abs() < 0.02, "{}", score(2));
        assert!(score(4) > 0.999, "{}", score(4));
    }
}
