//! Principal components of dense and sparse rows, without a centered copy.

mod axes;

use self::axes::{Axes, Line, PAIR, Pair};
use super::panel::{self, Lanes, Panel, TILE};
use super::small::{self, Small};
use super::view::{NARROW, Row, RowTransform, View};
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, largest_magnitude, splat, vectorized};
use crate::{Dense, Matrix, Observer, Progress, Result, Stage, memory};

/// The relative change of a variance in one pass below which it has settled, per component asked for: a few
/// are looked at one by one, while of many only the space that they span matters.
const SETTLED: f64 = 1e-4;

/// From this many rows on, the iteration has a warm start from one in so many of them, which saves passes over all.
const WARM_START_ROWS: usize = 16_000;
const ONE_IN: usize = 8;

/// The most passes over wide data. Components that have not settled by then have nearly equal variances.
const PASSES: usize = 7;
/// The factor on the pass before last. Chebyshev's is 1; more makes up for the block's last eigenvalue being underestimated.
const MOMENTUM: f32 = 1.5;

/// The mean and the leading principal axes of a set of samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Pca {
    /// Each feature's mean.
    pub mean: Vec<f32>,
    /// The unit axes, one after another. Each one's entry of largest magnitude is positive.
    pub components: Vec<f32>,
    /// The variance along each axis, largest first.
    pub variances: Vec<f64>,
}

impl Pca {
    /// Finds `count` components of some rows, or as many as there are rows or features if that is fewer.
    ///
    /// Narrow data is solved exactly through its covariance, wide data by seeded subspace iteration.
    pub fn fit_rows(
        points: &Matrix,
        rows: &[u32],
        count: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let progress = Progress::new(observer, Stage::Prepare, 1);
        let pca = Self::fit_view(&View::new(points, RowTransform::default()), rows, count, seed, &progress)?;
        progress.advance(1).map(|()| pca)
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.variances.len()
    }

    /// The coordinates of `points` along the axes. A row's result does not depend on the other rows.
    pub fn project(&self, points: &Matrix, observer: &dyn Observer) -> Result<Dense<'static>> {
        let progress = Progress::new(observer, Stage::Prepare, 1);
        let scores = self.project_view(&View::new(points, RowTransform::default()), &progress)?;
        progress.advance(1).map(|()| scores)
    }

    /// As [`Pca::fit_rows`], on some rows of a view.
    pub(crate) fn fit_view(
        view: &View,
        rows: &[u32],
        count: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let cols = view.cols();
        let count = count.min(cols).min(rows.len());
        ensure!(count != 0, "PCA needs at least one sample, one feature and one component")?;
        let width = (count + (count / 5).max(5)).next_multiple_of(LANES);
        let narrow = cols <= NARROW.max(2 * width);
        let need = cols as f64 * if narrow { 48.0 * cols as f64 } else { 20.0 * width as f64 + 800.0 };
        memory::require(need, format!("PCA of {cols} features"), "keep fewer features or components")?;

        let scatter = Scatter::new(view, rows, progress)?;
        let (values, axes) =
            if narrow { scatter.solve_whole(count)? } else { scatter.iterate(count, width, seed)? };
        let mut components = Vec::with_capacity(count * cols);
        for axis in 0..count {
            let sign = small::sign_of_largest(panel::column(&axes, axis));
            components.extend(panel::column(&axes, axis).map(|value| (sign * value) as f32));
        }
        let degrees = (rows.len() - 1).max(1) as f64;
        let variances = values[..count].iter().map(|value| value.max(0.0) / degrees).collect();
        Ok(Self { mean: scatter.mean, components, variances })
    }

    /// As [`Pca::project`], on a view.
    pub(crate) fn project_view(&self, view: &View, progress: &Progress) -> Result<Dense<'static>> {
        let (cols, count) = (self.mean.len(), self.count());
        if count == 0 || cols.checked_mul(count) != Some(self.components.len()) {
            bail!("the principal components do not match their mean and variances");
        }
        let found = view.cols();
        ensure!(found == cols, "the samples have {found} features, and the PCA was fitted on {cols}")?;
        let need = 4.0 * view.rows() as f64 * count as f64;
        memory::require(need, format!("{count} principal components"), "keep fewer components")?;
        let panels = panel::from_fn(cols, count, |col, axis| self.components[axis * cols + col]);
        let axes: Vec<Axes> = panels.iter().map(|panel| Axes::new(panel, &self.mean)).collect();
        let mut scores = Dense::zeros(view.rows(), count);
        let tile = (TILE * 64 / view.row_len()).clamp(1, TILE);
        scores.values_mut().chunks_mut(tile * count).enumerate().par_try_for_each(|(index, scores)| {
            let mut buffer = Vec::new();
            vectorized!(simd => for (row, scores) in (index * tile..).zip(scores.chunks_mut(count)) {
                let row = view.row(row, &self.mean, &mut buffer);
                for (scores, axes) in scores.chunks_mut(LANES).zip(&axes) {
                    let found = axes.coordinates(simd, &row);
                    scores.copy_from_slice(&found.as_slice()[..scores.len()]);
                }
            });
            progress.check()
        })?;
        Ok(scores)
    }
}

