//! Each feature's sums over some samples. The sums of a group are those of its parts, added up.

use crate::parallel::Parallel;
use crate::{Data, Progress, Result};

/// How many rows one task adds up.
const TASK_ROWS: usize = 4096;
/// The tallies that wait to be added hold about this many features in all, which is 50 MB.
const WAITING_FEATURES: usize = 1 << 21;

/// Sums over one feature's non-zero values, each less the feature's center.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sums {
    pub values: f64,
    pub squares: f64,
    /// How many values there are, and how many are above the center.
    pub nonzeros: u32,
    pub above: u32,
}

pub(super) struct Tally {
    pub samples: usize,
    pub features: Vec<Sums>,
}

/// What is added up.
pub(super) struct Source<'a> {
    pub data: &'a Data<'a>,
    /// Each feature's mean, without which the squares of values such as 1e9 + x would lose x. Zero if it is empty.
    pub centers: Vec<f64>,
    /// Whether any count is taken as 1, so that a text that repeats a word does not outweigh the others.
    pub is_presence: bool,
    pub progress: &'a Progress<'a>,
}

impl Source<'_> {
    pub fn tally(&self, rows: &[u32]) -> Result<Tally> {
        if rows.len() > TASK_ROWS {
            let parts = Vec::from_iter(rows.chunks(TASK_ROWS));
            return self.merge(&parts, &|part| self.tally(part));
        }
        let mut features = vec![Sums::default(); self.data.cols()];
        let mut add = |feature: usize, value: f64| {
            let sums = &mut features[feature];
            sums.values += value;
            sums.squares += value * value;
            sums.nonzeros += 1;
            sums.above += u32::from(value > 0.0);
        };
        for &row in rows {
            match &self.centers[..] {
                [] if self.is_presence => {
                    self.data.for_each_nonzero(row as usize, |col, count| add(col, count / count.abs()))
                }
                [] => self.data.for_each_nonzero(row as usize, &mut add),
                centers => {
                    self.data.for_each_nonzero(row as usize, |col, value| add(col, value - centers[col]))
                }
            }
            self.progress.check()?;
        }
        self.progress.advance(rows.len()).map(|()| Tally { samples: rows.len(), features })
    }

    /// The sum of the tallies of `parts`, which are made in parallel and added in order.
    pub fn merge(&self, parts: &[&[u32]], tally: &(dyn Fn(&[u32]) -> Result<Tally> + Sync)) -> Result<Tally> {
        if let [only] = parts {
            return tally(only);
        }
        let mut total = Tally { samples: 0, features: vec![Sums::default(); self.data.cols()] };
        let at_once = (WAITING_FEATURES / self.data.cols().max(1)).max(rayon::current_num_threads());
        for parts in parts.chunks(at_once) {
            parts.iter().par_try_map(|part| tally(part))?.iter().for_each(|part| total.add(part));
        }
        Ok(total)
    }

    /// The sums of `feature` over all the samples of `tally`, those with a zero included.
    pub fn sums(&self, tally: &Tally, feature: usize) -> Sums {
        let sums = tally.features[feature];
        let Some(&center) = self.centers.get(feature) else { return sums };
        let zeros = tally.samples as u32 - sums.nonzeros;
        Sums {
            values: sums.values - f64::from(zeros) * center,
            squares: sums.squares + f64::from(zeros) * center * center,
            above: sums.above + if center < 0.0 { zeros } else { 0 },
            ..sums
        }
    }
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.samples += other.samples;
        for (own, other) in self.features.iter_mut().zip(&other.features) {
            own.values += other.values;
            own.squares += other.squares;
            own.nonzeros += other.nonzeros;
            own.above += other.above;
        }
    }

    /// The sum of all values.
    pub fn total(&self) -> f64 {
        self.features.iter().map(|sums| sums.values).sum()
    }
}
