//! Tall, narrow blocks of vectors, stored eight vectors to a panel so that a row is one SIMD register.

use std::ops::Range;

use fearless_simd::f64x8;

use super::small::Small;
use crate::Result;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, f32x8, load, splat, vectorized};

/// Rows in one parallel task.
pub const TILE: usize = 2048;

/// One row of a panel. The alignment keeps it within a cache line.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> f32x8<S> {
        load(simd, &self.0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_slice(&mut self.0);
    }

    /// `self` + `factor` · `other`.
    #[inline(always)]
    pub fn plus(self, factor: f32, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + factor * other.0[lane]))
    }
}

/// Eight vectors of one length.
pub type Panel = Vec<Lanes>;

/// The panels whose vector `col` has `value(row, col)` in each row.
pub fn from_fn(len: usize, width: usize, mut value: impl FnMut(usize, usize) -> f32) -> Vec<Panel> {
    let mut panels = vec![vec![Lanes::default(); len]; width.div_ceil(LANES)];
    for col in 0..width {
        (0..len).for_each(|row| panels[col / LANES][row].0[col % LANES] = value(row, col));
    }
    panels
}

/// The panel of `value(row)`, computed in parallel.
pub fn from_rows(len: usize, value: impl Fn(usize) -> Lanes + Sync) -> Panel {
    let mut panel = vec![Lanes::default(); len];
    update(&mut panel, |row, _| value(row));
    panel
}

/// Replaces each row by `value(row, old)`, in parallel.
pub fn update(panel: &mut [Lanes], value: impl Fn(usize, Lanes) -> Lanes + Sync) {
    panel.chunks_mut(TILE).enumerate().par_for_each(|(tile, rows)| {
        (tile * TILE..).zip(rows).for_each(|(row, lanes)| *lanes = value(row, *lanes));
    });
}

/// For each lane, the sum over rows of `term(row, lane)`.
pub fn lane_sums(len: usize, term: impl Fn(usize, usize) -> f64 + Sync) -> Result<Vec<f64>> {
    sum_tiles(0..len, TILE, &|rows| {
        let mut sums = [0.0; LANES];
        for row in rows {
            sums = std::array::from_fn(|lane| sums[lane] + term(row, lane));
        }
        Ok(sums.to_vec())
    })
}

/// Vector `col` of a block.
pub fn column(panels: &[Panel], col: usize) -> impl Iterator<Item = f64> {
    panels[col / LANES].iter().map(move |lanes| lanes.0[col % LANES].into())
}

/// Fills the vectors from `first` on with noise.
pub fn randomize_from(panels: &mut [Panel], first: usize, rng: &mut Rng) {
    for col in first..panels.len() * LANES {
        panels[col / LANES].iter_mut().for_each(|lanes| lanes.0[col % LANES] = rng.uniform() as f32 - 0.5);
    }
}

/// The sum of `part` over pieces of `range` no longer than `tile`, added in one order on any thread count.
pub fn sum_tiles(
    range: Range<usize>,
    tile: usize,
    part: &(dyn Fn(Range<usize>) -> Result<Vec<f64>> + Sync),
) -> Result<Vec<f64>> {
    if range.len() <= tile.max(1) {
        return part(range);
    }
    let middle = range.start.midpoint(range.end);
    let (left, right) = crate::parallel::join(
        || sum_tiles(range.start..middle, tile, part),
        || sum_tiles(middle..range.end, tile, part),
    );
    let mut sum = left?;
    sum.iter_mut().zip(right?).for_each(|(sum, value)| *sum += value);
    Ok(sum)
}

/// Writes the rows of a range into two row-major buffers, whose width is rounded up to whole panels.
pub type Fill<'a> = &'a (dyn Fn(Range<usize>, &mut [f64], &mut [f64]) -> Result<()> + Sync);

