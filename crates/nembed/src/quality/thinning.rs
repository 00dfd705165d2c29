//! Scoring a map of counts by how well it predicts counts that it never saw.
//!
//! Dealing each count of a Poisson variable to one of two halves by a coin gives two independent Poisson
//! variables with the same rate. A map of one half can predict the other only through real structure.

use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::{Csr, Data, Dense, Error, Observer, Progress, Result, Stage};

/// How many map neighbors predict a sample. Their pooled counts have a thirtieth of the variance of its own.
const NEIGHBORS: usize = 30;
/// About how many non-zero counts are predicted; above that, a sample of the rows is. They are held in 32 MB.
const ENTRIES: usize = 4_000_000;

fn is_count(value: f64) -> bool {
    value >= 0.0 && value.fract() == 0.0 && (value as f32).is_finite()
}

/// Deals every count to one of two halves by a fair coin: the first to embed, the second to hold out.
pub fn split(data: &Data, seed: u64) -> Result<[Csr<'static>; 2]> {
    let seed = hash(seed, u64::from_le_bytes(*b"thinning"));
    let mut halves = [(); 2].map(|()| (vec![0], Vec::new(), Vec::new()));
    for sample in 0..data.rows() {
        let (mut rng, mut fault) = (Rng::new(seed, sample as u64), None);
        data.for_each_nonzero(sample, |feature, value| {
            if !is_count(value) {
                let problem = "thinning needs whole counts; pass the raw ones";
                fault.get_or_insert(Error::Value { sample, feature, value, problem });
                return;
            }
            let first = heads(value, &mut rng);
            for ((_, indices, values), count) in halves.iter_mut().zip([first, value - first]) {
                if count > 0.0 {
                    indices.push(feature as u32);
                    values.push(count as f32);
                }
            }
        });
        fault.map_or(Ok(()), Err)?;
        halves.iter_mut().for_each(|(offsets, indices, _)| offsets.push(indices.len() as u64));
    }
    Ok(halves.map(|(offsets, indices, values)| Csr::from_sorted(data.cols(), offsets, indices, values)))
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
    let count = held_out.rows();
    if map.rows() != count || count < 2 {
        let rows = map.rows();
        bail!("the counts have {count} samples and the map {rows}; they must have the same two or more");
    }
    let mut shares = vec![0.0; held_out.cols()];
    (0..count).flat_map(|row| held_out.entries(row)).for_each(|(col, x)| shares[col] += f64::from(x));
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);

    let wanted = ENTRIES as f64 * count as f64 / held_out.values().len().max(1) as f64;
    let rows = Rng::new(seed, u64::from_le_bytes(*b"held out")).sample(count, (wanted as usize).max(1000));
    let k = NEIGHBORS.min(count - 1);
    let neighbors = super::distances::neighbors_in(map, k, seed, observer)?;

    let progress = Progress::new(observer, Stage::Score, rows.len());
    let predict = |pool: &mut Vec<f64>, &row: &u32| {
        let prediction =
            Prediction::new(held_out, row as usize, neighbors.row(row as usize).0, &shares, pool);
        progress.advance(1).map(|()| prediction)
    };
    let predictions = rows.iter().par_try_map_init(|| vec![0.0; shares.len()], predict)?;
    let sum = |term: &(dyn Fn(f64) -> f64 + Sync)| -> f64 {
        let of_row =
            |row: &Prediction| row.entries.iter().map(|&(x, lift)| f64::from(x) * term(lift.into())).sum();
        predictions.iter().par_sum(of_row)
    };
    // The gain in log-likelihood, Σ x log(1 + mix · lift), is concave in the mix.
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..16 {
        let mix = (low + high) / 2.0;
        *(if sum(&|lift| lift / (1.0 + mix * lift)) > 0.0 { &mut low } else { &mut high }) = mix;
        progress.check()?;
    }
    let null: f64 = predictions.iter().map(|row| row.null).sum();
    Ok(if null > 0.0 { (sum(&|lift| (low * lift).ln_1p()) / null).clamp(0.0, 1.0) } else { 0.0 })
}

/// One sample's held-out counts against its neighbors'.
struct Prediction {
    /// Each count, with its feature's frequency among the neighbors over its overall one, less 1.
    entries: Vec<(f32, f32)>,
    /// Half the null model's deviance.
    null: f64,
}

impl Prediction {
    /// `pool` is all zeros before and after.
    fn new(counts: &Csr, row: usize, neighbors: &[u32], shares: &[f64], pool: &mut [f64]) -> Self {
        let others = || neighbors.iter().flat_map(|&other| counts.entries(other as usize));
        let mut pooled = 0.0;
        for (col, x) in others() {
            pool[col] += f64::from(x);
            pooled += f64::from(x);
        }
        let lift = |col: usize| if pooled > 0.0 { pool[col] / (pooled * shares[col]) - 1.0 } else { 0.0 };
        let entries = counts.entries(row).map(|(col, x)| (x, lift(col) as f32)).collect();
        others().for_each(|(col, _)| pool[col] = 0.0);
        let depth: f64 = counts.entries(row).map(|(_, x)| f64::from(x)).sum();
        let deviance = |(col, x): (usize, f32)| f64::from(x) * (f64::from(x) / (depth * shares[col])).ln();
        Self { entries, null: counts.entries(row).map(deviance).sum() }
    }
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
