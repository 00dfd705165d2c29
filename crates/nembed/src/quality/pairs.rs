//! Input distance against map distance, over all pairs among a sample of points.

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::check::check_map;
use super::distances::ByAxis;
use crate::linalg::quantile;
use crate::observer::Quiet;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::search::{Geometry, Index, Search};
use crate::simd::{LANES, vectorized};
use crate::space::outliers::beyond_gap;
use crate::{Dense, Observer, Points, Progress, Result, Stage};

/// How many points the distance correlations use, as in Becht et al. and in Kobak and Linderman.
pub const PAIR_SAMPLES: usize = 10_000;
/// The most pairs that are stored, for ranks and quantiles. Single precision still holds each of their ranks.
const STORED_PAIRS: usize = 2_000_000;

/// How many rows of a table of `cols` dissimilarities one task takes: about 16 MB of them.
pub fn batch_rows(cols: usize) -> usize {
    (4_000_000 / cols).clamp(8, 96)
}

/// The distances of pairs of points, in the input and in a map.
#[derive(Debug, Clone, Default)]
pub struct Pairs {
    moments: Moments,
    /// An even sample of the pairs, as (input distance, map distance).
    stored: Vec<(f32, f32)>,
}

/// The map distances of the pairs whose input distance lies in one interval: one box of a box plot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DistanceBin {
    /// The ends of the interval, in the units of the points.
    pub input: [f32; 2],
    /// The share of all pairs that lie in it.
    pub share: f64,
    /// Their map distances at 5%, 25%, 50%, 75% and 95%.
    pub map: [f32; 5],
}

impl Pairs {
    /// Streams every pair among `samples` of the `points`, in both directions.
    ///
    /// Infinite distances are passed over, and so are outlying samples and distances, which would decide a correlation
    /// alone. A neighbor graph has no pairs: it holds near ones alone.
    pub fn measure(
        points: &Points,
        map: &Dense,
        samples: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Ok(Self::measure_each(points, &[map], samples, seed, observer)?.swap_remove(0))
    }