/// AᵀB in double precision, where it is known to be symmetric. A and B are `len × width`.
pub fn symmetric_product(len: usize, width: usize, fill: Fill) -> Result<Small> {
    // The rows that are multiplied at a time, which stay in the cache.
    const STRIP: usize = 64;
    let padded = width.next_multiple_of(LANES);
    let sums = sum_tiles(0..len, TILE, &|rows| {
        let mut sums = vec![0.0; padded * padded];
        let (mut left, mut right) = (vec![0.0; STRIP * padded], vec![0.0; STRIP * padded]);
        for start in rows.clone().step_by(STRIP) {
            let strip = start..rows.end.min(start + STRIP);
            let (left, right) = (&mut left[..strip.len() * padded], &mut right[..strip.len() * padded]);
            fill(strip, left, right)?;
            vectorized!(simd => add_upper_triangle(simd, left, right, padded, &mut sums));
        }
        Ok(sums)
    })?;
    Ok(Small::from_fn(width, width, |a, b| sums[a.min(b) * padded + a.max(b)]))
}

#[inline(always)]
fn add_upper_triangle<S: Simd>(simd: S, left: &[f64], right: &[f64], width: usize, sums: &mut [f64]) {
    for a in (0..width).step_by(4) {
        for b in (a / LANES * LANES..width).step_by(LANES) {
            let mut block = [f64x8::splat(simd, 0.0); 4];
            for (left, right) in left.chunks_exact(width).zip(right.chunks_exact(width)) {
                let right = &right[b..b + LANES];
                let right = f64x8::from_fn(simd, |lane| right[lane]);
                for (sum, &left) in block.iter_mut().zip(&left[a..a + 4]) {
                    *sum = right.mul_add(f64x8::splat(simd, left), *sum);
                }
            }
            for (offset, sum) in block.into_iter().enumerate() {
                let sums = &mut sums[(a + offset) * width + b..][..LANES];
                (f64x8::from_slice(simd, sums) + sum).store_slice(sums);
            }
        }
    }
}

/// The inner products of two blocks, where they are known to be symmetric, with an optional weight per row.
pub fn gram(left: &[Panel], right: &[Panel], weights: Option<&[f32]>) -> Result<Small> {
    let width = left.len() * LANES;
    symmetric_product(left[0].len(), width, &|rows, left_strip, right_strip| {
        vectorized!(_ => {
            widen(left, rows.clone(), None, left_strip);
            widen(right, rows, weights, right_strip);
        });
        Ok(())
    })
}

#[inline(always)]
fn widen(panels: &[Panel], rows: Range<usize>, weights: Option<&[f32]>, strip: &mut [f64]) {
    for (row, out) in rows.zip(strip.as_chunks_mut::<LANES>().0.chunks_exact_mut(panels.len())) {
        let weight = weights.map_or(1.0, |weights| f64::from(weights[row]));
        for (out, panel) in out.iter_mut().zip(panels) {
            let lanes = panel[row].0;
            for lane in 0..LANES {
                out[lane] = f64::from(lanes[lane]) * weight;
            }
        }
    }
}

/// Replaces a block by its product with `coefficients`, in as many panels as that takes.
pub fn combine(panels: &mut Vec<Panel>, coefficients: &Small) {
    let len = panels[0].len();
    let factors = from_fn(coefficients.nrows(), coefficients.ncols(), |a, b| coefficients[(a, b)] as f32);
    panels.resize_with(panels.len().max(factors.len()), || vec![Lanes::default(); len]);
    let mut tiles: Vec<Vec<&mut [Lanes]>> = (0..len.div_ceil(TILE)).map(|_| Vec::new()).collect();
    for panel in panels.iter_mut() {
        tiles.iter_mut().zip(panel.chunks_mut(TILE)).for_each(|(tile, rows)| tile.push(rows));
    }
    tiles.iter_mut().par_for_each(|tile| vectorized!(simd => combine_tile(simd, tile, &factors)));
    panels.truncate(factors.len());
}

