//! Vectors rounded to bytes, and the lower bounds on their distances that those give.
//!
//! If rounding moves x by e(x), then |x − y| ≥ |x̂ − ŷ| − e(x) − e(y). Vectors are rounded relative to a point amid
//! them, with one step size each, so the bound is about 2% short however tight their group is.

use super::kernel::products;
use super::panel::{LARGEST_CODE, Line, PANEL, QUAD, Tile};
use super::vectors::Vectors;
use crate::search::dense::kmeans::Scaled;
use crate::simd::{
    LANES, Simd, SimdBase, SimdFloat, SimdInt, f32x8, i32x8, largest_magnitude, load, splat, vectorized,
};

/// Floats near 1.5 · 2²³ are whole numbers. Adding it rounds a small float, which the lowest byte then holds.
const ROUNDER: f32 = (3 << 22) as f32;

/// Some vectors, rounded.
pub(super) struct Codes<'a> {
    pub ids: &'a [u32],
    lines: Vec<Line>,
    panels: Vec<Measures>,
}

/// What is known of each point of a panel.
#[derive(Clone, Copy)]
struct Measures {
    /// What 1 in its codes stands for.
    steps: [f32; PANEL],
    /// |x̂|², a little low, to allow for the rounding of floats.
    squares: [f32; PANEL],
    /// e(x), a little high; −∞ in unused places, which puts them out of reach.
    errors: [f32; PANEL],
    /// What the kernel adds to each of its products.
    excesses: [i32; PANEL],
}

impl<'a> Codes<'a> {
    pub fn new(vectors: &Vectors, ids: &'a [u32], origin: &[f32]) -> Self {
        let (panels, depth) = (ids.len().div_ceil(PANEL), vectors.dims().div_ceil(QUAD));
        let unused = Measures {
            steps: [0.0; PANEL],
            squares: [0.0; PANEL],
            errors: [f32::NEG_INFINITY; PANEL],
            excesses: [0; PANEL],
        };
        let (mut lines, mut panels) = (vec![Line([0; PANEL * QUAD]); panels * depth], vec![unused; panels]);
        let padded = vectors.dims().next_multiple_of(4 * LANES);
        let (mut offsets, mut rounded, mut bytes) = (vec![0.0; padded], vec![0.0; padded], vec![0; padded]);
        vectorized!(simd => for (place, &id) in ids.iter().enumerate() {
            if let Some(&later) = ids.get(place + 2) {
                vectors.prefetch(later);
            }
            let (values, factor) = vectors.get(id);
            for ((offset, value), origin) in offsets.iter_mut().zip(values).zip(origin) {
                *offset = value * factor - origin;
            }
            let step = (largest_magnitude(&offsets) / f32::from(LARGEST_CODE)).max(f32::MIN_POSITIVE);
            let (sum, square, error) = round(simd, &offsets, step, &mut rounded);
            bytes.iter_mut().zip(&rounded).for_each(|(byte, value)| *byte = value.to_bits() as i8);

            let (panel, lane) = (place / PANEL, place % PANEL);
            for (line, quad) in lines[panel * depth..][..depth].iter_mut().zip(bytes.as_chunks::<QUAD>().0) {
                line.0.as_chunks_mut().0[lane] = *quad;
            }
            let measures = &mut panels[panel];
            measures.steps[lane] = step;
            measures.squares[lane] = (1.0 - 4e-6) * square * step * step;
            measures.errors[lane] = (1.01 * error.sqrt() + 1e-6 * square.sqrt()) * step + 1e-18;
            if factor == 0.0 {
                // Its scores are not distances, so nothing bounds them.
                measures.errors[lane] = 1e30;
            }
            measures.excesses[lane] = sum as i32 * i32::from(LARGEST_CODE);
        });
        Self { ids, lines, panels }
    }

    pub fn panels(&self) -> usize {
        self.panels.len()
    }

    fn lines(&self, panel: usize) -> &[Line] {
        let depth = self.lines.len() / self.panels.len();
        &self.lines[panel * depth..][..depth]
    }

    /// Writes lower bounds on the distances from one panel to the panels of `other` from `first` on.
    #[inline(never)]
    pub fn bounds(&self, panel: usize, other: &Codes, first: usize, tiles: &mut [Tile<f32>]) {
        let (own, lines, mut sums) = (&self.panels[panel], self.lines(panel), [[0; PANEL]; PANEL]);
        vectorized!(simd => for (number, (theirs, tile)) in other.panels.iter().zip(tiles).enumerate().skip(first) {
            products(lines, other.lines(number), &mut sums);
            for half in [0, LANES] {
                let (steps, squares) = (load(simd, &theirs.steps[half..]) * -2.0, load(simd, &theirs.squares[half..]));
                let errors = load(simd, &theirs.errors[half..]);
                for row in 0..PANEL {
                    let product = i32x8::from_slice(simd, &sums[row][half..][..LANES]) - own.excesses[row];
                    let product = product.to_float::<f32x8<_>>() * own.steps[row];
                    let square = product.mul_add(steps, squares + own.squares[row]).max(splat(simd, 0.0));
                    (square.sqrt() - (errors + own.errors[row])).store_slice(&mut tile[row][half..][..LANES]);
                }
            }
        });
    }
}

/// Writes [`ROUNDER`] plus each value's code. Returns the codes' sum, and the squared lengths of the codes and of
/// what they miss, in steps.
#[inline(always)]
fn round<S: Simd>(simd: S, values: &[f32], step: f32, rounded: &mut [f32]) -> (f32, f32, f32) {
    let ([mut sum, mut error], mut square) = ([splat(simd, 0.0); 2], i32x8::splat(simd, 0));
    let per_step = step.recip();
    for (values, rounded) in values.chunks_exact(LANES).zip(rounded.chunks_exact_mut(LANES)) {
        let scaled = load(simd, values) * per_step;
        (scaled + ROUNDER).store_slice(rounded);
        let codes = (scaled + ROUNDER) - ROUNDER;
        sum += codes;
        square += (codes * codes).to_int::<i32x8<S>>();
        error += (scaled - codes) * (scaled - codes);
    }
    let square = square.to_array().into_iter().fold(0, i32::wrapping_add);
    (sum.reduce_sum(), square as f32, error.reduce_sum())
}