/// The matrix Σ (x − μ)(x − μ)ᵀ over some rows of a view.
struct Scatter<'a> {
    view: &'a View<'a>,
    rows: &'a [u32],
    mean: Vec<f32>,
    /// Brings the values to about 1, so that their squares stay within single precision.
    scale: f32,
    progress: &'a Progress<'a>,
}

impl<'a> Scatter<'a> {
    fn new(view: &'a View<'a>, rows: &'a [u32], progress: &'a Progress<'a>) -> Result<Self> {
        let cols = view.cols();
        // Each feature's sum, then the sum of the offsets and of each row's largest magnitude.
        let sums = panel::sum_tiles(0..rows.len(), Self::tile(view, rows), &|range| {
            let (mut sums, mut buffer) = (vec![0.0; cols + 2], Vec::new());
            vectorized!(_ => for &row in &rows[range] {
                let values = match view.row(row as usize, &[], &mut buffer) {
                    Row::Dense(values) => {
                        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
                        values
                    }
                    Row::Sparse { indices, values, offset } => {
                        indices.iter().zip(values).for_each(|(&col, &value)| sums[col as usize] += f64::from(value));
                        sums[cols] += f64::from(offset);
                        values
                    }
                };
                sums[cols + 1] += f64::from(largest_magnitude(values));
            });
            progress.check().map(|()| sums)
        })?;
        let count = rows.len() as f64;
        let mean = sums[..cols].iter().map(|sum| ((sum + sums[cols]) / count) as f32).collect();
        Ok(Self { view, rows, mean, scale: (count / sums[cols + 1]).min(1e30) as f32, progress })
    }

    /// Rows in a task: enough to outweigh the adding up of a result that is as long as a full row.
    fn tile(view: &View, rows: &[u32]) -> usize {
        let least = (64 * view.cols()).max(1 << 18);
        // Sparse rows add to few features each, so long sums of them lose no precision.
        if view.is_sparse() {
            (least / view.row_len()).max((rows.len() / 16).min(8192))
        } else {
            least / view.cols()
        }
    }

    /// Every eigenvalue and the first `count` eigenvectors, from the matrix itself.
    fn solve_whole(&self, count: usize) -> Result<(Vec<f64>, Vec<Panel>)> {
        let cols = self.view.cols();
        let matrix = panel::symmetric_product(self.rows.len(), cols, &|range, left, right| {
            let mut buffer = Vec::new();
            let strip = left.chunks_mut(cols.next_multiple_of(LANES));
            vectorized!(_ => for (&row, out) in self.rows[range].iter().zip(strip) {
                let values = self.view.full_row(row as usize, &self.mean, &mut buffer);
                out.iter_mut().zip(values).for_each(|(out, &value)| *out = value.into());
            });
            right.copy_from_slice(left);
            self.progress.check()
        })?;
        let (values, vectors) = small::eigen(matrix)?;
        Ok((values, panel::from_fn(cols, count, |col, axis| vectors[(col, axis)] as f32)))
    }

