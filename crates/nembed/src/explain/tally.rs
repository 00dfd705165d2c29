//! Each feature's sums over some samples. The sums of a group are those of its parts, added up.

use crate::parallel::Parallel;
use crate::{Blocks, Data, Progress, Result};

/// All rows are dealt to about so many tallies, in runs of the second number, so that one large group can be shared
/// among threads.
const LANES: usize = 16;
const RUN: usize = 64;

/// Sums over one feature's non-zero values, each less the feature's center.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sums {
    pub values: f64,
    pub squares: f64,
    /// How many values there are, and how many are above the center.
    pub nonzeros: u32,
    pub above: u32,
}

#[derive(Clone)]
pub(super) struct Tally {
    pub samples: usize,
    pub features: Vec<Sums>,
}

/// What is added up.
pub(super) struct Source<'a> {
    pub data: &'a Blocks<'a>,
    /// Each feature's mean, without which the squares of values such as 1e9 + x would lose x. Zero if it is empty.
    pub centers: Vec<f64>,
    /// Whether any count is taken as 1, so that a text that repeats a word does not outweigh the others.
    pub is_presence: bool,
    pub progress: &'a Progress<'a>,
}

impl Source<'_> {
    /// The tally of each of `parts`, whose rows rise, in one pass. The sums do not depend on the blocks or the threads.
    pub fn tallies(&self, parts: &[&[u32]]) -> Result<Vec<Tally>> {
        let mut lanes = Vec::new();
        for (part, &rows) in parts.iter().enumerate() {
            let count = (LANES * rows.len() / self.data.rows()).min(rows.len() / (LANES * RUN)).max(1);
            let of_lane = |lane| rows.chunks(RUN).skip(lane).step_by(count).flatten().copied().peekable();
            lanes.extend((0..count).map(|lane| (part, of_lane(lane), Tally::new(self.data.cols()))));
        }
        self.data.for_each(&mut |first, block| {
            lanes.iter_mut().par_try_for_each(|(_, rows, tally)| {
                let before = tally.samples;
                while let Some(row) = rows.next_if(|&row| (row as usize) < first + block.rows()) {
                    self.add_row(block, row as usize - first, tally);
                    self.progress.check()?;
                }
                self.progress.advance(tally.samples - before)
            })
        })?;
        let mut tallies = Vec::<Tally>::new();
        for (part, _, tally) in lanes {
            match tallies.get_mut(part) {
                Some(earlier) => earlier.add(&tally),
                None => tallies.push(tally),
            }
        }
        Ok(tallies)
    }

    #[inline]
    fn add_row(&self, block: &Data, row: usize, Tally { samples, features }: &mut Tally) {
        let mut add = |feature: usize, value: f64| {
            let sums = &mut features[feature];
            sums.values += value;
            sums.squares += value * value;
            sums.nonzeros += 1;
            sums.above += u32::from(value > 0.0);
        };
        match &self.centers[..] {
            [] if self.is_presence => block.for_each_nonzero(row, |col, count| add(col, count / count.abs())),
            [] => block.for_each_nonzero(row, add),
            centers => block.for_each_nonzero(row, |col, value| add(col, value - centers[col])),
        }
        *samples += 1;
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
    /// Of no samples.
    pub fn new(features: usize) -> Self {
        Self { samples: 0, features: vec![Sums::default(); features] }
    }

    pub fn add(&mut self, other: &Self) {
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