/// Four rows meet two panels at a time, which saves loads.
#[inline(always)]
fn combine_tile<S: Simd>(simd: S, tile: &mut [&mut [Lanes]], factors: &[Panel]) {
    // These rows share each load of the factors.
    const ROWS: usize = 4;
    let (len, mut old) = (tile[0].len(), vec![[[0.0; LANES]; ROWS]; tile.len()]);
    // Orthonormalizing combines each vector only with those before it.
    let used = |pair: &[Panel]| {
        pair.iter().filter_map(|panel| panel.iter().rposition(|row| *row != Lanes::default())).max()
    };
    let used = Vec::from_iter(factors.chunks(2).map(|pair| used(pair).map_or(0, |last| last / LANES + 1)));
    for first in (0..len).step_by(ROWS) {
        let count = ROWS.min(len - first);
        for (old, panel) in old.iter_mut().zip(&*tile) {
            *old = std::array::from_fn(|row| panel[(first + row).min(len - 1)].0);
        }
        for ((outputs, pair), &used) in tile.chunks_mut(2).zip(factors.chunks(2)).zip(&used) {
            let mut sums = [[splat(simd, 0.0); ROWS]; 2];
            let sides = pair[0].chunks(LANES).zip(pair[pair.len() - 1].chunks(LANES));
            for (old, (left, right)) in old[..used].iter().zip(sides) {
                for (lane, (left, right)) in (0..LANES).zip(left.iter().zip(right)) {
                    for row in 0..ROWS {
                        let value = splat(simd, old[row][lane]);
                        sums[0][row] = left.get(simd).mul_add(value, sums[0][row]);
                        sums[1][row] = right.get(simd).mul_add(value, sums[1][row]);
                    }
                }
            }
            for (output, sums) in outputs.iter_mut().zip(sums) {
                output[first..first + count].iter_mut().zip(sums).for_each(|(out, sum)| out.set(sum));
            }
        }
    }
}

/// Σ `values[j]` · `panel[j]`.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, values: &[f32], panel: &[Lanes]) -> f32x8<S> {
    let len = values.len().min(panel.len());
    let ((values, last_values), (rows, last_rows)) =
        (values[..len].as_chunks::<4>(), panel[..len].as_chunks::<4>());
    let mut sums = [splat(simd, 0.0); 4];
    for (values, rows) in values.iter().zip(rows) {
        for at in 0..4 {
            sums[at] = rows[at].get(simd).mul_add(splat(simd, values[at]), sums[at]);
        }
    }
    for (&value, row) in last_values.iter().zip(last_rows) {
        sums[0] = row.get(simd).mul_add(splat(simd, value), sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Σ `values[j]` · (`panel[indices[j]]` − `origin`).
#[inline(always)]
pub fn sparse_dot<S: Simd>(
    simd: S,
    indices: &[u32],
    values: &[f32],
    panel: &[Lanes],
    origin: f32x8<S>,
) -> f32x8<S> {
    let ((indices, last_indices), (values, last_values)) =
        (indices.as_chunks::<4>(), values.as_chunks::<4>());
    let mut sums = [splat(simd, 0.0); 4];
    for (indices, values) in indices.iter().zip(values) {
        for at in 0..4 {
            sums[at] =
                (panel[indices[at] as usize].get(simd) - origin).mul_add(splat(simd, values[at]), sums[at]);
        }
    }
    for (&index, &value) in last_indices.iter().zip(last_values) {
        sums[0] = (panel[index as usize].get(simd) - origin).mul_add(splat(simd, value), sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_agree_with_plain_ones() {
        let mut rng = Rng::new(0, 0);
        let len = 2 * TILE + 77;
        let plain = Small::from_fn(len, 16, |_, _| f64::from(rng.normal() as f32));
        let weights: Vec<f32> = (0..len).map(|_| rng.uniform() as f32).collect();
        let mut panels = from_fn(len, 16, |row, col| plain[(row, col)] as f32);
        let weighted = Small::from_fn(len, 16, |row, col| plain[(row, col)] * f64::from(weights[row]));
        assert!((gram(&panels, &panels, Some(&weights)).unwrap() - plain.tr_mul(&weighted)).amax() < 1e-9);

        let coefficients = Small::from_fn(16, 19, |_, _| rng.normal());
        combine(&mut panels, &coefficients);
        for (col, expected) in (plain * coefficients).column_iter().enumerate() {
            assert!(
                column(&panels, col).zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-4)
            );
        }
    }
}
