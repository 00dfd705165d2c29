//! Rows as vectors whose squared Euclidean distance, their *score*, ranks them as the metric does.

use crate::parallel::Parallel;
use crate::search::dense::kmeans::Scaled;
use crate::search::dense::space;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, load, prefetch, splat, vectorized};
use crate::{Dense, Metric};

/// Under the cosine metric a row is scaled as it is read, which saves a copy of the data.
pub(super) struct Vectors<'a> {
    values: Dense<'a>,
    /// Each row's factor, which is zero if it has no direction; empty for none.
    factors: Vec<f32>,
}

/// Values, and the factor on them.
pub(super) type Vector<'a> = (&'a [f32], f32);

impl<'a> Vectors<'a> {
    pub fn new(points: Dense<'a>, metric: Metric) -> Self {
        if metric != Metric::Cosine {
            return Self::plain(space::vectors(points, metric));
        }
        let factor = |row| {
            let mut squares = [0.0; LANES];
            vectorized!(_ => for block in points.row(row).chunks(LANES) {
                let block = crate::simd::padded(block, 0.0);
                squares.iter_mut().zip(block).for_each(|(sum, value)| *sum += f64::from(value).powi(2));
            });
            let length = squares.iter().sum::<f64>().sqrt();
            match length.recip() as f32 {
                // A row that is not finite must not pass for one with no direction.
                _ if !length.is_finite() => f32::NAN,
                f32::INFINITY => 0.0,
                factor => factor,
            }
        };
        Self { factors: (0..points.rows()).par_map(factor), values: points }
    }

    pub fn plain(values: Dense<'a>) -> Self {
        Self { values, factors: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.rows()
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        prefetch(self.values.row(id as usize).as_ptr(), self.dims());
        prefetch(self.factors.as_ptr().wrapping_add(id as usize), self.factors.len().min(1));
    }

    pub fn gather(&self, ids: &[u32]) -> Vectors<'static> {
        let factors = ids.iter().filter_map(|&id| self.factors.get(id as usize).copied()).collect();
        Vectors { values: self.values.gather(ids), factors }
    }

    /// A point amid the given vectors: the median of three means of a few, which one outlier does not move.
    pub fn middle(&self, ids: &[u32]) -> Vec<f32> {
        const FEW: usize = 10;
        let [a, b, c] = [0, 1, 2].map(|part| {
            let mut mean = vec![0.0; self.dims()];
            vectorized!(_ => for place in (part..3 * FEW).step_by(3) {
                let (values, factor) = self.get(ids[place * ids.len() / (3 * FEW)]);
                mean.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor / FEW as f32 * value);
            });
            mean
        });
        a.iter().zip(b).zip(c).map(|((a, b), c)| a.min(b).max(a.max(b).min(c))).collect()
    }

    /// Turns the `scores` from vector `id` into dissimilarities.
    pub fn finish(&self, metric: Metric, id: u32, scores: &mut [f32]) {
        match self.factors.is_empty() {
            true => space::finish(metric, self.get(id).0, scores),
            false => scores.iter_mut().for_each(|score| *score *= 0.5),
        }
    }
}

impl Scaled for Vectors<'_> {
    fn dims(&self) -> usize {
        self.values.cols()
    }

    #[inline(always)]
    fn get(&self, id: u32) -> Vector<'_> {
        (self.values.row(id as usize), self.factors.get(id as usize).copied().unwrap_or(1.0))
    }
}

/// The squared distance. A row with no direction is at a right angle to every other.
#[inline(always)]
pub(super) fn score<S: Simd>(simd: S, (a, a_factor): Vector, (b, b_factor): Vector) -> f32 {
    if a_factor == 0.0 || b_factor == 0.0 {
        return 2.0;
    }
    let mut sums = [splat(simd, 0.0); 4];
    let ((a_runs, a), (b_runs, b)) = (a.as_chunks::<{ 4 * LANES }>(), b.as_chunks::<{ 4 * LANES }>());
    for (a, b) in a_runs.iter().zip(b_runs) {
        for (part, sum) in sums.iter_mut().enumerate() {
            let difference =
                load(simd, &a[part * LANES..]) * a_factor - load(simd, &b[part * LANES..]) * b_factor;
            *sum = difference.mul_add(difference, *sum);
        }
    }
    let ((a_blocks, a), (b_blocks, b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        let difference = load(simd, a) * a_factor - load(simd, b) * b_factor;
        sums[0] = difference.mul_add(difference, sums[0]);
    }
    let rest: f32 = a.iter().zip(b).map(|(a, b)| (a * a_factor - b * b_factor).powi(2)).sum();
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}