    /// [`Pairs::measure`] for several maps, which share the distances in the input.
    pub(super) fn measure_each(
        points: &Points,
        maps: &[&Dense],
        samples: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Self>> {
        maps.iter().try_for_each(|map| check_map(map, points.count()))?;
        let mut all = vec![Self::default(); maps.len()];
        let sample = Rng::new(seed, u64::from_le_bytes(*b"pairs   ")).sample(points.count(), samples);
        let count = sample.len();
        let chosen = match points.geometry() {
            _ if count < 2 => return Ok(all),
            Geometry::Graph => return Ok(all),
            Geometry::Distances(_) => points.view(),
            _ if count == points.count() => points.view(),
            _ => points.gather(&sample),
        };
        let quiet = Quiet(observer);
        let index = Index::new(&chosen, Search::Auto, seed, &quiet)?;
        // Where the sample is in `chosen`. A matrix of distances is read in place, not cut down.
        let ids = if chosen.count() == count { (0..count as u32).collect() } else { sample.clone() };
        let (outliers, longest) = find_outliers(&index, &ids, seed, &quiet)?;
        if let Some(&place) = outliers.first() {
            let row = points.copies.first_row[sample[place as usize] as usize];
            let others = if outliers.len() > 1 {
                format!(", with {} more", outliers.len() - 1)
            } else {
                String::new()
            };
            observer.notice(&format!(
                "sample {row} (counted from 0) is far from all the rest, so distance correlations leave it out{others}"
            ));
        }
        let inliers = |all: Vec<u32>| -> Vec<u32> {
            (0..)
                .zip(all)
                .filter(|(place, _)| outliers.binary_search(place).is_err())
                .map(|(_, id)| id)
                .collect()
        };
        let (ids, sample, count) = (inliers(ids), inliers(sample), count - outliers.len());
        let longest = if matches!(points.geometry(), Geometry::Distances(_)) { longest } else { f32::MAX };
        let maps = Vec::from_iter(maps.iter().map(|map| ByAxis::new(&map.gather(&sample))));
        let (stride, batch) = ((count * count).div_ceil(STORED_PAIRS), batch_rows(chosen.count()));
        let progress = Progress::new(observer, Stage::Score, count);
        let measure_batch = |(number, rows): (usize, &[u32])| -> Result<Vec<Self>> {
            let (table, mut parts) = (index.dissimilarities(rows, &quiet)?, all.clone());
            let (mut others, mut input, mut shown) = (Vec::new(), Vec::new(), Vec::new());
            for (row, place) in (0..rows.len()).zip(number * batch..) {
                let (distances, first) = (table.row(row), hash(seed, place as u64) as usize % stride);
                others.clear();
                others.extend(ids.iter().map(|&id| distances[id as usize]));
                others.swap_remove(place);
                for (axes, pairs) in maps.iter().zip(&mut parts) {
                    input.clone_from(&others);
                    axes.squares_from(place, &mut shown);
                    shown.swap_remove(place);
                    pairs.add(&mut input, &mut shown, axes.unit, longest, (first, stride));
                }
            }
            progress.advance(rows.len()).map(|()| parts)
        };
        for parts in ids.chunks(batch).enumerate().par_try_map(measure_batch)? {
            for (pairs, part) in all.iter_mut().zip(parts) {
                pairs.moments = pairs.moments.plus(part.moments);
                pairs.stored.extend(part.stored);
            }
        }
        Ok(all)
    }

    /// Takes in one point's input distances up to `longest` with their squared map distances, and stores every
    /// `stride`-th pair.
    fn add(
        &mut self,
        input: &mut Vec<f32>,
        shown: &mut Vec<f32>,
        unit: f64,
        longest: f32,
        (first, stride): (usize, usize),
    ) {
        vectorized!(_ => {
            if !input.iter().fold(true, |all, &distance| all & (distance <= longest)) {
                (*input, *shown) = input.iter().zip(&*shown).filter(|&(&distance, _)| distance <= longest).unzip();
            }
            shown.iter_mut().for_each(|square| *square = square.sqrt());
            self.moments = self.moments.plus(Moments::of(input, shown));
        });
        let stored = input.iter().zip(&*shown).skip(first).step_by(stride);
        self.stored.extend(stored.map(|(&input, &shown)| (input, (f64::from(shown) * unit) as f32)));
    }

    /// Pearson's r over all the pairs; `None` if either distance is constant.
    pub fn correlation(&self) -> Option<f64> {
        self.moments.correlation()
    }

    /// Spearman's ρ, over all the pairs or an even sample of two million.
    pub fn rank_correlation(&self) -> Option<f64> {
        let (input, shown): (Vec<f32>, Vec<f32>) = self.stored.iter().copied().unzip();
        let (input, shown) = crate::parallel::join(|| ranks(&input), || ranks(&shown));
        Moments::of(&input, &shown).correlation()
    }

    /// The map distances in each of `count` equal intervals of input distance. Empty ones are left out.
    pub fn bins(&self, count: usize) -> Vec<DistanceBin> {
        let inputs = || self.stored.iter().map(|&(input, _)| f64::from(input));
        let (lowest, highest) = (inputs().fold(0.0, f64::min), inputs().fold(0.0, f64::max));
        let count = count.clamp(1, STORED_PAIRS);
        let width = (highest - lowest) / count as f64;
        let mut bins = vec![Vec::new(); count];
        for &(input, shown) in &self.stored {
            bins[(((f64::from(input) - lowest) / width) as usize).min(count - 1)].push(shown);
        }
        let summarize = |(bin, mut shown): (usize, Vec<f32>)| {
            let last = shown.len().checked_sub(1)? as f64;
            let quantile =
                |share: f64| *shown.select_nth_unstable_by((last * share).round() as usize, f32::total_cmp).1;
            Some(DistanceBin {
                input: [bin, bin + 1].map(|edge| (lowest + width * edge as f64) as f32),
                map: [0.05, 0.25, 0.5, 0.75, 0.95].map(quantile),
                share: (last + 1.0) / self.stored.len() as f64,
            })
        };
        bins.into_iter().enumerate().filter_map(summarize).collect()
    }
}

/// The places among `ids` of the outliers, and a distance that no two of the others have by any metric.
fn find_outliers(index: &Index, ids: &[u32], seed: u64, observer: &dyn Observer) -> Result<(Vec<u32>, f32)> {
    // The median over this many is not moved by a few outliers among them.
    const LANDMARKS: usize = 15;
    // The triangle inequality allows twice the largest radius. The rest is for dissimilarities that do not obey it.
    const LONGEST_IN_RADII: f32 = 10.0;
    let landmarks = Rng::new(seed, u64::from_le_bytes(*b"witness ")).sample(ids.len(), LANDMARKS);
    let landmarks: Vec<u32> = landmarks.iter().map(|&place| ids[place as usize]).collect();
    let table = index.dissimilarities(&landmarks, observer)?;
    // A point's radius is its median distance from the landmarks.
    let radius = |&id: &u32| {
        let distances = (0..table.rows()).map(|row| table.row(row)[id as usize]);
        quantile(distances.filter(|distance| distance.is_finite()).collect(), 0.5)
    };
    let mut radii: Vec<f32> = ids.iter().map(radius).collect();
    let outliers = beyond_gap(&radii);
    outliers.iter().for_each(|&place| radii[place as usize] = 0.0);
    let longest = LONGEST_IN_RADII * radii.into_iter().fold(0.0, f32::max);
    Ok((outliers, if longest.is_normal() { longest } else { f32::MAX }))
}

/// Each value's rank; equal values share the mean of theirs. Single precision holds halves up to 2²³.
fn ranks(values: &[f32]) -> Vec<f32> {
    let mut sorted: Vec<(f32, u32)> = values.iter().copied().zip(0..).collect();
    sorted.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
        ties.iter().for_each(|&(_, at)| ranks[at as usize] = below as f32 + ties.len() as f32 / 2.0);
        below += ties.len();
    }
    ranks
}