    /// The leading eigenvalues and eigenvectors, by subspace iteration on `width` random vectors.
    fn iterate(&self, count: usize, width: usize, seed: u64) -> Result<(Vec<f64>, Vec<Panel>)> {
        let mut rng = Rng::new(seed, u64::from_le_bytes(*b"subspace"));
        let mut passes = PASSES;
        let mut basis = if self.gains_by_warm_start(width) {
            let rows: Vec<u32> = self.rows.chunks(ONE_IN).map(|rows| rows[rng.below(rows.len())]).collect();
            passes -= 1;
            Scatter { rows: &rows, mean: self.mean.clone(), ..*self }.iterate(count, width, seed)?.1
        } else {
            panel::from_fn(self.view.cols(), width, |_, _| rng.uniform() as f32 - 0.5)
        };
        let (mut earlier, mut previous, mut pass) = (Vec::new(), vec![0.0; width], 1);
        loop {
            orthonormalize(&mut basis, &mut earlier, &mut rng)?;
            // Sparse rows reach all over the panels, which must stay in the cache. Dense ones are read once for all.
            let together = if self.view.is_sparse() { PAIR } else { basis.len() };
            let mut images: Vec<Panel> = basis
                .chunks(together)
                .par_try_map(|panels| self.apply(panels))?
                .into_iter()
                .flatten()
                .collect();
            let (values, rotation) = small::eigen(panel::gram(&basis, &images, None)?)?;
            let settled = |axis: usize| {
                (values[axis] - previous[axis]).abs() <= SETTLED * count as f64 * values[axis].abs()
            };
            if pass == passes || (0..count).all(settled) {
                // The images are one pass ahead of the basis.
                let mut axes = images;
                panel::combine(&mut axes, &rotation);
                orthonormalize(&mut axes, &mut Vec::new(), &mut rng)?;
                let values = values.iter().map(|value| value / f64::from(self.scale).powi(2)).collect();
                return Ok((values, axes));
            }
            // The unwanted eigenvalues lie between 0 and about the block's last. Chebyshev's polynomials stay small
            // there, and grow fastest beyond.
            let center = values[width - 1].max(0.0) as f32 / 2.0;
            for (factor, block) in [(center, &basis), (MOMENTUM * center * center / 4.0, &earlier)] {
                for (images, panel) in images.iter_mut().zip(block) {
                    panel::update(images, |row, image| image.plus(-factor, panel[row]));
                }
            }
            (earlier, basis, previous, pass) = (basis, images, values, pass + 1);
        }
    }

    /// Whatever its rows, a pass takes four products of `width` vectors with each other. Among few values for each feature,
    /// as in text, those outweigh the rows.
    fn gains_by_warm_start(&self, width: usize) -> bool {
        self.rows.len() >= WARM_START_ROWS
            && self.rows.len() * self.view.row_len() >= 4 * width * self.view.cols()
    }