/// The means and centered second moments of paired values.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    count: f64,
    means: [f64; 2],
    squares: [f64; 2],
    product: f64,
}

impl Moments {
    #[inline(always)]
    pub fn of(xs: &[f32], ys: &[f32]) -> Self {
        // Sums about the first pair do not cancel, and are exactly zero for constant values.
        let (Some(&x0), Some(&y0)) = (xs.first(), ys.first()) else { return Self::default() };
        let mut sums = [[0.0; LANES]; 5];
        let mut add = |lane: usize, x: f32, y: f32| {
            let (x, y) = (f64::from(x) - f64::from(x0), f64::from(y) - f64::from(y0));
            sums[0][lane] += x;
            sums[1][lane] += y;
            sums[2][lane] += x * x;
            sums[3][lane] += y * y;
            sums[4][lane] += x * y;
        };
        let ((x_blocks, x_rest), (y_blocks, y_rest)) = (xs.as_chunks::<LANES>(), ys.as_chunks::<LANES>());
        for (xs, ys) in x_blocks.iter().zip(y_blocks) {
            for lane in 0..LANES {
                add(lane, xs[lane], ys[lane]);
            }
        }
        x_rest.iter().zip(y_rest).for_each(|(&x, &y)| add(0, x, y));
        let ([x, y, xx, yy, xy], count) = (sums.map(|lanes| lanes.iter().sum::<f64>()), xs.len() as f64);
        Self {
            count,
            means: [f64::from(x0) + x / count, f64::from(y0) + y / count],
            squares: [xx - x * x / count, yy - y * y / count],
            product: xy - x * y / count,
        }
    }

    /// The moments of two sets together.
    fn plus(self, other: Self) -> Self {
        if other.count == 0.0 {
            return self;
        }
        let count = self.count + other.count;
        let (share, gaps) = (other.count / count, [0, 1].map(|at| other.means[at] - self.means[at]));
        let weight = self.count * share;
        Self {
            count,
            means: [0, 1].map(|at| self.means[at] + gaps[at] * share),
            squares: [0, 1].map(|at| self.squares[at] + other.squares[at] + gaps[at] * gaps[at] * weight),
            product: self.product + other.product + gaps[0] * gaps[1] * weight,
        }
    }

    pub fn correlation(self) -> Option<f64> {
        let scale = self.squares[0].sqrt() * self.squares[1].sqrt();
        (scale > 0.0).then(|| (self.product / scale).clamp(-1.0, 1.0))
    }
}