    /// The scaled matrix times some panels, in one pass over the rows. Sparse rows take a pair at most.
    fn apply(&self, panels: &[Panel]) -> Result<Vec<Panel>> {
        let cols = self.view.cols();
        let pair = self.view.is_sparse().then(|| Pair::new(panels, &self.mean));
        let sums = panel::sum_tiles(0..self.rows.len(), Self::tile(self.view, self.rows), &|range| {
            self.progress.check()?;
            let (rows, widen) = (&self.rows[range], |lanes: &Lanes| lanes.0.map(f64::from));
            let sums: Vec<_> = if let Some(pair) = &pair {
                let mut sums = vec![Line::default(); cols + 2];
                vectorized!(simd => pair.add_rows(simd, self.view, rows, self.scale, &mut sums));
                (0..panels.len()).flat_map(|half| sums.iter().map(move |line| widen(&line.0[half]))).collect()
            } else {
                let mut sums = vec![Lanes::default(); panels.len() * (cols + 2)];
                vectorized!(simd => self.add_dense_rows(simd, rows, panels, &mut sums));
                sums.iter().map(widen).collect()
            };
            Ok(sums.into_flattened())
        })?;
        Ok(sums.as_chunks().0.chunks(cols + 2).map(|sums| self.centered(sums)).collect())
    }

    /// One panel's sums, with what the rows still owe to every feature.
    fn centered(&self, sums: &[[f64; LANES]]) -> Panel {
        let cols = self.view.cols();
        let (of_ones, of_mean) = (sums[cols], sums[cols + 1]);
        let centered = |(sum, &mean): (&[f64; LANES], &f32)| {
            Lanes(std::array::from_fn(|lane| {
                (sum[lane] + of_ones[lane] - f64::from(mean) * of_mean[lane]) as f32
            }))
        };
        sums.iter().zip(&self.mean).map(centered).collect()
    }

    /// Adds each row times its coordinates, several rows at a time to save loads and stores.
    #[inline(always)]
    fn add_dense_rows<S: Simd>(&self, simd: S, rows: &[u32], panels: &[Panel], sums: &mut [Lanes]) {
        const GROUP: usize = 6;
        let (cols, mut buffers) = (self.view.cols(), [const { Vec::new() }; GROUP]);
        for group in rows.chunks(GROUP) {
            let mut values = [&[][..]; GROUP];
            for (at, buffer) in buffers.iter_mut().enumerate() {
                values[at] = match group.get(at) {
                    Some(&row) => self.view.full_row(row as usize, &self.mean, buffer),
                    None => {
                        *buffer = vec![0.0; cols];
                        buffer
                    }
                };
            }
            let values: [&[f32]; GROUP] = std::array::from_fn(|at| &values[at][..cols]);
            for (vectors, sums) in panels.iter().zip(sums.chunks_exact_mut(cols + 2)) {
                let (vectors, sums) = (&vectors[..cols], &mut sums[..cols]);
                let mut coordinates = [splat(simd, 0.0); GROUP];
                for (col, vector) in vectors.iter().enumerate() {
                    for at in 0..GROUP {
                        coordinates[at] =
                            vector.get(simd).mul_add(splat(simd, values[at][col]), coordinates[at]);
                    }
                }
                for coordinates in &mut coordinates {
                    *coordinates = *coordinates * self.scale * self.scale;
                }
                for (col, lanes) in sums.iter_mut().enumerate() {
                    let mut sum = lanes.get(simd);
                    for at in 0..GROUP {
                        sum = coordinates[at].mul_add(splat(simd, values[at][col]), sum);
                    }
                    lanes.set(sum);
                }
            }
        }
    }
}

/// Makes a block's vectors orthonormal, in order. Noise replaces those that depend on the others. The
/// vectors of `companion`, if it has any, are combined in the same way.
fn orthonormalize(block: &mut Vec<Panel>, companion: &mut Vec<Panel>, rng: &mut Rng) -> Result<()> {
    let width = block.len() * LANES;
    // Rounding spoils a round in proportion to how dependent the vectors were, so it may be repeated.
    for _ in 0..4 {
        let (combinations, smallest) =
            small::orthonormal_combinations(&panel::gram(block, block, None)?, 1e-10);
        let kept = combinations.ncols();
        let padded: Small = combinations.resize_horizontally(width, 0.0);
        panel::combine(block, &padded);
        if !companion.is_empty() {
            panel::combine(companion, &padded);
        }
        panel::randomize_from(block, kept, rng);
        if smallest > 1e-3 {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
